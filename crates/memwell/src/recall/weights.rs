//! The fitted numbers. `memwell fit` writes weights.json.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::signals::{Clues, Signals};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ranker {
    pub(crate) with_vectors: Weights,
    pub(crate) keyword_only: Weights,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Weights {
    pub(crate) rank: Signals,
    pub(crate) rerank: Signals,
    pub(crate) relevance: Clues,
}

impl Ranker {
    pub(crate) fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Ranker> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json")).expect("the file is a constant")
        });
        &SHIPPED
    }

    /// The vectors count as far as the model can read the query.
    pub(crate) fn weights(&self, readable: f32) -> Weights {
        fn mix<const N: usize>(share: f32, with: [f32; N], without: [f32; N]) -> [f32; N] {
            std::array::from_fn(|i| share * with[i] + (1.0 - share) * without[i])
        }
        let Self { with_vectors: with, keyword_only: without } = self;
        Weights {
            rank: Signals(mix(readable, with.rank.0, without.rank.0)),
            rerank: Signals(mix(readable, with.rerank.0, without.rerank.0)),
            relevance: Clues(mix(readable, with.relevance.0, without.relevance.0)),
        }
    }
}
