//! Writes down what the real pipeline measures of each candidate for a context.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write, stdin};
use std::path::PathBuf;

use memwell::tuning::{Bearing, Signal, Trace, Tuning, slots_by_ref};
use memwell::{Memwell, Options, RecallRequest, TimeInput};
use serde::Deserialize;
use serde_json::json;

use crate::Result;

/// It reads lines of `{space, query, now?}`. It prints the measures' names, and then for each line
/// its candidates' refs.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The store that holds the spaces
    #[arg(long, value_name = "PATH")]
    db: String,
    /// Where downloaded models are kept
    #[arg(long, value_name = "PATH", default_value = "target/models")]
    models: PathBuf,
    /// Where to write a row of little-endian f32 for each candidate
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

#[derive(Deserialize)]
struct Question {
    space: String,
    query: String,
    now: Option<TimeInput>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let store = Memwell::open(&args.db, Options::new(&args.models))?;
    let mut rows = BufWriter::new(File::create(&args.out)?);
    let mut refs_by_space = HashMap::<String, HashMap<u32, String>>::new();
    println!("{}", json!({"signals": Signal::NAMES, "bearings": Bearing::NAMES}));
    for line in stdin().lines() {
        let question: Question = serde_json::from_str(&line?)?;
        let space = store.space(question.space.parse()?);
        if !refs_by_space.contains_key(&question.space) {
            let refs = slots_by_ref(&space)?.into_iter().map(|(name, slot)| (slot, name));
            refs_by_space.insert(question.space.clone(), refs.collect());
        }
        let mut request = RecallRequest::new(question.query);
        request.now = question.now;
        request.counts_as_use = false;
        let mut tuning =
            Tuning { is_for_context: true, trace: Some(Trace::default()), ..Tuning::shipped() };
        space.recall_tuned(&request, &mut tuning)?;
        let mut refs = Vec::new();
        for (candidate, bearings) in tuning.trace.unwrap_or_default().evidence {
            refs.push(refs_by_space[&question.space].get(&candidate.slot));
            let mut row = Vec::new();
            row.extend_from_slice(candidate.signals.0.map(f32::to_le_bytes).as_flattened());
            row.extend_from_slice(bearings.0.map(f32::to_le_bytes).as_flattened());
            rows.write_all(&row)?;
        }
        println!("{}", json!(refs));
    }
    Ok(rows.flush()?)
}
