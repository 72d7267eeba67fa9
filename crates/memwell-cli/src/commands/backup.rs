use std::path::PathBuf;

use memwell::{Copied, RestoreRequest};

use crate::app::App;
use crate::failure::Result;
use crate::render::{count, harmless, memories};

#[derive(clap::Args)]
pub(crate) struct BackupArgs {
    /// The new file; it is a SQLite store, whichever database this one is in
    file: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct RestoreArgs {
    /// A file that `memwell backup` has written; with --space, only that space is restored
    file: PathBuf,
    /// Replace spaces that exist, and lose what they have had since
    #[arg(long)]
    replace: bool,
}

pub(super) fn backup(app: &App, args: BackupArgs) -> Result {
    let copied = app.open_existing("backup")?.backup(&args.file)?;
    app.output.show(&copied, |copied| {
        format!("Backed up {} to {}", contents(copied), harmless(&args.file.display().to_string()))
    })
}

pub(super) fn restore(app: &App, args: RestoreArgs) -> Result {
    let mut request = RestoreRequest::new(args.file);
    request.space = app.settings.space.clone().filter(|_| app.has_space_flag);
    request.replace = args.replace;
    let copied = app.open_here("restore")?.restore(&request)?;
    app.output.show(&copied, |copied| format!("Restored {}", contents(copied)))
}

pub(super) fn contents(copied: &Copied) -> String {
    let keys = (copied.keys > 0).then(|| format!(" and {}", count(copied.keys, "key", "keys")));
    let spaces = count(copied.spaces, "space", "spaces");
    let damaged = (copied.damaged > 0)
        .then(|| format!(" ({})", count(copied.damaged, "row is damaged", "rows are damaged")));
    let keys = keys.unwrap_or_default();
    let damaged = damaged.unwrap_or_default();
    format!("{spaces} with {}{keys}{damaged}", memories(copied.memories))
}
