//! `memwell forget` in a repository, and the paths by which forgotten words could return.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use memwell_testkit::Database;
use serde_json::{Value, json};

use crate::support::*;

struct Machine {
    database: Database,
}

impl Machine {
    fn new() -> Self {
        let machine = Self { database: Database::sqlite() };
        for folder in ["shop/.git", "blog/.git", "idle/.git", "store"] {
            fs::create_dir_all(machine.path(folder)).unwrap();
        }
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.database.folder().canonicalize().unwrap().join(name)
    }

    fn space(&self, repository: &str) -> String {
        format!("repo:{}", self.path(repository).display())
    }

    /// Runs a command in a repository, with the store in a folder of its own.
    fn run(&self, repository: &str, args: &[&str], input: &str) -> Value {
        let mut command = memwell(&self.database, &["--json", "--model", "none"]);
        command.args(args).current_dir(self.path(repository));
        let ran = run(command.env("MEMWELL_DB", self.path("store/memwell.db")), input);
        assert_eq!(ran.status, Some(0), "{args:?}: {}", ran.err);
        ran.lines().pop().unwrap_or_default()
    }

    fn hook(&self, repository: &str, session: &str, event: &str, mut fields: Value) {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = session.into();
        fields["cwd"] = json!(self.path(repository));
        fields["transcript_path"] = json!(self.path("transcript.jsonl"));
        self.run(repository, &["hook", "--no-background"], &fields.to_string());
    }

    fn prompt(&self, repository: &str, session: &str, text: &str) {
        self.hook(repository, session, "UserPromptSubmit", json!({"prompt": text}));
    }

    fn stores(&self, text: &str) -> bool {
        let mut grep = Command::new("grep");
        grep.args(["-rqi", text]).arg(self.path("store")).status().unwrap().success()
    }
}

#[test]
fn without_a_space_it_covers_what_hooks_read_here_and_names_the_other_repositories() {
    let machine = Machine::new();
    machine.prompt("shop", "s1", "The invoice for Quuxcorp is late.");
    machine.prompt("shop", "s2", "The kiln needs a new element.");
    machine.prompt("blog", "s3", "Write a post about Quuxcorp.");
    machine.prompt("idle", "s4", "Rename the module.");
    machine.run("shop", &["remember", "Quuxcorp pays on Fridays."], "");

    assert_eq!(machine.run("shop", &["forget", "--session", "s2", "--yes"], "")["erased"], 1);
    let forgotten = machine.run("shop", &["forget", "--entity", "Quuxcorp", "--yes"], "");
    assert_eq!(forgotten["erased"], 2);
    assert_eq!(forgotten["elsewhere"], json!([machine.space("blog")]));
    assert!(machine.stores("post about Quuxcorp") && !machine.stores("invoice"));

    let all = machine.run("blog", &["forget", "--all", "--yes"], "");
    assert_eq!((&all["erased"], &all["elsewhere"]), (&json!(0), &json!([machine.space("blog")])));
}

#[test]
fn a_forgotten_turn_returns_with_no_fork_summary_copy_or_mirror() {
    const SAID: &str = "The safe in the cellar opens with the word Zanzibarware.";
    let machine = Machine::new();
    let space = machine.space("shop");
    let in_shop = |args: &[&str]| machine.run("shop", &[&["--space", &space], args].concat(), "");
    let row = |text| json!({"type": "user", "message": {"role": "user", "content": text}});
    fs::write(
        machine.path("transcript.jsonl"),
        format!("{}\n{}\n", row(SAID), row("Fix the kiln.")),
    )
    .unwrap();
    machine.prompt("shop", "first", SAID);
    assert_eq!(in_shop(&["forget", "--session", "first", "--yes"])["erased"], 1);

    let summary = format!("The user said \"{SAID}\" We fixed the kiln.");
    machine.hook("shop", "fork", "PreCompact", json!({}));
    machine.hook("shop", "fork", "PostCompact", json!({"compact_summary": summary}));
    fs::write(machine.path("shop/copy.jsonl"), json!({"text": SAID}).to_string()).unwrap();
    assert_eq!(in_shop(&["import", "copy.jsonl"])["forgotten"], 1);
    fs::create_dir(machine.path("shop/memory")).unwrap();
    let entries = machine.path("shop/memory/MEMORY.md");
    fs::write(&entries, format!("- {SAID}\n- The glaze is mixed on Mondays.\n")).unwrap();
    in_shop(&["sync", "memory"]);
    fs::write(&entries, format!("- The glaze is mixed on Mondays. {SAID}\n")).unwrap();
    in_shop(&["sync", "memory"]);
    in_shop(&["dream"]);
    assert!(machine.stores("We fixed the kiln") && machine.stores("glaze is mixed"));
    assert!(!machine.stores("Zanzibarware"));
}

#[test]
fn a_skill_stays_out_when_its_folder_is_imported_or_mirrored_again() {
    let machine = Machine::new();
    let skill = machine.path("shop/ws/skills/glaze/SKILL.md");
    fs::create_dir_all(skill.parent().unwrap()).unwrap();
    fs::write(machine.path("shop/ws/MEMORY.md"), "- The kiln is in the cellar.\n").unwrap();
    let text = "---\nname: glaze\ndescription: Mix the glaze\n---\nWeigh the feldspar from Zanzibarware.\n";
    fs::write(&skill, text).unwrap();
    machine.run("shop", &["import", "ws"], "");
    assert!(machine.stores("Zanzibarware"));
    machine.run("shop", &["forget", "--all", "--yes"], "");

    assert_eq!(machine.run("shop", &["import", "ws"], "")["forgotten"], 2);
    machine.run("shop", &["sync", "ws"], "");
    assert!(!machine.stores("Zanzibarware"));
    assert_eq!(fs::read_to_string(skill).unwrap(), text);
}

#[test]
fn what_the_personal_space_forgot_returns_through_no_repositorys_hook() {
    const SAID: &str = "My passport number is X83920147 and it expires in June.";
    let machine = Machine::new();
    let id = machine.run("shop", &["remember", SAID], "")["id"].take();
    machine.run("shop", &["forget", id.as_str().unwrap(), "--yes"], "");
    let answer = format!("Here it is. You said: {SAID}");
    machine.hook("shop", "s", "Stop", json!({"last_assistant_message": answer}));
    let summary = format!("The kiln is fixed. The user said: {SAID}");
    machine.hook("shop", "s", "PostCompact", json!({"compact_summary": summary}));
    assert!(machine.stores("Here it is") && machine.stores("kiln is fixed"));
    assert!(!machine.stores("X83920147"));
}
