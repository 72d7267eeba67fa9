//! `memwell import`: finds the inputs, reads each by its format, and stores what it holds.

mod hints;
mod inputs;
mod loader;
mod reading;
mod tally;

use std::path::PathBuf;

use memwell::Trust;
use memwell_api::{Space, Store};
use memwell_formats::DateOrder;
use memwell_formats::decoding::{Encoding, encoding_named};

use self::inputs::{Origin, Stream};
use self::loader::Loader;
use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// An export, a transcript, an agent's home, messages, a table or a document, as a file, a
    /// folder, a .gz or a .zip; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The source of all but the lines that name their own [default: the file's or the program's name]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The most that is trusted: external for other people's documents [default: user]
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    trust: Option<Trust>,
    /// You wrote these documents and notes, so their "I" is you [default: only in USER.md]
    #[arg(long)]
    mine: bool,
    /// Replace a document even if it is stored with more trust
    #[arg(long)]
    force: bool,
    /// Return once all is findable by keyword, and leave the rest to `memwell work`
    #[arg(long)]
    no_wait: bool,
    /// Only count what would be stored, and report what would be skipped
    #[arg(long)]
    dry_run: bool,
    /// How to read dates such as 03/04/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Such as big5, gbk or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The column of a table that holds a field, such as text=Body (repeatable)
    #[arg(long = "column", value_name = "FIELD=HEADING", value_parser = column)]
    columns: Vec<(String, String)>,
    /// Of a Mem0 dump, only the memories with this user_id
    #[arg(long, value_name = "ID")]
    user: Option<String>,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    let files = inputs::find(&args.paths)?;
    // Of several files, all are findable before any is embedded.
    let is_single = matches!(&files[..], [(_, only)] if !only.has_extension(&["zip"]));
    app.settings.options.wait_for_jobs = !args.no_wait && is_single;
    let store = app.open()?;
    let mut loader = Loader::new(app, &store, app.space(&store), &args);
    files.into_iter().try_for_each(|(path, origin)| loader.read_file(&path, origin))?;
    if !args.no_wait && !is_single && !args.dry_run {
        loader.work();
    }
    loader.finish()
}

/// Imports message lines that are built into the program.
pub(super) fn import_text(
    app: &App,
    store: &Store,
    space: &Space,
    name: &str,
    lines: &str,
) -> Result {
    let args = Args::default();
    let mut loader = Loader::new(app, store, space.clone(), &args);
    loader.read(Origin::nameless(name, name), Stream::new(lines.as_bytes())?)?;
    loader.finish()
}

fn encoding(name: &str) -> Result<&'static Encoding, String> {
    encoding_named(name)
        .map_err(|error| format!("{error}; {}", error.hint.as_deref().unwrap_or_default()))
}

fn column(text: &str) -> Result<(String, String), String> {
    let (field, heading) = text.split_once('=').ok_or("write it as FIELD=HEADING")?;
    Ok((field.trim().to_lowercase(), heading.into()))
}
