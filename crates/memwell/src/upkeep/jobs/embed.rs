//! Works off the jobs that give memories their vectors. No model runs in a transaction.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::leases::{self, LEASE};
use crate::engine::embed::{Embedder, Urgency, embedded_text, vector_key};
use crate::engine::{Engine, JobScope};
use crate::store::{ALL_JOBS, Job, MemoryRow, SpaceRow, Tx, VectorKey};
use crate::types::TextVectors;
use crate::unit_of_work::embedding_task;
use crate::{Cause, ChangeAction, Event, Result, Worked};

pub(crate) fn run(engine: &Engine, space: &SpaceRow, scope: JobScope) -> Result<Worked> {
    if engine.models.are_switched_off() {
        return Ok(Worked::default());
    }
    if scope == JobScope::All {
        return drain(engine, space, 0..space.next_change());
    }
    let mut worked = run_own(engine, space, scope)?;
    for _ in 0..scope.spare_jobs(engine) {
        let Some((_, more)) = run_next(engine, space, ALL_JOBS, true)? else { break };
        worked += more;
    }
    Ok(worked)
}

/// Returns when the caller's own jobs are done.
pub(super) fn run_own(engine: &Engine, space: &SpaceRow, scope: JobScope) -> Result<Worked> {
    let changes = match scope {
        JobScope::Since(first) => return drain(engine, space, first..space.next_change()),
        JobScope::Of(changes) if !changes.is_empty() && !engine.models.are_switched_off() => {
            changes
        }
        _ => return Ok(Worked::default()),
    };
    let waiting = engine.store.read(|tx| tx.changes_with_embedding_jobs(space.id, changes[0]))?;
    let is_own = |(change, source): &(i64, Option<i64>)| {
        scope.covers(space, *change) || source.is_some_and(|source| scope.covers(space, source))
    };
    let mut worked = Worked::default();
    // Runs of changes with no other's job between them, so that progress is told as a whole.
    for run in waiting.split(|waiting| !is_own(waiting)).filter(|run| !run.is_empty()) {
        worked += drain(engine, space, run[0].0..run[run.len() - 1].0 + 1)?;
    }
    Ok(worked)
}

/// Returns when the jobs of those changes are done, by this worker or by others.
pub(super) fn drain(engine: &Engine, space: &SpaceRow, changes: Range<i64>) -> Result<Worked> {
    if engine.models.are_switched_off() {
        return Ok(Worked::default());
    }
    let backlog = || engine.store.read(|tx| tx.backlog(space.id, changes.clone()));
    let total = backlog()?;
    let mut worked = Worked::default();
    let mut left = total;
    while left > 0 {
        engine.notify(Event::Embedding { done: total.saturating_sub(left), total });
        if let Some((job, more)) = run_next(engine, space, changes.clone(), false)? {
            worked += more;
            left = left.saturating_sub(job.memories.into());
        } else {
            left = backlog()?;
            std::thread::sleep(Duration::from_millis(if left > 0 { 20 } else { 0 }));
        }
    }
    if total > 0 {
        engine.notify(Event::Embedding { done: total, total });
    }
    Ok(worked)
}

fn run_next(
    engine: &Engine,
    space: &SpaceRow,
    changes: Range<i64>,
    is_spare: bool,
) -> Result<Option<(Job, Worked)>> {
    let engine = &engine.as_memwell(Cause::Job);
    let next = |tx: &mut Tx| tx.next_embedding_job(space.id, changes.clone(), is_spare);
    let waiting = engine.store.read(|tx| Ok(next(tx)?.and(tx.space(space.id)?)))?;
    let Some(SpaceRow { model, .. }) = waiting else { return Ok(None) };
    // Before the claim, since a download outlasts any lease.
    let embedder = engine.models.load(&model);

    let claimed = engine.write(space.id, |work| {
        let Some(job) = next(work.tx)?.filter(|_| work.space.model.tag == model.tag) else {
            return Ok(None);
        };
        work.tx.lease_job(work.space.id, &job, LEASE)?;
        LeasedJob::read(work.tx, work.space, job).map(Some)
    })?;
    let Some(mut claim) = claimed else { return Ok(None) };
    let held = [claim.job.clone()];
    let is_background = is_spare && engine.options.responsive;
    let urgency = if is_background { Urgency::Background } else { Urgency::Awaited };
    let worked = leases::holding(engine, space.id, &held, || claim.embed(&*embedder?, urgency))?;
    claim.commit(engine)?;
    Ok(Some((claim.job, worked)))
}

/// A leased job, and what it needs from the store.
struct LeasedJob {
    job: Job,
    space: SpaceRow,
    rows: Vec<(VectorKey, MemoryRow)>,
    vectors: HashMap<VectorKey, TextVectors>,
}

impl LeasedJob {
    fn read(tx: &mut Tx, space: &SpaceRow, job: Job) -> Result<Self> {
        let rows: Vec<_> = (tx.memories_in(space.id, job.slots())?.into_iter())
            .filter(|row| row.vector_key.is_none() && embedding_task(&row.memory) == job.task)
            .filter_map(|row| Some((vector_key(embedded_text(&row.memory, &space.model)?), row)))
            .collect();
        let keys: Vec<_> = rows.iter().map(|(key, _)| *key).collect();
        let vectors = tx.cached_vectors(space, &keys)?.into_iter().collect();
        Ok(Self { job, space: space.clone(), rows, vectors })
    }

    fn embed(&mut self, embedder: &dyn Embedder, urgency: Urgency) -> Result<Worked> {
        let center = match &mut self.space.token_center {
            Some(center) => center,
            none => none.insert(embedder.token_center()?),
        };
        let new: HashMap<_, _> = (self.rows.iter())
            .filter(|(key, _)| !self.vectors.contains_key(key))
            .filter_map(|(key, row)| Some((*key, embedded_text(&row.memory, &self.space.model)?)))
            .collect();
        let (keys, texts): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let embedded = self.rows.len() as u64;
        let computed = keys.len() as u64;
        self.vectors.extend(keys.into_iter().zip(embedder.embed(&texts, center, urgency)?));
        Ok(Worked { embedded, cached: embedded - computed, ..Worked::default() })
    }

    fn commit(&self, engine: &Engine) -> Result<()> {
        engine.commit(self.space.id, |work| {
            // A reindex has replaced this job with its own.
            if work.space.epoch != self.space.epoch {
                return Ok(());
            }
            let mut attached = Vec::new();
            for (key, MemoryRow { slot, memory, .. }) in &self.rows {
                if work.tx.attach_vectors(work.space, *slot, memory, key, &self.vectors[key])? {
                    attached.push(*slot);
                }
            }
            work.tx.finish_job(work.space.id, &self.job)?;
            if attached.is_empty() {
                return Ok(());
            }
            if work.space.token_center.is_none() {
                work.space.token_center.clone_from(&self.space.token_center);
            }
            work.log(ChangeAction::Embedded, &attached)
        })?;
        Ok(())
    }
}
