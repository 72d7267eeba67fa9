//! The passages' vectors. A query scans their signs, which are an eighth of their size, and then
//! measures only those that came nearest.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use simsimd::SpatialSimilarity;

use super::hamming::{Word, count_differing};
use super::{TopK, grow_to_hold, list_bytes};
use crate::types::{Quantized, Slot, segment_of, slots_in_segment};

/// A prime, so that it falls in step with nothing that repeats.
const SAMPLE_STEP: usize = 31;

#[derive(Default)]
pub(crate) struct Vectors {
    segments: Vec<SegmentVectors>,
}

/// One segment's vectors, in the form in which they are packed too.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SegmentVectors {
    /// A memory's passages stand together, in order.
    rows: Vec<PassageRow>,
    codes: ByteBuf,
    /// For each 64 dimensions, a word for each row: the order in which SIMD compares them.
    signs: Vec<ByteBuf>,
    /// Each memory's first row, by its place in the segment.
    first_rows: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct PassageRow {
    slot: Slot,
    scale: f32,
}

/// A memory's passage that is nearest to a query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NearestPassage {
    pub(crate) cosine: f32,
    pub(crate) passage: u16,
}

/// The direction that all of a model's vectors share. Signs are taken without it.
pub(crate) struct Axis(Vec<i64>);

impl Axis {
    /// `center` is as a space stores it.
    pub(crate) fn new(center: &[u8]) -> Self {
        let values: Vec<_> =
            center.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
        Self(Quantized::new(&values).codes.into_iter().map(i64::from).collect())
    }

    /// It computes in whole numbers, so that every machine packs the same bytes.
    fn signs(&self, codes: &[i8]) -> Vec<Word> {
        let length: i64 = self.0.iter().map(|value| value * value).sum();
        let along: i64 = self.0.iter().zip(codes).map(|(a, &code)| a * i64::from(code)).sum();
        let word = |(axis, codes): (&[i64], &[i8])| {
            let signs =
                axis.iter().zip(codes).map(|(a, &c)| i64::from(c) * length.max(1) > along * a);
            signs.fold(0, |word, sign| word << 1 | u64::from(sign)).to_le_bytes()
        };
        self.0.chunks(64).zip(codes.chunks(64)).map(word).collect()
    }
}

impl SegmentVectors {
    /// It does nothing if the slot has vectors already.
    pub(crate) fn add(&mut self, slot: Slot, passages: &[Quantized], axis: &Axis) {
        if self.rows_of(slot).is_some() || passages.is_empty() {
            return;
        }
        *grow_to_hold(&mut self.first_rows, place_of(slot)) = Some(self.rows.len() as u32);
        for Quantized { scale, codes } in passages {
            self.rows.push(PassageRow { slot, scale: *scale });
            self.codes.extend_from_slice(bytemuck::cast_slice(codes));
            for (column, word) in (0..).zip(axis.signs(codes)) {
                grow_to_hold(&mut self.signs, column).extend(word);
            }
        }
    }

    #[inline]
    fn rows_of(&self, slot: Slot) -> Option<impl Iterator<Item = usize>> {
        let first = (*self.first_rows.get(place_of(slot) as usize)?)? as usize;
        Some((first..self.rows.len()).take_while(move |&row| self.rows[row].slot == slot))
    }

    fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let Some(width) = self.codes.len().checked_div(self.rows.len()) else { return };
        let cut = |bytes: &mut ByteBuf, width: usize| {
            let kept = bytes.chunks_exact(width).zip(&self.rows).filter(|(_, row)| keep(row.slot));
            *bytes = kept.map(|(bytes, _)| bytes).collect::<Vec<_>>().concat().into();
        };
        cut(&mut self.codes, width);
        self.signs.iter_mut().for_each(|column| cut(column, size_of::<Word>()));
        self.rows.retain(|row| keep(row.slot));
        self.first_rows.fill(None);
        for (number, row) in (0..).zip(&self.rows) {
            self.first_rows[place_of(row.slot) as usize].get_or_insert(number);
        }
    }
}

