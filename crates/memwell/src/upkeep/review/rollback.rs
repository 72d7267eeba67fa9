//! Undoing what came from one source, writer or session. Its memories go into the quarantine, and
//! so does a note for each other change, so that releasing them undoes the rollback.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::page_versions::{self, undo_versions};
use super::undone::{Change, Undone};
use super::{Matcher, documents, revert};
use crate::ledger::{self, Beliefs, Extent, LATEST, Lane, Moment, Revision};
use crate::store::{Logged, MemoryRow, SpaceRow, Tx};
use crate::types::{DEFAULT_SOURCE, NameKey, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::erasure::erase;
use crate::upkeep::holding::{slots_of, take_out};
use crate::upkeep::resummarising;
use crate::{
    Cause, ChangeAction, Error, Grounds, Hold, Origin, Result, RollbackRequest, RolledBack, Space,
    Timestamp, Writer,
};

const EXAMPLES: usize = 20;

impl Space {
    /// Undoes what came from a source, a writer or a session, with the facts drawn from it.
    pub fn rollback(&self, request: &RollbackRequest) -> Result<RolledBack> {
        let engine = &self.as_owner(Cause::Rollback, "roll back")?;
        let Origin { source, writer, session, .. } = &request.origin;
        if source.is_none() && writer.is_none() && session.is_none() {
            return Err(Error::invalid("the rollback doesn't say whose changes to undo")
                .with_hint("name a source, a writer or a session"));
        }
        let Some(space) = engine.existing_space(&self.name)? else {
            return Ok(RolledBack::default());
        };
        let matcher = &Matcher::new(&request.origin, &space)?;
        engine.write_or_dry_run(space.id, request.dry_run, |work| {
            let believed = current_facts(work.tx, work.space)?;
            let log = work.tx.changes_after(work.space.id, 0)?;
            let mut done = RolledBack::default();
            let mut undone = restore_hidden(work, matcher, &log, &mut done)?;
            undone.extend(withdraw_stated_facts(work, matcher)?);
            undone.extend(documents::undo_imports(work, matcher, &log)?);
            // Edits have a writer, but no source or session of their own.
            let has_edits = matcher.has_place("", None);
            if has_edits {
                let is_theirs =
                    |writer: &Writer, at: Timestamp| matcher.has_act(writer, at.unix_micros());
                undone.extend(undo_versions(work, is_theirs, &mut done)?);
            }
            undone.extend(hold_memories(work, matcher, &mut done)?);
            if has_edits {
                undone.extend(undo_edits(work, matcher, &log, &mut done)?);
            }
            // The last to be undone is the first to be made again.
            undone.into_iter().rev().try_for_each(|change| change.keep(work))?;
            let now = current_facts(work.tx, work.space)?;
            done.facts_undone = missing(&believed, &now);
            done.facts_reopened = missing(&now, &believed);
            Ok(done)
        })
    }
}

/// Each sentence, by what it says.
type Believed = HashMap<(Lane, Option<NameKey>), String>;

fn current_facts(tx: &mut Tx, space: &SpaceRow) -> Result<Believed> {
    let beliefs = Beliefs::of(&ledger::read(tx, space.id, Extent::All)?, LATEST);
    let now = Moment::at(space.now());
    let spans = beliefs.spans().filter(|span| beliefs.shows(span, now));
    Ok(spans.map(|span| ((span.lane, span.value), span.opener().terms.text.clone())).collect())
}

fn missing(all: &Believed, others: &Believed) -> Vec<String> {
    let texts =
        all.iter().filter(|(place, _)| !others.contains_key(place)).map(|(_, text)| text.clone());
    Vec::from_iter(BTreeSet::from_iter(texts))
}

/// Returns the changes to the pages that were generated from them.
fn hold_memories(
    work: &mut UnitOfWork,
    matcher: &Matcher,
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    let mut rows = work.tx.memories_where(work.space, |_, MemoryRow { memory, .. }| {
        Ok(!memory.is_copy() && !memory.is_quarantined() && matcher.has_memory(memory))
    })?;
    // One that the writer gave can't wait without its turns, which take its place again.
    let summaries: Vec<_> = rows.extract_if(.., |row| row.memory.kind.is_summary()).collect();
    erase(work, &slots_of(&summaries), &[])?;
    take_out(work, &mut rows, Hold::RolledBack)?;
    let documents = rows.iter().filter_map(|row| row.document_key);
    resummarising::queue_documents(work, documents)?;
    let undone = page_versions::roll_back_generated(work, &rows, done)?;
    done.memories = rows.len() as u64;
    done.examples = rows.into_iter().take(EXAMPLES).map(|row| row.memory).collect();
    Ok(undone)
}

/// Statements, corrections and endings. They stay in the history, as withdrawn.
fn withdraw_stated_facts(work: &mut UnitOfWork, matcher: &Matcher) -> Result<Vec<Undone>> {
    if !matcher.has_place(DEFAULT_SOURCE, None) {
        return Ok(Vec::new());
    }
    let mut revision = Revision::open(work, Extent::All)?;
    let all = revision.ledger.assertions.iter();
    // A correction of the dates keeps its evidence. It is known by when it withdrew the old one.
    let corrections =
        all.clone().filter_map(|a| a.withdrawal.filter(|w| w.grounds == Grounds::Corrected));
    let corrections: BTreeSet<_> =
        corrections.map(|withdrawal| withdrawal.at.unix_micros()).collect();
    let stated = all.filter(|assertion| {
        let at = assertion.recorded_at.unix_micros();
        (assertion.evidence.is_none() || corrections.contains(&at))
            && matcher.has_act(&assertion.writer, at)
    });
    let ids: Vec<_> = stated.map(|assertion| assertion.id).collect();
    let copies = revision.take_back(&ids, Grounds::RolledBack)?;
    if copies.is_empty() {
        return Ok(Vec::new());
    }

    // What was recorded at one instant is one change, with the endings that were made for it.
    let now = revision.now.unix_micros();
    let withdrawn = revision.ledger.assertions.iter();
    let withdrawn = withdrawn.filter(|a| a.withdrawal.is_some_and(|w| w.at.unix_micros() == now));
    let mut instants = HashMap::default();
    let mut changes = BTreeMap::<i64, Vec<_>>::new();
    for assertion in withdrawn {
        let of_cause = assertion.cause.and_then(|cause| instants.get(&cause)).copied();
        let instant = of_cause.unwrap_or(assertion.recorded_at.unix_micros());
        instants.insert(assertion.id, instant);
        changes.entry(instant).or_default().push(assertion);
    }
    let mut undone = Vec::new();
    for assertions in changes.into_values().rev() {
        let withdrawn: Vec<_> = assertions.iter().map(|assertion| assertion.id).collect();
        let reasserted =
            withdrawn.iter().filter_map(|id| copies.get(id)).flatten().copied().collect();
        undone.push(Undone::by(&assertions[0].writer, Change::Fact { withdrawn, reasserted }));
    }
    revision.commit(work).map(|()| undone)
}

/// How a memory's latest versions came about.
#[derive(Default)]
struct Edits<'a> {
    /// How many of the last versions are to go.
    unwanted: usize,
    /// The same before the last rollback.
    before_rollback: usize,
    editor: Option<&'a Writer>,
}

