//! The `memwell` command. It translates between a terminal and the engine.

mod app;
mod benchmark;
mod commands;
mod endpoints;
mod failure;
mod flags;
mod notices;
mod output;
mod render;
mod settings;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::failure::Failure;
use crate::flags::GlobalFlags;

/// Long-term memory for AI agents
#[derive(Parser)]
#[command(name = "memwell", version, after_help = "Start with `memwell demo`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
}

fn main() -> ExitCode {
    let Cli { command, flags } = Cli::parse();
    command.run(flags).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
