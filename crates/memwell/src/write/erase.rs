//! Erasing memories together with everything that was derived from them.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::revision::Revision;
use crate::engine::Engine;
use crate::facts::built_in::USER;
use crate::facts::{Act, Assertion, Beliefs, Key, LATEST, Lane, Lanes, Merge, Name};
use crate::model::Slot;
use crate::store::{Digest, MemoryRow, SpaceRow, Subjects, Tx};
use crate::text::vocabulary;
use crate::{Error, Kind, MemoryId, PageName, Result, pages};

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
pub(crate) fn erase(
    tx: &mut Tx,
    space: &mut SpaceRow,
    slots: &[Slot],
    facts: &[MemoryId],
) -> Result<Erased> {
    uproot(tx, space, (slots, true), facts)
}

/// Erases what rests on the memories at `slots`, which themselves stay.
pub(crate) fn erase_derived(tx: &mut Tx, space: &mut SpaceRow, slots: &[Slot]) -> Result<Erased> {
    uproot(tx, space, (slots, false), &[])
}

/// Removes what has just been erased from this process's index and from the files' bytes. Returns
/// whether the wipe of those bytes is still due, because another process is reading them.
pub(crate) fn erase_copies(engine: &Engine, space: &SpaceRow) -> Result<bool> {
    super::pack(engine, space);
    let erase = || {
        engine.indexes.follow(&engine.store, space)?;
        Ok(!engine.store.wipe_patiently()?)
    };
    erase().map_err(|error: Error| error.with_context("done, but not yet erased everywhere"))
}

fn uproot(
    tx: &mut Tx,
    space: &mut SpaceRow,
    (roots, roots_go): (&[Slot], bool),
    facts: &[MemoryId],
) -> Result<Erased> {
    let mut revision = Revision::open(tx, space.id, Subjects::All)?;
    let mut slots: BTreeSet<Slot> = roots.iter().copied().collect();
    let doomed = doomed(&revision, &slots, facts);
    revision.note_ended();
    let (gone, kept): (Vec<_>, Vec<_>) = std::mem::take(&mut revision.ledger.assertions)
        .into_iter()
        .partition(|a| doomed.contains(&a.id));
    revision.ledger.assertions = kept;
    tx.erase_assertions(space.id, &gone.iter().map(|a| a.number).collect::<Vec<_>>())?;
    let names = erase_names(tx, space, &mut revision, gone.iter().map(AsRef::as_ref))?;
    retarget(&mut revision, &doomed);

    let evidence = gone.iter().filter_map(|assertion| assertion.evidence.as_ref());
    let quotes =
        evidence.filter(|it| slots.contains(&it.slot)).map(|it| it.quote.clone()).collect();
    slots.extend(gone.iter().filter_map(|assertion| assertion.slot));
    slots.extend(tx.summaries_citing(space.id, &Vec::from_iter(slots.iter().copied()))?);
    let all = Vec::from_iter(slots);
    let mut rows = tx.memories_at(space.id, &all)?;
    let documents = rows.iter().filter_map(|row| row.document_key).collect();
    let has_lost_notes = drop_notes(&mut revision, &rows);
    let spared: HashSet<_> = roots.iter().filter(|_| !roots_go).collect();
    rows.retain(|row| !spared.contains(&row.slot));
    let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
    let vectors: Vec<_> = rows.iter().filter_map(|row| row.vector_key).collect();
    tx.erase_memories(space.id, &slots)?;
    tx.release_vectors(space.id, &vectors)?;
    if !slots.is_empty() || !gone.is_empty() {
        tx.log_erasure(space, &rows)?;
    }
    if !gone.is_empty() || has_lost_notes {
        // A repeat may now open its fact.
        revision.commit(tx, space)?;
    }
    let facts = rows.iter().filter(|row| row.memory.kind == Kind::Fact);
    let pages = pages::generated::scrub(
        tx,
        space,
        &all,
        &facts.map(|row| &*row.memory.text).collect::<Vec<_>>(),
    )?;
    Ok(Erased { rows, names, pages, documents, quotes })
}

/// A policy's reason for one fact may speak of anything that it was shown. Says whether any went.
fn drop_notes(revision: &mut Revision, erased: &[MemoryRow]) -> bool {
    let noted = revision.ledger.assertions.iter().filter(|assertion| assertion.note.is_some());
    let mut noted: Vec<_> = noted.cloned().collect();
    if !noted.is_empty() {
        let words: HashSet<_> =
            erased.iter().flat_map(|row| vocabulary(&row.memory.text)).collect();
        noted.retain(|assertion| {
            let own = vocabulary(&assertion.terms.text);
            let note = vocabulary(assertion.note.as_deref().unwrap_or_default());
            note.iter().any(|word| words.contains(word) && !own.contains(word))
        });
    }
    noted.iter().for_each(|assertion| revision.amend(assertion.id, |kept| kept.note = None));
    !noted.is_empty()
}

/// Those that `erase` would take.
pub(crate) fn doomed_assertions(
    tx: &mut Tx,
    space: &SpaceRow,
    slots: &[Slot],
    facts: &[MemoryId],
) -> Result<Vec<Arc<Assertion>>> {
    let revision = Revision::open(tx, space.id, Subjects::All)?;
    let doomed = doomed(&revision, &slots.iter().copied().collect(), facts);
    Ok(revision.ledger.assertions.into_iter().filter(|a| doomed.contains(&a.id)).collect())
}

