use clap::ArgGroup;
use memwell::{Held, HeldRequest, Hold};
use memwell_api::{Space, Store, ops};

use crate::app::App;
use crate::failure::Result;
use crate::flags::{OriginFlags, confirm_erasure, parsed};
use crate::render::{count, forgetting, review};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List what waits: quarantined, pending in a shared space, or rolled back
    List(Filters),
    /// Show one in full, with why it is held
    Show { id: String },
    /// Let them in, with the trust that they have
    Release(Choice),
    /// Erase them for good
    Drop {
        #[command(flatten)]
        choice: Choice,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Filters {
    /// Only what is quarantined, pending or rolled_back, or a document's replaced passages
    #[arg(long, value_name = "KIND", value_parser = parsed::<Hold>)]
    held: Option<Hold>,
    #[command(flatten)]
    origin: OriginFlags,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true).multiple(true)
    .args(["ids", "all", "held", "source", "by", "session"]))]
pub(crate) struct Choice {
    /// Their ids, all of one space
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// All that waits in the space
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    #[command(flatten)]
    filters: Filters,
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let store = app.open()?;
    match command {
        Command::List(filters) => {
            let (space, request) = chosen(app, &store, &[], filters)?;
            let held = space.call(ops::ListHeld(request))?;
            note_if_none(app, &store, &space, &held)?;
            app.output.show(&held, |held| review::held(&held.memories))
        }
        Command::Show { id } => {
            let id = app.find_id(&store, &id)?;
            let mut request = HeldRequest::default();
            request.ids = vec![id];
            let held = app.space_in(&store, id)?.call(ops::ListHeld(request))?.memories;
            held.iter().try_for_each(|memory| app.output.show(memory, review::one_held))
        }
        Command::Release(Choice { ids, filters, .. }) => {
            let (space, request) = chosen(app, &store, &ids, filters)?;
            app.output.show(&space.call(ops::Release(ops::HeldChoice::all_of(request)))?, |done| {
                let released = format!("Released {}", count(done.released, "item", "items"));
                match done.still_held {
                    0 => released,
                    held => format!(
                        "{released}. The rollback is undone, and {} for approval; \
                         `memwell quarantine list` shows which.",
                        count(held, "item still waits", "items still wait")
                    ),
                }
            })
        }
        Command::Drop { choice: Choice { ids, filters, .. }, yes } => {
            let (space, mut request) = chosen(app, &store, &ids, filters)?;
            let held = space.call(ops::ListHeld(request.clone()))?.memories;
            if !yes && !held.is_empty() {
                confirm_erasure(&review::held(&held))?;
                // Only what was shown.
                request.ids = held.iter().map(|memory| memory.id).collect();
            }
            let dropped = space.call(ops::DropHeld(ops::HeldChoice::all_of(request)))?;
            app.mirrors().scrub(&store, None);
            app.output.show(&dropped, |done| forgetting::report(done, false))
        }
    }
}

fn chosen(
    app: &App,
    store: &Store,
    ids: &[String],
    filters: Filters,
) -> Result<(Space, HeldRequest)> {
    let mut request = HeldRequest::default();
    request.ids = ids.iter().map(|id| app.find_id(store, id)).collect::<Result<_>>()?;
    request.hold = filters.held;
    request.origin = filters.origin.into();
    let space = request.ids.first().map_or(Ok(app.space(store)), |&id| app.space_in(store, id))?;
    Ok((space, request))
}

/// Hooks write to a space for each repository, where nobody would think to look.
fn note_if_none(app: &App, store: &Store, space: &Space, held: &Held) -> Result {
    if !held.memories.is_empty() || app.output.is_json() {
        return Ok(());
    }
    app.notices.note(&format!("nothing of that sort is held in space `{}`", space.name()));
    for other in app.spaces(store)?.iter().filter(|other| other.name() != space.name()) {
        let waiting = other.call(ops::ListHeld(HeldRequest::default()))?.memories.len() as u64;
        if waiting > 0 {
            app.notices.note(&format!(
                "{} in space `{}`",
                count(waiting, "item waits", "items wait"),
                other.name()
            ));
        }
    }
    Ok(())
}
