//! A two-way mirror of a space, in the files of OpenClaw or Hermes.
//!
//! Each sync compares the files and the store with what both had at the last one. It writes to the
//! store first, then the files, then its own state, and each step can be repeated.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

mod catalog;
mod disk;
mod entries;
pub mod files;
mod leftovers;
mod memory_file;
mod page_paths;
mod pages;
mod pairing;
mod placing;
mod registry;
mod scrub;
mod state;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use memwell::{Error, ErrorKind, Result, Status, Trust};
use memwell_api::Space;
use memwell_formats::memory_files::Layout;
use serde::Serialize;

pub use crate::catalog::mirrored_texts;
use crate::catalog::{Catalog, Erasures};
use crate::disk::FileListing;
use crate::entries::Merge;
use crate::files::failure;
use crate::memory_file::MemoryFile;
use crate::placing::{HostLimits, curated};
pub use crate::registry::{Mirrors, Notice};
use crate::state::{Link, State};

/// What a sync did.
#[derive(Default, PartialEq, Serialize)]
pub struct SyncReport {
    /// New memories and pages, from the files.
    pub stored: u64,
    /// New versions, from the files.
    pub edited: u64,
    /// Memories whose entries were deleted.
    pub archived: u64,
    /// What waits for the owner, or was blocked.
    pub held: u64,
    /// Entries and pages that changed on both sides.
    pub conflicts: u64,
    /// Files that were written or removed.
    pub written: u64,
    /// Memories that the host's limits leave no room for.
    pub left_out: u64,
    /// Files and entries that couldn't be synced.
    pub failed: u64,
}

/// One folder, and the space that it mirrors.
pub struct Mirror<'a> {
    /// The store's other mirrors, and where notices go.
    pub mirrors: &'a Mirrors,
    /// The space that is mirrored.
    pub space: Space,
    /// The folder, as a canonical path.
    pub folder: PathBuf,
    /// The layout that the folder must have; by default, the one that it has.
    pub layout: Option<Layout>,
    /// The trust of what comes from the files.
    pub trust: Trust,
}

/// Two of these differ if anything has changed between them, in the files or in the store.
#[derive(PartialEq)]
pub struct ChangeMarker {
    files: FileListing,
    change: Option<(u64, memwell::Timestamp)>,
}

