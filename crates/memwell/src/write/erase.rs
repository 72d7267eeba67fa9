//! Erasing memories together with everything that was derived from them.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::revision::Revision;
use crate::facts::{Act, Assertion, Beliefs, Key, LATEST};
use crate::model::Slot;
use crate::store::{Reason, SpaceRow, Subjects, Tx};
use crate::{MemoryId, Result};

/// Erases the memories at `slots` and the facts that `facts` belong to. Returns how many memories
/// that made in all.
pub(crate) fn erase(
    tx: &mut Tx,
    space: &mut SpaceRow,
    slots: &[Slot],
    facts: &[MemoryId],
) -> Result<u64> {
    let mut revision = Revision::open(tx, space.id, Subjects::All)?;
    let mut slots: BTreeSet<Slot> = slots.iter().copied().collect();
    let doomed = doomed(&revision, &slots, facts);
    let (gone, kept): (Vec<_>, Vec<_>) = std::mem::take(&mut revision.ledger.assertions)
        .into_iter()
        .partition(|a| doomed.contains(&a.id));
    revision.ledger.assertions = kept;
    tx.erase_assertions(space.id, &gone.iter().map(|a| a.number).collect::<Vec<_>>())?;
    erase_names(tx, space, &mut revision, gone.iter().map(AsRef::as_ref))?;
    retarget(&mut revision, &doomed);

    slots.extend(gone.iter().filter_map(|assertion| assertion.slot));
    slots.extend(tx.summaries_citing(space.id, &Vec::from_iter(slots.iter().copied()))?);
    let slots = Vec::from_iter(slots);
    let rows = tx.memories_at(space.id, &slots)?;
    let vectors: Vec<_> = rows.iter().filter_map(|row| row.vector_key).collect();
    tx.erase_memories(space.id, &slots)?;
    tx.release_vectors(space.id, &vectors)?;
    tx.log(space, Reason::Forgotten, &slots)?;
    if !gone.is_empty() {
        // A repeat may now open its fact.
        revision.commit(tx, space)?;
    }
    Ok(rows.len() as u64)
}

fn doomed(revision: &Revision, sources: &BTreeSet<Slot>, facts: &[MemoryId]) -> HashSet<MemoryId> {
    let all = &revision.ledger.assertions;
    let drawn = all.iter().filter(|a| a.source_slot().is_some_and(|slot| sources.contains(&slot)));
    let mut doomed: HashSet<_> = drawn.map(|assertion| assertion.id).collect();
    if !facts.is_empty() {
        let beliefs = Beliefs::of(&revision.ledger, LATEST);
        let members =
            facts.iter().filter_map(|&id| beliefs.span(id)).flat_map(|span| &span.members);
        doomed.extend(members.map(|member| member.id).chain(facts.iter().copied()));
        // Copies of the same words that were withdrawn, as by an edit, would keep them on disk.
        let places: HashSet<_> =
            (all.iter().filter(|a| a.act == Act::Holds && facts.contains(&a.id)))
                .map(|fact| revision.lanes.place(&fact.terms))
                .collect();
        let is_copy = |a: &Assertion| {
            !a.stands_at(LATEST) && places.contains(&revision.lanes.place(&a.terms))
        };
        doomed.extend(all.iter().filter(|a| is_copy(a)).map(|a| a.id));
    }
    // An assertion comes after those that it depends on, so one pass is enough.
    for assertion in all {
        let is_doomed = |id: Option<MemoryId>| id.is_some_and(|id| doomed.contains(&id));
        let is_needed =
            || assertion.act == Act::Ends && heir(revision, assertion, &doomed).is_some();
        if is_doomed(assertion.cause.or(assertion.merges))
            || is_doomed(assertion.target) && !is_needed()
        {
            doomed.insert(assertion.id);
        }
    }
    doomed
}

/// An assertion that stays, and says what an ending ends in words of its own.
fn heir(revision: &Revision, ending: &Assertion, doomed: &HashSet<MemoryId>) -> Option<MemoryId> {
    let place = revision.lanes.place(&ending.terms);
    let stays =
        |a: &Assertion| a.act == Act::Holds && a.target.is_none() && !doomed.contains(&a.id);
    let mut all = revision.ledger.assertions.iter();
    all.find(|a| stays(a) && revision.lanes.place(&a.terms) == place).map(|heir| heir.id)
}

/// An ending whose fact lives on through another source takes that source's words.
fn retarget(revision: &mut Revision, doomed: &HashSet<MemoryId>) {
    let orphans =
        revision.ledger.assertions.iter().filter(|a| a.target.is_some_and(|t| doomed.contains(&t)));
    for ending in orphans.cloned().collect::<Vec<_>>() {
        let heir =
            heir(revision, &ending, doomed).and_then(|id| revision.ledger.assertion(id)).cloned();
        let Some(heir) = heir else { continue };
        revision.amend(ending.id, |ending| {
            (ending.target, ending.note) = (Some(heir.id), None);
            ending.terms.text.clone_from(&heir.terms.text);
        });
    }
}

/// A name that no assertion has any more goes from the merges and the types too.
fn erase_names<'a>(
    tx: &mut Tx,
    space: &SpaceRow,
    revision: &mut Revision,
    gone: impl Iterator<Item = &'a Assertion>,
) -> Result<()> {
    let ledger = &mut revision.ledger;
    let left: HashSet<Key> =
        ledger.assertions.iter().flat_map(|a| a.terms.names()).map(|n| n.key).collect();
    let mut names: HashSet<Key> = gone.flat_map(|a| a.terms.names()).map(|name| name.key).collect();
    names.retain(|name| !left.contains(name));
    let merges = ledger
        .merges
        .extract_if(.., |m| names.contains(&m.alias.key) || names.contains(&m.entity.key));
    tx.erase_merges(space.id, &merges.map(|merge| merge.number).collect::<Vec<_>>())?;
    tx.erase_entity_types(space.id, &Vec::from_iter(names))
}
