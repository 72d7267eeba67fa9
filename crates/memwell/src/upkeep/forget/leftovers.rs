//! What forgetting can't reach, so that it can say so.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::engine::Engine;
use crate::ledger::{self, Extent};
use crate::store::{SpaceRow, Tx};
use crate::text::{Folded, Name, Originals};
use crate::types::Slot;
use crate::upkeep::erasure::Erased;
use crate::{ForgetRequest, ForgetScope, Memory, MemoryId, PageName, Result};

/// The pages that have, in any version, a passage of what was erased or a name that went with it.
pub(super) fn pages_with(
    tx: &mut Tx,
    space: &SpaceRow,
    erased: &Erased,
    statements: &[Memory],
    names: &[Name],
) -> Result<Vec<PageName>> {
    let pages = written_pages(tx, space)?;
    if pages.is_empty() {
        return Ok(Vec::new());
    }
    let mut index = Originals::new(pages.iter().map(|(_, text)| text.as_str()));
    let mut found = BTreeSet::new();
    for memory in erased.rows.iter().map(|row| &row.memory).chain(statements) {
        found.extend(index.sharing_with(&memory.text));
    }
    let gone: Vec<_> = erased.names.iter().map(|name| Name::new(name)).collect();
    for name in names.iter().chain(&gone) {
        for &place in index.having(name.as_str()) {
            let text = &pages[place].1;
            if !found.contains(&place) && name.is_in(text, &Folded::new(text)) {
                found.insert(place);
            }
        }
    }
    let found: BTreeSet<_> = found.into_iter().map(|place| pages[place].0.clone()).collect();
    Ok(Vec::from_iter(found))
}

/// The memories that stay and repeat a passage of what was erased, as an answer often does. Only
/// the same sessions are read, so that the cost doesn't follow the size of the space.
pub(super) fn repeats(tx: &mut Tx, space: &SpaceRow, gone: &[&Memory]) -> Result<Vec<MemoryId>> {
    let sessions: BTreeSet<_> = gone.iter().filter_map(|memory| memory.session.as_ref()).collect();
    let mut staying = Vec::new();
    for session in sessions {
        let rows = tx.memories_of_session(space.id, session)?.into_iter();
        staying.extend(rows.map(|row| row.memory).filter(|memory| !memory.kind.is_derived()));
    }
    staying.retain(|memory| memory.is_visible_to(tx.writer));
    if staying.is_empty() {
        return Ok(Vec::new());
    }
    let mut index = Originals::new(staying.iter().map(|memory| memory.text.as_str()));
    let found: BTreeSet<_> = gone.iter().flat_map(|gone| index.sharing_with(&gone.text)).collect();
    Ok(found.into_iter().map(|place| staying[place].id).collect())
}

/// Each page with every line that somebody has written into it.
fn written_pages(tx: &mut Tx, space: &SpaceRow) -> Result<Vec<(PageName, String)>> {
    let mut pages = Vec::new();
    for latest in tx.latest_pages(space.id)? {
        let versions = tx.page_versions(space.id, latest.id)?;
        let outcomes = tx.outcomes(space.id, latest.id)?;
        let written =
            versions.iter().filter(|row| !row.page.generated).flat_map(|row| row.page.text.lines());
        let lines = written.chain(outcomes.iter().filter_map(|outcome| outcome.note.as_deref()));
        let mut seen = HashSet::default();
        let text = lines.filter(|line| seen.insert(*line)).collect::<Vec<_>>().join("\n");
        if !text.is_empty() {
            pages.push((latest.page.named(), text));
        }
    }
    Ok(pages)
}

/// What to say if one of the facts was drawn from a memory that isn't among the erased `slots`.
pub(super) fn sources_left(
    tx: &mut Tx,
    space: &SpaceRow,
    facts: &[MemoryId],
    slots: &[Slot],
) -> Result<Option<String>> {
    if facts.is_empty() {
        return Ok(None);
    }
    let facts = HashSet::from_iter(facts);
    let slots = HashSet::from_iter(slots);
    let ledger = ledger::read(tx, space.id, Extent::All)?;
    let drawn = ledger.assertions.iter().filter(|assertion| facts.contains(&assertion.id));
    let left = drawn.filter_map(|fact| fact.source_slot()).find(|slot| !slots.contains(slot));
    let source = tx.memories_at(space.id, left.as_slice())?.pop().map(|row| row.memory.id);
    Ok(source.map(|id| {
        format!("the words that the fact was drawn from, such as {id}; forget those too")
    }))
}

pub(super) fn out_of_reach(
    engine: &Engine,
    request: &ForgetRequest,
    space: &SpaceRow,
) -> Vec<String> {
    let is_all = request.scope == ForgetScope::All;
    let places = [
        (true, "backups, and the files or transcripts that it came from"),
        (
            engine.store.keeps_dead_rows(),
            "PostgreSQL's dead rows and write-ahead log, until the server reuses them",
        ),
        (!is_all, "the same words in another session's memories, which `recall` finds"),
        (
            is_all && !request.no_tombstones,
            "the space's name and its log of codes, which stay with the tombstones",
        ),
        (
            space.model.name.starts_with(crate::Model::API_PREFIX)
                || engine.options.policy.name() == "llm",
            "what was sent to a model's server",
        ),
    ];
    places.into_iter().filter(|(applies, _)| *applies).map(|(_, place)| place.into()).collect()
}
