//! A question with its evidence, which can be recalled under any weights.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use memwell::tuning::{Candidate, Matching, Ranker, SHORTLIST, Trace, Tuning, slot_of};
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

    /// A query that the model can't read is the same in every variant, and counts once.
    pub(super) fn has_matched(self, trace: &Trace) -> bool {
        self == Self::KeywordOnly
            || !matches!(trace.matching, Some(Matching::Words | Matching::Characters))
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
    /// Whether the order of hits is fitted on it.
    pub(super) fits_order: bool,
    /// Whether the scores are calibrated on it.
    pub(super) calibrates: bool,
    pub(super) examples: Vec<Example>,
}

impl Conversation {
    /// Only these are read by the cross-encoder, which is slow and knows only English.
    pub(super) fn is_benchmark(&self) -> bool {
        self.fits_order && self.calibrates
    }
}

pub(super) struct Example {
    space: Space,
    request: RecallRequest,
    /// For each piece of its evidence, the slots of the messages that hold it. An off-topic
    /// question has none.
    evidence: Vec<Vec<u32>>,
    /// How much the signal `speaker` counts in a fit.
    pub(super) speaker_factor: f32,
    /// The cross-encoder is slow, so what it has said is kept from one recall to the next.
    cross_scores: Mutex<HashMap<u32, f32>>,
}

impl Example {
    pub(super) fn new(space: &Space, request: RecallRequest, evidence: Vec<Vec<u32>>) -> Self {
        Self {
            space: space.clone(),
            request,
            evidence,
            speaker_factor: 1.0,
            cross_scores: Mutex::default(),
        }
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
        let mut cross_scores = self.cross_scores.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tuning = Tuning {
            ranker,
            uses_vectors: variant != Variant::KeywordOnly,
            cross_scores: std::mem::take(&mut cross_scores),
            trace: Some(Trace::default()),
            ..Tuning::shipped()
        };
        let hits = self.space.recall_tuned(&request, &mut tuning)?.hits;
        *cross_scores = tuning.cross_scores;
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
        self.evidence.iter().any(|slots| slots.contains(&candidate.slot))
    }

    /// The share of its evidence that is among the hits.
    pub(super) fn share_found(&self, hits: &[Hit]) -> f64 {
        let is_found = |slots: &&Vec<u32>| hits.iter().any(|hit| slots.contains(&slot_of(hit)));
        self.evidence.iter().filter(is_found).count() as f64 / self.evidence.len() as f64
    }
}
