//! Undoing what came from one source, writer or session. Its memories go into the quarantine, so a
//! mistaken rollback loses nothing that was said.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Matcher, uproot};
use crate::engine::Engine;
use crate::facts::{Beliefs, LATEST, Moment};
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::write::admit::DEFAULT_SOURCE;
use crate::write::{self, Revision, Scope};
use crate::{
    Cause, ChangeAction, Error, Grounds, Hold, Kind, Memory, Options, Origin, Result,
    RollbackRequest, RolledBack, SpaceName, Timestamp, Writer, pages,
};

const EXAMPLES: usize = 20;

pub(crate) fn rollback(
    engine: &Engine,
    name: &SpaceName,
    request: &RollbackRequest,
) -> Result<RolledBack> {
    let Origin { source, writer, session, .. } = &request.origin;
    if source.is_none() && writer.is_none() && session.is_none() {
        return Err(Error::invalid("the rollback doesn't say whose changes to undo")
            .with_hint("name a source, a writer or a session"));
    }
    let Some(before) = engine.find_space(name)? else { return Ok(RolledBack::default()) };
    engine.models.agree_with(&before)?;
    let (options, matcher) = (&engine.options, &Matcher::new(&request.origin, &before)?);
    let (done, after) =
        engine.store.write_or_rehearse(before.id, request.dry_run, |tx, space| {
            let believed = current_facts(tx, space)?;
            let mut done = RolledBack {
                restored: restore_hidden(tx, space, matcher)?,
                ..RolledBack::default()
            };
            hold_memories(tx, space, options, matcher, &mut done)?;
            withdraw_stated_facts(tx, space, matcher)?;
            // Edits have a writer, but no source or session of their own.
            if matcher.has_place("", None) {
                undo_edits(tx, space, options, matcher, &mut done)?;
                let is_theirs =
                    |writer: &Writer, at: Timestamp| matcher.has_act(writer, at.unix_micros());
                pages::undoing::undo_versions(tx, space, is_theirs, &mut done)?;
            }
            let now = current_facts(tx, space)?;
            (done.facts_undone, done.facts_reopened) =
                (missing(&believed, &now), missing(&now, &believed));
            Ok((done, space.clone()))
        })?;
    if !request.dry_run {
        write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    }
    Ok(done)
}

/// Each sentence, by what it says.
type Believed = HashMap<(crate::facts::Lane, Option<crate::facts::Key>), String>;

fn current_facts(tx: &mut Tx, space: &SpaceRow) -> Result<Believed> {
    let (beliefs, now) =
        (Beliefs::of(&tx.ledger(space.id, Subjects::All)?, LATEST), Moment::at(space.now()));
    let spans = beliefs.spans.iter().filter(|span| beliefs.shows(span, now));
    Ok(spans.map(|span| ((span.lane, span.value), span.opener().terms.text.clone())).collect())
}

fn missing(all: &Believed, others: &Believed) -> Vec<String> {
    let texts =
        all.iter().filter(|(place, _)| !others.contains_key(place)).map(|(_, text)| text.clone());
    Vec::from_iter(BTreeSet::from_iter(texts))
}

fn hold_memories(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    matcher: &Matcher,
    done: &mut RolledBack,
) -> Result<()> {
    let mut rows = tx.memories_where(space, |_, MemoryRow { memory, .. }| {
        let is_own = memory.kind != Kind::Fact && pages::page_of(memory).is_none();
        Ok(is_own && !memory.is_quarantined() && matcher.has_memory(memory))
    })?;
    // One that the writer gave can't wait without its turns, which take its place again.
    let summaries: Vec<_> =
        rows.extract_if(.., |row| row.memory.kind == Kind::Summary).map(|row| row.slot).collect();
    if !summaries.is_empty() {
        write::erase(tx, space, &summaries, &[])?;
    }
    if rows.is_empty() {
        return Ok(());
    }
    rows.iter_mut().for_each(|row| row.memory.held = Some(Hold::RolledBack));
    tx.log(space, ChangeAction::Held, &rows.iter().map(|row| row.slot).collect::<Vec<_>>())?;
    uproot(tx, space, options, &mut rows)?;
    done.memories = rows.len() as u64;
    done.examples = rows.into_iter().take(EXAMPLES).map(|row| row.memory).collect();
    Ok(())
}

