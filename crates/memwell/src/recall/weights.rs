//! The fitted numbers. `memwell-lab` writes weights.json.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::need::Need;
use super::signals::{Clue, Clues, Signal, Signals};
use super::understand::Query;

/// Guesses at what the multilingual preset gives for texts on other subjects, and for the token clues
/// of a query that may or may not have an answer.
const UNRELATED_COSINE: f32 = 0.1;
const UNDECIDED_TOKENS: f32 = 0.45;

#[doc(hidden)]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranker {
    pub normal: StageWeights,
    pub fast: StageWeights,
    pub keyword_only: ByNeed,
    pub cross_encoder: f32,
    pub relevance: BTreeMap<Matching, Clues>,
}

#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageWeights {
    pub rank: ByNeed,
    pub rerank: ByNeed,
}

/// The weights for any query, and what is added to them as far as it needs an episode, a set, a
/// summary and advice.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ByNeed {
    pub always: Signals,
    pub episode: Signals,
    pub set: Signals,
    pub summary: Signals,
    pub advice: Signals,
}

impl ByNeed {
    pub const PARTS: usize = 5;

    pub fn parts_mut(&mut self) -> [&mut Signals; Self::PARTS] {
        [&mut self.always, &mut self.episode, &mut self.set, &mut self.summary, &mut self.advice]
    }

    /// How much each of the parts counts.
    pub(super) fn shares(need: &Need) -> [f32; Self::PARTS] {
        [1.0, need.episode, need.set, need.summary, need.advice]
    }

    fn blend(mut self, need: &Need) -> Signals {
        let (shares, parts) = (Self::shares(need), self.parts_mut());
        Signals(mix::<_, { Self::PARTS }>(std::array::from_fn(|i| (shares[i], parts[i].0))))
    }
}

/// How a query is matched. The same raw measure means something else under each.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matching {
    EnglishModel,
    MultilingualModel,
    EnglishTokens,
    MultilingualTokens,
    Words,
    Characters,
}

/// The weights for one query.
pub(super) struct QueryWeights {
    pub(super) rank: Signals,
    pub(super) rerank: Signals,
    pub(super) relevance: Clues,
}

impl Ranker {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Ranker> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json")).expect("the file is a constant")
        });
        &SHIPPED
    }

    /// The vectors count as far as the model can read the query.
    pub(super) fn weights(&self, query: &Query) -> QueryWeights {
        let faded = |with_vectors: ByNeed| {
            Signals(mix([
                (query.readable, with_vectors.blend(&query.need).0),
                (1.0 - query.readable, self.keyword_only.blend(&query.need).0),
            ]))
        };
        let clues =
            |(matching, share)| (share, self.relevance.get(&matching).unwrap_or(&Clues::ZERO).0);
        let relevance = Clues(mix(Matching::shares(query).map(clues)));
        let stages = if query.is_looked_up { self.fast } else { self.normal };
        let rank = faded(stages.rank);
        let (mut rerank, relevance) =
            match query.vectors.as_ref().and_then(|it| it.unrelated_cosine) {
                // All that is left to match in "What did I do today?" is a word that no answer needs.
                None if query.about_time >= 1.0 => (rank, relevance),
                None => (faded(stages.rerank), relevance),
                // An API gives no token vectors, and the first stage is fitted without them.
                Some(unrelated) => (rank, for_api_model(relevance, unrelated)),
            };
        rerank[Signal::CrossEncoder] = self.cross_encoder;
        QueryWeights { rank, rerank, relevance }
    }
}

/// Unrelated texts have a cosine of 0.1 under one model and of 0.75 under another. This maps the
/// range from there to 1 onto the multilingual preset's, for which `weights` were fitted.
fn for_api_model(mut weights: Clues, unrelated_cosine: f32) -> Clues {
    let stretch = (1.0 - UNRELATED_COSINE) / (1.0 - unrelated_cosine).max(0.01);
    weights[Clue::Constant] += weights[Clue::Cosine] * (1.0 - stretch)
        + (weights[Clue::Tokens] + weights[Clue::TokensInContext]) * UNDECIDED_TOKENS;
    weights[Clue::Cosine] *= stretch;
    weights
}

impl Matching {
    /// How much of the query is matched in each way. The shares add up to 1.
    pub(super) fn shares(query: &Query) -> [(Matching, f32); 3] {
        let model = match (query.multilingual, query.is_looked_up) {
            (false, false) => Matching::EnglishModel,
            (true, false) => Matching::MultilingualModel,
            (false, true) => Matching::EnglishTokens,
            (true, true) => Matching::MultilingualTokens,
        };
        let unread = 1.0 - query.readable;
        [
            (model, query.readable),
            (Matching::Words, unread * (1.0 - query.unspaced)),
            (Matching::Characters, unread * query.unspaced),
        ]
    }
}

fn mix<const N: usize, const PARTS: usize>(parts: [(f32, [f32; N]); PARTS]) -> [f32; N] {
    std::array::from_fn(|i| parts.iter().map(|(share, values)| share * values[i]).sum())
}
