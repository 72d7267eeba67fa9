//! Storing memories that a caller has chosen, all or none.

use super::{Arrival, Ingest, admit, record};
use crate::{Cause, Error, NewMemory, Remembered, RememberedAll, Result, Space};

const MOST_AT_ONCE: usize = 1000;

impl Space {
    /// Stores a memory. Once this returns, it is durable and every later read sees it.
    pub fn remember(&self, memory: NewMemory) -> Result<Remembered> {
        Ok(self.remember_all(vec![memory])?.results.swap_remove(0))
    }

    /// Stores up to 1,000 memories in one transaction. If one is invalid or in conflict, none is stored.
    pub fn remember_all(&self, memories: Vec<NewMemory>) -> Result<RememberedAll> {
        let engine = &self.engine.with_cause(Cause::Remember);
        let count = memories.len();
        if count > MOST_AT_ONCE {
            let message = format!("{count} memories are over the limit of {MOST_AT_ONCE}");
            return Err(
                Error::invalid(message).with_hint("write them in several batches, or import them")
            );
        }
        let at = |number: usize| {
            move |error: Error| {
                if count > 1 { error.with_context(format!("memory {number}")) } else { error }
            }
        };
        let admitted = (1..).zip(memories).map(|(n, new)| admit::admit(engine, new).map_err(at(n)));
        let admitted = admitted.collect::<Result<Vec<_>>>()?;
        if admitted.is_empty() {
            return Ok(RememberedAll { results: Vec::new() });
        }
        let mut ingest = Ingest::new(engine, engine.space_for_writing(&self.name)?);
        let mut rows = Vec::new();
        for (number, new) in (1..).zip(admitted) {
            rows.push(admit::stamp(new, &ingest.space, engine.writer(), None).map_err(at(number))?);
        }
        ingest.screen(&mut rows, Arrival::Singly)?;
        let mut outcomes: Vec<_> = ingest.record(&mut rows, |work, rows| {
            let outcomes = (1..).zip(record::store_unknown(work, rows)?);
            outcomes.map(|(number, outcome)| outcome.map_err(at(number))).collect()
        })?;
        for (source, fact) in ingest.finish() {
            if let Some(outcome) = outcomes.iter_mut().find(|outcome| outcome.id == Some(source)) {
                outcome.facts.push(fact);
            }
        }
        Ok(RememberedAll { results: outcomes })
    }
}
