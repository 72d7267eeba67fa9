use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use memwell::{Hit, Model, RecallRequest};
use memwell_formats::benchmarks::{History, Question, factconsolidation, off_topic_questions};
use serde::Serialize;

use crate::app::App;
use crate::benchmark::{Bench, Benchmark, request};
use crate::failure::{Failure, Result};
use crate::flags::ThresholdFlags;
use crate::notices::Unit;
use crate::render::{harmless, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which benchmark's files to read
    benchmark: Benchmark,
    /// Its file or folder
    path: PathBuf,
    /// Only the first N histories or sets
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Also ask these questions, one a line, and report how many return nothing
    #[arg(long, value_name = "PATH")]
    off_topic: Option<PathBuf>,
    #[command(flatten)]
    threshold: ThresholdFlags,
}

/// Percentages, averaged over the questions that have evidence.
#[derive(Default, Serialize)]
struct Report {
    questions: u64,
    #[serde(flatten)]
    figures: BTreeMap<&'static str, Mean>,
    by_category: BTreeMap<String, Mean>,
}

/// The percentage of questions whose first hit holds the answer, for each set of notes.
#[derive(Default, Serialize)]
struct FirstHits {
    questions: u64,
    first_hit: BTreeMap<String, Mean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    off_topic_silent: Option<Mean>,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    match args.benchmark {
        Benchmark::Factconsolidation => judge_first_hits(app, &args),
        _ => judge_evidence(app, &args),
    }
}

fn judge_evidence(app: &App, args: &Args) -> Result {
    let mut histories = args.benchmark.read(&args.path)?;
    histories.truncate(args.limit.map_or(usize::MAX, NonZeroUsize::get));
    let off_topic = args.off_topic.as_deref().map(off_topic_questions).transpose()?;
    let (bench, mut report) = (Bench::new(app)?, Report::default());
    let model = app.settings.options.model.as_ref().unwrap_or(&Model::English);
    for (done, history) in (0..).zip(&histories) {
        app.notices.progress("Histories", done, Some(histories.len() as u64), Unit::Items);
        let space = bench.load(history, model)?;
        let ask = |question: &str, now| {
            let mut request = request(question, now);
            request.min_score = args.threshold.min_score();
            space.recall(&request).map(|recalled| recalled.hits)
        };
        for question in &history.questions {
            report.judge(history, question, &ask(&question.text, question.now)?);
        }
        for question in off_topic.iter().flatten() {
            report.add("off_topic_silent", f64::from(ask(question, None)?.is_empty()));
        }
    }
    app.notices.end_progress();
    app.output.show(&report, Report::describe)
}

fn judge_first_hits(app: &App, args: &Args) -> Result {
    let mut sets = factconsolidation(&args.path)?;
    if sets.is_empty() {
        let failure = Failure::new("no set of facts", "check the benchmark's name and path");
        return Err(failure.within(args.path.display()));
    }
    sets.truncate(args.limit.map_or(usize::MAX, NonZeroUsize::get));
    let off_topic = args.off_topic.as_deref().map(off_topic_questions).transpose()?;
    let (bench, mut report) = (Bench::new(app)?, FirstHits::default());
    let model = app.settings.options.model.as_ref().unwrap_or(&Model::English);
    for (done, set) in (0..).zip(&sets) {
        app.notices.progress("Sets", done, Some(sets.len() as u64), Unit::Items);
        let space = bench.space_with(&set.notes, model)?;
        let first_hit = |question: &str| {
            let mut request = RecallRequest::new(question);
            (request.k, request.min_score) = (1, args.threshold.min_score());
            space.recall(&request).map(|recalled| recalled.hits.into_iter().next())
        };
        for question in &set.questions {
            let hit = first_hit(&question.text)?;
            let is_right = hit.is_some_and(|hit| question.is_answered_by(&hit.memory.text));
            report.first_hit.entry(set.name.clone()).or_default().0.push(f64::from(is_right));
            report.questions += 1;
        }
        for question in off_topic.iter().flatten() {
            let is_silent = first_hit(question)?.is_none();
            report.off_topic_silent.get_or_insert_default().0.push(f64::from(is_silent));
        }
    }
    app.notices.end_progress();
    app.output.show(&report, FirstHits::describe)
}

impl FirstHits {
    fn describe(&self) -> String {
        let sets = (self.first_hit.iter())
            .map(|(name, mean)| mean.row(format!("first_hit, {}", harmless(name))));
        let silent = self.off_topic_silent.iter().map(|mean| mean.row("off_topic_silent".into()));
        table(&sets.chain(silent).collect::<Vec<_>>())
    }
}

impl Report {
    fn judge(&mut self, history: &History, question: &Question, hits: &[Hit]) {
        let is_cited = |reference: &Option<String>| {
            reference.as_ref().is_some_and(|reference| question.evidence.contains(reference))
        };
        let found = hits.iter().take(10).filter(|hit| is_cited(&hit.memory.reference)).count();
        let recall = found as f64 / question.evidence.len() as f64;
        let mut sessions = Vec::new();
        for hit in hits {
            if sessions.len() < 5 && !sessions.contains(&&hit.memory.session) {
                sessions.push(&hit.memory.session);
            }
        }
        let mut cited = history.messages.iter().filter(|message| is_cited(&message.reference));
        self.add(
            "session_all@5",
            f64::from(cited.all(|message| sessions.contains(&&message.session))),
        );
        self.add("recall@10", recall);
        self.add("any@10", f64::from(found > 0));
        self.add("all@10", f64::from(found == question.evidence.len()));
        self.by_category.entry(question.category.clone()).or_default().0.push(recall);
        self.questions += 1;
    }

    fn add(&mut self, figure: &'static str, share: f64) {
        self.figures.entry(figure).or_default().0.push(share);
    }

    fn describe(&self) -> String {
        let figures = self.figures.iter().map(|(name, mean)| mean.row(name.to_string()));
        let categories = self
            .by_category
            .iter()
            .map(|(name, mean)| mean.row(format!("recall@10, {}", harmless(name))));
        table(&figures.chain(categories).collect::<Vec<_>>())
    }
}

#[derive(Default)]
struct Mean(Vec<f64>);

impl Mean {
    fn row(&self, name: String) -> Vec<String> {
        vec![name, format!("{:5.1}", self.percent()), format!("of {} questions", self.0.len())]
    }

    fn percent(&self) -> f64 {
        (1000.0 * self.0.iter().sum::<f64>() / self.0.len() as f64).round() / 10.0
    }
}

impl Serialize for Mean {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.percent())
    }
}
