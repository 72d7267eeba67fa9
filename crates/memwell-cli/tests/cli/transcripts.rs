//! What people see. After a change that is meant, rerun with INSTA_UPDATE=always.

use memwell_testkit::Database;

use crate::support::*;

struct Terminal {
    database: Database,
    transcript: String,
}

impl Terminal {
    fn new() -> Self {
        Self { database: Database::sqlite(), transcript: String::new() }
    }

    fn enter(&mut self, args: &[&str], input: impl AsRef<[u8]>) -> String {
        let ran = run(memwell(&self.database, args).env("MEMWELL_DB", "store.db"), input);
        let status =
            ran.status.filter(|&status| status != 0).map(|status| format!("[exit {status}]\n"));
        let typed =
            format!("$ memwell {}\n", args.join(" ").replace(EXAMPLE, "conversation.jsonl"));
        self.transcript +=
            &[typed, ran.out.clone(), ran.err, status.unwrap_or_default(), "\n".into()].concat();
        ran.out
    }

    /// Without ids, which are random, and scores, which move with every fit.
    fn steady(&self) -> String {
        let word = |word: &str| match word.trim_end_matches(['`', ',', '\n', ' ']) {
            id if id.parse::<memwell::MemoryId>().is_ok() => {
                word.replace(id, "xxxxxxxx-xxxxxxxxxxxx")
            }
            score if score.len() == 4 && score.parse::<f32>().is_ok_and(|s| s <= 1.0) => {
                word.replace(score, "#.##")
            }
            _ => word.into(),
        };
        self.transcript.split_inclusive([' ', '\n']).map(word).collect()
    }
}

#[test]
fn everyday_use() {
    let mut terminal = Terminal::new();
    terminal.enter(&["recall", "anything"], "");
    terminal.enter(&["import", EXAMPLE], "");
    terminal.enter(&["import", EXAMPLE], "");
    let remember = [
        "remember",
        "我的腳踏車是藍色的",
        "--speaker",
        "王小明",
        "--at",
        "2026-07-01 08:00",
        "--tag",
        "bike",
    ];
    let stored = terminal.enter(&remember, "");
    let id = stored.split_whitespace().last().unwrap();
    terminal.enter(&["recall", "腳踏車", "-k", "2"], "");
    terminal.enter(&["recall", "What is the boiling point of mercury?", "--relevant"], "");
    terminal.enter(&["recall", "cat", "--space", "defualt"], "");
    terminal.enter(&["edit", id, "-"], "我的腳踏車是紅色的\n停在樓下\n");
    terminal.enter(&["get", id], "");
    terminal.enter(&["list", "--limit", "3"], "");
    terminal.enter(&["forget", id], "y\n");
    for command in ["spaces", "stats", "work", "reindex", "check"] {
        terminal.enter(&[command], "");
    }
    insta::assert_snapshot!(terminal.steady());
}

#[test]
fn bad_input() {
    let mut terminal = Terminal::new();
    let lines: [&[u8]; 8] = [
        br#"{"ref":"1","text":"Good","timestamp":"2026-01-01"}"#,
        b"{\"text\":\"caf\xE9\"}",
        br#"{"text":"a\u0000b"}"#,
        br#"{"text":"cut o"#,
        br#"{"text":"When?","at":"03/04/2026"}"#,
        br#"{"text":""}"#,
        br#"{"ref":"1","text":"Changed"}"#,
        br#"{"text":"Also good"}"#,
    ];
    std::fs::write(terminal.database.folder().join("chat.jsonl"), lines.join(&b'\n')).unwrap();
    std::fs::write(terminal.database.folder().join("bad.toml"), "space = 'a'\nmodle = 'none'")
        .unwrap();
    terminal.enter(&["import", "chat.jsonl", "missing.jsonl"], "");
    terminal.enter(&["import", "chat.jsonl", "--model", "none"], "");
    terminal.enter(&["remember", "-"], b"\xFF");
    terminal.enter(&["remember", "-"], "x".repeat(2 << 20));
    terminal.enter(&["remember", "Hi", "--at", "soon"], "");
    terminal.enter(&["remember", "Hi", "--model", "gpt"], "");
    terminal.enter(&["remember", "Hi", "--model", "multilingual"], "");
    terminal.enter(&["get", "m7"], "");
    terminal.enter(&["list", "--where", "priority"], "");
    terminal.enter(&["stats", "--db", "chat.jsonl"], "");
    terminal.enter(&["stats", "--config", "bad.toml"], "");
    insta::assert_snapshot!(terminal.steady());
}

#[test]
fn stored_text_cant_steer_the_terminal_and_matches_are_highlighted() {
    let database = &Database::sqlite();
    let hostile = "\u{1B}]0;title\u{7}\u{9B}2J\u{202E}\rtrap";
    let remember =
        ["remember", hostile, "--speaker", hostile, "--session", hostile, "--tag", hostile];
    let id = json(database, &remember)["id"].as_str().unwrap().to_owned();
    for args in [&["recall", "trap", "--explain"][..], &["list"], &["get", &id], &["forget", &id]] {
        let ran = run(&mut memwell(database, args), "");
        let shown = ran.out + &ran.err;
        assert!(shown.contains(r"\u{1b}]0;title\u{7}"), "{shown}");
        assert!(
            !shown.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202E}'),
            "{shown:?}"
        );
    }
    let coloured = run(memwell(database, &["recall", "traps"]).env("CLICOLOR_FORCE", "1"), "").out;
    assert!(coloured.contains("\u{1B}[1mtrap\u{1B}[0m"), "{coloured:?}");
}