/// The assertions that go with the memories at `sources`, and with `facts`.
pub(crate) fn doomed(
    revision: &Revision,
    sources: &BTreeSet<Slot>,
    facts: &[MemoryId],
) -> HashSet<MemoryId> {
    let all = &revision.ledger.assertions;
    let drawn = all.iter().filter(|a| a.cited().any(|(slot, _)| sources.contains(&slot)));
    let mut doomed: HashSet<_> = drawn.map(|assertion| assertion.id).collect();
    if !facts.is_empty() {
        let beliefs = Beliefs::of(&revision.ledger, LATEST);
        let members =
            facts.iter().filter_map(|&id| beliefs.span(id)).flat_map(|span| &span.members);
        doomed.extend(members.map(|member| member.id).chain(facts.iter().copied()));
        // Copies of the same words that were withdrawn, as by an edit, would keep them on disk.
        let facts: HashSet<_> = facts.iter().collect();
        let places: HashSet<_> =
            (all.iter().filter(|a| a.act == Act::Holds && facts.contains(&a.id)))
                .map(|fact| revision.lanes.place(&fact.terms))
                .collect();
        let is_copy = |a: &Assertion| {
            !a.stands_at(LATEST) && places.contains(&revision.lanes.place(&a.terms))
        };
        doomed.extend(all.iter().filter(|a| is_copy(a)).map(|a| a.id));
    }
    let heirs = Heirs::new(revision);
    // An assertion comes after those that it depends on, so one pass is enough.
    for assertion in all {
        let is_doomed = |id: Option<MemoryId>| id.is_some_and(|id| doomed.contains(&id));
        let is_needed = || assertion.act == Act::Ends && heirs.of(assertion, &doomed).is_some();
        if is_doomed(assertion.cause.or(assertion.merges))
            || is_doomed(assertion.target) && !is_needed()
        {
            doomed.insert(assertion.id);
        }
    }
    doomed
}

/// The assertions that state something in words of their own, by what they state.
struct Heirs<'a> {
    lanes: &'a Lanes,
    by_place: HashMap<(Lane, Option<Key>), Vec<&'a Assertion>>,
}

impl<'a> Heirs<'a> {
    fn new(revision: &'a Revision) -> Self {
        let Revision { ledger, lanes, .. } = revision;
        let mut by_place = HashMap::<_, Vec<_>>::default();
        if ledger.assertions.iter().any(|assertion| assertion.target.is_some()) {
            for own in
                ledger.assertions.iter().filter(|a| a.act == Act::Holds && a.target.is_none())
            {
                by_place.entry(lanes.place(&own.terms)).or_default().push(&**own);
            }
        }
        Self { lanes, by_place }
    }

    /// An assertion that stays, and says what an ending ends.
    fn of(&self, ending: &Assertion, doomed: &HashSet<MemoryId>) -> Option<&'a Assertion> {
        let stating = self.by_place.get(&self.lanes.place(&ending.terms))?;
        stating.iter().copied().find(|heir| !doomed.contains(&heir.id))
    }
}

/// An ending whose fact lives on through another source takes that source's words.
fn retarget(revision: &mut Revision, doomed: &HashSet<MemoryId>) {
    let heirs = Heirs::new(revision);
    let orphans =
        revision.ledger.assertions.iter().filter(|a| a.target.is_some_and(|t| doomed.contains(&t)));
    let adopted: Vec<_> =
        orphans.filter_map(|ending| Some((ending.id, heirs.of(ending, doomed)?.clone()))).collect();
    for (ending, heir) in adopted {
        revision.amend(ending, |ending| {
            ending.target = Some(heir.id);
            ending.note = None;
            ending.terms.text = heir.terms.text;
        });
    }
}

/// A name that no assertion has any more goes from the merges and the types too. Another name of
/// its entity takes its place, so that the rest stay one. Returns the names that went.
fn erase_names<'a>(
    tx: &mut Tx,
    space: &SpaceRow,
    revision: &mut Revision,
    gone: impl Iterator<Item = &'a Assertion>,
) -> Result<Vec<String>> {
    let ledger = &revision.ledger;
    let merged = &revision.lanes.names;
    let left: HashMap<Key, &Name> = ledger
        .assertions
        .iter()
        .flat_map(|a| a.terms.names())
        .map(|name| (name.key, name))
        .collect();
    let gone = gone.flat_map(|a| a.terms.names()).filter(|name| !left.contains_key(&name.key));
    let spellings: HashMap<Key, String> =
        gone.map(|name| (name.key, name.spelling.clone())).collect();
    let names: HashSet<Key> = spellings.keys().copied().collect();
    let entities: HashSet<Key> = names.iter().map(|&name| merged.entity(name)).collect();

    let mut erased = Vec::new();
    let mut renamed = Vec::new();
    for merge in &ledger.merges {
        let entity = merged.entity(merge.entity.key);
        let in_use =
            merged.aliases(entity).map(|(key, _)| key).filter(|key| left.contains_key(key));
        let heir = left.get(&entity).or_else(|| left.get(&in_use.min()?));
        let is_gone = |name: &Name| names.contains(&name.key);
        let is_touched = is_gone(&merge.alias) || is_gone(&merge.entity);
        match heir.filter(|_| merge.undone_at.is_none()) {
            Some(&heir) if is_touched => {
                let [alias, entity] = [&merge.alias, &merge.entity]
                    .map(|name| if is_gone(name) { heir } else { name }.clone());
                if alias.key != entity.key {
                    renamed.push(Merge { alias, entity, ..*merge });
                }
                erased.push(merge.number);
            }
            None if is_touched || heir.is_none() && entities.contains(&entity) => {
                erased.push(merge.number)
            }
            _ => {}
        }
    }
    tx.erase_merges(space.id, &erased)?;
    renamed.iter().try_for_each(|merge| tx.save_merge(space.id, merge))?;
    revision.ledger.merges = tx.merges(space.id)?;
    tx.erase_entity_types(space.id, &Vec::from_iter(names))?;
    Ok(spellings.into_values().filter(|name| !name.is_empty() && name != USER).collect())
}
