//! Running the jobs that writes have queued: embedding, extracting and summarising.

pub(crate) mod embed;
mod extract;
mod input;
mod language;
mod leases;
mod quotations;
mod read;
mod readings;
mod reconcile;
mod summarise;
mod thread_facts;
mod threads;

pub(super) use self::language::is_rereading_due;
use super::erasure::erase_expired;
use crate::engine::{Engine, JobScope};
use crate::recall::snapshot::packing;
use crate::store::SpaceRow;
use crate::{Asserted, Cause, Error, Event, MemoryId, Result, Space, SpaceName, Worked};

/// How many of others' jobs a single write takes on, so that a backlog drains without a server.
const SPARE_JOBS: usize = 2;

impl JobScope<'_> {
    /// Whether a caller waits for the jobs of this change.
    pub(super) fn covers(self, space: &SpaceRow, change: i64) -> bool {
        match self {
            Self::Nothing | Self::Spare => false,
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
struct JobProgress {
    worked: Worked,
    /// Each with its source.
    asserted: Vec<(MemoryId, Asserted)>,
    /// Facts or summaries have been stored, which want vectors in turn.
    has_stored: bool,
}

impl Space {
    /// Finishes the jobs that are waiting, those that failed before included.
    pub fn work(&self) -> Result<Worked> {
        run_jobs(&self.engine, &self.name, JobScope::All)
    }

    /// Gives this store's policy the jobs that wait for another.
    pub fn take_over_jobs(&self) -> Result<()> {
        let engine = self.as_owner(Cause::Settings, "hand over jobs")?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(()) };
        engine.write(space.id, |work| work.tx.hand_over_jobs(space.id, work.policy().name()))
    }
}

pub(super) fn run_jobs(engine: &Engine, name: &SpaceName, scope: JobScope) -> Result<Worked> {
    let Some(space) = engine.existing_space(name)? else { return Ok(Worked::default()) };
    erase_expired(engine, &space)?;
    let mut done = JobProgress::default();
    let result = run(engine, &space, scope, &mut done);
    packing::pack_missing(engine, &space);
    result.map(|()| done.worked)
}

/// What follows a commit. The write stands whatever happens here, so failures are only reported.
pub(super) fn follow_up(
    engine: &Engine,
    space: &SpaceRow,
    scope: JobScope,
) -> Vec<(MemoryId, Asserted)> {
    let mut done = JobProgress::default();
    let waits = scope != JobScope::Nothing && engine.waits.unwrap_or(engine.options.wait_for_jobs);
    let only_embeds = engine.waits.is_none() && engine.options.responsive;
    let result = match (waits, only_embeds) {
        (true, false) => run(engine, space, scope, &mut done),
        (true, true) if engine.models.is_at_hand(&space.model) => {
            embed::run_own(engine, space, scope).map(drop)
        }
        _ => Ok(()),
    };
    if let Err(error) = result {
        engine.notify(Event::WorkPostponed(error));
    }
    packing::pack_missing(engine, space);
    done.asserted
}

/// The encoder's failure doesn't hold up the policy, nor the policy's the encoder.
fn run(engine: &Engine, space: &SpaceRow, scope: JobScope, done: &mut JobProgress) -> Result<()> {
    let engine = &engine.as_memwell(Cause::Job);
    let moved = language::move_to_multilingual(engine, space).unwrap_or_else(|error| {
        engine.notify(Event::WorkPostponed(error.with_context("the English model stays for now")));
        None
    });
    // Whoever waits for their own jobs wants them done with the model that their text needs.
    let scope = if moved.is_some() && scope != JobScope::Spare { JobScope::All } else { scope };
    let space = moved.as_ref().unwrap_or(space);
    language::queue_rereading(engine, space)?;
    let embedded = embed::run(engine, space, scope).map(|worked| done.worked += worked);
    let extracted = extract::run(engine, space, scope, done);
    if embedded.is_ok() && done.has_stored {
        let now = engine.store.read(|tx| tx.space(space.id))?.ok_or_else(Error::space_gone)?;
        done.worked += embed::drain(engine, space, space.next_change()..now.next_change())?;
    }
    if let (Err(_), Err(second)) = (&embedded, &extracted) {
        engine.notify(Event::WorkPostponed(second.clone()));
    }
    embedded.and(extracted)
}
