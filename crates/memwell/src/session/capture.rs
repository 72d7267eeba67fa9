//! Turns from a host that gives them no ids, and may report each more than once.
//!
//! A turn is known by its session, role and words, and by how often those have come up.

use foldhash::HashMap;

use crate::context::without_contexts;
use crate::engine::Engine;
use crate::store::{Digest, KnownRef, NewRow, SpaceRow, Tx};
use crate::write::{self, Scope, admit, record, screen};
use crate::{Capture, Error, Imported, NewMemory, Remembered, Result, SpaceName, Status};

const CUT: &str = "\n[cut: over the limit of a memory's size]";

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
        let mut row = admit::stamp(turn, &space, engine.writer(), None)?;
        // As it was said, so that it is the same turn under any policy.
        words.push(words_of(&space, &row));
        screen::memory(engine.options.guard.screen_of(&row.memory), &space, &mut row.memory)?;
        rows.push(row);
    }
    let (outcomes, space, first) = engine.store.write(space.id, |tx, space| {
        let (mut seen, first) = (HashMap::<Digest, u32>::default(), space.last_change + 1);
        for (row, words) in rows.iter_mut().zip(words) {
            let occurrence = match is_latest {
                true => latest_occurrence(tx, space, row, &words)?,
                false => *seen.entry(words).and_modify(|count| *count += 1).or_insert(1),
            };
            row.ref_key = Some(key_of(space, &words, occurrence));
        }
        let (outcomes, _) = record::insert_unknown(tx, space, &*engine.options.policy, &rows)?;
        Ok((outcomes, space.clone(), first))
    })?;
    for outcome in outcomes {
        // Another writer has reported the same turn of the same session.
        let outcome = outcome.unwrap_or_else(|_| Remembered::plain(None, Status::Duplicate));
        counts.count(&outcome);
        record::tell_of_findings(engine, outcome);
    }
    counts.add_facts(write::follow_up(engine, &space, Scope::Since(first)).outcomes());
    Ok(counts)
}

/// A host can't send a turn again in a better form, so one that can't be stored as it is gets
/// mended. `None` if nothing is left of it.
fn admitted(engine: &Engine, mut turn: NewMemory) -> Result<Option<NewMemory>> {
    if turn.session.is_none() || turn.reference.is_some() {
        return Err(Error::invalid("a captured turn needs a session, and has no ref")
            .with_hint("remember or import a message that has a ref of its own"));
    }
    let limits = &engine.options.limits;
    let mend = |text: &mut String, limit: usize| {
        *text = without_contexts(text).trim().replace('\0', "\u{FFFD}");
        if text.len() > limit {
            text.truncate(text.floor_char_boundary(limit.saturating_sub(CUT.len())));
            text.push_str(CUT);
        }
    };
    mend(&mut turn.text, limits.text_bytes);
    let share = limits.text_bytes / turn.tool_calls.len().max(1);
    turn.tool_calls.iter_mut().for_each(|call| mend(&mut call.arguments, share));
    if turn.text.is_empty() && !turn.is_tool_use() {
        return Ok(None);
    }
    admit::admit(engine, turn).map(Some)
}

/// Stored keys and tombstones depend on this.
fn words_of(space: &SpaceRow, NewRow { memory, .. }: &NewRow) -> Digest {
    let session = memory.session.as_deref().unwrap_or_default();
    let calls = memory.tool_calls.iter().map(|call| &call.id).chain(&memory.tool_call_id);
    let parts = [session, memory.role.as_str(), &memory.text].into_iter();
    let parts: Vec<_> = parts.chain(calls.map(String::as_str)).map(str::as_bytes).collect();
    admit::digest(space, &parts)
}

fn key_of(space: &SpaceRow, words: &Digest, occurrence: u32) -> Digest {
    admit::digest(space, &[b"captured", words, &occurrence.to_le_bytes()])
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
