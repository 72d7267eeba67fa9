//! Extract: work off the jobs that give memories their vectors. No model runs in a transaction.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use crate::embed::{Embedder, TextVectors, embedded_text, vector_key};
use crate::engine::Engine;
use crate::model::Slot;
use crate::store::{ALL_JOBS, Job, MemoryRow, Reason, SpaceRow, Tx, VectorKey};
use crate::{Error, Event, Memory, Result, Worked};

/// A job takes about a second, so little is lost with a worker, and a lease can be short.
const JOB_MEMORIES: usize = 128;
const JOB_BYTES: usize = 32 << 10;
const LEASE: Duration = Duration::from_secs(10);
/// How many of others' jobs a single write takes on, so that a backlog drains without a server.
const SPARE_JOBS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// A few jobs that are due.
    Spare,
    /// The jobs of this change and the later ones so far, and then the spare ones.
    Since(i64),
    /// Every job that there is now, whether or not it is due.
    All,
}

/// Queues the memories, whose slots ascend, as a part of the space's next change.
pub(super) fn queue<'a>(
    tx: &mut Tx,
    space: &SpaceRow,
    memories: impl IntoIterator<Item = (Slot, &'a Memory)>,
) -> Result<()> {
    let (mut groups, mut bytes) = (Vec::<Vec<Slot>>::new(), 0);
    for (slot, memory) in memories {
        let Some(text) = embedded_text(memory, &space.model) else { continue };
        match groups.last_mut() {
            Some(group) if group.len() < JOB_MEMORIES && bytes < JOB_BYTES => group.push(slot),
            _ => {
                groups.push(vec![slot]);
                bytes = 0;
            }
        }
        bytes += text.len();
    }
    tx.queue_jobs(space, &groups)
}

pub(super) fn run(engine: &Engine, space: &SpaceRow, scope: Scope) -> Result<Worked> {
    if engine.models.are_switched_off() {
        return Ok(Worked::default());
    }
    let later = space.last_change + 1;
    let mut worked = match scope {
        Scope::All => return drain(engine, space, 0..later),
        Scope::Since(first) => drain(engine, space, first..later)?,
        Scope::Spare => Worked::default(),
    };
    for _ in 0..SPARE_JOBS {
        let Some((_, more)) = run_next(engine, space, ALL_JOBS, true)? else { break };
        worked += more;
    }
    Ok(worked)
}

/// Returns when the jobs of those changes are done, by this worker or by others.
fn drain(engine: &Engine, space: &SpaceRow, changes: Range<i64>) -> Result<Worked> {
    let backlog = || engine.store.read(|tx| tx.backlog(space.id, changes.clone()));
    let total = backlog()?;
    let (mut worked, mut left) = (Worked::default(), total);
    while left > 0 {
        engine.tell(Event::Embedding { done: total.saturating_sub(left), total });
        if let Some((job, more)) = run_next(engine, space, changes.clone(), false)? {
            worked += more;
            left = left.saturating_sub(job.memories.into());
        } else {
            left = backlog()?;
            std::thread::sleep(Duration::from_millis(if left > 0 { 20 } else { 0 }));
        }
    }
    if total > 0 {
        engine.tell(Event::Embedding { done: total, total });
    }
    Ok(worked)
}

fn run_next(
    engine: &Engine,
    space: &SpaceRow,
    changes: Range<i64>,
    heed_backoff: bool,
) -> Result<Option<(Job, Worked)>> {
    let next = |tx: &mut Tx| tx.next_job(space.id, changes.clone(), heed_backoff);
    let waiting = engine.store.read(|tx| Ok(next(tx)?.and(tx.space(space.id)?)))?;
    let Some(SpaceRow { model, .. }) = waiting else { return Ok(None) };
    // Before the claim, since a download outlasts any lease.
    let embedder = engine.models.load(&model);

    let claimed = engine.store.write(space.id, |tx, space| {
        let Some(job) = next(tx)?.filter(|_| space.model.tag == model.tag) else { return Ok(None) };
        tx.lease_job(space.id, &job, LEASE)?;
        Claim::read(tx, space, job).map(Some)
    })?;
    let Some(mut claim) = claimed else { return Ok(None) };
    let worked = (embedder.and_then(|embedder| claim.embed(&embedder)))
        .map_err(|error| claim.fail(engine, error))?;
    claim.commit(engine)?;
    Ok(Some((claim.job, worked)))
}

/// A leased job, and what it needs from the store.
struct Claim {
    job: Job,
    space: SpaceRow,
    rows: Vec<(VectorKey, MemoryRow)>,
    vectors: HashMap<VectorKey, TextVectors>,
}

impl Claim {
    fn read(tx: &mut Tx, space: &SpaceRow, job: Job) -> Result<Self> {
        let rows: Vec<_> = (tx.memories_in(space.id, job.slots())?.into_iter())
            .filter(|row| row.vector_key.is_none())
            .filter_map(|row| Some((vector_key(embedded_text(&row.memory, &space.model)?), row)))
            .collect();
        let keys: Vec<_> = rows.iter().map(|(key, _)| *key).collect();
        let vectors = tx.cached_vectors(space, &keys)?.into_iter().collect();
        Ok(Self { job, space: space.clone(), rows, vectors })
    }

    fn embed(&mut self, embedder: &Embedder) -> Result<Worked> {
        let center = match &mut self.space.token_center {
            Some(center) => center,
            none => none.insert(embedder.token_center()?),
        };
        let new: HashMap<_, _> = (self.rows.iter())
            .filter(|(key, _)| !self.vectors.contains_key(key))
            .filter_map(|(key, row)| Some((*key, embedded_text(&row.memory, &self.space.model)?)))
            .collect();
        let (keys, texts): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let (embedded, computed) = (self.rows.len() as u64, keys.len() as u64);
        self.vectors.extend(keys.into_iter().zip(embedder.embed(&texts, center)?));
        Ok(Worked { embedded, cached: embedded - computed })
    }

    fn commit(&self, engine: &Engine) -> Result<()> {
        engine.store.write(self.space.id, |tx, space| {
            // A reindex has replaced this job with its own.
            if space.epoch != self.space.epoch {
                return Ok(());
            }
            let mut attached = Vec::new();
            for (key, MemoryRow { slot, memory, .. }) in &self.rows {
                if tx.attach_vectors(space, (*slot, memory.version), key, &self.vectors[key])? {
                    attached.push(*slot);
                }
            }
            tx.finish_job(space.id, &self.job)?;
            if attached.is_empty() {
                return Ok(());
            }
            if space.token_center.is_none() {
                space.token_center.clone_from(&self.space.token_center);
            }
            tx.log(space, Reason::Embedded, &attached)
        })
    }

    /// Notes the error on the job, and hands it on.
    fn fail(&self, engine: &Engine, error: Error) -> Error {
        let backoff = Duration::from_secs(5 << self.job.attempts.min(9));
        let note = |tx: &mut Tx, space: &mut SpaceRow| {
            tx.fail_job(space.id, &self.job, &error.to_string(), backoff)
        };
        match engine.store.write(self.space.id, note) {
            Ok(()) => error,
            Err(storage) => storage.with_context(error),
        }
    }
}
