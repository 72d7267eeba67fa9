use memwell::MemoryId;
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;
use crate::render::memories;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memories' ids, all of one space
    #[arg(required = true, value_name = "ID", value_parser = parsed::<MemoryId>)]
    ids: Vec<MemoryId>,
}

pub(super) fn archive(app: &App, Args { ids }: Args) -> Result {
    let moved = app.space_of(ids[0])?.call(ops::Archive { ids })?;
    app.output.show(&moved, |reply| format!("Archived {}", memories(reply.moved)))
}

pub(super) fn unarchive(app: &App, Args { ids }: Args) -> Result {
    let moved = app.space_of(ids[0])?.call(ops::Unarchive { ids })?;
    app.output.show(&moved, |reply| format!("Brought back {}", memories(reply.moved)))
}
