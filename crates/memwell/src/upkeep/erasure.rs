//! Erasing memories together with everything that was derived from them.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::engine::Engine;
use crate::ledger::erasing::{ErasedAssertions, drop_notes, erase_assertions};
use crate::ledger::{Extent, Revision};
use crate::store::{Digest, MemoryRow, SpaceRow};
use crate::types::clause::{Mark, key_of_words};
use crate::types::{Act, Assertion, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{Cause, MemoryId, PageName, Result, pages};

/// What has gone.
#[derive(Default)]
pub(crate) struct Erased {
    pub(crate) rows: Vec<MemoryRow>,
    /// The names that no fact has any more.
    pub(crate) names: Vec<String>,
    /// The pages that lost generated lines.
    pub(crate) pages: Vec<PageName>,
    /// The documents that a passage belonged to.
    pub(crate) documents: Vec<Digest>,
    /// The words in which the erased memories stated facts.
    pub(crate) quotes: Vec<String>,
}

/// Erases the memories at `slots` and the facts that `facts` belong to.
pub(crate) fn erase(work: &mut UnitOfWork, slots: &[Slot], facts: &[MemoryId]) -> Result<Erased> {
    cascade(work, slots, &[], facts)
}

/// Erases what rests on the memories at `slots`, which themselves stay.
pub(crate) fn erase_derived(work: &mut UnitOfWork, slots: &[Slot]) -> Result<Erased> {
    cascade(work, slots, slots, &[])
}

/// Erases `facts`, and all that rests on them or on the memories at `roots`. Of those memories
/// themselves, the `spared` ones stay.
fn cascade(
    work: &mut UnitOfWork,
    roots: &[Slot],
    spared: &[Slot],
    facts: &[MemoryId],
) -> Result<Erased> {
    if roots.is_empty() && facts.is_empty() {
        return Ok(Erased::default());
    }
    let space = work.space.id;
    let mut revision = Revision::open(work, Extent::All)?;
    let mut slots: BTreeSet<Slot> = roots.iter().copied().collect();
    let ErasedAssertions { assertions: gone, names } =
        erase_assertions(work, &mut revision, &slots, facts)?;
    let evidence = gone.iter().filter_map(|assertion| assertion.evidence.as_ref());
    let quotes =
        evidence.filter(|it| slots.contains(&it.slot)).map(|it| it.quote.clone()).collect();
    work.tx.delete_clauses_of(space, spared)?;
    if !facts.is_empty() {
        remove_clauses_that_state(work, gone.iter().map(|it| &**it))?;
    }
    slots.extend(gone.iter().filter_map(|assertion| assertion.slot));
    slots.extend(work.tx.summaries_citing(space, &Vec::from_iter(slots.iter().copied()))?);

    let slots = Vec::from_iter(slots);
    let mut rows = work.tx.memories_at(space, &slots)?;
    let documents = rows.iter().filter_map(|row| row.document_key).collect();
    let has_lost_notes = drop_notes(&mut revision, &rows);
    let spared: HashSet<_> = spared.iter().collect();
    rows.retain(|row| !spared.contains(&row.slot));
    if !rows.is_empty() || !gone.is_empty() {
        work.erase_rows(&rows)?;
    }
    if !gone.is_empty() || has_lost_notes {
        // A repeat may now open its fact.
        revision.commit(work)?;
    }
    let facts = rows.iter().filter(|row| row.memory.kind.is_fact()).map(|row| &*row.memory.text);
    let pages = pages::generated::scrub(work, &slots, &Vec::from_iter(facts))?;
    Ok(Erased { rows, names, pages, documents, quotes })
}

/// A fact's source may stay, but the profile no longer quotes it for that fact.
fn remove_clauses_that_state<'a>(
    work: &mut UnitOfWork,
    erased: impl Iterator<Item = &'a Assertion>,
) -> Result<()> {
    let evidence = erased.filter(|it| it.act == Act::Holds).filter_map(|it| it.evidence.as_ref());
    let stated: HashSet<_> = evidence.map(|it| (it.slot, key_of_words(&it.quote))).collect();
    let mut rows =
        work.tx.clauses_of(work.space.id, &Vec::from_iter(stated.iter().map(|it| it.0)))?;
    rows.retain(|row| stated.contains(&(row.slot, row.words_key)));
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    work.tx.mark_clauses(work.space.id, &ids, Some(Mark::Removed))
}

/// Erases the session notes and items that have expired. No read has shown them since.
pub(crate) fn erase_expired(engine: &Engine, space: &SpaceRow) -> Result<()> {
    if engine.store.read(|tx| tx.expired(space.id))?.is_empty() {
        return Ok(());
    }
    engine.as_memwell(Cause::Expiry).commit(space.id, |work| {
        let expired = work.tx.expired(space.id)?;
        erase(work, &expired, &[])
    })?;
    engine.await_wipe().map(drop)
}
