//! The MCP server on the wire. `tests/peers` drives it through the official client.

use memwell_testkit::Database;
use serde_json::{Value, json};

use crate::support::*;

/// Sends it all at once and closes the input. Returns the replies in the order of their requests.
fn exchange(revision: &str, requests: &[(&str, Value)]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
    let mut lines = vec![
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "not JSON".into(),
    ];
    for (id, (method, params)) in (1..).zip(requests) {
        lines.push(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
    }
    let ran = run(
        &mut memwell(&Database::sqlite(), &["mcp", "--model", "none"]),
        lines.join("\n") + "\n",
    );
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    let mut replies = ran.lines();
    replies.retain(|reply| reply["id"].is_number());
    replies.sort_by_key(|reply| reply["id"].as_u64());
    replies
}

#[test]
fn the_tool_list_costs_under_2000_tokens() {
    let listed = exchange("2025-11-25", &[("tools/list", json!({}))])[1]["result"].to_string();
    let tokens = bpe_openai::o200k_base().count(listed.as_str());
    println!("{tokens} tokens");
    assert!((500..2000).contains(&tokens), "{tokens}");
}

#[test]
fn every_older_revision_is_served_and_calls_take_effect_in_order() {
    let call = |name: &str, arguments: Value| {
        ("tools/call", json!({"name": name, "arguments": arguments}))
    };
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let replies = exchange(
            revision,
            &[
                call("remember", json!({"text": "窯在週四燒。"})),
                call("recall", json!({"query": "窯", "k": "3"})),
                call("recall", json!({"query": 7})),
                call("launch", json!({})),
            ],
        );
        assert_eq!(replies[0]["result"]["protocolVersion"], revision);
        assert!(
            replies[2]["result"]["content"][0]["text"].as_str().unwrap().contains("窯在週四燒。")
        );
        assert!(
            replies[3]["result"]["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("`query`: invalid type")
        );
        assert_eq!(replies[4]["error"]["code"], -32602);
    }
}
