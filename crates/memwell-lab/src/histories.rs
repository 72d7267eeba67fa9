//! Prints a benchmark's histories in the form that evidence/fit.py reads.

use std::path::PathBuf;

use memwell_eval::benchmarks::{Benchmark, Question};
use serde_json::json;

use crate::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which benchmark's files to read
    benchmark: Benchmark,
    /// Its files or folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    for path in &args.paths {
        for history in args.benchmark.read(path)? {
            let question =
                |it: &Question| json!({"text": it.text, "now": it.now, "evidence": it.evidence});
            let questions: Vec<_> = history.questions.iter().map(question).collect();
            println!("{}", json!({"messages": history.messages, "questions": questions}));
        }
    }
    Ok(())
}
