//! Claude.ai's export: its conversations, flat or as trees, and what Claude remembers.

use memwell::{Kind, NewMemory, Trust};

use super::Collector;
use super::chat::{Part, parts_of, turns_of};
use super::json::Json;
use super::tree::{Node, live_branch};
use crate::Error;
use crate::memory_files::Layout;
use crate::message_lines::role_of;

const SOURCE: &str = "claude.ai";
const PARENT: &str = "parent_message_uuid";

pub(super) fn read(conversation: Json, out: &mut Collector) -> Result<(), Error> {
    let order = out.options.date_order;
    let mut common = NewMemory::new("");
    common.session =
        Some(conversation.id(&["uuid", "created_at", "name"]).unwrap_or(SOURCE.into()));
    common.at = conversation.time("created_at", order)?;
    common.metadata.extend(conversation.title("name").map(|title| ("title".into(), title)));
    for (number, message) in live_messages(conversation) {
        let read = message.time("created_at", order).and_then(|at| {
            common.at = at.or(common.at);
            common.role = role_of(&message.word("sender"))?;
            let id = common.session.as_ref().zip(message.id(&["uuid"]));
            common.reference = id.map(|(session, id)| format!("{session}/{id}"));
            turns_of(&common, content_of(message))
                .into_iter()
                .for_each(|turn| out.relay(SOURCE, turn));
            Ok(())
        });
        read.unwrap_or_else(|error| out.error(error.within(format!("message {number}"))));
    }
    Ok(())
}

/// The live branch's messages, each with its number.
/// A message that names no parent follows the one before it.
fn live_messages(conversation: Json<'_>) -> Vec<(usize, Json<'_>)> {
    let messages: Vec<_> = conversation.get("chat_messages").items().collect();
    if !messages.iter().any(|message| message.has(PARENT)) {
        return (1..).zip(messages).collect();
    }
    let mut nodes = Vec::<Node>::new();
    for message in &messages {
        let parent = message.text(&[PARENT]).or(nodes.last().map(|before| before.id));
        nodes.push(Node { id: message.text(&["uuid"]).unwrap_or_default(), parent });
    }
    let branch = live_branch(&nodes, conversation.text(&["current_leaf_message_uuid"]));
    branch.into_iter().map(|at| (at + 1, messages[at])).collect()
}

/// `text` repeats the content, with the model's reasoning and with stand-ins for tools.
fn content_of(message: Json) -> Vec<Part> {
    let is_blank = |block: Json| block.word("type") == "text" && block.text(&["text"]).is_none();
    let has_content = !message.get("content").items().all(is_blank);
    let mut parts = parts_of(message.get(if has_content { "content" } else { "text" }));
    let attached =
        message.get("attachments").items().filter_map(|file| file.text(&["extracted_content"]));
    parts.extend(attached.map(|text| Part::Attachment(text.into())));
    parts
}

/// A note for each paragraph.
pub(super) fn read_memories(memories: Json, out: &mut Collector) {
    let of_projects = memories.get("project_memories").0.as_object().into_iter().flatten();
    let of_projects =
        of_projects.filter_map(|(project, text)| Some((project.as_str(), text.as_str()?)));
    let general = memories.text(&["conversations_memory"]).map(|text| ("conversations", text));
    for (scope, text) in general.into_iter().chain(of_projects) {
        for entry in Layout::OpenClaw.entries(text) {
            let mut note = NewMemory::new(entry.text);
            note.kind = Kind::Note;
            note.trust = Some(Trust::Agent);
            note.reference = Some(format!("memory/{scope}"));
            out.relay(SOURCE, note);
        }
    }
}
