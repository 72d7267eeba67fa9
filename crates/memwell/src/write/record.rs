//! Record: commit admitted memories together with their jobs.

use foldhash::HashMap;

use super::relayed::key_of_note;
use super::{embed, extract, sourced_facts};
use crate::embed::readable_share;
use crate::engine::Engine;
use crate::error::quoted;
use crate::model::Slot;
use crate::policy::MemoryPolicy;
use crate::store::{KnownRef, NewRow, SpaceRow, Tx};
use crate::{
    ChangeAction, Detector, Error, ErrorKind, Event, GuardAction, Kind, Memory, MemoryId, Options,
    Remembered, Result, Status,
};

/// What has become of some rows.
pub(crate) struct Recorded {
    pub(super) outcomes: Vec<Result<Remembered>>,
    /// The changes that hold them.
    pub(super) changes: Vec<i64>,
    /// They have the first text that the space's model can't read.
    pub(super) has_unreadable_script: bool,
}

/// Stores the rows that are neither known by their refs nor blocked.
pub(super) fn insert_unknown(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    rows: &[NewRow],
) -> Result<Recorded> {
    let Sorted { mut outcomes, fresh, blocked, stored_in } = sort(tx, space, rows)?;
    log_blocked(tx, space, &blocked)?;
    let first = space.next_slot;
    let has_unreadable_script = !fresh.is_empty() && insert(tx, space, &*options.policy, &fresh)?;
    let mut facts =
        HashMap::from_iter(sourced_facts::state(tx, space, options, (first..).zip(fresh))?);
    for outcome in outcomes.iter_mut().flatten() {
        outcome.facts.extend(outcome.id.and_then(|id| facts.remove(&id)));
    }
    Ok(Recorded { outcomes, changes: stored_in, has_unreadable_script })
}

/// What would become of some rows.
pub(super) struct Sorted<'r> {
    pub(super) outcomes: Vec<Result<Remembered>>,
    fresh: Vec<&'r NewRow>,
    blocked: Vec<&'r Memory>,
    /// The changes that stored those which are known.
    stored_in: Vec<i64>,
}

pub(super) fn sort<'r>(tx: &mut Tx, space: &SpaceRow, rows: &'r [NewRow]) -> Result<Sorted<'r>> {
    let words_of = |NewRow { memory, is_relayed, .. }: &NewRow| {
        (*is_relayed && memory.kind == Kind::Note).then(|| key_of_note(space, &memory.text))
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
                    created_in: space.last_change + 1,
                    is_anothers: false,
                };
                known.extend(ref_key.map(|key| (key, stored)));
                fresh.push(row);
                Ok(Remembered::of(memory))
            }
        }
    };
    let outcomes = rows.iter().map(outcome).collect();
    Ok(Sorted { outcomes, fresh, blocked, stored_in })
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

pub(super) fn is_blocked(memory: &Memory) -> bool {
    memory.findings.iter().any(|finding| finding.action == GuardAction::Block)
}

pub(super) fn log_blocked(tx: &mut Tx, space: &mut SpaceRow, blocked: &[&Memory]) -> Result<()> {
    if blocked.is_empty() {
        return Ok(());
    }
    let detectors = blocked.iter().flat_map(|memory| detectors(memory, ChangeAction::Blocked));
    tx.log_with(space, ChangeAction::Blocked, &[], detectors)
}

/// Stores the rows with their jobs. Says whether they hold the first text that the model can't read.
pub(crate) fn insert(
    tx: &mut Tx,
    space: &mut SpaceRow,
    policy: &dyn MemoryPolicy,
    rows: &[&NewRow],
) -> Result<bool> {
    let is_unreadable = |row: &&NewRow| readable_share(&row.memory.text, &space.model) < 0.5;
    let is_news =
        space.model.has_vectors() && !space.script_noticed && rows.iter().any(is_unreadable);
    space.script_noticed |= is_news;
    let slots = tx.insert_memories(space, rows)?;
    let memories = slots.clone().zip(rows.iter().map(|row| &row.memory));
    embed::queue(tx, space, memories.clone())?;
    extract::queue(tx, space, policy, memories.clone())?;
    tx.log(space, ChangeAction::Stored, &slots.collect::<Vec<_>>())?;
    log_findings(tx, space, memories).map(|()| is_news)
}

/// Logs what the guard has done to these, whose slots ascend.
pub(crate) fn log_findings<'a>(
    tx: &mut Tx,
    space: &mut SpaceRow,
    memories: impl Iterator<Item = (Slot, &'a Memory)> + Clone,
) -> Result<()> {
    for action in [ChangeAction::Redacted, ChangeAction::Held] {
        let acted_on = memories.clone().filter(|(_, m)| detectors(m, action).next().is_some());
        let slots: Vec<_> = acted_on.clone().map(|(slot, _)| slot).collect();
        if !slots.is_empty() {
            tx.log_with(space, action, &slots, acted_on.flat_map(|(_, m)| detectors(m, action)))?;
        }
    }
    Ok(())
}

fn detectors(memory: &Memory, step: ChangeAction) -> impl Iterator<Item = Detector> {
    let is_of_step = move |action| match step {
        ChangeAction::Redacted => action == GuardAction::Redact,
        _ => action >= GuardAction::Quarantine,
    };
    memory.findings.iter().filter(move |f| is_of_step(f.action)).map(|f| f.detector)
}

/// For one of many, which has no reply of its own.
pub(crate) fn tell_of_findings(engine: &Engine, outcome: Remembered) {
    if !outcome.findings.is_empty() {
        engine.tell(Event::Guarded { id: outcome.id, findings: outcome.findings });
    }
}

pub(crate) fn tell_of_script(engine: &Engine, is_news: bool) {
    if is_news {
        engine.tell(Event::UnreadableScript);
    }
}

/// Without an id where another writer's pending memory has the ref.
fn conflict(memory: &Memory, stored: Option<MemoryId>) -> Error {
    let reference = memory.reference.as_deref().unwrap_or("");
    let source = &memory.source;
    let reference = quoted(reference);
    let source = quoted(source);
    let (state, otherwise) = match stored {
        Some(id) => {
            ("stored with other content", format!(", or change it with `memwell edit {id}`"))
        }
        None => ("another writer's", String::new()),
    };
    Error::new(
        ErrorKind::Conflict,
        format!("the ref {reference} of the source {source} is {state}"),
    )
    .with_hint(format!("use another ref or source{otherwise}"))
}