/// Statements, corrections and endings. They stay in the history, as withdrawn.
fn withdraw_stated_facts(tx: &mut Tx, space: &mut SpaceRow, matcher: &Matcher) -> Result<()> {
    if !matcher.has_place(DEFAULT_SOURCE, None) {
        return Ok(());
    }
    let mut revision = Revision::open(tx, space.id, Subjects::All)?;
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
    if revision.take_back(&ids, Grounds::RolledBack)? { revision.commit(tx, space) } else { Ok(()) }
}

/// Each memory whose last versions are the writer's gets the text that it had before them.
fn undo_edits(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    matcher: &Matcher,
    done: &mut RolledBack,
) -> Result<()> {
    let mut overwritten = BTreeSet::new();
    // A rollback's own edits are nobody's to roll back, or a second one would undo the first.
    let changes = tx.changes_after(space.id, 0)?;
    let edits = changes.iter().filter(|change| change.action == ChangeAction::Edited);
    let mut unwanted = std::collections::BTreeMap::new();
    for change in edits {
        let is_theirs = change.cause == Cause::Edit && matcher.has_act(&change.writer, change.at);
        for slot in change.each_slot() {
            let count = unwanted.entry(slot).or_insert(0);
            overwritten
                .extend((*count > 0 && !is_theirs && change.cause == Cause::Edit).then_some(slot));
            *count = if is_theirs { *count + 1 } else { 0 };
        }
    }
    for (slot, count) in unwanted.into_iter().filter(|(_, count)| *count > 0) {
        let row =
            tx.memories_at(space.id, &[slot])?.pop().filter(|row| !row.memory.is_quarantined());
        let earlier = tx.earlier_versions(space.id, slot)?.into_iter().nth_back(count - 1);
        let Some((row, old)) = row.zip(earlier) else { continue };
        let new = Memory {
            text: old.text,
            tags: old.tags,
            metadata: old.metadata,
            findings: Vec::new(),
            clearance: Default::default(),
            ..row.memory.clone()
        };
        write::replace(tx, space, options, row, new)?;
        done.edits_undone += 1;
    }
    let overwritten = tx.memories_at(space.id, &Vec::from_iter(overwritten))?;
    done.memories_to_check = overwritten.iter().map(|row| row.memory.id).collect();
    Ok(())
}

/// What the writer has hidden or archived, unless somebody else has moved it since.
fn restore_hidden(tx: &mut Tx, space: &mut SpaceRow, matcher: &Matcher) -> Result<u64> {
    use ChangeAction::{Archived, Hidden, Restored};
    if !matcher.has_place("", None) {
        return Ok(0);
    }
    let mut slots = BTreeSet::new();
    for change in tx.changes_after(space.id, 0)? {
        let is_theirs = change.action != Restored && matcher.has_act(&change.writer, change.at);
        for slot in
            change.each_slot().filter(|_| matches!(change.action, Archived | Hidden | Restored))
        {
            _ = if is_theirs { slots.insert(slot) } else { slots.remove(&slot) };
        }
    }
    // A profile is only ever brought back by a dream.
    for summary in
        tx.summaries(space.id)?.iter().filter(|row| row.purpose == crate::policy::Purpose::Profile)
    {
        slots.remove(&summary.slot);
    }
    let restored = tx.restore(space.id, &Vec::from_iter(slots))?;
    if !restored.is_empty() {
        tx.log(space, Restored, &restored)?;
    }
    Ok(restored.len() as u64)
}
