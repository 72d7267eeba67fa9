//! Documents: check, split, and commit in the place of the last version. Jobs then extract, embed
//! and summarise.

pub(crate) mod carry_over;
mod replace;

use std::collections::BTreeSet;

use foldhash::HashMap;

use self::replace::replace;
use super::admit::{self, digest};
use super::jobs::{Done, Scope};
use super::summary::{self, Topic};
use super::{erase_copies, extract, follow_up, forgotten, record, screen};
use crate::engine::Engine;
use crate::facts::built_in::USER;
use crate::guard::{Screen, redacted};
use crate::model::SpaceId;
use crate::policy::{MemoryPolicy, Purpose};
use crate::store::{Digest, Job, MemoryRow, NewRow, SpaceRow, Tx};
use crate::{
    Error, Imported, Kind, Limits, NewDocument, NewMemory, Place, Remembered, Result, SpaceName,
    Trust, Writer, text,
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
    let mut rows = passages(engine, &document, key, &space)?;
    if document.dry_run {
        engine.store.read(|tx| forgotten::take_out(tx, &space, &mut rows))?;
        return preview(engine, &space, (&document, key), &rows);
    }
    let mut outcomes = Vec::new();
    let (mut counts, after, is_news) = engine.store.write(space.id, |tx, space| {
        forgotten::take_out(tx, space, &mut rows)?;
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
    let keys: Vec<_> = rows.iter().filter_map(|row| row.ref_key).collect();
    let known = engine.store.read(|tx| tx.known_refs(space.id, &keys))?;
    let mut changes: BTreeSet<_> = known.values().filter_map(|known| known.created_in()).collect();
    changes.extend(first_change..=space.last_change);
    let changes = Vec::from_iter(changes);
    counts.add_facts(follow_up(engine, &space, Scope::Of(&changes)).outcomes());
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
    validate_copies(document)?;
    document.sections.iter().try_for_each(|section| admit::without_nul("text", &section.text))
}

/// Each passage gets a copy of the document's tags and metadata, and of its section's headings.
fn validate_copies(document: &NewDocument) -> Result<()> {
    const USUAL_BYTES: usize = 2 << 10;
    const MOST_EXTRA_BYTES: usize = 32 << 20;
    let labels = text::JsonSize::of_value(&(&document.tags, &document.metadata)).parsed_bytes();
    let extra_bytes = document.sections.iter().map(|section| {
        let headings = text::JsonSize::of_value(&section.headings).parsed_bytes();
        (labels + headings).saturating_sub(USUAL_BYTES) * text::parts(&section.text).count()
    });
    if extra_bytes.sum::<usize>() > MOST_EXTRA_BYTES {
        return Err(Error::invalid(format!(
            "copied to each passage, the metadata, tags and headings are over the limit of \
             {MOST_EXTRA_BYTES} bytes"
        ))
        .with_hint("give fewer of them, or split the document"));
    }
    Ok(())
}

/// In a shared space each writer's documents are their own, so that none replaces another's.
fn key_of(space: &SpaceRow, document: &NewDocument, writer: &Writer) -> Result<Digest> {
    let is_pending = screen::is_pending(space, writer, document.trust.unwrap_or(Trust::User))?;
    if !is_pending {
        return Ok(key_of_location(space, &document.location));
    }
    Ok(digest(space, &["document", &document.location, writer.person()].map(str::as_bytes)))
}

pub(crate) fn key_of_location(space: &SpaceRow, location: &str) -> Digest {
    digest(space, &[b"document", location.as_bytes()])
}

/// `occurrence` counts the document's passages with this text, from 1.
pub(crate) fn key_of_passage(
    space: &SpaceRow,
    document_key: &Digest,
    text: &str,
    occurrence: u32,
) -> Digest {
    digest(space, &[document_key, text.as_bytes(), &occurrence.to_le_bytes()])
}

fn speaker_of(document: &NewDocument) -> Option<String> {
    document.mine.then(|| USER.into())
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
    let mut rows = Vec::new();
    let mut seen = HashMap::<&str, u32>::default();
    for section in &document.sections {
        let short =
            |heading: &String| heading[..heading.floor_char_boundary(MAX_HEADING_BYTES)].into();
        let headings: Vec<String> = section.headings.iter().map(short).collect();
        let mut line = section.line;
        let mut counted = 0;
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
                speaker: speaker_of(document),
                source: Some(document.source.as_ref().unwrap_or(&document.location).clone()),
                tags: document.tags.clone(),
                metadata: document.metadata.clone(),
                ..NewMemory::new(text)
            };
            let mut row = admit::stamp(new, space, engine.writer(), None)?;
            let occurrence = seen.entry(text).and_modify(|count| *count += 1).or_insert(1);
            row.ref_key = Some(key_of_passage(space, &document_key, text, *occurrence));
            row.document_key = Some(document_key);
            row.memory.place = Some(Box::new(place));
            row.is_automatic = true;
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
