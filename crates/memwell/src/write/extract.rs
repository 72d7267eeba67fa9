//! Extract: work off the jobs in which the policy reads memories and proposes facts.

use std::time::Duration;

use super::jobs::{self, Done, LEASE, Scope};
use super::{commit, document, reconcile};
use crate::engine::Engine;
use crate::facts::Vocabulary;
use crate::model::{Slot, SpaceId};
use crate::policy::{Batch, Heuristic, KeepAll, MemoryPolicy, Meter};
use crate::store::{Job, MemoryRow, SpaceRow, Task, Tx};
use crate::{Error, Event, Kind, Memory, Result, Timestamp, Trust, context, pages};

/// After this many failures in a row, the cause is the policy and not the batch.
const MOST_FAILURES: usize = 3;
/// How many slots before a batch are searched for the turns that led up to it.
const LEAD_SLOTS: Slot = 8;

/// Queues the memories that the policy reads, whose slots ascend.
pub(crate) fn queue<'a>(
    tx: &mut Tx,
    space: &SpaceRow,
    policy: &dyn MemoryPolicy,
    memories: impl IntoIterator<Item = (Slot, &'a Memory)>,
) -> Result<()> {
    let read = memories.into_iter().filter(|(_, memory)| reads(policy, memory));
    let job = |(slot, memory): (Slot, &Memory)| {
        let bytes = memory.text.len() + jobs::extra_bytes(memory);
        Job::new(task_for(memory), Some(policy.name()), slot, bytes)
    };
    jobs::queue(tx, space, read.map(job), policy.batch_size())
}

/// What Memwell has derived is never read again, or one mistake would feed on itself.
pub(crate) fn reads(policy: &dyn MemoryPolicy, memory: &Memory) -> bool {
    let is_withheld =
        memory.session_only || memory.is_withheld() || pages::page_of(memory).is_some();
    !memory.kind.is_derived() && memory.kind != Kind::Item && !is_withheld && policy.reads(memory)
}

fn task_for(memory: &Memory) -> Task {
    if memory.trust == Trust::External { Task::ExtractExternal } else { Task::Extract }
}

pub(super) fn run(engine: &Engine, space: &SpaceRow, scope: Scope, done: &mut Done) -> Result<()> {
    let mut waiting = engine.store.read(|tx| tx.policy_jobs(space.id))?;
    // So that a batch that always fails holds up no other.
    waiting.sort_by_key(|job| job.attempts);
    let (own, mut others): (Vec<_>, Vec<_>) =
        waiting.into_iter().partition(|job| scope.covers(space, job.created_in));
    others.retain(|job| job.is_due() && !job.is_leased());

    let own = batches(engine, own);
    let total = own.iter().flat_map(|(_, jobs)| jobs).map(|job| u64::from(job.memories)).sum();
    let mut read = 0;
    let mut failures = 0;
    let mut first_error = None;
    for (policy, jobs) in own {
        engine.tell(Event::Extracting { done: read, total });
        read += jobs.iter().map(|job| u64::from(job.memories)).sum::<u64>();
        match attempt(engine, space.id, policy, &jobs, done) {
            Ok(()) => failures = 0,
            Err(error) => (failures, first_error) = (failures + 1, first_error.or(Some(error))),
        }
        if failures == MOST_FAILURES {
            break;
        }
    }
    if total > 0 {
        engine.tell(Event::Extracting { done: total, total });
    }
    first_error.map_or(Ok(()), Err)?;
    let mut spare = batches(engine, others).into_iter().take(scope.spare_jobs(engine));
    spare.try_for_each(|(policy, jobs)| attempt(engine, space.id, policy, &jobs, done))
}

/// Joins small jobs, so that twenty single writes cost an LLM one batch.
fn batches(engine: &Engine, waiting: Vec<Job>) -> Vec<(&dyn MemoryPolicy, Vec<Job>)> {
    let mut batches = Vec::<(_, Vec<Job>)>::new();
    let mut sum = None::<Job>;
    for job in waiting {
        let Some(policy) = policy_for(engine, &job) else { continue };
        let may_join = job.attempts == 0 && !job.task.is_summary();
        match (batches.last_mut(), &mut sum) {
            (Some((_, batch)), Some(sum))
                if may_join && jobs::fit_together(sum, &job, policy.batch_size()) =>
            {
                sum.absorb(&job);
                batch.push(job);
            }
            _ => {
                sum = Some(job.clone());
                batches.push((policy, vec![job]));
            }
        }
    }
    batches
}

/// A job waits for the policy that it was written under. Any worker has `heuristic` to hand.
fn policy_for<'a>(engine: &'a Engine, job: &Job) -> Option<&'a dyn MemoryPolicy> {
    let own = &*engine.options.policy;
    let wanted = job.policy.as_deref()?;
    let spare = (own.name() != KeepAll.name()).then_some(&Heuristic as _);
    [own].into_iter().chain(spare).find(|policy| policy.name() == wanted)
}

