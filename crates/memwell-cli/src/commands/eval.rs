use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use memwell::{Hit, Model};
use memwell_formats::benchmarks::{History, Question, off_topic_questions};
use serde::Serialize;

use crate::app::App;
use crate::benchmark::{Bench, Benchmark, request};
use crate::failure::Result;
use crate::flags::ThresholdFlags;
use crate::notices::Unit;
use crate::render::{harmless, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which benchmark's files to read
    benchmark: Benchmark,
    /// Its file or folder
    path: PathBuf,
    /// Only the first N histories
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

pub(super) fn run(app: &App, args: Args) -> Result {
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
        let row = |name: String, mean: &Mean| {
            vec![name, format!("{:5.1}", mean.percent()), format!("of {} questions", mean.0.len())]
        };
        let figures = self.figures.iter().map(|(name, mean)| row(name.to_string(), mean));
        let categories = self
            .by_category
            .iter()
            .map(|(name, mean)| row(format!("recall@10, {}", harmless(name)), mean));
        table(&figures.chain(categories).collect::<Vec<_>>())
    }
}

#[derive(Default)]
struct Mean(Vec<f64>);

impl Mean {
    fn percent(&self) -> f64 {
        (1000.0 * self.0.iter().sum::<f64>() / self.0.len() as f64).round() / 10.0
    }
}

impl Serialize for Mean {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.percent())
    }
}
