use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use memwell::{Error, Role};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{History, Question, read_json, time, unreadable};

const CATEGORIES: [&str; 5] = ["multi-hop", "temporal", "open-domain", "single-hop", ADVERSARIAL];
/// Asks about things that were never said. What it cites is the turn that misleads.
const ADVERSARIAL: &str = "adversarial";

#[derive(Deserialize)]
struct Sample {
    conversation: Map<String, Value>,
    qa: Vec<Asked>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    dia_id: String,
    text: String,
    blip_caption: Option<String>,
}

#[derive(Deserialize)]
struct Asked {
    question: String,
    evidence: Vec<String>,
    category: usize,
    #[serde(default)]
    answer: Value,
}

/// Reads LoCoMo's `locomo10.json`.
pub fn locomo(path: &Path) -> Result<Vec<History>, Error> {
    read_json::<Vec<Sample>>(path)?.into_iter().map(|sample| history(path, sample)).collect()
}

fn history(path: &Path, Sample { conversation, qa }: Sample) -> Result<History, Error> {
    let mut history = History::default();
    let mut refs = HashMap::new();
    let sessions: BTreeMap<u32, _> = (conversation.iter())
        .filter_map(|(key, turns)| Some((key.strip_prefix("session_")?.parse().ok()?, turns)))
        .collect();
    for (number, turns) in sessions {
        let at = conversation.get(&format!("session_{number}_date_time")).and_then(Value::as_str);
        let at = time(path, "%I:%M %p on %d %B, %Y", at.unwrap_or_default())?;
        for turn in Vec::<Turn>::deserialize(turns).map_err(|error| unreadable(path, error))? {
            let text = match turn.blip_caption.filter(|caption| !caption.is_empty()) {
                Some(caption) => format!("{} [photo: {caption}]", turn.text),
                None => turn.text,
            };
            let reference = history.say(number, at, Role::User, &text);
            if let Some(message) = history.messages.last_mut() {
                message.speaker = Some(turn.speaker);
            }
            refs.insert(turn.dia_id, reference);
        }
    }
    for Asked { question, evidence, category, answer } in qa {
        let Some(category) = CATEGORIES.get(category.wrapping_sub(1)) else { continue };
        let question = Question::new(question, category, answer);
        if *category == ADVERSARIAL {
            history.unanswerable.push(question);
            continue;
        }
        let cited = evidence.iter().flat_map(|text| text.split('D').skip(1).filter_map(turn_id));
        history.ask(question, cited.filter_map(|id| refs.get(&id).cloned()).collect());
    }
    Ok(history)
}

/// From what follows a `D`. The file has `D8:6; D9:17`, `D:11:26` and `D30:05` among its ids.
fn turn_id(cited: &str) -> Option<String> {
    let (session, rest) = cited.strip_prefix(':').unwrap_or(cited).split_once(':')?;
    let turn = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(format!("D{}:{}", session.parse::<u32>().ok()?, turn.parse::<u32>().ok()?))
}
