//! Ingesting a stream, a batch to a transaction.

use super::admit::{self, Occurrences};
use super::{Arrival, Ingest, record};
use crate::engine::Engine;
use crate::store::NewRow;
use crate::text::JsonSize;
use crate::{Cause, Error, Imported, NewMemory, Remembered, Result, Space, SpaceName};

/// Large enough that a commit's cost disappears, and small enough that others get their turn.
const BATCH_MEMORIES: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
enum ImportMode {
    Store,
    /// Count, and change nothing.
    Preview,
}

impl Space {
    /// Stores a stream of memories, in batches. Importing the same stream again adds nothing.
    ///
    /// Each memory comes with a place of the caller's choosing, such as a line number. One that
    /// can't be stored, or that the guard blocks, goes to `on_skip` with its place, and the import goes on.
    pub fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        import(self, ImportMode::Store, memories, on_skip)
    }

    /// Counts what [`Self::import`] would do, and changes nothing.
    pub fn preview_import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        import(self, ImportMode::Preview, memories, on_skip)
    }
}

fn import<P>(
    space: &Space,
    mode: ImportMode,
    memories: impl IntoIterator<Item = (P, NewMemory)>,
    on_skip: impl FnMut(P, Error),
) -> Result<Imported> {
    let mut import = Import {
        engine: &space.engine.with_cause(Cause::Import),
        name: &space.name,
        mode,
        on_skip,
        ingest: None,
        occurrences: Occurrences::default(),
        batch: Vec::new(),
        bytes: 0,
        counts: Imported::default(),
    };
    (memories.into_iter().try_for_each(|(place, new)| import.take(place, new)))
        .and_then(|()| import.commit())
        .map_err(|error| match import.counts.stored {
            stored @ 1.. if mode == ImportMode::Store => {
                error.with_context(format!("stopped after storing {stored} memories"))
            }
            _ => error,
        })?;
    if let (Some(ingest), ImportMode::Store) = (import.ingest, mode) {
        import.counts.add_facts(ingest.finish().iter().map(|(_, fact)| fact));
    }
    Ok(import.counts)
}

struct Import<'a, P, F> {
    engine: &'a Engine,
    name: &'a SpaceName,
    mode: ImportMode,
    on_skip: F,
    /// Set by the first memory that is fit to store.
    ingest: Option<Ingest<'a>>,
    occurrences: Occurrences,
    batch: Vec<(P, NewRow)>,
    bytes: usize,
    counts: Imported,
}

impl<P, F: FnMut(P, Error)> Import<'_, P, F> {
    fn take(&mut self, place: P, new: NewMemory) -> Result<()> {
        let new = match admit::admit_if_any(self.engine, new) {
            Ok(Some(new)) => new,
            Ok(None) => return Ok(()),
            Err(error) => {
                self.skip(place, error);
                return Ok(());
            }
        };
        let ingest = match &mut self.ingest {
            Some(ingest) => ingest,
            none => {
                let space = match self.mode {
                    ImportMode::Store => self.engine.space_for_writing(self.name)?,
                    ImportMode::Preview => self.engine.space_as_it_would_be(self.name)?,
                };
                none.insert(Ingest::new(self.engine, space))
            }
        };
        let space = &ingest.space;
        match admit::stamp(new, space, self.engine.writer(), Some(&mut self.occurrences)) {
            Ok(row) => {
                let labels = (&row.memory.tags, &row.memory.metadata, &row.memory.tool_calls);
                self.bytes += row.memory.text.len() + JsonSize::of_value(&labels).parsed_bytes();
                self.batch.push((place, row));
            }
            Err(error) => self.skip(place, error),
        }
        let is_full = self.batch.len() >= BATCH_MEMORIES || self.bytes >= BATCH_BYTES;
        if is_full { self.commit() } else { Ok(()) }
    }

    /// What is known is passed over before the guard, so an interrupted import soon gets back to
    /// where it stopped.
    fn commit(&mut self) -> Result<()> {
        let batch = std::mem::take(&mut self.batch);
        let Some(mut ingest) = self.ingest.take_if(|_| !batch.is_empty()) else { return Ok(()) };
        let keys: Vec<_> = batch.iter().filter_map(|(_, row)| row.ref_key).collect();
        let known = self.engine.store.read(|tx| tx.known_refs(ingest.space.id, &keys))?;
        let mut places = Vec::new();
        let mut rows = Vec::new();
        for (place, row) in batch {
            if let Some(&known) = row.ref_key.and_then(|key| known.get(&key)) {
                ingest.adopt(known);
                self.settle(place, record::outcome_of_known(&row, known));
            } else {
                places.push(place);
                rows.push(row);
            }
        }
        ingest.screen(&mut rows, Arrival::InBulk)?;
        let outcomes = if self.mode == ImportMode::Preview || rows.is_empty() {
            ingest.take_out_forgotten(&mut rows)?;
            self.engine.store.read(|tx| Ok(record::sort(tx, &ingest.space, &rows)?.outcomes))?
        } else {
            ingest.record(&mut rows, record::store_unknown)?
        };
        self.ingest = Some(ingest);
        self.bytes = 0;
        places.into_iter().zip(outcomes).for_each(|(place, outcome)| self.settle(place, outcome));
        Ok(())
    }

    fn settle(&mut self, place: P, outcome: Result<Remembered>) {
        if let Ok(outcome) = &outcome {
            self.counts.count(outcome);
        }
        match outcome {
            Ok(outcome) if outcome.id.is_none() && !outcome.findings.is_empty() => {
                (self.on_skip)(place, Error::blocked(&outcome.findings));
            }
            Ok(_) if self.mode == ImportMode::Preview => {}
            Ok(outcome) => record::report_findings(self.engine, outcome),
            Err(error) => self.skip(place, error),
        }
    }

    fn skip(&mut self, place: P, error: Error) {
        self.counts.skipped += 1;
        (self.on_skip)(place, error);
    }
}
