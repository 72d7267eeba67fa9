//! Ingest: the one path from stamped rows to stored memories, for `remember`, imports and capture.

use std::collections::BTreeSet;

use super::jobs::Scope;
use super::{follow_up, forgotten, record, screen};
use crate::engine::Engine;
use crate::store::{KnownRef, NewRow, SpaceRow, Tx};
use crate::{Asserted, Kind, MemoryId, Remembered, Result, Trust};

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
        for NewRow { memory, .. } in &mut *rows {
            match arrival {
                Arrival::Singly => screen::single(self.engine, &self.space, memory)?,
                Arrival::InBulk => screen::memory(
                    self.engine.options.guard.screen_of(memory),
                    &self.space,
                    memory,
                )?,
            }
        }
        forgotten::in_other_space(self.engine, |tx, other| forgotten::take_out(tx, other, rows))
    }

    /// An agent's note that copies outside text is outside text, whether that is stored already or
    /// comes earlier among these rows.
    fn trace(&self, rows: &mut [NewRow]) -> Result<()> {
        let is_agents_note =
            |row: &NewRow| row.memory.kind == Kind::Note && row.memory.trust == Trust::Agent;
        let Some(last) = rows.iter().rposition(is_agents_note) else { return Ok(()) };
        let stored = self.engine.store.read(|tx| tx.latest_external_texts(self.space.id))?;
        let mut outside = screen::original_of(stored.iter());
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

    /// Stores a batch in one transaction. `prepare` runs first, under the space's lock, and `settle`
    /// last, so that its error stores nothing.
    pub(crate) fn record<T>(
        &mut self,
        rows: &mut [NewRow],
        prepare: impl FnOnce(&mut Tx, &SpaceRow, &mut [NewRow]) -> Result<()>,
        settle: impl FnOnce(Vec<Result<Remembered>>) -> Result<T>,
    ) -> Result<T> {
        let engine = self.engine;
        let (settled, recorded, space) = engine.store.write(self.space.id, |tx, space| {
            prepare(tx, space, rows)?;
            forgotten::take_out(tx, space, rows)?;
            let first = space.last_change + 1;
            let mut recorded = record::insert_unknown(tx, space, &engine.options, rows)?;
            recorded.changes.extend(first..=space.last_change);
            let settled = settle(std::mem::take(&mut recorded.outcomes))?;
            Ok((settled, recorded, space.clone()))
        })?;
        self.space = space;
        self.changes.extend(recorded.changes);
        record::tell_of_script(engine, recorded.has_unreadable_script);
        Ok(settled)
    }

    /// What `record` would make of the rows.
    pub(crate) fn preview(&self, rows: &mut [NewRow]) -> Result<Vec<Result<Remembered>>> {
        self.engine.store.read(|tx| {
            forgotten::take_out(tx, &self.space, rows)?;
            Ok(record::sort(tx, &self.space, rows)?.outcomes)
        })
    }

    /// For a row that is passed over as known. The jobs of an interrupted import may still wait.
    pub(crate) fn adopt(&mut self, known: KnownRef) {
        self.changes.extend(known.created_in());
    }

    /// Runs the request's own jobs, and returns the facts that they drew, each with its source.
    pub(crate) fn finish(self) -> Vec<(MemoryId, Asserted)> {
        let changes = Vec::from_iter(self.changes);
        follow_up(self.engine, &self.space, Scope::Of(&changes)).asserted
    }
}
