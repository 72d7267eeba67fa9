use std::path::PathBuf;
use std::time::Duration;

use memwell::{Event, Trust};
use memwell_api::ops;
use memwell_formats::memory_files::Layout;
use memwell_sync::{ChangeMarker, Mirror, SyncReport};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::parsed;
use crate::render::count;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// After a failure, even if nothing has changed.
const LOOKS_BEFORE_A_RETRY: u32 = 60;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An OpenClaw workspace, a Hermes home, or a new folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Keep both sides in step until you stop it
    #[arg(long)]
    watch: bool,
    /// The layout of a new folder [default: the folder's own, else openclaw]
    #[arg(long, value_parser = ["openclaw", "hermes"])]
    layout: Option<String>,
    /// The trust of what comes from the files
    #[arg(long, value_name = "LEVEL", default_value = "user", value_parser = parsed::<Trust>)]
    trust: Trust,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    // No lock on a file is held while a model runs.
    app.settings.options.wait_for_jobs = false;
    let space = app.space(&app.open_through("sync", args.trust.max(Trust::User))?);
    if args.folder.is_file() {
        let failure = Failure::new("it is a file", "name the folder that it is in");
        return Err(failure.within(args.folder.display()));
    }
    let folder = std::fs::create_dir_all(&args.folder).and_then(|()| args.folder.canonicalize());
    let folder = folder.map_err(|error| {
        Failure::new(error, "name a folder that you may write to").within(args.folder.display())
    })?;
    let layout =
        args.layout.map(|name| if name == "hermes" { Layout::Hermes } else { Layout::OpenClaw });
    let mirror = Mirror { mirrors: &app.mirrors(), space, folder, layout, trust: args.trust };
    if let Err(error) = mirror.mirrors.register(&mirror.folder) {
        let failure = Failure::from(error);
        app.notices.warn(&failure.within("`forget` will reach this folder only at its next sync"));
    }
    let seen = mirror.change_marker(None)?;
    let report = sync(app, &mirror)?;
    app.output.show(&report, summary)?;
    match report.failed {
        _ if args.watch => watch(app, &mirror, seen),
        0 => Ok(()),
        failed => Err(Failure::new(
            format!("{} not synced", count(failed, "file or entry was", "files or entries were")),
            "the others are; correct these and sync again",
        )),
    }
}

fn sync(app: &App, mirror: &Mirror) -> Result<SyncReport> {
    let report = mirror.sync()?;
    if report.stored + report.edited > 0
        && let Err(error) = mirror.space.call(ops::FinishJobs {})
    {
        app.notices.observe(&Event::WorkPostponed(error));
    }
    Ok(report)
}

/// Syncs once the files have been still for a moment, so that none is read half written.
fn watch(app: &App, mirror: &Mirror, mut synced: ChangeMarker) -> Result {
    let mut last = None::<ChangeMarker>;
    let mut failure = None::<String>;
    let mut looks = 0;
    let mut look = |retries: bool| -> Result<Option<SyncReport>> {
        if !mirror.folder.is_dir() {
            return Err(Failure::new("the folder is gone", "syncing goes on when it is back")
                .within(mirror.folder.display()));
        }
        let now = mirror.change_marker(Some(&synced))?;
        let is_still = last.as_ref().is_some_and(|last| last.has_files_of(&now));
        if !is_still || now == synced && !retries {
            last = Some(now);
            return Ok(None);
        }
        synced = now;
        sync(app, mirror).map(Some)
    };
    loop {
        std::thread::sleep(BETWEEN_LOOKS);
        looks = (looks + 1) % LOOKS_BEFORE_A_RETRY;
        match look(failure.is_some() && looks == 0) {
            Ok(Some(report)) => {
                failure = (report.failed > 0).then(String::new);
                if report != (SyncReport { left_out: report.left_out, ..SyncReport::default() }) {
                    app.output.show(&report, summary)?;
                }
            }
            Ok(None) => {}
            Err(new) if failure.as_ref() == Some(&new.message) => {}
            Err(new) => {
                app.notices.warn(&new);
                failure = Some(new.message);
            }
        }
    }
}

fn summary(report: &SyncReport) -> String {
    let parts = [
        (report.stored, "stored"),
        (report.edited, "edited"),
        (report.archived, "archived"),
        (report.held, "held by the guard or for the owner"),
        (report.conflicts, "in conflict, with both versions kept"),
        (report.written, if report.written == 1 { "file written" } else { "files written" }),
        (report.left_out, "left out for want of room"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"))
        .collect();
    if parts.is_empty() {
        "In sync; nothing has changed".into()
    } else {
        format!("Synced: {}", parts.join("; "))
    }
}
