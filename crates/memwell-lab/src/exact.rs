//! Tells what the estimates cost in a large space: how many of the first ten hits of a recall that
//! measures every memory are also those of a usual one.

use std::io::stdin;
use std::path::PathBuf;

use memwell::tuning::Tuning;
use memwell::{Memwell, Options};
use memwell_eval::store::request;
use serde_json::json;

use crate::Result;

/// It reads a question from each line, and prints each one's share.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The store, whose default space is asked
    #[arg(long, value_name = "PATH")]
    db: String,
    /// Where downloaded models are kept
    #[arg(long, value_name = "PATH", default_value = "target/models")]
    models: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let space = Memwell::open(&args.db, Options::new(&args.models))?.space(Default::default());
    let mut shares = Vec::new();
    for question in stdin().lines() {
        let mut request = request(&question?, None);
        request.k = 10;
        request.counts_as_use = false;
        let usual = space.recall(&request)?.hits;
        let mut tuning = Tuning { is_exhaustive: true, ..Tuning::shipped() };
        let exact = space.recall_tuned(&request, &mut tuning)?.hits;
        let kept = exact.iter().filter(|hit| usual.iter().any(|it| it.memory.id == hit.memory.id));
        shares.extend((!exact.is_empty()).then(|| kept.count() as f64 / exact.len() as f64));
    }
    println!("{}", json!(shares));
    Ok(())
}
