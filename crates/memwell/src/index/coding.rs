//! A passage's vector in five bits a dimension: a sign, which a scan reads, and a size.

use serde::{Deserialize, Serialize};

use super::kernels::{self, Signs, Sizes, Values};
use crate::types::Quantized;

const SIZES: f32 = 16.0;

/// The direction that all of a model's vectors share. Only what is left without it gets coded, so
/// that the bits go to what tells texts apart.
#[derive(Default)]
pub(crate) struct Axis(Vec<f32>);

/// What turns a row's values back into its vector.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scales {
    along_axis: f32,
    step: f32,
}

/// A vector that is ready to be compared with many rows.
pub(crate) struct Probe {
    pub(super) signs: Vec<Signs>,
    values: Vec<Values>,
    scales: Scales,
}

impl Axis {
    /// `center` is as a space stores it.
    pub(crate) fn new(center: &[u8]) -> Self {
        let values = center.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let length = values.clone().map(|value| value * value).sum::<f32>().sqrt();
        Self(values.map(|value| value / length.max(f32::MIN_POSITIVE)).collect())
    }

    /// How many words of signs a row has.
    pub(super) fn words(&self) -> usize {
        self.0.len().div_ceil(64)
    }

    pub(super) fn bytes(&self) -> usize {
        super::list_bytes(&self.0)
    }

    /// The vector's length along the axis, and the rest of it in whole words.
    fn split(&self, vector: &Quantized) -> (f32, Vec<f32>) {
        let values = vector.codes.iter().map(|&code| f32::from(code) * vector.scale).zip(&self.0);
        let along: f32 = values.clone().map(|(value, axis)| value * axis).sum();
        let mut rest: Vec<_> = values.map(|(value, axis)| value - along * axis).collect();
        rest.resize(64 * self.words(), 0.0);
        (along, rest)
    }

    /// Appends the vector's bits.
    pub(super) fn code(
        &self,
        vector: &Quantized,
        signs: &mut Vec<u8>,
        sizes: &mut Vec<u8>,
    ) -> Scales {
        let (along_axis, rest) = self.split(vector);
        let step = rest.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / SIZES;
        let size = |value: f32| (value.abs() / step).min(SIZES - 1.0) as u8;
        for word in rest.as_chunks::<64>().0 {
            signs.extend(signs_of(word));
            sizes.extend((0..32).map(|place| size(word[place]) | size(word[place + 32]) << 4));
        }
        Scales { along_axis, step: step / 2.0 }
    }

    pub(super) fn decode(&self, scales: Scales, signs: &[Signs], sizes: &[Sizes]) -> Vec<f32> {
        let values =
            signs.iter().zip(sizes).flat_map(|(signs, sizes)| kernels::values(signs, sizes));
        let restore = |(value, axis)| f32::from(value) * scales.step + scales.along_axis * axis;
        values.zip(&self.0).map(restore).collect()
    }

    pub(super) fn probe(&self, vector: &Quantized) -> Probe {
        let (along_axis, rest) = self.split(vector);
        let Quantized { scale, codes } = Quantized::new(&rest);
        Probe {
            signs: rest.as_chunks().0.iter().map(signs_of).collect(),
            values: codes.as_chunks().0.to_vec(),
            scales: Scales { along_axis, step: scale },
        }
    }
}

impl Probe {
    #[inline]
    pub(super) fn cosine(&self, row: Scales, signs: &[Signs], sizes: &[Sizes]) -> f32 {
        kernels::dot(&self.values, signs, sizes) as f32 * row.step * self.scales.step
            + row.along_axis * self.scales.along_axis
    }
}

fn signs_of(word: &[f32; 64]) -> Signs {
    word.iter().rev().fold(0_u64, |bits, &value| bits << 1 | u64::from(value < 0.0)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    /// Of unit length. `shared` is how much every such vector has in common.
    fn vector(seed: u64, dimensions: u64, shared: f32) -> Vec<f32> {
        let noise =
            |place: u64| (xxh3_64(&(seed << 32 | place).to_le_bytes()) % 2001) as f32 - 1000.0;
        let values = (0..dimensions).map(|place| noise(place) + shared * 1000.0);
        let length = values.clone().map(|value| value * value).sum::<f32>().sqrt();
        values.map(|value| value / length).collect()
    }

    fn dot(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[test]
    fn cosines_survive_whatever_the_width_and_however_alike_the_vectors() {
        for (dimensions, shared) in [(384, 0.0), (384, 2.0), (200, 0.3)] {
            let center = vector(0, dimensions, 100.0).into_iter().flat_map(f32::to_le_bytes);
            let axis = Axis::new(&Vec::from_iter(center));
            let query = vector(1, dimensions, shared);
            let probe = axis.probe(&Quantized::new(&query));
            for row in (1..50).map(|seed| vector(seed, dimensions, shared)) {
                let (mut signs, mut sizes) = (Vec::new(), Vec::new());
                let scales = axis.code(&Quantized::new(&row), &mut signs, &mut sizes);
                let (signs, sizes) = (signs.as_chunks().0, sizes.as_chunks().0);
                assert!((probe.cosine(scales, signs, sizes) - dot(&query, &row)).abs() < 0.01);
                assert!((dot(&axis.decode(scales, signs, sizes), &row) - 1.0).abs() < 0.01);
            }
        }
    }
}
