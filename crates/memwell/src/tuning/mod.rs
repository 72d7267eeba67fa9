//! Fits the ranker's weights. It serves `memwell fit`, and is no part of the public API.

mod example;
mod newton;

use std::collections::BTreeMap;

pub use self::example::Example;
use self::example::Variant;
use self::newton::{Choice, minimise};
use crate::recall::signals::{Clues, Signal, Signals};
use crate::recall::weights::{Ranker, Weights};
use crate::recall::{SHORTLIST, rank, relevance, rerank};
use crate::{Error, RecallRequest, Result};

/// No benchmark looks words up, so this weight can't be fitted. It outweighs every signal of a
/// message's shape together.
const VERBATIM_WEIGHT: f32 = 6.0;
const RANK_PENALTY: f64 = 0.003;
const RELEVANCE_PENALTY: f64 = 0.0002;
/// Leaving out an answer is that many times worse than returning something beside the point.
const MISS_COST: f64 = 1.0;
const FOLDS: usize = 5;

/// The questions asked of one conversation.
pub struct Conversation {
    /// The benchmark that it belongs to.
    pub benchmark: String,
    /// Those without evidence are about something that it never touches.
    pub examples: Vec<Example>,
}

/// What fitting gave.
pub struct Fit {
    /// The contents of `weights.json`.
    pub weights: String,
    /// By variant and benchmark, measured on conversations left out of the fit.
    pub held_out: BTreeMap<(&'static str, String), Scores>,
}

/// Shares, from 0 to 1.
#[derive(Debug, Default, Clone, Copy)]
pub struct Scores {
    /// Mean evidence recall@10.
    pub recall: f64,
    /// The same at the threshold.
    pub recall_at_threshold: f64,
    /// Off-topic questions that return nothing at the threshold.
    pub silent: f64,
}

/// Fits one set of weights to all the conversations.
pub fn fit(conversations: &[Conversation]) -> Result<Fit> {
    let mut held_out = BTreeMap::new();
    let mut fit_variant = |name, variant| {
        for (benchmark, scores) in cross_validate(conversations, variant) {
            held_out.insert((name, benchmark), scores);
        }
        fit_weights(&conversations.iter().collect::<Vec<_>>(), variant, |_| true)
    };
    let ranker = Ranker {
        with_vectors: fit_variant("with vectors", Variant::WithVectors),
        keyword_only: fit_variant("keyword only", Variant::KeywordOnly),
    };
    let weights = serde_json::to_string_pretty(&ranker).map_err(Error::invalid)? + "\n";
    Ok(Fit { weights, held_out })
}

/// Each fold leaves out a fifth of the conversations, and a fifth of the off-topic questions.
fn cross_validate(conversations: &[Conversation], variant: Variant) -> BTreeMap<String, Scores> {
    let mut outcomes: BTreeMap<String, [Vec<f64>; 3]> = BTreeMap::new();
    for fold in 0..FOLDS {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            conversations.iter().enumerate().partition(|(place, _)| place % FOLDS == fold);
        let fitted: Vec<_> = fitted.into_iter().map(|(_, conversation)| conversation).collect();
        let is_left_out = |example: &Example| example.fold % FOLDS == fold;
        let weights = fit_weights(&fitted, variant, |example| !is_left_out(example));
        for (_, conversation) in tested {
            let [all, kept, silent] = outcomes.entry(conversation.benchmark.clone()).or_default();
            for example in conversation.examples.iter().filter(|e| e.counts_for(variant)) {
                let hits = hits(example, variant, &weights);
                let relevant = hits.partition_point(|hit| hit.score >= RecallRequest::RELEVANT);
                if example.is_answerable() {
                    all.push(example.recall(&hits));
                    kept.push(example.recall(&hits[..relevant]));
                } else if is_left_out(example) {
                    silent.push(f64::from(relevant == 0));
                }
            }
        }
    }
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let scores = |(benchmark, outcomes): (String, [Vec<f64>; 3])| {
        let [recall, recall_at_threshold, silent] = outcomes.map(mean);
        (benchmark, Scores { recall, recall_at_threshold, silent })
    };
    outcomes.into_iter().map(scores).collect()
}

fn shortlist(
    example: &Example,
    variant: Variant,
    weights: &Signals,
) -> (Vec<rank::Candidate>, Clues) {
    let (query, candidates) = example.measured(variant);
    let mut shortlist = candidates.clone();
    rank::order(&mut shortlist, weights);
    shortlist.truncate(SHORTLIST);
    let clues = relevance::clues(query, &shortlist);
    (shortlist, clues)
}

fn hits(example: &Example, variant: Variant, weights: &Weights) -> Vec<rank::Candidate> {
    let (mut hits, clues) = shortlist(example, variant, &weights.rank);
    rerank::order(&mut hits, &weights.rerank);
    relevance::calibrate(&mut hits, &clues, &weights.relevance);
    hits.truncate(10);
    hits
}

fn fit_weights(
    conversations: &[&Conversation],
    variant: Variant,
    uses_off_topic: impl Fn(&Example) -> bool,
) -> Weights {
    let answerable = weighted(conversations, |e| e.counts_for(variant) && e.is_answerable());
    let off_topic = weighted(conversations, |e| {
        e.counts_for(variant) && !e.is_answerable() && uses_off_topic(e)
    });

    let fit_signals =
        |unused: &[Signal], candidates_of: &dyn Fn(&Example) -> Vec<rank::Candidate>| {
            let choice = |&(example, weight): &(&Example, f64)| {
                let option = |candidate: &rank::Candidate| {
                    let mut signals = candidate.signals;
                    unused
                        .iter()
                        .chain([&Signal::Verbatim])
                        .for_each(|&signal| signals[signal] = 0.0);
                    (signals.0, example.is_evidence(candidate))
                };
                Choice { options: candidates_of(example).iter().map(option).collect(), weight }
            };
            let mut weights =
                Signals(minimise(&answerable.iter().map(choice).collect::<Vec<_>>(), RANK_PENALTY));
            weights[Signal::Verbatim] = VERBATIM_WEIGHT;
            weights
        };
    let rank = fit_signals(&Signal::OF_TOKENS, &|example| example.measured(variant).1.clone());
    let rerank = match variant {
        Variant::KeywordOnly => rank,
        Variant::WithVectors => fit_signals(&[], &|example| {
            let (mut shortlist, _) = shortlist(example, variant, &rank);
            rerank::order(&mut shortlist, &rank);
            shortlist
        }),
    };

    // Logistic regression, as a choice between answering and saying nothing.
    let choice = |&(example, weight): &(&Example, f64)| {
        let (clues, answer) = (shortlist(example, variant, &rank).1, example.is_answerable());
        let weight = if answer { weight * MISS_COST } else { weight };
        Choice { options: vec![(clues.0, answer), (Clues::ZERO.0, !answer)], weight }
    };
    let choices: Vec<_> = answerable.iter().chain(&off_topic).map(choice).collect();
    Weights { rank, rerank, relevance: Clues(minimise(&choices, RELEVANCE_PENALTY)) }
}

/// Weights that add up to 1. A benchmark counts as the root of its size, so that the small ones
/// are heard without outvoting the large.
fn weighted<'a>(
    conversations: &[&'a Conversation],
    wanted: impl Fn(&Example) -> bool,
) -> Vec<(&'a Example, f64)> {
    let mut benchmarks: BTreeMap<&str, Vec<&Example>> = BTreeMap::new();
    for conversation in conversations {
        let examples = conversation.examples.iter().filter(|example| wanted(example));
        benchmarks.entry(&conversation.benchmark).or_default().extend(examples);
    }
    let root = |examples: &Vec<_>| (examples.len() as f64).sqrt();
    let total: f64 = benchmarks.values().map(root).sum();
    let weigh = |examples: Vec<&'a Example>| {
        let weight = 1.0 / root(&examples) / total;
        examples.into_iter().map(move |example| (example, weight))
    };
    benchmarks.into_values().flat_map(weigh).collect()
}
