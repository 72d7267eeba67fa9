//! Takes what has been erased out of the mirrors, and does nothing else to them.

use std::path::Path;

use memwell::SpaceName;

use super::catalog::{Catalog, Erasures};
use super::state::State;
use super::{Pass, registry};
use crate::app::App;
use crate::backend::Store;
use crate::failure::{Failure, Result};

/// `deleted` is a space that has gone with its log. The erasure stands whatever happens here.
pub(crate) fn scrub_all(app: &App, store: &Store, deleted: Option<&SpaceName>) {
    let warn = |failure: Failure| {
        app.notices.warn(&failure.within("a mirror still has what was forgotten"))
    };
    for folder in registry::mirrors(app).map_err(warn).unwrap_or_default() {
        scrub(app, store, &folder, deleted).unwrap_or_else(warn);
    }
}

fn scrub(app: &App, store: &Store, folder: &Path, deleted: Option<&SpaceName>) -> Result {
    let _lock = State::lock(folder)?;
    let Some(state) = State::load(folder)? else { return Ok(()) };
    let space = store.space(state.space.clone());
    let mut erasures = Erasures::since(&space, state.change)?;
    erasures.is_everything |= deleted == Some(space.name());
    if erasures.is_history_lost && !erasures.is_everything || erasures.latest == state.change {
        return Ok(());
    }
    let catalog = Catalog::of(&space, state.layout)?;
    let mut pass = Pass::new(app, &space, folder, state)?;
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

impl Pass<'_> {
    fn scrub_files(&mut self, catalog: &Catalog, erasures: &Erasures) -> Result {
        let mut result = Ok(());
        for (path, links) in self.state.files.clone() {
            let (mut gone, kept): (Vec<_>, Vec<_>) = links.iter().cloned().partition(|link| {
                catalog.get(link.id).is_none() && (link.is_ours || erasures.cover(link.id))
            });
            if gone.is_empty() {
                continue;
            }
            result = result.and(self.read(&path).and_then(|mut sheet| {
                let mut has_edits = false;
                for at in 0..sheet.entries.len() {
                    let digest = self.state.digest(&sheet.entries[at].text);
                    has_edits |= links.iter().all(|link| link.entry != digest);
                    if let Some(found) = gone.iter().position(|link| link.entry == digest) {
                        self.leave_or_remove(&mut sheet, at, gone.swap_remove(found), erasures);
                    }
                }
                if has_edits && !gone.is_empty() {
                    self.note(&path, "what was forgotten has been edited here, and the edit stays; delete it by hand");
                }
                kept.into_iter().chain(gone).for_each(|link| sheet.keep(link));
                self.write(sheet)
            }));
        }
        result
    }
}
