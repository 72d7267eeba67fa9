//! Select: put the newer of near-duplicates first, cut to k, and fetch the texts.

use super::SHORTLIST;
use super::highlight::highlight;
use super::rank::Candidate;
use super::signals::{Signal, Signals};
use super::understand::Query;
use crate::index::Index;
use crate::index_cache::Snapshot;
use crate::store::Tx;
use crate::{Hit, RecallRequest, Recalled, Result, Share, text};

/// Longer texts fill their sketches, and then all look alike.
const LONGEST_DUPLICATE: u32 = 40;

pub(super) fn select(
    tx: &mut Tx,
    Snapshot { space, index, .. }: &Snapshot,
    query: &Query,
    request: &RecallRequest,
    mut candidates: Vec<Candidate>,
    weights: &Signals,
) -> Result<Recalled> {
    newer_first(index, &mut candidates);
    candidates.truncate(request.k);
    candidates.retain(|candidate| candidate.score >= request.min_score);

    let slots: Vec<_> = candidates.iter().map(|candidate| candidate.slot).collect();
    let mut memories: foldhash::HashMap<_, _> =
        tx.memories_at(space.id, &slots)?.into_iter().map(|row| (row.slot, row.memory)).collect();
    let hit = |candidate: &Candidate| {
        // One that has been forgotten a moment ago is left out.
        let memory = memories.remove(&candidate.slot)?;
        let passage =
            text::passages(&memory.text).take(usize::from(candidate.passage) + 1).last()?;
        let matches = highlight(&memory.text, passage.clone(), query);
        let explain =
            if request.explain { shares(&candidate.signals, weights) } else { Vec::new() };
        Some(Hit { memory, score: candidate.score, passage, matches, explain })
    };
    Ok(Recalled { hits: candidates.iter().filter_map(hit).collect() })
}

/// Near-duplicates trade places, and the scores stay with the places.
fn newer_first(index: &Index, candidates: &mut [Candidate]) {
    let supersedes = |later: &Candidate, earlier: &Candidate| {
        let (Some(a), Some(b)) = (index.entry(later.slot), index.entry(earlier.slot)) else {
            return false;
        };
        let count = |join: fn(u64, u64) -> u64| -> u32 {
            a.traits.sketch.iter().zip(b.traits.sketch).map(|(&a, b)| join(a, b).count_ones()).sum()
        };
        let answers_alike = [Signal::Terms, Signal::Verbatim, Signal::Date, Signal::DateMentioned]
            .iter()
            .all(|&signal| later.signals[signal] == earlier.signals[signal]);
        (a.traits.at, later.slot) > (b.traits.at, earlier.slot)
            && answers_alike
            && later.signals[Signal::Terms] > 0.0
            && (a.speaker, a.traits.role) == (b.speaker, b.traits.role)
            && a.traits.shape.question == b.traits.shape.question
            && a.traits.length.max(b.traits.length) <= LONGEST_DUPLICATE
            && 2 * count(|a, b| a & b) >= count(|a, b| a | b)
    };
    let count = candidates.len().min(SHORTLIST);
    for high in 0..count {
        for low in high + 1..count {
            if supersedes(&candidates[low], &candidates[high]) {
                let scores = (candidates[high].score, candidates[low].score);
                candidates.swap(high, low);
                (candidates[high].score, candidates[low].score) = scores;
            }
        }
    }
}

fn shares(signals: &Signals, weights: &Signals) -> Vec<Share> {
    let share = |signal: Signal| {
        let value = signals[signal];
        Share { signal: Signal::NAMES[signal as usize], value, share: value * weights[signal] }
    };
    let mut shares: Vec<_> =
        Signal::ALL.into_iter().map(share).filter(|s| s.share != 0.0).collect();
    shares.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    shares
}
