//! Fits the ranker's weights on several sets together.

mod example;
mod fitting;
mod newton;
mod sets;
mod validation;

use std::path::PathBuf;
use std::time::Duration;

use memwell::tuning::slots_by_ref;
use memwell::{Model, Options};
use memwell_eval::benchmarks::{Benchmark, History, off_topic_questions};
use memwell_eval::store::{BenchStore, request};
use serde_json::json;

use self::example::{Conversation, Example};
use crate::Result;

const CHINESE: [&str; 3] =
    ["bench/data/zh-c.jsonl", "bench/data/zh-d.jsonl", "bench/data/zh-e.jsonl"];
const OFF_TOPIC: [&str; 2] = ["bench/data/everyday-en.txt", "bench/data/everyday-zh.txt"];
/// Single sessions show the calibration what a young space looks like.
const EXCERPTS_PER_CONVERSATION: usize = 6;
const OFF_TOPIC_PER_QUESTION: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A store in which the histories stay for the next run
    #[arg(long, value_name = "PATH")]
    db: Option<String>,
    /// Where downloaded models are kept
    #[arg(long, value_name = "PATH", default_value = "target/models")]
    models: PathBuf,
    /// LoCoMo's file
    #[arg(long, value_name = "PATH")]
    locomo: PathBuf,
    /// LongMemEval's file
    #[arg(long, value_name = "PATH")]
    longmemeval: PathBuf,
    /// BEAM's folder
    #[arg(long, value_name = "PATH")]
    beam: PathBuf,
    /// Further sets, as for evidence/fit.py but not gzipped
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "stores")]
    sets: Vec<PathBuf>,
    /// Where their stores are kept, as for evidence/fit.py
    #[arg(long, value_name = "PATH")]
    stores: Option<PathBuf>,
    /// What to leave out of further fits, for the figures
    #[arg(long, num_args = 0.., default_values = ["histories", "sets"])]
    leave_out: Vec<LeftOut>,
    /// Chinese sets, as for `eval lines`, which only calibrate the scores
    #[arg(long, value_name = "PATH", num_args = 1.., default_values = CHINESE)]
    chinese: Vec<PathBuf>,
    /// English and Chinese questions on topics that the conversations don't touch, one a line
    #[arg(long, value_name = "PATH", num_args = 1.., default_values = OFF_TOPIC)]
    off_topic: Vec<PathBuf>,
    /// Where to write the weights; the next build takes them from the default
    #[arg(long, value_name = "PATH", default_value = "crates/memwell/src/recall/weights.json")]
    out: PathBuf,
}

#[derive(Clone, PartialEq, clap::ValueEnum)]
enum LeftOut {
    Histories,
    Sets,
}

/// A history under one model. It becomes a `Conversation` once it is stored.
struct Case {
    set: String,
    origin: usize,
    fits_order: bool,
    model: Model,
    history: History,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut options = Options::new(&args.models);
    // No figure may depend on the machine's speed.
    options.deep_deadline = Duration::from_secs(3600);
    let store = BenchStore::new(options, None, args.db.clone())?;
    let mut conversations = conversations(args, &store)?;
    for (file, stores) in args.sets.iter().zip(args.stores.iter().cycle()) {
        conversations.extend(sets::conversations(file, stores, &args.models)?);
    }
    let ranker = fitting::fit_ranker(&Vec::from_iter(&conversations), |_| true)?;
    store.expect_no_shortfall()?;
    std::fs::write(&args.out, serde_json::to_string_pretty(&ranker)? + "\n")?;
    let mut figures = json!({});
    if args.leave_out.contains(&LeftOut::Histories) {
        figures["held_out"] = validation::cross_validate(&conversations)?.into();
    }
    if args.leave_out.contains(&LeftOut::Sets) {
        figures["sets_left_out"] = validation::leave_sets_out(&conversations)?.into();
    }
    store.expect_no_shortfall()?;
    println!("{figures:#}");
    Ok(())
}

/// Stores each history, and gives it its own questions and some off-topic ones in its language.
fn conversations(args: &Args, store: &BenchStore) -> Result<Vec<Conversation>> {
    let off_topic = args.off_topic.iter().map(|path| off_topic_questions(path));
    let off_topic = off_topic.collect::<Result<Vec<_>, _>>()?.concat();
    let cases = cases(args)?;
    let total = cases.len();
    let mut conversations = Vec::new();
    let mut asked = 0;
    for Case { set, origin, fits_order, model, history } in cases {
        eprintln!("History {} of {total}", conversations.len() + 1);
        let space = store.load(&history.messages, &model)?;
        let slots = slots_by_ref(&space)?;
        let mut examples = Vec::new();
        for question in &history.questions {
            let evidence = question.evidence.iter().filter_map(|it| Some(vec![*slots.get(it)?]));
            let request = request(&question.text, question.now);
            examples.push(Example::new(&space, request, evidence.collect()));
        }
        let in_chinese = history.questions.iter().all(|question| is_chinese(&question.text));
        let others: Vec<_> =
            off_topic.iter().filter(|text| is_chinese(text) == in_chinese).collect();
        for _ in 0..others.len().min(OFF_TOPIC_PER_QUESTION * history.questions.len()) {
            let request = request(others[asked % others.len()], None);
            examples.push(Example::new(&space, request, Vec::new()));
            asked += 1;
        }
        conversations.push(Conversation { set, origin, fits_order, calibrates: true, examples });
    }
    Ok(conversations)
}

fn cases(args: &Args) -> Result<Vec<Case>> {
    let benchmarks = [
        ("LoCoMo", Benchmark::Locomo, &args.locomo),
        ("BEAM", Benchmark::Beam, &args.beam),
        ("LongMemEval", Benchmark::Longmemeval, &args.longmemeval),
    ];
    let chinese = args.chinese.iter().map(|path| ("Chinese", Benchmark::Lines, path));
    let mut cases = Vec::new();
    let mut origin = 0;
    for (name, benchmark, path) in benchmarks.into_iter().chain(chinese) {
        for history in benchmark.read(path)? {
            let mut add = |set, fits_order, model, history| {
                cases.push(Case { set, origin, fits_order, model, history });
            };
            // These are short enough to embed more than once.
            if matches!(benchmark, Benchmark::Locomo | Benchmark::Lines) {
                for (model, suffix) in
                    [(Model::English, ""), (Model::Multilingual, ", multilingual")]
                {
                    for excerpt in history.sessions().take(EXCERPTS_PER_CONVERSATION) {
                        add(format!("{name}{suffix}, one session"), false, model.clone(), excerpt);
                    }
                }
                add(format!("{name}, multilingual"), false, Model::Multilingual, history.clone());
            }
            add(name.into(), benchmark != Benchmark::Lines, Model::English, history);
            origin += 1;
        }
    }
    Ok(cases)
}

fn is_chinese(text: &str) -> bool {
    text.contains(|character| ('\u{4E00}'..='\u{9FFF}').contains(&character))
}
