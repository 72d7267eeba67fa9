//! The write pipeline: admit and record on the call, then the jobs that follow.

mod admit;
mod edit;
mod forget;
mod import;
mod jobs;
mod record;
mod reindex;

pub(crate) use self::edit::edit;
pub(crate) use self::forget::forget;
pub(crate) use self::import::import;
use self::jobs::Scope;
pub(crate) use self::reindex::reindex;
use crate::engine::Engine;
use crate::index_cache::packing;
use crate::store::{Reason, SpaceRow};
use crate::{Event, NewMemory, Remembered, Result, SpaceName, Status, Worked, Zone};

pub(crate) fn remember(engine: &Engine, name: &SpaceName, new: NewMemory) -> Result<Remembered> {
    admit::validate(&new, &engine.options.limits)?;
    let mut space = engine.space_for_writing(name)?;
    let row = admit::stamp(new, &space, None)?;
    let outcome = record::record(engine, &mut space, &[row])?.swap_remove(0)?;
    let is_new = outcome.status == Status::Stored;
    let scope = if is_new { Scope::Since(space.last_change) } else { Scope::Spare };
    follow_up(engine, &space, scope);
    Ok(outcome)
}

pub(crate) fn work(engine: &Engine, name: &SpaceName) -> Result<Worked> {
    let Some(space) = engine.find_space(name)? else { return Ok(Worked::default()) };
    engine.models.agree_with(&space)?;
    let worked = jobs::run(engine, &space, Scope::All);
    pack(engine, &space);
    worked
}

pub(crate) fn set_zone(engine: &Engine, name: &SpaceName, zone: Zone) -> Result<()> {
    engine.store.write(engine.space_for_writing(name)?.id, |tx, space| {
        space.zone = zone;
        tx.log(space, Reason::ZoneSet, &[])
    })
}

/// What follows a commit. The write stands whatever happens here, so failures are only told.
fn follow_up(engine: &Engine, space: &SpaceRow, scope: Scope) {
    if engine.options.wait_for_jobs
        && let Err(error) = jobs::run(engine, space, scope)
    {
        engine.tell(Event::WorkPostponed(error));
    }
    pack(engine, space);
}

fn pack(engine: &Engine, space: &SpaceRow) {
    if let Err(error) = packing::pack_missing(&engine.store, space.id) {
        engine.tell(Event::WorkPostponed(error));
    }
}
