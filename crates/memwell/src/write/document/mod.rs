//! Documents: check, split, and commit in the place of the last version. Jobs then extract, embed
//! and summarise.

mod carry_over;

use foldhash::{HashMap, HashSet};

use self::carry_over::carry_over;
use super::admit::{self, digest};
use super::jobs::{Done, Scope};
use super::summary::{self, Topic};
use super::{erase, erase_copies, extract, follow_up, record, screen};
use crate::engine::Engine;
use crate::error::quoted;
use crate::guard::{Screen, redacted};
use crate::model::{Slot, SpaceId};
use crate::policy::{MemoryPolicy, Purpose};
use crate::store::{Digest, Job, KnownRef, MemoryRow, NewRow, SpaceRow, Task, Tx};
use crate::{
    ChangeAction, Error, Imported, Kind, Limits, Memory, NewDocument, NewMemory, Place, Remembered,
    Result, SpaceName, Status, Trust, Writer, text,
};

pub(crate) fn import(engine: &Engine, name: &SpaceName, document: NewDocument) -> Result<Imported> {
    validate(&document, &engine.options.limits)?;
    let space = match document.dry_run {
        true => engine.space_as_it_would_be(name)?,
        false => engine.space_for_writing(name)?,
    };
    let document =
        NewDocument { trust: Some(engine.trust(document.trust, Trust::User)), ..document };
    let key = key_of(&space, &document, engine.writer())?;
    let rows = passages(engine, &document, key, &space)?;
    if document.dry_run {
        return preview(engine, &space, (&document, key), &rows);
    }
    let mut outcomes = Vec::new();
    let (mut counts, after, is_news) = engine.store.write(space.id, |tx, space| {
        let first_change = space.last_change + 1;
        let (counts, is_news) = replace(tx, space, engine, (&document, key), &rows, &mut outcomes)?;
        Ok((counts, (space.clone(), first_change), is_news))
    })?;
    let (space, first_change) = after;
    record::tell_of_script(engine, is_news);
    outcomes.into_iter().for_each(|outcome| record::tell_of_findings(engine, outcome));
    if counts.removed > 0 {
        erase_copies(engine, &space)?;
    }
    // A repeated import may be taking up one that was interrupted, with its jobs.
    let scope = if counts.duplicate > 0 { Scope::All } else { Scope::Since(first_change) };
    counts.add_facts(follow_up(engine, &space, scope).outcomes());
    Ok(counts)
}

fn preview(
    engine: &Engine,
    space: &SpaceRow,
    document: (&NewDocument, Digest),
    rows: &[NewRow],
) -> Result<Imported> {
    if space.last_change == 0 {
        let mut counts = Imported::default();
        rows.iter().for_each(|row| counts.count(&Remembered::of(&row.memory)));
        return Ok(counts);
    }
    engine.store.write_or_rehearse(space.id, true, |tx, space| {
        Ok(replace(tx, space, engine, document, rows, &mut Vec::new())?.0)
    })
}

fn validate(document: &NewDocument, limits: &Limits) -> Result<()> {
    admit::validate_label("location", &document.location)?;
    document.source.as_deref().map_or(Ok(()), |source| admit::validate_label("source", source))?;
    admit::validate_labels(&document.tags, &document.metadata, limits)?;
    let bytes = document.sections.iter().map(|section| section.text.len()).sum();
    admit::within("the document", bytes, limits.document_bytes, "document_bytes")?;
    document.sections.iter().try_for_each(|section| admit::without_nul("text", &section.text))
}

/// In a shared space each writer's documents are their own, so that none replaces another's.
fn key_of(space: &SpaceRow, document: &NewDocument, writer: &Writer) -> Result<Digest> {
    let is_pending = screen::is_pending(space, writer, document.trust.unwrap_or(Trust::User))?;
    let parts =
        ["document", &document.location].into_iter().chain(is_pending.then(|| writer.person()));
    Ok(digest(space, &parts.map(str::as_bytes).collect::<Vec<_>>()))
}

