//! Record: commit admitted memories together with their jobs.

use super::{embed, extract};
use crate::embed::readable_share;
use crate::engine::Engine;
use crate::error::quoted;
use crate::policy::MemoryPolicy;
use crate::store::{KnownRef, NewRow, Reason, SpaceRow, Tx};
use crate::{Error, ErrorKind, Event, Memory, MemoryId, Remembered, Result, Status};

/// Says what became of each row, and brings `space` up to the change that stored them.
pub(super) fn record<'r>(
    engine: &Engine,
    space: &mut SpaceRow,
    rows: &'r [NewRow],
) -> Result<Vec<Result<Remembered>>> {
    let keys: Vec<_> = rows.iter().filter_map(|row| row.ref_key).collect();
    let (outcomes, after, is_news) = engine.store.write(space.id, |tx, space| {
        let mut known = tx.known_refs(space.id, &keys)?;
        let mut fresh = Vec::with_capacity(rows.len());
        let outcome = |row: &'r NewRow| {
            let NewRow { memory, ref_key, content_key, .. } = row;
            let reply = |id, status| Ok(Remembered { id, status, facts: Vec::new() });
            match ref_key.and_then(|key| known.get(&key).copied()) {
                Some(KnownRef::Forgotten) => reply(None, Status::Blocked),
                Some(KnownRef::Stored { id, content_key: stored }) if stored == *content_key => {
                    reply(Some(id), Status::Duplicate)
                }
                Some(KnownRef::Stored { id, .. }) => Err(conflict(memory, id)),
                None => {
                    let stored = KnownRef::Stored { id: memory.id, content_key: *content_key };
                    known.extend(ref_key.map(|key| (key, stored)));
                    fresh.push(row);
                    reply(Some(memory.id), Status::Stored)
                }
            }
        };
        let outcomes: Vec<_> = rows.iter().map(outcome).collect();
        let is_news = !fresh.is_empty() && insert(tx, space, &*engine.options.policy, &fresh)?;
        Ok((outcomes, space.clone(), is_news))
    })?;
    *space = after;
    tell_of_script(engine, is_news);
    Ok(outcomes)
}

/// Stores the rows with their jobs. Says whether they hold the first text that the model can't read.
pub(crate) fn insert(
    tx: &mut Tx,
    space: &mut SpaceRow,
    policy: &dyn MemoryPolicy,
    rows: &[&NewRow],
) -> Result<bool> {
    let is_unreadable = |row: &&NewRow| readable_share(&row.memory.text, &space.model) < 0.5;
    let is_news =
        space.model.has_vectors() && !space.script_noticed && rows.iter().any(is_unreadable);
    space.script_noticed |= is_news;
    let slots = tx.insert_memories(space, rows)?;
    let memories = slots.clone().zip(rows.iter().map(|row| &row.memory));
    embed::queue(tx, space, memories.clone())?;
    extract::queue(tx, space, policy, memories)?;
    tx.log(space, Reason::Stored, &slots.collect::<Vec<_>>())?;
    Ok(is_news)
}

pub(super) fn tell_of_script(engine: &Engine, is_news: bool) {
    if is_news {
        engine.tell(Event::UnreadableScript);
    }
}

fn conflict(memory: &Memory, stored: MemoryId) -> Error {
    let (reference, source) = (memory.reference.as_deref().unwrap_or(""), &memory.source);
    let (reference, source) = (quoted(reference), quoted(source));
    let message =
        format!("the ref {reference} of the source {source} is stored with other content");
    Error::new(ErrorKind::Conflict, message)
        .with_hint(format!("use another ref or source, or change it with `memwell edit {stored}`"))
}
