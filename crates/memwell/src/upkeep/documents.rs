//! Importing a document in the place of its last version. The passages that it replaces are held,
//! so that a rollback can bring them back.

use foldhash::{HashMap, HashSet};

use super::erasure::erase;
use super::holding::{bring_back, slots_of, take_out};
use crate::engine::Engine;
use crate::ingest::summary::Topic;
use crate::ingest::{Ingest, document};
use crate::ledger::carry_over::{carry_over, origin_of};
use crate::policy::Purpose;
use crate::store::{Digest, Job, KnownRef, MemoryRow, NewRow, Task};
use crate::types::Slot;
use crate::types::error::quoted;
use crate::unit_of_work::{UnitOfWork, is_blocked, is_read_by, screening};
use crate::{
    Cause, ChangeAction, Error, ErrorDetail, Event, Hold, Imported, Memory, NewDocument,
    Remembered, Result, Space, Status, Trust,
};

impl Space {
    /// Stores a document as passages, in the place of those that its location had.
    pub fn import_document(&self, document: NewDocument) -> Result<Imported> {
        let engine = &self.engine.with_cause(Cause::Import);
        document::validate(&document, &engine.options.limits)?;
        let space = match document.dry_run {
            true => engine.space_as_it_would_be(&self.name)?,
            false => engine.space_for_writing(&self.name)?,
        };
        let document =
            NewDocument { trust: Some(engine.trust(document.trust, Trust::User)), ..document };
        let key = document::key_of(&space, &document, engine.writer())?;
        let mut rows = document::passages(engine, &document, key, &space)?;
        let mut ingest = Ingest::new(engine, space);
        if document.dry_run {
            ingest.take_out_forgotten(&mut rows)?;
            if ingest.space.last_change > 0 {
                let replace = |work: &mut UnitOfWork| replace(work, &document, key, &rows);
                return engine.write_or_dry_run(ingest.space.id, true, replace);
            }
            let mut counts = Imported::default();
            rows.iter().for_each(|row| counts.count(&Remembered::of(&row.memory)));
            return Ok(counts);
        }
        let mut counts =
            ingest.record(&mut rows, |work, rows| replace(work, &document, key, rows))?;
        if counts.removed > 0 {
            engine.await_wipe()?;
        }
        counts.add_facts(ingest.finish().iter().map(|(_, fact)| fact));
        Ok(counts)
    }
}

/// How a new version's passages stand to the stored ones.
#[derive(Default)]
struct PassageDiff<'a> {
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

