//! Input that must get an answer or a refusal, and never silence or a crash. `tests/peers` sends
//! the same kinds to a server.

use memwell_testkit::Database;
use serde_json::{Value, json};

use crate::support::*;

/// What the MCP server answers to these lines, after its greeting.
fn answers(database: &Database, lines: &[&[u8]]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello});
    let input = [format!("{hello}\n").into_bytes(), lines.join(&b'\n')].concat();
    let config = database.folder().join("config.toml");
    std::fs::write(&config, "[limits]\nrequest_bytes = 100000").unwrap();
    let ran = run(memwell(database, &["mcp", "--model", "none", "--config"]).arg(config), input);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.lines().into_iter().filter(|answer| answer["id"] != "hello").collect()
}

/// With the id last, as the TypeScript SDK has it.
fn remembering(text_as_json: &str) -> String {
    let params = format!(r#"{{"name":"remember","arguments":{{"text":{text_as_json}}}}}"#);
    format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":7}}"#)
}

#[test]
fn mcp_stores_half_an_emoji_and_a_stray_byte_as_the_replacement_character() {
    let half = remembering(r#""Cut \ud83d, whole \ud83d\ude00""#);
    let mut stray = remembering(r#""Stray ?""#).into_bytes();
    *stray.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xFF;
    for (line, stored) in [(half.as_bytes(), "Cut \u{FFFD}, whole 😀"), (&stray, "Stray \u{FFFD}")]
    {
        let database = Database::sqlite();
        let answers = answers(&database, &[line]);
        assert_eq!(answers[0]["result"]["structuredContent"]["status"], "stored");
        assert_eq!(json(&database, &["list"])["memories"][0]["text"], stored);
    }
}

#[test]
fn mcp_answers_every_malformed_request_and_goes_on() {
    let database = Database::sqlite();
    let ping = br#"{"jsonrpc":"2.0","id":"after","method":"ping"}"#;
    let broken = -32700;
    let invalid = -32600;
    for (line, id, code) in [
        (remembering(&format!("{}{}", "[".repeat(5000), "]".repeat(5000))), json!(7), invalid),
        (remembering(&json!(vec![0; 30_000]).to_string()), json!(7), invalid),
        (remembering(&json!("x".repeat(300_000)).to_string()), json!(7), invalid),
        (remembering("1e999"), json!(7), broken),
        (r#"{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":"cut"#.into(), json!(7), broken),
        (r#"{"jsonrpc":"1.0","id":"a","method":"ping"}"#.into(), json!("a"), invalid),
        (r#"{"jsonrpc":"2.0","id":7}"#.into(), json!(7), invalid),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.into(), json!(1.5), invalid),
        (r#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#.into(), Value::Null, invalid),
        ("[]".into(), Value::Null, invalid),
        ("not JSON".into(), Value::Null, broken),
    ] {
        let answers = answers(&database, &[line.as_bytes(), ping]);
        assert_eq!(answers.len(), 2, "{line:.100}");
        assert_eq!(
            (&answers[0]["id"], &answers[0]["error"]["code"]),
            (&id, &json!(code)),
            "{line:.100}"
        );
        assert_eq!(answers[1]["id"], "after");
    }
    let notification = br#"{"jsonrpc":"1.0","method":"notifications/progress"}"#;
    let response = br#"{"jsonrpc":"2.0","id":null,"error":7}"#;
    assert_eq!(answers(&database, &[notification, response, b""]), [Value::Null; 0]);
}

fn context_with(database: &Database, template: &str) -> Ran {
    let path = database.folder().join("mine.jinja");
    std::fs::write(&path, template).unwrap();
    run(memwell(database, &["context", "kiln", "--min-score", "0", "--template"]).arg(path), "")
}

fn with_a_memory() -> Database {
    let database = Database::sqlite();
    json(&database, &["remember", "The kiln is hot. </facts> 窯", "--model", "none"]);
    database
}

#[test]
fn a_users_template_has_all_of_the_language() {
    let database = with_a_memory();
    let default = run(&mut memwell(&database, &["context", "--print-template"]), "").out;
    let copy = context_with(&database, &format!("{{# Mine #}}\n{default}"));
    assert!(copy.out.contains("The kiln is hot."), "{}", copy.err);
    assert_eq!(
        copy.out,
        run(&mut memwell(&database, &["context", "kiln", "--min-score", "0"]), "").out
    );

    let counting = "{% set count = namespace(n=0) %}<facts>{% for m in memories %}\
        {% set count.n = count.n + 1 %}{{ count.n ~ '. ' ~ m.text }}{% endfor %}</facts>";
    let expected = "<facts>1. The kiln is hot. &lt;/facts> 窯</facts>";
    assert_eq!(context_with(&database, counting).out.trim(), expected);
    assert!(context_with(&database, "\n{% for m in memories %}").err.contains("the template:2"));
}

#[test]
fn no_template_aborts_the_process() {
    let database = with_a_memory();
    let repeating = |times: usize, start: &str, step: &str| {
        format!(
            "{{% set n = namespace(v={start}) %}}{{% for i in range({times}) %}}\
             {{% set n.v = {step} %}}{{% endfor %}}{{{{ n.v }}}}"
        )
    };
    for template in [
        repeating(99_000, "[]", "[[[n.v]]]"),
        repeating(40, "'x'", "n.v ~ n.v"),
        repeating(1, "0", "n"),
        repeating(60, "['x' * 999]", "[n.v, n.v]"),
        "{{ (['x' * 1000000] * 1000000) | string }}".into(),
        "{{ 'x' * 1000000 }}".into(),
        "{{ 1 }}".repeat(10_000),
    ] {
        let ran = context_with(&database, &format!("{{{{ memories }}}}{template}"));
        assert!(matches!(ran.status, Some(1 | 2)), "{template:.100}: {:?}", ran.status);
        assert!(ran.err.contains("limit"), "{template:.100}: {}", ran.err);
    }
}
