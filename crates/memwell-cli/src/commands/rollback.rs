use clap::ArgGroup;
use memwell::{RollbackRequest, RolledBack};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::OriginFlags;
use crate::render::review;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("whose").required(true).multiple(true).args(["source", "by", "session"]))]
pub(crate) struct Args {
    #[command(flatten)]
    origin: OriginFlags,
    /// Only show what would happen
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let mut request = RollbackRequest::default();
    request.origin = args.origin.into();
    request.dry_run = args.dry_run;
    let done = app.space(&store).call(ops::Rollback(request))?;
    if done == RolledBack::default() {
        let space = app.space(&store).name().clone();
        app.notices.note(&format!(
            "nothing in space `{space}` matches; `memwell log` shows who wrote what"
        ));
    }
    app.output.show(&done, |done| review::rolled_back(done, args.dry_run))
}
