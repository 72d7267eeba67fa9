//! Claude Code: what its hooks are told, and the turns of its transcripts.

pub mod projects;
mod sender;

use std::collections::HashSet;
use std::path::PathBuf;

use memwell::{NewMemory, Role, ToolCall};
use memwell_text::without_elements;
use serde::Deserialize;
use serde_json::Value;

pub use self::sender::{Sender, Senders};
use crate::{Error, Fields};

/// The source of everything that is captured.
pub const SOURCE: &str = "claude-code";
/// The results of these tools came out of Memwell, and mustn't go back in.
const OWN_TOOLS: &str = "mcp__memwell__";
/// The output of commands, which is stored as a tool's result.
const RELAYED: [&str; 5] = [
    "<local-command-stdout>",
    "<local-command-stderr>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
];
/// What the host puts beside a prompt.
const ASIDES: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];
/// The host's own bookkeeping.
const BOOKKEEPING: [&str; 3] =
    ["<command-name>", "<command-message>", "[Request interrupted by user"];

/// A hook's input. Fields that Memwell has no use for are passed over.
#[derive(Debug, Deserialize)]
pub struct HookInput {
    /// Such as `UserPromptSubmit`.
    pub hook_event_name: String,
    /// The conversation.
    pub session_id: String,
    /// Set if the event is a sub-agent's, which has its parent's session id.
    pub agent_id: Option<String>,
    /// Where the host is working.
    pub cwd: Option<PathBuf>,
    /// The conversation's file, which may lag behind.
    pub transcript_path: Option<PathBuf>,
    /// What has just been submitted.
    pub prompt: Option<String>,
    /// Who submitted it, or why the session starts.
    pub source: Option<String>,
    /// The answer that has just ended.
    pub last_assistant_message: Option<String>,
    /// What the host has put in the place of the conversation.
    pub compact_summary: Option<String>,
}

impl HookInput {
    /// The turn that the event reports, if it reports one.
    pub fn turn(&self, senders: &Senders) -> Option<NewMemory> {
        let mut turn = match self.hook_event_name.as_str() {
            "UserPromptSubmit" => {
                let mut prompt = typed(self.prompt.as_ref()?)?;
                Sender::of(&prompt.text, self.stated_sender(&prompt.text, senders))
                    .mark(&mut prompt);
                prompt
            }
            "Stop" => said(Role::Assistant, self.last_assistant_message.as_ref()?),
            _ => return None,
        };
        turn.session = Some(self.session_id.clone());
        Some(turn)
    }

    fn stated_sender(&self, prompt: &str, senders: &Senders) -> Option<Sender> {
        match self.source.as_deref() {
            Some("user") => Some(Sender::User),
            Some(source) if source.ends_with("_wakeup") => Some(Sender::Agent),
            Some(source) if source != "sdk" => Some(Sender::Host),
            source => {
                let is_print_mode = senders.is_print_mode().unwrap_or(source.is_some());
                senders.of(prompt).or(is_print_mode.then_some(Sender::Unknown))
            }
        }
    }
}

/// Reads a transcript's lines in order.
#[derive(Default)]
pub struct Transcript {
    own_calls: HashSet<String>,
    senders: Senders,
}

impl Transcript {
    /// The turns of one line: a text, a call or a result each. Most lines have none.
    pub fn turns_of(&mut self, mut line: Fields) -> Result<Vec<NewMemory>, Error> {
        let sender = self.senders.note(&line);
        let is_user = match line.take("type").as_str() {
            Some("user") => true,
            Some("assistant") => false,
            _ => return Ok(Vec::new()),
        };
        let asides = ["ismeta", "issidechain", "iscompactsummary", "isapierrormessage"];
        if asides.iter().any(|flag| line.take(flag) == true) {
            return Ok(Vec::new());
        }
        let at = line.time("timestamp")?;
        let message = line.take("message");
        let text = text_of(&message["content"]);
        let spoken = if is_user { typed(&text) } else { Some(said(Role::Assistant, &text)) };
        let blocks = message["content"].as_array().into_iter().flatten();
        let mut turns: Vec<_> = blocks.filter_map(|block| self.tool_use(block)).collect();
        if let Some(mut spoken) = spoken.filter(|turn| !turn.text.is_empty()) {
            sender.unwrap_or(Sender::User).mark(&mut spoken);
            // Results stay next to their calls.
            turns.insert(if is_user { turns.len() } else { 0 }, spoken);
        }
        turns.iter_mut().for_each(|turn| turn.at = at);
        Ok(turns)
    }

    fn tool_use(&mut self, block: &Value) -> Option<NewMemory> {
        match block["type"].as_str()? {
            "tool_use" => {
                let id = block["id"].as_str()?;
                let name = block["name"].as_str()?;
                if name.starts_with(OWN_TOOLS) {
                    self.own_calls.insert(id.into());
                    return None;
                }
                let mut turn = said(Role::Assistant, "");
                turn.tool_calls.push(ToolCall::new(id, name, block["input"].to_string()));
                Some(turn)
            }
            "tool_result" => {
                let id =
                    block["tool_use_id"].as_str().filter(|id| !self.own_calls.contains(*id))?;
                let mut turn = said(Role::Tool, &text_of(&block["content"]));
                turn.tool_call_id = Some(id.into());
                Some(turn)
            }
            _ => None,
        }
    }
}

fn text_of(content: &Value) -> String {
    let texts = |blocks: &Vec<Value>| {
        let texts = blocks.iter().filter(|block| block["type"] == "text");
        texts.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    };
    content.as_str().map(String::from).or(content.as_array().map(texts)).unwrap_or_default()
}

/// What stands in the user's place, which isn't always the user's.
fn typed(text: &str) -> Option<NewMemory> {
    let mut turn = said(Role::User, &command_in(text).unwrap_or_else(|| text.into()));
    let starts = |marks: &[&str]| marks.iter().any(|mark| turn.text.starts_with(mark));
    if starts(&BOOKKEEPING) {
        return None;
    }
    if starts(&RELAYED) {
        turn.role = Role::Tool;
    }
    Some(turn)
}

/// A slash command with arguments, as it was typed.
fn command_in(text: &str) -> Option<String> {
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0.trim()).filter(|it| !it.is_empty())
    };
    let is_command = text.trim_start().starts_with("<command-");
    is_command.then(|| Some(format!("{} {}", inside("command-name")?, inside("command-args")?)))?
}

fn said(role: Role, text: &str) -> NewMemory {
    let text = ASIDES.iter().fold(text.to_owned(), |text, tag| without_elements(tag, &text));
    let mut turn = NewMemory::new(text.trim());
    turn.role = role;
    turn.source = Some(SOURCE.into());
    turn
}
