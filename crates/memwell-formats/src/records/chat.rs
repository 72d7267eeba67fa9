//! Messages as OpenAI's and Anthropic's APIs take them. A message line is the simplest of them.

use memwell::{Limits, NewMemory, Role, ToolCall};
use serde_json::{Value, json};

use super::Collector;
use super::json::Json;
use crate::fields::fields_of;
use crate::{Error, message_of};

/// What the APIs put beside a message, and is of no use later.
const BOOKKEEPING: [&str; 11] = [
    "id",
    "type",
    "status",
    "model",
    "usage",
    "stop_reason",
    "stop_sequence",
    "annotations",
    "cache_control",
    "reasoning_content",
    "weight",
];

/// One part of a message's content.
pub(super) enum Part {
    Text(String),
    Attachment(String),
    Call(ToolCall),
    /// A tool's result, after its call's id if it has one.
    Result(Option<String>, String),
}

pub(super) fn is_of_an_api(message: Json) -> bool {
    let kind = message.word("type");
    let is_item = kind == "reasoning" || kind.trim_end_matches("_output").ends_with("_call");
    (message.has("role") || is_item)
        && !["text", "session", "ref"].iter().any(|key| message.has(key))
}

/// A list of messages, or a request that holds one.
pub(super) fn read_conversation(
    conversation: Json,
    session: &str,
    out: &mut Collector,
) -> Result<(), Error> {
    let messages =
        if conversation.0.is_array() { conversation } else { conversation.get("messages") };
    if !messages.items().all(|message| message.0.is_object()) {
        return Err(Error::new(
            "the list holds something other than messages",
            "make each an object",
        ));
    }
    let system = conversation
        .has("system")
        .then(|| json!({"role": "system", "content": conversation.get("system").0}));
    let messages = system.iter().chain(messages.items().map(|message| message.0));
    for (number, message) in (1..).zip(messages) {
        if let Err(error) = read_message(message.clone(), Some(session), out) {
            out.error(error.within(format!("message {}", number - usize::from(system.is_some()))));
        }
    }
    Ok(())
}

/// Reads one message. With a `session`, it is part of a conversation that another program wrote.
pub(super) fn read_message(
    message: Value,
    session: Option<&str>,
    out: &mut Collector,
) -> Result<(), Error> {
    let json = Json(&message);
    let is_item = !json.has("role") && is_of_an_api(json);
    let parts = match (is_item, json.get("content")) {
        (true, _) => Some(Vec::from_iter(part_of(json))),
        (false, content) => {
            (content.0.is_array() || content.has("type")).then(|| parts_of(content))
        }
    };
    let mut fields = fields_of(message)?.with_date_order(out.options.date_order);
    if is_item {
        fields.put("role", "assistant");
    }
    if parts.is_some() || session.is_some() && !fields.has("content") && !fields.has("text") {
        let refusal = fields.take("refusal");
        fields.put("content", refusal.as_str().unwrap_or_default());
    }
    let call = fields.take("function_call");
    let mut common = message_of(&mut fields)?;
    if let Some(session) = session {
        common.session.get_or_insert_with(|| session.into());
        common.relayed = true;
        common.speaker = common.speaker.or(fields.label("name")?);
        BOOKKEEPING.iter().for_each(|key| drop(fields.take(key)));
    }
    if !is_item {
        fields.into_unused().for_each(|key| out.unknown(key));
    }
    let call = Json(&call);
    let call = call.text(&["name"]).map(|name| ToolCall::new(name, name, arguments_of(call)));
    common.tool_calls.extend(call);
    match parts {
        None => out.memory(common),
        Some(parts) => {
            expect_room_for_copies(&common, &parts)?;
            turns_of(&common, parts).into_iter().for_each(|turn| out.memory(turn));
        }
    }
    Ok(())
}

