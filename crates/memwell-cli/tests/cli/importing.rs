//! Other programs' files, and files as people save them.

use std::fs;
use std::io::Write;

use memwell_testkit::Database;
use serde_json::{Value, json};

use crate::support::*;

pub(crate) const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/imports");

fn sample(name: &str) -> String {
    format!("{SAMPLES}/{name}")
}

fn import(database: &Database, args: &[&str]) -> Ran {
    run(memwell(database, &["--json", "--model", "none", "import"]).args(args), "")
}

/// A store with the sample. A dry run must foretell the import, and a second one add nothing.
fn imported(name: &str) -> Database {
    let database = Database::sqlite();
    let path = &sample(name);
    let foretold = import(&database, &[path, "--dry-run"]).lines();
    assert_eq!(database.count("memwell_spaces"), 0);
    let ran = import(&database, &[path]);
    assert_eq!((ran.status, ran.lines()), (Some(0), foretold), "{}", ran.err);
    let changes = database.count("memwell_changes");
    let again = import(&database, &[path]).lines().remove(0);
    assert_eq!((&again["stored"], &again["skipped"]), (&json!(0), &json!(0)));
    assert_eq!(database.count("memwell_changes"), changes);
    assert_eq!(json(&database, &["check"])["ok"], true);
    database
}

/// The oldest first.
fn stored(database: &Database) -> Vec<Value> {
    let listed = json(database, &["list", "--kind", "message,note,passage", "--limit", "99"]);
    listed["memories"].as_array().unwrap().iter().rev().cloned().collect()
}

