//! Listing and dropping what waits for the owner.

use foldhash::HashSet;

use super::Matcher;
use crate::engine::Engine;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::upkeep::forget;
use crate::{
    Cause, Error, ErrorKind, ForgetRequest, Forgotten, Held, HeldRequest, Hold, Memory, Missing,
    Result, Space, SpaceName,
};

impl Space {
    /// The writes that wait: quarantined, pending or rolled back.
    pub fn held(&self, request: &HeldRequest) -> Result<Held> {
        let all = held(self.engine.owner_only("see what is held")?, &self.name, request)?;
        let (memories, next) = self.engine.paging.cut(all, |memory| memory.id.to_string())?;
        Ok(Held { memories, next })
    }

    /// Forgets held writes.
    pub fn drop_held(&self, request: &HeldRequest) -> Result<Forgotten> {
        let engine = self.engine.owner_only("drop what is held")?;
        let ids = held(engine, &self.name, request)?.into_iter().map(|memory| memory.id);
        forget::forget(self, Cause::Review, &ForgetRequest::ids(ids))
    }
}

fn held(engine: &Engine, name: &SpaceName, request: &HeldRequest) -> Result<Vec<Memory>> {
    let rows = engine.store.read(|tx| {
        let space = tx.space_named(name)?;
        chosen(tx, space.as_ref(), request)
    })?;
    Ok(rows.into_iter().map(|row| row.memory).collect())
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
            .with_hint("the list of held writes shows what is")
            .with_detail(Missing::HeldWrite)),
        None => Ok(rows),
    }
}
