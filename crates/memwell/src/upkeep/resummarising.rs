//! A summary that went with one of its sources is written again from the others.

use foldhash::HashSet;

use super::erasure::Erased;
use crate::policy::Purpose;
use crate::store::{Digest, Job, Task};
use crate::types::Body;
use crate::unit_of_work::{UnitOfWork, is_read_by};
use crate::{MemoryId, Result};

/// Queues the jobs, as a part of the change just logged. A summary that is `unwanted` was itself
/// asked to go.
pub(crate) fn queue(
    work: &mut UnitOfWork,
    erased: &Erased,
    unwanted: &HashSet<MemoryId>,
) -> Result<()> {
    let mut lost =
        erased.rows.iter().map(|row| &row.memory).filter(|memory| !unwanted.contains(&memory.id));
    if lost.any(|memory| {
        matches!(memory.body(), Body::Summary(Some(Purpose::Session | Purpose::Profile)))
    }) {
        queue_dream_summaries(work)?;
    }
    queue_documents(work, erased.documents.iter().copied())
}

/// The job writes the profiles and sessions' summaries that the last dream would have left.
pub(crate) fn queue_dream_summaries(work: &mut UnitOfWork) -> Result<()> {
    let job = Job::new(Task::Rebuild, Some(work.policy().name()), 0, 0);
    work.tx.queue_jobs_in(work.space.id, work.space.last_change, &[job])
}

/// The job does nothing for a document that has its summary.
pub(crate) fn queue_documents(
    work: &mut UnitOfWork,
    documents: impl Iterator<Item = Digest>,
) -> Result<()> {
    let policy = Some(work.policy().name());
    let mut jobs = Vec::new();
    for document in HashSet::from_iter(documents) {
        let passages = work.tx.passages_of(work.space.id, &document)?;
        let anchor = passages.iter().find(|row| is_read_by(work.policy(), &row.memory));
        jobs.extend(anchor.map(|row| Job::new(Task::Summarise, policy, row.slot, 0)));
    }
    work.tx.queue_jobs_in(work.space.id, work.space.last_change, &jobs)
}