/// Each memory whose last versions are the writer's gets the text that it had before them.
fn undo_edits(
    work: &mut UnitOfWork,
    matcher: &Matcher,
    log: &[Logged],
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    let mut overwritten = BTreeSet::new();
    let mut memories = BTreeMap::<Slot, Edits>::new();
    for change in log.iter().filter(|change| change.action == ChangeAction::Edited) {
        for slot in change.each_slot() {
            let edits = memories.entry(slot).or_default();
            match change.cause {
                Cause::Edit if matcher.has_act(&change.writer, change.at) => {
                    edits.unwanted += 1;
                    edits.editor = Some(&change.writer);
                }
                // A rollback's own edits are nobody's to roll back, or a second would undo the first.
                Cause::Rollback => edits.before_rollback = std::mem::take(&mut edits.unwanted),
                // The rollback was undone, so its version and this one go too.
                Cause::Review if edits.before_rollback > 0 => {
                    edits.unwanted = edits.before_rollback + 2;
                }
                cause => {
                    overwritten
                        .extend((edits.unwanted > 0 && cause == Cause::Edit).then_some(slot));
                    *edits = Edits::default();
                }
            }
        }
    }
    let mut undone = Vec::new();
    for (slot, edits) in memories.into_iter().filter(|(_, edits)| edits.unwanted > 0) {
        let row = work.tx.memories_at(work.space.id, &[slot])?.pop();
        let row = row.filter(|row| !row.memory.is_quarantined());
        let earlier =
            work.tx.earlier_versions(work.space.id, slot)?.into_iter().nth_back(edits.unwanted - 1);
        let (Some(row), Some(old), Some(editor)) = (row, earlier, edits.editor) else { continue };
        let change = Change::Edit { memory: row.memory.id, version: row.memory.version };
        undone.push(Undone::by(editor, change));
        revert(work, row, old)?;
        done.edits_undone += 1;
    }
    let overwritten = work.tx.memories_at(work.space.id, &Vec::from_iter(overwritten))?;
    done.memories_to_check = overwritten.iter().map(|row| row.memory.id).collect();
    Ok(undone)
}

/// What the writer has hidden or archived, unless somebody else has moved it since.
fn restore_hidden(
    work: &mut UnitOfWork,
    matcher: &Matcher,
    log: &[Logged],
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    use ChangeAction::{Archived, Hidden, Restored};
    if !matcher.has_place("", None) {
        return Ok(Vec::new());
    }
    // Each slot with the place in the log of the change that moved it.
    let mut moved = BTreeMap::new();
    for (place, change) in log.iter().enumerate() {
        let is_theirs = change.action != Restored && matcher.has_act(&change.writer, change.at);
        let moves = matches!(change.action, Archived | Hidden | Restored);
        for slot in change.each_slot().filter(|_| moves) {
            _ = if is_theirs { moved.insert(slot, place) } else { moved.remove(&slot) };
        }
    }
    // A profile is only ever brought back by a dream.
    let summaries = work.tx.summaries(work.space.id)?;
    for summary in summaries.iter().filter(|row| row.purpose == crate::policy::Purpose::Profile) {
        moved.remove(&summary.slot);
    }
    let restored = work.tx.restore(work.space.id, &Vec::from_iter(moved.keys().copied()))?;
    work.log_any(Restored, &restored)?;
    done.restored = restored.len() as u64;

    let mut changes = BTreeMap::<usize, Vec<Slot>>::new();
    for slot in restored {
        if let Some(&place) = moved.get(&slot) {
            changes.entry(place).or_default().push(slot);
        }
    }
    let undone = changes.into_iter().map(|(place, slots)| match &log[place] {
        Logged { action: Hidden, writer, .. } => Undone::by(writer, Change::Hiding { slots }),
        Logged { writer, .. } => Undone::by(writer, Change::Archiving { slots }),
    });
    Ok(undone.collect())
}
