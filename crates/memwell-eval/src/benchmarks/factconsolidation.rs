use std::path::Path;

use memwell::{Error, Kind, NewMemory};
use serde::Deserialize;

use super::{read_json, unreadable};

/// Notes of which later ones overrule earlier ones, and questions about what holds in the end.
#[derive(Debug, Clone)]
pub struct NoteSet {
    /// Such as "single-hop 6k".
    pub name: String,
    /// Oldest first. Each has a `ref`, and none a time.
    pub notes: Vec<NewMemory>,
    /// At least one.
    pub questions: Vec<NoteQuestion>,
}

/// A question that is judged by its answer, since the benchmark cites no evidence.
#[derive(Debug, Clone)]
pub struct NoteQuestion {
    /// As it is asked.
    pub text: String,
    /// Any one of them is right.
    pub answers: Vec<String>,
}

impl NoteQuestion {
    /// Whether the text contains one of the answers, in any case.
    pub fn is_answered_by(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.answers
            .iter()
            .any(|answer| !answer.is_empty() && text.contains(&answer.to_lowercase()))
    }
}

#[derive(Deserialize)]
struct Row {
    context: String,
    questions: Vec<String>,
    answers: Vec<Vec<String>>,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    source: String,
}

/// Reads the rows of MemoryAgentBench's conflict resolution split, as a JSON array.
pub fn factconsolidation(path: &Path) -> Result<Vec<NoteSet>, Error> {
    read_json::<Vec<Row>>(path)?.into_iter().map(|row| note_set(path, row)).collect()
}

fn note_set(path: &Path, row: Row) -> Result<NoteSet, Error> {
    let Row { context, questions, answers, metadata: Metadata { source } } = row;
    let facts = context.lines().filter_map(without_number).enumerate();
    let notes: Vec<_> = facts.map(|(place, fact)| note(place, fact)).collect();
    if notes.is_empty() {
        return Err(unreadable(path, format!("{source:?} has no numbered facts")));
    }
    if questions.is_empty() || questions.len() != answers.len() {
        let questions = questions.len();
        let answers = answers.len();
        let cause = format!("{source:?} has {questions} questions and {answers} answers");
        return Err(unreadable(path, cause));
    }
    let questions = questions.into_iter().zip(answers);
    let questions = questions.map(|(text, answers)| NoteQuestion { text, answers }).collect();
    Ok(NoteSet { name: name_of(&source), notes, questions })
}

fn without_number(line: &str) -> Option<&str> {
    let (number, fact) = line.trim().split_once(". ")?;
    number.parse::<u64>().is_ok().then_some(fact)
}

fn note(place: usize, fact: &str) -> NewMemory {
    let mut note = NewMemory::new(fact);
    note.kind = Kind::Note;
    note.reference = Some(format!("n{place}"));
    note
}

fn name_of(source: &str) -> String {
    match source.strip_prefix("factconsolidation_").and_then(|set| set.split_once('_')) {
        Some(("sh", size)) => format!("single-hop {size}"),
        Some(("mh", size)) => format!("multi-hop {size}"),
        _ => source.into(),
    }
}
