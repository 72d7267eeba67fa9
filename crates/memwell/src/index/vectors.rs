//! The passages' vectors, in one array that a query scans.

use simsimd::SpatialSimilarity;

use crate::embed::Quantized;
use crate::model::Slot;

#[derive(Default)]
pub(crate) struct Vectors {
    rows: Vec<Row>,
    codes: Vec<i8>,
}

struct Row {
    slot: Slot,
    passage: u16,
    scale: f32,
}

/// A memory's passage that is nearest to a query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Nearest {
    pub(crate) cosine: f32,
    pub(crate) passage: u16,
}

impl Vectors {
    /// For each slot that is wanted and has vectors.
    pub(crate) fn nearest(&self, query: &Quantized, wanted: &[bool]) -> Vec<Option<Nearest>> {
        let mut nearest = vec![None::<Nearest>; wanted.len()];
        for (row, codes) in self.rows.iter().zip(self.codes.chunks_exact(query.codes.len())) {
            if !wanted[row.slot as usize] {
                continue;
            }
            let dot = i8::dot(codes, &query.codes).unwrap_or_default() as f32;
            let (cosine, best) = (dot * row.scale * query.scale, &mut nearest[row.slot as usize]);
            if best.is_none_or(|best| cosine > best.cosine) {
                *best = Some(Nearest { cosine, passage: row.passage });
            }
        }
        nearest
    }

    pub(super) fn add(&mut self, slot: Slot, passages: &[Quantized]) {
        for (passage, vector) in (0..).zip(passages) {
            self.rows.push(Row { slot, passage, scale: vector.scale });
            self.codes.extend(&vector.codes);
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let Some(width) = self.codes.len().checked_div(self.rows.len()) else { return };
        let (mut seen, mut kept) = (0, 0);
        self.rows.retain(|row| {
            let keep = keep(row.slot);
            if keep && kept < seen {
                self.codes.copy_within(seen * width..(seen + 1) * width, kept * width);
            }
            (seen, kept) = (seen + 1, kept + usize::from(keep));
            keep
        });
        self.codes.truncate(kept * width);
    }

    pub(super) fn bytes(&self) -> usize {
        self.codes.capacity() + self.rows.capacity() * size_of::<Row>()
    }
}
