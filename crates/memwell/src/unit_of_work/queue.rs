//! Queueing the jobs of a write, as a part of the space's next change.

use super::UnitOfWork;
use crate::engine::embed::embedded_text;
use crate::policy::{BatchSize, MemoryPolicy};
use crate::store::{Job, Task};
use crate::text::JsonSize;
use crate::types::{DAY_MICROS, Slot};
use crate::{Memory, Result, Trust};

/// Such a job takes about a second, so little is lost with a worker.
const EMBEDDING_JOB: BatchSize = BatchSize { memories: 128, bytes: 32 << 10 };
/// Small, since a write that has nothing to do with it may take one on.
const REREADING_JOB: BatchSize = BatchSize { memories: 64, bytes: 16 << 10 };
/// A reply is embedded as if it were this much older.
const REPLIES_DELAY: i64 = 365 * DAY_MICROS;

impl UnitOfWork<'_, '_> {
    /// The slots ascend.
    pub(crate) fn queue_embedding<'m>(
        &mut self,
        memories: impl IntoIterator<Item = (Slot, &'m Memory)>,
    ) -> Result<()> {
        let job = |(slot, memory): (Slot, &Memory)| {
            let task = embedding_task(memory);
            let bytes = embedded_text(memory, &self.space.model)?.len() + extra_bytes(memory);
            let said = memory.at.unix_micros().min(memory.updated_at.unix_micros());
            let delay = if task == Task::EmbedReplies { REPLIES_DELAY } else { 0 };
            Some(Job::new(task, None, slot, bytes).with_urgency(said - delay))
        };
        let mut jobs: Vec<_> = memories.into_iter().filter_map(job).collect();
        jobs.sort_by_key(|job| job.task == Task::EmbedReplies);
        self.tx.queue_jobs(self.space, &joined(jobs.into_iter(), EMBEDDING_JOB))
    }

    /// Queues the memories that the policy reads. The slots ascend.
    pub(crate) fn queue_extraction<'m>(
        &mut self,
        memories: impl IntoIterator<Item = (Slot, &'m Memory)>,
    ) -> Result<()> {
        let policy = self.policy();
        let read = memories.into_iter().filter(|(_, memory)| is_read_by(policy, memory));
        let job = |(slot, memory): (Slot, &Memory)| {
            let bytes = memory.text.len() + extra_bytes(memory);
            Job::new(extraction_task(memory), Some(policy.name()), slot, bytes)
        };
        self.tx.queue_jobs(self.space, &joined(read.map(job), policy.batch_size()))
    }

    /// Queues the memories for the space's reader, if it has one, as a part of `change`. Nobody waits
    /// for the jobs of change 0. The slots ascend.
    pub(crate) fn queue_rereading<'m>(
        &mut self,
        change: i64,
        memories: impl IntoIterator<Item = (Slot, &'m Memory)>,
    ) -> Result<()> {
        let policy = self.policy();
        if !policy.uses_reader() || !self.engine.models.has_reader(&self.space.model) {
            return Ok(());
        }
        let is_read = |(_, memory): &(Slot, &Memory)| {
            is_read_by(policy, memory) && extraction_task(memory) == Task::Extract
        };
        let job = |(slot, memory): (Slot, &Memory)| {
            let bytes = memory.text.len() + extra_bytes(memory);
            Job::new(Task::Reread, Some(policy.name()), slot, bytes)
        };
        let jobs = joined(memories.into_iter().filter(is_read).map(job), REREADING_JOB);
        self.tx.queue_jobs_in(self.space.id, change, &jobs)
    }
}

fn joined(jobs: impl Iterator<Item = Job>, size: BatchSize) -> Vec<Job> {
    let mut joined: Vec<Job> = Vec::new();
    for job in jobs {
        match joined.last_mut() {
            Some(last) if fit_together(last, &job, size) => last.absorb(&job),
            _ => joined.push(job),
        }
    }
    joined
}

/// What Memwell has derived is never read again, or one mistake would feed on itself.
pub(crate) fn is_read_by(policy: &dyn MemoryPolicy, memory: &Memory) -> bool {
    memory.is_original_text()
        && !memory.session_only
        && !memory.is_withheld()
        && policy.reads(memory)
}

pub(crate) fn embedding_task(memory: &Memory) -> Task {
    if memory.is_reply() { Task::EmbedReplies } else { Task::Embed }
}

pub(crate) fn extraction_task(memory: &Memory) -> Task {
    if memory.trust == Trust::External { Task::ExtractExternal } else { Task::Extract }
}

/// Whether two jobs are the same work, and together no more than a batch.
pub(crate) fn fit_together(first: &Job, second: &Job, size: BatchSize) -> bool {
    (first.task, &first.policy) == (second.task, &second.policy)
        && (first.memories + second.memories) as usize <= size.memories
        && (first.bytes + second.bytes) as usize <= size.bytes
}

/// What a memory adds to its job's size beside its text: nothing, unless its labels are so large
/// that a whole batch of such memories wouldn't fit in memory.
fn extra_bytes(memory: &Memory) -> usize {
    const USUAL_BYTES: usize = 16 << 10;
    let labels = (&memory.tags, &memory.metadata, &memory.tool_calls);
    JsonSize::of_value(&labels).parsed_bytes().saturating_sub(USUAL_BYTES)
}
