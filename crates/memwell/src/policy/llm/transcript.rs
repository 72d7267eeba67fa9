//! A batch as the model reads it: numbered turns among their surroundings, and the vocabulary.

use std::borrow::Cow;

use serde::Serialize;

use super::evidence::Words;
use super::excerpt::{self, cut, fair_share};
use crate::policy::Batch;
use crate::types::Author;
use crate::{Memory, MemoryId, Ontology, Role, ToolCall};

const MOST_CALLS: usize = 8;
const SURROUNDING_TURNS: usize = 24;
const SURROUNDING_BYTES: usize = 4 << 10;
const RELATION_BYTES: usize = 4 << 10;
const TYPE_BYTES: usize = 1 << 10;

/// The vocabulary comes first, since it is the same from call to call and servers cache prefixes.
#[derive(Serialize)]
pub(super) struct Transcript<'a> {
    strict: bool,
    relations: Vec<Relation<'a>>,
    types: Vec<&'a str>,
    pub(super) turns: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Relation<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    single: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    subject_types: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    object_types: &'a [String],
}

#[derive(Serialize)]
pub(super) struct Turn<'a> {
    #[serde(skip)]
    pub(super) memory: &'a Memory,
    /// Only the batch's own memories have a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) n: Option<usize>,
    /// Numbered, and only where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<usize>,
    date: String,
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) speaker: Option<Cow<'a, str>>,
    /// Its "I" is neither the user nor a named speaker.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    other_author: bool,
    pub(super) text: Cow<'a, str>,
    /// Each tool's name and arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<[Cow<'a, str>; 2]>,
    /// Stands for a tool's result, whose text is never sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    result_id: Option<MemoryId>,
}

impl<'a> Turn<'a> {
    pub(super) fn with_tool_use(memory: &'a Memory, bytes: usize) -> Self {
        let call =
            |call: &'a ToolCall| [excerpt::name(&call.name), excerpt::sentence(&call.arguments)];
        Self {
            calls: memory.tool_calls.iter().take(MOST_CALLS).map(call).collect(),
            result_id: (memory.role == Role::Tool).then_some(memory.id),
            ..Self::new(memory, bytes)
        }
    }

    pub(super) fn new(memory: &'a Memory, bytes: usize) -> Self {
        let Memory { kind, role, .. } = memory;
        Self {
            memory,
            calls: Vec::new(),
            result_id: None,
            n: None,
            session: None,
            date: memory.at.date().to_string(),
            role: if kind.is_message() { role.as_str() } else { kind.as_str() },
            speaker: memory.speaker.as_deref().map(excerpt::name),
            other_author: false,
            text: cut(&memory.text, bytes),
        }
    }
}

impl<'a> Transcript<'a> {
    pub(super) fn new(batch: &'a Batch, bytes: usize) -> Self {
        let turns = turns(batch, bytes);
        let (relations, types) =
            vocabulary(&batch.ontology, &Words::of(turns.iter().map(|turn| &*turn.text)));
        Self { strict: batch.ontology.strict, relations, types, turns }
    }
}

fn turns(batch: &Batch, bytes: usize) -> Vec<Turn<'_>> {
    // What a tool returned is anybody's text, and must not steer what is believed of the user.
    let mut around: Vec<_> = batch.surroundings.iter().filter(|m| m.role != Role::Tool).collect();
    let time = |memory: &Memory| (memory.at.unix_micros(), memory.created_at.unix_micros());
    around.sort_by_key(|memory| time(memory));
    around.drain(..around.len().saturating_sub(SURROUNDING_TURNS));
    let share = fair_share(around.iter().map(|memory| memory.text.len()), SURROUNDING_BYTES);
    let mut around = around.into_iter().map(|memory| Turn::new(memory, share)).peekable();

    let share = fair_share(batch.memories.iter().map(|memory| memory.text.len()), bytes);
    let mut turns = Vec::new();
    for (n, memory) in (1..).zip(&batch.memories) {
        turns.extend(std::iter::from_fn(|| around.next_if(|t| time(t.memory) <= time(memory))));
        let other_author = Author::of(memory) == Author::Other;
        turns.push(Turn { n: Some(n), other_author, ..Turn::new(memory, share) });
    }
    turns.extend(around);
    number_sessions(&mut turns);
    turns
}

fn number_sessions(turns: &mut [Turn]) {
    let mut sessions: Vec<_> = turns.iter().map(|turn| &turn.memory.session).collect();
    sessions.sort_unstable();
    sessions.dedup();
    if sessions.len() > 1 {
        for turn in turns {
            turn.session =
                Some(1 + sessions.partition_point(|other| **other < turn.memory.session));
        }
    }
}

/// Of an ontology that is too large, the names that the turns use are offered before the others.
fn vocabulary<'a>(ontology: &'a Ontology, words: &Words) -> (Vec<Relation<'a>>, Vec<&'a str>) {
    let mut relations: Vec<_> = ontology.relations.iter().collect();
    relations.sort_by_cached_key(|(name, relation)| {
        (!relation.aliases.iter().chain([*name]).any(|name| words.support(name)), !relation.single)
    });
    let relations = relations.into_iter().map(|(name, relation)| Relation {
        name,
        single: relation.single,
        subject_types: &relation.domain,
        object_types: &relation.range,
    });
    let mut relations = excerpt::first(relations, RELATION_BYTES);
    relations.sort_by_key(|relation| relation.name);

    let mut types: Vec<_> = ontology.types.keys().map(String::as_str).collect();
    types.sort_by_cached_key(|name| !words.support(name));
    let mut types = excerpt::first(types.into_iter(), TYPE_BYTES);
    types.sort_unstable();
    (relations, types)
}
