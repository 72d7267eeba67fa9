//! Putting a version of a document in the place of the last one. The passages that it replaces are
//! held, so that a rollback can bring them back.

use foldhash::{HashMap, HashSet};

use super::carry_over::{carry_over, origin_of};
use crate::engine::Engine;
use crate::error::quoted;
use crate::model::Slot;
use crate::policy::Purpose;
use crate::review::holding::{bring_back, slots_of, take_out};
use crate::store::{Digest, Job, KnownRef, MemoryRow, NewRow, SpaceRow, Task, Tx};
use crate::write::summary::Topic;
use crate::write::{erase, extract, record, screen};
use crate::{
    ChangeAction, Error, Hold, Imported, Memory, NewDocument, Remembered, Result, Status, Trust,
};

/// How a new version's passages stand to the stored ones.
#[derive(Default)]
struct Comparison<'a> {
    fresh: Vec<&'a NewRow>,
    blocked: Vec<&'a Memory>,
    /// The stored passages that it has too, replaced ones included.
    kept: HashSet<Slot>,
    /// Those of them that stand elsewhere now, with their new place.
    moved: Vec<(Slot, &'a Memory)>,
    /// The stored passages that have a fresh one's words, but can't stand for it.
    in_the_way: Vec<Slot>,
    /// The numbers of its passages that have to wait for the owner.
    waiting: HashSet<Option<u32>>,
    has_rolled_back: bool,
}

/// Also says whether this is the first text that the model can't read.
pub(super) fn replace(
    tx: &mut Tx,
    space: &mut SpaceRow,
    engine: &Engine,
    (document, key): (&NewDocument, Digest),
    rows: &[NewRow],
    outcomes: &mut Vec<Remembered>,
) -> Result<(Imported, bool)> {
    let policy = &*engine.options.policy;
    let trust = document.trust.unwrap_or(Trust::User);
    let mut stored = tx.passages_of(space.id, &key)?;
    stored.sort_by_key(|row| row.slot);
    check_trust(engine, document, &stored)?;
    let mut counts = Imported::default();
    let Comparison { fresh, blocked, kept, mut moved, in_the_way, waiting, has_rolled_back } =
        compare(tx, space, rows, &stored, &mut counts, outcomes)?;
    moved.sort_by_key(|(slot, _)| *slot);
    for (slot, place) in &moved {
        tx.move_passage(space.id, *slot, place)?;
    }
    if !moved.is_empty() {
        tx.log(space, ChangeAction::Moved, &Vec::from_iter(moved.iter().map(|(slot, _)| *slot)))?;
    }
    record::log_blocked(tx, space, &blocked)?;

    let speaker = rows.first().and_then(|row| row.memory.speaker.as_deref());
    let has_same_origin = |old: &Memory| origin_of(old) == (trust, speaker);
    // Whoever empties their own document asks for it to go, with its earlier versions.
    let is_own = |row: &MemoryRow| row.memory.writer.person() == engine.writer().person();
    let is_pending = screen::is_pending(space, engine.writer(), trust)?;
    let is_deleted = rows.is_empty() && !is_pending && stored.iter().all(is_own);
    // The version that was rolled back doesn't take the earlier one's place again.
    let is_rejected = has_rolled_back && fresh.is_empty();
    let mut reinstated = Vec::new();
    let mut outdated = Vec::new();
    let mut dropped = Vec::new();
    for row in stored {
        let old = &row.memory;
        // What has to wait for the owner takes nothing away meanwhile.
        let stays = has_same_origin(old) && (is_pending || waiting.contains(&number_of(old)));
        match old.held {
            Some(Hold::Replaced) if is_deleted => dropped.push(row),
            Some(Hold::Replaced) if kept.contains(&row.slot) && !is_rejected => {
                reinstated.push(row)
            }
            Some(Hold::Replaced) => {}
            _ if kept.contains(&row.slot) => {}
            None if stays || is_rejected => {}
            None if !is_deleted => outdated.push(row),
            _ => dropped.push(row),
        }
    }
    counts.removed = (outdated.len() + dropped.len()) as u64;
    if fresh.is_empty() && reinstated.is_empty() && counts.removed == 0 {
        return Ok((counts, false));
    }

    tx.free_refs(space.id, &in_the_way)?;
    bring_back(tx, space, policy, &mut reinstated, ChangeAction::Reinstated)?;
    let first = space.next_slot;
    let anchor = if fresh.is_empty() { kept.iter().min().copied() } else { Some(first) };
    if let Some(slot) =
        anchor.filter(|_| rows.iter().any(|row| extract::reads(policy, &row.memory)))
    {
        tx.queue_jobs(space, &[Job::new(Task::Summarise, Some(policy.name()), slot, 0)])?;
    }
    let is_news = record::insert(tx, space, policy, &fresh)?;
    // Under another trust or author nothing carries over.
    if !outdated.is_empty() && outdated.iter().all(|row| has_same_origin(&row.memory)) {
        let new = (first..).zip(fresh.iter().map(|row| &row.memory));
        let new = new.chain(reinstated.iter().map(|row| (row.slot, &row.memory)));
        let new: Vec<_> = new.filter(|(_, new)| new.held.is_none()).collect();
        carry_over(tx, space, &Vec::from_iter(&outdated), &new)?;
    }
    let topic = Topic::new(space, Purpose::Document, key, []);
    let summaries =
        tx.summaries(space.id)?.into_iter().filter(|summary| summary.topic == topic.key);
    let gone: Vec<Slot> = summaries.map(|summary| summary.slot).chain(slots_of(&dropped)).collect();
    if !gone.is_empty() {
        erase(tx, space, &gone, &[])?;
    }
    take_out(tx, space, policy, &mut outdated, Hold::Replaced)?;
    Ok((counts, is_news))
}