fn attempt(
    engine: &Engine,
    space: SpaceId,
    policy: &dyn MemoryPolicy,
    jobs: &[Job],
    done: &mut Done,
) -> Result<()> {
    // Rules cost less to run twice than a lease does, and only one commit takes effect.
    let jobs = match policy.name() == Heuristic.name() {
        true => jobs.to_vec(),
        false => lease(engine, space, jobs)?,
    };
    let Some(first) = jobs.first() else { return Ok(()) };
    let mut work = || match first.task {
        Task::Summarise => document::summarise(engine, space, policy, first, done),
        Task::Rebuild => {
            crate::dream::rebuild(engine, space, first).map(|stored| done.has_stored |= stored)
        }
        _ => extract(engine, space, policy, &jobs, done),
    };
    jobs::holding(engine, space, &jobs, &mut work).map_err(|e| jobs::fail(engine, space, &jobs, e))
}

/// Returns those that aren't finished, once no other worker holds them.
fn lease(engine: &Engine, space: SpaceId, jobs: &[Job]) -> Result<Vec<Job>> {
    let free = |tx: &mut Tx| -> Result<Option<Vec<Job>>> {
        let left = jobs.iter().filter_map(|job| tx.job(space, job).transpose());
        Ok(Some(left.collect::<Result<Vec<_>>>()?).filter(|left| !left.iter().any(Job::is_leased)))
    };
    loop {
        while engine.store.read(free)?.is_none() {
            std::thread::sleep(Duration::from_millis(100));
        }
        let leased = engine.store.write(space, |tx, _| {
            let left = free(tx)?;
            left.iter().flatten().try_for_each(|job| tx.lease_job(space, job, LEASE))?;
            Ok(left)
        })?;
        if let Some(leased) = leased {
            return Ok(leased);
        }
    }
}

/// The memories of some jobs, as they were when the policy read them.
pub(super) struct Reading<'a> {
    pub(super) space: SpaceRow,
    pub(super) policy: &'a dyn MemoryPolicy,
    pub(super) jobs: &'a [Job],
    /// By slot.
    pub(super) rows: Vec<MemoryRow>,
    pub(super) surroundings: Vec<MemoryRow>,
    pub(super) vocabulary: Vocabulary,
}

fn extract(
    engine: &Engine,
    space: SpaceId,
    policy: &dyn MemoryPolicy,
    jobs: &[Job],
    done: &mut Done,
) -> Result<()> {
    let reading = engine.store.read(|tx| read(tx, space, policy, jobs))?;
    let own_words = |MemoryRow { memory, .. }: &MemoryRow| {
        let mut memory =
            Memory { text: context::without_contexts(&memory.text).into(), ..memory.clone() };
        (engine.shows(&mut memory) && !memory.is_quoted_by_guard()).then_some(memory)
    };
    let batch = Batch {
        memories: reading.rows.iter().filter_map(own_words).collect(),
        surroundings: reading.surroundings.iter().filter_map(own_words).collect(),
        ontology: reading.vocabulary.ontology.clone(),
    };
    let slots = reading.rows.iter().map(|row| row.slot);
    let proposals = metered(engine, &reading.space, policy, slots, |meter| {
        let claims =
            if batch.memories.is_empty() { Vec::new() } else { policy.extract(&batch, meter)? };
        reconcile::reconcile(engine, &reading, claims, meter)
    })?;
    commit::commit(engine, &reading, proposals, done)
}

fn read<'a>(
    tx: &mut Tx,
    space: SpaceId,
    policy: &'a dyn MemoryPolicy,
    jobs: &'a [Job],
) -> Result<Reading<'a>> {
    let mut near = Vec::new();
    for slots in jobs.iter().map(Job::slots) {
        near.extend(tx.memories_in(space, slots.start.saturating_sub(LEAD_SLOTS)..slots.end)?);
    }
    near.sort_by_key(|row| row.slot);
    near.dedup_by_key(|row| row.slot);
    let (rows, others): (Vec<_>, Vec<_>) = near.into_iter().partition(|row| {
        let covers =
            |job: &Job| job.task == task_for(&row.memory) && job.slots().contains(&row.slot);
        jobs.iter().any(covers) && reads(policy, &row.memory)
    });
    let is_around = |memory: &Memory| {
        memory.kind == Kind::Message
            && memory.trust != Trust::External
            && !memory.is_withheld()
            && memory.session.is_some()
            && rows.iter().any(|row| row.memory.session == memory.session)
    };
    let surroundings = others.into_iter().filter(|row| is_around(&row.memory)).collect();
    let vocabulary = tx.vocabulary(space)?;
    let space = tx.space(space)?.ok_or_else(Error::space_gone)?;
    Ok(Reading { space, policy, jobs, rows, surroundings, vocabulary })
}

/// Runs a policy's work, and records what it used on `slots` whether or not it succeeds.
pub(crate) fn metered<T>(
    engine: &Engine,
    space: &SpaceRow,
    policy: &dyn MemoryPolicy,
    slots: impl Iterator<Item = Slot> + Clone,
    work: impl FnOnce(&mut Meter) -> Result<T>,
) -> Result<T> {
    let midnight = Timestamp::start_of_today(&space.zone)?.unix_micros();
    let today = engine.store.read(|tx| tx.usage_since(space.id, midnight))?;
    let mut meter =
        Meter { tokens_before: today.input_tokens + today.output_tokens, ..Meter::default() };
    let result = crate::sync::catching_panics(|| work(&mut meter));
    if meter.usage != Default::default() {
        let slots = slots.clone().min().zip(slots.max()).map(|(first, last)| first..=last);
        (engine.store).write(space.id, |tx, _| {
            tx.record_usage(space.id, policy.name(), slots, meter.usage)
        })?;
    }
    result
}
