//! From texts to the vectors that are stored and searched.

#[cfg(feature = "local-model")]
mod local;
#[cfg(not(feature = "local-model"))]
mod local_disabled;
mod models;
mod on_demand;
mod reading;
#[cfg(feature = "llm")]
mod remote;
mod signs;

use std::ops::Range;
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub(crate) use self::models::Models;
pub(crate) use self::reading::{ClausePair, Reader, Turn};
pub(crate) use self::signs::{TokenMatcher, TokenSpace};
use crate::store::{SpaceModel, VectorKey};
use crate::types::{Quantized, TextVectors};
use crate::{Error, ErrorKind, Memory, Result, Role, text};

/// The rest of a very long text is found by keyword.
const MAX_PASSAGES: usize = 256;

/// Varied everyday talk, whose mean vector stands for the model's.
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
        _ if memory.is_quarantined() => return None,
        // Replies are long, and say at the start what they are about.
        _ if memory.is_reply() => 1,
        Role::Assistant | Role::User | Role::System => MAX_PASSAGES,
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

#[derive(Clone, Copy)]
pub(crate) enum Urgency {
    Awaited,
    /// It gives way to recalls.
    Background,
}

/// A loaded model. `center` is its mean vector, as the space has stored it.
pub(crate) trait Embedder: Send + Sync {
    /// Whether texts leave this process.
    fn is_remote(&self) -> bool;

    /// The model's mean vector. Its size fixes the space's dimensions.
    fn token_center(&self) -> Result<Vec<u8>>;

    fn embed(&self, texts: &[&str], center: &[u8], urgency: Urgency) -> Result<Vec<TextVectors>>;

    fn embed_query(&self, query: &str, center: &[u8]) -> Result<QueryVectors>;

    /// A query's vectors from a table of tokens, without running the model. `None` where the model
    /// can have no such table.
    fn look_up(&self, query: &str, center: &[u8]) -> Result<Option<QueryVectors>>;

    /// The reader that runs on this model. It is loaded when it is first asked for.
    fn reader(&self) -> Result<Arc<dyn Reader>> {
        Err(Error::new(ErrorKind::Model, "this model has no reader"))
    }
}

pub(crate) struct QueryVectors {
    pub(crate) whole: Quantized,
    /// The tokens' own vectors, where they were looked up and `whole` has yet to be made of them.
    pub(crate) looked_up: Option<Vec<Vec<f32>>>,
    /// Each readable token's bytes in the query, and its place in the token space.
    pub(crate) tokens: Vec<(Range<usize>, Vec<f32>)>,
    /// Only for a model behind an API: the query's mean cosine with texts on other subjects.
    pub(crate) unrelated_cosine: Option<f32>,
}
