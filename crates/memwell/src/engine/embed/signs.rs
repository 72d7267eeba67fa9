//! Token vectors at one bit a dimension: centred, rotated, and reduced to their signs.
//! Stored signs depend on every step here.

use wide::i16x8;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

const ROUNDS: usize = 3;
const LANES: usize = 8;

/// Where tokens are compared. The rotation spreads a vector evenly over the dimensions, so that
/// each sign says as much as any other.
pub(crate) struct TokenSpace {
    center: Vec<f32>,
    flips: Vec<f32>,
}

impl TokenSpace {
    pub(super) fn center_of<'a>(tokens: impl Iterator<Item = &'a [f32]>, width: usize) -> Vec<u8> {
        let mut sums = vec![0.0_f32; width];
        let mut count = 0;
        for token in tokens {
            sums.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
            count += 1;
        }
        sums.iter().flat_map(|sum| (sum / count.max(1) as f32).to_le_bytes()).collect()
    }

    pub(crate) fn dimensions(center: &[u8]) -> usize {
        center.len() / size_of::<f32>()
    }

    pub(super) fn new(center: &[u8], dimensions: usize) -> Result<Self> {
        if Self::dimensions(center) != dimensions {
            return Err(Error::damaged("the space's vectors don't have its model's size"));
        }
        let flip = |n: u64| if xxh3_64(&n.to_le_bytes()) & 1 == 0 { 1.0 } else { -1.0 };
        Ok(Self {
            center: center.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            flips: (0..(ROUNDS * dimensions) as u64).map(flip).collect(),
        })
    }

    /// A token's vector here, of unit length.
    pub(super) fn place(&self, vector: &[f32]) -> Vec<f32> {
        let mut values: Vec<f32> = vector.iter().zip(&self.center).map(|(x, c)| x - c).collect();
        let block = 1 << values.len().trailing_zeros();
        let blocks = values.len() / block;
        let mut dealt = values.clone();
        for flips in self.flips.chunks_exact(values.len()) {
            values.iter_mut().zip(flips).for_each(|(value, flip)| *value *= flip);
            values.chunks_exact_mut(block).for_each(hadamard);
            // Deals the values out, so that the next round mixes those of different blocks.
            for (number, values) in values.chunks_exact(block).enumerate() {
                for (hand, &value) in dealt.chunks_exact_mut(blocks).zip(values) {
                    hand[number] = value;
                }
            }
            std::mem::swap(&mut values, &mut dealt);
        }
        let length = values.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        values.iter_mut().for_each(|value| *value /= length);
        values
    }

    pub(super) fn write_signs(&self, vector: &[f32], signs: &mut Vec<u8>) {
        let byte =
            |eight: &[f32]| eight.iter().rev().fold(0, |bits, &x| bits << 1 | u8::from(x > 0.0));
        signs.extend(self.place(vector).chunks_exact(8).map(byte));
    }
}

