//! From a stream of JSON or a table to what is to be stored. Each record's shape tells its format.

mod chat;
mod chatgpt;
mod claude_ai;
mod dispatch;
mod json;
mod letta;
mod mcp_graph;
mod mem0;
mod tables;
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

use self::dispatch::Dispatcher;
use self::tables::Table;
pub(crate) use self::tables::{has_header, opens_with_tabbed_header};
use crate::decoding::{Encoding, TextStream, replacement_warning};
use crate::json_parsing::LocatedValue;
use crate::json_values::{JsonValues, needs_scanning};
use crate::{DateOrder, Error, JsonLines};

const MOST_UNKNOWN_KEYS: usize = 20;

/// One thing that a file holds, or that is to be said about it.
#[derive(Debug)]
pub enum ImportItem {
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
    Unrecognised,
}

/// A choice that a reader has made. The front end words it, with the way to make another.
#[derive(Debug)]
pub enum Assumption {
    /// The file isn't UTF-8, and this is the guess.
    Encoding(&'static Encoding),
    /// A table's rows get the present time.
    PresentTime {
        /// The heading of a column that seems to hold dates.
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
    /// The line's number, from 1.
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
pub struct ReadOptions {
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
    /// The file was only found in a folder, so it is read only if its start is of a known format.
    pub must_be_recognised: bool,
}

/// An item, or why its record can't be read, with where the record starts.
pub type LocatedItem = (Place, Result<ImportItem, Error>);

/// What is in a file, in order. A bad record spoils no other.
pub type ImportItems<'a> = Box<dyn Iterator<Item = LocatedItem> + 'a>;

/// Reads JSON, or JSON Lines, of any of the formats.
pub fn read_json<'a>(raw: impl Read + 'a, options: &'a ReadOptions) -> ImportItems<'a> {
    decoded(raw, options, |mut text| {
        let values: Box<dyn Iterator<Item = LocatedValue>> =
            match needs_scanning(text.fill_buf().map_err(Error::unreadable)?) {
                true => Box::new(JsonValues::new(text, options.limits)),
                false => Box::new(JsonLines::of_text(text, options.limits).values()),
            };
        let records = JsonItems {
            values: Some(values),
            dispatcher: Dispatcher::default(),
            out: Collector::new(options),
            place: Place::line(1),
            listed: 0,
        };
        Ok(Box::new(records))
    })
}

/// Reads CSV or TSV.
pub fn read_table<'a>(raw: impl Read + 'a, options: &'a ReadOptions) -> ImportItems<'a> {
    decoded(raw, options, |text| Table::read(text, options))
}

/// The turns of OpenAI's or Anthropic's messages. One bad message fails them all.
pub fn read_messages(messages: &serde_json::Value, session: &str) -> Result<Vec<NewMemory>, Error> {
    let options = ReadOptions::default();
    let mut out = Collector::new(&options);
    chat::read_conversation(json::Json(messages), session, &mut out)?;
    let turn = |item| match item {
        Ok(ImportItem::Memory(turn)) => Some(Ok(*turn)),
        other => other.err().map(Err),
    };
    out.items.into_iter().filter_map(turn).collect()
}

fn decoded<'a, R: Read + 'a>(
    raw: R,
    options: &ReadOptions,
    read: impl FnOnce(TextStream<R>) -> Result<ImportItems<'a>, Error>,
) -> ImportItems<'a> {
    let only = |item| -> ImportItems<'a> { Box::new(once((Place::line(1), item))) };
    let text = match TextStream::open(raw, options.encoding) {
        Ok(text) => text,
        Err(_) if options.must_be_recognised => return only(Ok(ImportItem::Unrecognised)),
        Err(error) => return only(Err(error)),
    };
    let encoding = text.decoded.encoding;
    let guess = text.decoded.is_guessed.then_some(Assumption::Encoding(encoding));
    let has_replaced_bytes = Rc::clone(&text.has_replaced_bytes);
    let items = read(text).unwrap_or_else(|error| only(Err(error)));
    let damage = once(ImportItem::Notice(replacement_warning(encoding)))
        .filter(move |_| has_replaced_bytes.get());
    let notices = guess.map(ImportItem::Assumption).into_iter().chain(damage);
    Box::new(items.chain(notices.map(|notice| (Place::line(1), Ok(notice)))))
}

struct JsonItems<'a> {
    /// `None` after the last value.
    values: Option<Box<dyn Iterator<Item = LocatedValue> + 'a>>,
    dispatcher: Dispatcher,
    out: Collector<'a>,
    place: Place,
    listed: u64,
}

impl Iterator for JsonItems<'_> {
    type Item = LocatedItem;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.out.items.pop_front() {
                self.values.take_if(|_| matches!(item, Ok(ImportItem::Unrecognised)));
                return Some((self.place, item));
            }
            let Some(LocatedValue { line, list, value }) = self.values.as_mut()?.next() else {
                self.values = None;
                self.dispatcher.finish(&mut self.out);
                continue;
            };
            self.listed += u64::from(list.is_some());
            self.place = Place { line, record: list.map(|_| self.listed) };
            self.dispatcher.take(value, list, &mut self.out);
        }
    }
}

/// Collects the items and errors that the formats' readers make of a record.
struct Collector<'a> {
    options: &'a ReadOptions,
    items: VecDeque<Result<ImportItem, Error>>,
    unknown_keys: BTreeSet<String>,
}

impl<'a> Collector<'a> {
    fn new(options: &'a ReadOptions) -> Self {
        Self { options, items: VecDeque::new(), unknown_keys: BTreeSet::new() }
    }

    fn push(&mut self, item: ImportItem) {
        self.items.push_back(Ok(item));
    }

    fn memory(&mut self, memory: NewMemory) {
        self.push(ImportItem::Memory(memory.into()));
    }

    fn relay(&mut self, source: &str, mut memory: NewMemory) {
        memory.relayed = true;
        memory.source = Some(source.into());
        self.memory(memory);
    }

    fn error(&mut self, error: Error) {
        self.items.push_back(Err(error));
    }

    fn unknown(&mut self, key: String) {
        if self.unknown_keys.len() < MOST_UNKNOWN_KEYS && self.unknown_keys.insert(key.clone()) {
            self.push(ImportItem::UnknownKey(key));
        }
    }
}
