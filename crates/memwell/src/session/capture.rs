//! Turns from a host that gives them no ids, and may report each more than once.

use crate::engine::Engine;
use crate::store::{Digest, KnownRef, NewRow, SpaceRow, Tx};
use crate::write::admit::{self, Occurrences};
use crate::write::relayed::{key_of, words_of};
use crate::write::{self, Scope, record, screen};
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
    let space = engine.space_for_writing(name)?;
    let (mut rows, mut words) = (Vec::new(), Vec::new());
    for turn in turns {
        // As it was said, so that it is the same turn under any policy.
        words.push(words_of(&space, &turn));
        let mut row = admit::stamp(turn, &space, engine.writer(), None)?;
        screen::memory(engine.options.guard.screen_of(&row.memory), &space, &mut row.memory)?;
        rows.push(row);
    }
    let (outcomes, space, first) = engine.store.write(space.id, |tx, space| {
        let (mut seen, first) = (Occurrences::default(), space.last_change + 1);
        for (row, words) in rows.iter_mut().zip(words) {
            let occurrence = match is_latest {
                true => latest_occurrence(tx, space, row, &words)?,
                false => seen.count(&words),
            };
            row.ref_key = Some(key_of(space, &words, occurrence));
        }
        let (outcomes, _) = record::insert_unknown(tx, space, &engine.options, &rows)?;
        Ok((outcomes, space.clone(), first))
    })?;
    for outcome in outcomes {
        let outcome = outcome?;
        counts.count(&outcome);
        record::tell_of_findings(engine, outcome);
    }
    counts.add_facts(write::follow_up(engine, &space, Scope::Since(first)).outcomes());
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
