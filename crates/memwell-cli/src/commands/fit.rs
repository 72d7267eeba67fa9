use std::path::PathBuf;

use memwell::Model;
use memwell::tuning::{self, Conversation, Example, Scores};
use memwell_formats::benchmarks::{History, off_topic_questions};
use serde_json::json;

use crate::app::App;
use crate::benchmark::{Bench, Benchmark, request};
use crate::failure::{Failure, Result};
use crate::notices::Unit;
use crate::render::table;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// LoCoMo's file
    #[arg(long, value_name = "PATH")]
    locomo: PathBuf,
    /// LongMemEval's file
    #[arg(long, value_name = "PATH")]
    longmemeval: PathBuf,
    /// BEAM's folder
    #[arg(long, value_name = "PATH")]
    beam: PathBuf,
    /// Questions on topics that the conversations don't touch, one a line
    #[arg(long, value_name = "PATH")]
    off_topic: PathBuf,
    /// Where to write the weights; the build takes crates/memwell/src/recall/weights.json
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    if app.settings.options.model == Some(Model::None) {
        return Err(Failure::new("fitting needs a model", "leave out --model none"));
    }
    let off_topic = off_topic_questions(&args.off_topic)?;
    let mut histories: Vec<(&str, History)> = Vec::new();
    for (name, benchmark, path) in [
        ("locomo", Benchmark::Locomo, &args.locomo),
        ("beam", Benchmark::Beam, &args.beam),
        ("longmemeval", Benchmark::Longmemeval, &args.longmemeval),
    ] {
        histories.extend(benchmark.read(path)?.into_iter().map(|history| (name, history)));
    }

    let (bench, mut conversations) = (Bench::open(app)?, Vec::new());
    let mut off_topic_in_turn = off_topic.iter().cycle();
    for (done, (name, history)) in (0..).zip(&histories) {
        app.notices.progress("Histories", done, Some(histories.len() as u64), Unit::Items);
        let space = bench.load(history)?;
        let answerable =
            history.questions.iter().map(|q| (request(&q.text, q.now), &q.evidence[..]));
        let others =
            off_topic_in_turn.by_ref().take((4 * history.questions.len()).min(off_topic.len()));
        let examples = (answerable
            .chain(others.map(|question| (request(question, None), &[][..]))))
        .map(|(request, evidence)| Example::measure(&space, &request, evidence))
        .collect::<Result<_, _>>()?;
        conversations.push(Conversation { benchmark: name.to_string(), examples });
    }
    app.notices.end_progress();

    let fit = tuning::fit(&conversations)?;
    std::fs::write(&args.out, fit.weights).map_err(|error| {
        Failure::new(format!("can't write {}: {error}", args.out.display()), "name another --out")
    })?;
    let head = ["variant", "held out of", "recall@10", "at the threshold", "off-topic silent"];
    let (mut rows, mut held_out) = (vec![head.map(String::from).to_vec()], Vec::new());
    for ((variant, benchmark), Scores { recall, recall_at_threshold, silent }) in fit.held_out {
        let figures =
            [recall, recall_at_threshold, silent].map(|share| (1000.0 * share).round() / 10.0);
        held_out.push(json!({
            "variant": variant, "benchmark": benchmark,
            "recall@10": figures[0], "at_threshold": figures[1], "off_topic_silent": figures[2],
        }));
        rows.push(
            [variant.into(), benchmark]
                .into_iter()
                .chain(figures.map(|f| format!("{f:.1}")))
                .collect(),
        );
    }
    app.output.show(&json!({"held_out": held_out}), |_| table(&rows))
}
