use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Slot;
use crate::recall::rank::{self, Candidate};
use crate::recall::understand::{self, Query};
use crate::recall::{gather, rerank};
use crate::{Error, RecallRequest, Result, Space};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    WithVectors,
    KeywordOnly,
}

/// A question with all its candidates measured, so that any weights can be tried on it.
pub struct Example {
    /// By `Variant`.
    measured: [(Query, Vec<Candidate>); 2],
    evidence: HashSet<Slot>,
    evidence_count: usize,
    /// The same wherever this question is asked.
    pub(super) fold: usize,
}

impl Example {
    /// `evidence` holds the refs of the memories that answer the request.
    pub fn measure(space: &Space, request: &RecallRequest, evidence: &[String]) -> Result<Self> {
        let (engine, text) = (&space.engine, understand::text_of(request)?);
        let row = understand::space_of(engine, &space.name)?.ok_or_else(Error::space_gone)?;
        let vectors = understand::embed(engine, &row, &text);
        engine.indexes.read(&engine.store, &row, |snapshot| {
            let allowed = snapshot.index.allowed(&request.filter, &row.zone)?;
            let measure = |vectors| {
                let mut query =
                    understand::understand(&text, vectors, request.now, &row, snapshot)?;
                let found = gather::gather(&snapshot.index, &query, &allowed, request.k);
                let mut candidates = rank::measure(&snapshot.index, &query, &found);
                (engine.store)
                    .read(|tx| rerank::measure(tx, snapshot, &query, &found, &mut candidates))?;
                query.vectors = None;
                Ok::<_, Error>((query, candidates))
            };
            let measured = [measure(vectors)?, measure(None)?];
            let slots: Vec<_> = measured.iter().flat_map(|(_, all)| all).map(|c| c.slot).collect();
            let slots = if evidence.is_empty() { &[][..] } else { &slots };
            let rows = engine.store.read(|tx| tx.memories_at(row.id, slots))?.into_iter();
            let cited =
                rows.filter(|r| r.memory.reference.as_ref().is_some_and(|r| evidence.contains(r)));
            Ok(Self {
                measured,
                evidence: cited.map(|row| row.slot).collect(),
                evidence_count: evidence.len(),
                fold: xxh3_64(text.as_bytes()) as usize,
            })
        })
    }

    pub(super) fn measured(&self, variant: Variant) -> &(Query, Vec<Candidate>) {
        &self.measured[variant as usize]
    }

    /// A query that the model can't read says nothing about the vectors' weights.
    pub(super) fn counts_for(&self, variant: Variant) -> bool {
        variant == Variant::KeywordOnly || self.measured(variant).0.readable > 0.9
    }

    pub(super) fn is_answerable(&self) -> bool {
        self.evidence_count > 0
    }

    pub(super) fn is_evidence(&self, candidate: &Candidate) -> bool {
        self.evidence.contains(&candidate.slot)
    }

    pub(super) fn recall(&self, hits: &[Candidate]) -> f64 {
        hits.iter().filter(|hit| self.is_evidence(hit)).count() as f64 / self.evidence_count as f64
    }
}
