//! The passages' vectors. A query scans their signs, which are a fifth of their size, and then
//! measures only those that came nearest.

use std::hint::black_box;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::coding::{Axis, Probe, Scales};
use super::kernels::{Signs, Sizes, count_differing};
use super::{TopK, grow_to_hold, list_bytes};
use crate::types::{Quantized, Slot, segment_of, slots_in_segment};

/// A prime, so that it falls in step with nothing that repeats.
const SAMPLE_STEP: usize = 31;
const CACHE_LINE_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct Vectors {
    pub(crate) axis: Axis,
    segments: Vec<SegmentVectors>,
}

/// One segment's vectors, in the form in which they are packed too.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SegmentVectors {
    /// A row for each passage, by slot and then in order.
    scales: Vec<Scales>,
    signs: ByteBuf,
    sizes: ByteBuf,
    /// By a memory's place in the segment, the row after its last.
    ends: Vec<u32>,
}

/// A memory's passage that is nearest to a query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NearestPassage {
    pub(crate) cosine: f32,
    pub(crate) passage: u16,
}

impl SegmentVectors {
    /// It does nothing if the slot has vectors already.
    pub(crate) fn add(&mut self, slot: Slot, passages: &[Quantized], axis: &Axis) {
        if self.rows_of(slot).is_empty() {
            self.replace(slot, passages, axis);
        }
    }

    fn replace(&mut self, slot: Slot, passages: &[Quantized], axis: &Axis) {
        let place = place_of(slot);
        self.ends.resize(self.ends.len().max(place + 1), self.scales.len() as u32);
        let old = self.rows_of(slot);
        let (mut signs, mut sizes) = (Vec::new(), Vec::new());
        let scales = passages.iter().map(|vector| axis.code(vector, &mut signs, &mut sizes));
        self.scales.splice(old.clone(), scales);
        let bytes = |word: usize| old.start * axis.words() * word..old.end * axis.words() * word;
        self.signs.splice(bytes(size_of::<Signs>()), signs);
        self.sizes.splice(bytes(size_of::<Sizes>()), sizes);
        for end in &mut self.ends[place..] {
            *end = *end - old.len() as u32 + passages.len() as u32;
        }
    }

    #[inline]
    fn rows_of(&self, slot: Slot) -> Range<usize> {
        let place = place_of(slot);
        let Some(&end) = self.ends.get(place) else { return 0..0 };
        place.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..end as usize
    }

    #[inline]
    fn row(&self, row: usize, words: usize) -> (Scales, &[Signs], &[Sizes]) {
        let own = row * words..(row + 1) * words;
        (self.scales[row], &self.signs.as_chunks().0[own.clone()], &self.sizes.as_chunks().0[own])
    }

    /// The place of the memory that a row is of. Most memories have one row.
    #[inline]
    fn place_at(&self, row: usize) -> usize {
        let is_past = |end: &u32| *end as usize <= row;
        let is_own_place = self.ends.get(row).is_some_and(|end| !is_past(end))
            && self.ends[..row].last().is_none_or(is_past);
        if is_own_place { row } else { self.ends.partition_point(is_past) }
    }
}

#[inline]
fn place_of(slot: Slot) -> usize {
    (slot - slots_in_segment(segment_of(slot)).start) as usize
}

impl Vectors {
    /// Vectors of another width than the axis, which only damage explains, are left out.
    pub(crate) fn set_segment(&mut self, number: u32, vectors: SegmentVectors) {
        if vectors.signs.len() == vectors.scales.len() * self.axis.words() * size_of::<Signs>() {
            *grow_to_hold(&mut self.segments, number) = vectors;
        }
    }

    /// It does nothing if the slot has vectors already.
    pub(crate) fn add(&mut self, slot: Slot, passages: &[Quantized]) {
        grow_to_hold(&mut self.segments, segment_of(slot)).add(slot, passages, &self.axis);
    }

    #[inline]
    fn rows_of(&self, slot: Slot) -> impl Iterator<Item = (Scales, &[Signs], &[Sizes])> {
        let segment = self.segments.get(segment_of(slot) as usize);
        let rows = segment.map_or(0..0, |segment| segment.rows_of(slot));
        rows.filter_map(move |row| Some(segment?.row(row, self.axis.words())))
    }

