//! Benchmarks' official files, as messages and questions with their evidence.

mod beam;
mod factconsolidation;
mod lines;
mod locomo;
mod longmemeval;

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jiff::fmt::strtime;
use memwell::{Error, NewMemory, Role, TimeInput};
use memwell_formats::decoding::{UTF_8, decode};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::beam::beam;
pub use self::factconsolidation::{NoteQuestion, NoteSet, factconsolidation};
pub use self::lines::{lines, off_topic_questions};
pub use self::locomo::locomo;
pub use self::longmemeval::longmemeval;
use crate::invalid;

/// The formats of the benchmarks.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Benchmark {
    /// locomo10.json
    Locomo,
    /// longmemeval_s.json, plain or gzipped
    Longmemeval,
    /// A folder of chats, such as chats/100K
    Beam,
    /// MemoryAgentBench's conflict resolution rows, as a JSON array
    Factconsolidation,
    /// NAME.jsonl with message lines, beside NAME.questions.jsonl
    Lines,
}

impl Benchmark {
    /// The histories that have questions with evidence.
    pub fn read(self, path: &Path) -> Result<Vec<History>, Error> {
        let mut histories = self.read_whole(path)?;
        histories.retain(|history| !self.is_extra(history));
        Ok(histories)
    }

    /// Whether a history is there only for one question without evidence.
    pub(crate) fn is_extra(self, history: &History) -> bool {
        self == Self::Longmemeval && history.questions.is_empty()
    }

    /// As `read`, with the extra histories too.
    pub(crate) fn read_whole(self, path: &Path) -> Result<Vec<History>, Error> {
        let histories = match self {
            Self::Locomo => locomo(path),
            Self::Longmemeval => longmemeval(path),
            Self::Beam => beam(path),
            // It cites no evidence, so `eval` reads and judges it apart.
            Self::Factconsolidation => Ok(Vec::new()),
            Self::Lines => lines(path),
        }?;
        if histories.iter().all(|history| history.questions.is_empty()) {
            let failure =
                invalid("no question with evidence", "check the benchmark's name and path");
            return Err(failure.with_context(path.display()));
        }
        Ok(histories)
    }
}

/// One person's messages, and the questions asked about them.
#[derive(Debug, Default, Clone)]
pub struct History {
    /// Each has a `ref`.
    pub messages: Vec<NewMemory>,
    /// Only those that have evidence.
    pub questions: Vec<Question>,
    /// Those that it answers, though the benchmark cites none of its messages.
    pub uncited: Vec<Question>,
    /// Those about something that was never said. They have no evidence.
    pub unanswerable: Vec<Question>,
}

/// A question about a history.
#[derive(Debug, Clone)]
pub struct Question {
    /// As it is asked.
    pub text: String,
    /// The refs of the messages that answer it, each once.
    pub evidence: Vec<String>,
    /// The benchmark's name for its type.
    pub category: String,
    /// When it is asked.
    pub now: Option<TimeInput>,
    /// The right answer, or what describes it or says why there is none.
    pub answer: Option<String>,
    /// BEAM's points that an answer should make, or the events in their order.
    pub rubric: Vec<String>,
}

impl Question {
    fn new(text: String, category: &str, answer: Value) -> Self {
        // Counts and years are written as numbers.
        let answer = match answer {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        let category = category.into();
        Self { text, evidence: Vec::new(), category, now: None, answer, rubric: Vec::new() }
    }
}

impl History {
    /// Each session that answers some questions all by itself, with those questions.
    pub fn sessions(&self) -> impl Iterator<Item = Self> {
        let excerpt = |messages: &[NewMemory]| {
            let is_here =
                |cited: &String| messages.iter().any(|m| m.reference.as_ref() == Some(cited));
            let answered =
                self.questions.iter().filter(|question| question.evidence.iter().all(is_here));
            Self {
                messages: messages.into(),
                questions: answered.cloned().collect(),
                ..Self::default()
            }
        };
        let sessions = self.messages.chunk_by(|a, b| a.session == b.session).map(excerpt);
        sessions.filter(|session| !session.questions.is_empty())
    }

    /// Adds a message under a ref of our own, so that no data set's id can give an answer away.
    fn say(&mut self, session: impl Display, at: TimeInput, role: Role, text: &str) -> String {
        let reference = format!("m{}", self.messages.len());
        let mut message = NewMemory::new(text);
        message.reference = Some(reference.clone());
        message.session = Some(format!("s{session}"));
        message.at = Some(at);
        message.role = role;
        self.messages.push(message);
        reference
    }

    fn ask(&mut self, mut question: Question, evidence: Vec<String>) {
        question.evidence = evidence;
        question.evidence.sort();
        question.evidence.dedup();
        match question.evidence.is_empty() {
            true => self.uncited.push(question),
            false => self.questions.push(question),
        }
    }
}

fn open(path: &Path) -> Result<BufReader<File>, Error> {
    File::open(path).map(BufReader::new).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    invalid(cause, "docs/evaluating.md says which files each set has").with_context(path.display())
}

/// Plain or gzipped.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let mut file = open(path)?;
    let mut bytes = Vec::new();
    match file.fill_buf().is_ok_and(|start| start.starts_with(&[0x1F, 0x8B])) {
        true => {
            decode(flate2::bufread::MultiGzDecoder::new(file), Some(UTF_8)).read_to_end(&mut bytes)
        }
        false => decode(file, Some(UTF_8)).read_to_end(&mut bytes),
    }
    .map_err(|error| unreadable(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| unreadable(path, error))
}

/// The files name no zone, so their times are taken as UTC.
fn time(path: &Path, pattern: &str, text: &str) -> Result<TimeInput, Error> {
    let local = (strtime::parse(pattern, text).and_then(|parts| parts.to_datetime()))
        .map_err(|_| unreadable(path, format!("the time {text:?} isn't written as {pattern}")))?;
    format!("{local}Z").parse()
}

#[cfg(test)]
mod tests;
