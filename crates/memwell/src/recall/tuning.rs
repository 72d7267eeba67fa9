//! What fitting and evaluation may vary in a recall, and what they get to see of its stages.

use std::collections::HashMap;

pub use super::candidate::Candidate;
pub use super::cross::CROSS_ENCODED;
pub use super::rank::SHORTLIST;
pub use super::signals::{Bearing, Bearings, Clues, Signal, Signals};
use super::understand::Query;
pub use super::weights::{ByNeed, Matching, Ranker};
use crate::types::Slot;
use crate::{Error, Hit, Result, Space};

/// The settings of one recall.
pub struct Tuning<'a> {
    /// The weights.
    pub ranker: &'a Ranker,
    /// Without them, it goes by keywords as if the space had no model.
    pub uses_vectors: bool,
    /// What the cross-encoder has said of this query, by slot. It reads only the other candidates.
    pub cross_scores: HashMap<Slot, f32>,
    /// The hits are the evidence that a context would draw on.
    pub is_for_context: bool,
    /// Every memory is measured, and none is passed over for an estimate.
    pub is_exhaustive: bool,
    /// If there is one, the recall fills it in.
    pub trace: Option<Trace>,
}

/// What the stages of one recall have measured.
#[derive(Default)]
pub struct Trace {
    /// Every candidate, best first, without the token signals.
    pub ranked: Vec<Candidate>,
    /// The shortlist, best first, before it is reordered by rules.
    pub reranked: Vec<Candidate>,
    /// How much each part of the weights has counted.
    pub needs: [f32; ByNeed::PARTS],
    /// What the scores are calibrated by.
    pub clues: Clues,
    /// For a context, every candidate that is weighed.
    pub evidence: Vec<(Candidate, Bearings)>,
    /// How over half of the query was matched, if in one way.
    pub matching: Option<Matching>,
}

impl Tuning<'_> {
    /// As every user's recall has them.
    pub fn shipped() -> Self {
        let ranker = Ranker::shipped();
        let cross_scores = HashMap::new();
        Self {
            ranker,
            uses_vectors: true,
            cross_scores,
            is_for_context: false,
            is_exhaustive: false,
            trace: None,
        }
    }

    pub(super) fn trace_ranked(&mut self, candidates: &[Candidate]) {
        if let Some(trace) = &mut self.trace {
            trace.ranked = candidates.into();
        }
    }

    pub(super) fn trace_evidence(&mut self, candidates: &[Candidate], bearings: &[Bearings]) {
        if let Some(trace) = &mut self.trace {
            trace.evidence = candidates.iter().cloned().zip(bearings.iter().copied()).collect();
        }
    }

    pub(super) fn trace_reranked(&mut self, query: &Query, shortlist: &[Candidate], clues: Clues) {
        if let Some(trace) = &mut self.trace {
            trace.reranked = shortlist.into();
            trace.needs = ByNeed::shares(&query.need);
            trace.clues = clues;
            let main = Matching::shares(query).into_iter().find(|(_, share)| *share > 0.5);
            trace.matching = main.map(|(matching, _)| matching);
        }
    }
}

/// The slot of a hit's memory.
pub fn slot_of(hit: &Hit) -> Slot {
    hit.slot
}

/// The slot of each memory that has a ref, since a candidate is known only by its slot.
pub fn slots_by_ref(space: &Space) -> Result<HashMap<String, Slot>> {
    let row = space.engine.find_space(&space.name)?.ok_or_else(Error::space_gone)?;
    let memories = space.engine.store.read(|tx| tx.memories_in(row.id, 0..row.next_slot))?;
    Ok(memories.into_iter().filter_map(|it| Some((it.memory.reference?, it.slot))).collect())
}
