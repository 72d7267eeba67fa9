//! Rebuilding a space's index and vectors, or changing its model.

use super::check::damaged_vectors;
use super::jobs::embed;
use crate::engine::JobScope;
use crate::engine::embed::Models;
use crate::recall::snapshot::packing;
use crate::types::segments_before;
use crate::unit_of_work::{Committed, UnitOfWork};
use crate::{Cause, ChangeAction, ReindexRequest, Result, Space, Worked};

impl Space {
    /// Rebuilds the index and any missing or damaged vectors, or changes the model.
    pub fn reindex(&self, request: &ReindexRequest) -> Result<Worked> {
        let engine = &self.as_owner(Cause::Settings, "reindex")?;
        let found = engine.find_space(&self.name)?;
        let model = match (&request.model, &found) {
            (Some(model), _) => Models::describe(model)?,
            (None, Some(space)) => space.model.clone(),
            (None, None) => return Ok(Worked::default()),
        };
        // The old vectors stay until the new model is known to work.
        if model.has_vectors() && found.as_ref().is_none_or(|space| space.model.tag != model.tag) {
            engine.models.load(&model)?.token_center()?;
        }
        let create = || engine.store.create_space(&self.name, &engine.options.zone, &model);
        let Committed { space, .. } = engine.commit(found.map_or_else(create, Ok)?.id, |work| {
            if work.space.model.tag != model.tag {
                work.tx.detach_all_vectors(work.space.id)?;
                work.space.token_center = None;
            }
            work.space.model = model;
            reset_index(work)
        })?;
        let worked = match engine.waits.unwrap_or(engine.options.wait_for_jobs) {
            true => embed::run(engine, &space, JobScope::All),
            false => Ok(Worked::default()),
        };
        packing::pack_missing(engine, &space);
        worked
    }
}

/// Drops the segments and the vectors that are damaged, and queues what has no vectors.
pub(crate) fn reset_index(work: &mut UnitOfWork) -> Result<()> {
    let unused = work.tx.unused_vectors(work.space.id)?;
    work.tx.release_vectors(work.space.id, &unused)?;
    work.tx.delete_embedding_jobs(work.space.id)?;
    work.tx.delete_segments(work.space.id)?;
    for (_, slots) in segments_before(work.space.next_slot) {
        let mut rows = work.tx.memories_in(work.space.id, slots)?;
        let damaged = damaged_vectors(work.tx, work.space, &rows)?;
        work.tx.detach_vectors(work.space.id, &damaged)?;
        rows.retain(|row| row.vector_key.is_none_or(|key| damaged.contains(&key)));
        work.queue_embedding(rows.iter().map(|row| (row.slot, &row.memory)))?;
    }
    work.space.renew_epoch()?;
    work.log(ChangeAction::Reindexed, &[])
}
