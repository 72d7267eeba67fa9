//! FactConsolidation, which cites no evidence: whether the first hit holds the answer.

use std::collections::BTreeMap;

use memwell_formats::benchmarks::factconsolidation;
use serde::Serialize;

use super::asking::Asker;
use super::mean::Mean;
use super::{Args, model};
use crate::app::App;
use crate::benchmark::Bench;
use crate::failure::{Failure, Result};
use crate::notices::Unit;
use crate::render::{harmless, table};

/// The percentage of questions whose first hit holds the answer, for each set of notes.
#[derive(Default, Serialize)]
struct Report {
    questions: u64,
    first_hit: BTreeMap<String, Mean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    off_topic_silent: Option<Mean>,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let mut sets = factconsolidation(&args.path)?;
    if sets.is_empty() {
        let failure = Failure::new("no set of facts", "check the benchmark's name and path");
        return Err(failure.within(args.path.display()));
    }
    sets.truncate(args.limit());
    let off_topic = args.off_topic()?;
    let asker = Asker::new(app, args)?;
    let bench = Bench::new(app)?;
    let mut report = Report::default();
    for (done, set) in (0..).zip(&sets) {
        app.notices.progress("Sets", done, Some(sets.len() as u64), Unit::Items);
        let space = bench.space_with(&set.notes, model(app))?;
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
    app.notices.end_progress();
    bench.vouch()?;
    app.output.show(&report, Report::describe)
}

impl Report {
    fn describe(&self) -> String {
        let sets = (self.first_hit.iter())
            .map(|(name, mean)| mean.row(format!("first_hit, {}", harmless(name))));
        let silent = self.off_topic_silent.iter().map(|mean| mean.row("off_topic_silent"));
        table(&sets.chain(silent).collect::<Vec<_>>())
    }
}
