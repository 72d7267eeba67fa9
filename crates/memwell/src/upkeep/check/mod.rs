//! Tests a store against what always holds.

mod derived;

use std::collections::{HashMap, HashSet};

use crate::engine::embed::{TokenSpace, embedded_text, vector_key};
use crate::index::FORMAT;
use crate::recall::snapshot::packing;
use crate::store::{MemoryRow, Part, SpaceRow, Tx, VectorKey};
use crate::types::{Slot, SpaceId, segments_before};
use crate::unit_of_work::embedding_task;
use crate::{ChangeAction, Checked, Memwell, Result, pages};

const MAX_PROBLEMS_PER_SPACE: usize = 50;
const REINDEX: &str = "a reindex repairs that";

/// What is wrong with a space.
#[derive(Default)]
pub(crate) struct Problems {
    /// Values that have changed since they were written, and what no longer agrees with them.
    pub(crate) damage: Vec<String>,
    /// Rows that are missing, left over, or against the rules.
    pub(crate) faults: Vec<String>,
}

impl Memwell {
    /// Tests that the whole store is consistent. It changes nothing.
    pub fn check(&self) -> Result<Checked> {
        let engine = self.engine.stores_owner_only("check the store")?;
        let store = &engine.store;
        // What can't be read is a finding, not a reason to stop.
        let as_problem = |error: crate::Error| vec![error.to_string()];
        let mut problems = store.read(|tx| tx.integrity_problems()).unwrap_or_else(as_problem);
        let spaces = store.read(|tx| tx.spaces()).map_err(|e| problems.extend(as_problem(e)));
        let mut models = HashSet::new();
        for SpaceRow { id, name, model, .. } in spaces.unwrap_or_default() {
            if models.insert(model.tag.clone()) {
                problems.extend(engine.models.damaged_files(&model));
            }
            let mut found = Problems::default();
            let outcome = store.read(|tx| check_space(tx, id, &mut found));
            let mut found = [found.damage, found.faults].concat();
            found.extend(outcome.err().map(|error| error.to_string()));
            if found.len() > MAX_PROBLEMS_PER_SPACE {
                let more = found.split_off(MAX_PROBLEMS_PER_SPACE).len();
                found.push(format!("{more} more problems"));
            }
            problems.extend(found.iter().map(|problem| format!("space `{name}`: {problem}")));
        }
        Ok(Checked { ok: problems.is_empty(), problems })
    }
}

