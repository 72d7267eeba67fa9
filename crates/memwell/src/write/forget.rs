use std::collections::HashSet;

use super::pack;
use crate::engine::Engine;
use crate::store::Reason;
use crate::{Error, ForgetRequest, Forgotten, Result, SpaceName};

pub(crate) fn forget(
    engine: &Engine,
    name: &SpaceName,
    request: &ForgetRequest,
) -> Result<Forgotten> {
    let Some(&first) = request.ids.first() else { return Ok(Forgotten::default()) };
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(first))?;
    let (erased, space) = engine.store.write(space.id, |tx, space| {
        let rows = tx.memories_by_id(space.id, &request.ids)?;
        let found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
        if let Some(&missing) = request.ids.iter().find(|id| !found.contains(id)) {
            return Err(Error::no_memory(missing).with_context("nothing was erased"));
        }
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        let keys: Vec<_> = rows.iter().filter_map(|row| row.vector_key).collect();
        tx.erase_memories(space.id, &slots)?;
        tx.release_vectors(space.id, &keys)?;
        tx.log(space, Reason::Forgotten, &slots)?;
        Ok((slots.len() as u64, space.clone()))
    })?;
    pack(engine, &space);

    let erase_copies = || {
        if engine.indexes.holds(space.id) {
            engine.indexes.read(&engine.store, &space, |_| Ok(()))?;
        }
        engine.store.scrub()
    };
    erase_copies()
        .map_err(|error| error.with_context("forgotten, but not yet erased everywhere"))?;
    Ok(Forgotten { erased })
}
