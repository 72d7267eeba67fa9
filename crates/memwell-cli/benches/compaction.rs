//! How many planted items survive compaction to a quarter, without an LLM: `cargo bench --bench compaction`.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs::File;
use std::io::BufReader;

use memwell::{CompactRequest, Limits, Memwell, Model, Options, SessionRequest};
use memwell_formats::{JsonLines, message_of};
use memwell_testkit::Database;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/data");

fn main() -> Result<(), Box<dyn Error>> {
    let database = Database::sqlite();
    let mut options = Options::new("unused");
    options.model = Some(Model::None);
    let store = Memwell::open(&database.location, options)?;
    for name in ["sessions-a", "sessions-b", "sessions-c"] {
        let space = store.space(name.parse()?);
        let lines = JsonLines::new(
            BufReader::new(File::open(format!("{DATA}/{name}.jsonl"))?),
            Limits::default(),
        );
        let turns = lines.map(|(_, line)| message_of(&mut line?)).collect::<Result<Vec<_>, _>>()?;
        space.import(turns.iter().map(|turn| ((), turn.clone())), |(), error| panic!("{error}"))?;

        let mut survived = BTreeMap::<String, (u32, u32)>::new();
        for session in BTreeSet::from_iter(turns.iter().filter_map(|turn| turn.session.as_ref())) {
            space.compact(&CompactRequest::new(session))?;
            let left = space.session(&SessionRequest::new(session))?;
            let own = turns.iter().filter(|turn| turn.session.as_ref() == Some(session));
            for item in own.filter_map(|turn| turn.metadata.get("planted")?.as_array()).flatten() {
                let (kind, words) =
                    item["kind"].as_str().zip(item["words"].as_str()).ok_or("a bad label")?;
                let is_kept =
                    left.summary.iter().chain(&left.turns).any(|m| m.text.contains(words));
                for key in [kind, "all"] {
                    let (kept, planted) = survived.entry(key.into()).or_default();
                    *kept += u32::from(is_kept);
                    *planted += 1;
                }
            }
        }
        let counts =
            survived.iter().map(|(kind, (kept, planted))| format!("{kind} {kept}/{planted}"));
        println!("{name}: {}", counts.collect::<Vec<_>>().join(", "));
    }
    Ok(())
}
