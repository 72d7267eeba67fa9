//! Keeps each full segment packed in the store, so that a new process starts quickly.

use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::engine::Engine;
use crate::engine::embed::TokenSpace;
use crate::index::{self, AnalysedBatch, Axis, FORMAT, SegmentVectors};
use crate::store::{Logged, MemoryRow, Part, SpaceRow, Store, Tx};
use crate::types::{Quantized, Slot, SpaceId, segment_of, slots_in_segment};
use crate::{ChangeAction, Event, Result};

/// Few rows are read at once, since each may take megabytes.
pub(super) const ROWS_AT_ONCE: usize = 32;

/// Packs the full segments that aren't packed. They only save time, so a failure is just reported.
pub(crate) fn pack_missing(engine: &Engine, space: &SpaceRow) {
    if let Err(error) = try_to_pack(&engine.store, space.id) {
        engine.notify(Event::WorkPostponed(error));
    }
}

fn try_to_pack(store: &Store, id: SpaceId) -> Result<()> {
    for (number, part) in store.read(|tx| missing(tx, id))? {
        // Analysed outside the write, so that other writers needn't wait for it.
        let built = store.read(|tx| {
            let Some(space) = tx.space(id)? else { return Ok(None) };
            Ok(Some((build(tx, &space, number, part)?, space)))
        })?;
        let Some((bytes, seen)) = built else { break };
        store.write(id, |tx, space| {
            let outdates = |change: &Logged| {
                (part == Part::Vectors || change.action != ChangeAction::Embedded)
                    && change.slots.iter().any(|slots| {
                        (segment_of(*slots.start())..=segment_of(*slots.end())).contains(&number)
                    })
            };
            if space.epoch != seen.epoch
                || tx.changes_after(id, seen.last_change)?.iter().any(outdates)
            {
                return Ok(());
            }
            tx.save_segment(id, number, part, FORMAT, &bytes)
        })?;
    }
    Ok(())
}

fn missing(tx: &mut Tx, id: SpaceId) -> Result<Vec<(u32, Part)>> {
    let Some(space) = tx.space(id)? else { return Ok(Vec::new()) };
    let full = 0..segment_of(space.next_slot);
    let mut missing = Vec::new();
    for part in Part::ALL {
        if full.is_empty() || part == Part::Vectors && space.token_center.is_none() {
            continue;
        }
        let mut skipped = tx.segment_numbers(id, part, FORMAT)?;
        if part == Part::Vectors && skipped.len() < full.len() {
            // More vectors are on their way to these.
            for slots in tx.embedding_jobs(id)?.iter().map(|job| job.slots()) {
                skipped.extend(segment_of(slots.start)..=segment_of(slots.end - 1));
            }
            skipped.sort_unstable();
        }
        let numbers = full.clone().filter(|number| skipped.binary_search(number).is_err());
        missing.extend(numbers.map(|number| (number, part)));
    }
    Ok(missing)
}

/// The bytes that a segment should have.
pub(crate) fn build(tx: &mut Tx, space: &SpaceRow, number: u32, part: Part) -> Result<Vec<u8>> {
    match part {
        Part::Text => index::pack(number, &text_of(tx, space, slots_in_segment(number))?),
        Part::Vectors => index::pack(number, &vectors_of(tx, space, slots_in_segment(number))?),
    }
}

pub(super) fn unpacked<T: DeserializeOwned>(
    tx: &mut Tx,
    space: &SpaceRow,
    number: u32,
    part: Part,
) -> Result<Option<T>> {
    Ok(tx.segment(space.id, number, part)?.and_then(|bytes| index::unpack(number, &bytes)))
}

pub(super) fn text_of(tx: &mut Tx, space: &SpaceRow, slots: Range<Slot>) -> Result<AnalysedBatch> {
    let parts = slots
        .clone()
        .step_by(ROWS_AT_ONCE)
        .map(|start| tx.memories_in(space.id, start..slots.end.min(start + ROWS_AT_ONCE as Slot)));
    analyse(parts)
}

/// Analyses the rows for the index, with only one part in memory at a time.
pub(super) fn analyse(
    parts: impl Iterator<Item = Result<Vec<MemoryRow>>>,
) -> Result<AnalysedBatch> {
    let mut failure = None;
    let parts = parts.map_while(|part| part.map_err(|error| failure = Some(error)).ok());
    let batch = AnalysedBatch::analyse(parts.flatten().map(|row| (row.slot, row.memory)));
    failure.map_or(Ok(batch), Err)
}

pub(super) fn vectors_of(
    tx: &mut Tx,
    space: &SpaceRow,
    slots: Range<Slot>,
) -> Result<SegmentVectors> {
    let mut vectors = SegmentVectors::default();
    let axis = axis_of(space);
    read_vectors(tx, space, slots, |slot, passages| vectors.add(slot, passages, &axis))?;
    Ok(vectors)
}

pub(super) fn axis_of(space: &SpaceRow) -> Axis {
    space.token_center.as_deref().map(Axis::new).unwrap_or_default()
}

pub(super) fn read_vectors(
    tx: &mut Tx,
    space: &SpaceRow,
    slots: Range<Slot>,
    mut take: impl FnMut(Slot, &[Quantized]),
) -> Result<()> {
    let Some(center) = &space.token_center else { return Ok(()) };
    for (slot, bytes) in tx.passage_vectors_in(space, slots)? {
        take(slot, &Quantized::read_all(&bytes, TokenSpace::dimensions(center)));
    }
    Ok(())
}
