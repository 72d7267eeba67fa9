//! What each group of weights is fitted on.

use std::collections::BTreeMap;

use memwell::Result;
use memwell::tuning::{
    ByNeed, CROSS_ENCODED, Candidate, Clues, Matching, Ranker, Signal, Signals, Trace,
};

use super::example::{Conversation, Example, Variant};
use super::newton::{Choice, minimise};

/// No set looks words up or labels facts, so these can't be fitted. The first outweighs every signal
/// of a message's shape together. The last is what the three benchmarks give, since
/// a set whose evidence was planted has it at the start of a session.
const SET_BY_HAND: [(Signal, f32); 4] = [
    (Signal::Verbatim, 6.0),
    (Signal::Entity, 2.3),
    (Signal::Path, 8.0),
    (Signal::OpensSession, 0.6),
];
const ORDER_PENALTY: f64 = 0.001;
const RELEVANCE_PENALTY: f64 = 0.0002;

/// An example with its weight in a fit.
type Weighted<'a> = (&'a Example, f64);

/// Fits one stage after the other, each on what the pipeline gives under the weights so far.
/// `uses_off_topic` picks the off-topic questions that the scores are calibrated on.
pub(super) fn fit_ranker(
    conversations: &[&Conversation],
    uses_off_topic: impl Fn(&Example) -> bool,
) -> Result<Ranker> {
    let examples = answerable(conversations, |it| it.fits_order);
    let mut ranker = fit_normal(conversations)?;
    ranker.fast.rank = fit_order(&examples, Variant::Fast, &ranker, ranked)?;
    ranker.fast.rerank = fit_order(&examples, Variant::Fast, &ranker, reranked)?;
    ranker.cross_encoder =
        fit_cross_encoder(&answerable(conversations, Conversation::is_benchmark), &ranker)?;
    ranker.relevance = fit_relevance(conversations, &ranker, uses_off_topic)?;
    Ok(ranker)
}

/// Only the weights that order the hits at the default effort.
pub(super) fn fit_normal(conversations: &[&Conversation]) -> Result<Ranker> {
    let examples = answerable(conversations, |it| it.fits_order);
    let mut ranker = Ranker::default();
    ranker.keyword_only = fit_order(&examples, Variant::KeywordOnly, &ranker, ranked)?;
    ranker.normal.rank = fit_order(&examples, Variant::Normal, &ranker, ranked)?;
    ranker.normal.rerank = fit_order(&examples, Variant::Normal, &ranker, reranked)?;
    Ok(ranker)
}

/// Every question counts alike.
fn answerable<'a>(
    conversations: &[&'a Conversation],
    is_used: impl Fn(&Conversation) -> bool,
) -> Vec<Weighted<'a>> {
    let examples = conversations.iter().filter(|it| is_used(it)).flat_map(|it| &it.examples);
    let examples = Vec::from_iter(examples.filter(|example| example.is_answerable()));
    examples.iter().map(|&example| (example, 1.0 / examples.len() as f64)).collect()
}

fn ranked(trace: Trace) -> Vec<Candidate> {
    trace.ranked
}

fn reranked(trace: Trace) -> Vec<Candidate> {
    trace.reranked
}

/// The weights under which the evidence comes first among one stage's candidates.
fn fit_order(
    examples: &[Weighted],
    variant: Variant,
    ranker: &Ranker,
    stage: fn(Trace) -> Vec<Candidate>,
) -> Result<ByNeed> {
    let mut choices = Vec::new();
    for &(example, weight) in examples {
        let trace = example.trace(variant, ranker)?;
        if !variant.has_matched(&trace) {
            continue;
        }
        let option = |mut candidate: Candidate| {
            SET_BY_HAND.iter().for_each(|&(signal, _)| candidate.signals[signal] = 0.0);
            candidate.signals[Signal::Speaker] *= example.speaker_factor;
            (candidate.signals.0, example.is_evidence(&candidate))
        };
        let shares = trace.needs;
        let options = stage(trace).into_iter().map(option).collect();
        choices.push(Choice { options, shares, weight });
    }
    let mut weights = ByNeed::default();
    for (part, fitted) in weights.parts_mut().into_iter().zip(minimise(&choices, ORDER_PENALTY)) {
        *part = Signals(fitted);
    }
    SET_BY_HAND.iter().for_each(|&(signal, weight)| weights.always[signal] = weight);
    Ok(weights)
}

/// The cross-encoder's weight beside the sum of all other signals. `ranker` gives it none yet.
fn fit_cross_encoder(examples: &[Weighted], ranker: &Ranker) -> Result<f32> {
    let mut choices = Vec::new();
    for &(example, weight) in examples {
        let option = |it: &Candidate| {
            ([it.score, it.signals[Signal::CrossEncoder]], example.is_evidence(it))
        };
        let shortlist = example.trace(Variant::Deep, ranker)?.reranked;
        let options = shortlist.iter().take(CROSS_ENCODED).map(option).collect();
        choices.push(Choice { options, shares: [1.0], weight });
    }
    let [[others, own]] = minimise(&choices, ORDER_PENALTY);
    Ok((own / others.max(0.001) * 1000.0).round() / 1000.0)
}

/// For each way of matching, a logistic regression: a choice between answering and saying nothing.
fn fit_relevance(
    conversations: &[&Conversation],
    ranker: &Ranker,
    uses_off_topic: impl Fn(&Example) -> bool,
) -> Result<BTreeMap<Matching, Clues>> {
    // By matching and by whether there is an answer: each example's set and clues.
    let mut groups = BTreeMap::<(Matching, bool), Vec<(&str, Clues)>>::new();
    for Conversation { set, examples, .. } in conversations.iter().filter(|it| it.calibrates) {
        for example in examples.iter().filter(|it| it.is_answerable() || uses_off_topic(it)) {
            for variant in Variant::CALIBRATED {
                let (hits, trace) = example.recall(variant, ranker)?;
                // An answer that wasn't found is no reason to show the hits.
                let is_missed = example.is_answerable() && example.share_found(&hits) == 0.0;
                let is_used = variant.has_matched(&trace) && !is_missed;
                if let Some(matching) = trace.matching.filter(|_| is_used) {
                    let group = groups.entry((matching, example.is_answerable())).or_default();
                    group.push((set, trace.clues));
                }
            }
        }
    }
    let mut choices = BTreeMap::<Matching, Vec<_>>::new();
    for ((matching, has_answer), group) in groups {
        for (clues, weight) in weighted(group) {
            let options = vec![(clues.0, has_answer), (Clues::default().0, !has_answer)];
            choices.entry(matching).or_default().push(Choice { options, shares: [1.0], weight });
        }
    }
    let fitted =
        choices.iter().map(|(&it, choices)| (it, Clues(minimise(choices, RELEVANCE_PENALTY)[0])));
    Ok(fitted.collect())
}

/// Gives items, each with the name of its set, weights that add up to 1. A set counts as the root
/// of its size, so that the small ones are heard without outvoting the large.
fn weighted<'a, T>(items: impl IntoIterator<Item = (&'a str, T)>) -> Vec<(T, f64)> {
    let mut sets: BTreeMap<&str, Vec<T>> = BTreeMap::new();
    for (set, item) in items {
        sets.entry(set).or_default().push(item);
    }
    let root = |set: &Vec<T>| (set.len() as f64).sqrt();
    let total: f64 = sets.values().map(root).sum();
    let weigh = |set: Vec<T>| {
        let weight = 1.0 / root(&set) / total;
        set.into_iter().map(move |item| (item, weight))
    };
    sets.into_values().flat_map(weigh).collect()
}
