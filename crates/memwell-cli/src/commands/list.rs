use std::num::NonZeroUsize;

use memwell::ListRequest;
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::FilterFlags;
use crate::render;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most to show
    #[arg(short = 'n', long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// Go on where an earlier list stopped
    #[arg(long)]
    cursor: Option<String>,
    /// Show the archived ones instead
    #[arg(long)]
    archived: bool,
    /// Show what agents have asked to forget; `forget --hidden` erases it, `unarchive` keeps it
    #[arg(long)]
    hidden: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let mut request = ListRequest::default();
    request.limit = args.limit.get();
    request.cursor = args.cursor;
    request.filter = args.filter.into();
    request.archived = args.archived;
    request.hidden = args.hidden;
    let store = app.open()?;
    let listed = app.space(&store).call(ops::List(request))?;
    app.output.show(&listed, |listed| render::listing(&listed.memories))?;
    if let Some(next) = listed.next.filter(|_| !app.output.is_json()) {
        app.notices.note(&format!("for older ones, add --cursor {next}"));
    }
    if listed.memories.is_empty() {
        app.explain_empty(&store, Some("nothing matches"))
    } else {
        Ok(())
    }
}
