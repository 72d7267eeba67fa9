//! Taking back what was stored or believed on the assumption that the user had said it.

use foldhash::HashMap;

use super::erasure::erase_derived;
use crate::ledger::{Extent, LATEST, Revision};
use crate::policy::{Heuristic, MemoryPolicy};
use crate::types::{Act, Assertion, Author, mistakes_for_the_user};
use crate::{Cause, ChangeAction, Grounds, Memory, MemoryId, Result, Space, Trust};

impl Space {
    /// Gives turns that weren't the user's a lower trust and their true speaker, and erases what was
    /// derived from them. Returns how many had more trust.
    #[doc(hidden)]
    pub fn reassign_turns(
        &self,
        ids: &[MemoryId],
        trust: Trust,
        speaker: Option<&str>,
    ) -> Result<u64> {
        let engine = &self.as_owner(Cause::Scan, "reassign turns")?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(0) };
        let committed = engine.commit(space.id, |work| {
            let mut rows = work.tx.memories_by_id(work.space.id, ids)?;
            rows.retain(|row| row.memory.trust > trust);
            if rows.is_empty() {
                return Ok(0);
            }
            let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
            erase_derived(work, &slots)?;
            work.tx.reassign_turns(work.space.id, &slots, trust, speaker)?;
            work.log(ChangeAction::Edited, &slots)?;
            Ok(slots.len() as u64)
        })?;
        Ok(committed.reply)
    }

    /// Withdraws the facts that took another author's "I" for the user, which reopens those that they
    /// had ended. Returns their sentences.
    #[doc(hidden)]
    pub fn withdraw_misattributed_facts(&self) -> Result<Vec<String>> {
        let engine = &self.as_owner(Cause::Scan, "withdraw facts")?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Vec::new()) };
        let committed = engine.commit(space.id, |work| {
            let mut revision = Revision::open(work, Extent::All)?;
            let standing = revision.ledger.assertions.iter().filter(|a| a.stands_at(LATEST));
            let slots: Vec<_> = standing.clone().filter_map(|a| a.source_slot()).collect();
            let sources = work.tx.memories_at(work.space.id, &slots)?;
            let sources: HashMap<_, _> =
                sources.iter().map(|row| (row.slot, &row.memory)).collect();

            let mut ids = Vec::new();
            let mut sentences = Vec::new();
            for assertion in standing {
                let source = assertion.source_slot().and_then(|slot| sources.get(&slot));
                if source.is_some_and(|source| is_misattributed(assertion, source)) {
                    ids.push(assertion.id);
                    let holds = assertion.act == Act::Holds;
                    sentences.extend(holds.then(|| assertion.terms.text.clone()));
                }
            }
            if !ids.is_empty() {
                revision.withdraw(&ids, Grounds::NotTheUsers, None);
                revision.commit(work)?;
            }
            Ok(sentences)
        })?;
        Ok(committed.reply)
    }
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
