//! The one way in for messages, notes and documents:
//!
//! 1. `admit` holds each to the limits, and stamps it with its id, time, trust and keys.
//! 2. `Ingest::screen` takes it through the guard.
//! 3. `Ingest::record` leaves out what was forgotten, and stores a batch in one unit of work.
//! 4. `Ingest::finish` runs the jobs of all the batches.

pub(crate) mod admit;
mod capture;
pub(crate) mod document;
pub(crate) mod forgotten;
mod import;
pub(crate) mod record;
pub(crate) mod relayed;
mod remember;
pub(crate) mod summary;

use std::collections::BTreeSet;

use crate::engine::{Engine, JobScope};
use crate::store::{KnownRef, NewRow, SpaceRow};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{Asserted, MemoryId, Result, Trust};

/// How the rows arrive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    /// Each is a write of its own, which the guard counts and compares with the writer's last ones.
    Singly,
    InBulk,
}

/// One request's way through the pipeline, in any number of batches.
pub(crate) struct Ingest<'a> {
    engine: &'a Engine,
    /// As the last batch has left it.
    pub(crate) space: SpaceRow,
    /// The changes that hold the request's memories, those stored by an earlier try included.
    changes: BTreeSet<i64>,
}

impl<'a> Ingest<'a> {
    pub(crate) fn new(engine: &'a Engine, space: SpaceRow) -> Self {
        Self { engine, space, changes: BTreeSet::new() }
    }

    /// Settles each row's trust, and takes it through the guard.
    pub(crate) fn screen(&self, rows: &mut [NewRow], arrival: Arrival) -> Result<()> {
        self.trace(rows)?;
        let guard = &self.engine.options.guard;
        rows.iter_mut().try_for_each(|NewRow { memory, .. }| match arrival {
            Arrival::Singly => screening::single(self.engine, &self.space, memory),
            Arrival::InBulk => screening::memory(guard.screen_of(memory), &self.space, memory),
        })
    }

    /// An agent's note that copies outside text is outside text, whether that is stored already or
    /// comes earlier among these rows.
    fn trace(&self, rows: &mut [NewRow]) -> Result<()> {
        let is_agents_note =
            |row: &NewRow| row.memory.kind.is_note() && row.memory.trust == Trust::Agent;
        let Some(last) = rows.iter().rposition(is_agents_note) else { return Ok(()) };
        let stored = self.engine.store.read(|tx| tx.latest_external_texts(self.space.id))?;
        let mut outside = screening::original_of(stored.iter());
        for row in &mut rows[..=last] {
            if is_agents_note(row) && outside.is_copied_in(&row.memory.text) {
                row.memory.trust = Trust::External;
            }
            if row.memory.trust == Trust::External {
                // A tool's result is often JSON.
                outside.push(&row.memory.text.replace("\\n", " "));
            }
        }
        Ok(())
    }

    /// Commits a batch, which `store` is given once the forgotten words are out of it.
    pub(crate) fn record<T>(
        &mut self,
        rows: &mut [NewRow],
        store: impl FnOnce(&mut UnitOfWork, &mut [NewRow]) -> Result<T>,
    ) -> Result<T> {
        forgotten::in_other_space(self.engine, |tx, other| forgotten::take_out(tx, other, rows))?;
        let committed = self.engine.commit(self.space.id, |work| {
            forgotten::take_out(work.tx, work.space, rows)?;
            store(work, rows)
        })?;
        self.space = committed.space;
        self.changes.extend(committed.changes.chain(committed.repeated_changes));
        Ok(committed.reply)
    }

    /// For a dry run: leaves out the forgotten words as `record` would.
    pub(crate) fn take_out_forgotten(&self, rows: &mut [NewRow]) -> Result<()> {
        forgotten::in_other_space(self.engine, |tx, other| forgotten::take_out(tx, other, rows))?;
        self.engine.store.read(|tx| forgotten::take_out(tx, &self.space, rows))
    }

    /// For a row that is passed over as known. The jobs of an interrupted import may still wait.
    pub(crate) fn adopt(&mut self, known: KnownRef) {
        self.changes.extend(known.created_in());
    }

    /// Runs the request's own jobs, and returns the facts that they drew, each with its source.
    pub(crate) fn finish(self) -> Vec<(MemoryId, Asserted)> {
        let changes = Vec::from_iter(self.changes);
        (self.engine.follow_up)(self.engine, &self.space, JobScope::Of(&changes))
    }
}
