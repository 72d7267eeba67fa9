//! Letta's agent files: several agents that share blocks, or in the older layout one by itself.

use memwell::{
    DocumentFormat, NewDocument, NewMemory, Page, PageEdit, PageKind, PageRequest, Role, Section,
    Trust,
};

use super::chat::{Part, text_of, turns_of};
use super::json::{Json, json_in};
use super::{Collector, ImportItem};
use crate::message_lines::role_of;
use crate::{Error, tool_calls_of};

const SOURCE: &str = "letta";
/// An agent speaks by calling this. What stands in its message is then its own thoughts.
const SPEAKING: &str = "send_message";

pub(super) fn is_agent_file(record: Json) -> bool {
    record.has("core_memory") || record.get("agents").0.is_array() && record.has("blocks")
}

pub(super) fn read(file: Json, out: &mut Collector) {
    let agents: Vec<_> =
        if file.has("agents") { file.get("agents").items().collect() } else { vec![file] };
    let name_of = |agent: Json| agent.id(&["name", "id"]).unwrap_or(SOURCE.into());
    let blocks: Vec<_> =
        file.get("blocks").items().chain(file.get("core_memory").items()).collect();
    for &block in &blocks {
        let holds =
            |agent: &&Json| agent.get("block_ids").items().any(|id| id.0 == block.get("id").0);
        let holders: Vec<_> = agents.iter().filter(holds).map(|agent| name_of(*agent)).collect();
        let is_label_shared =
            blocks.iter().filter(|other| other.word("label") == block.word("label")).count() > 1;
        let holders = if holders.len() == agents.len() { Vec::new() } else { holders };
        if let Some(page) = block_of(block, holders, is_label_shared) {
            out.push(ImportItem::Page(page.into()));
        }
    }
    let skills = file.get("skills").items();
    for skill in skills.filter_map(|skill| skill.get("files").text(&["SKILL.md"])) {
        let page = PageRequest::skill(skill).map_err(Error::from);
        out.items.push_back(page.map(|page| ImportItem::Page(page.into())));
    }
    for agent in agents.iter().copied() {
        let mut common = NewMemory::new("");
        let name = name_of(agent);
        let mut spoken = Vec::new();
        common.session = Some(format!("{SOURCE}/{name}"));
        for (number, message) in (1..).zip(agent.get("messages").items()) {
            read_message(message, &mut common, &mut spoken, out).unwrap_or_else(|error| {
                out.error(error.within(format!("message {number} of {name:.60}")))
            });
        }
    }
    for document in file.get("files").items().filter_map(document_of) {
        out.push(ImportItem::Document(document.into()));
    }
    out.push(ImportItem::Notice("an agent file has no archival passages; export those from Letta, and import them as lines with a `text`".into()));
}

/// `holders` is empty for a block that all the agents have.
fn block_of(block: Json, holders: Vec<String>, is_label_shared: bool) -> Option<PageRequest> {
    let label = block.text(&["label"])?;
    let text = block.text(&["value"])?;
    let owner = holders.first().cloned().or(block.id(&["id"])).filter(|_| is_label_shared);
    let label = owner.map_or(label.into(), |owner| format!("{owner}/{label}"));
    let label = label.replace(|c: char| !c.is_alphanumeric() && !"_-./:".contains(c), "_");
    let mut page = PageRequest::new(PageKind::Block, label, PageEdit::Set(text.into()));
    let limit = block.get("limit").0.as_u64().map_or(Page::DEFAULT_LIMIT, |limit| limit as usize);
    page.limit = Some(limit.max(text.chars().count()));
    page.description = block.text(&["description"]).map(String::from);
    page.read_only = block.get("read_only").0.as_bool();
    page.agents = Some(holders);
    Some(page)
}

/// `spoken` has the ids of the calls that were only speech, whose results say nothing.
fn read_message(
    message: Json,
    common: &mut NewMemory,
    spoken: &mut Vec<String>,
    out: &mut Collector,
) -> Result<(), Error> {
    common.at = message.time("created_at", out.options.date_order)?.or(common.at);
    common.role = role_of(&message.word("role").replace("approval", "assistant"))?;
    let content = message.get(if message.has("content") { "content" } else { "text" });
    let texts = content.items().filter(|part| matches!(&*part.word("type"), "" | "text"));
    let text = texts.filter_map(|part| part.text(&["text"])).collect::<Vec<_>>().join("\n");
    let text = content.0.as_str().map_or(text, String::from);
    let parts = match common.role {
        Role::User => Vec::from_iter(unwrapped(text).map(Part::Text)),
        Role::Assistant => {
            let calls = tool_calls_of(message.get("tool_calls").0)?;
            let mut parts = Vec::from_iter(calls.is_empty().then_some(Part::Text(text)));
            for call in calls {
                let arguments = json_in(&call.arguments);
                match Json(&arguments).text(&["message"]).filter(|_| call.name == SPEAKING) {
                    Some(said) => {
                        parts.push(Part::Text(said.into()));
                        spoken.push(call.id);
                    }
                    None => parts.push(Part::Call(call)),
                }
            }
            parts
        }
        Role::Tool => {
            let id = message.id(&["tool_call_id"]);
            let is_speech = message.word("name") == SPEAKING
                || id.as_ref().is_some_and(|id| spoken.contains(id));
            let returned =
                message.get("tool_returns").items().map(|it| text_of(it.get("func_response")));
            let text = if text.is_empty() { returned.collect::<Vec<_>>().join("\n") } else { text };
            Vec::from_iter((!is_speech).then_some(Part::Result(id, text)))
        }
        // The system prompt only repeats the blocks.
        _ => Vec::new(),
    };
    turns_of(common, parts).into_iter().for_each(|turn| out.relay(SOURCE, turn));
    Ok(())
}

/// Letta wraps the user's words in JSON, and sends heartbeats and alerts the same way.
fn unwrapped(text: String) -> Option<String> {
    let wrapper = json_in(&text);
    match &*Json(&wrapper).word("type") {
        "user_message" => Json(&wrapper).text(&["message"]).map(String::from),
        "heartbeat" | "login" | "system_alert" | "system_message" => None,
        _ => Some(text),
    }
}

fn document_of(file: Json) -> Option<NewDocument> {
    let name = file.text(&["file_name", "original_file_name", "id"])?;
    let sections = vec![Section::new(file.text(&["content"])?)];
    let mut document = NewDocument::new(format!("{SOURCE}/{name}"), DocumentFormat::Text, sections);
    document.trust = Some(Trust::External);
    Some(document)
}
