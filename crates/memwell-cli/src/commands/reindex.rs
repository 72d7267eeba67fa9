use memwell::ReindexRequest;

use super::work::in_each_space;
use crate::app::App;
use crate::failure::Result;
use crate::render::memories;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave embedding to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    let mut request = ReindexRequest::default();
    request.model.clone_from(&app.settings.options.model);
    app.settings.options.wait_for_jobs = !args.no_wait;
    let worked = in_each_space(app, &app.open()?, |space| space.reindex(&request))?;
    app.output
        .show(&worked, |worked| format!("Reindexed, and embedded {}", memories(worked.embedded)))
}
