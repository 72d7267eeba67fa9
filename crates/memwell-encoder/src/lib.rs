//! Sentence and token vectors from BERT models, in int8 on the CPU.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

mod attention;
mod bert;
mod checkpoint;
mod checksums;
mod cross;
mod error;
mod hub;
mod lanes;
mod lexicon;
mod linear;
mod preset;
mod product;
mod quantize;
pub mod reader;
mod reader_weights;
mod sharing;

use std::ops::Range;
use std::path::Path;

use tokenizers::Tokenizer;

use crate::bert::{Bert, Input};
use crate::checkpoint::Checkpoint;
pub use crate::checkpoint::fingerprint;
pub use crate::cross::CrossEncoder;
pub use crate::error::Error;
pub use crate::hub::Hub;
use crate::lanes::Lanes;
pub use crate::lexicon::Lexicon;
pub use crate::linear::Precision;
pub use crate::preset::Preset;
use crate::sharing::Sharing;

/// Enough rows to fill the matrix kernels, and few enough for activations to stay in cache.
const TOKENS_PER_PASS: usize = 256;
/// A longer text fills the kernels by itself, and would keep the others waiting.
const MOST_SHARED_TOKENS: usize = 64;

/// A loaded model. Any number of threads may use it at once.
pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
    lanes: Lanes,
    background: Lanes,
    sharing: Sharing<Sequence, Encoding>,
}

/// What the model makes of one text.
#[derive(Debug, Clone, PartialEq)]
pub struct Encoding {
    /// The whole text's vector, of unit length.
    pub vector: Vec<f32>,
    /// The text's tokens in order, without the model's own markers and unknown characters.
    pub tokens: Vec<Token>,
}

/// One token in its context.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// Where it stands in the text, in bytes.
    pub span: Range<usize>,
    /// The last layer's output.
    pub vector: Vec<f32>,
}

struct Sequence {
    ids: Vec<u32>,
    /// `None` for a token that stands for no readable text.
    spans: Vec<Option<Range<usize>>>,
}

impl Encoder {
    /// Loads `config.json`, `tokenizer.json` and `model.safetensors` from a folder.
    pub fn load(folder: &Path, precision: Precision) -> Result<Self, Error> {
        let lanes = Lanes::default();
        let (tokenizer, bert) = load(folder, precision, &lanes)?;
        let background = Lanes::yielding();
        let sharing = Sharing::new(lanes::cores());
        Ok(Self { bert, tokenizer, lanes, background, sharing })
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.bert.width()
    }

    /// Encodes the first `max_tokens` tokens of each text, on all cores where there is work for
    /// them. A text's result doesn't depend on the others.
    pub fn encode(&self, texts: &[&str], max_tokens: usize) -> Result<Vec<Encoding>, Error> {
        let mut sequences = self.tokenize_all(texts, max_tokens)?;
        if matches!(&sequences[..], [only] if only.ids.len() <= MOST_SHARED_TOKENS) {
            let pass = |shared: &[Sequence]| self.run(&self.lanes, &[shared]);
            return Ok(vec![self.sharing.run(sequences.remove(0), pass)?]);
        }
        self.run(&self.lanes, &into_passes(&sequences))
    }

    /// As `encode`, for work that nobody waits for. On Linux, it gives way to other threads.
    pub fn encode_in_background(
        &self,
        texts: &[&str],
        max_tokens: usize,
    ) -> Result<Vec<Encoding>, Error> {
        self.run(&self.background, &into_passes(&self.tokenize_all(texts, max_tokens)?))
    }

    fn tokenize_all(&self, texts: &[&str], max_tokens: usize) -> Result<Vec<Sequence>, Error> {
        let max_tokens = max_tokens.max(2).min(self.bert.max_positions());
        texts.iter().map(|text| self.tokenize(text, max_tokens)).collect()
    }

    fn run(&self, lanes: &Lanes, passes: &[&[Sequence]]) -> Result<Vec<Encoding>, Error> {
        Ok(lanes.map(passes, |pass| self.run_pass(pass))?.into_iter().flatten().collect())
    }

    fn tokenize(&self, text: &str, max_tokens: usize) -> Result<Sequence, Error> {
        let encoded = self.tokenizer.encode(text, true).map_err(Error::inference)?;
        let mut ids = encoded.get_ids().to_vec();
        let is_unknown = |token: &String| token == "[UNK]" || token == "<unk>";
        let mut spans: Vec<_> = (encoded.get_offsets().iter().zip(encoded.get_tokens()))
            .map(|(&(start, end), token)| (start < end && !is_unknown(token)).then_some(start..end))
            .collect();
        if ids.len() > max_tokens {
            // The closing marker stays: the model has never seen a sequence without it.
            let cut = max_tokens - 1..ids.len() - 1;
            ids.drain(cut.clone());
            spans.drain(cut);
        }
        Ok(Sequence { ids, spans })
    }

    fn run_pass(&self, pass: &[Sequence]) -> Result<Vec<Encoding>, Error> {
        let ids: Vec<_> =
            pass.iter().map(|it| Input { ids: &it.ids, second: it.ids.len() }).collect();
        let states = self.bert.forward(&ids)?;
        let mut rest = &states[..];
        let encode = |sequence: &Sequence| {
            let (own, after) = rest.split_at(sequence.ids.len() * self.dimensions());
            rest = after;
            let tokens = (own.chunks_exact(self.dimensions()).zip(&sequence.spans))
                .filter_map(|(row, span)| Some(Token { span: span.clone()?, vector: row.to_vec() }))
                .collect();
            Encoding { vector: self.bert.pool(own), tokens }
        };
        Ok(pass.iter().map(encode).collect())
    }
}

/// Whether the model in `folder` has a token for every character of `text`.
pub fn knows_characters(folder: &Path, text: &str) -> Result<bool, Error> {
    let tokenizer = load_tokenizer(folder)?;
    let encoded = tokenizer.encode(text, false).map_err(Error::inference)?;
    let unknown = ["[UNK]", "<unk>"].map(|token| tokenizer.token_to_id(token));
    Ok(!encoded.get_ids().iter().any(|&id| unknown.contains(&Some(id))))
}

fn load(folder: &Path, precision: Precision, lanes: &Lanes) -> Result<(Tokenizer, Bert), Error> {
    std::thread::scope(|scope| {
        let tokenizer = scope.spawn(|| load_tokenizer(folder));
        let bert = Checkpoint::open(folder).and_then(|c| Bert::load(c, None, precision, lanes))?;
        Ok((tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, bert))
    })
}

fn load_tokenizer(folder: &Path) -> Result<Tokenizer, Error> {
    let path = folder.join("tokenizer.json");
    let mut tokenizer = Tokenizer::from_file(&path).map_err(|e| Error::model(&path, e))?;
    // Published tokenizers pad and cut to a fixed length; sequences are packed here instead.
    tokenizer.with_padding(None).with_truncation(None).map_err(|e| Error::model(&path, e))?;
    Ok(tokenizer)
}

fn into_passes(sequences: &[Sequence]) -> Vec<&[Sequence]> {
    let mut tokens = 0;
    let ends_pass = |sequence: &Sequence| {
        tokens += sequence.ids.len();
        let full = tokens >= TOKENS_PER_PASS;
        if full {
            tokens = 0;
        }
        full
    };
    sequences.split_inclusive(ends_pass).collect()
}
