//! Who sent a prompt. Claude Code gives the role `user` to much that no person has typed.

use std::collections::HashMap;
use std::io::BufRead;

use memwell::{Limits, NewMemory, Trust};
use serde_json::Value;

use super::{text_of, typed};
use crate::Fields;
use crate::fields::fields_of;
use crate::json_parsing::parse;
use crate::lines::read_line_within;

/// The host wraps what was typed after `!` or `#` in these.
const AROUND_TYPED_WORDS: [&str; 2] = ["bash-input", "user-memory-input"];
/// The entry point that a transcript names for `claude -p`.
const PRINT_MODE: &str = "sdk-cli";

/// Who has put a text in the user's place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    /// The person at the keyboard.
    User,
    /// The model, which has scheduled a prompt for itself.
    Agent,
    /// Whoever ran `claude -p`, whose prompt may be a file that was piped in.
    Unknown,
    /// The host, on behalf of a teammate, a channel or a process.
    Host,
}

impl Sender {
    /// The most that its words are trusted.
    pub fn trust(self) -> Trust {
        match self {
            Self::User => Trust::User,
            Self::Agent | Self::Unknown => Trust::Agent,
            Self::Host => Trust::External,
        }
    }

    /// The engine takes the "I" of these speakers for nobody's.
    pub fn speaker(self) -> Option<&'static str> {
        match self {
            Self::Agent => Some("agent"),
            Self::Unknown => Some("unknown"),
            Self::User | Self::Host => None,
        }
    }

    /// Gives a turn this sender's trust and speaker.
    /// Its role stays, so that it is the same turn whether or not the signs were there to read.
    pub fn mark(self, turn: &mut NewMemory) {
        if self != Self::User {
            turn.trust = Some(self.trust());
            turn.speaker = self.speaker().map(String::from);
        }
    }

    /// A prompt's sender, by what the host has `stated` and by the prompt's own form.
    pub fn of(text: &str, stated: Option<Self>) -> Self {
        match stated {
            Some(sender @ (Self::Agent | Self::Host)) => sender,
            _ if is_envelope(text) => Self::Host,
            Some(Self::User) => Self::User,
            _ if holds_an_envelope(text) => Self::Host,
            _ => stated.unwrap_or(Self::User),
        }
    }

    /// A prompt's sender, by the marks on its row. An origin that isn't known is never a person.
    pub(super) fn of_row(row: &Fields) -> Option<Self> {
        let word = |key| row.get(key).as_str();
        let origin = row.get("origin")["kind"].as_str().or(word("origin"));
        let prompt_source = word("promptsource");
        let is_the_hosts = ["ismeta", "issynthetic", "isvisibleintranscriptonly"]
            .iter()
            .any(|flag| *row.get(flag) == true);
        if word("turnorigin") == Some("scheduled") || row.has("wakeupsource") {
            return Some(Self::Agent);
        }
        if is_the_hosts
            || row.has("sourcetooluseid")
            || prompt_source == Some("system")
            || origin.is_some_and(|origin| origin != "human")
        {
            return Some(Self::Host);
        }
        // A prompt that is typed during a turn has that turn's origin, so its own marks go first.
        if origin.is_some() || prompt_source.is_some_and(|source| source != "sdk") {
            return Some(Self::User);
        }
        if word("turnorigin").is_some_and(|origin| !matches!(origin, "human" | "user" | "sdk")) {
            return Some(Self::Host);
        }
        // Editors run the host through its SDK too, and there a person types.
        match word("entrypoint") {
            Some(entrypoint) => (entrypoint == PRINT_MODE).then_some(Self::Unknown),
            None => prompt_source.map(|_| Self::Unknown),
        }
    }
}

/// What a transcript tells of its prompts' senders. A hook's event often tells nothing.
#[derive(Debug, Default)]
pub struct Senders {
    /// Who last sent each text.
    by_text: HashMap<String, Sender>,
    is_print_mode: Option<bool>,
}

