//! The write pipeline: admit, screen and record on the call; extract, reconcile and commit in the jobs
//! that follow.

pub(crate) mod admit;
pub(crate) mod archive;
mod commit;
pub(crate) mod document;
mod edit;
pub(crate) mod embed;
pub(crate) mod entities;
mod erase;
pub(crate) mod extract;
pub(crate) mod facts;
pub(crate) mod forgotten;
mod import;
pub(crate) mod ingest;
mod jobs;
pub(crate) mod rebuild;
mod reconcile;
pub(crate) mod record;
mod reindex;
pub(crate) mod relayed;
mod revision;
pub(crate) mod screen;
mod sourced_facts;
mod statement;
pub(crate) mod stating;
pub(crate) mod summary;
pub(crate) mod waiting;

pub(crate) use self::edit::{edit, replace};
pub(crate) use self::erase::{
    Erased, doomed, doomed_assertions, erase, erase_copies, erase_derived,
};
pub(crate) use self::extract::metered;
pub(crate) use self::import::{Purpose as ImportPurpose, import};
use self::ingest::{Arrival, Ingest};
use self::jobs::Done;
pub(crate) use self::jobs::Scope;
pub(crate) use self::reindex::{reindex, reset_index};
pub(crate) use self::revision::Revision;
use crate::engine::Engine;
use crate::index_cache::packing;
use crate::store::{SpaceRow, Tx};
use crate::{
    ChangeAction, Error, Event, NewMemory, Options, Remembered, Result, SpaceName, Worked, Zone,
    session,
};

const MOST_AT_ONCE: usize = 1000;

pub(crate) fn remember(engine: &Engine, name: &SpaceName, new: NewMemory) -> Result<Remembered> {
    Ok(remember_all(engine, name, vec![new])?.swap_remove(0))
}

/// One transaction. A fault in any of them stores none.
pub(crate) fn remember_all(
    engine: &Engine,
    name: &SpaceName,
    memories: Vec<NewMemory>,
) -> Result<Vec<Remembered>> {
    let count = memories.len();
    if count > MOST_AT_ONCE {
        return Err(Error::invalid(format!(
            "{count} memories are over the limit of {MOST_AT_ONCE}"
        ))
        .with_hint("write them in several batches, or import them"));
    }
    let at = |number: usize| {
        move |error: Error| {
            if count > 1 { error.with_context(format!("memory {number}")) } else { error }
        }
    };
    let admitted = (1..).zip(memories).map(|(n, new)| admit::admit(engine, new).map_err(at(n)));
    let admitted = admitted.collect::<Result<Vec<_>>>()?;
    if admitted.is_empty() {
        return Ok(Vec::new());
    }
    let mut ingest = Ingest::new(engine, engine.space_for_writing(name)?);
    let mut rows = Vec::new();
    for (number, new) in (1..).zip(admitted) {
        rows.push(admit::stamp(new, &ingest.space, engine.writer(), None).map_err(at(number))?);
    }
    ingest.screen(&mut rows, Arrival::Singly)?;
    let all_or_none = |outcomes: Vec<Result<Remembered>>| -> Result<Vec<_>> {
        (1..).zip(outcomes).map(|(number, outcome)| outcome.map_err(at(number))).collect()
    };
    let mut outcomes = ingest.record(&mut rows, |_, _, _| Ok(()), all_or_none)?;
    for (source, fact) in ingest.finish() {
        if let Some(outcome) = outcomes.iter_mut().find(|outcome| outcome.id == Some(source)) {
            outcome.facts.push(fact);
        }
    }
    Ok(outcomes)
}

pub(crate) fn work(engine: &Engine, name: &SpaceName, scope: Scope) -> Result<Worked> {
    let Some(space) = engine.find_space(name)? else { return Ok(Worked::default()) };
    engine.models.agree_with(&space)?;
    session::erase_expired(engine, &space)?;
    let mut done = Done::default();
    let result = jobs::run(engine, &space, scope, &mut done);
    pack(engine, &space);
    result.map(|()| done.worked)
}

pub(crate) fn take_over_jobs(engine: &Engine, name: &SpaceName) -> Result<()> {
    let Some(space) = engine.find_space(name)? else { return Ok(()) };
    engine
        .store
        .write(space.id, |tx, space| tx.hand_over_jobs(space.id, engine.options.policy.name()))
}

pub(crate) fn set_zone(engine: &Engine, name: &SpaceName, zone: Zone) -> Result<()> {
    engine.store.write(engine.space_for_writing(name)?.id, |tx, space| {
        space.zone = zone;
        tx.log(space, ChangeAction::ZoneSet, &[])
    })
}

pub(crate) fn set_shared(engine: &Engine, name: &SpaceName, is_shared: bool) -> Result<()> {
    engine.store.write(engine.space_for_writing(name)?.id, |tx, space| {
        space.is_shared = is_shared;
        tx.log(space, if is_shared { ChangeAction::Shared } else { ChangeAction::Unshared }, &[])
    })
}

/// Runs a write, and logs it if the guard refuses. The refusal has rolled back all else.
pub(crate) fn guarded<T>(
    engine: &Engine,
    name: &SpaceName,
    write: impl FnOnce(&Engine) -> Result<T>,
) -> Result<T> {
    write(engine).or_else(|error| {
        if !error.blocked_by.is_empty()
            && let Some(space) = engine.find_space(name)?
        {
            let detectors = error.blocked_by.iter().copied();
            engine.store.write(space.id, |tx, space| {
                tx.log_with(space, ChangeAction::Blocked, &[], detectors)
            })?;
        }
        Err(error)
    })
}

/// Commits the revision that `body` makes, and embeds the facts that it opens.
fn revise<T>(
    engine: &Engine,
    space: &SpaceRow,
    body: impl FnOnce(&mut Tx, &mut SpaceRow) -> Result<(T, Revision)>,
) -> Result<T> {
    let (reply, space, change) = engine.store.write(space.id, |tx, space| {
        let change = space.last_change + 1;
        let (reply, revision) = body(tx, space)?;
        revision.commit(tx, space)?;
        Ok((reply, space.clone(), change))
    })?;
    follow_up(engine, &space, Scope::Since(change));
    Ok(reply)
}

/// What follows a commit. The write stands whatever happens here, so failures are only told.
pub(crate) fn follow_up(engine: &Engine, space: &SpaceRow, scope: Scope) -> Done {
    let mut done = Done::default();
    let Options { wait_for_jobs, responsive, .. } = engine.options;
    let (waits, is_brief) =
        engine.waits.map_or((wait_for_jobs, responsive), |waits| (waits, false));
    let result = match (waits, is_brief) {
        (true, false) => jobs::run(engine, space, scope, &mut done),
        (true, true) if engine.models.is_at_hand(&space.model) => {
            embed::run_own(engine, space, scope).map(drop)
        }
        _ => Ok(()),
    };
    if let Err(error) = result {
        engine.tell(Event::WorkPostponed(error));
    }
    pack(engine, space);
    done
}

pub(crate) fn pack(engine: &Engine, space: &SpaceRow) {
    if let Err(error) = packing::pack_missing(&engine.store, space.id) {
        engine.tell(Event::WorkPostponed(error));
    }
}
