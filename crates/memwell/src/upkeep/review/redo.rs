//! Making a change again that a rollback has undone.

use super::undone::Change;
use super::{documents, page_versions};
use crate::ledger::{Extent, Revision};
use crate::unit_of_work::{HeldWrite, UnitOfWork};
use crate::{
    ChangeAction, Error, ErrorDetail, ErrorKind, Grounds, Memory, MemoryId, Outcome, Result, pages,
};

/// Makes the change that a note stands for again. If its object has been forgotten, nothing happens.
pub(super) fn redo(work: &mut UnitOfWork, note: &Memory) -> Result<()> {
    let is_made = match HeldWrite::parts_of(note)? {
        Change::Fact { withdrawn, reasserted } => {
            let mut revision = Revision::open(work, Extent::All)?;
            revision.reinstate(&withdrawn);
            if withdrawn.iter().any(|&id| revision.ledger.assertion(id).is_some()) {
                revision.withdraw(&reasserted, Grounds::Corrected, None);
            }
            revision.commit(work)?;
            true
        }
        Change::Edit { memory, version } => edit(work, memory, version)?,
        Change::Archiving { slots } => {
            let archived = work.tx.archive(work.space.id, &slots)?;
            work.log(ChangeAction::Archived, &archived)?;
            true
        }
        Change::Hiding { slots } => {
            // A memory comes before what is derived from it.
            if let Some(&named) = slots.first() {
                work.tx.hide(work.space.id, named, &slots)?;
                work.log(ChangeAction::Hidden, &slots)?;
            }
            true
        }
        Change::Page { page, name, version } => {
            page_versions::redo(work, page, &name, version, &note.writer)?
        }
        Change::Outcome { page, name, version, recorded_in, at, success, note: remark } => {
            let found = pages::PageState::named(work.tx, work.space.id, page, &name)?;
            if let Some(skill) = found.latest {
                let writer = note.writer.clone();
                let outcome = Outcome { success, note: remark, version, at, writer };
                work.tx.insert_outcome(work.space.id, skill.id, recorded_in, &outcome)?;
            }
            true
        }
        Change::Import { replaced, reinstated, rolled_back_in } => {
            documents::redo(work, &replaced, &reinstated, rolled_back_in)?
        }
    };
    if is_made {
        return Ok(());
    }
    let message = "it would overwrite what has been written since the rollback";
    Err(Error::new(ErrorKind::Conflict, message)
        .with_hint("write what you want of it yourself, then drop the held one")
        .with_detail(ErrorDetail::WouldOverwrite { id: note.id }))
}

/// Says whether the memory was still as the rollback had left it.
fn edit(work: &mut UnitOfWork, id: MemoryId, version: u32) -> Result<bool> {
    let Some(row) = work.tx.memories_by_id(work.space.id, &[id])?.pop() else { return Ok(true) };
    let last = work.tx.earlier_versions(work.space.id, row.slot)?.pop();
    let Some(old) = last.filter(|old| old.version == version) else { return Ok(false) };
    super::revert(work, row, old).map(|_| true)
}
