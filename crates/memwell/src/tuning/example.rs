use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::recall::rank::{self, Candidate};
use crate::recall::signals::{Clues, Signals};
use crate::recall::understand::{self, Query};
use crate::recall::view::View;
use crate::recall::weights::{Ranker, Reading, readings};
use crate::recall::{SHORTLIST, cross, embed, gather, relevance, rerank, snapshot};
use crate::types::Slot;
use crate::{Effort, Error, RecallRequest, Result, Space};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    Normal,
    Fast,
    KeywordOnly,
}

impl Variant {
    pub(super) const ALL: [Self; 3] = [Self::Normal, Self::Fast, Self::KeywordOnly];

    pub(super) fn name(self) -> &'static str {
        ["normal", "fast", "keyword only"][self as usize]
    }
}

/// A question with all its candidates measured, so that any weights can be tried on it.
pub struct Example {
    space: Space,
    text: String,
    /// By `Variant`.
    measured: [(Query, Vec<Candidate>); 3],
    /// What the cross-encoder has said so far. It is slow, so it reads only what is asked for.
    read: RefCell<HashMap<Slot, f32>>,
    evidence: HashSet<Slot>,
    evidence_count: usize,
    /// The same wherever this question is asked.
    pub(super) fold: usize,
}

impl Example {
    /// `evidence` holds the refs of the memories that answer the request.
    pub fn measure(space: &Space, request: &RecallRequest, evidence: &[String]) -> Result<Self> {
        let engine = &space.engine;
        let text = understand::text_of(request)?;
        let row = understand::space_of(engine, &space.name)?.ok_or_else(Error::space_gone)?;
        let [normal, fast] =
            [Effort::Normal, Effort::Fast].map(|it| embed::embed(engine, &row, &text, it));
        snapshot::read(engine, &row, |snapshot| {
            let view = View::new(snapshot, &request.viewpoint)?;
            let allowed =
                view.allowed(&snapshot.index, &request.filter, &row.zone, engine.writer())?;
            let measure = |vectors| {
                let mut query =
                    understand::understand(&text, vectors, request.now, &row, snapshot)?;
                let found = gather::gather(&snapshot.index, &query, &allowed, request.k);
                let mut candidates = rank::measure(&snapshot.index, &query, &found);
                rerank::measure(&engine.store, snapshot, &query, &found, &mut candidates)?;
                query.vectors = None;
                Ok::<_, Error>((query, candidates))
            };
            let measured = [measure(normal?)?, measure(fast?)?, measure(None)?];
            let slots: Vec<_> = measured.iter().flat_map(|(_, all)| all).map(|c| c.slot).collect();
            let slots = if evidence.is_empty() { &[][..] } else { &slots };
            let rows = engine.store.read(|tx| tx.memories_at(row.id, slots))?.into_iter();
            let cited =
                rows.filter(|r| r.memory.reference.as_ref().is_some_and(|r| evidence.contains(r)));
            Ok(Self {
                space: space.clone(),
                text: text.to_string(),
                measured,
                read: RefCell::default(),
                evidence: cited.map(|row| row.slot).collect(),
                evidence_count: evidence.len(),
                fold: xxh3_64(text.as_bytes()) as usize,
            })
        })
    }

    pub(super) fn candidates(&self, variant: Variant) -> &[Candidate] {
        &self.measured[variant as usize].1
    }

    /// At full length for every variant, since a fit learns more from more wrong candidates.
    pub(super) fn shortlist(&self, variant: Variant, weights: &Signals) -> Vec<Candidate> {
        let mut shortlist = self.candidates(variant).to_vec();
        rank::order(&mut shortlist, weights);
        shortlist.truncate(SHORTLIST);
        shortlist
    }

    /// The hits under these weights, and the clues that their scores come from.
    pub(super) fn recall(&self, variant: Variant, ranker: &Ranker) -> (Vec<Candidate>, Clues) {
        let query = &self.measured[variant as usize].0;
        let weights = ranker.weights(query);
        let mut hits = self.shortlist(variant, &weights.rank);
        hits.truncate(query.breadth(SHORTLIST));
        let clues = relevance::clues(query, &hits);
        rerank::order(&mut hits, &weights.rerank);
        relevance::calibrate(query, &mut hits, &clues, &weights.relevance);
        (hits, clues)
    }

    /// Those that the cross-encoder reads under these weights, with its signal and their new sums.
    pub(super) fn recall_deeply(&self, ranker: &Ranker) -> Result<Vec<Candidate>> {
        let mut hits = self.recall(Variant::Normal, ranker).0;
        let engine = &self.space.engine;
        hits.truncate(cross::READ);
        let mut read = self.read.borrow_mut();
        let mut unread = hits.clone();
        unread.retain(|hit| !read.contains_key(&hit.slot));
        if !unread.is_empty() {
            let row = engine.find_space(&self.space.name)?.ok_or_else(Error::space_gone)?;
            let texts = snapshot::read(engine, &row, |it| cross::texts_of(engine, it, &unread))?;
            let texts: Vec<_> = texts.iter().map(String::as_str).collect();
            let no_hurry = Duration::from_secs(3600);
            let scores = engine.models.cross_encode(&self.text, &texts, no_hurry)?;
            read.extend(unread.iter().map(|hit| hit.slot).zip(scores));
        }
        let scores: Vec<_> = hits.iter().map_while(|hit| read.get(&hit.slot).copied()).collect();
        cross::set(&mut hits, &scores);
        rank::order(&mut hits, &ranker.weights(&self.measured[Variant::Normal as usize].0).rerank);
        Ok(hits)
    }

    pub(super) fn is_mostly(&self, reading: Reading, variant: Variant) -> bool {
        let shares = readings(&self.measured[variant as usize].0);
        shares.iter().any(|&(other, share)| other == reading && share > 0.5)
    }

    pub(super) fn is_answerable(&self) -> bool {
        self.evidence_count > 0
    }

    pub(super) fn is_evidence(&self, candidate: &Candidate) -> bool {
        self.evidence.contains(&candidate.slot)
    }

    /// Among the first ten.
    pub(super) fn share_found(&self, hits: &[Candidate]) -> f64 {
        hits.iter().take(10).filter(|hit| self.is_evidence(hit)).count() as f64
            / self.evidence_count as f64
    }
}
