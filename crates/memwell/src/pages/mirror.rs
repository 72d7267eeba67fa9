//! A file or a skill is recalled through a passage that holds its latest text.

use crate::model::Slot;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::{admit, embed};
use crate::{
    ChangeAction, DocumentFormat, Error, Kind, Memory, NewMemory, Page, PageKind, Place, Result,
    Role,
};

/// The page that a memory stands for, if it stands for one.
pub(crate) fn page_of(memory: &Memory) -> Option<(PageKind, &str)> {
    // No document's passage has this role.
    let place = memory.place.as_ref().filter(|_| memory.role == Role::System)?;
    Some((place.document.split_once(':')?.0.parse().ok()?, &memory.source))
}

/// Makes the memory at `slot` agree with the page, and returns the slot that it has now.
pub(super) fn update(
    tx: &mut Tx,
    space: &mut SpaceRow,
    slot: Option<Slot>,
    page: &Page,
) -> Result<Option<Slot>> {
    if page.kind == PageKind::Block || page.text.trim().is_empty() {
        return slot.map_or(Ok(()), |slot| remove(tx, space, slot)).map(|()| None);
    }
    let mut new = admit::stamp(memory_of(page), space, &page.writer, None)?;
    new.memory.version = page.version;
    new.memory.clearance = page.clearance;
    new.memory.place = Some(Box::new(Place {
        document: format!("{}:{}", page.kind, page.name),
        format: DocumentFormat::Markdown,
        number: 1,
        headings: vec![page.name.clone()],
        page: None,
        lines: None,
    }));
    let Some(slot) = slot else {
        let slot = tx.insert_memories(space, &[&new])?.start;
        embed::queue(tx, space, [(slot, &new.memory)])?;
        return tx.log(space, ChangeAction::Stored, &[slot]).map(|()| Some(slot));
    };
    let old = stored(tx, space, slot)?;
    tx.overwrite_memory(space.id, slot, &new.memory)?;
    tx.release_vectors(space.id, old.vector_key.as_slice())?;
    embed::queue(tx, space, [(slot, &new.memory)])?;
    tx.log(space, ChangeAction::Edited, &[slot]).map(|()| Some(slot))
}

/// Nothing is derived from such a memory, so nothing else has to go.
pub(super) fn remove(tx: &mut Tx, space: &mut SpaceRow, slot: Slot) -> Result<()> {
    let old = stored(tx, space, slot)?;
    tx.erase_memories(space.id, &[slot])?;
    tx.release_vectors(space.id, old.vector_key.as_slice())?;
    tx.log(space, ChangeAction::Forgotten, &[slot])
}

fn stored(tx: &mut Tx, space: &SpaceRow, slot: Slot) -> Result<MemoryRow> {
    let lost = || Error::damaged("a page has lost the memory that it is recalled by");
    tx.memories_at(space.id, &[slot])?.pop().ok_or_else(lost)
}

fn memory_of(page: &Page) -> NewMemory {
    NewMemory {
        kind: Kind::Passage,
        role: Role::System,
        trust: Some(page.trust),
        source: Some(page.name.clone()),
        tags: vec![page.kind.to_string()],
        ..NewMemory::new(&page.text)
    }
}
