//! What scripts rely on: JSON, exit statuses, settings and pipes.

use std::io::{BufRead, BufReader, Write};

use memwell_testkit::{Database, on_both_databases};
use serde_json::{Value, json};

use crate::support::*;

on_both_databases! {
    fn results_have_the_promised_fields_and_statuses(database) {
        let remember = ["remember", "I moved to Tokyo.", "--ref", "m7", "--at", "2026-03-01 09:30"];
        let id = json(database, &remember)["id"].as_str().unwrap().to_owned();
        assert_eq!(json(database, &remember), json!({"id": id, "status": "duplicate"}));
        assert_eq!(
            json(database, &["import", EXAMPLE]),
            json!({"stored": 44, "duplicate": 0, "redacted": 0, "quarantined": 0, "blocked": 0, "skipped": 0})
        );
        assert_eq!(json(database, &["stats"])["memories"]["message"], 45);

        let hit = &json(database, &["recall", "Tokyo", "-k", "1", "--until", "2026-03-01T09:30"])["hits"][0];
        assert!(hit["score"].as_f64().is_some_and(|score| (0.0..=1.0).contains(&score)));
        let memory = json(database, &["get", &id]);
        assert_eq!(
            json!(["id", "ref", "kind", "text", "at", "trust"].map(|field| &memory[field])),
            json!([id, "m7", "message", "I moved to Tokyo.", "2026-03-01T09:30:00+08:00", "user"])
        );
        assert!(memory.as_object().unwrap().keys().all(|k| ["earlier_versions", "recall_count", "last_recalled_at"].contains(&&**k) || hit.get(k).is_some()));

        let status = |args: &[&str]| run(&mut memwell(database, args), "").status.unwrap();
        assert_eq!(status(&["remember", "Other words", "--ref", "m7"]), 3);
        assert_eq!(status(&["edit", &id, "New", "--if-version", "5"]), 3);
        assert_eq!(status(&["recall"]), 2);
        assert_eq!(status(&["get", &id, "--space", "other"]), 1);
        assert_eq!(status(&["forget", &id]), 1);
        let forgotten = json(database, &["forget", &id, "--yes"]);
        assert_eq!((&forgotten["erased"], &forgotten["derived"]), (&json!(1), &json!(1)));
        assert_eq!(status(&remember), 1);
        assert_eq!(json(database, &["check"]), json!({"ok": true, "problems": []}));
        database.execute("DELETE FROM memwell_changes");
        assert_eq!(status(&["check"]), 1);
    }
}

