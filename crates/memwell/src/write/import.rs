//! The write pipeline over a stream, a batch to a transaction.

use super::admit::{self, Occurrences};
use super::jobs::Scope;
use super::{follow_up, record, screen};
use crate::engine::Engine;
use crate::store::{NewRow, SpaceRow};
use crate::{Error, Imported, NewMemory, Result, SpaceName};

/// Large enough that a commit's cost disappears, and small enough that others get their turn.
const BATCH_MEMORIES: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

pub(crate) fn import<P>(
    engine: &Engine,
    name: &SpaceName,
    memories: impl IntoIterator<Item = (P, NewMemory)>,
    on_skip: impl FnMut(P, Error),
) -> Result<Imported> {
    let mut import = Import {
        engine,
        name,
        on_skip,
        space: None,
        first_change: i64::MAX,
        occurrences: Occurrences::new(),
        places: Vec::new(),
        rows: Vec::new(),
        bytes: 0,
        counts: Imported::default(),
    };
    (memories.into_iter().try_for_each(|(place, new)| import.take(place, new)))
        .and_then(|()| import.commit())
        .map_err(|error| match import.counts.stored {
            0 => error,
            stored => error.with_context(format!("stopped after storing {stored} memories")),
        })?;
    if let Some(space) = &import.space {
        // A repeated import may be taking up one that was interrupted, with its jobs.
        let is_repeated = import.counts.duplicate > 0;
        let scope = if is_repeated { Scope::All } else { Scope::Since(import.first_change) };
        import.counts.add_facts(follow_up(engine, space, scope).outcomes());
    }
    Ok(import.counts)
}

struct Import<'a, P, F> {
    engine: &'a Engine,
    name: &'a SpaceName,
    on_skip: F,
    /// Set by the first memory that is fit to store.
    space: Option<SpaceRow>,
    first_change: i64,
    occurrences: Occurrences,
    places: Vec<P>,
    rows: Vec<NewRow>,
    bytes: usize,
    counts: Imported,
}

impl<P, F: FnMut(P, Error)> Import<'_, P, F> {
    fn take(&mut self, place: P, new: NewMemory) -> Result<()> {
        let new = match admit::admit(self.engine, new) {
            Ok(new) => new,
            Err(error) => {
                self.skip(place, error);
                return Ok(());
            }
        };
        let space = match &mut self.space {
            Some(space) => space,
            none => none.insert(self.engine.space_for_writing(self.name)?),
        };
        match admit::stamp(new, space, self.engine.writer(), Some(&mut self.occurrences)) {
            Ok(mut row) => {
                screen::memory(
                    self.engine.options.guard.screen_of(&row.memory),
                    space,
                    &mut row.memory,
                )?;
                self.bytes += row.memory.text.len();
                self.places.push(place);
                self.rows.push(row);
            }
            Err(error) => self.skip(place, error),
        }
        let is_full = self.rows.len() >= BATCH_MEMORIES || self.bytes >= BATCH_BYTES;
        if is_full { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<()> {
        let Some(space) = self.space.as_mut().filter(|_| !self.rows.is_empty()) else {
            return Ok(());
        };
        let (outcomes, first) = record::record(self.engine, space, &self.rows)?;
        self.first_change = self.first_change.min(first);
        self.rows.clear();
        self.bytes = 0;
        for (place, outcome) in std::mem::take(&mut self.places).into_iter().zip(outcomes) {
            outcome.iter().for_each(|outcome| self.counts.count(outcome));
            match outcome {
                Ok(outcome) if outcome.id.is_none() && !outcome.findings.is_empty() => {
                    (self.on_skip)(place, Error::blocked(&outcome.findings));
                }
                Ok(outcome) => record::tell_of_findings(self.engine, outcome),
                Err(error) => self.skip(place, error),
            }
        }
        Ok(())
    }

    fn skip(&mut self, place: P, error: Error) {
        self.counts.skipped += 1;
        (self.on_skip)(place, error);
    }
}