fn hadamard(values: &mut [f32]) {
    // The first three steps stay within eight values, where a loop costs more than the sums.
    let is_short = values.len() < 8;
    for eight in values.as_chunks_mut::<8>().0 {
        for half in [1, 2, 4] {
            let old = *eight;
            *eight = std::array::from_fn(|i| {
                if i & half == 0 { old[i] + old[i | half] } else { old[i ^ half] - old[i] }
            });
        }
    }
    for half in (if is_short { 0 } else { 3 }..values.len().ilog2()).map(|power| 1 << power) {
        for pair in values.chunks_exact_mut(2 * half) {
            let (low, high) = pair.split_at_mut(half);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

/// For one byte of signs: what each value of its low and high half adds to eight query tokens.
type ByteTable = [[i16x8; 16]; 2];

/// Compares a query's tokens, which stay floats, with stored signs.
pub(crate) struct TokenMatcher {
    groups: Vec<Vec<ByteTable>>,
    to_cosine: f32,
}

impl TokenMatcher {
    /// `tokens` come from `TokenSpace::place`.
    pub(crate) fn new(tokens: &[&[f32]]) -> Self {
        let dimensions = tokens.first().map_or(8, |token| token.len());
        // A unit vector's values add up to at most the root of their number, so no sum overflows.
        let unit = 30_000.0 / (dimensions as f32).sqrt();
        let table = |group: &[&[f32]], start: usize| {
            let mut values = [[0; LANES]; 4];
            for (lane, token) in group.iter().enumerate() {
                for (lanes, value) in values.iter_mut().zip(&token[start..]) {
                    lanes[lane] = (value * unit) as i16;
                }
            }
            let values = values.map(i16x8::from_array);
            let mut sums = [values.iter().fold(i16x8::ZERO, |sum, &value| sum - value); 16];
            for bits in 1..16_usize {
                let value = values[bits.trailing_zeros() as usize];
                sums[bits] = sums[bits & (bits - 1)] + value + value;
            }
            sums
        };
        let tables = |group: &[&[f32]]| {
            (0..dimensions).step_by(8).map(|i| [table(group, i), table(group, i + 4)]).collect()
        };
        // A vector's cosine with its own signs is √(2/π), which stands for a perfect match.
        let to_cosine = 1.0 / (30_000.0 * std::f32::consts::FRAC_2_PI.sqrt());
        Self { groups: tokens.chunks(LANES).map(tables).collect(), to_cosine }
    }

    /// Sets each query token's place to about its greatest cosine with any token in `signs`, or 0.
    pub(crate) fn best_matches(&self, signs: &[u8], matches: &mut [f32]) {
        for (tables, matches) in self.groups.iter().zip(matches.chunks_mut(LANES)) {
            let mut best = i16x8::ZERO;
            for token in signs.chunks_exact(tables.len()) {
                best = best.max(sum_of(token, tables));
            }
            for (found, sum) in matches.iter_mut().zip(best.to_array()) {
                *found = f32::from(sum) * self.to_cosine;
            }
        }
    }
}

fn sum_of(signs: &[u8], tables: &[ByteTable]) -> i16x8 {
    let add = |[lows, highs]: [i16x8; 2], (&byte, [low, high]): (&u8, &ByteTable)| {
        [lows + low[usize::from(byte & 15)], highs + high[usize::from(byte >> 4)]]
    };
    // Runs of a fixed length are unrolled.
    let (runs, rest) = signs.as_chunks::<8>();
    let (of_runs, of_rest) = tables.as_chunks::<8>();
    let mut sums = rest.iter().zip(of_rest).fold([i16x8::ZERO; 2], add);
    for (run, tables) in runs.iter().zip(of_runs) {
        sums = run.iter().zip(tables).fold(sums, add);
    }
    sums[0] + sums[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: usize = 384;

    fn space() -> TokenSpace {
        TokenSpace::new(&[0; 4 * WIDTH], WIDTH).unwrap()
    }

    /// Lies along two axes, where signs alone would say the least.
    fn at_cosine(cosine: f32) -> Vec<f32> {
        let mut vector = vec![0.0; WIDTH];
        vector[3] = cosine;
        vector[200] = (1.0 - cosine * cosine).sqrt();
        vector
    }

    #[test]
    fn signs_keep_cosines() {
        let cosines: Vec<f32> = (0..=10).map(|tenths| tenths as f32 / 10.0).collect();
        let placed: Vec<_> = cosines.iter().map(|&c| space().place(&at_cosine(c))).collect();
        let matcher = TokenMatcher::new(&placed.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let mut signs = Vec::new();
        space().write_signs(&at_cosine(1.0), &mut signs);

        assert_eq!(signs.len(), 48);
        let mut found = vec![f32::NAN; cosines.len()];
        matcher.best_matches(&signs, &mut found);
        assert!(found.iter().zip(&cosines).all(|(a, b)| (a - b).abs() < 0.1), "{found:?}");
    }

    #[test]
    fn the_rotation_is_the_one_that_stored_signs_were_made_with() {
        let mut signs = Vec::new();
        space().write_signs(&at_cosine(0.37), &mut signs);
        assert_eq!(xxh3_64(&signs), 7_353_694_959_529_367_299);
    }
}
