//! Fits the weights that Memwell ships with.

use std::path::PathBuf;

use clap::Parser;
use memwell::tuning::{self, Conversation, Example};
use memwell::{Model, Options};
use memwell_eval::bench::{Bench, request};
use memwell_eval::benchmarks::{Benchmark, History, off_topic_questions};
use serde_json::json;

const CHINESE: [&str; 3] =
    ["bench/data/zh-c.jsonl", "bench/data/zh-d.jsonl", "bench/data/zh-e.jsonl"];
const OFF_TOPIC: [&str; 2] = ["bench/data/everyday-en.txt", "bench/data/everyday-zh.txt"];
/// Single sessions show the calibration what a young space looks like.
const EXCERPTS_PER_CONVERSATION: usize = 6;
const OFF_TOPIC_PER_QUESTION: usize = 4;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Fit the ranker's weights on the benchmarks together, from a checkout of Memwell
#[derive(Parser)]
struct Args {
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

struct Case {
    set: String,
    origin: usize,
    fits_order: bool,
    model: Model,
    history: History,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let off_topic = args.off_topic.iter().map(|path| off_topic_questions(path));
    let off_topic = off_topic.collect::<Result<Vec<_>, _>>()?.concat();
    let cases = cases(&args)?;
    let bench = Bench::new(Options::new(&args.models), None, args.db)?;
    let mut conversations = Vec::new();
    let mut asked = 0;
    for (done, Case { set, origin, fits_order, model, history }) in (1..).zip(&cases) {
        eprintln!("History {done} of {}", cases.len());
        let space = bench.load(history, model)?;
        let mut examples = Vec::new();
        for question in &history.questions {
            let request = request(&question.text, question.now);
            examples.push(Example::measure(&space, &request, &question.evidence)?);
        }
        let in_chinese = history.questions.iter().all(|question| is_chinese(&question.text));
        let others: Vec<_> =
            off_topic.iter().filter(|text| is_chinese(text) == in_chinese).collect();
        for _ in 0..others.len().min(OFF_TOPIC_PER_QUESTION * history.questions.len()) {
            examples.push(Example::measure(
                &space,
                &request(others[asked % others.len()], None),
                &[],
            )?);
            asked += 1;
        }
        conversations.push(Conversation {
            set: set.clone(),
            origin: *origin,
            fits_order: *fits_order,
            examples,
        });
    }
    bench.vouch()?;

    let fit = tuning::fit(&conversations)?;
    std::fs::write(&args.out, fit.weights)?;
    let mut held_out = Vec::new();
    for ((variant, set), found) in fit.held_out {
        let [recall, at_threshold, silent] =
            [&found.found.concat(), &found.found_at_threshold, &found.silent].map(|it| percent(it));
        held_out.push(json!({
            "variant": variant, "set": set, "recall@10": recall, "at_threshold": at_threshold,
            "off_topic_silent": silent, "by_conversation": found.found,
        }));
    }
    println!("{:#}", json!({"held_out": held_out}));
    Ok(())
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

fn percent(shares: &[f64]) -> Option<f64> {
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    (!shares.is_empty()).then(|| (1000.0 * mean).round() / 10.0)
}
