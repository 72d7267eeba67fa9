//! Floats to 8-bit levels.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, SimdOp};
use rten_vecmath::MinMax;

/// Without VNNI, two products are added in 16 bits, which 255 × 64 × 2 just fits.
const WEIGHT_LIMIT: f32 = 64.0;

/// Activations as levels. Each token has its own range, so its vector doesn't depend on its batch.
#[derive(Default)]
pub(crate) struct QuantizedTokens {
    pub(crate) levels: Vec<u8>,
    pub(crate) zero_points: Vec<u8>,
    pub(crate) scales: Vec<f32>,
}

impl QuantizedTokens {
    pub(crate) fn fill(&mut self, tokens: &[f32], width: usize) {
        self.levels.resize(tokens.len(), 0);
        self.zero_points.clear();
        self.scales.clear();
        for (values, levels) in tokens.chunks_exact(width).zip(self.levels.chunks_exact_mut(width))
        {
            let (low, high) = MinMax::new(values).dispatch();
            let low = low.min(0.0);
            let high = high.max(0.0);
            // 254 steps, since rounding the zero point up may take one.
            let scale = ((high - low) / 254.0).max(f32::MIN_POSITIVE);
            let zero_point = (-low / scale).ceil() as u8;
            Round { values, levels, scale, zero_point }.dispatch();
            self.zero_points.push(zero_point);
            self.scales.push(scale);
        }
    }
}

/// The levels of a matrix with one row for each output, and each row's scale.
pub(crate) fn quantize_weights(weights: &[f32], inputs: usize) -> (Vec<i8>, Vec<f32>) {
    const ZERO_POINT: u8 = 128;
    let mut shifted = vec![0; weights.len()];
    let mut scales = Vec::new();
    for (values, levels) in weights.chunks_exact(inputs).zip(shifted.chunks_exact_mut(inputs)) {
        let (low, high) = MinMax::new(values).dispatch();
        let scale = (high.max(-low) / WEIGHT_LIMIT).max(f32::MIN_POSITIVE);
        Round { values, levels, scale, zero_point: ZERO_POINT }.dispatch();
        scales.push(scale);
    }
    let levels = shifted.into_iter().map(|level| level.wrapping_sub(ZERO_POINT).cast_signed());
    (levels.collect(), scales)
}

/// `level = round(value / scale) + zero_point`. The library's version calls its vector
/// instructions as functions, which costs a fifth of the whole pass.
struct Round<'a> {
    values: &'a [f32],
    levels: &'a mut [u8],
    scale: f32,
    zero_point: u8,
}

impl SimdOp for Round<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let floats = isa.f32();
        let wide = isa.i32();
        let narrow = isa.i16();
        let bytes = isa.u8();
        let inverse = self.scale.recip();
        let factor = floats.splat(inverse);
        let offset = wide.splat(self.zero_point.into());
        let mut values = self.values.chunks_exact(bytes.len());
        let mut levels = self.levels.chunks_exact_mut(bytes.len());
        for (values, levels) in (&mut values).zip(&mut levels) {
            let mut parts = [offset; 4];
            for (part, values) in parts.iter_mut().zip(values.chunks_exact(floats.len())) {
                let scaled = floats.mul(floats.load(values), factor);
                *part = wide.add(*part, floats.to_int_round(scaled));
            }
            let low = wide.narrow_saturate(parts[0], parts[1]);
            let high = wide.narrow_saturate(parts[2], parts[3]);
            bytes.store(narrow.narrow_saturate(low, high), levels);
        }
        for (value, level) in values.remainder().iter().zip(levels.into_remainder()) {
            *level = ((value * inverse).round_ties_even() + f32::from(self.zero_point)) as u8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_within_half_a_step_at_any_width() {
        for width in [16, 48, 80, 384] {
            let values: Vec<f32> = (0..2 * width).map(|i| (i as f32 * 0.7).sin() + 0.3).collect();
            let mut tokens = QuantizedTokens::default();
            tokens.fill(&values, width);
            let (weights, scales) = quantize_weights(&values, width);
            for (i, value) in values.iter().enumerate() {
                let row = i / width;
                let scale = tokens.scales[i / width];
                let level = f32::from(tokens.levels[i]) - f32::from(tokens.zero_points[row]);
                assert!((level * scale - value).abs() <= 0.501 * scale);
                assert!((f32::from(weights[i]) * scales[row] - value).abs() <= 0.501 * scales[row]);
                assert!(weights[i].abs() <= 64);
            }
        }
    }
}
