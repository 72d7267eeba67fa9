//! The one way to write. A unit of work is a transaction under its space's lock, and what follows it:
//!
//! 1. The body screens what it is given, stores it, queues its jobs, and logs its changes.
//! 2. If the guard refuses, all of that is rolled back, and the refusal is logged.
//! 3. After the commit, whatever was erased leaves the files and this process's cache.
//! 4. The caller waits for the jobs, as far as the options say, and the index is packed again.

mod queue;
mod rows;
pub(crate) mod screening;
mod waiting;

pub(crate) use self::queue::{embedding_task, extraction_task, fit_together, is_read_by};
pub(crate) use self::rows::is_blocked;
pub(crate) use self::waiting::HeldWrite;
use crate::engine::{Engine, JobScope};
use crate::policy::MemoryPolicy;
use crate::store::{SpaceRow, Tx};
use crate::types::{Slot, SpaceId};
use crate::{ChangeAction, Error, Event, Options, Result};

pub(crate) struct UnitOfWork<'a, 'tx> {
    pub(crate) engine: &'a Engine,
    pub(crate) tx: &'a mut Tx<'tx>,
    /// As the changes so far have left it.
    pub(crate) space: &'a mut SpaceRow,
    /// For the observer, once they are committed.
    events: Vec<Event>,
    /// Earlier changes that hold what it was given too. A first try may have left their jobs undone.
    pub(crate) repeated_changes: Vec<i64>,
}

/// A unit of work whose jobs haven't been run.
pub(crate) struct Committed<T> {
    pub(crate) reply: T,
    pub(crate) space: SpaceRow,
    /// The numbers of the changes that it has made.
    pub(crate) changes: std::ops::Range<i64>,
    pub(crate) repeated_changes: Vec<i64>,
    has_queued_jobs: bool,
}

impl Engine {
    /// Runs a unit of work, and then its jobs. Their failure doesn't undo it, and is only reported.
    pub(crate) fn write<T>(
        &self,
        space: SpaceId,
        body: impl FnOnce(&mut UnitOfWork) -> Result<T>,
    ) -> Result<T> {
        let Committed { reply, space, changes, has_queued_jobs, .. } = self.commit(space, body)?;
        if has_queued_jobs {
            (self.follow_up)(self, &space, JobScope::Since(changes.start));
        } else if !changes.is_empty() {
            (self.follow_up)(self, &space, JobScope::Nothing);
        }
        Ok(reply)
    }

    /// A dry run does all of it and rolls back, so what it reports is what would happen.
    pub(crate) fn write_or_dry_run<T>(
        &self,
        space: SpaceId,
        is_dry_run: bool,
        body: impl FnOnce(&mut UnitOfWork) -> Result<T>,
    ) -> Result<T> {
        match is_dry_run {
            true => self.store.write_or_dry_run(space, true, |tx, space| {
                body(&mut UnitOfWork::new(self, tx, space))
            }),
            false => self.write(space, body),
        }
    }

    /// As `write`, without the jobs: for a job's own writes, and for one batch of many.
    pub(crate) fn commit<T>(
        &self,
        space: SpaceId,
        body: impl FnOnce(&mut UnitOfWork) -> Result<T>,
    ) -> Result<Committed<T>> {
        let mut events = Vec::new();
        let mut has_erased = false;
        let committed = self.store.write(space, |tx, space| {
            let first_change = space.next_change();
            let mut work = UnitOfWork::new(self, tx, space);
            let reply = body(&mut work)?;
            events = work.events;
            let repeated_changes = work.repeated_changes;
            has_erased = tx.has_erased();
            let has_queued_jobs = tx.has_queued_jobs();
            let changes = first_change..space.next_change();
            Ok(Committed {
                reply,
                space: space.clone(),
                changes,
                repeated_changes,
                has_queued_jobs,
            })
        });
        let committed = committed.map_err(|error| self.log_if_refused(space, error))?;
        for event in events {
            self.notify(event);
        }
        if has_erased && !committed.changes.is_empty() {
            // A cache that fails to follow is dropped, which erases as well.
            _ = self.cache.follow(&self.store, &committed.space);
        }
        Ok(committed)
    }

    /// Hands the error on, after logging it if it is the guard's refusal.
    pub(crate) fn log_if_refused(&self, space: SpaceId, error: Error) -> Error {
        let findings = error.refused_findings();
        if findings.is_empty() {
            return error;
        }
        let detectors = findings.iter().map(|finding| finding.detector);
        let logged = self
            .store
            .write(space, |tx, space| tx.log_with(space, ChangeAction::Blocked, &[], detectors));
        logged.err().unwrap_or(error)
    }

    /// For a caller who has asked for an erasure. Gives other processes a moment to finish reading
    /// its bytes, and returns whether their wipe is still due.
    pub(crate) fn await_wipe(&self) -> Result<bool> {
        let is_wiped = self.store.wipe_after_waiting();
        Ok(!is_wiped.map_err(|error| error.with_context("done, but not yet erased everywhere"))?)
    }
}

impl<'a, 'tx> UnitOfWork<'a, 'tx> {
    /// `tx` must hold the space's lock.
    pub(crate) fn new(engine: &'a Engine, tx: &'a mut Tx<'tx>, space: &'a mut SpaceRow) -> Self {
        Self { engine, tx, space, events: Vec::new(), repeated_changes: Vec::new() }
    }

    pub(crate) fn options(&self) -> &'a Options {
        &self.engine.options
    }

    pub(crate) fn policy(&self) -> &'a dyn MemoryPolicy {
        &*self.engine.options.policy
    }

    /// Logs a change under the space's next number. `slots` ascend.
    pub(crate) fn log(&mut self, action: ChangeAction, slots: &[Slot]) -> Result<()> {
        self.tx.log(self.space, action, slots)
    }

    /// As `log`, unless there are no slots.
    pub(crate) fn log_any(&mut self, action: ChangeAction, slots: &[Slot]) -> Result<()> {
        if slots.is_empty() { Ok(()) } else { self.log(action, slots) }
    }

    /// Tells the observer, once the work is committed.
    pub(crate) fn notify(&mut self, event: Event) {
        self.events.push(event);
    }
}
