//! Turns from a host that gives them no ids, and may report each more than once.

use super::admit::{self, Occurrences};
use super::relayed::{key_of, words_of};
use super::{Arrival, Ingest, record};
use crate::engine::Engine;
use crate::store::{Digest, KnownRef, NewRow, SpaceRow, Tx};
use crate::{Capture, Cause, Error, Imported, NewMemory, Result, Space};

impl Space {
    /// Stores turns from a host that has no ids for them, each once however often it is reported.
    /// Memwell's own contexts are taken out of them, and a text over the limit is cut.
    pub fn capture(&self, capture: Capture) -> Result<Imported> {
        let engine = &self.engine.with_cause(Cause::Capture);
        let (turns, is_latest) = match capture {
            Capture::Latest(turn) => (vec![*turn], true),
            Capture::Transcript(turns) => (turns, false),
        };
        let turns = turns.into_iter().filter_map(|turn| admitted(engine, turn).transpose());
        let turns = turns.collect::<Result<Vec<_>>>()?;
        let mut counts = Imported::default();
        if turns.is_empty() {
            return Ok(counts);
        }
        let mut ingest = Ingest::new(engine, engine.space_for_writing(&self.name)?);
        // As they were said, so that they are the same turns under any policy.
        let words: Vec<_> = turns.iter().map(|turn| words_of(&ingest.space, turn)).collect();
        let stamp = |turn| admit::stamp(turn, &ingest.space, engine.writer(), None);
        let mut rows = turns.into_iter().map(stamp).collect::<Result<Vec<_>>>()?;
        ingest.screen(&mut rows, Arrival::InBulk)?;
        let outcomes = ingest.record(&mut rows, |work, rows| {
            let mut seen = Occurrences::default();
            for (row, words) in rows.iter_mut().zip(&words) {
                let occurrence = match is_latest {
                    true => latest_occurrence(work.tx, work.space, row, words)?,
                    false => seen.count(words),
                };
                row.ref_key = Some(key_of(work.space, words, occurrence));
            }
            record::store_unknown(work, rows)
        })?;
        for outcome in outcomes {
            let outcome = outcome?;
            counts.count(&outcome);
            record::report_findings(engine, outcome);
        }
        counts.add_facts(ingest.finish().iter().map(|(_, fact)| fact));
        Ok(counts)
    }
}

fn admitted(engine: &Engine, turn: NewMemory) -> Result<Option<NewMemory>> {
    if turn.session.is_none() || turn.reference.is_some() {
        return Err(Error::invalid("a captured turn needs a session, and has no ref")
            .with_hint("remember or import a message that has a ref of its own"));
    }
    admit::admit_if_any(engine, NewMemory { relayed: true, ..turn })
}

/// That of the session's last turn, if this is it again, and otherwise the first that is free.
fn latest_occurrence(tx: &mut Tx, space: &SpaceRow, row: &NewRow, words: &Digest) -> Result<u32> {
    let last = tx.last_message(space.id, row.memory.session.as_deref().unwrap_or_default())?;
    let mut occurrence = 1;
    loop {
        let key = key_of(space, words, occurrence);
        match tx.known_refs(space.id, &[key])?.get(&key) {
            Some(KnownRef::Stored { id, .. }) if Some(*id) == last => return Ok(occurrence),
            Some(_) => occurrence += 1,
            None => return Ok(occurrence),
        }
    }
}