#[inline]
fn place_of(slot: Slot) -> u32 {
    slot - slots_in_segment(segment_of(slot)).start
}

impl Vectors {
    pub(crate) fn of_segment_with(&mut self, slot: Slot) -> &mut SegmentVectors {
        grow_to_hold(&mut self.segments, segment_of(slot))
    }

    #[inline]
    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.segments.get(segment_of(slot) as usize).is_some_and(|it| it.rows_of(slot).is_some())
    }

    pub(crate) fn of_passage(&self, slot: Slot, passage: u16) -> Option<Quantized> {
        let segment = self.segments.get(segment_of(slot) as usize)?;
        let row = segment.rows_of(slot)?.take(usize::from(passage) + 1).last()?;
        let width = segment.codes.len() / segment.rows.len();
        let codes = bytemuck::cast_slice(&segment.codes[row * width..(row + 1) * width]).to_vec();
        Some(Quantized { scale: segment.rows[row].scale, codes })
    }

    /// The memory's passage that is nearest to the query: the first, among equals.
    #[inline]
    pub(crate) fn nearest(&self, query: &Quantized, slot: Slot) -> Option<NearestPassage> {
        let segment = self.segments.get(segment_of(slot) as usize)?;
        let width = query.codes.len();
        let measure = |(passage, row): (u16, usize)| {
            let codes = bytemuck::cast_slice(segment.codes.get(row * width..(row + 1) * width)?);
            let cosine =
                i8::dot(codes, &query.codes)? as f32 * segment.rows[row].scale * query.scale;
            Some(NearestPassage { cosine, passage })
        };
        let passages = (0..=u16::MAX).zip(segment.rows_of(slot)?).filter_map(measure);
        passages.reduce(|best, next| if next.cosine > best.cosine { next } else { best })
    }

    /// The wanted slots that have a passage whose signs agree most with the query's, ascending.
    pub(crate) fn likeliest(
        &self,
        query: &Quantized,
        axis: &Axis,
        count: usize,
        is_wanted: impl Fn(Slot) -> bool,
    ) -> Vec<Slot> {
        let query = axis.signs(&query.codes);
        let mut differing =
            Vec::with_capacity(self.segments.iter().map(|segment| segment.rows.len()).sum());
        self.segments
            .iter()
            .for_each(|segment| count_differing(&query, &segment.signs, &mut differing));
        let within = |most: u16| {
            let mut best = TopK::new(count);
            let mut rest = &differing[..];
            for segment in &self.segments {
                let counts = rest.split_off(..segment.rows.len()).unwrap_or_default();
                for row in rows_within(counts, most) {
                    let slot = segment.rows[row].slot;
                    let nearest =
                        segment.rows_of(slot).and_then(|rows| rows.min_by_key(|&it| counts[it]));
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
        for gone in slots.chunk_by(|&a, &b| segment_of(a) == segment_of(b)) {
            if gone.iter().any(|&slot| self.has(slot)) {
                self.of_segment_with(gone[0]).retain(|slot| gone.binary_search(&slot).is_err());
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let bytes = |segment: &SegmentVectors| {
            let columns: usize = segment.signs.iter().map(|column| list_bytes(column)).sum();
            let rows = list_bytes(&segment.rows) + list_bytes(&segment.first_rows);
            rows + list_bytes(&segment.codes) + list_bytes(&segment.signs) + columns
        };
        list_bytes(&self.segments) + self.segments.iter().map(bytes).sum::<usize>()
    }
}

/// The rows whose counts are at most `most`. Most stretches have none, which SIMD finds quickly.
#[inline]
fn rows_within(counts: &[u16], most: u16) -> impl Iterator<Item = usize> {
    const STRETCH: usize = 32;
    let has_any =
        move |(_, counts): &(usize, &[u16])| counts.iter().fold(u16::MAX, |a, &b| a.min(b)) <= most;
    let stretches = (0..).step_by(STRETCH).zip(counts.chunks(STRETCH)).filter(has_any);
    stretches.flat_map(move |(start, counts)| {
        (start..).zip(counts).filter(move |(_, it)| **it <= most).map(|(row, _)| row)
    })
}
