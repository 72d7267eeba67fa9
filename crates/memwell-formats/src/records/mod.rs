//! From a stream of JSON or a table to what is to be stored. Each record's shape tells its format.

mod chat;
mod chatgpt;
mod claude_ai;
mod json;
mod letta;
mod mcp_graph;
mod mem0;
mod shapes;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::io::{BufRead, Read};
use std::iter::once;
use std::path::PathBuf;
use std::rc::Rc;

use memwell::{Limits, NewDocument, NewMemory, PageRequest};

use self::shapes::Shapes;
use crate::decoding::{Encoding, TextStream, replacement_warning};
use crate::json_values::{Found, JsonValues, needs_scanning};
use crate::tables::Table;
use crate::{DateOrder, Error, JsonLines};

const MOST_UNKNOWN_KEYS: usize = 20;

/// One thing that a file holds, or that is to be said about it.
#[derive(Debug)]
pub enum Entry {
    /// A message or a note.
    Memory(Box<NewMemory>),
    /// A block or a skill.
    Page(Box<PageRequest>),
    /// A file that another system kept.
    Document(Box<NewDocument>),
    /// The turns that follow are of this session of Claude Code's, in this folder. The path is empty
    /// if the transcript names none.
    Session(String, PathBuf),
    /// What was left out, or may be missing.
    Notice(String),
    /// What the reader took for granted, for want of an option.
    Assumption(Assumption),
    /// A key whose values aren't stored.
    UnknownKey(String),
    /// The file is some other program's. Nothing follows.
    Foreign,
}

/// A choice that a reader has made. The front end words it, with the way to make another.
#[derive(Debug)]
pub enum Assumption {
    /// The file isn't UTF-8, and this is the guess.
    Encoding(&'static Encoding),
    /// A table's rows get the present time.
    PresentTime {
        /// Of a column that seems to hold dates.
        heading: String,
    },
    /// The memories of several users go into one space.
    SharedSpace {
        /// The first few, parted by commas.
        users: String,
    },
}

/// Where a record starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// From 1.
    pub line: u64,
    /// Its number in a list, which may be all on one line.
    pub record: Option<u64>,
}

impl Place {
    /// A record that is known by its line alone.
    pub fn line(line: u64) -> Self {
        Self { line, record: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.record.map_or(Ok(()), |record| write!(f, ", record {record}"))
    }
}

/// How to read a file.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// The file's name, which names a conversation that has no id.
    pub name: String,
    /// The sizes that are refused.
    pub limits: Limits,
    /// For dates such as 03/04/2026.
    pub date_order: Option<DateOrder>,
    /// For a file without a byte order mark, in the place of a guess.
    pub encoding: Option<&'static Encoding>,
    /// Fields of a message line, each with the heading of its column in a table.
    pub columns: Vec<(String, String)>,
    /// The only user of a Mem0 dump whose memories are wanted.
    pub user: Option<String>,
    /// Nobody has said that the file holds memories, so its start must show it.
    pub is_in_doubt: bool,
}

/// What is in a file, in order. A bad record spoils no other.
pub type Entries<'a> = Box<dyn Iterator<Item = (Place, Result<Entry, Error>)> + 'a>;

/// Reads JSON, or JSON Lines, of any of the formats.
pub fn read_json<'a>(raw: impl Read + 'a, reading: &'a Reading) -> Entries<'a> {
    decoded(raw, reading, |mut text| {
        let values: Box<dyn Iterator<Item = Found>> =
            match needs_scanning(text.fill_buf().map_err(Error::unreadable)?) {
                true => Box::new(JsonValues::new(text, reading.limits)),
                false => Box::new(JsonLines::of_text(text, reading.limits).values()),
            };
        let records = Records {
            values: Some(values),
            shapes: Shapes::new(reading),
            place: Place::line(1),
            listed: 0,
        };
        Ok(Box::new(records))
    })
}

/// Reads CSV or TSV.
pub fn read_table<'a>(raw: impl Read + 'a, reading: &'a Reading) -> Entries<'a> {
    decoded(raw, reading, |text| Table::read(text, reading))
}

/// The turns of OpenAI's or Anthropic's messages. One bad message fails them all.
pub fn read_messages(messages: &serde_json::Value, session: &str) -> Result<Vec<NewMemory>, Error> {
    let reading = Reading::default();
    let mut out =
        Out { reading: &reading, entries: VecDeque::new(), unknown_keys: BTreeSet::new() };
    chat::read_conversation(json::Json(messages), session, &mut out)?;
    let turn = |entry| match entry {
        Ok(Entry::Memory(turn)) => Some(Ok(*turn)),
        other => other.err().map(Err),
    };
    out.entries.into_iter().filter_map(turn).collect()
}

fn decoded<'a, R: Read + 'a>(
    raw: R,
    reading: &Reading,
    read: impl FnOnce(TextStream<R>) -> Result<Entries<'a>, Error>,
) -> Entries<'a> {
    let only = |entry| -> Entries<'a> { Box::new(once((Place::line(1), entry))) };
    let text = match TextStream::open(raw, reading.encoding) {
        Ok(text) => text,
        Err(_) if reading.is_in_doubt => return only(Ok(Entry::Foreign)),
        Err(error) => return only(Err(error)),
    };
    let encoding = text.decoded.encoding;
    let guess = text.decoded.is_guessed.then_some(Assumption::Encoding(encoding));
    let has_replaced_bytes = Rc::clone(&text.has_replaced_bytes);
    let entries = read(text).unwrap_or_else(|error| only(Err(error)));
    let damage = once(Entry::Notice(replacement_warning(encoding)))
        .filter(move |_| has_replaced_bytes.get());
    let notices = guess.map(Entry::Assumption).into_iter().chain(damage);
    Box::new(entries.chain(notices.map(|notice| (Place::line(1), Ok(notice)))))
}

struct Records<'a> {
    /// Gone after the last.
    values: Option<Box<dyn Iterator<Item = Found> + 'a>>,
    shapes: Shapes<'a>,
    place: Place,
    listed: u64,
}

impl Iterator for Records<'_> {
    type Item = (Place, Result<Entry, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(entry) = self.shapes.out.entries.pop_front() {
                self.values.take_if(|_| matches!(entry, Ok(Entry::Foreign)));
                return Some((self.place, entry));
            }
            let Some(Found { line, list, value }) = self.values.as_mut()?.next() else {
                self.values = None;
                self.shapes.finish();
                continue;
            };
            self.listed += u64::from(list.is_some());
            self.place = Place { line, record: list.map(|_| self.listed) };
            self.shapes.take(value, list);
        }
    }
}

/// What the formats' readers make of a record.
struct Out<'a> {
    reading: &'a Reading,
    entries: VecDeque<Result<Entry, Error>>,
    unknown_keys: BTreeSet<String>,
}

impl Out<'_> {
    fn push(&mut self, entry: Entry) {
        self.entries.push_back(Ok(entry));
    }

    fn memory(&mut self, memory: NewMemory) {
        self.push(Entry::Memory(memory.into()));
    }

    fn relay(&mut self, source: &str, mut memory: NewMemory) {
        memory.relayed = true;
        memory.source = Some(source.into());
        self.memory(memory);
    }

    fn fault(&mut self, error: Error) {
        self.entries.push_back(Err(error));
    }

    fn unknown(&mut self, key: String) {
        if self.unknown_keys.len() < MOST_UNKNOWN_KEYS && self.unknown_keys.insert(key.clone()) {
            self.push(Entry::UnknownKey(key));
        }
    }
}
