//! Cross-validation: what the whole pipeline finds in conversations that the fit has left out.

use std::collections::BTreeMap;

use memwell::tuning::Ranker;
use memwell::{RecallRequest, Result};
use serde_json::{Value, json};

use super::example::{Conversation, Example, Variant};
use super::fitting::{fit_normal, fit_ranker};

const FOLDS: usize = 5;

/// The figures of one variant on one set, each from 0 to 1.
#[derive(Default)]
struct HeldOut {
    /// For each conversation, each question's evidence recall@10.
    found: Vec<Vec<f64>>,
    /// The same at the threshold, for all questions.
    found_at_threshold: Vec<f64>,
    /// For each off-topic question, whether it returns nothing there.
    silent: Vec<f64>,
}

/// A row for each variant and set. Each fold leaves out a fifth of the conversations, and a fifth
/// of the off-topic questions.
pub(super) fn cross_validate(conversations: &[Conversation]) -> Result<Vec<Value>> {
    let is_left_out = |example: &Example, fold| example.fingerprint() % FOLDS == fold;
    let rankers = side_by_side(&Vec::from_iter(0..FOLDS), |&fold| {
        let fitted = Vec::from_iter(conversations.iter().filter(|it| it.origin % FOLDS != fold));
        fit_ranker(&fitted, |example| !is_left_out(example, fold))
    })?;
    let mut figures = BTreeMap::<_, HeldOut>::new();
    for conversation in conversations {
        let fold = conversation.origin % FOLDS;
        let deep = conversation.is_benchmark().then_some(Variant::Deep);
        for variant in Variant::CALIBRATED.into_iter().chain(deep) {
            let asks_off_topic = |it| variant != Variant::Deep && is_left_out(it, fold);
            let asked =
                conversation.examples.iter().filter(|it| it.is_answerable() || asks_off_topic(it));
            let figures = figures.entry((variant.name(), &conversation.set)).or_default();
            figures.add(asked, variant, &rankers[fold])?;
        }
    }
    Ok(figures.into_iter().map(|((variant, set), figures)| figures.row(variant, set)).collect())
}

/// A row for each set that the order is fitted on, under weights from the other sets alone.
pub(super) fn leave_sets_out(conversations: &[Conversation]) -> Result<Vec<Value>> {
    let mut sets =
        Vec::from_iter(conversations.iter().filter(|it| it.fits_order).map(|it| &it.set));
    sets.dedup();
    side_by_side(&sets, |&set| {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            conversations.iter().partition(|it| it.set == *set);
        let ranker = fit_normal(&fitted)?;
        let mut figures = HeldOut::default();
        let asked = tested.iter().flat_map(|it| &it.examples).filter(|it| it.is_answerable());
        figures.add(asked, Variant::Normal, &ranker)?;
        Ok(json!({"set": set, "recall@10": percent(&figures.found.concat())}))
    })
}

/// A fit keeps one core busy.
fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    run: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| run(item))).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

impl HeldOut {
    /// `examples` are of one conversation.
    fn add<'a>(
        &mut self,
        examples: impl Iterator<Item = &'a Example>,
        variant: Variant,
        ranker: &Ranker,
    ) -> Result<()> {
        let mut found = Vec::new();
        for example in examples {
            let (hits, _) = example.recall(variant, ranker)?;
            let relevant = hits.partition_point(|hit| hit.score >= RecallRequest::RELEVANT);
            if example.is_answerable() {
                found.push(example.share_found(&hits));
                self.found_at_threshold.push(example.share_found(&hits[..relevant]));
            } else {
                self.silent.push(f64::from(relevant == 0));
            }
        }
        self.found.push(found);
        Ok(())
    }

    fn row(self, variant: &str, set: &str) -> Value {
        json!({
            "variant": variant,
            "set": set,
            "recall@10": percent(&self.found.concat()),
            "at_threshold": percent(&self.found_at_threshold),
            "off_topic_silent": percent(&self.silent),
            "by_conversation": self.found,
        })
    }
}

fn percent(shares: &[f64]) -> Option<f64> {
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    (!shares.is_empty()).then(|| (1000.0 * mean).round() / 10.0)
}
