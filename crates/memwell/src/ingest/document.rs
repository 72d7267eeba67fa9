//! Admitting a document: checking it, splitting it into passages, and screening those.

use foldhash::HashMap;

use super::admit;
use crate::engine::Engine;
use crate::guard::{Screen, redacted};
use crate::store::{Digest, NewRow, SpaceRow};
use crate::types::built_in::USER;
use crate::types::{check_size, validate_label, validate_labels, without_nul};
use crate::unit_of_work::screening;
use crate::{Error, Kind, Limits, NewDocument, NewMemory, Place, Result, Trust, Writer, text};

pub(crate) fn validate(document: &NewDocument, limits: &Limits) -> Result<()> {
    validate_label("location", &document.location)?;
    document.source.as_deref().map_or(Ok(()), |source| validate_label("source", source))?;
    validate_labels(&document.tags, &document.metadata, limits)?;
    let bytes = document.sections.iter().map(|section| section.text.len()).sum();
    check_size("the document", bytes, limits.document_bytes, "document_bytes")?;
    validate_copies(document)?;
    document.sections.iter().try_for_each(|section| without_nul("text", &section.text))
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
pub(crate) fn key_of(space: &SpaceRow, document: &NewDocument, writer: &Writer) -> Result<Digest> {
    if !screening::is_pending(space, writer, document.trust.unwrap_or(Trust::User))? {
        return Ok(key_of_location(space, &document.location));
    }
    Ok(space.digest(&["document", &document.location, writer.person()].map(str::as_bytes)))
}

pub(crate) fn key_of_location(space: &SpaceRow, location: &str) -> Digest {
    space.digest(&[b"document", location.as_bytes()])
}

/// `occurrence` counts the document's passages with this text, from 1.
pub(crate) fn key_of_passage(
    space: &SpaceRow,
    document_key: &Digest,
    text: &str,
    occurrence: u32,
) -> Digest {
    space.digest(&[document_key, text.as_bytes(), &occurrence.to_le_bytes()])
}

/// A passage is known by its words, so one that an edit of the file leaves alone keeps its id,
/// its vectors and its facts.
pub(crate) fn passages(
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
                speaker: document.mine.then(|| USER.into()),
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
            screening::memory(passage, space, &mut row.memory)?;
            rows.push(row);
        }
    }
    Ok(rows)
}
