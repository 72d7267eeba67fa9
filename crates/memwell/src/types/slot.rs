//! Segments: the runs of slots in which a space is indexed, packed and gone through.

use std::ops::Range;

use super::Slot;

const SLOTS: u32 = 1024;

#[inline]
pub(crate) fn segment_of(slot: Slot) -> u32 {
    slot / SLOTS
}

#[inline]
pub(crate) fn slots_in_segment(segment: u32) -> Range<Slot> {
    let start = segment.saturating_mul(SLOTS);
    start..start.saturating_add(SLOTS)
}

/// The slots of every segment that has begun.
pub(crate) fn segments_before(next_slot: Slot) -> impl Iterator<Item = (u32, Range<Slot>)> {
    (0..next_slot.div_ceil(SLOTS)).map(|segment| (segment, slots_in_segment(segment)))
}
