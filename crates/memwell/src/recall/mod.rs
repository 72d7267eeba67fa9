//! Recall. `run_stages` is the whole pipeline: every search goes through it, and so does fitting.

mod candidate;
mod cross;
mod embed;
mod evidence;
mod gather;
mod highlight;
mod need;
mod rank;
mod relevance;
mod reorder;
pub(crate) mod request;
mod rerank;
mod search;
mod select;
mod signals;
pub(crate) mod snapshot;
mod speakers;
mod spread;
mod tense;
mod traverse;
pub(crate) mod tuning;
mod understand;
pub(crate) mod view;
mod weights;

pub(crate) use self::need::Need;
use self::search::Search;
use self::tuning::Tuning;
use self::view::View;
use crate::engine::Engine;
use crate::store::SpaceRow;
use crate::types::Slot;
use crate::{Effort, RecallRequest, Recalled, Result, Space};

/// The memories that may be hits. The others don't bear on the scores.
pub(crate) enum Among<'a> {
    AllBut(&'a [Slot]),
    Only(&'a [Slot]),
}

fn run_stages(
    engine: &Engine,
    space: &SpaceRow,
    request: &RecallRequest,
    among: Among,
    tuning: &mut Tuning,
) -> Result<(Recalled, Need)> {
    // 1. Embed the query. The index isn't locked yet, since a model may have to be downloaded.
    let text = request::text_of(request)?;
    let vectors = match tuning.uses_vectors {
        true => embed::embed(engine, space, &text, request.effort)?,
        false => None,
    };

    snapshot::read(engine, space, |snapshot| {
        // 2. Understand it: its terms, the speaker and the time that it names, and what it needs.
        let index = snapshot.index;
        let is_preset = engine.models.has_reader(&space.model);
        let query =
            &understand::understand(&text, vectors, is_preset, request.now, space, snapshot)?;

        // 3. Filter: settle which memories may be hits.
        let view = &View::new(snapshot, &request.viewpoint)?.following(query);
        let mut allowed = view.allowed(index, &request.filter, &space.zone, engine.writer())?;
        match among {
            Among::AllBut(slots) => allowed.leave_out(slots),
            Among::Only(slots) => allowed.keep_only(slots.into()),
        }
        view::narrow_by_rows(engine, space, &request.filter, &mut allowed)?;
        let allowed = &allowed;

        // 4. Gather candidates by words, meaning and date, and then through the graph.
        let wanted = if tuning.is_for_context { 0 } else { request.k };
        let mut gathered = gather::gather(index, query, allowed, wanted, tuning.is_exhaustive);
        let reached = traverse::traverse(view, index, query, allowed, &mut gathered);
        let gathered = &gathered;
        let weights = tuning.ranker.weights(query);
        let search = &Search { engine, request, snapshot, query, view, allowed, gathered, weights };

        // 5. Rank them by what the index knows, and keep a shortlist.
        let mut candidates = rank::rank(search, &reached, &gathered.slots);
        tuning.trace_ranked(&candidates);
        reorder::own_words_first(index, &mut candidates);
        let shortlisted = wanted.max(query.breadth(rank::SHORTLIST)).min(candidates.len());
        let rest = candidates.split_off(shortlisted);

        // 6. Rerank those by their tokens, and at `deep` with the cross-encoder.
        let clues = rerank::rerank(search, &mut candidates)?;
        if request.effort == Effort::Deep {
            cross::rerank(search, &text, &mut tuning.cross_scores, &mut candidates)?;
        }
        tuning.trace_reranked(query, &candidates, clues);

        engine.store.read(|tx| {
            // 7. For a context, add what surrounds the hits and what else bears on the query.
            if tuning.is_for_context {
                evidence::widen(search, tx, &reached, &rest, &mut candidates)?;
            }
            // 8. Reorder by the rules that no weight expresses, such as what supersedes what.
            let outdated = reorder::reorder(search, tx, &mut candidates)?;
            // 9. Turn the sums into scores from 0 to 1. A context's go by what the answer needs.
            let sums: Vec<_> = candidates.iter().map(|candidate| candidate.score).collect();
            relevance::calibrate(query, &mut candidates, &clues, &search.weights.relevance);
            if tuning.is_for_context {
                evidence::weigh(search, tx, tuning, &sums, &mut candidates)?;
            }
            // 10. Select the first k that the guard lets through, with their texts.
            Ok((select::select(search, tx, candidates, &outdated)?, query.need))
        })
    })
}

impl Space {
    /// The memories that best answer a query.
    pub fn recall(&self, request: &RecallRequest) -> Result<Recalled> {
        self.recall_tuned(request, &mut Tuning::shipped())
    }

    /// As [`Self::recall`], for fitting and evaluation.
    #[doc(hidden)]
    pub fn recall_tuned(&self, request: &RecallRequest, tuning: &mut Tuning) -> Result<Recalled> {
        let engine = &self.engine;
        self.write_uses_if_due(request.counts_as_use);
        request::text_of(request)?;
        let Some(space) = request::space_of(engine, &self.name)? else {
            return Ok(Recalled::default());
        };
        prepare(engine, &space)?;
        let (recalled, _) = run_stages(engine, &space, request, Among::AllBut(&[]), tuning)?;
        if request.counts_as_use {
            engine.uses.note(recalled.hits.iter().map(|hit| hit.memory.id));
        }
        Ok(recalled)
    }
}

/// A recall on behalf of another operation. It counts as no use.
pub(crate) fn search(
    engine: &Engine,
    space: &SpaceRow,
    request: &RecallRequest,
    among: Among,
) -> Result<Recalled> {
    Ok(run_stages(engine, space, request, among, &mut Tuning::shipped())?.0)
}

/// What a context may draw on, the likeliest first. It doesn't depend on `k`, which only cuts it.
pub(crate) fn evidence(
    engine: &Engine,
    space: &SpaceRow,
    request: &RecallRequest,
    passed_over: &[Slot],
) -> Result<(Recalled, Need)> {
    let mut tuning = Tuning { is_for_context: true, ..Tuning::shipped() };
    run_stages(engine, space, request, Among::AllBut(passed_over), &mut tuning)
}

/// Loads the index and the model side by side, where a search would one after the other.
pub(crate) fn prepare(engine: &Engine, space: &SpaceRow) -> Result<()> {
    if snapshot::is_loaded(engine, space) {
        return Ok(());
    }
    std::thread::scope(|scope| {
        // If the model fails to load, the search reports that.
        scope.spawn(|| engine.models.for_queries(space).is_some());
        snapshot::read(engine, space, |_| Ok(()))
    })
}
