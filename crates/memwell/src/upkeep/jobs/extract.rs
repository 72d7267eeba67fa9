//! Extract: work off the jobs in which the policy reads memories and proposes facts.

use super::{JobProgress, input, leases, read, readings, reconcile, summarise, threads};
use crate::engine::embed::Urgency;
use crate::engine::{Engine, JobScope};
use crate::policy::{Batch, Heuristic, KeepAll, MemoryPolicy};
use crate::store::{Job, MemoryRow, SpaceRow, Task};
use crate::types::SpaceId;
use crate::unit_of_work::{Committed, fit_together};
use crate::upkeep::dream;
use crate::{Event, Memory, Result, ledger, text};

/// After this many failures in a row, the cause is the policy and not the batch.
const MOST_FAILURES: usize = 3;

pub(super) fn run(
    engine: &Engine,
    space: &SpaceRow,
    scope: JobScope,
    done: &mut JobProgress,
) -> Result<()> {
    let mut waiting = engine.store.read(|tx| tx.policy_jobs(space.id))?;
    waiting.retain(|job| job.task != Task::Reread || !engine.models.are_switched_off());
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
        engine.notify(Event::Extracting { done: read, total });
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
        engine.notify(Event::Extracting { done: total, total });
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
        let may_join = job.attempts == 0 && !job.task.is_summary() && job.task != Task::Reread;
        match (batches.last_mut(), &mut sum) {
            (Some((_, batch)), Some(sum))
                if may_join && fit_together(sum, &job, policy.batch_size()) =>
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
    done: &mut JobProgress,
) -> Result<()> {
    // Rules cost less to run twice than a lease does, and only one commit takes effect.
    let jobs = match policy.name() == Heuristic.name() {
        true => jobs.to_vec(),
        false => leases::lease(engine, space, jobs)?,
    };
    let Some(first) = jobs.first() else { return Ok(()) };
    leases::holding(engine, space, &jobs, || match first.task {
        Task::Summarise => summarise::summarise(engine, space, policy, first, done),
        Task::Rebuild => {
            dream::rebuild(engine, space, first).map(|stored| done.has_stored |= stored)
        }
        _ => extract(engine, space, policy, &jobs, done),
    })
}

fn extract(
    engine: &Engine,
    space: SpaceId,
    policy: &dyn MemoryPolicy,
    jobs: &[Job],
    done: &mut JobProgress,
) -> Result<()> {
    let given = engine.store.read(|tx| input::read(tx, space, policy, jobs))?;
    let own_words = |MemoryRow { memory, .. }: &MemoryRow| {
        let mut memory =
            Memory { text: text::without_contexts(&memory.text).into(), ..memory.clone() };
        (engine.shows(&mut memory) && !memory.is_quoted_by_guard()).then_some(memory)
    };
    let shown = given.rows.iter().chain(&given.surroundings);
    let mut batch = Batch {
        memories: given.rows.iter().filter_map(own_words).collect(),
        surroundings: given.surroundings.iter().filter_map(own_words).collect(),
        ontology: given.vocabulary.ontology.clone(),
        arrival: shown.map(|row| (row.memory.id, row.slot)).collect(),
        clauses: Default::default(),
    };
    let is_rereading = jobs.iter().any(|job| job.task == Task::Reread);
    let wants_reader = read::is_wanted(engine, policy, &given.space)
        && jobs.iter().all(|job| job.task != Task::ExtractExternal);
    let load = || engine.models.load(&given.space.model)?.reader();
    let reader = match (wants_reader && !engine.models.are_switched_off()).then(load) {
        Some(Err(error)) if is_rereading => return Err(error),
        // The rules stand in until the model is there. Embedding has told of its absence.
        loaded => loaded.and_then(Result::ok),
    };
    if let Some(reader) = &reader {
        let urgency =
            if engine.options.responsive { Urgency::Background } else { Urgency::Awaited };
        batch.clauses = read::read(&**reader, &given.space.model, &batch, urgency)?;
    }
    if is_rereading {
        batch.memories.retain(|memory| batch.clauses.contains_key(&memory.id));
    }

    let mut clauses = Vec::new();
    let slots = given.rows.iter().map(|row| row.slot);
    let mut proposals = engine.metered(&given.space, policy, slots, |meter| {
        let mut claims =
            if batch.memories.is_empty() { Vec::new() } else { policy.extract(&batch, meter)? };
        if let Some(reader) = &reader {
            clauses = threads::thread(engine, &**reader, &given, &batch, &mut claims)?;
        }
        reconcile::reconcile(engine, &given, claims, meter)
    })?;
    let Committed { reply: asserted, .. } = engine.commit(space, |work| {
        let ours = input::finish(work.tx, &given, &mut proposals)?;
        if reader.is_some() {
            readings::store(work, &given, &batch, &ours, clauses, &mut proposals)?;
        } else if wants_reader {
            let unread = given.rows.iter().filter(|row| ours.contains(&row.slot));
            work.queue_rereading(0, unread.map(|row| (row.slot, &row.memory)))?;
        }
        ledger::apply_proposals(work, proposals)
    })?;
    let outcomes = || asserted.iter().map(|(_, outcome)| outcome);
    done.worked.extracted += given.rows.len() as u64;
    done.worked.facts += outcomes().filter(|outcome| outcome.opens_a_fact()).count() as u64;
    done.worked.facts_ended += outcomes().filter(|outcome| outcome.ends_a_fact()).count() as u64;
    done.has_stored |= !asserted.is_empty();
    done.asserted.extend(asserted);
    Ok(())
}
