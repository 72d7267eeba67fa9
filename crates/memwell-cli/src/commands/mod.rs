//! One file a command.

mod check;
mod completions;
mod demo;
mod edit;
mod eval;
mod fit;
mod forget;
mod get;
mod import;
mod list;
mod prompts;
mod recall;
mod reindex;
mod remember;
mod spaces;
mod stats;
mod work;

use clap::Subcommand;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{GlobalFlags, Policy};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Import an example conversation into the space `demo`, and ask about it
    Demo,
    /// Store one message or note
    Remember(remember::Args),
    /// Store files of message lines; importing one again adds nothing
    Import(import::Args),
    /// Find the memories that best answer a question
    Recall(recall::Args),
    /// Show one memory in full, with its earlier versions
    Get(get::Args),
    /// Make a new version of a memory
    Edit(edit::Args),
    /// Erase memories for good
    Forget(forget::Args),
    /// Show the latest memories
    List(list::Args),
    /// List the spaces, or set one's time zone
    Spaces(spaces::Args),
    /// Count a space's memories and waiting jobs
    Stats,
    /// Finish the waiting jobs of every space, or of the one named
    Work,
    /// Test that the store is consistent
    Check,
    /// Rebuild the index of every space, or of the one named; with --model, change the model
    Reindex(reindex::Args),
    /// Write the llm policy's prompts to a folder, for editing
    Prompts(prompts::Args),
    /// Measure recall on a benchmark
    Eval(eval::Args),
    /// Fit the ranker's weights on the benchmarks together, from a checkout of Memwell
    Fit(fit::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, mut flags: GlobalFlags) -> Result {
        if matches!(self, Self::Prompts(_)) {
            // The llm policy can't be set up until its folder of prompts exists.
            flags.policy = Some(Policy::KeepAll);
        }
        let app = &mut App::new(flags)?;
        let result = match self {
            Self::Demo => demo::run(app),
            Self::Remember(args) => remember::run(app, args),
            Self::Import(args) => import::run(app, args),
            Self::Recall(args) => recall::run(app, args),
            Self::Get(args) => get::run(app, args),
            Self::Edit(args) => edit::run(app, args),
            Self::Forget(args) => forget::run(app, args),
            Self::List(args) => list::run(app, args),
            Self::Spaces(args) => spaces::run(app, args),
            Self::Stats => stats::run(app),
            Self::Work => work::run(app),
            Self::Check => check::run(app),
            Self::Reindex(args) => reindex::run(app, args),
            Self::Prompts(args) => prompts::run(app, args),
            Self::Eval(args) => eval::run(app, args),
            Self::Fit(args) => fit::run(app, args),
            Self::Completions(args) => completions::run(args),
        };
        app.notices.end_progress();
        result
    }
}