fn replace(
    work: &mut UnitOfWork,
    document: &NewDocument,
    key: Digest,
    rows: &[NewRow],
) -> Result<Imported> {
    let policy = &*work.engine.options.policy;
    let trust = document.trust.unwrap_or(Trust::User);
    let mut stored = work.tx.passages_of(work.space.id, &key)?;
    stored.sort_by_key(|row| row.slot);
    check_trust(work.engine, document, &stored)?;
    let mut counts = Imported::default();
    let PassageDiff { fresh, blocked, kept, mut moved, in_the_way, waiting, has_rolled_back } =
        compare(work, rows, &stored, &mut counts)?;
    moved.sort_by_key(|(slot, _)| *slot);
    for (slot, place) in &moved {
        work.tx.move_passage(work.space.id, *slot, place)?;
    }
    work.log_any(ChangeAction::Moved, &Vec::from_iter(moved.iter().map(|(slot, _)| *slot)))?;
    work.log_blocked(&blocked)?;

    let speaker = rows.first().and_then(|row| row.memory.speaker.as_deref());
    let has_same_origin = |old: &Memory| origin_of(old) == (trust, speaker);
    // Whoever empties their own document asks for it to go, with its earlier versions.
    let is_own = |row: &MemoryRow| row.memory.writer.person() == work.engine.writer().person();
    let is_pending = screening::is_pending(work.space, work.engine.writer(), trust)?;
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
        return Ok(counts);
    }

    work.tx.free_refs(work.space.id, &in_the_way)?;
    bring_back(work, &mut reinstated, ChangeAction::Reinstated)?;
    let first = work.space.next_slot;
    let anchor = if fresh.is_empty() { kept.iter().min().copied() } else { Some(first) };
    if let Some(slot) = anchor.filter(|_| rows.iter().any(|row| is_read_by(policy, &row.memory))) {
        work.tx
            .queue_jobs(work.space, &[Job::new(Task::Summarise, Some(policy.name()), slot, 0)])?;
    }
    work.insert(&fresh)?;
    // Under another trust or author nothing carries over.
    if !outdated.is_empty() && outdated.iter().all(|row| has_same_origin(&row.memory)) {
        let new = (first..).zip(fresh.iter().map(|row| &row.memory));
        let new = new.chain(reinstated.iter().map(|row| (row.slot, &row.memory)));
        let new: Vec<_> = new.filter(|(_, new)| new.held.is_none()).collect();
        carry_over(work, &Vec::from_iter(&outdated), &new)?;
    }
    let topic = Topic::new(work.space, Purpose::Document, key, []);
    let summaries = work.tx.summaries_of(work.space.id, &[topic.key])?.into_iter();
    let gone: Vec<Slot> = summaries.map(|summary| summary.slot).chain(slots_of(&dropped)).collect();
    erase(work, &gone, &[])?;
    take_out(work, &mut outdated, Hold::Replaced)?;
    Ok(counts)
}

fn check_trust(engine: &Engine, document: &NewDocument, stored: &[MemoryRow]) -> Result<()> {
    let trust = document.trust.unwrap_or(Trust::User);
    let most = if document.force { engine.trust(None, Trust::Owner) } else { trust };
    let present = stored.iter().filter(|row| row.memory.held != Some(Hold::Replaced));
    let Some(old) = present.map(|row| row.memory.trust).find(|&old| most < old) else {
        return Ok(());
    };
    let name = quoted(&document.location);
    let message = format!("{name} is stored with the trust {old}, which {trust} can't replace");
    Err(Error::refused(message)
        .with_hint(format!("import it with the trust {old}, or force it to a lower one"))
        .with_detail(ErrorDetail::DocumentMoreTrusted))
}

fn compare<'a>(
    work: &mut UnitOfWork,
    rows: &'a [NewRow],
    stored: &[MemoryRow],
    counts: &mut Imported,
) -> Result<PassageDiff<'a>> {
    let keys: Vec<_> = rows.iter().filter_map(|row| row.ref_key).collect();
    let known = work.tx.known_refs(work.space.id, &keys)?;
    work.repeated_changes.extend(known.values().filter_map(|known| known.created_in()));
    let by_id: HashMap<_, _> = stored.iter().map(|row| (row.memory.id, row)).collect();
    let mut comparison = PassageDiff::default();
    for row in rows {
        let new = &row.memory;
        let waits = new.held.is_some() || is_blocked(new);
        let same = match row.ref_key.and_then(|key| known.get(&key)) {
            Some(KnownRef::Stored { id, .. }) => by_id.get(id).copied(),
            None if !row.is_forgotten => None,
            Some(KnownRef::Forgotten) | None => {
                counts.count(&Remembered::plain(None, Status::Blocked));
                continue;
            }
        };
        let is_replaced = same.is_some_and(|old| old.memory.held == Some(Hold::Replaced));
        let Some(MemoryRow { slot, memory: old, .. }) =
            same.filter(|old| origin_of(&old.memory) == origin_of(new) && !(is_replaced && waits))
        else {
            counts.count(&Remembered::of(new));
            if !new.findings.is_empty() {
                let Remembered { id, findings, .. } = Remembered::of(new);
                work.notify(Event::Guarded { id, findings });
            }
            comparison.in_the_way.extend(same.map(|old| old.slot));
            comparison.waiting.extend(waits.then(|| number_of(new)));
            match is_blocked(new) {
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
