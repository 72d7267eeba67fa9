//! Kernels for x86-64. The library's packs the tokens anew for each product and pads them to whole
//! tiles, which costs a short query as much as the product itself.

use std::arch::x86_64::*;
use std::mem::{transmute, transmute_copy};

use crate::quantize::QuantizedTokens;

/// Four consecutive weights of each of 16 outputs, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([[i8; 4]; 16]);

#[derive(Clone, Copy)]
enum Instructions {
    Vnni,
    Avx2,
}

/// There is one only where the processor has its instructions.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    instructions: Instructions,
    /// How many outputs and tokens have their sums in registers at once.
    outputs: usize,
    tokens: usize,
}

impl Kernel {
    /// The fastest first.
    pub(super) fn usable(outputs: usize) -> impl Iterator<Item = Self> {
        let vnni = (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni"))
            .then_some(Self { instructions: Instructions::Vnni, outputs: 32, tokens: 8 });
        let avx2 = is_x86_feature_detected!("avx2").then_some(Self {
            instructions: Instructions::Avx2,
            outputs: 16,
            tokens: 5,
        });
        [vnni, avx2].into_iter().flatten().filter(move |it| outputs.is_multiple_of(it.outputs))
    }
}

/// The weights in the order in which they are read: a panel for each few outputs.
pub(crate) struct Panels {
    kernel: Kernel,
    lines: Vec<Line>,
    /// Of each output's weights, for taking a token's zero point out again.
    totals: Vec<i32>,
    inputs: usize,
}

impl Panels {
    pub(super) fn new(kernel: Kernel, levels: &[i8], inputs: usize) -> Self {
        let mut lines = Vec::with_capacity(levels.len() / 64);
        let depth = inputs / 4;
        for panel in levels.as_chunks().0.chunks_exact(kernel.outputs * depth) {
            for step in 0..depth {
                let line = |rows: &[[i8; 4]]| Line(std::array::from_fn(|n| rows[n * depth + step]));
                lines.extend(panel.chunks_exact(16 * depth).map(line));
            }
        }
        let total = |row: &[i8]| row.iter().copied().map(i32::from).sum();
        Self { kernel, lines, totals: levels.chunks_exact(inputs).map(total).collect(), inputs }
    }

    pub(super) fn multiply(&self, tokens: &QuantizedTokens, sums: &mut [i32]) {
        let kernel = self.kernel;
        let count = tokens.zero_points.len();
        let outputs = self.totals.len();
        // Tiles of about one size, since one of few tokens waits for its own sums.
        let size = count.div_ceil(count.div_ceil(kernel.tokens).max(1)).max(1);
        let panels = self.lines.chunks_exact(kernel.outputs * self.inputs / 64);
        for (first, lines) in (0..).step_by(kernel.outputs).zip(panels) {
            let levels = tokens.levels.chunks(size * self.inputs);
            let rows = levels.zip(tokens.zero_points.chunks(size));
            for ((levels, zero_points), sums) in rows.zip(sums.chunks_mut(size * outputs)) {
                let totals = &self.totals[first..];
                let sums = &mut sums[first..];
                let tile =
                    Tile { levels: levels.as_chunks().0, zero_points, lines, totals, outputs };
                match zero_points.len() {
                    1 => tile.run::<1>(kernel, sums),
                    2 => tile.run::<2>(kernel, sums),
                    3 => tile.run::<3>(kernel, sums),
                    4 => tile.run::<4>(kernel, sums),
                    5 => tile.run::<5>(kernel, sums),
                    6 => tile.run::<6>(kernel, sums),
                    7 => tile.run::<7>(kernel, sums),
                    _ => tile.run::<8>(kernel, sums),
                }
            }
        }
    }
}

/// A few tokens, and one panel.
struct Tile<'a> {
    levels: &'a [[u8; 4]],
    zero_points: &'a [u8],
    lines: &'a [Line],
    totals: &'a [i32],
    /// From one token's sums to the next one's.
    outputs: usize,
}

