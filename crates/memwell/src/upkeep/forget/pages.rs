//! Erasing pages with their history.

use super::tombstones::Tombstones;
use crate::pages::{held, mirror, no_page};
use crate::types::page_names;
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::erasure;
use crate::{Cause, ChangeAction, Forgotten, PageKind, Result, Space};

impl Space {
    /// Erases a page with its history. The file `/memories` stands for all files, deleted ones too.
    pub fn forget_page(&self, kind: PageKind, name: &str) -> Result<Forgotten> {
        let engine = &self.as_owner(Cause::Forget, "erase a page")?;
        let name = &page_names::checked(kind, name)?;
        let space = engine.find_space(&self.name)?.ok_or_else(|| no_page(kind, name))?;
        let erased = engine.write(space.id, |work| {
            let is_every_file = kind == PageKind::File && name == page_names::ROOT;
            let mut names = vec![name.clone()];
            if is_every_file {
                let pages = work.tx.latest_pages(space.id)?.into_iter().map(|row| row.page);
                names = pages.filter(|page| page.kind == kind).map(|page| page.name).collect();
            }
            let mut tombstones = Tombstones::new(work.space);
            let mut erased = 0;
            for name in &names {
                tombstones.add_page(work.tx, kind, name)?;
                erased += u64::from(erase(work, kind, name)?);
            }
            if erased == 0 && !is_every_file {
                return Err(no_page(kind, name));
            }
            tombstones.leave(work.tx)?;
            Ok(erased)
        })?;
        let wipe_due = engine.await_wipe()?;
        Ok(Forgotten { erased, wipe_due, ..Forgotten::default() })
    }
}

/// Erases every version of whatever has this name and the edits that wait, and says whether there was any.
pub(super) fn erase(work: &mut UnitOfWork, kind: PageKind, name: &str) -> Result<bool> {
    let rows = work.tx.pages_named(work.space.id, kind, name)?;
    rows.iter().filter_map(|row| row.slot).try_for_each(|slot| mirror::remove(work, slot))?;
    work.tx.erase_pages(work.space.id, &rows.iter().map(|row| row.id).collect::<Vec<_>>())?;
    let edits = held::edits_of(work.tx, work.space.id, kind, name)?;
    erasure::erase(work, &edits, &[])?;
    work.log(ChangeAction::Paged, &[]).map(|()| rows.len() + edits.len() > 0)
}
