use foldhash::HashSet;

use super::jobs::Scope;
use super::{erase, follow_up};
use crate::engine::Engine;
use crate::store::SpaceRow;
use crate::{Error, ForgetRequest, Forgotten, Kind, MemoryId, Result, SpaceName};

pub(crate) fn forget(
    engine: &Engine,
    name: &SpaceName,
    request: &ForgetRequest,
) -> Result<Forgotten> {
    let Some(&first) = request.ids.first() else { return Ok(Forgotten::default()) };
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(first))?;
    let (forgotten, after) = engine.store.write(space.id, |tx, space| {
        let rows = tx.memories_by_id(space.id, &request.ids)?;
        let found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
        let others: HashSet<MemoryId> =
            request.ids.iter().copied().filter(|id| !found.contains(id)).collect();
        for &id in request.ids.iter().filter(|id| others.contains(id)) {
            if id.space != space.id || tx.subjects_around(id, None)?.is_empty() {
                return Err(Error::no_memory(id).with_context("nothing was erased"));
            }
        }
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        let facts =
            rows.iter().filter(|row| row.memory.kind == Kind::Fact).map(|row| row.memory.id);
        let facts: Vec<_> = facts.chain(others.iter().copied()).collect();
        tx.leave_tombstones(space.id, &slots)?;
        let all = erase(tx, space, &slots, &facts)?;
        let erased = (found.len() + others.len()) as u64;
        Ok((Forgotten { erased, derived: all.saturating_sub(erased) }, space.clone()))
    })?;
    erase_copies(engine, &after)?;
    if after.next_slot > space.next_slot {
        follow_up(engine, &after, Scope::Since(after.last_change));
    }
    Ok(forgotten)
}

/// Removes what has just been erased from this process's index and from the files' bytes.
pub(crate) fn erase_copies(engine: &Engine, space: &SpaceRow) -> Result<()> {
    super::pack(engine, space);
    let erase = || {
        if engine.indexes.holds(space.id) {
            engine.indexes.read(&engine.store, space, |_| Ok(()))?;
        }
        engine.store.scrub()
    };
    erase().map_err(|error| error.with_context("forgotten, but not yet erased everywhere"))
}