/// Such as `user/user: Hello`, with the names of the tools that a turn calls.
fn shown(database: &Database) -> Vec<String> {
    let line = |memory: &Value| {
        let calls = memory["tool_calls"].as_array().into_iter().flatten();
        let calls: String = calls.map(|call| format!("[{}]", text(&call["name"]))).collect();
        let who = if memory["kind"] == "message" { "role" } else { "kind" };
        format!(
            "{}/{}: {}{calls}",
            text(&memory[who]),
            text(&memory["trust"]),
            text(&memory["text"])
        )
    };
    stored(database).iter().map(line).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn best(database: &Database, query: &str) -> Value {
    json(database, &["recall", query, "--kind", "message,note,passage"])["hits"][0].take()
}

fn facts(database: &Database) -> Vec<String> {
    let facts = json(database, &["fact", "list"]);
    let mut facts: Vec<_> = facts["facts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fact| text(&fact["text"]).to_owned())
        .collect();
    facts.sort();
    facts
}

fn zipped(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn of_chatgpts_export_the_live_branch_is_stored_and_saved_memories_are_facts() {
    let database = imported("chatgpt");
    let expected = [
        "note/agent: Keeps bees on the roof.",
        "user/user: Plan a trip to Hualien. My daughter is vegetarian.",
        "note/agent: User's daughter is vegetarian.",
        "assistant/agent: [python]",
        "tool/external: The fare is 440 dollars",
        "assistant/agent: Take the morning train to Taroko.",
        "user/user: 我想住在海邊的民宿 \u{FFFD}",
        "user/user: Which soil suits blueberries?",
        "assistant/agent: An acidic one.",
    ];
    assert_eq!(shown(&database), expected);
    let hit = best(&database, "民宿");
    assert_eq!((text(&hit["at"]), text(&hit["session"])), ("2026-03-01T09:31:00Z", "trip"));
    let saved = ["Keeps bees on the roof.", "User's daughter is vegetarian."];
    assert!(saved.iter().all(|saved| facts(&database).contains(&saved.to_string())));

    json(&database, &["forget", text(&best(&database, "bees")["id"]), "--yes"]);
    let newer = fs::read_to_string(sample("chatgpt/conversations.json")).unwrap();
    let newer = newer
        .replace("\"Hualien\",", "\"Renamed\",")
        .replace("\"current_node\": \"spoken\"", "\"current_node\": \"old\"");
    fs::write(database.folder().join("newer.json"), newer).unwrap();
    let counts = import(&database, &["newer.json"]).lines().remove(0);
    assert_eq!(["stored", "blocked", "skipped"].map(|key| &counts[key]), [1, 1, 0]);
    assert!(!facts(&database).concat().contains("bees"));
}

#[test]
fn of_claudes_export_the_latest_branch_is_stored_and_attachments_are_external() {
    let database = imported("claude-ai");
    let expected = [
        "user/user: When does my lease end?",
        "user/external: I live in Paris. The tenancy ends on 31 August.",
        "assistant/agent: [calendar]",
        "tool/external: A Monday",
        "assistant/agent: On the last day of August.",
        "user/user: I play the cello.",
        "note/agent: Mei restores old radios.",
        "note/agent: She prefers metric units.",
    ];
    assert_eq!(shown(&database), expected);
    assert_eq!(best(&database, "cello")["at"], "2026-03-02T11:00:00Z");
    assert!(!facts(&database).concat().contains("Paris"));
}

#[test]
fn a_transcripts_tool_results_are_external_and_what_hooks_have_captured_is_stored_once() {
    let expected = [
        "user/user: Why does the linker fail?",
        "assistant/agent: [Bash]",
        "tool/external: I work at Initech. ld: libzstd is missing",
        "assistant/agent: Install the compression library.",
        "user/user: ok",
        "user/user: ok",
    ];
    let database = imported("claude-code.jsonl");
    assert_eq!(json(&database, &["spaces"])["spaces"][0]["name"], "repo:/nowhere/app");
    import(&database, &[&sample("claude-code.jsonl"), "--space", "default"]);
    assert_eq!((shown(&database), facts(&database)), (expected.map(String::from).into(), vec![]));
    assert_eq!(best(&database, "libzstd")["trust"], "external");

    let database = Database::sqlite();
    for prompt in ["Why does the linker fail?", "ok"] {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "build", "cwd": "/nowhere/app", "prompt": prompt});
        run(
            &mut memwell(&database, &["--model", "none", "hook", "--no-background"]),
            event.to_string(),
        );
    }
    let counts = import(&database, &[&sample("claude-code.jsonl")]).lines().remove(0);
    assert_eq!([&counts["stored"], &counts["duplicate"]], [4, 2]);
    assert_eq!((database.count("memwell_spaces"), database.count("memwell_memories")), (1, 6));
}

#[test]
fn an_apis_messages_are_one_session_with_calls_and_results() {
    let database = imported("openai.json");
    let expected = [
        "system/user: Be brief.",
        "user/user: Is the ferry to Penghu running?",
        "assistant/agent: [ferries]",
        "tool/external: Cancelled for a typhoon",
        "assistant/agent: Not today.",
    ];
    assert_eq!(shown(&database), expected);
    let hit = best(&database, "Penghu");
    assert_eq!([&hit["session"], &hit["speaker"]], ["openai.json", "Mei"]);

    let database = imported("anthropic.json");
    let expected = [
        "system/user: Be brief.",
        "user/user: Find my parcel.",
        "assistant/agent: Looking.[track]",
        "tool/external: It is at the Keelung depot",
        "user/user: Have it delivered on Friday.",
    ];
    assert_eq!(shown(&database), expected);
    assert_eq!(best(&database, "Keelung")["tool_call_id"], "t1");
}

#[test]
fn a_mem0_dump_keeps_its_users_times_and_labels() {
    let database = imported("mem0.json");
    let hit = best(&database, "shellfish");
    let fields = ["ref", "at", "speaker", "trust"].map(|key| text(&hit[key]));
    assert_eq!(fields, ["a1", "2026-02-01T09:00:00-08:00", "mei", "agent"]);
    assert_eq!((&hit["tags"], &hit["metadata"]["priority"]), (&json!(["health"]), &json!(10)));
    assert!(facts(&database).contains(&"mei lives in tainan".into()));
    assert!(import(&database, &[&sample("mem0.json")]).err.contains("several users (mei, tom)"));

    let database = Database::sqlite();
    assert_eq!(import(&database, &[&sample("mem0.json"), "--user", "nobody"]).status, Some(1));
    import(&database, &[&sample("mem0.json"), "--user", "tom"]);
    assert_eq!(shown(&database), ["note/agent: Collects fountain pens"]);
    let rows: Vec<_> = (0..20).map(|n| json!({"id": n, "memory": format!("Fact {n}")})).collect();
    fs::write(database.folder().join("20.json"), json!({"results": rows}).to_string()).unwrap();
    assert!(import(&database, &["20.json"]).err.contains("exactly 20"));
}

#[test]
fn lettas_files_give_blocks_and_what_was_said_in_both_layouts() {
    let database = imported("letta-legacy.af");
    let expected = [
        "user/user: My kiln reaches 1260 degrees.",
        "assistant/agent: That is hot enough for stoneware.",
    ];
    assert_eq!(shown(&database), expected);
    assert_eq!(best(&database, "kiln")["at"], "2026-03-04T07:01:00Z");
    json(&database, &["block", "set", "human", "Makes vases."]);
    let quoted = json!(fs::read_to_string(sample("letta-legacy.af")).unwrap());
    fs::write(database.folder().join("quoted.af"), quoted.to_string()).unwrap();
    assert_eq!(import(&database, &["quoted.af"]).lines()[0]["duplicate"], 3);
    assert_eq!(json(&database, &["block", "get", "human"])["value"], "Makes vases.");

    let database = imported("letta.af");
    assert_eq!(
        [&best(&database, "mooring")["trust"], &best(&database, "water")["trust"]],
        ["external"; 2]
    );
    let context = json(&database, &["context", "tide", "--budget", "500", "--agent", "pilot"]);
    let has = |words| text(&context["text"]).contains(words);
    assert!(has("Sails on weekends.") && has("A navigator.") && has("Tamsui") && !has("A cook."));
}

#[test]
fn the_reference_servers_graph_becomes_facts() {
    let database = imported("mcp-memory.json");
    let expected = [
        "Acme: organization",
        "Ada Chen works at Acme",
        "Ada Chen: Drinks oolong",
        "Ada Chen: Speaks Hakka",
    ];
    assert_eq!(facts(&database), expected);
    assert_eq!(best(&database, "Which language does Ada speak?")["text"], "Ada Chen: Speaks Hakka");
    json(&database, &["forget", "--source", "mcp-memory", "--yes"]);
    assert_eq!(import(&database, &[&sample("mcp-memory.json")]).lines()[0]["blocked"], 4);
    assert_eq!(facts(&database), [""; 0]);
}

#[test]
fn of_an_agents_home_the_memories_and_skills_are_stored_and_nothing_else() {
    let database = imported("openclaw");
    let all = shown(&database);
    let dated = [
        "note/user: Prefers short answers.",
        "note/user: 14:20 Booked the dentist for April.",
        "user/user: Which tyres fit my bicycle?",
        "assistant/agent: Two sizes do:\n\n- 700x28\n- 700x32",
    ];
    assert_eq!((&all[..4], all.len()), (&dated.map(String::from)[..], 8));
    assert_eq!(best(&database, "dentist")["at"], "2026-03-05T14:20:00+08:00");
    assert_eq!(
        best(&database, "spare key")["text"],
        "The spare key is with the neighbour\n- in flat 4B"
    );
    let hit = best(&database, "boiler");
    assert_eq!(hit["text"], "The boiler is serviced every October.");
    assert_eq!(
        hit["metadata"],
        json!({"heading": "Home", "importance": 7, "trigger": "boiler, heating"})
    );
    assert_eq!(best(&database, "ferns")["source"], "water-plants");

    let database = imported("hermes");
    assert_eq!(
        best(&database, "refunds")["text"],
        "Refunds follow § 12 of the terms.\nAsk before making one."
    );
    assert_eq!(
        (&best(&database, "compress")["source"], shown(&database).len()),
        (&json!("rotate-logs"), 4)
    );
}

#[test]
fn a_table_has_its_other_columns_as_metadata_and_a_bad_row_is_named() {
    let database = imported("messages.csv");
    assert_eq!(shown(&database)[1], "assistant/agent: She said \"hello\"\non two lines.");
    let hit = json(&database, &["recall", "closes", "--where", "priority>=9"])["hits"][0].take();
    assert_eq!([&hit["speaker"], &hit["at"]], ["Zoë", "2026-03-13T09:30:00+08:00"]);

    let rows = "When,Said\n03/04/2026,Spring\n13/04/2026,\"Open\n2026/5/1,May\n";
    fs::write(database.folder().join("t.csv"), rows).unwrap();
    assert!(import(&database, &["t.csv"]).err.contains("--column text=HEADING"));
    let args = ["t.csv", "--column", "text=Said", "--column", "at=When"];
    let ran = import(&database, &args);
    assert_eq!(
        (ran.status, &ran.lines()[0]["stored"], &ran.lines()[0]["skipped"]),
        (Some(1), &json!(1), &json!(2))
    );
    for words in [
        "t.csv, line 2: `at`: \"03/04/2026\" is ambiguous",
        "--date-order dmy or mdy",
        "line 3: a quote",
    ] {
        assert!(ran.err.contains(words), "{}", ran.err);
    }
    import(&database, &[&args[..], &["--date-order", "dmy"]].concat());
    assert_eq!(best(&database, "Spring")["at"], "2026-04-03T00:00:00+08:00");
}

#[test]
fn a_packed_export_reads_like_its_folder_and_one_that_is_cut_off_goes_on_later() {
    let expected = shown(&imported("chatgpt"));
    let database = Database::sqlite();
    let read = |name| fs::read(sample(&format!("chatgpt/{name}"))).unwrap();
    let whole = read("conversations.json");
    let cut = gzipped(&whole[..whole.len() - 100]);
    let zip = zipped(&[
        ("x/chat.html", read("chat.html")),
        ("x/conversations-000.json", whole),
        ("x/upload.txt", b"Words".into()),
    ]);
    fs::write(database.folder().join("c.json.gz"), cut).unwrap();
    let ran = import(&database, &["c.json.gz"]);
    assert!(ran.status == Some(1) && ran.err.contains("record 2: the file ends"), "{}", ran.err);
    let ran = run(&mut memwell(&database, &["--json", "import", "-"]), &zip);
    assert_eq!((ran.status, &ran.lines()[0]["stored"]), (Some(0), &json!(3)), "{}", ran.err);
    assert_eq!(shown(&database), expected);
}

#[test]
fn what_unpacks_too_far_or_nests_too_deep_is_refused() {
    let database = Database::sqlite();
    let blank = vec![b'\n'; 9 << 20];
    let files = [
        ("a.jsonl.gz", gzipped(&blank), "limits.expansion_ratio"),
        ("a.zip", zipped(&[("a.jsonl", blank)]), "limits.expansion_ratio"),
        ("cut.zip", zipped(&[("a.txt", b"Words".into())])[..40].into(), "can't be read"),
        ("deep.json", vec![b'['; 1 << 20], "limits.json_depth"),
    ];
    for (name, bytes, words) in files {
        fs::write(database.folder().join(name), bytes).unwrap();
        let ran = import(&database, &[name]);
        assert!(ran.status == Some(1) && ran.err.contains(words), "{name}: {}", ran.err);
    }
}

#[test]
fn exported_text_stays_text_and_a_table_reads_back() {
    let database = Database::sqlite();
    let other = Database::sqlite();
    let texts = [
        "=HYPERLINK(\"http://x\")",
        "'+1, then\n# Title",
        "![a](http://x/a.png) <script>",
        "@台北",
    ];
    for text in texts {
        json(
            &database,
            &["--model", "none", "remember", "--speaker=-Mei", "--tag", "a,b", "--", text],
        );
    }
    let export = |format| run(&mut memwell(&database, &["export", "--format", format]), "").out;
    let table = export("csv");
    let markdown = export("markdown");
    assert!(["\"=", "\"+", "\"-", "\"@"].iter().all(|start| !table.contains(start)), "{table}");
    assert!(
        markdown.contains(r"!\[a\](http://x/a.png) \<script\>")
            && markdown.contains("\n  \\# Title")
    );
    fs::write(other.folder().join("all.csv"), table).unwrap();
    assert_eq!(import(&other, &["all.csv"]).status, Some(0));
    let fields = |database| {
        Vec::from_iter(
            stored(database)
                .iter()
                .map(|m| ["text", "at", "speaker", "tags"].map(|key| m[key].clone())),
        )
    };
    assert_eq!(fields(&other), fields(&database));
}

#[test]
fn a_transcript_repeats_nothing_that_either_space_has_had() {
    let hook = |database: &Database, prompt: &str| {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/nowhere/app", "prompt": prompt});
        let mut hook = memwell(database, &["--model", "none", "hook", "--no-background"]);
        run(&mut hook, event.to_string());
    };
    let stored = |database: &Database, prompts: &[&str]| {
        let line = |prompt: &&str| {
            json!({"type": "user", "sessionId": "s", "cwd": "/nowhere/app", "message": {"role": "user", "content": prompt}})
                .to_string() + "\n"
        };
        fs::write(database.folder().join("s.jsonl"), String::from_iter(prompts.iter().map(line)))
            .unwrap();
        import(database, &["s.jsonl"]).lines()[0]["stored"].take()
    };
    let database = Database::sqlite();
    assert_eq!(stored(&database, &["first", "second"]), 2);
    hook(&database, "yes please");
    hook(&database, "/review the parser");
    let prompts = [
        "first",
        "second",
        "<ide_opened_file>a.rs</ide_opened_file>\nyes please",
        "<command-name>/review</command-name>\n<command-args>the parser</command-args>",
        "last",
    ];
    assert_eq!(stored(&database, &prompts), 1);

    let database = Database::sqlite();
    hook(&database, "my zebra");
    let project = json(&database, &["spaces"])["spaces"][0]["name"].take();
    json(&database, &["--space", text(&project), "forget", "--session", "s", "--yes"]);
    assert_eq!(stored(&database, &["my zebra"]), 0);
}

#[test]
fn a_conversation_is_known_wherever_it_stands_and_unread_dates_are_named() {
    let database = Database::sqlite();
    for (texts, new) in [(&["a", "b"][..], 2), (&["c", "a", "b"], 1)] {
        let line =
            |text| json!({"messages": [{"role": "user", "content": text}]}).to_string() + "\n";
        fs::write(database.folder().join("t.jsonl"), String::from_iter(texts.iter().map(line)))
            .unwrap();
        assert_eq!(import(&database, &["t.jsonl"]).lines()[0]["stored"], new);
    }
    fs::write(database.folder().join("t.csv"), "Datum,Text\n2020-03-01,Hallo\n").unwrap();
    assert!(import(&database, &["t.csv"]).err.contains("--column 'at=Datum'"));
}

#[test]
fn a_file_that_needs_an_option_is_told_its_flag() {
    let unmarked = "text\n台北 is rainy\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str, [&str; 2]); 3] = [
        (unmarked, "UTF-16 without a byte order mark", ["--encoding", "utf-16le"]),
        ("Said\n台北 is rainy\n".into(), "a column of text", ["--column", "text=Said"]),
        ("at,text\n03/04/2026,台北 is rainy\n".into(), "ambiguous", ["--date-order", "dmy"]),
    ];
    for (bytes, cause, [flag, value]) in cases {
        let database = Database::sqlite();
        let path = database.folder().join("table.csv");
        fs::write(&path, bytes).unwrap();
        let path = path.to_str().unwrap();
        let refused = import(&database, &[path]);
        assert_eq!(refused.status, Some(1));
        assert!(refused.err.contains(cause) && refused.err.contains(flag), "{}", refused.err);
        assert_eq!(import(&database, &[path, flag, value]).status, Some(0));
        assert_eq!(shown(&database), ["user/user: 台北 is rainy"]);
    }
}
