//! Fits and measures the weights of the ranker and of the guard. It is no part of the public API.

mod ablation;
mod example;
mod fitting;
mod newton;
pub mod wording;

use std::collections::BTreeMap;

pub use self::ablation::ablate;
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
    /// By variant and set, on conversations left out of the fit.
    pub held_out: BTreeMap<(&'static str, String), HeldOut>,
}

/// Each figure is from 0 to 1.
#[derive(Default)]
pub struct HeldOut {
    /// For each conversation, each question's evidence recall@10.
    pub found: Vec<Vec<f64>>,
    /// The same at the threshold, for all questions.
    pub found_at_threshold: Vec<f64>,
    /// For each off-topic question, whether it returns nothing there.
    pub silent: Vec<f64>,
}

/// Fits one set of weights to all the conversations, and cross-validates it. Each fold leaves out
/// a fifth of the conversations, and a fifth of the off-topic questions.
pub fn fit(conversations: &[Conversation]) -> Result<Fit> {
    let mut held_out: BTreeMap<_, HeldOut> = BTreeMap::new();
    for fold in 0..FOLDS {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            conversations.iter().partition(|conversation| conversation.origin % FOLDS == fold);
        let is_left_out = |example: &Example| example.fold % FOLDS == fold;
        let ranker = fitting::ranker(&fitted, &|example| !is_left_out(example))?;
        for (conversation, variant) in tested.iter().flat_map(|c| Variant::ALL.map(|v| (c, v))) {
            let figures = held_out.entry((variant.name(), conversation.set.clone())).or_default();
            let mut found = Vec::new();
            for example in &conversation.examples {
                let (hits, _) = example.recall(variant, &ranker);
                let relevant = hits.partition_point(|hit| hit.score >= RecallRequest::RELEVANT);
                if example.is_answerable() {
                    found.push(example.share_found(&hits));
                    figures.found_at_threshold.push(example.share_found(&hits[..relevant]));
                } else if is_left_out(example) {
                    figures.silent.push(f64::from(relevant == 0));
                }
            }
            figures.found.push(found);
        }
        for conversation in tested.iter().filter(|conversation| conversation.fits_order) {
            let answerable = conversation.examples.iter().filter(|it| it.is_answerable());
            let found = answerable.map(|it| Ok(it.share_found(&it.recall_deeply(&ranker)?)));
            let figures = held_out.entry(("deep", conversation.set.clone())).or_default();
            figures.found.push(found.collect::<Result<_>>()?);
        }
    }
    let ranker = fitting::ranker(&conversations.iter().collect::<Vec<_>>(), &|_| true)?;
    Ok(Fit {
        weights: serde_json::to_string_pretty(&ranker).map_err(Error::invalid)? + "\n",
        held_out,
    })
}