impl ChangeMarker {
    /// Whether the files are the same in both.
    pub fn has_files_of(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl Mirror<'_> {
    /// Marks the present moment. With an earlier marker, only the changes since it are read.
    pub fn change_marker(&self, before: Option<&ChangeMarker>) -> Result<ChangeMarker> {
        let change = Erasures::since(&self.space, before.and_then(|before| before.change))?.latest;
        Ok(ChangeMarker { files: disk::list_files(&self.folder)?, change })
    }

    /// Brings the files and the space into agreement.
    pub fn sync(&self) -> Result<SyncReport> {
        let _lock = leftovers::lock_and_clean(&self.folder)?;
        let before = State::load(&self.folder)?;
        let state = before.clone().unwrap_or_else(|| {
            State::new(self.layout.unwrap_or(layout_of(&self.folder)), self.space.name().clone())
        });
        self.expect_same(&state)?;
        let mut pass = SyncPass::new(self.mirrors, &self.space, &self.folder, state)?;
        pass.trust = self.trust;
        pass.sync()?;
        if before.as_ref() != Some(&pass.state) {
            pass.state.save(&self.folder)?;
        }
        Ok(pass.report)
    }

    fn expect_same(&self, state: &State) -> Result<()> {
        let folder = self.folder.display();
        let anew = format!("or delete {} to start anew", State::path(&self.folder).display());
        if state.space != *self.space.name() {
            let hint = format!("give --space {:?}, {anew}", state.space.as_str());
            return Err(failure(format!("{folder} mirrors the space `{}`", state.space), hint));
        }
        if self.layout.is_some_and(|layout| layout != state.layout) {
            return Err(failure(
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

/// What one sync works with.
struct SyncPass<'a> {
    mirrors: &'a Mirrors,
    space: &'a Space,
    folder: &'a Path,
    trust: Trust,
    host_limits: HostLimits,
    state: State,
    report: SyncReport,
}

impl<'a> SyncPass<'a> {
    fn new(mirrors: &'a Mirrors, space: &'a Space, folder: &'a Path, state: State) -> Result<Self> {
        let host_limits = HostLimits::of(folder, state.layout, &mirrors.limits)?;
        Ok(Self {
            mirrors,
            space,
            folder,
            trust: Trust::User,
            host_limits,
            state,
            report: SyncReport::default(),
        })
    }

    fn sync(&mut self) -> Result<()> {
        let erasures = Erasures::since(self.space, self.state.change)?;
        if erasures.is_history_lost {
            self.note("", "the store isn't the one of the last sync, or was restored, so all that the files have is taken in");
            self.state.files.clear();
            self.state.pages.clear();
            self.state.change = None;
        }
        let layout = self.state.layout;
        let listing = disk::list_files(self.folder)?;
        let catalog = Catalog::of(self.space, layout)?;
        let locks = self.lock_files()?;
        let found = listing
            .iter()
            .map(|(path, ..)| path.as_str())
            .filter(|path| layout.holds_memories(path));
        let paths = found.chain(curated(layout)).chain(self.state.files.keys().map(String::as_str));
        let mut files = Vec::new();
        let mut unreadable = Vec::new();
        for path in paths.map(String::from).collect::<BTreeSet<_>>() {
            match self.read(&path) {
                Ok(file) => files.push(file),
                Err(error) => {
                    self.fail(error);
                    unreadable.push(path);
                }
            }
        }
        let mut merge = Merge::new(self, &catalog, &erasures);
        merge.merge(&mut files)?;
        merge.place(&mut files, &unreadable)?;
        let unwritten = files
            .into_iter()
            .filter_map(|file| self.write(file).map_err(|error| self.fail(error)).err())
            .count();
        // An erasure counts until every file has followed it.
        if unwritten + unreadable.len() == 0 || self.state.change.is_none() {
            self.state.change = erasures.latest;
        }
        if self.state.change.is_none() {
            self.state.change = Erasures::since(self.space, None)?.latest;
        }
        drop(locks);
        self.sync_pages(&listing)
    }

    fn lock_files(&self) -> Result<Vec<File>> {
        let locked =
            curated(Layout::Hermes).into_iter().filter(|_| self.state.layout == Layout::Hermes);
        locked.map(|path| disk::lock(&self.folder.join(format!("{path}.lock")))).collect()
    }

    fn read(&self, path: &str) -> Result<MemoryFile> {
        MemoryFile::read(self.folder, path, self.state.layout, &self.mirrors.limits)
    }

    fn write(&mut self, mut file: MemoryFile) -> Result<()> {
        let written = file.write(self.state.layout);
        match file.links.is_empty() {
            true => self.state.files.remove(&file.path),
            false => self.state.files.insert(file.path, file.links),
        };
        written.map(|written| self.report.written += u64::from(written))
    }

    /// Deals with an entry whose memory the store no longer shows. What a person wrote is removed only
    /// if it has been erased.
    fn leave_or_remove(
        &mut self,
        file: &mut MemoryFile,
        at: usize,
        link: Link,
        erasures: &Erasures,
    ) {
        let is_erased = erasures.cover(link.id);
        self.state.forgotten.extend(is_erased.then(|| link.entry.clone()));
        if is_erased || link.is_ours { file.remove(at, Some(link)) } else { file.keep(link) }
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
        let text = format!("{}: {what}; the file still has it", self.folder.join(place).display());
        (self.mirrors.observer)(Notice::Guarded(text));
    }

    /// Reports an invalid or refused write and goes on. Any other error ends the sync.
    fn tolerate<T>(&mut self, place: &str, result: memwell::Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Refused) => {
                self.fail(error.with_context(self.folder.join(place).display()));
                Ok(None)
            }
            result => Ok(Some(result?)),
        }
    }

    fn note(&self, place: &str, text: &str) {
        let text = format!("{}: {text}", self.folder.join(place).display());
        (self.mirrors.observer)(Notice::Note(text));
    }

    fn fail(&mut self, error: Error) {
        self.report.failed += 1;
        self.mirrors.warn(error);
    }
}
