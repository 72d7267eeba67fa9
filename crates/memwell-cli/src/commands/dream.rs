use memwell::{DreamRequest, TimeInput};
use memwell_api::ops;

use crate::app::App;
use crate::failure::{Failure, Result, Status};
use crate::flags::parsed;
use crate::render::{count, dreams};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Say what it would do, and change nothing; an LLM is still called
    #[arg(long)]
    dry_run: bool,
    /// What the ages of memories are counted up to [default: now]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    now: Option<TimeInput>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the reports of the latest dreams
    Log {
        /// The most to show
        #[arg(short = 'n', long, value_name = "N", default_value_t = 5)]
        limit: u32,
    },
    /// Undo the latest dream that changed something; again for the one before
    Undo,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    if args.command.is_some() && (args.dry_run || args.now.is_some()) {
        let failure =
            Failure::new("--dry-run and --now are for `memwell dream` alone", "leave them out");
        return Err(failure.with_status(Status::Usage));
    }
    let store = app.open()?;
    let space = app.space(&store);
    match args.command {
        Some(Command::Log { limit }) => {
            let log = space.call(ops::ListDreams { limit: Some(limit) })?;
            if log.dreams.is_empty() {
                app.explain_empty(
                    &store,
                    Some("there has been no dream yet; `memwell dream` runs one"),
                )?;
            }
            app.output.show(&log, |log| {
                log.dreams.iter().map(dreams::report).collect::<Vec<_>>().join("\n\n")
            })
        }
        Some(Command::Undo) => app.output.show(&space.call(ops::UndoDream {})?, dreams::report),
        None => {
            let mut request = DreamRequest::default();
            request.dry_run = args.dry_run;
            request.now = args.now;
            let dream = space.call(ops::RunDream(request))?;
            if dream.number.is_none() && dream.items.is_empty() {
                app.explain_empty(&store, None)?;
            }
            app.output.show(&dream, dreams::report)?;
            match dream.failures.len() as u64 {
                0 => Ok(()),
                failed => Err(Failure::new(
                    format!("the policy failed at {} of the dream", count(failed, "part", "parts")),
                    "the rest is done, and the next dream tries again",
                )),
            }
        }
    }
}
