use memwell::{Model, Worked};
use memwell_api::{Space, Store, ops};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::render::{count, memories};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep running: do jobs as they come, and dream after enough turns or when idle
    #[arg(long)]
    watch: bool,
    /// Also do the jobs that wait for another policy, with this one
    #[arg(long)]
    take_over: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    if app.settings.options.model == Some(Model::None) {
        app.notices.note("the model is `none` for this run, so nothing is embedded");
    }
    let store = app.open()?;
    if args.take_over {
        for space in app.spaces(&store)? {
            space.call(ops::TakeOverJobs {})?;
        }
    }
    if args.watch {
        let store = app.open_here("work --watch")?;
        let _worker = match app.settings.space.clone() {
            Some(name) => store.space(name).start_worker(),
            None => store.start_worker(),
        };
        app.notices.note("watching for jobs and for the time to dream; it is safe to stop");
        loop {
            std::thread::park();
        }
    }
    let worked = in_each_space(app, &store, |space| space.call(ops::FinishJobs {}))?;
    for space in app.spaces(&store)? {
        for (policy, jobs) in space.call(ops::CountJobs {})?.by_policy {
            let jobs = count(jobs, "job waits", "jobs wait");
            let name = space.name();
            app.notices.note(&format!(
                "in space `{name}`, {jobs} for the policy {policy}; run this under it, or with --take-over"
            ));
        }
    }
    app.output.show(&worked, |worked| {
        let embedded = format!("Embedded {}", memories(worked.embedded));
        match worked.extracted {
            0 => embedded,
            read => format!(
                "{embedded}; drew {} from {}",
                count(worked.facts, "fact", "facts"),
                memories(read)
            ),
        }
    })
}

/// One space's failure doesn't keep the others from their turn.
pub(super) fn in_each_space(
    app: &App,
    store: &Store,
    work: impl Fn(&Space) -> memwell::Result<Worked>,
) -> Result<Worked> {
    let mut worked = Worked::default();
    let mut failure = None::<Failure>;
    for space in app.spaces(store)? {
        match work(&space) {
            Ok(more) => worked += more,
            Err(error) => {
                let latest = Failure::from(error).within(format!("space `{}`", space.name()));
                if let Some(earlier) = failure.replace(latest) {
                    app.notices.warn(&earlier);
                }
            }
        }
    }
    failure.map_or(Ok(worked), Err)
}
