//! A two-way mirror of a space, in the files of OpenClaw or Hermes.
//!
//! Each sync compares the files and the store with what both had at the last one. It writes to the
//! store first, then the files, then its own state, and each step can be repeated.

mod catalog;
mod disk;
mod entries;
mod leftovers;
mod pages;
mod pairing;
mod placing;
mod registry;
mod scrub;
mod sheet;
mod state;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use memwell::{ErrorKind, Status, Trust};
use memwell_formats::memory_files::Layout;
use serde::Serialize;

pub(crate) use self::catalog::mirrored_texts;
use self::catalog::{Catalog, Erasures};
use self::disk::Survey;
use self::entries::Merge;
use self::placing::{HostLimits, curated};
pub(crate) use self::registry::{entries_in_files, rival_of_skill};
pub(crate) use self::scrub::scrub_all;
use self::sheet::Sheet;
use self::state::{Link, State};
use crate::app::App;
use crate::backend::Space;
use crate::failure::{Failure, Result};

/// What a sync did.
#[derive(Default, PartialEq, Serialize)]
pub(crate) struct Report {
    /// New memories and pages, from the files.
    pub(crate) stored: u64,
    /// New versions, from the files.
    pub(crate) edited: u64,
    /// Memories whose entries were deleted.
    pub(crate) archived: u64,
    /// What waits for the owner, or was blocked.
    pub(crate) held: u64,
    pub(crate) conflicts: u64,
    /// Files that were written or removed.
    pub(crate) written: u64,
    /// Memories that the host's limits leave no room for.
    pub(crate) left_out: u64,
    /// Files and entries that couldn't be synced.
    pub(crate) failed: u64,
}

pub(crate) struct Mirror<'a> {
    pub(crate) app: &'a App,
    pub(crate) space: Space,
    pub(crate) folder: PathBuf,
    pub(crate) layout: Option<Layout>,
    /// Of what comes from the files.
    pub(crate) trust: Trust,
}

/// What tells whether anything has changed on either side.
#[derive(PartialEq)]
pub(crate) struct Glance {
    pub(crate) files: Survey,
    change: Option<(u64, memwell::Timestamp)>,
}

impl Mirror<'_> {
    pub(crate) fn register(&self) -> Result {
        registry::add(self.app, &self.folder)
    }

    pub(crate) fn glance(&self, before: Option<&Glance>) -> Result<Glance> {
        let change = Erasures::since(&self.space, before.and_then(|before| before.change))?.latest;
        Ok(Glance { files: disk::survey(&self.folder)?, change })
    }

    pub(crate) fn sync(&self) -> Result<Report> {
        let _lock = State::lock(&self.folder)?;
        let before = State::load(&self.folder)?;
        let state = before.clone().unwrap_or_else(|| {
            State::new(self.layout.unwrap_or(layout_of(&self.folder)), self.space.name().clone())
        });
        self.expect_same(&state)?;
        let mut pass = Pass::new(self.app, &self.space, &self.folder, state)?;
        pass.trust = self.trust;
        pass.sync()?;
        if before.as_ref() != Some(&pass.state) {
            pass.state.save(&self.folder)?;
        }
        Ok(pass.report)
    }

    fn expect_same(&self, state: &State) -> Result {
        let folder = self.folder.display();
        let anew = format!("or delete {} to start anew", State::path(&self.folder).display());
        if state.space != *self.space.name() {
            let hint = format!("give --space {:?}, {anew}", state.space.as_str());
            return Err(Failure::new(
                format!("{folder} mirrors the space `{}`", state.space),
                hint,
            ));
        }
        if self.layout.is_some_and(|layout| layout != state.layout) {
            return Err(Failure::new(
                format!("{folder} has the layout {}", state.layout.name()),
                format!("leave out --layout, {anew}"),
            ));
        }
        Ok(())
    }
}

fn layout_of(folder: &Path) -> Layout {
    if folder.join("memories").is_dir() && !folder.join("MEMORY.md").exists() {
        Layout::Hermes
    } else {
        Layout::OpenClaw
    }
}

/// One sync.
struct Pass<'a> {
    app: &'a App,
    space: &'a Space,
    folder: &'a Path,
    trust: Trust,
    limits: HostLimits,
    state: State,
    report: Report,
}

