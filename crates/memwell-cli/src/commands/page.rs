//! What `block`, `file` and `skill` have in common.

use memwell::{PageEdit, PageKind, PageRequest, Trust};
use memwell_api::ops::{self, PageName};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::{self, parsed};
use crate::render::{self, pages};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List them
    List,
    /// Show the versions of one; with a number, that version's text
    History { name: String, version: Option<u32> },
    /// Bring back an earlier version's text, as a new version
    Revert {
        name: String,
        version: u32,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Erase one for good, with its history
    Forget {
        name: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
}

/// For blocks and skills, which dreaming and agents can propose.
#[derive(clap::Subcommand)]
pub(crate) enum Review {
    /// Delete one, and keep its history
    Delete {
        name: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Take what is proposed for one, as a new version
    Accept {
        name: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Drop what is proposed for one
    Reject { name: String },
}

#[derive(clap::Args)]
pub(crate) struct WriteFlags {
    /// Only if it is at this version, or with 0 if there is none; otherwise exit 3
    #[arg(long, value_name = "N")]
    pub(super) if_version: Option<u32>,
    /// Who writes: owner, user, agent or external [default: owner, and user for a file]
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    pub(super) trust: Option<Trust>,
}

pub(super) fn write(app: &App, mut request: PageRequest, flags: WriteFlags) -> Result {
    request.if_version = flags.if_version;
    request.trust = flags.trust;
    app.output.show(&app.space(&app.open()?).call(ops::WritePage(request))?, pages::written)
}

pub(super) fn run(app: &App, kind: PageKind, command: Command) -> Result {
    let store = app.open()?;
    let space = app.space(&store);
    match command {
        Command::List => {
            let listed = space.call(ops::ListPages { kind })?;
            if listed.pages.is_empty() && !app.output.is_json() {
                app.notices.note(&format!("there are no {kind}s in space `{}`", space.name()));
            }
            app.output.show(&listed, |listed| pages::listing(&listed.pages))
        }
        Command::History { name, version: None } => {
            app.output.show(&space.call(ops::PageHistory(PageName::new(kind, &name)))?, |all| {
                pages::history(&all.pages)
            })
        }
        Command::History { name, version: Some(version) } => {
            let all = space.call(ops::PageHistory(PageName::new(kind, &name)))?.pages;
            let page = all.iter().find(|page| page.version == version).ok_or_else(|| {
                Failure::new(
                    format!("there is no version {version}"),
                    format!("give 1 to {}", all.len()),
                )
            })?;
            app.output.show(page, |page| render::verbatim(&page.text))
        }
        Command::Revert { name, version, write: flags } => {
            write(app, PageRequest::new(kind, name, PageEdit::Revert(version)), flags)
        }
        Command::Forget { name, yes } => {
            if !yes {
                flags::confirm_erasure(&pages::history(
                    &space.call(ops::PageHistory(PageName::new(kind, &name)))?.pages,
                ))?;
            }
            let forgotten = space.call(ops::ForgetPage(PageName::new(kind, &name)))?;
            app.mirrors().scrub(&store, None);
            app.output.show(&forgotten, |_| format!("Erased the {kind} with its history"))
        }
    }
}

pub(super) fn review(app: &App, kind: PageKind, command: Review) -> Result {
    match command {
        Review::Delete { name, write: flags } => {
            write(app, PageRequest::new(kind, name, PageEdit::Delete), flags)
        }
        Review::Accept { name, write: flags } => {
            write(app, PageRequest::new(kind, name, PageEdit::Accept), flags)
        }
        Review::Reject { name } => {
            let dropped =
                app.space(&app.open()?).call(ops::RejectProposal(PageName::new(kind, &name)))?;
            app.output.show(&dropped, |_| "Dropped the proposal".into())
        }
    }
}
