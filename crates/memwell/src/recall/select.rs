//! Select: cut to k and to the threshold, and fetch the texts.

use super::highlight::highlight;
use super::rank::Candidate;
use super::signals::{Signal, Signals};
use super::understand::Query;

use crate::model::SpaceId;
use crate::store::Tx;
use crate::{Hit, RecallRequest, Recalled, Result, Share, text};

pub(super) fn select(
    tx: &mut Tx,
    space: SpaceId,
    query: &Query,
    request: &RecallRequest,
    mut candidates: Vec<Candidate>,
    weights: &Signals,
) -> Result<Recalled> {
    candidates.truncate(request.k);
    candidates.retain(|candidate| candidate.score >= request.min_score);

    let slots: Vec<_> = candidates.iter().map(|candidate| candidate.slot).collect();
    let mut memories: foldhash::HashMap<_, _> =
        tx.memories_at(space, &slots)?.into_iter().map(|row| (row.slot, row.memory)).collect();
    let hit = |candidate: &Candidate| {
        // One that has been forgotten a moment ago is left out.
        let memory = memories.remove(&candidate.slot)?;
        let passage =
            text::passages(&memory.text).take(usize::from(candidate.passage) + 1).last()?;
        let matches = highlight(&memory.text, passage.clone(), query);
        let explain = if request.explain { shares(candidate, weights) } else { Vec::new() };
        Some(Hit { memory, score: candidate.score, passage, matches, explain })
    };
    Ok(Recalled { hits: candidates.iter().filter_map(hit).collect() })
}

fn shares(candidate: &Candidate, weights: &Signals) -> Vec<Share> {
    let Candidate { signals, recency, narrowness, .. } = candidate;
    let share = |signal: Signal| {
        let value = signals[signal];
        Share { signal: Signal::NAMES[signal as usize], value, share: value * weights[signal] }
    };
    let moves = [("newer_duplicate", *recency), ("narrower_subject", *narrowness)]
        .map(|(signal, share)| Share { signal, value: share.signum(), share });
    let mut shares: Vec<_> =
        Signal::ALL.into_iter().map(share).chain(moves).filter(|s| s.share != 0.0).collect();
    shares.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    shares
}
