//! Read: the reader judges each clause of the batch, together with the turns before it.

use foldhash::HashMap;

use super::quotations::quotations;
use crate::engine::Engine;
use crate::engine::embed::{Reader, Turn, Urgency, readable_share};
use crate::policy::{self, Batch, MemoryPolicy};
use crate::store::{SpaceModel, SpaceRow};
use crate::text::{Folded, Shape};
use crate::types::Author;
use crate::types::clause::Clause;
use crate::{Memory, MemoryId, ProfileTopic, Result, Trust};

/// After a longer pause, a turn starts a new conversation, though its session may go on for months.
const PAUSE_MICROS: i64 = 6 * 3_600_000_000;
/// How many turns back the reader looks.
const LEAD_TURNS: usize = 8;
/// An agent's note is read as the answer to this, as in training. "Mei lives in Oslo" may then be
/// about the user.
const NOTE_PROMPT: &str = "What have you noted?";
/// So that the reader's results for a whole batch aren't in memory at once.
const TURNS_AT_ONCE: usize = 256;

/// Whether this process runs a reader for the space.
pub(super) fn is_wanted(engine: &Engine, policy: &dyn MemoryPolicy, space: &SpaceRow) -> bool {
    policy.uses_reader() && engine.models.has_reader(&space.model)
}

/// The clauses of each memory that the reader can judge.
pub(super) fn read(
    reader: &dyn Reader,
    model: &SpaceModel,
    batch: &Batch,
    urgency: Urgency,
) -> Result<HashMap<MemoryId, Vec<Clause>>> {
    let mut sessions = HashMap::<_, Vec<&Memory>>::default();
    for memory in batch.surroundings.iter().chain(&batch.memories) {
        if memory.kind.is_message() && memory.session.is_some() && !memory.text.trim().is_empty() {
            sessions.entry(&memory.session).or_default().push(memory);
        }
    }
    let mut before = HashMap::default();
    for turns in sessions.values_mut() {
        turns.sort_by_key(|turn| (turn.at.unix_micros(), batch.arrival[&turn.id]));
        before.extend(turns.iter().enumerate().map(|(place, turn)| (turn.id, &turns[..place])));
    }

    let can_judge =
        |memory: &&Memory| tells_of_a_life(memory) && readable_share(&memory.text, model) >= 0.5;
    let memories: Vec<_> = batch.memories.iter().filter(can_judge).collect();
    let mut read = HashMap::default();
    for memories in memories.chunks(TURNS_AT_ONCE) {
        let turns = memories.iter().map(|it| turn_of(it, before.get(&it.id).unwrap_or(&&[][..])));
        let clauses = reader.read(&Vec::from_iter(turns), urgency)?;
        for (memory, mut clauses) in memories.iter().zip(clauses) {
            clauses.retain(|clause| !is_of_the_agent(memory, clause));
            policy::vouch(memory, &mut clauses);
            read.insert(memory.id, quotations(&memory.text, clauses));
        }
    }
    Ok(read)
}

/// A person's own words, or what an agent has noted of them.
fn tells_of_a_life(memory: &Memory) -> bool {
    let is_agents_note = memory.kind.is_note() && memory.speaker.is_none();
    memory.trust > Trust::External && (Author::of(memory) != Author::Other || is_agents_note)
}

/// In an agent's note, "I" is the agent.
fn is_of_the_agent(memory: &Memory, clause: &Clause) -> bool {
    Author::of(memory) == Author::Other
        && clause.gist.topic != ProfileTopic::Rule
        && Shape::of(&Folded::new(&memory.text[clause.span.clone()])).first_person
}

fn turn_of<'a>(memory: &'a Memory, before: &[&'a Memory]) -> Turn<'a> {
    if Author::of(memory) == Author::Other {
        return Turn { text: &memory.text, answers: Some(NOTE_PROMPT), earlier: Vec::new() };
    }
    let is_recent =
        |turn: &&&Memory| memory.at.unix_micros() - turn.at.unix_micros() < PAUSE_MICROS;
    let lead = before.iter().rev().take(LEAD_TURNS).take_while(is_recent);
    let is_own = |turn: &&&Memory| (turn.role, &turn.speaker) == (memory.role, &memory.speaker);
    Turn {
        text: &memory.text,
        answers: lead.clone().next().filter(|turn| !is_own(turn)).map(|turn| &*turn.text),
        earlier: lead.filter(is_own).map(|turn| &*turn.text).collect(),
    }
}
