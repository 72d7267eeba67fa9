//! Releasing what waits for the owner.

use foldhash::HashSet;

use super::quarantine::chosen;
use super::redo::redo;
use crate::ledger::stating;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::types::{Intent, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::erasure::erase;
use crate::upkeep::holding::{bring_back, embed_and_log, slots_of};
use crate::upkeep::resummarising;
use crate::{
    Cause, ChangeAction, Error, GuardAction, HeldRequest, Hold, Released, Result, Space, Trust,
    pages,
};

impl Space {
    /// Lets held writes in, all of them or none. Each keeps its trust: the owner has let it in, and
    /// hasn't said it.
    pub fn release(&self, request: &HeldRequest) -> Result<Released> {
        let engine = &self.as_owner(Cause::Review, "release what is held")?;
        let Some(space) = engine.existing_space(&self.name)? else {
            return engine.store.read(|tx| chosen(tx, None, request)).map(|_| Released::default());
        };
        engine.write(space.id, |work| {
            let mut rows = chosen(work.tx, Some(work.space), request)?;
            if let Some(row) = rows.iter().find(|row| row.memory.held == Some(Hold::Replaced)) {
                let message =
                    format!("{} belongs to an earlier version of its document", row.memory.id);
                return Err(Error::invalid(message).with_hint(
                    "import that version again, or roll back the import that replaced it",
                ));
            }
            let count = rows.len();
            if rows.iter().any(is_rolled_back) {
                // Whoever undoes a rollback by its filters hasn't approved what else they match.
                rows.retain(|row| is_rolled_back(row) || !request.ids.is_empty());
                return_to_pending(work, &mut rows)?;
            }
            let released =
                Released { released: rows.len() as u64, still_held: (count - rows.len()) as u64 };
            let (notes, memories): (Vec<_>, Vec<_>) =
                rows.into_iter().partition(|row| row.memory.intent.is_some());
            if !memories.is_empty() {
                release_rows(work, memories)?;
            }
            carry_out(work, &notes)?;
            Ok(released)
        })
    }
}

fn is_rolled_back(row: &MemoryRow) -> bool {
    row.memory.held == Some(Hold::RolledBack)
}

/// Takes out of `rows` those that were pending when they were rolled back, and makes them so again.
fn return_to_pending(work: &mut UnitOfWork, rows: &mut Vec<MemoryRow>) -> Result<()> {
    let unapproved = stored_while_shared(work.tx, work.space)?;
    let was_pending = |row: &mut MemoryRow| {
        is_rolled_back(row)
            && row.memory.trust < Trust::Owner
            && row.memory.intent != Some(Intent::Redo)
            && unapproved.contains(&row.slot)
    };
    let mut pending: Vec<_> = rows.extract_if(.., was_pending).collect();
    if pending.is_empty() {
        return Ok(());
    }
    for row in &mut pending {
        row.memory.held = Some(Hold::Pending);
        work.tx.save_hold(work.space.id, row)?;
    }
    embed_and_log(work, &pending, ChangeAction::Held)
}

/// Without those that the owner has released since.
fn stored_while_shared(tx: &mut Tx, space: &SpaceRow) -> Result<HashSet<Slot>> {
    let mut slots = HashSet::default();
    let mut is_shared = false;
    for change in tx.changes_after(space.id, 0)? {
        match change.action {
            ChangeAction::Shared => is_shared = true,
            ChangeAction::Unshared => is_shared = false,
            ChangeAction::Stored if is_shared => slots.extend(change.each_slot()),
            ChangeAction::Released => change.each_slot().for_each(|slot| _ = slots.remove(&slot)),
            _ => {}
        }
    }
    Ok(slots)
}

fn release_rows(work: &mut UnitOfWork, mut rows: Vec<MemoryRow>) -> Result<()> {
    let had_summaries =
        rows.iter().any(is_rolled_back) && !work.tx.dreams(work.space.id, 1)?.is_empty();
    for MemoryRow { memory, .. } in &mut rows {
        memory.clearance.is_released |= memory.held == Some(Hold::Quarantined);
        memory.findings.retain(|finding| finding.action < GuardAction::Quarantine);
    }
    bring_back(work, &mut rows, ChangeAction::Released)?;
    if had_summaries {
        resummarising::queue_dream_summaries(work)?;
    }
    resummarising::queue_documents(work, rows.iter().filter_map(|row| row.document_key))
}

/// Makes the facts and edits that the notes stand for, in their order, and erases the notes.
fn carry_out(work: &mut UnitOfWork, rows: &[MemoryRow]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let slots = slots_of(rows);
    work.log(ChangeAction::Released, &slots)?;
    erase(work, &slots, &[])?;
    rows.iter().try_for_each(|row @ MemoryRow { memory, .. }| {
        let done = match memory.intent {
            Some(Intent::Fact) => stating::release(work, memory),
            Some(Intent::Redo) => redo(work, memory),
            Some(Intent::PageEdit) | None => pages::writing::release(work, row),
        };
        done.map_err(|error| error.with_context(format!("nothing was released: {}", memory.id)))
    })
}
