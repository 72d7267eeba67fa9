use super::jobs::Scope;
use super::{embed, pack};
use crate::check::damaged_vectors;
use crate::embed::Models;
use crate::engine::Engine;
use crate::index::segments_before;
use crate::store::{SpaceRow, Tx};
use crate::{ChangeAction, ReindexRequest, Result, SpaceName, Worked};

pub(crate) fn reindex(
    engine: &Engine,
    name: &SpaceName,
    request: &ReindexRequest,
) -> Result<Worked> {
    let found = engine.find_space(name)?;
    let model = match (&request.model, &found) {
        (Some(model), _) => Models::describe(model)?,
        (None, Some(space)) => space.model.clone(),
        (None, None) => return Ok(Worked::default()),
    };
    // The old vectors stay until the new model is known to work.
    if model.has_vectors() && found.as_ref().is_none_or(|space| space.model.tag != model.tag) {
        engine.models.load(&model)?.token_center()?;
    }
    let create = || engine.store.create_space(name, &engine.options.zone, &model);
    let space = engine.store.write(found.map_or_else(create, Ok)?.id, |tx, space| {
        if space.model.tag != model.tag {
            tx.detach_all_vectors(space.id)?;
            space.token_center = None;
        }
        space.model = model;
        reset_index(tx, space)?;
        Ok(space.clone())
    })?;
    let worked = match engine.waits.unwrap_or(engine.options.wait_for_jobs) {
        true => embed::run(engine, &space, Scope::All),
        false => Ok(Worked::default()),
    };
    pack(engine, &space);
    worked
}

/// Drops the segments and the vectors that are damaged, and queues what has no vectors.
pub(crate) fn reset_index(tx: &mut Tx, space: &mut SpaceRow) -> Result<()> {
    let unused = tx.unused_vectors(space.id)?;
    tx.release_vectors(space.id, &unused)?;
    tx.delete_embedding_jobs(space.id)?;
    tx.delete_segments(space.id)?;
    for (_, slots) in segments_before(space.next_slot) {
        let mut rows = tx.memories_in(space.id, slots)?;
        let damaged = damaged_vectors(tx, space, &rows)?;
        tx.detach_vectors(space.id, &damaged)?;
        rows.retain(|row| row.vector_key.is_none_or(|key| damaged.contains(&key)));
        embed::queue(tx, space, rows.iter().map(|row| (row.slot, &row.memory)))?;
    }
    space.renew_epoch()?;
    tx.log(space, ChangeAction::Reindexed, &[])
}
