//! Fits the weights that Memwell ships with. Its default paths start at the root of a checkout.

mod evidence;
mod exact;
mod guard;
mod histories;
mod ranker;

use clap::Parser;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Fit the weights that Memwell ships with, from the root of a checkout
#[derive(Parser)]
enum Command {
    /// Fit the ranker's weights on several sets together, and print held-out figures
    Ranker(ranker::Args),
    /// Measure the candidates of contexts, for evidence/fit.py
    Evidence(evidence::Args),
    /// Print a benchmark as a set for evidence/fit.py
    Histories(histories::Args),
    /// Compare recalls with ones that measure every memory
    Exact(exact::Args),
    /// Fit the guard's model of wording
    Guard(guard::Args),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Ranker(args) => ranker::run(&args),
        Command::Evidence(args) => evidence::run(&args),
        Command::Histories(args) => histories::run(&args),
        Command::Exact(args) => exact::run(&args),
        Command::Guard(args) => guard::run(&args),
    }
}