impl Tile<'_> {
    fn run<const TOKENS: usize>(&self, kernel: Kernel, sums: &mut [i32]) {
        // SAFETY: the kernel was made after its instructions had been detected.
        unsafe {
            match kernel.instructions {
                Instructions::Vnni => self.with_vnni::<TOKENS>(sums),
                Instructions::Avx2 => self.with_avx2::<TOKENS>(sums),
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn with_vnni<const TOKENS: usize>(&self, sums: &mut [i32]) {
        let steps = self.lines.as_chunks::<2>().0;
        let mut held = [[_mm512_setzero_si512(); 2]; TOKENS];
        let tokens = self.tokens::<TOKENS>(steps.len());
        for (step, lines) in steps.iter().enumerate() {
            lines.iter().for_each(|line| self.fetch_from_next_panel(line));
            // SAFETY: any bytes are a vector.
            let weights: [__m512i; 2] = unsafe { transmute(*lines) };
            for (held, token) in held.iter_mut().zip(tokens) {
                let levels = _mm512_set1_epi32(i32::from_le_bytes(token[step]));
                held[0] = _mm512_dpbusd_epi32(held[0], levels, weights[0]);
                held[1] = _mm512_dpbusd_epi32(held[1], levels, weights[1]);
            }
        }
        // SAFETY: two of these vectors are 32 integers.
        self.store::<TOKENS, 32>(unsafe { transmute_copy(&held) }, sums);
    }

    #[target_feature(enable = "avx2")]
    fn with_avx2<const TOKENS: usize>(&self, sums: &mut [i32]) {
        let ones = _mm256_set1_epi16(1);
        let mut held = [[_mm256_setzero_si256(); 2]; TOKENS];
        let tokens = self.tokens::<TOKENS>(self.lines.len());
        for (step, line) in self.lines.iter().enumerate() {
            self.fetch_from_next_panel(line);
            // SAFETY: any bytes are a vector.
            let weights: [__m256i; 2] = unsafe { transmute(*line) };
            for (held, token) in held.iter_mut().zip(tokens) {
                let levels = _mm256_set1_epi32(i32::from_le_bytes(token[step]));
                for (held, weights) in held.iter_mut().zip(weights) {
                    let pairs = _mm256_maddubs_epi16(levels, weights);
                    *held = _mm256_add_epi32(*held, _mm256_madd_epi16(pairs, ones));
                }
            }
        }
        // SAFETY: two of these vectors are 16 integers.
        self.store::<TOKENS, 16>(unsafe { transmute_copy(&held) }, sums);
    }

    #[inline(always)]
    fn tokens<const TOKENS: usize>(&self, steps: usize) -> [&[[u8; 4]]; TOKENS] {
        let mut tokens = [&self.levels[..steps]; TOKENS];
        for (number, token) in tokens.iter_mut().enumerate() {
            *token = &self.levels[number * steps..][..steps];
        }
        tokens
    }

    /// A query reads each weight only once or twice, so it would mostly wait for memory.
    #[inline(always)]
    fn fetch_from_next_panel(&self, line: &Line) {
        let ahead = std::ptr::from_ref(line).wrapping_add(self.lines.len());
        // SAFETY: every x86-64 processor has SSE, and a prefetch may name any address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(ahead.cast()) }
    }

    #[inline(always)]
    fn store<const TOKENS: usize, const OUTPUTS: usize>(
        &self,
        held: [[i32; OUTPUTS]; TOKENS],
        sums: &mut [i32],
    ) {
        for ((held, &zero), sums) in
            held.iter().zip(self.zero_points).zip(sums.chunks_mut(self.outputs))
        {
            for ((sum, held), total) in
                sums[..OUTPUTS].iter_mut().zip(held).zip(&self.totals[..OUTPUTS])
            {
                *sum = held - i32::from(zero) * total;
            }
        }
    }
}
