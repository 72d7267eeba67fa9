//! Vectors in the form in which they are stored.

const SCALE_BYTES: usize = size_of::<f32>();

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TextVectors {
    /// Each passage's vector, as `Quantized` writes it.
    pub(crate) passages: Vec<u8>,
    /// Each token's signs, as `TokenSpace` writes them.
    pub(crate) tokens: Vec<u8>,
}

impl TextVectors {
    pub(crate) fn is_well_formed(&self, dimensions: usize) -> bool {
        !Quantized::read_all(&self.passages, dimensions).is_empty()
            && self.tokens.len().is_multiple_of(dimensions / 8)
    }
}

/// A vector whose values are `scale` times its codes.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Quantized {
    pub(crate) scale: f32,
    pub(crate) codes: Vec<i8>,
}

impl Quantized {
    pub(crate) fn new(vector: &[f32]) -> Self {
        let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs())) / 127.0;
        Self { scale, codes: vector.iter().map(|x| (x / scale).round() as i8).collect() }
    }

    pub(crate) fn write_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.scale.to_le_bytes());
        bytes.extend(self.codes.iter().map(|code| code.cast_unsigned()));
    }

    /// Nothing if the bytes are damaged: the memory is then found by keyword, and `check` says so.
    pub(crate) fn read_all(bytes: &[u8], dimensions: usize) -> Vec<Self> {
        let read = |row: &[u8]| {
            let (scale, codes) = row.split_first_chunk::<SCALE_BYTES>()?;
            let scale = f32::from_le_bytes(*scale);
            // Every vector has unit length. A longer one would be near to every query.
            let squares: i32 = codes.iter().map(|code| i32::from(code.cast_signed()).pow(2)).sum();
            let length = scale * (squares as f32).sqrt();
            (codes.len() == dimensions && (0.9..=1.1).contains(&length)).then(|| Self {
                scale,
                codes: codes.iter().map(|code| code.cast_signed()).collect(),
            })
        };
        bytes.chunks(SCALE_BYTES + dimensions).map(read).collect::<Option<_>>().unwrap_or_default()
    }
}