    #[inline]
    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.segments.get(segment_of(slot) as usize).is_some_and(|it| !it.rows_of(slot).is_empty())
    }

    pub(crate) fn of_passage(&self, slot: Slot, passage: u16) -> Option<Vec<f32>> {
        let (scales, signs, sizes) = self.rows_of(slot).take(usize::from(passage) + 1).last()?;
        Some(self.axis.decode(scales, signs, sizes))
    }

    pub(crate) fn probe(&self, vector: &Quantized) -> Probe {
        self.axis.probe(vector)
    }

    /// The memory's passage that is nearest to the query: the first, among equals.
    #[inline]
    pub(crate) fn nearest(&self, query: &Probe, slot: Slot) -> Option<NearestPassage> {
        let measure = |(passage, (scales, signs, sizes))| NearestPassage {
            cosine: query.cosine(scales, signs, sizes),
            passage,
        };
        let passages = (0..=u16::MAX).zip(self.rows_of(slot)).map(measure);
        passages.reduce(|best, next| if next.cosine > best.cosine { next } else { best })
    }

    /// Brings the memories' rows into the cache. In so short a loop, the processor waits for many
    /// of them at once.
    pub(crate) fn prefetch(&self, slots: &[Slot]) {
        let mut seen = 0;
        for (scales, signs, sizes) in slots.iter().flat_map(|&slot| self.rows_of(slot)) {
            let lines = sizes.as_flattened().iter().step_by(CACHE_LINE_BYTES);
            seen ^= lines.fold(signs[0][0], |seen, byte| seen ^ byte);
            black_box(scales);
        }
        black_box(seen);
    }

    /// The wanted slots that have a passage whose signs agree most with the query's, ascending.
    pub(crate) fn likeliest(
        &self,
        query: &Probe,
        count: usize,
        is_wanted: impl Fn(Slot) -> bool,
    ) -> Vec<Slot> {
        let mut differing = vec![0; self.segments.iter().map(|it| it.scales.len()).sum()];
        let mut rest = &mut differing[..];
        for segment in self.segments.iter().filter(|segment| !segment.scales.is_empty()) {
            let counts = rest.split_off_mut(..segment.scales.len()).unwrap_or_default();
            count_differing(&query.signs, segment.signs.as_chunks().0, counts);
        }
        let within = |most: u16| {
            let mut best = TopK::new(count);
            let mut rest = &differing[..];
            for (number, segment) in (0..).zip(&self.segments) {
                let counts = rest.split_off(..segment.scales.len()).unwrap_or_default();
                for row in rows_within(counts, most) {
                    let slot = slots_in_segment(number).start + segment.place_at(row) as Slot;
                    let nearest = segment.rows_of(slot).min_by_key(|&it| counts[it]);
                    let is_due = |slot| nearest == Some(row) && is_wanted(slot);
                    best.offer(f32::from(u16::MAX - counts[row]), slot, is_due);
                }
            }
            best.into_slots()
        };
        // A bound from a sample spares most of the work. It never changes the answer.
        let mut sample: Vec<_> = differing.iter().step_by(SAMPLE_STEP).copied().collect();
        let mut place = count.saturating_mul(3) / 2 / SAMPLE_STEP + 1;
        while place < sample.len() {
            let slots = within(*sample.select_nth_unstable(place).1);
            if slots.len() >= count {
                return slots;
            }
            // The share that was wanted says how much further to look.
            place = place.saturating_mul(2 * count / slots.len().max(1));
        }
        within(u16::MAX)
    }

    /// `slots` ascend.
    pub(super) fn remove(&mut self, slots: &[Slot]) {
        // From the last, so that few rows have to move.
        for &slot in slots.iter().rev() {
            if self.has(slot) {
                self.segments[segment_of(slot) as usize].replace(slot, &[], &self.axis);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let bytes = |it: &SegmentVectors| {
            list_bytes(&it.scales)
                + list_bytes(&it.signs)
                + list_bytes(&it.sizes)
                + list_bytes(&it.ends)
        };
        self.axis.bytes()
            + list_bytes(&self.segments)
            + self.segments.iter().map(bytes).sum::<usize>()
    }
}

/// The rows whose counts are at most `most`. Most stretches have none, which SIMD finds quickly.
#[inline]
fn rows_within(counts: &[u16], most: u16) -> impl Iterator<Item = usize> {
    const STRETCH: usize = 32;
    let has_any = move |(_, counts): &(usize, &[u16])| {
        counts.iter().fold(false, |any, &it| any | (it <= most))
    };
    let stretches = (0..).step_by(STRETCH).zip(counts.chunks(STRETCH)).filter(has_any);
    stretches.flat_map(move |(start, counts)| {
        (start..).zip(counts).filter(move |(_, it)| **it <= most).map(|(row, _)| row)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    const DIMENSIONS: usize = 64;

    /// Every slot and passage has signs of its own.
    fn vector(slot: Slot, passage: u16) -> Quantized {
        let bits = xxhash_rust::xxh3::xxh3_64(&(slot << 4 | u32::from(passage)).to_le_bytes());
        let value = |place: usize| if bits >> place & 1 == 1 { 0.125 } else { -0.125 };
        Quantized::new(&Vec::from_iter((0..DIMENSIONS).map(value)))
    }

    proptest! {
        #[test]
        fn each_passage_is_found_at_its_slot_after_any_edits(
            edits in prop::collection::vec((1000..1050_u32, 0..4_u16), 1..120),
        ) {
            let axis = Axis::new(&[0; 4 * DIMENSIONS]);
            let mut vectors = Vectors { axis, segments: Vec::new() };
            for &(slot, passages) in &edits {
                vectors.remove(&[slot]);
                vectors.add(slot, &Vec::from_iter((0..passages).map(|it| vector(slot, it))));
            }
            for (slot, passages) in BTreeMap::from_iter(edits) {
                prop_assert_eq!(vectors.has(slot), passages > 0);
                for passage in 0..passages {
                    let probe = vectors.probe(&vector(slot, passage));
                    prop_assert_eq!(vectors.likeliest(&probe, 1, |_| true), [slot]);
                    prop_assert_eq!(vectors.nearest(&probe, slot).unwrap().passage, passage);
                }
            }
        }
    }
}
