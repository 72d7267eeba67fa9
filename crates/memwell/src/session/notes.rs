//! The two ends of a session's note: promotion to the long term, and expiry.

use crate::engine::Engine;
use crate::store::SpaceRow;
use crate::write::{self, Scope};
use crate::{Cause, ChangeAction, Error, Memory, MemoryId, Result, SpaceName, Trust};

pub(crate) fn promote(engine: &Engine, name: &SpaceName, id: MemoryId) -> Result<Memory> {
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(id))?;
    engine.models.agree_with(&space)?;
    let (memory, space, change) = engine.store.write(space.id, |tx, space| {
        let row = tx.visible_memory(space.id, id)?.filter(|row| !row.memory.has_expired());
        let mut row = row.ok_or_else(|| Error::no_memory(id))?;
        let change = space.last_change + 1;
        if row.memory.session_only {
            if row.memory.held.is_none() {
                write::screen::unless_shared(
                    space,
                    engine.trust(None, Trust::Owner),
                    "promote a note",
                )?;
            }
            row.memory.session_only = false;
            row.memory.expires_at = None;
            tx.promote(space.id, row.slot)?;
            write::extract::queue(tx, space, &*engine.options.policy, [(row.slot, &row.memory)])?;
            tx.log(space, ChangeAction::Promoted, &[row.slot])?;
        }
        Ok((row.memory, space.clone(), change))
    })?;
    write::follow_up(engine, &space, Scope::Since(change));
    Ok(memory)
}

/// No read has shown them since they expired.
pub(crate) fn erase_expired(engine: &Engine, space: &SpaceRow) -> Result<()> {
    if engine.store.read(|tx| tx.expired(space.id))?.is_empty() {
        return Ok(());
    }
    let after = engine.as_memwell(Cause::Expiry).store.write(space.id, |tx, space| {
        let expired = tx.expired(space.id)?;
        write::erase(tx, space, &expired, &[]).map(|_| space.clone())
    })?;
    write::erase_copies(engine, &after).map(drop)
}