impl Senders {
    /// Lines that can't be read are passed over, so the text may start in the middle of one.
    pub fn read(mut transcript: impl BufRead, limits: &Limits) -> Self {
        let mut senders = Self::default();
        let mut line = Vec::new();
        while read_line_within(&mut transcript, &mut line, limits.request_bytes).is_ok()
            && !line.is_empty()
        {
            // Most of a transcript is tools' results and answers, which needn't be parsed.
            let may_matter = str::from_utf8(&line).is_ok_and(|line| {
                line.contains(r#""prompt""#)
                    || line.contains(r#""user""#) && !line.contains(r#""tool_use_id""#)
            });
            if may_matter && let Ok(row) = parse(&line, limits.json_depth).and_then(fields_of) {
                senders.note(&row);
            }
        }
        senders
    }

    /// Who sent this text last, or is about to.
    pub fn of(&self, text: &str) -> Option<Sender> {
        self.by_text.get(text).copied()
    }

    /// Whether any prompt was somebody else's than the user's.
    pub fn has_others(&self) -> bool {
        self.by_text.values().any(|sender| *sender != Sender::User)
    }

    /// Whether the host runs as `claude -p`, if the transcript says how it runs.
    pub(super) fn is_print_mode(&self) -> Option<bool> {
        self.is_print_mode
    }

    /// Takes in a row, and returns the sender of its prompt if it has one.
    pub(super) fn note(&mut self, row: &Fields) -> Option<Sender> {
        if *row.get("issidechain") == true {
            return None;
        }
        if let Some(entrypoint) = row.get("entrypoint").as_str() {
            self.is_print_mode = Some(entrypoint == PRINT_MODE);
        }
        let content = &row.get("message")["content"];
        if row.get("type") == "assistant" {
            let prompts = content.as_array().into_iter().flatten().filter_map(prompt_of_call);
            self.by_text.extend(prompts.map(|prompt| (prompt, Sender::Agent)));
        }
        if row.get("type") != "user" {
            return None;
        }
        let text = typed(&text_of(content)).filter(|turn| !turn.text.is_empty())?.text;
        let scheduled = self.of(&text).filter(|sender| *sender == Sender::Agent);
        let sender = Sender::of(&text, Sender::of_row(row).or(scheduled));
        self.by_text.insert(text, sender);
        Some(sender)
    }
}

/// Whichever tool schedules a prompt, the model has to pass it the prompt's text.
fn prompt_of_call(block: &Value) -> Option<String> {
    let prompt = block["input"]["prompt"].as_str().filter(|_| block["type"] == "tool_use")?;
    Some(typed(prompt)?.text)
}

fn tag_at_start_of(text: &str) -> Option<&str> {
    let tag = text.strip_prefix('<')?;
    let end = tag.find(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '-' | '_'))?;
    let is_whole = tag[end..].starts_with(|it: char| it == '>' || it.is_whitespace());
    (end > 0 && is_whole).then(|| &tag[..end])
}

/// The text is nothing but elements, of a kind that programs write: with a hyphen in the name, or
/// with attributes. People who structure a prompt write `<task>` or `<background_info>`.
fn is_envelope(text: &str) -> bool {
    let mut rest = text;
    let mut is_a_programs = false;
    while let Some(name) = tag_at_start_of(rest)
        && let inside = &rest[1 + name.len()..]
        && let Some((_, after)) = inside.split_once(&format!("</{name}>"))
    {
        if AROUND_TYPED_WORDS.contains(&name) {
            return false;
        }
        let has_attributes = !inside.starts_with('>');
        is_a_programs |= name.contains('-') || has_attributes;
        rest = after.trim_start();
    }
    is_a_programs && rest.is_empty()
}

/// The host may put a sentence of its own before or after a message that it passes on. A person's
/// question about some markup has the same form, so here the element's name decides.
fn holds_an_envelope(text: &str) -> bool {
    text.lines().filter_map(tag_at_start_of).any(|name| {
        let last_word = name.rsplit_once(['-', '_']).map(|(_, word)| word);
        matches!(last_word, Some("message" | "notification"))
    })
}