/// Adds to `problems` as it goes, so that they are known even if a later read fails.
pub(crate) fn check_space(tx: &mut Tx, id: SpaceId, problems: &mut Problems) -> Result<()> {
    let Some(space) = tx.space(id)? else { return Ok(()) };
    problems.damage.extend(tx.damaged_rows(id)?);
    let mut expected = check_log(tx, &space, &mut problems.faults)?;
    let jobs = tx.embedding_jobs(id)?;
    let queued: HashSet<_> =
        jobs.iter().flat_map(|job| job.slots().map(|slot| (slot, job.task))).collect();
    let mut versions: HashMap<Slot, u32> = tx.count_versions(id)?.into_iter().collect();

    let beyond = space.next_slot..Slot::MAX;
    let within = segments_before(space.next_slot).map(|(_, s)| s.start..s.end.min(beyond.start));
    for slots in within.chain([beyond.clone()]) {
        let rows = tx.memories_in(id, slots)?;
        let damaged = damaged_vectors(tx, &space, &rows)?;
        for MemoryRow { slot, vector_key, memory, .. } in &rows {
            let Problems { damage, faults } = problems;
            let about = |problem: &str| format!("{} {problem}", memory.id);
            let mut report = |problem: &str| faults.push(about(problem));
            if !expected.remove(slot) {
                report("is not in the change log, or was forgotten");
            }
            if let Some((kind, name)) = memory.page() {
                let found = pages::PageState::named(tx, id, kind, name)?;
                let page = found.live().map(|row| (row.slot, row.page.version, &row.page.text));
                if page != Some((Some(*slot), memory.version, &memory.text)) {
                    damage.push(about(&format!("differs from the {kind} that it stands for")));
                }
            } else if versions.remove(slot).unwrap_or(0) + 1 != memory.version {
                report("has the wrong number of earlier versions");
            }
            let wants_vectors = embedded_text(memory, &space.model).is_some();
            match vector_key {
                Some(key) if damaged.contains(key) => {
                    let problem = format!("has missing, damaged or outdated vectors; {REINDEX}");
                    damage.push(about(&problem));
                }
                None if wants_vectors && !queued.contains(&(*slot, embedding_task(memory))) => {
                    report(&format!("has neither vectors nor a job; {REINDEX}"));
                }
                _ => {}
            }
        }
    }
    let (broken_pages, lost_sources) = tx.count_page_faults(id)?;
    for (count, what) in [
        (broken_pages as usize, "pages have a gap in their history".into()),
        (lost_sources as usize, "sources of generated pages are gone".into()),
        (tx.count_threadless(id)? as usize, "parts of checkpoints belong to no session".into()),
        (expected.len(), "memories that were stored are missing".into()),
        (versions.len(), "memories that are gone still have earlier versions".into()),
        (tx.unused_vectors(id)?.len(), format!("vectors belong to no memory; {REINDEX}")),
    ] {
        problems.faults.extend((count > 0).then(|| format!("{count} {what}")));
    }
    check_segments(tx, &space, &mut problems.damage)?;
    derived::check(tx, id, problems)
}

/// Returns the slots that should hold a memory.
fn check_log(tx: &mut Tx, space: &SpaceRow, problems: &mut Vec<String>) -> Result<HashSet<Slot>> {
    let changes = tx.changes_after(space.id, 0)?;
    if !changes.iter().map(|change| change.number).eq(1..=space.last_change) {
        problems.push(format!("the change log doesn't run from 1 to {}", space.last_change));
    }
    let mut expected = HashSet::new();
    for change in changes {
        let slots = change.slots.into_iter().flat_map(|s| s.take_while(|&s| s < space.next_slot));
        match change.action {
            ChangeAction::Stored | ChangeAction::Asserted => expected.extend(slots),
            ChangeAction::Forgotten => slots.for_each(|slot| _ = expected.remove(&slot)),
            _ => {}
        }
    }
    Ok(expected)
}

fn check_segments(tx: &mut Tx, space: &SpaceRow, problems: &mut Vec<String>) -> Result<()> {
    for part in Part::ALL {
        for number in tx.segment_numbers(space.id, part, FORMAT)? {
            if tx.segment(space.id, number, part)? != Some(packing::build(tx, space, number, part)?)
            {
                problems.push(format!("segment {number} differs from its memories; {REINDEX}"));
            }
        }
    }
    Ok(())
}

/// The keys of those rows' vectors that are missing, malformed or made from another text.
pub(crate) fn damaged_vectors(
    tx: &mut Tx,
    space: &SpaceRow,
    rows: &[MemoryRow],
) -> Result<Vec<VectorKey>> {
    let keys: Vec<_> = rows.iter().filter_map(|row| row.vector_key).collect();
    let dimensions = space.token_center.as_deref().map_or(0, TokenSpace::dimensions);
    let sound: HashSet<_> = (tx.cached_vectors(space, &keys)?.into_iter())
        .filter_map(|(key, vectors)| vectors.is_well_formed(dimensions).then_some(key))
        .collect();
    let damaged = |row: &MemoryRow| {
        let expected = || embedded_text(&row.memory, &space.model).map(vector_key);
        row.vector_key.filter(|key| !sound.contains(key) || Some(*key) != expected())
    };
    Ok(rows.iter().filter_map(damaged).collect())
}
