//! A conversation of ChatGPT's export: a tree, of which one branch was on the screen.

use std::collections::HashMap;

use memwell::{Kind, NewMemory, Role, Statement, ToolCall, Trust};
use serde_json::Value;

use super::json::{Json, json_in};
use super::tree::{Node, live_branch};
use super::{Collector, ImportItem};
use crate::Error;
use crate::message_lines::role_of;

const SOURCE: &str = "chatgpt";
/// One for all, so that a saved memory is known by its words wherever it turns up.
const SAVED: &str = "saved-memory";
const MEMORY_TOOL: &str = "bio";
const UNSEEN: [&str; 3] = ["thoughts", "reasoning_recap", "user_editable_context"];
/// Between these private characters stand the ids of citations.
const CITATION: (char, char) = ('\u{E200}', '\u{E201}');

pub(super) fn read(conversation: Json, out: &mut Collector) -> Result<(), Error> {
    let order = out.options.date_order;
    let mapping = (conversation.get("mapping").0.as_object())
        .ok_or_else(|| Error::new("`mapping` is no object", "export it again"))?;
    let time_of = |message: Json| message.get("create_time").0.as_f64().unwrap_or(0.0);
    let nodes: HashMap<_, _> = mapping.iter().map(|(id, node)| (id.as_str(), Json(node))).collect();
    let mut tree = Vec::from_iter(&nodes);
    tree.sort_by(|a, b| {
        time_of(a.1.get("message")).total_cmp(&time_of(b.1.get("message"))).then(a.0.cmp(b.0))
    });
    let tree: Vec<_> =
        tree.iter().map(|(id, node)| Node { id, parent: node.text(&["parent"]) }).collect();

    let mut common = NewMemory::new("");
    let started = || conversation.id(&["create_time", "title"]);
    let session =
        conversation.id(&["conversation_id", "id"]).or_else(started).unwrap_or(SOURCE.into());
    common.at = conversation.time("create_time", order)?;
    common.metadata.extend(conversation.title("title").map(|title| ("title".into(), title)));
    common.session = Some(session.clone());
    let mut call = None;
    for at in live_branch(&tree, conversation.text(&["current_node"])) {
        let id = tree[at].id;
        let message = nodes[id].get("message");
        common.reference = Some(format!("{session}/{id}"));
        let read = message.time("create_time", order).and_then(|at| {
            common.at = at.or(common.at);
            read_message(message, id, &mut call, &common, out)
        });
        read.unwrap_or_else(|error| out.error(error.within(format!("message {id:.60}"))));
    }
    Ok(())
}

/// `call` is the id of the call that waits for its result.
fn read_message(
    message: Json,
    id: &str,
    call: &mut Option<String>,
    common: &NewMemory,
    out: &mut Collector,
) -> Result<(), Error> {
    let content = message.get("content");
    let author = message.get("author");
    if let Some(list) = content.text(&["model_set_context"]) {
        list.lines().filter_map(listed).for_each(|(at, text)| save(text, at, common, out));
        return Ok(());
    }
    let instructions = message.get("metadata").get("user_context_message_data");
    for key in ["about_user_message", "about_model_message"] {
        let Some(text) = instructions.text(&[key]) else { continue };
        let mut note = NewMemory::new(text);
        note.kind = Kind::Note;
        note.at = common.at;
        note.reference = Some(key.into());
        out.relay(SOURCE, note);
    }
    let text = text_of(content);
    let recipient = message.word("recipient");
    if recipient == MEMORY_TOOL && author.word("role") == "assistant" {
        let saved = written(&text);
        if saved.is_empty() {
            let notice = "ChatGPT was told to forget a saved memory, and the export doesn't say which; \
                          look for it in `memwell fact list`";
            out.push(ImportItem::Notice(notice.into()));
        }
        saved.iter().for_each(|text| save(text, None, common, out));
        return Ok(());
    }
    let is_hidden = *message.get("metadata").get("is_visually_hidden_from_conversation").0 == true;
    let is_unseen = is_hidden || UNSEEN.contains(&&*content.word("content_type"));
    if is_unseen || text.trim().is_empty() || author.word("name") == MEMORY_TOOL {
        return Ok(());
    }
    let mut turn = common.clone();
    turn.role = role_of(&author.word("role"))?;
    match turn.role {
        Role::Assistant if !matches!(&*recipient, "" | "all") => {
            turn.tool_calls.push(ToolCall::new(call.insert(id.into()).clone(), recipient, text));
        }
        Role::Tool => (turn.text, turn.tool_call_id) = (text, call.take()),
        _ => (turn.text, *call) = (text, None),
    }
    out.relay(SOURCE, turn);
    Ok(())
}

fn text_of(content: Json) -> String {
    let parts =
        content.get("parts").items().filter_map(|part| part.0.as_str().or(part.text(&["text"])));
    let texts: Vec<_> = parts.chain(content.text(&["text", "result"])).collect();
    let whole = texts.join("\n");
    let mut pieces = whole.split(CITATION.0);
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (mark, after) = piece.split_once(CITATION.1).unwrap_or(("", piece));
        // The mark of an entity stands for its name: entity, then ["city","Taipei"].
        let entity = mark
            .strip_prefix("entity\u{E202}")
            .and_then(|list| serde_json::from_str::<Value>(list).ok());
        text.extend([entity.as_ref().and_then(|list| list[1].as_str()).unwrap_or_default(), after]);
    }
    text
}

/// What a call of the memory tool saves. A call that asks to forget saves nothing.
fn written(text: &str) -> Vec<String> {
    let command @ Value::Object(_) = json_in(text) else {
        let asks_to_forget = ["forget ", "忘記", "忘记"]
            .iter()
            .any(|word| text.trim().to_lowercase().starts_with(word));
        return Vec::from_iter((!asks_to_forget).then(|| text.into()));
    };
    let command = Json(&command);
    let contents = command.get("contents").items().zip(command.get("cmd").items());
    let added = contents.filter(|(_, action)| *action.0 == "add");
    added.filter_map(|(text, _)| text.0.as_str().map(String::from)).collect()
}

/// A line such as `3. [2026-03-01]. Lives in Tokyo.`
fn listed(line: &str) -> Option<(Option<&str>, &str)> {
    let (number, rest) = line.trim().split_once(". ")?;
    number.parse::<u32>().ok()?;
    let dated = rest.strip_prefix('[').and_then(|rest| rest.split_once("]. "));
    Some(dated.map_or((None, rest), |(date, text)| (Some(date), text)))
}

fn save(text: &str, date: Option<&str>, common: &NewMemory, out: &mut Collector) {
    let mut note = common.clone();
    note.text = text.into();
    note.kind = Kind::Note;
    note.trust = Some(Trust::Agent);
    note.at = date.and_then(|date| date.parse().ok()).or(common.at);
    note.reference = Some(SAVED.into());
    let mut fact = Statement::sentence("user", "");
    fact.text = None;
    note.fact = Some(fact.into());
    out.relay(SOURCE, note);
}
