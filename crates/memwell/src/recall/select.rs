//! Select: cut to k and to the threshold, and fetch the texts.

use super::highlight::highlight;
use super::rank::Candidate;
use super::signals::{Signal, Signals};
use super::succession::Outdated;
use super::understand::Query;
use super::view::View;
use crate::model::SpaceId;
use crate::store::Tx;
use crate::{Hit, Memory, RecallRequest, Recalled, Result, Share, text};

pub(super) struct Selector<'a> {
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
        candidates.truncate(self.request.k);
        candidates.retain(|candidate| candidate.score >= self.request.min_score);

        let slots: Vec<_> = candidates.iter().map(|candidate| candidate.slot).collect();
        let mut memories: foldhash::HashMap<_, _> =
            tx.memories_at(space, &slots)?.into_iter().map(|row| (row.slot, row.memory)).collect();
        // One that has been forgotten a moment ago is left out.
        let hit =
            |candidate: &Candidate| Some(self.hit(candidate, memories.remove(&candidate.slot)?));
        Ok(Recalled { hits: candidates.iter().filter_map(hit).collect() })
    }

    fn hit(&self, candidate: &Candidate, memory: Memory) -> Hit {
        // A turn that only calls a tool has no text.
        let passage = text::passages(&memory.text).take(usize::from(candidate.passage) + 1).last();
        let passage = passage.unwrap_or_default();
        let (beliefs, outdated) = (&self.view.beliefs, self.outdated.get(&candidate.slot));
        Hit {
            slot: candidate.slot,
            score: candidate.score,
            fact: beliefs
                .span_at(candidate.slot)
                .map(|span| beliefs.fact(span, self.view.moment.as_of)),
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
        Share { signal: Signal::NAMES[signal as usize], value, share: value * weights[signal] }
    };
    let moves = [
        ("newer_duplicate", candidate.recency),
        ("narrower_subject", candidate.narrowness),
        ("succession", candidate.succession),
    ];
    let moves = moves.map(|(signal, share)| Share { signal, value: share.signum(), share });
    let mut shares: Vec<_> =
        Signal::ALL.into_iter().map(share).chain(moves).filter(|s| s.share != 0.0).collect();
    shares.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    shares
}
