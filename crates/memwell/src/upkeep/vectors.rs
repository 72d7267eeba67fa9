//! Starting a space's vectors afresh: for another model, or where some are damaged.

use super::check::damaged_vectors;
use crate::store::SpaceModel;
use crate::types::segments_before;
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Result};

pub(crate) fn change_model(work: &mut UnitOfWork, model: SpaceModel) -> Result<()> {
    if work.space.model.tag != model.tag {
        work.tx.detach_all_vectors(work.space.id)?;
        work.space.token_center = None;
    }
    work.space.model = model;
    reset_index(work)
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