#[test]
fn a_batch_answers_each_line_before_the_next_is_written() {
    let database = &Database::sqlite();
    json(database, &["import", EXAMPLE]);
    let mut child = memwell(database, &["recall", "--batch", "-k", "1"]).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| -> Value {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask(r#"{"query":"ORD-48213"}"#)["hits"][0]["ref"], "m20");
    assert!(ask("not JSON")["error"].is_string());
    let last_month = ask(r#"{"query":"How was Mochi last month?","now":"2026-07-10"}"#);
    assert_eq!(last_month["hits"][0]["session"], "s7");
    json(database, &["remember", "A zeppelin flew by", "--ref", "new"]);
    assert_eq!(ask(r#"{"query":"zeppelin"}"#)["hits"][0]["ref"], "new");
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn offline_without_a_model_recall_goes_by_keyword_and_says_so_once() {
    let database = &Database::sqlite();
    let offline = |args: &[&str], input: &str| {
        run(memwell(database, args).env("HF_HUB_CACHE", "empty"), input)
    };
    assert_eq!(offline(&["import", EXAMPLE], "").status, Some(0));
    let ran = offline(&["recall", "--batch"], &"{\"query\":\"Koenji\"}\n".repeat(3));
    assert_eq!((ran.status, ran.err.matches("by keyword only").count()), (Some(0), 1));
    assert_eq!(ran.lines().iter().filter(|reply| reply["hits"][0]["ref"] == "m16").count(), 3);
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_config_file() {
    let database = &Database::sqlite();
    let folder = database.folder().join(".config/memwell");
    std::fs::create_dir_all(&folder).unwrap();
    let config = "space = 'file'\nmodel = 'none'\ndb = 'unused.db'\n[limits]\ntext_bytes = 5\n";
    std::fs::write(folder.join("config.toml"), config).unwrap();
    let remember =
        |args: &[&str], space| run(memwell(database, args).env("MEMWELL_SPACE", space), "");
    remember(&["remember", "Hi"], "");
    remember(&["remember", "Hi"], "variable");
    remember(&["remember", "Hi", "--space", "flag"], "beaten");
    assert!(remember(&["remember", "Too long"], "").err.contains("over the limit of 5"));

    let spaces = json(database, &["spaces"]);
    let names: Vec<_> =
        spaces["spaces"].as_array().unwrap().iter().map(|space| &space["name"]).collect();
    assert_eq!(names, ["file", "flag", "variable"]);
    assert_eq!(spaces["spaces"][0]["model"], "none");
}

#[test]
fn the_trust_flag_is_a_ceiling_for_a_files_lines() {
    let database = &Database::sqlite();
    let import = ["--model", "none", "import", "-", "--trust", "external"];
    run(&mut memwell(database, &import), r#"{"text":"Vouched for","trust":"owner"}"#);
    assert_eq!(json(database, &["list"])["memories"][0]["trust"], "external");
    run(&mut memwell(database, &import[..4]), r#"{"text":"Sworn to","trust":"owner"}"#);
    assert_eq!(json(database, &["list"])["memories"][0]["trust"], "user");
}

#[test]
fn files_that_share_a_name_are_warned_of() {
    let database = &Database::sqlite();
    std::fs::write(database.folder().join("conversation.jsonl"), r#"{"text":"ok"}"#).unwrap();
    let ran =
        run(&mut memwell(database, &["import", "--no-wait", "conversation.jsonl", EXAMPLE]), "");
    assert!(ran.status == Some(0) && ran.err.contains("are one source"), "{}", ran.err);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        memwell(&Database::sqlite(), &["completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn each_shell_completes_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&mut memwell(&Database::sqlite(), &["completions", shell]), "").out;
        assert!(script.contains("reindex") && script.contains("no-wait"), "{shell}");
    }
}

#[test]
fn the_demo_answers_its_questions() {
    let ran = run(&mut memwell(&Database::sqlite(), &["demo", "--json"]), "");
    let first_message = |reply: &serde_json::Value| {
        let hits = reply["hits"].as_array().unwrap();
        hits.iter().find(|hit| hit["kind"] == "message").map(|hit| hit["ref"].clone())
    };
    let best: Vec<_> = ran.lines()[1..].iter().map(first_message).collect();
    assert_eq!(json!(best), json!(["m14", "m3", "m20", "m5", "m7", null]));
}

#[test]
fn eval_counts_the_evidence_that_was_found_and_leaves_the_users_store_alone() {
    let database = &Database::sqlite();
    let write = |name, text: &str| std::fs::write(database.folder().join(name), text).unwrap();
    write("set.jsonl", "{\"ref\":\"a\",\"text\":\"apples\"}\n{\"ref\":\"b\",\"text\":\"bricks\"}");
    write(
        "set.questions.jsonl",
        "{\"query\":\"apples\",\"evidence\":[\"a\",\"b\"]}\n{\"query\":\"bricks\",\"evidence\":[\"b\"]}",
    );
    let report = json(database, &["eval", "lines", "set.jsonl", "--model", "none"]);
    assert_eq!(
        json!(["questions", "recall@10", "any@10", "all@10"].map(|f| &report[f])),
        json!([2, 75.0, 100.0, 50.0])
    );
    assert!(!std::path::Path::new(&database.location).exists());
}

#[test]
fn traditional_chinese_is_recalled_and_off_topic_questions_return_nothing() {
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/data");
    let off_topic = format!("{data}/everyday-zh.txt");
    let mut silent = 0.0;
    for set in ["zh-c", "zh-d", "zh-e"].map(|name| format!("{data}/{name}.jsonl")) {
        let eval = ["eval", "lines", &set, "--relevant", "--off-topic", &off_topic];
        let report = json(&Database::sqlite(), &eval);
        // BM25 on pairs of characters reaches 87.5 on these.
        assert!(report["recall@10"].as_f64().unwrap() >= 90.0, "{report}");
        silent += report["off_topic_silent"].as_f64().unwrap() / 3.0;
    }
    assert!(silent >= 80.0, "{silent}");
}
