//! Putting a version of a document in the place of the last one.

use foldhash::{HashMap, HashSet};

use super::carry_over::carry_over;
use crate::engine::Engine;
use crate::error::quoted;
use crate::model::Slot;
use crate::policy::Purpose;
use crate::store::{Digest, Job, KnownRef, MemoryRow, NewRow, SpaceRow, Task, Tx};
use crate::write::summary::Topic;
use crate::write::{erase, extract, record, screen};
use crate::{
    ChangeAction, Error, Imported, Memory, NewDocument, Remembered, Result, Status, Trust,
};

/// Also says whether this is the first text that the model can't read.
pub(super) fn replace(
    tx: &mut Tx,
    space: &mut SpaceRow,
    engine: &Engine,
    (document, key): (&NewDocument, Digest),
    rows: &[NewRow],
    outcomes: &mut Vec<Remembered>,
) -> Result<(Imported, bool)> {
    let (stored, policy) = (tx.passages_of(space.id, &key)?, &*engine.options.policy);
    let trust = document.trust.unwrap_or(Trust::User);
    let most = if document.force { engine.trust(None, Trust::Owner) } else { trust };
    if let Some(old) = stored.iter().map(|row| row.memory.trust).find(|&old| most < old) {
        let name = quoted(&document.location);
        return Err(Error::refused(format!(
            "{name} is stored with the trust {old}, which {trust} can't replace"
        ))
        .with_hint(format!("import it with the trust {old}, or lower that with --force")));
    }
    let known =
        tx.known_refs(space.id, &rows.iter().filter_map(|row| row.ref_key).collect::<Vec<_>>())?;
    let by_id: HashMap<_, _> = stored.iter().map(|row| (row.memory.id, row)).collect();
    let (mut counts, mut fresh) = (Imported::default(), Vec::new());
    let (mut kept, mut moved, mut blocked) = (HashSet::default(), Vec::new(), Vec::new());
    for row in rows {
        let old = match row.ref_key.and_then(|key| known.get(&key)) {
            Some(KnownRef::Forgotten) => {
                counts.count(&Remembered::plain(None, Status::Blocked));
                continue;
            }
            Some(KnownRef::Stored { id, .. }) => {
                by_id.get(id).filter(|old| old.memory.trust == trust)
            }
            None => None,
        };
        let Some(MemoryRow { slot, memory: old, .. }) = old else {
            counts.count(&Remembered::of(&row.memory));
            outcomes.push(Remembered::of(&row.memory));
            if record::is_blocked(&row.memory) {
                blocked.push(&row.memory)
            } else {
                fresh.push(row)
            }
            continue;
        };
        kept.insert(*slot);
        if (&old.place, &old.source) != (&row.memory.place, &row.memory.source) {
            tx.move_passage(space.id, *slot, &row.memory)?;
            moved.push(*slot);
        }
    }
    moved.sort_unstable();
    if !moved.is_empty() {
        tx.log(space, ChangeAction::Moved, &moved)?;
    }
    let mut outdated: Vec<_> = stored.iter().filter(|row| !kept.contains(&row.slot)).collect();
    // What has to wait for the owner takes nothing away meanwhile.
    let number = |memory: &Memory| memory.place.as_ref().map(|place| place.number);
    let waiting = rows
        .iter()
        .map(|row| &row.memory)
        .filter(|new| new.held.is_some() || record::is_blocked(new));
    let is_live = |new: &&NewRow| {
        new.ref_key
            .and_then(|key| known.get(&key))
            .is_some_and(|known| matches!(known, KnownRef::Stored { held: None, .. }))
    };
    let released: HashSet<_> = rows.iter().filter(is_live).map(|row| number(&row.memory)).collect();
    let waiting: HashSet<_> =
        waiting.map(number).filter(|place| !released.contains(place)).collect();
    let is_pending = screen::is_pending(space, engine.writer(), trust)?;
    outdated.retain(|MemoryRow { memory: old, .. }| {
        old.held.is_some() || old.trust != trust || !is_pending && !waiting.contains(&number(old))
    });
    (counts.duplicate, counts.removed) = (kept.len() as u64, outdated.len() as u64);
    record::log_blocked(tx, space, &blocked)?;
    if fresh.is_empty() && outdated.is_empty() {
        return Ok((counts, false));
    }

    let slots_of = |rows: &[&MemoryRow]| rows.iter().map(|row| row.slot).collect::<Vec<_>>();
    // Under another trust nothing carries over, and the same words must make way first.
    if outdated.iter().any(|row| row.memory.trust != trust) {
        erase(tx, space, &slots_of(&std::mem::take(&mut outdated)), &[])?;
    }
    let first = space.next_slot;
    let anchor = if fresh.is_empty() { kept.iter().min().copied() } else { Some(first) };
    if let Some(slot) =
        anchor.filter(|_| rows.iter().any(|row| extract::reads(policy, &row.memory)))
    {
        tx.queue_jobs(space, &[Job::new(Task::Summarise, Some(policy.name()), slot, 0)])?;
    }
    let is_news = record::insert(tx, space, policy, &fresh)?;
    if !outdated.is_empty() {
        let fresh: Vec<_> = (first..)
            .zip(fresh.iter().map(|row| &row.memory))
            .filter(|(_, new)| new.held.is_none())
            .collect();
        carry_over(tx, space, &outdated, &fresh)?;
    }
    let topic = Topic::new(space, Purpose::Document, key, []);
    let summaries =
        tx.summaries(space.id)?.into_iter().filter(|summary| summary.topic == topic.key);
    let gone: Vec<Slot> =
        summaries.map(|summary| summary.slot).chain(slots_of(&outdated)).collect();
    if !gone.is_empty() {
        erase(tx, space, &gone, &[])?;
    }
    Ok((counts, is_news))
}
