//! The `memwell` command. It translates between a terminal and the engine.

mod app;
mod batch;
mod commands;
mod endpoints;
mod environment;
mod failure;
mod flags;
mod hints;
mod notices;
mod output;
mod postgres;
mod render;
mod repository;
mod settings;
mod template_process;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::failure::{Failure, Status};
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
    if template_process::is_requested() {
        return template_process::run();
    }
    let Cli { command, flags } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && names_the_hook() => {
            // There is nowhere left to report a failure here.
            _ = error.print();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    // A host takes a hook's exit status 2 as an order to block the user.
    let is_hook = matches!(command, Command::Hook(_));
    let report = |failure: Failure| match is_hook && failure.status > Status::Failed {
        true => failure.with_status(Status::Failed).report(),
        false => failure.report(),
    };
    command.run(flags).map_or_else(report, |()| ExitCode::SUCCESS)
}

/// Whether arguments that can't be parsed were meant for `hook`. The word may also be a flag's value.
fn names_the_hook() -> bool {
    let cli = Cli::command();
    let args = Vec::from_iter(std::env::args_os());
    let takes_a_value =
        |flag: &OsString| flag.as_encoded_bytes().starts_with(b"--") && flag != "--json";
    let is_another =
        |pair: &&[OsString]| cli.find_subcommand(&pair[1]).is_some() && !takes_a_value(&pair[0]);
    args.windows(2)
        .find(|pair| pair[1] == "hook" || is_another(pair))
        .is_some_and(|pair| pair[1] == "hook")
}
