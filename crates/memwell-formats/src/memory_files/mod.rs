//! The files in which OpenClaw and Hermes keep memories, as entries that can be read and replaced.

mod hermes;
mod openclaw;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use memwell::{Kind, Metadata, NewMemory, Role, TimeInput};

/// Whose files they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Markdown, in which each list item or paragraph is an entry.
    OpenClaw,
    /// Entries between lines of `§`.
    Hermes,
}

/// One memory in a file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FileEntry {
    /// Without its bullet and its comments.
    pub text: String,
    /// The line that it starts on, from 1.
    pub line: u64,
    /// The file says that it no longer holds.
    pub is_superseded: bool,
    /// Its text's bytes in the file.
    body: Range<usize>,
    /// Its lines, with the comments that belong to it.
    whole: Range<usize>,
    is_listed: bool,
    /// A time that the file gives for it.
    at: Option<TimeInput>,
    /// A time of day that the file gives for it.
    clock: Option<jiff::civil::Time>,
    /// Its session and role, if it is a turn.
    turn: Option<(Option<String>, Role)>,
    metadata: Metadata,
}

/// What to do to a file.
#[derive(Debug, Default)]
pub struct Changes {
    /// By an entry's place among the file's: its new text, or `None` to remove it.
    pub replaced: HashMap<usize, Option<String>>,
    /// For the end.
    pub added: Vec<String>,
}

impl Layout {
    /// The source of its memories.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenClaw => "openclaw",
            Self::Hermes => "hermes",
        }
    }

    /// Whether this path in the agent's home is a file of memories. What dreams write is not.
    pub fn holds_memories(self, path: &str) -> bool {
        match self {
            Self::Hermes => matches!(path, "memories/MEMORY.md" | "memories/USER.md"),
            Self::OpenClaw => {
                matches!(path, "MEMORY.md" | "USER.md")
                    || path.starts_with("users/") && path.ends_with("/USER.md")
                    || path.starts_with("memory/")
                        && path.ends_with(".md")
                        && !path.starts_with("memory/dreaming/")
                        && !path.ends_with("DREAMS.md")
            }
        }
    }

    /// The entries of a text whose lines end in LF.
    pub fn entries(self, text: &str) -> Vec<FileEntry> {
        match self {
            Self::OpenClaw => openclaw::entries(text),
            Self::Hermes => hermes::entries(text),
        }
    }

    /// The text of the entry that holds this memory. Nothing in it can end the entry or start another.
    pub fn disarmed(self, text: &str) -> String {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{FEFF}', "");
        match self {
            Self::OpenClaw => openclaw::disarmed(text.trim()),
            Self::Hermes => hermes::disarmed(text.trim()),
        }
    }

    /// The file with these changes, whose texts are disarmed. All else in it stays as it is. `None`
    /// if it wouldn't read back as it should.
    pub fn changed(self, text: &str, changes: &Changes) -> Option<String> {
        let entries = self.entries(text);
        let kept = entries.iter().enumerate().filter_map(|(at, entry)| {
            changes.replaced.get(&at).map_or(Some(&entry.text), Option::as_ref)
        });
        let expected: Vec<_> = kept.chain(&changes.added).map(String::as_str).collect();
        let changed = match self {
            Self::OpenClaw => openclaw::changed(text, &entries, changes),
            Self::Hermes => expected.join(hermes::SEPARATOR),
        };
        self.entries(&changed).iter().map(|entry| &*entry.text).eq(expected).then_some(changed)
    }

    /// The memory of each entry of the file at this path in the agent's home. It has no time if
    /// the file gives none.
    pub fn memories(self, path: &str, entries: &[FileEntry]) -> Vec<NewMemory> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let day = day_of(name);
        let mut seen = HashMap::new();
        let clock_of_file =
            name.get(10..).and_then(|rest| jiff::civil::Time::strptime("-%H%M.md", rest).ok());
        let memory_of = |entry: &FileEntry| {
            let mut memory = NewMemory::new(&entry.text);
            let clock = entry.clock.or(clock_of_file);
            let on_that_day =
                day.map(|day| clock.map_or(day.to_string(), |it| day.to_datetime(it).to_string()));
            memory.at = entry.at.or(on_that_day.and_then(|at| at.parse().ok()));
            memory.kind = Kind::Note;
            memory.relayed = true;
            memory.source = Some(self.name().into());
            if let Some((session, role)) = &entry.turn {
                memory.kind = Kind::Message;
                memory.role = *role;
                memory.session = Some(session.clone().unwrap_or(path.into()));
            }
            let count =
                *seen.entry(entry.text.clone()).and_modify(|count| *count += 1).or_insert(1);
            memory.reference =
                Some(if count > 1 { format!("{path}#{count}") } else { path.into() });
            memory.metadata = entry.metadata.clone();
            // The file's own name says nothing of an entry.
            let is_title = |heading: &str| name.to_lowercase().starts_with(&heading.to_lowercase());
            if memory.metadata.get("heading").and_then(|it| it.as_str()).is_some_and(is_title) {
                memory.metadata.remove("heading");
            }
            memory
        };
        entries.iter().map(memory_of).collect()
    }
}

/// The day that a daily file's name starts with.
pub fn day_of(name: &str) -> Option<jiff::civil::Date> {
    jiff::civil::Date::strptime("%Y-%m-%d", name.get(..10)?).ok()
}
