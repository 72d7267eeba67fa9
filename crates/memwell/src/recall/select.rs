//! Select: fetch the texts, pass them by the guard, and cut to k and to the threshold.

use foldhash::HashMap;

use super::candidate::Candidate;
use super::highlight::highlight;
use super::reorder::Outdated;
use super::search::Search;
use super::signals::{Signal, Signals};
use crate::store::Tx;
use crate::{Hit, Memory, Recalled, Result, Share, text};

pub(super) fn select(
    search: &Search,
    tx: &mut Tx,
    mut candidates: Vec<Candidate>,
    outdated: &Outdated,
) -> Result<Recalled> {
    let Search { engine, request, .. } = search;
    candidates.retain(|candidate| candidate.score >= request.min_score);
    let mut hits = Vec::new();
    let mut rest = &candidates[..];
    // One that the guard withholds, or that has been forgotten a moment ago, makes room for the next.
    while hits.len() < request.k && !rest.is_empty() {
        let next = rest.split_off(..rest.len().min(request.k - hits.len())).unwrap_or_default();
        let slots: Vec<_> = next.iter().map(|candidate| candidate.slot).collect();
        let rows = tx.memories_at(search.snapshot.space.id, &slots)?;
        let mut memories: HashMap<_, _> = rows.into_iter().map(|it| (it.slot, it.memory)).collect();
        hits.extend(next.iter().filter_map(|candidate| {
            let mut memory = memories.remove(&candidate.slot)?;
            engine.shows(&mut memory).then(|| hit(search, candidate, memory, outdated))
        }));
    }
    Ok(Recalled { hits })
}

fn hit(search: &Search, candidate: &Candidate, memory: Memory, outdated: &Outdated) -> Hit {
    let Search { engine, request, query, view, weights, .. } = search;
    // A turn that only calls a tool has no text.
    let passage = text::passages(&memory.text).take(usize::from(candidate.passage) + 1).last();
    let passage = passage.unwrap_or_default();
    let span = view.beliefs.span_at(candidate.slot);
    let fact = span.map(|span| view.beliefs.fact(span, view.moment.as_of));
    let changes = outdated.get(&candidate.slot);
    Hit {
        slot: candidate.slot,
        score: candidate.score,
        fact: fact.map(|fact| engine.options.guard.redacted_fact(fact)),
        superseded: changes.is_some(),
        superseded_by: changes.into_iter().flatten().find_map(|(_, now)| Some((*now)?.opener().id)),
        matches: highlight(&memory.text, passage.clone(), query),
        explain: if request.explain { shares(candidate, &weights.rerank) } else { Vec::new() },
        passage,
        memory,
    }
}

fn shares(candidate: &Candidate, weights: &Signals) -> Vec<Share> {
    let share = |signal: Signal| {
        let value = candidate.signals[signal];
        Share {
            signal: Signal::NAMES[signal as usize].into(),
            value,
            share: value * weights[signal],
        }
    };
    let moves = [
        ("newer_duplicate", candidate.recency),
        ("narrower_subject", candidate.narrowness),
        ("succession", candidate.succession),
        ("own_words", candidate.precedence),
    ];
    let moves =
        moves.map(|(signal, share)| Share { signal: signal.into(), value: share.signum(), share });
    let mut shares: Vec<_> =
        Signal::ALL.into_iter().map(share).chain(moves).filter(|s| s.share != 0.0).collect();
    shares.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    shares
}
