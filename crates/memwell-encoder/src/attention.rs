//! Self-attention within one sequence.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};
use rten_vecmath::Softmax;

/// Tokens handled together, so that each loaded key or value serves several.
const ROWS: usize = 4;

/// A head's matrices are too small to repay the packing that a general product starts with.
pub(crate) struct Attention<'a> {
    /// For each token its query, key and value, each `width` long.
    pub(crate) projections: &'a [f32],
    pub(crate) output: &'a mut [f32],
    pub(crate) width: usize,
    pub(crate) heads: usize,
}

impl SimdOp for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { projections, output, width, heads } = self;
        let length = output.len() / width;
        let head_width = width / heads;
        let block = 2 * isa.f32().len();
        let key_stride = length.next_multiple_of(block);
        let value_stride = head_width.next_multiple_of(block);
        let scale = (head_width as f32).sqrt().recip();

        let mut queries = vec![0.0; length.next_multiple_of(ROWS) * head_width];
        let mut keys = vec![0.0; head_width * key_stride];
        let mut values = vec![0.0; length * value_stride];
        let mut weights = vec![0.0; ROWS * key_stride];
        let mut mixed = vec![0.0; ROWS * value_stride];
        for start in (0..width).step_by(head_width) {
            for (token, row) in projections.chunks_exact(3 * width).enumerate() {
                let part = |number: usize| &row[number * width + start..][..head_width];
                queries[token * head_width..][..head_width].copy_from_slice(part(0));
                for (column, &key) in keys.chunks_exact_mut(key_stride).zip(part(1)) {
                    column[token] = key * scale;
                }
                values[token * value_stride..][..head_width].copy_from_slice(part(2));
            }
            let groups = queries.chunks_exact(ROWS * head_width);
            for (queries, output) in groups.zip(output.chunks_mut(ROWS * width)) {
                multiply(isa, queries, &keys, &mut weights);
                for row in weights.chunks_exact_mut(key_stride) {
                    Softmax::new_mut(&mut row[..length]).eval(isa);
                }
                multiply(isa, &weights, &values, &mut mixed);
                for (to, from) in output.chunks_exact_mut(width).zip(mixed.chunks(value_stride)) {
                    to[start..][..head_width].copy_from_slice(&from[..head_width]);
                }
            }
        }
    }
}

/// `product = left × right`, where `left` and `product` have `ROWS` rows. Columns of `left`
/// beyond the rows of `right` are padding.
#[inline(always)]
fn multiply<I: Isa>(isa: I, left: &[f32], right: &[f32], product: &mut [f32]) {
    let floats = isa.f32();
    let lanes = floats.len();
    let columns = product.len() / ROWS;
    let depth = right.len() / columns;
    let left: [&[f32]; ROWS] = std::array::from_fn(|row| &left[row * left.len() / ROWS..][..depth]);
    for column in (0..columns).step_by(2 * lanes) {
        let mut sums = [[floats.zero(); 2]; ROWS];
        for (step, right) in (0..depth).zip(right.chunks_exact(columns)) {
            let right = &right[column..][..2 * lanes];
            let first = floats.load(right);
            let second = floats.load(&right[lanes..]);
            for (sums, left) in sums.iter_mut().zip(left) {
                let factor = floats.splat(left[step]);
                sums[0] = floats.mul_add(factor, first, sums[0]);
                sums[1] = floats.mul_add(factor, second, sums[1]);
            }
        }
        for (sums, product) in sums.iter().zip(product.chunks_exact_mut(columns)) {
            floats.store(sums[0], &mut product[column..]);
            floats.store(sums[1], &mut product[column + lanes..]);
        }
    }
}
