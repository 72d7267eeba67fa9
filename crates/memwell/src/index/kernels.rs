//! The two loops over a vector's bits. The SIMD libraries take a call for each row, which costs more
//! than the row. These are plain loops, compiled for each instruction set.

/// The signs of 64 dimensions. A bit is set where the value is negative.
pub(super) type Signs = [u8; 8];
/// Their sizes, of four bits each: the first 32 in the low halves, and the rest in the high.
pub(super) type Sizes = [u8; 32];
pub(super) type Values = [i8; 64];

/// Of the presets' vectors, for which the loop over a row is unrolled.
const USUAL_WORDS: usize = 6;

/// For each byte of signs, eight bytes that are all ones where it has a bit.
const MASKS: [[u8; 8]; 256] = {
    let mut masks = [[0; 8]; 256];
    let mut place = 0;
    while place < 8 * 256 {
        masks[place / 8][place % 8] = 255 * ((place / 8) >> (place % 8) & 1) as u8;
        place += 1;
    }
    masks
};

/// Defines a function whose body is also compiled for AVX2, which is used where the processor has it.
macro_rules! with_simd {
    ($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),+) $(-> $result:ty)? $body:block) => {
        $(#[$doc])*
        pub(super) fn $name($($argument: $type),+) $(-> $result)? {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
                #[target_feature(enable = "avx2,popcnt")]
                fn with_avx2($($argument: $type),+) $(-> $result)? $body
                // SAFETY: the processor has these instructions.
                return unsafe { with_avx2($($argument),+) };
            }
            $body
        }
    };
}

with_simd! {
    /// Sets each row's count of the signs in which it differs from the query.
    fn count_differing(query: &[Signs], rows: &[Signs], counts: &mut [u16]) {
        match <&[Signs; USUAL_WORDS]>::try_from(query) {
            Ok(query) => count(query, rows, counts),
            Err(_) => count(query, rows, counts),
        }
    }
}

#[inline(always)]
fn count(query: &[Signs], rows: &[Signs], counts: &mut [u16]) {
    for (row, count) in rows.chunks_exact(query.len()).zip(counts) {
        let mut sum = 0;
        for (&own, &asked) in row.iter().zip(query) {
            sum += (u64::from_le_bytes(own) ^ u64::from_le_bytes(asked)).count_ones();
        }
        *count = sum as u16;
    }
}

with_simd! {
    /// The dot product of a row's `values` with the query.
    fn dot(query: &[Values], signs: &[Signs], sizes: &[Sizes]) -> i32 {
        let mut sums = [0_i32; 32];
        for ((asked, signs), sizes) in query.iter().zip(signs).zip(sizes) {
            let own = values(signs, sizes);
            for (lane, sum) in sums.iter_mut().enumerate() {
                let product = |place: usize| i16::from(own[place]) * i16::from(asked[place]);
                *sum += i32::from(product(lane) + product(lane + 32));
            }
        }
        sums.iter().sum()
    }
}

/// Odd numbers from -31 to 31: each is the middle of its step.
#[inline(always)]
pub(super) fn values(signs: &Signs, sizes: &Sizes) -> Values {
    let mut masks = [[0; 8]; 8];
    for (mask, &byte) in masks.iter_mut().zip(signs) {
        *mask = MASKS[usize::from(byte)];
    }
    let masks = masks.as_flattened();
    let signed = |size: u8, mask: u8| ((2 * size + 1) ^ mask).wrapping_sub(mask).cast_signed();
    let mut values = [0; 64];
    for (place, size) in sizes.iter().enumerate() {
        values[place] = signed(size & 15, masks[place]);
        values[place + 32] = signed(size >> 4, masks[place + 32]);
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_counted_whatever_its_width() {
        for words in [1, USUAL_WORDS, 7] {
            // Row n has n bits set in each word.
            let row = |bits: u32| vec![((1_u64 << bits) - 1).to_le_bytes(); words];
            let rows: Vec<_> = (0..64).flat_map(row).collect();
            let mut counts = [0; 64];
            count_differing(&vec![[0; 8]; words], &rows, &mut counts);
            assert!(counts.into_iter().map(usize::from).eq((0..64).map(|row| words * row)));
        }
    }

    #[test]
    fn the_largest_product_does_not_overflow() {
        assert_eq!(dot(&[[-127; 64]; 48], &[[255; 8]; 48], &[[255; 32]; 48]), 48 * 64 * 127 * 31);
    }
}
