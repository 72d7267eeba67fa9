//! FactConsolidation, which cites no evidence: whether the first hit holds the answer.

use std::collections::BTreeMap;

use memwell::Result;
use serde::Serialize;

use crate::asking::Asker;
use crate::benchmarks::factconsolidation;
use crate::evaluation::Evaluation;
use crate::invalid;
use crate::mean::Mean;

/// The percentage of questions whose first hit holds the answer, for each set of notes.
#[derive(Default, Serialize)]
pub(crate) struct FirstHits {
    questions: u64,
    first_hit: BTreeMap<String, Mean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    off_topic_silent: Option<Mean>,
}

pub(super) fn run(evaluation: &Evaluation) -> Result<FirstHits> {
    let mut sets = factconsolidation(&evaluation.path)?;
    if sets.is_empty() {
        let failure = invalid("no set of facts", "check the benchmark's name and path");
        return Err(failure.with_context(evaluation.path.display()));
    }
    sets.truncate(evaluation.limit);
    let off_topic = evaluation.off_topic()?;
    let asker = Asker::new(evaluation);
    let store = evaluation.store()?;
    let mut report = FirstHits::default();
    for (done, set) in (0..).zip(&sets) {
        evaluation.start("Sets", done, sets.len());
        let space = store.load(&set.notes, evaluation.model())?;
        for question in &set.questions {
            let hit = asker.first_hit(&space, &question.text)?;
            let is_right = hit.is_some_and(|hit| question.is_answered_by(&hit.memory.text));
            report.first_hit.entry(set.name.clone()).or_default().add(is_right);
            report.questions += 1;
        }
        for question in &off_topic {
            let is_silent = asker.first_hit(&space, question)?.is_none();
            report.off_topic_silent.get_or_insert_default().add(is_silent);
        }
    }
    store.expect_no_shortfall()?;
    Ok(report)
}

impl FirstHits {
    pub(crate) fn rows(&self) -> Vec<Vec<String>> {
        let sets =
            (self.first_hit.iter()).map(|(name, mean)| mean.row(format!("first_hit, {name}")));
        let silent = self.off_topic_silent.iter().map(|mean| mean.row("off_topic_silent"));
        sets.chain(silent).collect()
    }
}
