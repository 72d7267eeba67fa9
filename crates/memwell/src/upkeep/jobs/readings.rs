//! Storing what the reader has made of some memories, in the place of any earlier reading.

use foldhash::{HashMap, HashSet};

use super::input::PolicyInput;
use crate::ledger::{self, LATEST, Proposal};
use crate::pages::profile;
use crate::policy::Batch;
use crate::store::{ClauseRow, MemoryRow, Task};
use crate::types::clause::{Clause, Mark, key_of_words};
use crate::types::{Act, Assertion, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{FactType, Grounds, Memory, Result, text};

/// `ours` are the batch's slots that still have the text that was read.
pub(super) fn store(
    work: &mut UnitOfWork,
    given: &PolicyInput,
    batch: &Batch,
    ours: &HashSet<Slot>,
    mut rows: Vec<ClauseRow>,
    proposals: &mut Vec<Proposal>,
) -> Result<()> {
    let is_read =
        |row: &&MemoryRow| ours.contains(&row.slot) && batch.clauses.contains_key(&row.memory.id);
    let sources: Vec<_> = given.rows.iter().filter(is_read).collect();
    let slots: Vec<_> = sources.iter().map(|row| row.slot).collect();
    rows.retain(|row| ours.contains(&row.slot));
    let mut marked = work.tx.clauses_of(work.space.id, &slots)?;
    marked.retain(|row| row.mark.is_some());
    let removed = keep_marks(&mut rows, marked);
    proposals.retain(|proposal| {
        let evidence = proposal.assertion.evidence.as_ref();
        !evidence.is_some_and(|it| removed.contains(&(it.slot, key_of_words(&it.quote))))
    });
    work.tx.delete_clauses_of(work.space.id, &slots)?;
    work.tx.insert_clauses(work.space.id, &rows)?;
    if !rows.is_empty() {
        profile::create_block(work)?;
    }
    if given.jobs.iter().any(|job| job.task == Task::Reread) {
        revise_facts(work, batch, &sources, proposals)?;
    }
    Ok(())
}

/// What a person has pinned or removed stays so. Returns the new clauses that count as removed.
fn keep_marks(rows: &mut Vec<ClauseRow>, marked: Vec<ClauseRow>) -> HashSet<(Slot, i64)> {
    let mut removed = HashSet::default();
    for mut old in marked {
        let overlaps = |new: &mut ClauseRow| {
            new.slot == old.slot
                && new.bytes.start < old.bytes.end
                && old.bytes.start < new.bytes.end
        };
        let overlapping: Vec<_> = rows.extract_if(.., overlaps).collect();
        if old.mark == Some(Mark::Removed) {
            removed.extend(overlapping.iter().map(|new| (new.slot, new.words_key)));
        }
        if let Some(new) = overlapping.into_iter().next() {
            for row in rows.iter_mut().filter(|row| row.thread == new.thread) {
                row.thread = old.thread;
            }
            old.gist.vector = new.gist.vector;
            old.reader = new.reader;
            old.relations = new.relations;
        }
        rows.push(old);
    }
    removed
}

/// Withdraws what an earlier reading got wrong, and brings back nothing that a person has corrected,
/// undone or forgotten.
fn revise_facts(
    work: &mut UnitOfWork,
    batch: &Batch,
    sources: &[&MemoryRow],
    proposals: &mut Vec<Proposal>,
) -> Result<()> {
    let forgotten_at = work.tx.last_forgetting(work.space.id)?;
    let memories: HashMap<_, _> = batch.memories.iter().map(|it| (it.id, it)).collect();
    let mut misread = Vec::new();
    let mut open = HashSet::default();
    let mut standing = HashSet::default();
    for MemoryRow { slot, memory, .. } in sources {
        let mut drawn = work.tx.assertions_resting_on(work.space.id, *slot)?;
        drawn.retain(|it| it.source_slot() == Some(*slot) && it.act != Act::Dropped);
        let is_by_hand = |it: &Assertion| {
            it.is_withdrawn_for(Grounds::Corrected) || it.is_withdrawn_for(Grounds::Undone)
        };
        if drawn.iter().any(|it| is_by_hand(it)) {
            continue;
        }
        // A fact that was forgotten by itself has left no trace on its source.
        if forgotten_at.is_none_or(|at| at < memory.created_at.unix_micros()) {
            open.insert(*slot);
        }
        let clauses = &batch.clauses[&memory.id];
        for assertion in drawn.into_iter().filter(|it| it.stands_at(LATEST)) {
            if is_misread(&assertion, memories[&memory.id], clauses, work.policy().name()) {
                misread.push(assertion);
            } else {
                standing.insert((*slot, assertion.terms.relation.as_ref().map(|it| it.key)));
            }
        }
    }
    proposals.retain(|Proposal { assertion, .. }| {
        let relation = assertion.terms.relation.as_ref().map(|it| it.key);
        (assertion.source_slot())
            .is_some_and(|slot| open.contains(&slot) && !standing.contains(&(slot, relation)))
    });
    ledger::withdraw(work, &misread, Grounds::Misread)
}

fn is_misread(assertion: &Assertion, source: &Memory, clauses: &[Clause], policy: &str) -> bool {
    let Some(evidence) = assertion.evidence.as_ref().filter(|it| it.policy == policy) else {
        return false;
    };
    let Some(quote) = text::span_of(&evidence.quote, &source.text) else { return false };
    let mut quoted = clauses.iter().filter(|clause| text::overlap(&clause.span, &quote)).peekable();
    let terms = &assertion.terms;
    // "Remember that…" may be followed by anything.
    let was_asked_for = terms.relation.is_none() && terms.fact_type != FactType::Procedural;
    quoted.peek().is_some()
        && quoted.all(|clause| !clause.is_accepted() && (clause.is_disowned || !was_asked_for))
}
