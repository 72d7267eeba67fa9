//! Releasing what waits for the owner.

use foldhash::HashSet;

use super::holding::{bring_back, embed_and_log, slots_of};
use super::quarantine::{chosen, held};
use super::redo::redo;
use crate::engine::Engine;
use crate::model::{Intent, Slot};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::{self, Scope, rebuild};
use crate::{
    ChangeAction, Error, GuardAction, HeldRequest, Hold, Options, Released, Result, SpaceName,
    Trust, pages,
};

/// All or none. A memory keeps its trust: the owner has let it in, and hasn't said it.
pub(crate) fn release(
    engine: &Engine,
    name: &SpaceName,
    request: &HeldRequest,
) -> Result<Released> {
    let Some(before) = engine.find_space(name)? else {
        return held(engine, name, request).map(|_| Released::default());
    };
    engine.models.agree_with(&before)?;
    let (released, after) = engine.store.write(before.id, |tx, space| {
        let mut rows = chosen(tx, Some(space), request)?;
        if let Some(row) = rows.iter().find(|row| row.memory.held == Some(Hold::Replaced)) {
            let message =
                format!("{} belongs to an earlier version of its document", row.memory.id);
            return Err(Error::invalid(message)
                .with_hint("import that version again, or roll back the import that replaced it"));
        }
        let count = rows.len();
        if rows.iter().any(is_rolled_back) {
            // Whoever undoes a rollback by its filters hasn't approved what else they match.
            rows.retain(|row| is_rolled_back(row) || !request.ids.is_empty());
            return_to_pending(tx, space, &mut rows)?;
        }
        let released =
            Released { released: rows.len() as u64, still_held: (count - rows.len()) as u64 };
        let (notes, memories): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.memory.intent.is_some());
        if !memories.is_empty() {
            let_in(tx, space, &engine.options, memories)?;
        }
        carry_out(tx, space, &engine.options, &notes)?;
        Ok((released, space.clone()))
    })?;
    write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    Ok(released)
}

fn is_rolled_back(row: &MemoryRow) -> bool {
    row.memory.held == Some(Hold::RolledBack)
}

/// Takes out of `rows` those that were pending when they were rolled back, and makes them so again.
fn return_to_pending(tx: &mut Tx, space: &mut SpaceRow, rows: &mut Vec<MemoryRow>) -> Result<()> {
    let unapproved = stored_while_shared(tx, space)?;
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
        tx.save_hold(space.id, row)?;
    }
    embed_and_log(tx, space, &pending, ChangeAction::Held)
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

fn let_in(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    mut rows: Vec<MemoryRow>,
) -> Result<()> {
    let policy = &*options.policy;
    let had_summaries = rows.iter().any(is_rolled_back) && !tx.dreams(space.id, 1)?.is_empty();
    for MemoryRow { memory, .. } in &mut rows {
        memory.clearance.is_released |= memory.held == Some(Hold::Quarantined);
        memory.findings.retain(|finding| finding.action < GuardAction::Quarantine);
    }
    bring_back(tx, space, policy, &mut rows, ChangeAction::Released)?;
    if had_summaries {
        rebuild::queue_dreamt(tx, space, policy)?;
    }
    rebuild::queue_documents(tx, space, policy, rows.iter().filter_map(|row| row.document_key))
}

/// Makes the facts and edits that the notes stand for, in their order, and erases the notes.
fn carry_out(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    rows: &[MemoryRow],
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let slots = slots_of(rows);
    tx.log(space, ChangeAction::Released, &slots)?;
    write::erase(tx, space, &slots, &[])?;
    rows.iter().try_for_each(|row @ MemoryRow { memory, .. }| {
        let done = match memory.intent {
            Some(Intent::Fact) => write::stating::release(tx, space, options, memory),
            Some(Intent::Redo) => redo(tx, space, options, memory),
            _ => pages::held::release(tx, space, options, row),
        };
        done.map_err(|error| error.with_context(format!("nothing was released: {}", memory.id)))
    })
}