/// A passage is known by its words, so one that an edit of the file leaves alone keeps its id,
/// its vectors and its facts.
fn passages(
    engine: &Engine,
    document: &NewDocument,
    document_key: Digest,
    space: &SpaceRow,
) -> Result<Vec<NewRow>> {
    const MAX_HEADING_BYTES: usize = 200;
    let guard = &engine.options.guard;
    let location = guard.without_secrets(&document.location);
    let (mut rows, mut seen) = (Vec::new(), HashMap::<&str, u32>::default());
    for section in &document.sections {
        let short =
            |heading: &String| heading[..heading.floor_char_boundary(MAX_HEADING_BYTES)].into();
        let headings: Vec<String> = section.headings.iter().map(short).collect();
        let (mut line, mut counted) = (section.line, 0);
        // A key may run over several passages, and only its start tells what it is.
        let keys = vec![document.source.as_ref().unwrap_or(&document.location).clone()];
        let mut whole = Screen::new(guard, document.trust.unwrap_or(Trust::User), keys);
        let secrets = whole.secrets(&section.text);
        for span in text::parts(&section.text) {
            let mut line_at = |end: usize| {
                let passed = section.text[std::mem::replace(&mut counted, end)..end].matches('\n');
                line = line.map(|line| line.saturating_add(passed.count() as u32));
                line
            };
            let place = Place {
                document: location.clone(),
                format: document.format,
                number: rows.len() as u32 + 1,
                headings: headings.clone(),
                page: section.page,
                lines: line_at(span.start).zip(line_at(span.end)),
            };
            let text = &section.text[span.clone()];
            let new = NewMemory {
                kind: Kind::Passage,
                at: document.at,
                trust: document.trust,
                source: Some(document.source.as_ref().unwrap_or(&document.location).clone()),
                tags: document.tags.clone(),
                metadata: document.metadata.clone(),
                ..NewMemory::new(text)
            };
            let mut row = admit::stamp(new, space, engine.writer(), None)?;
            let occurrence = seen.entry(text).and_modify(|count| *count += 1).or_insert(1);
            row.ref_key =
                Some(digest(space, &[&document_key, text.as_bytes(), &occurrence.to_le_bytes()]));
            (row.document_key, row.memory.place) = (Some(document_key), Some(Box::new(place)));
            let mut passage = guard.screen_of(&row.memory);
            let secrets = &secrets[secrets.partition_point(|secret| secret.end <= span.start)..];
            let secrets = &secrets[..secrets.partition_point(|secret| secret.start < span.end)];
            if !secrets.is_empty() {
                row.memory.text = redacted(text, secrets, span.start);
                passage.adopt_redactions(&whole);
            }
            screen::memory(passage, space, &mut row.memory)?;
            rows.push(row);
        }
    }
    Ok(rows)
}

/// Also says whether this is the first text that the model can't read.
fn replace(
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

/// Does the job that sums up a document.
pub(super) fn summarise(
    engine: &Engine,
    space: SpaceId,
    policy: &dyn MemoryPolicy,
    job: &Job,
    done: &mut Done,
) -> Result<()> {
    let material = |tx: &mut Tx, space: &SpaceRow| -> Result<Option<(Topic, Vec<MemoryRow>)>> {
        let anchor = tx.memories_in(space.id, job.slots())?.pop();
        let Some(key) = anchor.and_then(|row| row.document_key) else { return Ok(None) };
        let mut rows = tx.passages_of(space.id, &key)?;
        rows.retain(|row| !row.memory.is_withheld());
        let versions = rows.iter().map(|row| (row.slot, row.memory.version));
        Ok(Some((Topic::new(space, Purpose::Document, key, versions), rows)))
    };
    let (space, read) = engine.store.read(|tx| {
        let space = tx.space(space)?.ok_or_else(Error::space_gone)?;
        Ok((space.clone(), material(tx, &space)?))
    })?;
    let mut draft = None;
    if let Some((topic, rows)) = &read
        && !engine
            .store
            .read(|tx| tx.summaries(space.id))?
            .iter()
            .any(|known| known.topic == topic.key)
        && let Some(first) = rows.first()
    {
        draft = extract::metered(engine, &space, policy, job.slots(), |meter| {
            summary::draft(engine, policy, (*topic, &first.memory.source), rows, meter)
        })?;
    }
    engine.store.write(space.id, |tx, space| {
        let Some(draft) = tx.finish_job(space.id, job)?.then_some(draft).flatten() else {
            return Ok(());
        };
        // A later import has a job of its own.
        let is_current =
            material(tx, space)?.is_some_and(|(now, _)| now.material == draft.topic.material);
        let exists = tx.summaries(space.id)?.iter().any(|summary| summary.topic == draft.topic.key);
        if is_current && !exists {
            done.has_stored |= !summary::store(tx, space, &[draft])?.is_empty();
        }
        Ok(())
    })
}
