//! From texts to the vectors that are stored and searched.

mod models;
mod signs;
mod vectors;

use std::ops::Range;
use std::sync::OnceLock;

use memwell_encoder::{Encoder, Encoding, Token};
use sha2::{Digest, Sha256};

pub(crate) use self::models::Models;
pub(crate) use self::signs::{TokenMatcher, TokenSpace};
pub(crate) use self::vectors::{Quantized, TextVectors};
use crate::store::{SpaceModel, VectorKey};
use crate::text::{self, Folded};
use crate::{Memory, Result, Role};

/// The rest of a very long text is found by keyword.
const MAX_PASSAGES: usize = 256;
const PASSAGES_WITH_TOKENS: usize = 8;
const MAX_PASSAGE_TOKENS: usize = 160;
const MAX_QUERY_TOKENS: usize = 128;

/// Varied everyday talk, whose mean token vector stands for the model's.
const PROBES: [&str; 12] = [
    "I finally fixed the leaking tap in the kitchen on Saturday morning.",
    "My brother starts his new job at the hospital next month.",
    "Could you help me plan a cheap trip to the mountains in October?",
    "The build failed because the database password had expired.",
    "We watched an old film together, and the children loved the music.",
    "Thanks so much, that really means a lot to me!",
    "Bake the bread for forty minutes, then let it cool on a rack.",
    "She felt nervous before the exam but passed with a good mark.",
    "Our team lost the match, so the coach wants extra training.",
    "Rent went up again this year, and I am trying to save money.",
    "What kind of books do you enjoy reading in the evening?",
    "The dog ran along the river while his owner painted the sunset.",
];

/// The part of a memory's text that gets vectors, if any does.
pub(crate) fn embedded_text<'a>(memory: &'a Memory, model: &SpaceModel) -> Option<&'a str> {
    let passages = match memory.role {
        Role::Tool => return None,
        // Replies are long, and say at the start what they are about.
        Role::Assistant => 1,
        Role::User | Role::System => MAX_PASSAGES,
    };
    let text = &memory.text[..text::passages(&memory.text).take(passages).last()?.end];
    (model.has_vectors() && readable_share(text, model) > 0.0).then_some(text)
}

/// How much of a text the model can read, from 0 to 1.
pub(crate) fn readable_share(text: &str, model: &SpaceModel) -> f32 {
    if model.multilingual { 1.0 } else { text::latin_share(text) }
}

pub(crate) fn vector_key(embedded_text: &str) -> VectorKey {
    Sha256::digest(embedded_text).into()
}

/// A loaded model.
pub(crate) struct Embedder {
    encoder: Encoder,
    model: SpaceModel,
    center: OnceLock<Result<Vec<u8>>>,
}

pub(crate) struct QueryVectors {
    pub(crate) whole: Quantized,
    /// Each readable token's bytes in the query, and its place in the token space.
    pub(crate) tokens: Vec<(Range<usize>, Vec<f32>)>,
}

impl Embedder {
    /// The model's mean token vector, as a space stores it.
    pub(crate) fn token_center(&self) -> Result<Vec<u8>> {
        let compute = || {
            let encodings = self.encoder.encode(&PROBES, MAX_PASSAGE_TOKENS)?;
            let tokens = PROBES.iter().zip(&encodings).flat_map(|(text, e)| self.content(text, e));
            Ok(TokenSpace::center_of(tokens.map(|token| &token.vector[..]), self.dimensions()))
        };
        self.center.get_or_init(compute).clone()
    }

    pub(crate) fn embed(&self, texts: &[&str], center: &[u8]) -> Result<Vec<TextVectors>> {
        let space = TokenSpace::new(center, self.dimensions())?;
        let parts: Vec<Vec<&str>> =
            texts.iter().map(|t| text::passages(t).map(|span| &t[span]).collect()).collect();
        let mut encodings = self.encoder.encode(&parts.concat(), MAX_PASSAGE_TOKENS)?.into_iter();
        let vectors_of = |passages: &Vec<&str>| {
            let mut vectors = TextVectors::default();
            for (number, (passage, encoding)) in passages.iter().zip(&mut encodings).enumerate() {
                Quantized::new(&encoding.vector).write_to(&mut vectors.passages);
                if number < PASSAGES_WITH_TOKENS {
                    for token in self.content(passage, &encoding) {
                        space.write_signs(&token.vector, &mut vectors.tokens);
                    }
                }
            }
            vectors
        };
        Ok(parts.iter().map(vectors_of).collect())
    }

    pub(crate) fn embed_query(&self, query: &str, center: &[u8]) -> Result<QueryVectors> {
        let space = TokenSpace::new(center, self.dimensions())?;
        let encoding = self.encoder.encode(&[query], MAX_QUERY_TOKENS)?.swap_remove(0);
        let tokens = (self.content(query, &encoding))
            .map(|token| (token.span.clone(), space.place(&token.vector)))
            .collect();
        Ok(QueryVectors { whole: Quantized::new(&encoding.vector), tokens })
    }

    fn dimensions(&self) -> usize {
        self.encoder.dimensions()
    }

    /// The tokens that are worth matching: no stop words, marks or unreadable characters.
    fn content<'a>(
        &'a self,
        text: &str,
        encoding: &'a Encoding,
    ) -> impl Iterator<Item = &'a Token> {
        let folded = Folded::new(text);

        let words: Vec<_> = (text::terms(&folded).iter())
            .filter(|term| term.kind.is_content())
            .filter(|term| readable_share(&folded.as_str()[term.span.clone()], &self.model) > 0.5)
            .map(|term| folded.origin(&term.span))
            .collect();
        (encoding.tokens.iter())
            .filter(move |token| words.iter().any(|word| text::overlap(word, &token.span)))
    }
}
