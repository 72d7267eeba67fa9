//! Releasing what waits for the owner.

use super::quarantine::{chosen, held};
use crate::engine::Engine;
use crate::model::Intent;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::{self, Scope, embed, extract};
use crate::{
    ChangeAction, GuardAction, HeldRequest, Hold, Options, Released, Result, SpaceName, pages,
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
        let rows = chosen(tx, Some(space), request)?;
        let released = rows.len() as u64;
        let (intents, memories): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.memory.intent.is_some());
        if !memories.is_empty() {
            let_in(tx, space, &engine.options, memories)?;
        }
        carry_out(tx, space, &engine.options, &intents)?;
        Ok((released, space.clone()))
    })?;
    write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    Ok(Released { released, still_held: 0 })
}

fn let_in(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    mut rows: Vec<MemoryRow>,
) -> Result<()> {
    for row in &mut rows {
        let memory = &mut row.memory;
        memory.clearance.is_released |= memory.held.take() == Some(Hold::Quarantined);
        memory.findings.retain(|finding| finding.action == GuardAction::Redact);
        tx.save_hold(space.id, row)?;
    }
    let memories = rows.iter().map(|row| (row.slot, &row.memory));
    embed::queue(tx, space, memories.clone())?;
    // Each in a job of its own run of slots, so that the memories between aren't read twice.
    for run in rows.chunk_by(|a, b| a.slot + 1 == b.slot) {
        extract::queue(tx, space, &*options.policy, run.iter().map(|row| (row.slot, &row.memory)))?;
    }
    tx.log(space, ChangeAction::Released, &memories.map(|(slot, _)| slot).collect::<Vec<_>>())?;
    write::rebuild::queue_documents(
        tx,
        space,
        &*options.policy,
        rows.iter().filter_map(|row| row.document_key),
    )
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
    let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
    tx.log(space, ChangeAction::Released, &slots)?;
    write::erase(tx, space, &slots, &[])?;
    rows.iter().try_for_each(|MemoryRow { memory, .. }| {
        let done = match memory.intent {
            Some(Intent::Fact) => write::stating::release(tx, space, options, memory),
            _ => pages::held::release(tx, space, options, memory),
        };
        done.map_err(|error| error.with_context(format!("nothing was released: {}", memory.id)))
    })
}
