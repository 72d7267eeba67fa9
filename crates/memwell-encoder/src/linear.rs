//! Dense layers, where nearly all of the time goes.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::Gelu;

use crate::Error;
use crate::product::Matrix;
use crate::quantize::{QuantizedTokens, quantize_weights};

// It picks the best kernel for this CPU when it is made.
type FloatProduct = GemmExecutor<f32, f32, f32>;

/// The arithmetic of the dense layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Weights scaled for each output and activations for each token.
    Int8,
    /// The published weights as they are: the reference for `Int8`.
    F32,
}

/// What happens to a layer's result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    Store,
    Gelu,
    /// Add it to what the output holds.
    Residual,
}

pub(crate) struct Linear {
    weights: Weights,
    bias: Vec<f32>,
    inputs: usize,
}

enum Weights {
    Int8 { packed: Matrix, scales: Vec<f32> },
    F32(PackedBMatrix<f32>),
}

/// Buffers that are reused from layer to layer.
#[derive(Default)]
pub(crate) struct Scratch {
    tokens: QuantizedTokens,
    sums: Vec<i32>,
}

impl Linear {
    /// `weights` has one row for each output.
    pub(crate) fn new(weights: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let inputs = weights.len() / bias.len();
        let shape = [bias.len(), inputs];
        let weights = match precision {
            Precision::F32 => Weights::F32(
                FloatProduct::default()
                    .prepack_b(NdTensorView::from_data(shape, weights).transposed()),
            ),
            Precision::Int8 => {
                let (levels, scales) = quantize_weights(weights, inputs);
                Weights::Int8 { packed: Matrix::new(&levels, inputs), scales }
            }
        };
        Self { weights, bias, inputs }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// As `apply`, for a small layer that needs no buffers of its own.
    pub(crate) fn of(&self, input: &[f32], finish: Finish) -> Result<Vec<f32>, Error> {
        let mut output = vec![0.0; input.len() / self.inputs * self.outputs()];
        if !output.is_empty() {
            self.apply(input, &mut output, finish, &mut Scratch::default())?;
        }
        Ok(output)
    }

    pub(crate) fn apply(
        &self,
        input: &[f32],
        output: &mut [f32],
        finish: Finish,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let shape = [input.len() / self.inputs, self.inputs];
        match &self.weights {
            Weights::F32(packed) => {
                let options = GemmOptions {
                    beta: if finish == Finish::Residual { 1.0 } else { 0.0 },
                    bias: Some(BiasVector::Row(&self.bias)),
                    ..Default::default()
                };
                let input = GemmInputA::Unpacked(NdTensorView::from_data(shape, input));
                FloatProduct::default()
                    .gemm(output, input, GemmInputB::Packed(packed), options)
                    .map_err(Error::inference)?;
                if finish == Finish::Gelu {
                    Gelu {}.map_mut(output);
                }
            }
            Weights::Int8 { packed, scales } => {
                let tokens = &mut scratch.tokens;
                tokens.fill(input, self.inputs);
                if scratch.sums.len() < output.len() {
                    scratch.sums.resize(output.len(), 0);
                }
                let sums = &mut scratch.sums[..output.len()];
                packed.multiply(tokens, sums)?;
                let token_scales = &tokens.scales[..];
                let bias = &self.bias[..];
                Dequantize { sums, token_scales, scales, bias, output, finish }.dispatch();
            }
        }
        Ok(())
    }
}

/// Turns integer sums into floats, adds the bias and finishes, in one trip through memory.
struct Dequantize<'a> {
    sums: &'a [i32],
    token_scales: &'a [f32],
    scales: &'a [f32],
    bias: &'a [f32],
    output: &'a mut [f32],
    finish: Finish,
}

impl SimdOp for Dequantize<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let floats = isa.f32();
        let integers = isa.i32();
        // Widths are multiples of 16, the most lanes that any instruction set has.
        let width = self.bias.len();
        let lanes = floats.len();
        let tokens = self.output.chunks_exact_mut(width).zip(self.sums.chunks_exact(width));
        for ((output, sums), &token_scale) in tokens.zip(self.token_scales) {
            let token_scale = floats.splat(token_scale);
            let cells = output.chunks_exact_mut(lanes).zip(sums.chunks_exact(lanes));
            let columns = self.scales.chunks_exact(lanes).zip(self.bias.chunks_exact(lanes));
            for ((output, sums), (scales, bias)) in cells.zip(columns) {
                let scale = floats.mul(token_scale, floats.load(scales));
                let sums = integers.to_float(integers.load(sums));
                let value = floats.mul_add(sums, scale, floats.load(bias));
                let value = match self.finish {
                    Finish::Store => value,
                    Finish::Gelu => Gelu {}.eval(isa, value),
                    Finish::Residual => floats.add(value, floats.load(output)),
                };
                floats.store(value, output);
            }
        }
    }
}
