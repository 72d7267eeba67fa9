//! A question with its evidence, which can be recalled under any weights.

use std::cell::RefCell;
use std::collections::HashMap;

use memwell::tuning::{Candidate, Ranker, SHORTLIST, Trace, Tuning};
use memwell::{Effort, Hit, RecallRequest, Result, Space};
use xxhash_rust::xxh3::xxh3_64;

/// A way to recall that has weights of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    Normal,
    Fast,
    KeywordOnly,
    Deep,
}

impl Variant {
    /// Those whose scores are calibrated apart. `Deep` has `Normal`'s.
    pub(super) const CALIBRATED: [Self; 3] = [Self::Normal, Self::Fast, Self::KeywordOnly];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Fast => "fast",
            Self::KeywordOnly => "keyword only",
            Self::Deep => "deep",
        }
    }

    fn effort(self) -> Effort {
        match self {
            Self::Normal | Self::KeywordOnly => Effort::Normal,
            Self::Fast => Effort::Fast,
            Self::Deep => Effort::Deep,
        }
    }
}

/// The questions asked of one history.
pub(super) struct Conversation {
    /// The set that it belongs to.
    pub(super) set: String,
    /// The same for a history and its excerpts, which are left out together.
    pub(super) origin: usize,
    /// Whether the order of hits is fitted on it. Scores are calibrated on all.
    pub(super) fits_order: bool,
    pub(super) examples: Vec<Example>,
}

pub(super) struct Example {
    space: Space,
    request: RecallRequest,
    /// The slots of the messages that answer it, by ref. An off-topic question has none.
    evidence: HashMap<String, u32>,
    /// The cross-encoder is slow, so what it has said is kept from one recall to the next.
    cross_scores: RefCell<HashMap<u32, f32>>,
}

impl Example {
    pub(super) fn new(
        space: &Space,
        request: RecallRequest,
        evidence: HashMap<String, u32>,
    ) -> Self {
        Self { space: space.clone(), request, evidence, cross_scores: RefCell::default() }
    }

    /// The first ten hits.
    pub(super) fn recall(&self, variant: Variant, ranker: &Ranker) -> Result<(Vec<Hit>, Trace)> {
        self.run(variant, ranker, 10)
    }

    /// With a whole shortlist even at `fast`, since a fit learns more from more wrong candidates.
    pub(super) fn trace(&self, variant: Variant, ranker: &Ranker) -> Result<Trace> {
        Ok(self.run(variant, ranker, SHORTLIST)?.1)
    }

    fn run(&self, variant: Variant, ranker: &Ranker, k: usize) -> Result<(Vec<Hit>, Trace)> {
        let mut request = self.request.clone();
        request.k = k;
        request.effort = variant.effort();
        request.counts_as_use = false;
        let mut tuning = Tuning {
            ranker,
            uses_vectors: variant != Variant::KeywordOnly,
            cross_scores: self.cross_scores.take(),
            trace: Some(Trace::default()),
            is_for_context: false,
        };
        let hits = self.space.recall_tuned(&request, &mut tuning)?.hits;
        self.cross_scores.replace(tuning.cross_scores);
        Ok((hits, tuning.trace.unwrap_or_default()))
    }

    /// A number that is the same wherever this question is asked.
    pub(super) fn fingerprint(&self) -> usize {
        xxh3_64(self.request.query.as_bytes()) as usize
    }

    pub(super) fn is_answerable(&self) -> bool {
        !self.evidence.is_empty()
    }

    pub(super) fn is_evidence(&self, candidate: &Candidate) -> bool {
        self.evidence.values().any(|&slot| slot == candidate.slot)
    }

    /// The share of its evidence that is among the hits.
    pub(super) fn share_found(&self, hits: &[Hit]) -> f64 {
        let refs = hits.iter().filter_map(|hit| hit.memory.reference.as_ref());
        let found = refs.filter(|reference| self.evidence.contains_key(*reference)).count();
        found as f64 / self.evidence.len() as f64
    }
}
