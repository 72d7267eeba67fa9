//! Turns from a host that gives them no ids, and may report each more than once.

use crate::engine::Engine;
use crate::store::{Digest, KnownRef, NewRow, SpaceRow, Tx};
use crate::write::admit::{self, Occurrences};
use crate::write::ingest::{Arrival, Ingest};
use crate::write::record;
use crate::write::relayed::{key_of, words_of};
use crate::{Capture, Error, Imported, NewMemory, Result, SpaceName};

pub(crate) fn capture(engine: &Engine, name: &SpaceName, capture: Capture) -> Result<Imported> {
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
    let mut ingest = Ingest::new(engine, engine.space_for_writing(name)?);
    // As they were said, so that they are the same turns under any policy.
    let words: Vec<_> = turns.iter().map(|turn| words_of(&ingest.space, turn)).collect();
    let stamp = |turn| admit::stamp(turn, &ingest.space, engine.writer(), None);
    let mut rows = turns.into_iter().map(stamp).collect::<Result<Vec<_>>>()?;
    ingest.screen(&mut rows, Arrival::InBulk)?;
    let give_keys = |tx: &mut Tx, space: &SpaceRow, rows: &mut [NewRow]| {
        let mut seen = Occurrences::default();
        for (row, words) in rows.iter_mut().zip(&words) {
            let occurrence = if is_latest {
                latest_occurrence(tx, space, row, words)?
            } else {
                seen.count(words)
            };
            row.ref_key = Some(key_of(space, words, occurrence));
        }
        Ok(())
    };
    for outcome in ingest.record(&mut rows, give_keys, Ok)? {
        let outcome = outcome?;
        counts.count(&outcome);
        record::tell_of_findings(engine, outcome);
    }
    counts.add_facts(ingest.finish().iter().map(|(_, fact)| fact));
    Ok(counts)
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
