//! Taking back what was stored or believed on the assumption that the user had said it.

use foldhash::HashMap;

use super::{Author, mistakes_for_the_user};
use crate::engine::Engine;
use crate::facts::{Act, Assertion, LATEST};
use crate::policy::{Heuristic, MemoryPolicy};
use crate::store::Subjects;
use crate::write::{self, Revision};
use crate::{ChangeAction, Grounds, Memory, MemoryId, Result, SpaceName, Trust};

/// Lowers the trust of turns, and erases what was derived from them. Returns how many changed.
pub(crate) fn reassign_turns(
    engine: &Engine,
    name: &SpaceName,
    ids: &[MemoryId],
    trust: Trust,
    speaker: Option<&str>,
) -> Result<u64> {
    let Some(space) = engine.find_space(name)? else { return Ok(0) };
    engine.store.write(space.id, |tx, space| {
        let mut rows = tx.memories_by_id(space.id, ids)?;
        rows.retain(|row| row.memory.trust > trust);
        if rows.is_empty() {
            return Ok(0);
        }
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        write::erase_derived(tx, space, &slots)?;
        tx.reassign_turns(space.id, &slots, trust, speaker)?;
        tx.log(space, ChangeAction::Edited, &slots)?;
        Ok(slots.len() as u64)
    })
}

/// Withdraws the facts that took another author's "I" for the user, which reopens those that they
/// had ended. Returns their sentences.
pub(crate) fn withdraw_misattributed(engine: &Engine, name: &SpaceName) -> Result<Vec<String>> {
    let Some(space) = engine.find_space(name)? else { return Ok(Vec::new()) };
    engine.store.write(space.id, |tx, space| {
        let mut revision = Revision::open(tx, space.id, Subjects::All)?;
        let standing = revision.ledger.assertions.iter().filter(|a| a.stands_at(LATEST));
        let slots: Vec<_> = standing.clone().filter_map(|a| a.source_slot()).collect();
        let sources = tx.memories_at(space.id, &slots)?;
        let sources: HashMap<_, _> = sources.iter().map(|row| (row.slot, &row.memory)).collect();

        let mut ids = Vec::new();
        let mut sentences = Vec::new();
        for assertion in standing {
            let source = assertion.source_slot().and_then(|slot| sources.get(&slot));
            if source.is_some_and(|source| is_misattributed(assertion, source)) {
                ids.push(assertion.id);
                sentences
                    .extend((assertion.act == Act::Holds).then(|| assertion.terms.text.clone()));
            }
        }
        if !ids.is_empty() {
            revision.withdraw(&ids, Grounds::NotTheUsers, None);
            revision.commit(tx, space)?;
        }
        Ok(sentences)
    })
}

fn is_misattributed(assertion: &Assertion, source: &Memory) -> bool {
    let Some(evidence) = &assertion.evidence else { return false };
    match evidence.policy.as_str() {
        // The fact came with its text, and nobody read an "I".
        "given" => false,
        // All that the rules find is said in the first person, even of a sister or a pet.
        policy if policy == Heuristic.name() => Author::of(source) == Author::Other,
        _ => mistakes_for_the_user(source, &assertion.terms, &evidence.quote),
    }
}