/// Each result and attachment becomes a turn with a copy of the message's labels and metadata.
/// Many copies must be small, so that the turns take a bounded multiple of the message.
fn expect_room_for_copies(common: &NewMemory, parts: &[Part]) -> Result<(), Error> {
    const FEW_COPIES: usize = 4;
    const MOST_COPIED_BYTES: usize = 4 << 10;
    let copies = parts.iter().filter(|part| matches!(part, Part::Result(..) | Part::Attachment(_)));
    if copies.count() <= FEW_COPIES {
        return Ok(());
    }
    let NewMemory {
        reference, session, speaker, source, tool_call_id, tags, metadata, fact, ..
    } = common;
    let copied = json!([reference, session, speaker, source, tool_call_id, tags, metadata, fact]);
    if Limits::default().check_json(copied.to_string().as_bytes())? > MOST_COPIED_BYTES {
        return Err(Error::new(
            format!(
                "it has over {FEW_COPIES} results or attachments, and large labels or metadata"
            ),
            "send them as messages of their own",
        ));
    }
    Ok(())
}

/// Pictures, sounds and a model's reasoning are left out.
pub(super) fn parts_of(content: Json) -> Vec<Part> {
    match content.0 {
        Value::Array(_) => content.items().filter_map(part_of).collect(),
        _ => Vec::from_iter(part_of(content)),
    }
}

fn part_of(block: Json) -> Option<Part> {
    if let Value::String(text) = block.0 {
        return Some(Part::Text(text.clone()));
    }
    let text = || block.text(&["text", "refusal"]).map(String::from);
    match block.word("type").as_str() {
        "" | "text" | "input_text" | "output_text" | "refusal" | "voice_note" => {
            text().map(Part::Text)
        }
        "tool_use" | "server_tool_use" | "mcp_tool_use" | "function_call" | "custom_tool_call" => {
            let name = block.text(&["name"])?;
            let id = block.id(&["call_id", "id"]).unwrap_or(name.into());
            Some(Part::Call(ToolCall::new(id, name, arguments_of(block))))
        }
        kind if kind.ends_with("tool_result") || kind.ends_with("_call_output") => {
            let content = block.get(if block.has("output") { "output" } else { "content" });
            Some(Part::Result(block.id(&["tool_use_id", "call_id", "name"]), text_of(content)))
        }
        "document" if block.get("source").word("type") == "text" => {
            block.get("source").text(&["data"]).map(|text| Part::Attachment(text.into()))
        }
        _ => None,
    }
}

fn arguments_of(call: Json) -> String {
    match call.get(if call.has("input") { "input" } else { "arguments" }).0 {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A string, or the texts among some blocks.
pub(super) fn text_of(content: Json) -> String {
    let texts =
        content.items().filter_map(|block| block.0.as_str().or(block.text(&["text", "title"])));
    content.0.as_str().map_or_else(|| texts.collect::<Vec<_>>().join("\n"), String::from)
}

/// Results and attachments become turns of their own, since nobody said them.
pub(super) fn turns_of(common: &NewMemory, parts: Vec<Part>) -> Vec<NewMemory> {
    let mut blank = common.clone();
    blank.text = String::new();
    blank.tool_calls = Vec::new();
    let mut turns = Vec::<NewMemory>::new();
    let calls = common.tool_calls.iter().cloned().map(Part::Call);
    for part in parts.into_iter().chain(calls) {
        let is_spoken = |turn: &NewMemory| turn.role == common.role && !turn.attachment;
        let goes_on =
            matches!(part, Part::Text(_) | Part::Call(_)) && turns.last().is_some_and(is_spoken);
        let mut turn = turns.pop_if(|_| goes_on).unwrap_or_else(|| blank.clone());
        match part {
            Part::Text(text) if turn.text.is_empty() => turn.text = text,
            Part::Text(text) => turn.text.extend(["\n", &text]),
            Part::Call(call) => turn.tool_calls.push(call),
            Part::Attachment(text) => (turn.text, turn.attachment) = (text, true),
            Part::Result(id, text) => {
                turn.text = text;
                turn.role = Role::Tool;
                turn.tool_call_id = id;
            }
        }
        turns.push(turn);
    }
    // No two share a ref.
    for (number, turn) in (1..).zip(&mut turns).skip(1) {
        turn.reference.iter_mut().for_each(|reference| *reference += &format!("#{number}"));
    }
    turns
}
