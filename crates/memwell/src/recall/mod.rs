//! The recall pipeline: understand, gather, rank, rerank, select.

pub(crate) mod cross;
pub(crate) mod embed;
pub(crate) mod gather;
mod highlight;
mod precedence;
pub(crate) mod rank;
mod recency;
pub(crate) mod relevance;
pub(crate) mod rerank;
mod select;
pub(crate) mod signals;
pub(crate) mod snapshot;
mod speakers;
mod succession;
mod tense;
mod traverse;
pub(crate) mod understand;
pub(crate) mod view;
pub(crate) mod weights;

use self::select::Selector;
use self::view::View;
use self::weights::Ranker;
use crate::engine::Engine;
use crate::store::SpaceRow;
use crate::types::Slot;
use crate::{Effort, RecallRequest, Recalled, Result, Space};

/// How many candidates are reranked, unless more hits are asked for.
pub(crate) const SHORTLIST: usize = 64;

impl Space {
    /// The memories that best answer a query.
    pub fn recall(&self, request: &RecallRequest) -> Result<Recalled> {
        let engine = &self.engine;
        self.write_uses_if_due(request.counts_as_use);
        understand::text_of(request)?;
        let Some(space) = understand::space_of(engine, &self.name)? else {
            return Ok(Recalled::default());
        };
        prepare(engine, &space)?;
        let recalled = search(engine, &space, request, Among::AllBut(&[]))?;
        if request.counts_as_use {
            engine.uses.note(recalled.hits.iter().map(|hit| hit.memory.id));
        }
        Ok(recalled)
    }
}

/// Loads the index and the model side by side, where a search would one after the other.
pub(crate) fn prepare(engine: &Engine, space: &SpaceRow) -> Result<()> {
    if snapshot::is_loaded(engine, space) {
        return Ok(());
    }
    std::thread::scope(|scope| {
        // The search tells of a failure.
        scope.spawn(|| engine.models.for_queries(space).is_some());
        snapshot::read(engine, space, |_| Ok(()))
    })
}

/// The memories that may be hits. The others don't bear on the scores.
pub(crate) enum Among<'a> {
    AllBut(&'a [Slot]),
    Only(&'a [Slot]),
}

/// Counts as no use.
pub(crate) fn search(
    engine: &Engine,
    space: &SpaceRow,
    request: &RecallRequest,
    among: Among,
) -> Result<Recalled> {
    let text = understand::text_of(request)?;
    // Before the index is locked, since a model may have to be downloaded.
    let vectors = embed::embed(engine, space, &text, request.effort)?;

    snapshot::read(engine, space, |snapshot| {
        let index = &snapshot.index;
        let query = understand::understand(&text, vectors, request.now, space, snapshot)?;
        let view = &View::new(snapshot, &request.viewpoint)?.following(&query);
        let weights = Ranker::shipped().weights(&query);
        let mut allowed = view.allowed(index, &request.filter, &space.zone, engine.writer())?;
        match among {
            Among::AllBut(slots) => allowed.leave_out(slots),
            Among::Only(slots) => allowed.keep_only(slots.into()),
        }
        view::narrow_by_rows(engine, space, &request.filter, &mut allowed)?;
        let mut found = gather::gather(index, &query, &allowed, request.k);
        let reached = traverse::traverse(view, index, &query, &allowed, &mut found);

        let mut candidates = rank::measure(index, &query, &found);
        reached.measure(&mut candidates);
        rank::order(&mut candidates, &weights.rank);
        precedence::own_words_first(index, &mut candidates);
        candidates.truncate(request.k.max(query.breadth(SHORTLIST)));

        rerank::measure(&engine.store, snapshot, &query, &found, &mut candidates)?;
        let clues = relevance::clues(&query, &candidates);
        rerank::order(&mut candidates, &weights.rerank);
        if request.effort == Effort::Deep {
            cross::measure(engine, snapshot, &text, &mut candidates)?;
            rank::order(&mut candidates, &weights.rerank);
        }
        precedence::own_words_first(index, &mut candidates);

        engine.store.read(|tx| {
            let cited = succession::cited(tx, space.id, index, &candidates)?;
            succession::drop_set_aside(&mut candidates, view, &cited);
            let outdated = succession::outdated(view, &candidates, &cited);
            succession::successors_first(&mut candidates, &outdated, (&query, &found), &allowed);
            succession::asked_time_first(&mut candidates, view);
            let beliefs = &view.beliefs;
            let rerank = &weights.rerank;
            recency::order_versions(tx, snapshot, &query, beliefs, &mut candidates, rerank)?;
            succession::sources_first(&mut candidates, &cited, &found);
            relevance::calibrate(&query, &mut candidates, &clues, &weights.relevance);
            let selector = Selector {
                engine,
                query: &query,
                request,
                view,
                outdated,
                weights: &weights.rerank,
            };
            selector.select(tx, space.id, candidates)
        })
    })
}
