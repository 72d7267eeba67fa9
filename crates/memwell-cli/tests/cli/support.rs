use std::io::Write;
use std::process::{Command, Stdio};

use memwell_testkit::Database;
use serde_json::Value;

pub(crate) const EXAMPLE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/conversation.jsonl");

/// The binary in an environment of its own: offline, in the database's folder, with the model.
pub(crate) fn memwell(database: &Database, args: &[&str]) -> Command {
    isolated(Command::new(env!("CARGO_BIN_EXE_memwell")), database, args)
}

pub(crate) fn isolated(mut command: Command, database: &Database, args: &[&str]) -> Command {
    command.args(args).current_dir(database.folder()).env_clear();
    command
        .env("HOME", database.folder())
        .env("TZ", "Asia/Taipei")
        .env("MEMWELL_DB", &database.location);
    command.env("HF_HUB_CACHE", memwell_testkit::model_cache()).env("HF_HUB_OFFLINE", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    pub(crate) fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub(crate) fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let input = input.as_ref().to_vec();
    let mut stdin = child.stdin.take().unwrap();
    // A command may end without reading it all.
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), out, err }
}

/// The one line of a command that must succeed.
pub(crate) fn json(database: &Database, args: &[&str]) -> Value {
    let ran = run(memwell(database, &["--json"]).args(args), "");
    assert_eq!((ran.status, ran.lines().len()), (Some(0), 1), "{args:?}: {}{}", ran.out, ran.err);
    ran.lines().remove(0)
}

pub(crate) fn message_lines(prefix: &str, count: usize) -> String {
    (0..count)
        .map(|n| format!("{{\"ref\":\"{prefix}-{n}\",\"text\":\"Entry {n} of {prefix}\"}}\n"))
        .collect()
}
