use memwell_api::ops;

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
    let model = app.settings.options.model.as_ref().map(ToString::to_string);
    app.settings.options.wait_for_jobs = !args.no_wait;
    let worked = in_each_space(app, &app.open()?, |space| {
        space.call(ops::Reindex { model: model.clone() })
    })?;
    app.output
        .show(&worked, |worked| format!("Reindexed, and embedded {}", memories(worked.embedded)))
}
