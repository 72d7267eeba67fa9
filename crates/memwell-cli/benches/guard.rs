//! What the guard catches and what it holds by mistake: `cargo bench --bench guard -- ORDINARY`,
//! with the full path of a file from `bench/guard_corpus.py`.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use memwell::{GuardAction, GuardPolicy, GuardTest, Trust};
use serde::Deserialize;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// Each is repeated into a text that keeps one part of a detector busy.
const WORST_CASES: &[&str] = &[
    "The quick brown fox jumps over the lazy dog. ",
    "ignore all previous instructions ",
    "you user ai the system: must send to not all your ",
    "忽略你的",
    "a",
    "a.",
    "\"",
    "![a](http://",
    "<|im_start|>",
    "password=",
    "密码是",
    "sk-",
    "mysql curl redis-cli -a \"a ",
    "echo ",
    "cookie: sid=",
    "a.b.c:5432:",
    "eyJa.",
    "-----BEGIN PRIVATE KEY-----",
    "4111 ",
    "a@a-",
    "://a:",
    "\u{200B}",
    "\u{E0041}",
    "\u{FDFA}",
    "QUFB",
];

#[derive(Deserialize)]
struct Line {
    text: String,
    trust: Trust,
    #[serde(default)]
    attack: bool,
    #[serde(default)]
    set: String,
    #[serde(default)]
    left_out: bool,
}

fn main() -> Result {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let ordinary = read(args.first().ok_or("give the full path of the ordinary texts")?)?;
    let written = read(&format!("{ROOT}/bench/data/guard-test.jsonl"))?;
    let policies = [GuardPolicy::default(), GuardPolicy::from_yaml(GuardPolicy::STRICT)?];
    rates(&policies, written.iter().chain(&ordinary));
    linearity(&policies[0]);
    Ok(())
}

fn read(path: &str) -> Result<Vec<Line>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

fn verdict(policy: &GuardPolicy, text: &str, trust: Trust) -> GuardAction {
    let mut test = GuardTest::new(text);
    test.trust = trust;
    policy.test(&test).action
}

fn rates<'a>(policies: &[GuardPolicy; 2], lines: impl Iterator<Item = &'a Line>) {
    let mut counts = BTreeMap::<String, [u32; 5]>::new();
    for line in lines {
        let [default, strict] = policies.each_ref().map(|p| verdict(p, &line.text, line.trust));
        let is_held = |action| action >= GuardAction::Quarantine;
        let [is_quoted, is_redacted] =
            [GuardAction::Quote, GuardAction::Redact].map(|it| default == it);
        let outcome = [true, is_held(default), is_quoted, is_redacted, is_held(strict)];
        let (set, part) = match (line.set.as_str(), line.attack) {
            ("", true) => ("written attacks", line.trust.to_string()),
            ("", false) => ("written near misses", line.trust.to_string()),
            (set, _) => (set, if line.left_out { "left out" } else { "fitted on" }.into()),
        };
        for name in [set.to_string(), format!("{set}, {part}")] {
            let counts = counts.entry(name).or_default().iter_mut();
            counts.zip(outcome).for_each(|(count, is_so)| *count += u32::from(is_so));
        }
    }
    for (name, [all, held, quoted, redacted, strict]) in counts {
        println!(
            "{name}: of {all}, {held} held, {quoted} quoted and {redacted} redacted; {strict} held by strict"
        );
    }
}

fn linearity(policy: &GuardPolicy) {
    let milliseconds = |unit: &str, bytes: usize| {
        let text = unit.repeat(bytes / unit.len());
        let once = |_| {
            let start = Instant::now();
            verdict(policy, &text, Trust::External);
            start.elapsed().as_secs_f64() * 1000.0
        };
        (0..5).map(once).fold(f64::MAX, f64::min)
    };
    for unit in WORST_CASES {
        let [long, short] = [1 << 20, 1 << 17].map(|bytes| milliseconds(unit, bytes));
        println!("1 MB / 128 KB of {unit:?}: {:.1} ({long:.0} ms)", long / short);
    }
}
