//! A summary that went with one of its sources is written again from the others.

use foldhash::HashSet;

use super::Erased;
use crate::policy::{MemoryPolicy, Purpose};
use crate::store::{Digest, Job, SpaceRow, Task, Tx};
use crate::{Kind, MemoryId, Result};

/// Queues the jobs, as a part of the change just logged. A summary that is `unwanted` was itself
/// asked to go.
pub(crate) fn queue(
    tx: &mut Tx,
    space: &SpaceRow,
    policy: &dyn MemoryPolicy,
    erased: &Erased,
    unwanted: &HashSet<MemoryId>,
) -> Result<()> {
    let summaries = erased.rows.iter().map(|row| &row.memory);
    let mut summaries = summaries.filter(|m| m.kind == Kind::Summary && !unwanted.contains(&m.id));
    let is_dreamt = |tag: &String| matches!(tag.parse(), Ok(Purpose::Session | Purpose::Profile));
    if summaries.any(|summary| summary.tags.iter().any(is_dreamt)) {
        queue_dreamt(tx, space, policy)?;
    }
    queue_documents(tx, space, policy, erased.documents.iter().copied())
}

/// The job writes the profiles and sessions' summaries that the last dream would have left.
pub(crate) fn queue_dreamt(tx: &mut Tx, space: &SpaceRow, policy: &dyn MemoryPolicy) -> Result<()> {
    let job = Job::new(Task::Rebuild, Some(policy.name()), 0, 0);
    tx.queue_jobs_in(space.id, space.last_change, &[job])
}

/// The job does nothing for a document that has its summary.
pub(crate) fn queue_documents(
    tx: &mut Tx,
    space: &SpaceRow,
    policy: &dyn MemoryPolicy,
    documents: impl Iterator<Item = Digest>,
) -> Result<()> {
    let mut jobs = Vec::new();
    for document in HashSet::from_iter(documents) {
        let passages = tx.passages_of(space.id, &document)?;
        let anchor = passages.iter().find(|row| super::extract::reads(policy, &row.memory));
        jobs.extend(anchor.map(|row| Job::new(Task::Summarise, Some(policy.name()), row.slot, 0)));
    }
    tx.queue_jobs_in(space.id, space.last_change, &jobs)
}
