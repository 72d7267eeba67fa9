//! Takes what has been erased out of the mirrors, and does nothing else to them.

use std::path::Path;

use memwell::{Error, Result, SpaceName};
use memwell_api::Store;

use crate::catalog::{Catalog, Erasures};
use crate::state::State;
use crate::{Mirrors, SyncPass, leftovers};

impl Mirrors {
    /// Takes what has been erased out of every mirror. `deleted` is a space that has gone with its
    /// log. A failure is only a warning, since the erasure stands.
    pub fn scrub(&self, store: &Store, deleted: Option<&SpaceName>) {
        let warn =
            |error: Error| self.warn(error.with_context("a mirror still has what was forgotten"));
        for folder in self.folders().map_err(warn).unwrap_or_default() {
            scrub(self, store, &folder, deleted).unwrap_or_else(warn);
        }
    }
}

fn scrub(
    mirrors: &Mirrors,
    store: &Store,
    folder: &Path,
    deleted: Option<&SpaceName>,
) -> Result<()> {
    let _lock = leftovers::lock_and_clean(folder)?;
    let Some(state) = State::load(folder)? else { return Ok(()) };
    let space = store.space(state.space.clone());
    let mut erasures = Erasures::since(&space, state.change)?;
    erasures.is_everything |= deleted == Some(space.name());
    if erasures.is_history_lost && !erasures.is_everything || erasures.latest == state.change {
        return Ok(());
    }
    let catalog = Catalog::of(&space, state.layout)?;
    let mut pass = SyncPass::new(mirrors, &space, folder, state)?;
    let locks = pass.lock_files()?;
    let files = pass.scrub_files(&catalog, &erasures);
    drop(locks);
    let pages = pass.scrub_pages();
    pass.state.save(folder)?;
    if pass.report.written > 0 {
        pass.note("", "this mirror no longer has it");
    }
    files.and(pages)
}

impl SyncPass<'_> {
    fn scrub_files(&mut self, catalog: &Catalog, erasures: &Erasures) -> Result<()> {
        let mut result = Ok(());
        for (path, links) in self.state.files.clone() {
            let (mut gone, kept): (Vec<_>, Vec<_>) = links.iter().cloned().partition(|link| {
                catalog.get(link.id).is_none() && (link.is_ours || erasures.cover(link.id))
            });
            if gone.is_empty() {
                continue;
            }
            result = result.and(self.read(&path).and_then(|mut file| {
                let mut has_edits = false;
                for at in 0..file.entries.len() {
                    let digest = self.state.digest(&file.entries[at].text);
                    has_edits |= links.iter().all(|link| link.entry != digest);
                    if let Some(found) = gone.iter().position(|link| link.entry == digest) {
                        self.leave_or_remove(&mut file, at, gone.swap_remove(found), erasures);
                    }
                }
                if has_edits && !gone.is_empty() {
                    self.note(&path, "what was forgotten has been edited here, and the edit stays; delete it by hand");
                }
                kept.into_iter().chain(gone).for_each(|link| file.keep(link));
                self.write(file)
            }));
        }
        result
    }
}
