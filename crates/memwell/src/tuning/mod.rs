//! Fits the weights of the ranker and of the guard. It is no part of the public API.

mod example;
mod fitting;
mod newton;
pub mod wording;

use std::collections::BTreeMap;

pub use self::example::Example;
use self::example::Variant;
use crate::{Error, RecallRequest, Result};

const FOLDS: usize = 5;

/// The questions asked of one conversation.
pub struct Conversation {
    /// The set that it belongs to.
    pub set: String,
    /// The same for a conversation and its excerpts, which are left out together.
    pub origin: usize,
    /// Whether the order of hits is fitted on it. Scores are calibrated on all.
    pub fits_order: bool,
    /// Those without evidence are about something that it never touches.
    pub examples: Vec<Example>,
}

/// What fitting gave.
pub struct Fit {
    /// The contents of `weights.json`.
    pub weights: String,
    /// By variant and set, in percent, on conversations left out of the fit: mean evidence
    /// recall@10, the same at the threshold, and off-topic questions that return nothing there.
    pub held_out: BTreeMap<(&'static str, String), [f64; 3]>,
}

/// Fits one set of weights to all the conversations, and cross-validates it. Each fold leaves out
/// a fifth of the conversations, and a fifth of the off-topic questions.
pub fn fit(conversations: &[Conversation]) -> Result<Fit> {
    let mut outcomes: BTreeMap<_, [Vec<f64>; 3]> = BTreeMap::new();
    for fold in 0..FOLDS {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            conversations.iter().partition(|conversation| conversation.origin % FOLDS == fold);
        let is_left_out = |example: &Example| example.fold % FOLDS == fold;
        let ranker = fitting::ranker(&fitted, &|example| !is_left_out(example));
        for (conversation, variant) in tested.iter().flat_map(|c| Variant::ALL.map(|v| (c, v))) {
            let key = (variant.name(), conversation.set.clone());
            let [all, kept, silent] = outcomes.entry(key).or_default();
            for example in &conversation.examples {
                let (hits, _) = example.recall(variant, &ranker);
                let relevant = hits.partition_point(|hit| hit.score >= RecallRequest::RELEVANT);
                if example.is_answerable() {
                    all.push(example.share_found(&hits));
                    kept.push(example.share_found(&hits[..relevant]));
                } else if is_left_out(example) {
                    silent.push(f64::from(relevant == 0));
                }
            }
        }
    }
    let percent = |values: Vec<f64>| {
        (1000.0 * values.iter().sum::<f64>() / values.len() as f64).round() / 10.0
    };
    let ranker = fitting::ranker(&conversations.iter().collect::<Vec<_>>(), &|_| true);
    Ok(Fit {
        weights: serde_json::to_string_pretty(&ranker).map_err(Error::invalid)? + "\n",
        held_out: outcomes.into_iter().map(|(key, values)| (key, values.map(percent))).collect(),
    })
}
