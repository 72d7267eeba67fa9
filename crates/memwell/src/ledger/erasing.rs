//! Which assertions go when memories or facts are erased, and what has to be mended afterwards.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::reading::{self, Extent};
use super::records::Ledger;
use super::revision::Revision;
use super::{Beliefs, LATEST, Lane, Lanes};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::text::vocabulary;
use crate::types::built_in::USER;
use crate::types::{Act, Assertion, Merge, Name, NameKey, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{MemoryId, Result};

/// What has gone from the ledger.
pub(crate) struct ErasedAssertions {
    pub(crate) assertions: Vec<Arc<Assertion>>,
    /// The names that no fact has any more.
    pub(crate) names: Vec<String>,
}

/// Erases `facts`, and what rests on the memories at `sources`. If anything has gone, the caller logs
/// the erasure and commits the revision right after it, which is how the cache learns of it.
pub(crate) fn erase_assertions(
    work: &mut UnitOfWork,
    revision: &mut Revision,
    sources: &BTreeSet<Slot>,
    facts: &[MemoryId],
) -> Result<ErasedAssertions> {
    let doomed = assertions_to_erase(&revision.ledger, sources, facts);
    revision.note_ended();
    let gone: Vec<_> =
        revision.ledger.assertions.extract_if(.., |it| doomed.contains(&it.id)).collect();
    work.tx.erase_assertions(work.space.id, &Vec::from_iter(gone.iter().map(|it| it.number)))?;
    let names = erase_names(work.tx, work.space, revision, gone.iter().map(AsRef::as_ref))?;
    retarget(revision, &doomed);
    Ok(ErasedAssertions { assertions: gone, names })
}

/// A policy's reason for one fact may speak of anything that it was shown. Says whether any went.
pub(crate) fn drop_notes(revision: &mut Revision, erased: &[MemoryRow]) -> bool {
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

/// Those that would go with the memories at `slots`.
pub(crate) fn assertions_erased_with(
    tx: &mut Tx,
    space: &SpaceRow,
    slots: &[Slot],
) -> Result<Vec<Arc<Assertion>>> {
    let ledger = reading::read(tx, space.id, Extent::All)?;
    let doomed = assertions_to_erase(&ledger, &slots.iter().copied().collect(), &[]);
    Ok(ledger.assertions.into_iter().filter(|a| doomed.contains(&a.id)).collect())
}

/// The assertions that go with the memories at `sources`, and with `facts`.
pub(crate) fn assertions_to_erase(
    ledger: &Ledger,
    sources: &BTreeSet<Slot>,
    facts: &[MemoryId],
) -> HashSet<MemoryId> {
    let all = &ledger.assertions;
    let lanes = &ledger.lanes(LATEST);
    let drawn = all.iter().filter(|a| a.cited().any(|(slot, _)| sources.contains(&slot)));
    let mut doomed: HashSet<_> = drawn.map(|assertion| assertion.id).collect();
    if !facts.is_empty() {
        let beliefs = Beliefs::of(ledger, LATEST);
        let members =
            facts.iter().filter_map(|&id| beliefs.span(id)).flat_map(|span| &span.members);
        doomed.extend(members.map(|member| member.id).chain(facts.iter().copied()));
        // Copies of the same words that were withdrawn, as by an edit, would keep them on disk.
        let facts: HashSet<_> = facts.iter().collect();
        let stating = all.iter().filter(|a| a.act == Act::Holds && facts.contains(&a.id));
        let places: HashSet<_> = stating.map(|fact| lanes.place(&fact.terms)).collect();
        let is_copy =
            |a: &Assertion| !a.stands_at(LATEST) && places.contains(&lanes.place(&a.terms));
        doomed.extend(all.iter().filter(|a| is_copy(a)).map(|a| a.id));
    }
    let heirs = Restatements::new(ledger, lanes);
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
struct Restatements<'a> {
    lanes: &'a Lanes,
    by_place: HashMap<(Lane, Option<NameKey>), Vec<&'a Assertion>>,
}

impl<'a> Restatements<'a> {
    fn new(ledger: &'a Ledger, lanes: &'a Lanes) -> Self {
        let mut by_place = HashMap::<_, Vec<_>>::default();
        if ledger.assertions.iter().any(|assertion| assertion.target.is_some()) {
            let holding = ledger.assertions.iter().filter(|a| a.act == Act::Holds);
            for own in holding.filter(|a| a.target.is_none()) {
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
    let heirs = Restatements::new(&revision.ledger, &revision.lanes);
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
    let left = ledger.assertions.iter().flat_map(|a| a.terms.names());
    let left: HashMap<NameKey, &Name> = left.map(|name| (name.key, name)).collect();
    let gone = gone.flat_map(|a| a.terms.names()).filter(|name| !left.contains_key(&name.key));
    let spellings: HashMap<NameKey, String> =
        gone.map(|name| (name.key, name.spelling.clone())).collect();
    let names: HashSet<NameKey> = spellings.keys().copied().collect();
    let entities: HashSet<NameKey> = names.iter().map(|&name| merged.entity(name)).collect();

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
