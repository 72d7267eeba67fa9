//! The jobs that follow a write: queueing them, holding them, and running them in turn.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::{embed, extract};
use crate::engine::Engine;
use crate::model::SpaceId;
use crate::policy::BatchSize;
use crate::store::{Job, SpaceRow, Tx};
use crate::sync::catching_panics;
use crate::text::JsonSize;
use crate::{Asserted, Cause, Error, Event, Memory, MemoryId, Result, Worked};

/// Short, so that little time is lost with a worker. One that is alive keeps renewing it.
pub(super) const LEASE: Duration = Duration::from_secs(10);
/// How many of others' jobs a single write takes on, so that a backlog drains without a server.
const SPARE_JOBS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope<'a> {
    /// A few jobs that are due.
    Spare,
    /// The jobs of this change and the later ones so far, and then the spare ones.
    Since(i64),
    /// The jobs of these changes, which ascend, and then the spare ones.
    Of(&'a [i64]),
    /// Every job that there is now, whether or not it is due.
    All,
}

impl Scope<'_> {
    /// Whether a caller waits for the jobs of this change.
    pub(super) fn covers(self, space: &SpaceRow, change: i64) -> bool {
        match self {
            Self::Spare => false,
            Self::Since(first) => (first..=space.last_change).contains(&change),
            Self::Of(changes) => changes.binary_search(&change).is_ok(),
            Self::All => true,
        }
    }

    /// How many of others' jobs are taken on afterwards. A server leaves them to its worker.
    pub(super) fn spare_jobs(self, engine: &Engine) -> usize {
        if self != Self::Spare && engine.options.responsive { 0 } else { SPARE_JOBS }
    }
}

/// What has been done, whether or not all of it succeeded.
#[derive(Default)]
pub(crate) struct Done {
    pub(crate) worked: Worked,
    /// Each with its source.
    pub(crate) asserted: Vec<(MemoryId, Asserted)>,
    /// Facts or summaries have been stored, which want vectors in turn.
    pub(super) has_stored: bool,
}

impl Done {
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &Asserted> {
        self.asserted.iter().map(|(_, outcome)| outcome)
    }
}

/// The encoder's failure doesn't hold up the policy, nor the policy's the encoder.
pub(super) fn run(engine: &Engine, space: &SpaceRow, scope: Scope, done: &mut Done) -> Result<()> {
    let engine = &engine.as_memwell(Cause::Job);
    let embedded = embed::run(engine, space, scope).map(|worked| done.worked += worked);
    let extracted = extract::run(engine, space, scope, done);
    if embedded.is_ok() && done.has_stored {
        let now = engine.store.read(|tx| tx.space(space.id))?.ok_or_else(Error::space_gone)?;
        done.worked += embed::drain(engine, space, space.last_change + 1..now.last_change + 1)?;
    }
    if let (Err(_), Err(second)) = (&embedded, &extracted) {
        engine.tell(Event::WorkPostponed(second.clone()));
    }
    embedded.and(extracted)
}

/// What a memory adds to its job's size beside its text: nothing, unless its labels are so large
/// that a whole batch of such memories wouldn't fit in memory.
pub(super) fn extra_bytes(memory: &Memory) -> usize {
    const USUAL_BYTES: usize = 16 << 10;
    let labels = (&memory.tags, &memory.metadata, &memory.tool_calls);
    JsonSize::of_value(&labels).parsed_bytes().saturating_sub(USUAL_BYTES)
}

/// Whether two jobs are the same work, and together no more than a batch.
pub(super) fn fit_together(first: &Job, second: &Job, size: BatchSize) -> bool {
    (first.task, &first.policy) == (second.task, &second.policy)
        && (first.memories + second.memories) as usize <= size.memories
        && (first.bytes + second.bytes) as usize <= size.bytes
}

/// Queues jobs whose slots ascend, joined into batches.
pub(super) fn queue(
    tx: &mut Tx,
    space: &SpaceRow,
    jobs: impl Iterator<Item = Job>,
    size: BatchSize,
) -> Result<()> {
    let mut joined: Vec<Job> = Vec::new();
    for job in jobs {
        match joined.last_mut() {
            Some(last) if fit_together(last, &job, size) => last.absorb(&job),
            _ => joined.push(job),
        }
    }
    tx.queue_jobs(space, &joined)
}

/// Renews the jobs' leases for as long as `work` takes. Its panic becomes an error.
pub(super) fn holding<T>(
    engine: &Engine,
    space: SpaceId,
    jobs: &[Job],
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (working, stopped) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while stopped.recv_timeout(LEASE / 3) == Err(RecvTimeoutError::Timeout) {
                let renewed = engine.store.write(space, |tx, _| {
                    jobs.iter().try_for_each(|job| tx.lease_job(space, job, LEASE))
                });
                renewed
                    .err()
                    .into_iter()
                    .for_each(|error| engine.tell(Event::WorkPostponed(error)));
            }
        });
        let _working = working;
        catching_panics(work)
    })
}

/// Notes the error on the jobs, and hands it on.
pub(super) fn fail(engine: &Engine, space: SpaceId, jobs: &[Job], error: Error) -> Error {
    let note = |tx: &mut Tx, _: &mut SpaceRow| {
        let backoff = |job: &Job| Duration::from_secs(5 << job.attempts.min(9));
        jobs.iter().try_for_each(|job| tx.fail_job(space, job, &error.to_string(), backoff(job)))
    };
    match engine.store.write(space, note) {
        Ok(()) => error,
        Err(storage) => storage.with_context(error),
    }
}
