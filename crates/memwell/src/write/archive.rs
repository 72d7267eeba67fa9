use super::pack;
use crate::engine::Engine;
use crate::model::{Slot, SpaceId};
use crate::store::{Reason, Tx};
use crate::{Error, MemoryId, Moved, Result, SpaceName};

pub(crate) fn archive(engine: &Engine, name: &SpaceName, ids: &[MemoryId]) -> Result<Moved> {
    shift(engine, name, ids, |tx, space, slots| tx.archive(space, slots))
}

pub(crate) fn restore(engine: &Engine, name: &SpaceName, ids: &[MemoryId]) -> Result<Moved> {
    shift(engine, name, ids, |tx, space, slots| tx.restore(space, slots))
}

fn shift(
    engine: &Engine,
    name: &SpaceName,
    ids: &[MemoryId],
    apply: fn(&mut Tx, SpaceId, &[Slot]) -> Result<Vec<Slot>>,
) -> Result<Moved> {
    let Some(&first) = ids.first() else { return Ok(Moved::default()) };
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(first))?;
    let moved = engine.store.write(space.id, |tx, space| {
        let rows = tx.memories_by_id(space.id, ids)?;
        if let Some(&missing) = ids.iter().find(|&&id| rows.iter().all(|row| row.memory.id != id)) {
            return Err(Error::no_memory(missing).with_context("nothing was moved"));
        }
        let moved = apply(tx, space.id, &rows.iter().map(|row| row.slot).collect::<Vec<_>>())?;
        if !moved.is_empty() {
            tx.log(space, Reason::Archived, &moved)?;
        }
        Ok(moved.len() as u64)
    })?;
    pack(engine, &space);
    Ok(Moved { moved })
}
