//! Select: fetch the texts, pass them by the guard, and cut to k and to the threshold.

use super::highlight::highlight;
use super::rank::Candidate;
use super::signals::{Signal, Signals};
use super::succession::Outdated;
use super::understand::Query;
use super::view::View;
use crate::engine::Engine;
use crate::store::Tx;
use crate::types::SpaceId;
use crate::{Hit, Memory, RecallRequest, Recalled, Result, Share, text};

pub(super) struct Selector<'a> {
    pub(super) engine: &'a Engine,
    pub(super) query: &'a Query,
    pub(super) request: &'a RecallRequest,
    pub(super) view: &'a View,
    pub(super) outdated: Outdated<'a>,
    pub(super) weights: &'a Signals,
}

impl Selector<'_> {
    pub(super) fn select(
        &self,
        tx: &mut Tx,
        space: SpaceId,
        mut candidates: Vec<Candidate>,
    ) -> Result<Recalled> {
        candidates.retain(|candidate| candidate.score >= self.request.min_score);
        let mut hits = Vec::new();
        let mut rest = &candidates[..];
        // One that the guard withholds, or that has been forgotten a moment ago, makes room for the next.
        while let Some(next) = rest
            .split_off(..rest.len().min(self.request.k - hits.len()))
            .filter(|next| !next.is_empty())
        {
            let slots: Vec<_> = next.iter().map(|candidate| candidate.slot).collect();
            let mut memories: foldhash::HashMap<_, _> = tx
                .memories_at(space, &slots)?
                .into_iter()
                .map(|row| (row.slot, row.memory))
                .collect();
            hits.extend(next.iter().filter_map(|candidate| {
                let mut memory = memories.remove(&candidate.slot)?;
                self.engine.shows(&mut memory).then(|| self.hit(candidate, memory))
            }));
        }
        Ok(Recalled { hits })
    }

    fn hit(&self, candidate: &Candidate, memory: Memory) -> Hit {
        // A turn that only calls a tool has no text.
        let passage = text::passages(&memory.text).take(usize::from(candidate.passage) + 1).last();
        let passage = passage.unwrap_or_default();
        let beliefs = &self.view.beliefs;
        let outdated = self.outdated.get(&candidate.slot);
        Hit {
            slot: candidate.slot,
            score: candidate.score,
            fact: beliefs.span_at(candidate.slot).map(|span| {
                self.engine.options.guard.redacted_fact(beliefs.fact(span, self.view.moment.as_of))
            }),
            superseded: outdated.is_some(),
            superseded_by: outdated
                .into_iter()
                .flatten()
                .find_map(|(_, now)| Some((*now)?.opener().id)),
            matches: highlight(&memory.text, passage.clone(), self.query),
            explain: if self.request.explain {
                shares(candidate, self.weights)
            } else {
                Vec::new()
            },
            passage,
            memory,
        }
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
