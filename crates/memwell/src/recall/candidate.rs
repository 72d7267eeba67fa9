//! A memory that may become a hit, with all that has been measured of it.

use super::signals::Signals;
use crate::types::Slot;

/// Keeps two sums apart, where a rule puts one candidate just above another.
pub(super) const STEP: f32 = 0.01;

/// A memory that may become a hit.
#[derive(Debug, Clone, Default)]
pub struct Candidate {
    /// Its number in the space.
    pub slot: Slot,
    /// What has been measured of it.
    pub signals: Signals,
    /// The weighted sum, and after calibration the hit's score.
    pub score: f32,
    /// What being a later version of another candidate has added to the sum.
    pub(super) recency: f32,
    /// What being about something narrower than another candidate has added to it.
    pub(super) narrowness: f32,
    /// What superseding another candidate, or being superseded, has added to it.
    pub(super) succession: f32,
    /// What being a person's own words, beside outside text, has added to it.
    pub(super) precedence: f32,
    /// The passage that matches best.
    pub(super) passage: u16,
    pub(super) raw: RawMeasures,
}

/// Measures that mean the same for every query.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RawMeasures {
    pub(super) cosine: f32,
    pub(super) terms: f32,
    pub(super) terms_in_context: f32,
    /// BM25, in matches of a word that nothing else holds.
    pub(super) keyword: f32,
    /// The same for the pairs of characters that it holds.
    pub(super) pairs: f32,
}

/// Sets each score to its weighted sum, and sorts: the best first, and among equals the latest.
pub(super) fn sort_by_signals(candidates: &mut [Candidate], weights: &Signals) {
    candidates.iter_mut().for_each(|candidate| candidate.score = candidate.signals.dot(weights));
    // By small keys, since a candidate is costly to move. These bits order as `total_cmp` does.
    let rising = |bits: u32| if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
    candidates
        .sort_by_cached_key(|c| !(u64::from(rising(c.score.to_bits())) << 32 | u64::from(c.slot)));
}

/// The best first. Equals keep their order.
pub(super) fn sort_by_score(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
}
