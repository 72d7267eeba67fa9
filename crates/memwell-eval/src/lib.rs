//! Measures Memwell on public benchmarks: the code behind `memwell eval`.

mod ablation;
mod abstention;
mod answers;
mod asking;
pub mod benchmarks;
mod compare;
mod contenders;
mod evaluation;
mod evidence;
mod first_hits;
mod mean;
pub mod store;
mod stored_memories;

use memwell::{Error, ErrorKind, Result};
use serde::Serialize;

pub use self::benchmarks::Benchmark;
pub use self::compare::Comparison;
pub use self::contenders::Contender;
pub use self::evaluation::{Evaluation, Progress};

/// The figures of a run, which can be written as JSON.
#[derive(Serialize)]
pub struct EvaluationReport(Figures);

#[derive(Serialize)]
#[serde(untagged)]
enum Figures {
    Evidence(Box<evidence::EvidenceFound>),
    FirstHits(first_hits::FirstHits),
    Comparison(Comparison),
}

/// Imports each history into a space of its own, and asks its questions.
pub fn evaluate(evaluation: &Evaluation) -> Result<EvaluationReport> {
    Ok(EvaluationReport(match evaluation.benchmark {
        Benchmark::Factconsolidation => Figures::FirstHits(first_hits::run(evaluation)?),
        _ if evaluation.contenders.is_empty() => {
            Figures::Evidence(evidence::run(evaluation)?.into())
        }
        _ => Figures::Comparison(compare::run(evaluation)?),
    }))
}

impl EvaluationReport {
    /// The figures as a table. Its cells may have names from the benchmark's files.
    pub fn rows(&self) -> Vec<Vec<String>> {
        match &self.0 {
            Figures::Evidence(figures) => figures.rows(),
            Figures::FirstHits(figures) => figures.rows(),
            Figures::Comparison(figures) => figures.rows(),
        }
    }

    /// The comparison, if the run was one.
    pub fn comparison(&self) -> Option<&Comparison> {
        if let Figures::Comparison(comparison) = &self.0 { Some(comparison) } else { None }
    }
}

fn invalid(cause: impl std::fmt::Display, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}
