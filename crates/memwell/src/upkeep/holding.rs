//! Taking memories out of every read in a way that can be undone. Their facts are held with them,
//! and their summaries are erased and written anew.

use foldhash::HashSet;

use super::erasure::erase;
use super::resummarising;
use crate::ledger::erasing::assertions_erased_with;
use crate::ledger::{Extent, Revision};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::types::Slot;
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Hold, Result};

/// The rows' slots ascend.
pub(crate) fn take_out(work: &mut UnitOfWork, rows: &mut [MemoryRow], hold: Hold) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let slots = slots_of(rows);
    let action = if hold == Hold::Replaced { ChangeAction::Replaced } else { ChangeAction::Held };
    save_holds(work.tx, work.space, rows, hold)?;
    work.log(action, &slots)?;

    let mut summaries = work.tx.summaries_citing(work.space.id, &slots)?;
    let drawn = assertions_erased_with(work.tx, work.space, &slots)?;
    if !drawn.is_empty() {
        let mut revision = Revision::open(work, Extent::All)?;
        let facts = revision.set_held(&drawn.iter().map(|assertion| assertion.id).collect(), true);
        revision.commit(work)?;
        let mut facts = work.tx.memories_at(work.space.id, &facts)?;
        if !facts.is_empty() {
            save_holds(work.tx, work.space, &mut facts, hold)?;
            work.log(ChangeAction::Held, &slots_of(&facts))?;
            summaries.extend(work.tx.summaries_citing(work.space.id, &slots_of(&facts))?);
        }
    }
    let erased = erase(work, &summaries, &[])?;
    resummarising::queue(work, &erased, &HashSet::default())
}

fn save_holds(tx: &mut Tx, space: &SpaceRow, rows: &mut [MemoryRow], hold: Hold) -> Result<()> {
    let vectors: Vec<_> = rows.iter_mut().filter_map(|row| row.vector_key.take()).collect();
    for row in rows {
        row.memory.held = Some(hold);
        tx.save_hold(space.id, row)?;
    }
    tx.release_vectors(space.id, &vectors)
}

/// Lets in held memories, whose slots ascend. Those that have facts get them back, with every
/// correction, and the others are read for facts.
pub(crate) fn bring_back(
    work: &mut UnitOfWork,
    rows: &mut [MemoryRow],
    action: ChangeAction,
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let were_in =
        rows.iter().any(|row| matches!(row.memory.held, Some(Hold::RolledBack | Hold::Replaced)));
    clear_holds(work.tx, work.space, rows)?;
    let read = if were_in { bring_back_facts(work)? } else { HashSet::default() };
    let unread: Vec<_> = rows.iter().filter(|row| !read.contains(&row.slot)).collect();
    // Each in a job of its own run of slots, so that the memories between aren't read twice.
    for run in unread.chunk_by(|a, b| a.slot + 1 == b.slot) {
        work.queue_extraction(run.iter().map(|row| (row.slot, &row.memory)))?;
    }
    embed_and_log(work, rows, action)
}

fn clear_holds(tx: &mut Tx, space: &SpaceRow, rows: &mut [MemoryRow]) -> Result<()> {
    for row in rows {
        row.memory.held = None;
        tx.save_hold(space.id, row)?;
    }
    Ok(())
}

pub(crate) fn embed_and_log(
    work: &mut UnitOfWork,
    rows: &[MemoryRow],
    action: ChangeAction,
) -> Result<()> {
    work.queue_embedding(rows.iter().map(|row| (row.slot, &row.memory)))?;
    work.log(action, &slots_of(rows))
}

/// Those that rest on nothing held any more. Returns every memory that something was drawn from.
fn bring_back_facts(work: &mut UnitOfWork) -> Result<HashSet<Slot>> {
    let mut revision = Revision::open(work, Extent::All)?;
    let assertions = &revision.ledger.assertions;
    let read = assertions.iter().filter_map(|assertion| assertion.source_slot()).collect();
    let held = assertions.iter().filter(|assertion| assertion.is_held);
    let mut ids: HashSet<_> = held.clone().map(|assertion| assertion.id).collect();
    let cited: Vec<_> = held.flat_map(|a| a.cited()).map(|(slot, _)| slot).collect();
    let mut still_held = work.tx.memories_at(work.space.id, &cited)?;
    still_held.retain(|row| row.memory.held.is_some());
    for assertion in assertions_erased_with(work.tx, work.space, &slots_of(&still_held))? {
        ids.remove(&assertion.id);
    }
    if !ids.is_empty() {
        let facts = revision.set_held(&ids, false);
        revision.commit(work)?;
        let mut facts = work.tx.memories_at(work.space.id, &facts)?;
        if !facts.is_empty() {
            clear_holds(work.tx, work.space, &mut facts)?;
            embed_and_log(work, &facts, ChangeAction::Released)?;
        }
    }
    Ok(read)
}

/// The passages that newer versions have replaced in the documents of `rows`. They may have the
/// same words, so they are forgotten with any passage of theirs.
pub(crate) fn replaced_beside(
    tx: &mut Tx,
    space: &SpaceRow,
    rows: &[MemoryRow],
) -> Result<Vec<MemoryRow>> {
    let documents: HashSet<_> = rows.iter().filter_map(|row| row.document_key).collect();
    let mut replaced = Vec::new();
    for document in documents {
        let passages = tx.passages_of(space.id, &document)?.into_iter();
        replaced.extend(passages.filter(|row| row.memory.held == Some(Hold::Replaced)));
    }
    Ok(replaced)
}

pub(crate) fn slots_of(rows: &[MemoryRow]) -> Vec<Slot> {
    rows.iter().map(|row| row.slot).collect()
}
