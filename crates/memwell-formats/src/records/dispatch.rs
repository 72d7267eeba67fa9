//! Tells a record's format by its shape, and hands it to that format's reader.

use std::collections::HashMap;

use serde_json::Value;

use super::json::Json;
use super::{Collector, ImportItem, chat, chatgpt, claude_ai, letta, mcp_graph, mem0};
use crate::Error;
use crate::claude_code::Transcript;
use crate::fields::fields_of;
use crate::json_parsing::parse;
use crate::json_values::WRAPPERS;

#[derive(Default)]
pub(super) struct Dispatcher {
    has_begun: bool,
    /// How many lists of bare messages there have been, and the latest.
    conversations: (u32, Option<u32>),
    /// How many conversations without an id have started with each message.
    starts: HashMap<u32, u32>,
    transcript: Option<Transcript>,
    session: Option<String>,
    /// Where each session of a transcript started. The agent may change folders later.
    folders: HashMap<String, String>,
    /// The session and the folder of the latest `Entry::Session`.
    announced: Option<(String, String)>,
    dump: mem0::Dump,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    ChatGpt,
    ClaudeAi,
    ClaudeAiMemories,
    ClaudeCode,
    Letta,
    Graph,
    Mem0,
    Wrapper,
    Conversation,
    Message,
}

fn shape_of(record: Json, is_in_transcript: bool) -> Shape {
    let any = |keys: &[&str]| keys.iter().any(|key| record.has(key));
    let is_list = |key: &&str| record.get(key).0.is_array();
    let is_of_a_transcript = is_in_transcript
        || any(&["sessionId", "leafUuid", "parentUuid", "snapshot"]) && !any(&["role", "text"])
        || record.get("message").has("role") && any(&["uuid"]);
    match () {
        () if record.0.is_array() => Shape::Conversation,
        () if record.has("type") && is_of_a_transcript => Shape::ClaudeCode,
        () if any(&["text", "content"]) => Shape::Message,
        () if any(&["mapping"]) => Shape::ChatGpt,
        () if any(&["chat_messages"]) => Shape::ClaudeAi,
        () if any(&["conversations_memory", "project_memories"]) => Shape::ClaudeAiMemories,
        () if letta::is_agent_file(record) => Shape::Letta,
        () if mcp_graph::is_graph(record) => Shape::Graph,
        () if any(&["memory"]) => Shape::Mem0,
        () if is_list(&"messages") => Shape::Conversation,
        () if WRAPPERS.iter().any(is_list) => Shape::Wrapper,
        () => Shape::Message,
    }
}

impl Dispatcher {
    /// `list` is the one that the record stands in.
    pub(super) fn take(
        &mut self,
        record: Result<Value, Error>,
        list: Option<u32>,
        out: &mut Collector,
    ) {
        let record = match record {
            // Letta has written files as a string of JSON.
            Ok(Value::String(text)) if list.is_none() && text.starts_with('{') => {
                parse(text.as_bytes(), out.options.limits.json_depth)
            }
            record => record,
        };
        if !std::mem::replace(&mut self.has_begun, true)
            && out.options.must_be_recognised
            && !record.as_ref().is_ok_and(|record| is_known_format(Json(record)))
        {
            return out.push(ImportItem::Unrecognised);
        }
        if let Err(error) = record.and_then(|record| self.read(record, list, out)) {
            out.error(error);
        }
    }

    pub(super) fn finish(&self, out: &mut Collector) {
        self.dump.finish(out);
    }

    fn read(&mut self, record: Value, list: Option<u32>, out: &mut Collector) -> Result<(), Error> {
        let json = Json(&record);
        match shape_of(json, self.transcript.is_some()) {
            Shape::ChatGpt => chatgpt::read(json, out)?,
            Shape::ClaudeAi => claude_ai::read(json, out)?,
            Shape::ClaudeAiMemories => claude_ai::read_memories(json, out),
            Shape::ClaudeCode => self.read_transcript(record, out)?,
            Shape::Letta => letta::read(json, out),
            Shape::Graph => mcp_graph::read(json, out)?,
            Shape::Mem0 => self.dump.read(json, out)?,
            Shape::Wrapper => {
                self.dump.read_wrapper(json, out);
                let records = WRAPPERS.iter().flat_map(|key| json.get(key).items());
                records.for_each(|inner| self.take(Ok(inner.0.clone()), None, out));
            }
            Shape::Conversation => {
                let id = json.id(&["session", "session_id", "conversation_id", "id"]);
                let session =
                    id.unwrap_or_else(|| self.session_by_its_start(json, &out.options.name));
                chat::read_conversation(json, &session, out)?;
            }
            Shape::Message => {
                let is_bare = list.is_some() && chat::is_of_an_api(json);
                let session = is_bare.then(|| self.session_of(list, &out.options.name));
                chat::read_message(record, session.as_deref(), out)?;
            }
        }
        Ok(())
    }

    /// The messages of one list are one conversation, which is named for the file.
    fn session_of(&mut self, list: Option<u32>, name: &str) -> String {
        let (count, latest) = &mut self.conversations;
        *count += u32::from(list != *latest);
        *latest = list;
        if *count == 1 { name.into() } else { format!("{name}#{count}") }
    }

    /// Not by its place, since a newer file may have others before it.
    fn session_by_its_start(&mut self, conversation: Json, name: &str) -> String {
        let messages = conversation.items().chain(conversation.get("messages").items());
        let mut said = messages.filter(|it| !matches!(&*it.word("role"), "system" | "developer"));
        let mut start = flate2::Crc::new();
        start.update(said.next().map_or(String::new(), |first| first.0.to_string()).as_bytes());
        let start = start.sum();
        match *self.starts.entry(start).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{name}#{start:08x}"),
            count => format!("{name}#{start:08x}-{count}"),
        }
    }

    fn read_transcript(&mut self, line: Value, out: &mut Collector) -> Result<(), Error> {
        let [session, folder] = ["sessionId", "cwd"].map(|key| Json(&line).id(&[key]));
        let fields = fields_of(line)?.with_date_order(out.options.date_order);
        let turns = self.transcript.get_or_insert_default().turns_of(fields)?;
        let name = &out.options.name;
        let named = || name.rsplit('/').next().unwrap_or(name).trim_end_matches(".jsonl").into();
        let session = session.or(self.session.take()).unwrap_or_else(named);
        self.session = Some(session.clone());
        if let Some(folder) = folder {
            self.folders.entry(session.clone()).or_insert(folder);
        }
        let folder = self.folders.get(&session).cloned().unwrap_or_default();
        let place = Some((session.clone(), folder.clone()));
        if !turns.is_empty() && self.announced != place {
            self.announced = place;
            out.push(ImportItem::Session(session.clone(), folder.into()));
        }
        for mut turn in turns {
            turn.session = Some(session.clone());
            turn.relayed = true;
            out.memory(turn);
        }
        Ok(())
    }
}

fn is_known_format(record: Json) -> bool {
    let inner = |list: Json| list.items().next().is_some_and(is_known_format);
    match shape_of(record, false) {
        Shape::Message => record.has("role") && (record.has("text") || record.has("content")),
        Shape::Conversation => inner(record) || inner(record.get("messages")),
        Shape::Wrapper => WRAPPERS.iter().any(|key| inner(record.get(key))),
        Shape::ChatGpt => record.has("current_node") || record.has("create_time"),
        Shape::Mem0 => record.has("id") && (record.has("created_at") || record.has("hash")),
        _ => true,
    }
}
