//! Rolling back the import of a document's new version brings back the version before it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Matcher;
use super::undone::{Change, Undone};
use crate::ledger::carry_over::{carry_over, origin_of};
use crate::store::{Digest, Logged, MemoryRow};
use crate::types::Slot;
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::holding::{bring_back, slots_of, take_out};
use crate::upkeep::resummarising::queue_documents;
use crate::{Cause, ChangeAction, Hold, Result};

/// Call it before the imports' own passages are held. `log` is the whole log.
pub(super) fn undo_imports(
    work: &mut UnitOfWork,
    matcher: &Matcher,
    log: &[Logged],
) -> Result<Vec<Undone>> {
    let is_theirs = |change: &Logged| matcher.has_act(&change.writer, change.at);
    let imports: Vec<_> = log.iter().filter(|change| is_import(change)).collect();
    let swaps = imports.iter().filter(|c| c.action != ChangeAction::Stored && is_theirs(c));
    let swapped: Vec<_> = swaps.flat_map(|change| change.each_slot()).collect();
    let rows = work.tx.memories_at(work.space.id, &swapped)?;
    let mut documents = BTreeMap::new();
    for key in rows.iter().filter_map(|row| row.document_key).collect::<HashSet<Digest>>() {
        let mut passages = work.tx.passages_of(work.space.id, &key)?;
        passages.sort_by_key(|row| row.slot);
        if passages.iter().any(|row| matcher.has_place_of(&row.memory)) {
            documents.insert(key, passages);
        }
    }
    let document_of: HashMap<Slot, Digest> = (documents.values().flatten())
        .filter_map(|row| Some((row.slot, row.document_key?)))
        .collect();

    // What first happened to each passage in the imports that nobody else's has followed.
    let mut first_changes = HashMap::<Digest, BTreeMap<Slot, &Logged>>::default();
    for change in imports {
        for slot in change.each_slot() {
            let Some(key) = document_of.get(&slot) else { continue };
            if is_theirs(change) {
                first_changes.entry(*key).or_default().entry(slot).or_insert(change);
            } else {
                first_changes.remove(key);
            }
        }
    }

    let mut undone = Vec::new();
    for (key, mut passages) in documents {
        let Some(first) = first_changes.get(&key) else { continue };
        let had =
            |row: &MemoryRow, action| first.get(&row.slot).is_some_and(|c| c.action == action);
        let is_new = |row: &MemoryRow| matcher.has_memory(&row.memory);
        let origin = passages.iter().rfind(|row| matcher.has_place_of(&row.memory));
        let origin = origin.map(|row| row.memory.clone());
        let coming = passages.extract_if(.., |row| {
            row.memory.held == Some(Hold::Replaced)
                && had(row, ChangeAction::Replaced)
                && !is_new(row)
        });
        let mut coming: Vec<_> = coming.collect();
        passages.retain(|row| row.memory.held.is_none());
        let going =
            passages.extract_if(.., |row| had(row, ChangeAction::Reinstated) && !is_new(row));
        let mut going: Vec<_> = going.collect();
        let Some(import) = coming.iter().chain(&going).find_map(|row| first.get(&row.slot)) else {
            continue;
        };

        bring_back(work, &mut coming, ChangeAction::Reinstated)?;
        let leaving = passages.iter().filter(|row| is_new(row)).chain(&going);
        carry_facts(work, leaving.collect(), &coming)?;
        take_out(work, &mut going, Hold::Replaced)?;
        let change = Change::Import {
            replaced: slots_of(&coming),
            reinstated: slots_of(&going),
            rolled_back_in: work.space.last_change,
        };
        undone
            .extend(origin.map(|memory| Undone::with(&memory, change).written_by(&import.writer)));
    }
    Ok(undone)
}

/// Replaces and reinstates the passages again, unless the document has been imported since.
/// Says whether it hasn't.
pub(super) fn redo(
    work: &mut UnitOfWork,
    replaced: &[Slot],
    reinstated: &[Slot],
    rolled_back_in: i64,
) -> Result<bool> {
    let rows = work.tx.memories_at(work.space.id, &[replaced, reinstated].concat())?;
    let Some(key) = rows.iter().find_map(|row| row.document_key) else { return Ok(true) };
    let slots: HashSet<_> =
        slots_of(&work.tx.passages_of(work.space.id, &key)?).into_iter().collect();
    let touches = |change: &Logged| change.each_slot().any(|slot| slots.contains(&slot));
    let later = work.tx.changes_after(work.space.id, rolled_back_in)?;
    if later.iter().any(|c| is_import(c) && touches(c)) {
        return Ok(false);
    }
    let mut coming = work.tx.memories_at(work.space.id, reinstated)?;
    coming.retain(|row| row.memory.held == Some(Hold::Replaced));
    bring_back(work, &mut coming, ChangeAction::Reinstated)?;

    let mut staying = work.tx.passages_of(work.space.id, &key)?;
    staying.retain(|row| row.memory.held.is_none());
    let mut going: Vec<_> =
        staying.extract_if(.., |row| replaced.binary_search(&row.slot).is_ok()).collect();
    going.sort_by_key(|row| row.slot);
    carry_facts(work, going.iter().collect(), &staying)?;
    take_out(work, &mut going, Hold::Replaced)?;
    queue_documents(work, [key].into_iter()).map(|()| true)
}

fn is_import(change: &Logged) -> bool {
    use ChangeAction::{Reinstated, Replaced, Stored};
    matches!(change.action, Stored | Replaced | Reinstated)
        && !matches!(change.cause, Cause::Rollback | Cause::Review)
}

/// A sentence that both versions have keeps its facts, unless they differ in trust or author.
fn carry_facts(work: &mut UnitOfWork, mut from: Vec<&MemoryRow>, to: &[MemoryRow]) -> Result<()> {
    from.retain(|old| to.iter().all(|new| origin_of(&new.memory) == origin_of(&old.memory)));
    let to: Vec<_> = to.iter().map(|row| (row.slot, &row.memory)).collect();
    carry_over(work, &from, &to)
}
