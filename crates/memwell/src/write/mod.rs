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
mod import;
mod jobs;
pub(crate) mod rebuild;
mod reconcile;
pub(crate) mod record;
mod reindex;
mod revision;
pub(crate) mod screen;
mod statement;
pub(crate) mod stating;
pub(crate) mod summary;
pub(crate) mod waiting;

pub(crate) use self::edit::{edit, replace};
pub(crate) use self::erase::{Erased, doomed_assertions, erase, erase_copies, erase_derived};
pub(crate) use self::extract::metered;
pub(crate) use self::import::import;
use self::jobs::Done;
pub(crate) use self::jobs::Scope;
pub(crate) use self::reindex::reindex;
pub(crate) use self::revision::Revision;
use crate::engine::Engine;
use crate::index_cache::packing;
use crate::store::{SpaceRow, Tx};
use crate::{
    ChangeAction, Event, NewMemory, Remembered, Result, SpaceName, Status, Worked, Zone, session,
};

pub(crate) fn remember(engine: &Engine, name: &SpaceName, new: NewMemory) -> Result<Remembered> {
    let new = admit::admit(engine, new)?;
    let mut space = engine.space_for_writing(name)?;
    let mut row = admit::stamp(new, &space, engine.writer(), None)?;
    screen::single(engine, &space, &mut row.memory)?;
    let (mut outcomes, first) = record::record(engine, &mut space, &[row])?;
    let mut outcome = outcomes.swap_remove(0)?;
    let is_new = matches!(outcome.status, Status::Stored | Status::Redacted);
    let scope = if is_new { Scope::Since(first) } else { Scope::Spare };
    let asserted = follow_up(engine, &space, scope).asserted.into_iter();
    outcome.facts =
        asserted.filter(|(source, _)| Some(*source) == outcome.id).map(|a| a.1).collect();
    Ok(outcome)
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
    let result = match (engine.options.wait_for_jobs, engine.options.responsive, scope) {
        (true, false, _) => jobs::run(engine, space, scope, &mut done),
        (true, true, Scope::Since(first)) if engine.models.is_at_hand(&space.model) => {
            embed::drain(engine, space, first..space.last_change + 1).map(drop)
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
