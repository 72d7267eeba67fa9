//! A file or a skill is recalled through a passage that holds its latest text.

use crate::ingest::admit;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::types::Slot;
use crate::unit_of_work::UnitOfWork;
use crate::{
    ChangeAction, DocumentFormat, Error, Kind, NewMemory, Page, PageKind, Place, Result, Role,
};

/// Makes the memory at `slot` agree with the page, and returns the slot that it has now.
pub(crate) fn update(
    work: &mut UnitOfWork,
    slot: Option<Slot>,
    page: &Page,
) -> Result<Option<Slot>> {
    if page.kind == PageKind::Block || page.text.trim().is_empty() {
        return slot.map_or(Ok(()), |slot| remove(work, slot)).map(|()| None);
    }
    let passage = NewMemory {
        kind: Kind::Passage,
        role: Role::System,
        trust: Some(page.trust),
        source: Some(page.name.clone()),
        tags: vec![page.kind.to_string()],
        ..NewMemory::new(&page.text)
    };
    let mut new = admit::stamp(passage, work.space, &page.writer, None)?;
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
        let slot = work.insert_unlogged(&[&new])?.start;
        return work.log(ChangeAction::Stored, &[slot]).map(|()| Some(slot));
    };
    let old = stored(work.tx, work.space, slot)?;
    work.tx.overwrite_memory(work.space.id, slot, &new.memory)?;
    work.tx.release_vectors(work.space.id, old.vector_key.as_slice())?;
    work.queue_embedding([(slot, &new.memory)])?;
    work.log(ChangeAction::Edited, &[slot]).map(|()| Some(slot))
}

/// Nothing is derived from such a memory, so nothing else has to go.
pub(crate) fn remove(work: &mut UnitOfWork, slot: Slot) -> Result<()> {
    let old = stored(work.tx, work.space, slot)?;
    work.tx.erase_memories(work.space.id, &[slot])?;
    work.tx.release_vectors(work.space.id, old.vector_key.as_slice())?;
    work.log(ChangeAction::Forgotten, &[slot])
}

fn stored(tx: &mut Tx, space: &SpaceRow, slot: Slot) -> Result<MemoryRow> {
    let lost = || Error::damaged("a page has lost the memory that it is recalled by");
    tx.memories_at(space.id, &[slot])?.pop().ok_or_else(lost)
}
