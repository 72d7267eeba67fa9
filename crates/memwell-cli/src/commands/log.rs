use std::num::NonZeroUsize;

use memwell::LogRequest;
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::OriginFlags;
use crate::render::review;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the changes to this memory
    id: Option<String>,
    /// The most to show
    #[arg(short = 'n', long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// Only changes before this number
    #[arg(long, value_name = "N")]
    before: Option<u64>,
    /// Also the routine ones, such as the arrival of vectors
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    origin: OriginFlags,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let mut request = LogRequest::default();
    request.limit = args.limit.get();
    request.before = args.before;
    request.all = args.all;
    request.origin = args.origin.into();
    request.memory = args.id.map(|id| app.find_id(&store, &id)).transpose()?;
    let space = request.memory.map_or(Ok(app.space(&store)), |id| app.space_in(&store, id))?;
    let log = space.call(ops::ReadLog(request))?;
    app.output.show(&log, |log| review::log(&log.changes))?;
    if let Some(next) = log.next.filter(|_| !app.output.is_json()) {
        app.notices.note(&format!("for earlier ones, add --before {next}"));
    }
    if log.changes.is_empty() { app.explain_empty(&store, Some("nothing matches")) } else { Ok(()) }
}
