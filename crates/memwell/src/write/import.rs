//! The write pipeline over a stream, a batch to a transaction.

use super::admit::{self, Occurrences};
use super::ingest::{Arrival, Ingest};
use super::record;
use crate::engine::Engine;
use crate::store::NewRow;
use crate::text::JsonSize;
use crate::{Error, Imported, NewMemory, Remembered, Result, SpaceName};

/// Large enough that a commit's cost disappears, and small enough that others get their turn.
const BATCH_MEMORIES: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Store,
    /// Count, and change nothing.
    Preview,
}

pub(crate) fn import<P>(
    engine: &Engine,
    (name, purpose): (&SpaceName, Purpose),
    memories: impl IntoIterator<Item = (P, NewMemory)>,
    on_skip: impl FnMut(P, Error),
) -> Result<Imported> {
    let mut import = Import {
        engine,
        name,
        purpose,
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
            stored @ 1.. if purpose == Purpose::Store => {
                error.with_context(format!("stopped after storing {stored} memories"))
            }
            _ => error,
        })?;
    if let (Some(ingest), Purpose::Store) = (import.ingest, purpose) {
        import.counts.add_facts(ingest.finish().iter().map(|(_, fact)| fact));
    }
    Ok(import.counts)
}

struct Import<'a, P, F> {
    engine: &'a Engine,
    name: &'a SpaceName,
    purpose: Purpose,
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
                let space = match self.purpose {
                    Purpose::Store => self.engine.space_for_writing(self.name)?,
                    Purpose::Preview => self.engine.space_as_it_would_be(self.name)?,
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
        let outcomes = if self.purpose == Purpose::Preview || rows.is_empty() {
            ingest.preview(&mut rows)?
        } else {
            ingest.record(&mut rows, |_, _, _| Ok(()), Ok)?
        };
        self.ingest = Some(ingest);
        self.bytes = 0;
        places.into_iter().zip(outcomes).for_each(|(place, outcome)| self.settle(place, outcome));
        Ok(())
    }

    fn settle(&mut self, place: P, outcome: Result<Remembered>) {
        outcome.iter().for_each(|outcome| self.counts.count(outcome));
        match outcome {
            Ok(outcome) if outcome.id.is_none() && !outcome.findings.is_empty() => {
                (self.on_skip)(place, Error::blocked(&outcome.findings));
            }
            Ok(_) if self.purpose == Purpose::Preview => {}
            Ok(outcome) => record::tell_of_findings(self.engine, outcome),
            Err(error) => self.skip(place, error),
        }
    }

    fn skip(&mut self, place: P, error: Error) {
        self.counts.skipped += 1;
        (self.on_skip)(place, error);
    }
}
