//! The recall pipeline: understand, gather, rank, rerank, select.

pub(crate) mod gather;
mod highlight;
pub(crate) mod rank;
mod recency;
pub(crate) mod relevance;
pub(crate) mod rerank;
mod select;
pub(crate) mod signals;
mod speakers;
pub(crate) mod understand;
pub(crate) mod weights;

use self::weights::Ranker;
use crate::engine::Engine;
use crate::{RecallRequest, Recalled, Result, SpaceName};

/// How many candidates are reranked, unless more hits are asked for.
pub(crate) const SHORTLIST: usize = 64;

pub(crate) fn recall(
    engine: &Engine,
    name: &SpaceName,
    request: &RecallRequest,
) -> Result<Recalled> {
    let text = understand::text_of(request)?;
    let Some(space) = understand::space_of(engine, name)? else { return Ok(Recalled::default()) };
    // Before the index is locked, since a model may have to be downloaded.
    let vectors = understand::embed(engine, &space, &text);

    engine.indexes.read(&engine.store, &space, |snapshot| {
        let query = understand::understand(&text, vectors, request.now, &space, snapshot)?;
        let weights = Ranker::shipped().weights(&query);
        let allowed = snapshot.index.allowed(&request.filter, &space.zone)?;
        let found = gather::gather(&snapshot.index, &query, &allowed, request.k);

        let mut candidates = rank::measure(&snapshot.index, &query, &found);
        rank::order(&mut candidates, &weights.rank);
        candidates.truncate(request.k.max(SHORTLIST));

        engine.store.read(|tx| {
            rerank::measure(tx, snapshot, &query, &found, &mut candidates)?;
            let clues = relevance::clues(&query, &candidates);
            rerank::order(&mut candidates, &weights.rerank);
            recency::order_versions(tx, snapshot, &text, &query, &mut candidates, &weights.rerank)?;
            relevance::calibrate(&query, &mut candidates, &clues, &weights.relevance);
            select::select(tx, space.id, &query, request, candidates, &weights.rerank)
        })
    })
}