impl<'a> Pass<'a> {
    fn new(app: &'a App, space: &'a Space, folder: &'a Path, state: State) -> Result<Self> {
        let limits = HostLimits::of(folder, state.layout, &app.limits())?;
        Ok(Self {
            app,
            space,
            folder,
            trust: Trust::User,
            limits,
            state,
            report: Report::default(),
        })
    }

    fn sync(&mut self) -> Result {
        let erasures = Erasures::since(self.space, self.state.change)?;
        if erasures.is_history_lost {
            self.note("", "the store isn't the one of the last sync, or was restored, so all that the files have is taken in");
            (self.state.files, self.state.pages, self.state.change) = Default::default();
        }
        let layout = self.state.layout;
        let survey = disk::survey(self.folder)?;
        let catalog = Catalog::of(self.space, layout)?;
        let locks = self.lock_files()?;
        let found = survey
            .iter()
            .map(|(path, ..)| path.as_str())
            .filter(|path| layout.holds_memories(path));
        let paths = found.chain(curated(layout)).chain(self.state.files.keys().map(String::as_str));
        let mut sheets = Vec::new();
        let mut unreadable = Vec::new();
        for path in paths.map(String::from).collect::<BTreeSet<_>>() {
            match self.read(&path) {
                Ok(sheet) => sheets.push(sheet),
                Err(failure) => {
                    self.fail(failure);
                    unreadable.push(path);
                }
            }
        }
        let mut merge = Merge::new(self, &catalog, &erasures);
        merge.merge(&mut sheets)?;
        merge.place(&mut sheets, &unreadable)?;
        let unwritten = sheets
            .into_iter()
            .filter_map(|sheet| self.write(sheet).map_err(|failure| self.fail(failure)).err())
            .count();
        // An erasure counts until every file has followed it.
        if unwritten + unreadable.len() == 0 || self.state.change.is_none() {
            self.state.change = erasures.latest;
        }
        if self.state.change.is_none() {
            self.state.change = Erasures::since(self.space, None)?.latest;
        }
        drop(locks);
        self.sync_pages(&survey)
    }

    fn lock_files(&self) -> Result<Vec<File>> {
        let locked =
            curated(Layout::Hermes).into_iter().filter(|_| self.state.layout == Layout::Hermes);
        locked.map(|path| disk::lock(&self.folder.join(format!("{path}.lock")))).collect()
    }

    fn read(&self, path: &str) -> Result<Sheet> {
        Sheet::read(self.folder, path, self.state.layout, &self.app.limits())
    }

    fn write(&mut self, mut sheet: Sheet) -> Result {
        let written = sheet.write(self.state.layout);
        match sheet.links.is_empty() {
            true => self.state.files.remove(&sheet.path),
            false => self.state.files.insert(sheet.path, sheet.links),
        };
        written.map(|written| self.report.written += u64::from(written))
    }

    /// For an entry whose memory the store no longer shows. A person's words go only when they are erased.
    fn leave_or_remove(&mut self, sheet: &mut Sheet, at: usize, link: Link, erasures: &Erasures) {
        let is_erased = erasures.cover(link.id);
        self.state.forgotten.extend(is_erased.then(|| link.entry.clone()));
        if is_erased || link.is_ours { sheet.remove(at, Some(link)) } else { sheet.keep(link) }
    }

    fn count_new(&mut self, place: &str, status: Status, is_held: bool) {
        let is_kept_out = is_held || status == Status::Blocked;
        *if is_kept_out { &mut self.report.held } else { &mut self.report.stored } += 1;
        let what = match status {
            Status::Blocked => "the guard has blocked it",
            _ if is_held => "it waits for the owner, as `memwell quarantine list` shows",
            Status::Redacted => "it is stored without its secrets",
            _ => return,
        };
        self.app.notices.guarded(&format!(
            "{}: {what}; the file still has it",
            self.folder.join(place).display()
        ));
    }

    /// Only the store's own failure ends the sync.
    fn tolerate<T>(&mut self, place: &str, result: memwell::Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Refused) => {
                self.fail(Failure::from(error).within(self.folder.join(place).display()));
                Ok(None)
            }
            result => Ok(Some(result?)),
        }
    }

    fn note(&self, place: &str, text: &str) {
        self.app.notices.note(&format!("{}: {text}", self.folder.join(place).display()));
    }

    fn fail(&mut self, failure: Failure) {
        self.report.failed += 1;
        self.app.notices.warn(&failure);
    }
}
