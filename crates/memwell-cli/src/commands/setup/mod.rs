//! Puts Memwell into a host's configuration, and takes it out again.
//!
//! Every file's change is worked out before any is written, so a refusal changes nothing.

mod change;
mod codex;
mod entry;
mod files;
mod hermes;
mod hooks;
mod host;
mod host_files;
mod json;
mod launch;
mod part;
mod report;
mod server;
mod values;

use self::change::Change;
use self::host::Host;
use self::launch::Launch;
use self::report::SetupReport;
use crate::failure::Result;
use crate::flags::GlobalFlags;
use crate::notices::Notices;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program whose configuration to change
    host: Host,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what setup put in
    #[arg(long)]
    undo: bool,
}

pub(super) fn run(flags: GlobalFlags, args: Args) -> Result {
    let output = Output::new(flags.json);
    let notices = Notices::default();
    let launch = if args.undo { None } else { Some(Launch::new(args.host, flags)?) };
    let plan = |(path, part)| match &launch {
        Some(launch) => Change::install(path, part, launch),
        None => Change::undo(path, part),
    };
    let mut changes = args.host.files()?.into_iter().map(plan).collect::<Result<Vec<_>>>()?;
    if !args.dry_run {
        change::apply(&mut changes)?;
    }
    if launch.is_some()
        && let Some(note) = launch::variables_left_behind()
    {
        notices.note(&note);
    }
    if launch.as_ref().is_some_and(|launch| launch.url.is_some()) {
        notices.note("a key isn't written down; if the server asks for one, set MEMWELL_KEY in the host's .env");
    }
    output.show(&SetupReport::new(&args, &changes), SetupReport::text)
}