fn check_trust(engine: &Engine, document: &NewDocument, stored: &[MemoryRow]) -> Result<()> {
    let trust = document.trust.unwrap_or(Trust::User);
    let most = if document.force { engine.trust(None, Trust::Owner) } else { trust };
    let present = stored.iter().filter(|row| row.memory.held != Some(Hold::Replaced));
    let Some(old) = present.map(|row| row.memory.trust).find(|&old| most < old) else {
        return Ok(());
    };
    let name = quoted(&document.location);
    Err(Error::refused(format!(
        "{name} is stored with the trust {old}, which {trust} can't replace"
    ))
    .with_hint(format!("import it with the trust {old}, or lower that with --force")))
}

fn compare<'a>(
    tx: &mut Tx,
    space: &SpaceRow,
    rows: &'a [NewRow],
    stored: &[MemoryRow],
    counts: &mut Imported,
    outcomes: &mut Vec<Remembered>,
) -> Result<Comparison<'a>> {
    let known =
        tx.known_refs(space.id, &rows.iter().filter_map(|row| row.ref_key).collect::<Vec<_>>())?;
    let by_id: HashMap<_, _> = stored.iter().map(|row| (row.memory.id, row)).collect();
    let mut comparison = Comparison::default();
    for row in rows {
        let new = &row.memory;
        let waits = new.held.is_some() || record::is_blocked(new);
        let same = match row.ref_key.and_then(|key| known.get(&key)) {
            Some(KnownRef::Forgotten) => {
                counts.count(&Remembered::plain(None, Status::Blocked));
                continue;
            }
            Some(KnownRef::Stored { id, .. }) => by_id.get(id).copied(),
            None if row.is_forgotten => {
                counts.count(&Remembered::plain(None, Status::Blocked));
                continue;
            }
            None => None,
        };
        let is_replaced = same.is_some_and(|old| old.memory.held == Some(Hold::Replaced));
        let Some(MemoryRow { slot, memory: old, .. }) =
            same.filter(|old| origin_of(&old.memory) == origin_of(new) && !(is_replaced && waits))
        else {
            counts.count(&Remembered::of(new));
            outcomes.push(Remembered::of(new));
            comparison.in_the_way.extend(same.map(|old| old.slot));
            comparison.waiting.extend(waits.then(|| number_of(new)));
            match record::is_blocked(new) {
                true => comparison.blocked.push(new),
                false => comparison.fresh.push(row),
            }
            continue;
        };
        match is_replaced {
            true => counts.count(&Remembered::of(new)),
            false => counts.duplicate += 1,
        }
        comparison.kept.insert(*slot);
        comparison.has_rolled_back |= old.held == Some(Hold::RolledBack);
        comparison.waiting.extend((old.held.is_some() && !is_replaced).then(|| number_of(new)));
        if (&old.place, &old.source) != (&new.place, &new.source) {
            comparison.moved.push((*slot, new));
        }
    }
    Ok(comparison)
}

fn number_of(passage: &Memory) -> Option<u32> {
    passage.place.as_ref().map(|place| place.number)
}
