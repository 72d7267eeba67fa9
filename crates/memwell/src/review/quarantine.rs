//! Listing and dropping what waits for the owner.

use foldhash::HashSet;

use super::Matcher;
use crate::engine::Engine;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::{
    Error, ErrorKind, ForgetRequest, Forgotten, Held, HeldRequest, Hold, Result, SpaceName, forget,
};

pub(crate) fn held(engine: &Engine, name: &SpaceName, request: &HeldRequest) -> Result<Held> {
    let rows = engine.store.read(|tx| {
        let space = tx.space_named(name)?;
        chosen(tx, space.as_ref(), request)
    })?;
    Ok(Held { memories: rows.into_iter().map(|row| row.memory).collect() })
}

pub(crate) fn drop_held(
    engine: &Engine,
    name: &SpaceName,
    request: &HeldRequest,
) -> Result<Forgotten> {
    let ids = held(engine, name, request)?.memories.into_iter().map(|memory| memory.id);
    forget::forget(engine, name, &ForgetRequest::ids(ids))
}

/// A document's replaced passages wait for nobody, so they have to be asked for.
pub(super) fn chosen(
    tx: &mut Tx,
    space: Option<&SpaceRow>,
    request: &HeldRequest,
) -> Result<Vec<MemoryRow>> {
    let mut rows = Vec::new();
    if let Some(space) = space {
        let matcher = Matcher::new(&request.origin, space)?;
        rows = match request.ids.is_empty() {
            true => tx.held_memories(space.id)?,
            false => tx.memories_by_id(space.id, &request.ids)?,
        };
        let is_wanted = |hold: Hold| match request.hold {
            Some(wanted) => wanted == hold,
            None => hold != Hold::Replaced || !request.ids.is_empty(),
        };
        rows.retain(|MemoryRow { memory, .. }| {
            memory.held.is_some_and(is_wanted)
                && !memory.kind.is_derived()
                && matcher.has_memory(memory)
        });
    }
    let found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
    match request.ids.iter().find(|id| !found.contains(id)) {
        Some(id) => Err(Error::new(ErrorKind::NotFound, format!("{id} isn't held here"))
            .with_hint("`memwell quarantine list` shows what is")),
        None => Ok(rows),
    }
}
