//! Record: store the rows that are new, and say what has become of each.

use foldhash::HashMap;

use super::relayed::key_of_note;
use crate::engine::Engine;
use crate::ledger::sourced_facts;
use crate::store::{KnownRef, NewRow, SpaceRow, Tx};
use crate::types::error::quoted;
use crate::unit_of_work::{UnitOfWork, is_blocked};
use crate::{Error, ErrorDetail, ErrorKind, Event, Memory, MemoryId, Remembered, Result, Status};

/// Stores the rows that are neither known by their refs nor blocked.
pub(super) fn store_unknown(
    work: &mut UnitOfWork,
    rows: &mut [NewRow],
) -> Result<Vec<Result<Remembered>>> {
    let IngestPlan { mut outcomes, fresh, blocked, stored_in } = sort(work.tx, work.space, rows)?;
    work.repeated_changes.extend(stored_in);
    work.log_blocked(&blocked)?;
    if fresh.is_empty() {
        return Ok(outcomes);
    }
    let slots = work.insert(&fresh)?;
    let mut facts = HashMap::from_iter(sourced_facts::state(work, slots.zip(fresh))?);
    for outcome in outcomes.iter_mut().flatten() {
        outcome.facts.extend(outcome.id.and_then(|id| facts.remove(&id)));
    }
    Ok(outcomes)
}

/// What would become of some rows.
pub(super) struct IngestPlan<'r> {
    pub(super) outcomes: Vec<Result<Remembered>>,
    fresh: Vec<&'r NewRow>,
    blocked: Vec<&'r Memory>,
    /// The changes that stored those which are known.
    stored_in: Vec<i64>,
}

pub(super) fn sort<'r>(
    tx: &mut Tx,
    space: &SpaceRow,
    rows: &'r [NewRow],
) -> Result<IngestPlan<'r>> {
    let words_of = |NewRow { memory, is_relayed, .. }: &NewRow| {
        (*is_relayed && memory.kind.is_note()).then(|| key_of_note(space, &memory.text))
    };
    let keys: Vec<_> = rows.iter().flat_map(|row| [row.ref_key, words_of(row)]).flatten().collect();
    let mut known = tx.known_refs(space.id, &keys)?;
    let stored_in = known.values().filter_map(|known| known.created_in()).collect();
    let mut fresh = Vec::with_capacity(rows.len());
    let mut blocked = Vec::new();
    let outcome = |row: &'r NewRow| {
        let NewRow { memory, ref_key, content_key, .. } = row;
        match [*ref_key, words_of(row)].iter().flatten().find_map(|key| known.get(key)) {
            Some(known) => outcome_of_known(row, *known),
            None if row.is_forgotten => outcome_of_known(row, KnownRef::Forgotten),
            None if is_blocked(memory) => {
                blocked.push(memory);
                Ok(Remembered::of(memory))
            }
            None => {
                let stored = KnownRef::Stored {
                    id: memory.id,
                    content_key: *content_key,
                    held: memory.held,
                    created_in: space.next_change(),
                    is_anothers: false,
                };
                known.extend(ref_key.map(|key| (key, stored)));
                fresh.push(row);
                Ok(Remembered::of(memory))
            }
        }
    };
    let outcomes = rows.iter().map(outcome).collect();
    Ok(IngestPlan { outcomes, fresh, blocked, stored_in })
}

pub(super) fn outcome_of_known(row: &NewRow, known: KnownRef) -> Result<Remembered> {
    match known {
        KnownRef::Forgotten => Ok(Remembered::plain(None, Status::Blocked)),
        // Another writer has relayed the same.
        KnownRef::Stored { is_anothers: true, .. } if row.is_relayed => {
            Ok(Remembered::plain(None, Status::Duplicate))
        }
        KnownRef::Stored { is_anothers: true, .. } => Err(conflict(&row.memory, None)),
        KnownRef::Stored { id, content_key, held, .. } if content_key == row.content_key => {
            Ok(Remembered { held, ..Remembered::plain(Some(id), Status::Duplicate) })
        }
        KnownRef::Stored { id, .. } => Err(conflict(&row.memory, Some(id))),
    }
}

/// For one of many, which has no reply of its own.
pub(crate) fn report_findings(engine: &Engine, outcome: Remembered) {
    if !outcome.findings.is_empty() {
        engine.notify(Event::Guarded { id: outcome.id, findings: outcome.findings });
    }
}

/// Without an id where another writer's pending memory has the ref.
fn conflict(memory: &Memory, stored: Option<MemoryId>) -> Error {
    let reference = quoted(memory.reference.as_deref().unwrap_or(""));
    let source = quoted(&memory.source);
    let cause = |state| {
        let message = format!("the ref {reference} of the source {source} is {state}");
        Error::new(ErrorKind::Conflict, message)
    };
    match stored {
        Some(id) => cause("stored with other content")
            .with_hint("use another ref or source, or edit that memory")
            .with_detail(ErrorDetail::RefTaken { id }),
        None => cause("another writer's").with_hint("use another ref or source"),
    }
}
