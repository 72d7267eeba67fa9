//! A hook on 10,000 memories, from process start to exit, beside Mem0's start:
//! `cargo bench --bench hook -- /path/to/locomo10.json /path/to/python-with-mem0`.

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use memwell::{Memwell, NewMemory, Options, PageEdit, PageKind, PageRequest};
use memwell_eval::benchmarks::locomo;
use memwell_testkit::{Database, model_cache};
use serde_json::json;

const MEMORIES: usize = 10_000;
const ROUNDS: usize = 9;
const MEM0_START: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/mem0_start.py");

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let [data, python] = &args[..] else { Err("give LoCoMo's file, and a Python that has Mem0")? };
    let histories = locomo(Path::new(data))?;
    let database = Database::sqlite();
    let folder = database.folder().canonicalize()?;
    std::fs::create_dir(folder.join(".git"))?;
    {
        let store = Memwell::open(&database.location, Options::new(model_cache()))?;
        let space = store.space(format!("repo:{}", folder.display()).parse()?);
        let said = histories.iter().flat_map(|history| &history.messages).cycle();
        let copy = |(n, message): (usize, &NewMemory)| {
            let mut message = message.clone();
            message.reference = None;
            message.session = Some((n / 25).to_string());
            ((), message)
        };
        space.import((0..MEMORIES).zip(said).map(copy), |(), error| panic!("{error}"))?;
        let personal = store.space(Default::default());
        personal.remember(NewMemory::new("I prefer short answers."))?;
        personal.write_page(PageRequest::new(
            PageKind::Block,
            "human",
            PageEdit::Set("Mei".into()),
        ))?;
    }

    let events = ["SessionStart", "UserPromptSubmit", "Stop"];
    let mut mem0 = Vec::new();
    let mut times = events.map(|_| Vec::new());
    for (round, question) in histories[0].questions.iter().take(ROUNDS).enumerate() {
        let store = folder.join(format!("mem0-{round}"));
        mem0.push(timed(Command::new(python).arg(MEM0_START).arg(store), "")?.0);
        for (event, times) in events.iter().zip(&mut times) {
            let input = json!({
                "hook_event_name": event, "session_id": "now", "cwd": folder,
                "prompt": question.text, "last_assistant_message": format!("Answer {round}."),
            });
            let mut hook = Command::new(env!("CARGO_BIN_EXE_memwell"));
            hook.args(["hook", "--no-background", "--db", &database.location])
                .env_remove("CLAUDE_PROJECT_DIR");
            let (time, output) = timed(&mut hook, &input.to_string())?;
            if *event != "Stop" && !output.contains("<memwell_") {
                Err(format!("{event} injected nothing"))?;
            }
            times.push(time);
        }
    }
    let mem0 = median(mem0);
    for (event, time) in events.iter().zip(times.map(median)) {
        println!("{event} / Mem0's start: {:.3} ({time:.0} ms / {mem0:.0} ms)", time / mem0);
    }
    Ok(())
}

/// The milliseconds from start to exit, and the output.
fn timed(command: &mut Command, input: &str) -> Result<(f64, String)> {
    let start = Instant::now();
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no pipe")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        Err(String::from_utf8_lossy(&output.stderr))?;
    }
    Ok((start.elapsed().as_secs_f64() * 1000.0, String::from_utf8(output.stdout)?))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
