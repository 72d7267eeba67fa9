//! Products of 8-bit matrices. Every kernel gives the same sums.

#[cfg(target_arch = "x86_64")]
mod x86;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use crate::Error;
use crate::quantize::QuantizedTokens;

type Executor = GemmExecutor<u8, i8, i32>;

thread_local! {
    // Making one asks the processor what it can do, which is slow in a virtual machine.
    static EXECUTOR: Executor = Executor::default();
}

/// A layer's weights, packed for the best kernel that this processor has.
pub(crate) enum Matrix {
    #[cfg(target_arch = "x86_64")]
    Panels(x86::Panels),
    General(PackedBMatrix<i8>),
}

impl Matrix {
    /// `levels` has one row for each output. Both sizes are multiples of 16.
    pub(crate) fn new(levels: &[i8], inputs: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = x86::Kernel::usable(levels.len() / inputs).next() {
            return Self::Panels(x86::Panels::new(kernel, levels, inputs));
        }
        Self::general(levels, inputs)
    }

    fn general(levels: &[i8], inputs: usize) -> Self {
        let matrix = NdTensorView::from_data([levels.len() / inputs, inputs], levels);
        Self::General(EXECUTOR.with(|executor| executor.prepack_b(matrix.transposed())))
    }

    /// `sums` gets a row for each token.
    pub(crate) fn multiply(&self, tokens: &QuantizedTokens, sums: &mut [i32]) -> Result<(), Error> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Panels(panels) => panels.multiply(tokens, sums),
            Self::General(packed) => {
                let shape = [tokens.scales.len(), packed.rows()];
                let levels =
                    GemmInputA::Unpacked(NdTensorView::from_data(shape, &tokens.levels[..]));
                let a_quant = Some(QuantParams { zero_point: &tokens.zero_points });
                let options = GemmOptions { a_quant, ..Default::default() };
                EXECUTOR
                    .with(|executor| {
                        executor.gemm(sums, levels, GemmInputB::Packed(packed), options)
                    })
                    .map_err(Error::inference)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantize::quantize_weights;

    #[test]
    fn every_kernel_gives_the_exact_sums_for_any_number_of_tokens() {
        // The first values are the largest, where a sum in 16 bits would saturate.
        let values = |count, step: f32| {
            Vec::from_iter((0..count).map(|n| if n < 8 { 1.0 } else { (n as f32 * step).sin() }))
        };
        for (inputs, outputs) in [(16, 16), (48, 80), (80, 96)] {
            let (weights, _) = quantize_weights(&values(inputs * outputs, 0.37), inputs);
            let matrices = std::iter::once(Matrix::general(&weights, inputs));
            #[cfg(target_arch = "x86_64")]
            let matrices = matrices.chain(
                x86::Kernel::usable(outputs)
                    .map(|kernel| Matrix::Panels(x86::Panels::new(kernel, &weights, inputs))),
            );
            for matrix in matrices {
                for count in 1..20 {
                    let mut tokens = QuantizedTokens::default();
                    let mut expected = Vec::new();
                    tokens.fill(&values(count * inputs, 0.71), inputs);
                    for (token, &zero) in tokens.levels.chunks(inputs).zip(&tokens.zero_points) {
                        let levels = || token.iter().map(|&x| i32::from(x) - i32::from(zero));
                        let sum = |row: &[i8]| {
                            levels().zip(row).map(|(x, &w)| x * i32::from(w)).sum::<i32>()
                        };
                        expected.extend(weights.chunks(inputs).map(sum));
                    }
                    let mut sums = vec![7; count * outputs];
                    matrix.multiply(&tokens, &mut sums).unwrap();
                    assert_eq!(sums, expected, "{count} × {inputs} × {outputs}");
                }
            }
        }
    }
}
