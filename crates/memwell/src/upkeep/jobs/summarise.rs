//! The job that sums up a document.

use super::JobProgress;
use crate::engine::Engine;
use crate::ingest::summary::{self, Topic};
use crate::policy::{MemoryPolicy, Purpose};
use crate::store::{Job, MemoryRow, SpaceRow, Tx};
use crate::types::SpaceId;
use crate::{Error, Result};

/// Does the job that sums up a document.
pub(super) fn summarise(
    engine: &Engine,
    space: SpaceId,
    policy: &dyn MemoryPolicy,
    job: &Job,
    done: &mut JobProgress,
) -> Result<()> {
    let material = |tx: &mut Tx, space: &SpaceRow| -> Result<Option<(Topic, Vec<MemoryRow>)>> {
        let anchor = tx.memories_in(space.id, job.slots())?.pop();
        let Some(key) = anchor.and_then(|row| row.document_key) else { return Ok(None) };
        let mut rows = tx.passages_of(space.id, &key)?;
        rows.retain(|row| !row.memory.is_withheld());
        let versions = rows.iter().map(|row| (row.slot, row.memory.version));
        Ok(Some((Topic::new(space, Purpose::Document, key, versions), rows)))
    };
    let (space, read) = engine.store.read(|tx| {
        let space = tx.space(space)?.ok_or_else(Error::space_gone)?;
        Ok((space.clone(), material(tx, &space)?))
    })?;
    let mut draft = None;
    if let Some((topic, rows)) = &read
        && engine.store.read(|tx| tx.summaries_of(space.id, &[topic.key]))?.is_empty()
        && let Some(first) = rows.first()
    {
        draft = engine.metered(&space, policy, job.slots(), |meter| {
            summary::draft(engine, policy, *topic, &first.memory.source, rows, meter)
        })?;
    }
    engine.commit(space.id, |work| {
        let Some(draft) = work.tx.finish_job(work.space.id, job)?.then_some(draft).flatten() else {
            return Ok(());
        };
        // A later import has a job of its own.
        let is_current = material(work.tx, work.space)?
            .is_some_and(|(now, _)| now.material == draft.topic.material);
        let exists = !work.tx.summaries_of(work.space.id, &[draft.topic.key])?.is_empty();
        if is_current && !exists {
            done.has_stored |= !summary::store(work, &[draft])?.is_empty();
        }
        Ok(())
    })?;
    Ok(())
}
