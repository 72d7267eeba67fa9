//! Listing the profile's lines, and pinning, correcting or removing one.

use super::quoted::line_of_clause;
use super::{LABEL, ProfileUpdate, ProfileView};
use crate::engine::Engine;
use crate::ingest::{Arrival, Ingest, admit};
use crate::ledger::{self, LATEST};
use crate::pages::PageState;
use crate::store::{ClauseRow, SpaceRow, Tx};
use crate::types::clause::is_repeat;
use crate::types::clause::{ClauseAct, Gist, Mark, key_of_words};
use crate::types::{Author, may_close};
use crate::unit_of_work::{UnitOfWork, is_blocked, screening};
use crate::{
    Cause, ChangeAction, CorrectRequest, Error, ErrorKind, Grounds, Memory, MemoryId, NewMemory,
    PageKind, Profile, ProfileChange, Result, Space, Trust, UndoRequest,
};

const LONGEST_CORRECTION: usize = 400;

impl Space {
    /// What people have said of themselves and what still holds, each line with its source.
    /// It is empty in a space whose model has no reader.
    pub fn profile(&self) -> Result<Profile> {
        let engine = &self.engine;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Profile::default()) };
        let beliefs = ledger::beliefs_if_cached(engine, &space)?;
        let lines = engine.store.read(|tx| {
            let block = PageState::named(tx, space.id, PageKind::Block, LABEL)?.latest;
            let view = ProfileView { beliefs: beliefs.as_deref(), ..ProfileView::default() };
            let block = block.as_ref().map(|row| &row.page);
            ProfileUpdate::new(&engine.options, &space, block, view).quoted_lines(tx)
        })?;
        Ok(Profile { lines: lines.into_iter().flatten().map(|it| it.line).collect() })
    }

    /// Pins, corrects or removes a line of the profile. Returns the profile as it is then.
    pub fn change_profile_line(&self, id: MemoryId, change: ProfileChange) -> Result<Profile> {
        let engine = &self.engine.with_cause(Cause::Page);
        let space = engine.existing_space(&self.name)?.filter(|space| space.id == id.space);
        let space = space.ok_or_else(|| no_line(id))?;
        let mark = |mark| {
            engine.write(space.id, |work| {
                let (row, _) = open(work.tx, engine, work.space, id)?;
                work.tx.mark_clauses(space.id, &[row.id], mark)?;
                work.log(ChangeAction::Paged, &[])
            })
        };
        let is_fact = !engine.store.read(|tx| tx.assertions_by_id(space.id, &[id]))?.is_empty();
        match change {
            ProfileChange::Pin | ProfileChange::Unpin if is_fact => {
                return Err(Error::invalid(format!("{id} is a fact, which can't be pinned"))
                    .with_hint("a stated fact goes ahead of the quotations on its topic"));
            }
            ProfileChange::Remove if is_fact => drop(self.undo_fact(&UndoRequest::new(id))?),
            ProfileChange::Correct(text) if is_fact => {
                self.correct_fact(CorrectRequest { text: Some(text), ..CorrectRequest::new(id) })?;
            }
            ProfileChange::Pin => mark(Some(Mark::Pinned))?,
            ProfileChange::Unpin => mark(None)?,
            ProfileChange::Remove => engine.write(space.id, |work| remove(work, id))?,
            ProfileChange::Correct(text) => correct(engine, space, id, text.trim())?,
        }
        self.profile()
    }
}

/// The clause and its source, if the caller may change its line.
fn open(
    tx: &mut Tx,
    engine: &Engine,
    space: &SpaceRow,
    id: MemoryId,
) -> Result<(ClauseRow, Memory)> {
    let row = tx.clause(space.id, id.number)?;
    let row = row.filter(|row| !row.is_held && row.mark != Some(Mark::Removed));
    let row = row.ok_or_else(|| no_line(id))?;
    let trust = engine.trust(None, Trust::Owner);
    screening::unless_shared(space, trust, "change the profile")?;
    if trust < Trust::User || !may_close(trust, row.trust) {
        return Err(Error::refused(format!("the trust {trust} can't change the line {id}"))
            .with_hint("remember what is true now instead"));
    }
    let source = tx.memories_at(space.id, &[row.slot])?.pop().ok_or_else(|| no_line(id))?;
    Ok((row, source.memory))
}

/// With its repeats, one of which would otherwise take its place.
fn remove(work: &mut UnitOfWork, id: MemoryId) -> Result<()> {
    let space = work.space.id;
    let (row, source) = open(work.tx, work.engine, work.space, id)?;
    let line = line_of_clause(&row, &source);
    let mut rows = work.tx.clauses_for_profile(space)?;
    rows.retain(|other| other.thread == row.thread && other.mark.is_none() && other.id != row.id);
    let sources = work.tx.memories_at(space, &Vec::from_iter(rows.iter().map(|it| it.slot)))?;
    rows.retain(|other| {
        let source = sources.iter().find(|source| source.slot == other.slot);
        let other_line = source.and_then(|source| line_of_clause(other, &source.memory));
        // What a wrong change has replaced comes back, though it has nearly the same words.
        row.gist.act == ClauseAct::States
            && other_line
                .zip(line.as_ref())
                .is_some_and(|(other, line)| is_repeat(&other.text, &line.text))
    });
    rows.push(row);

    let mut drawn = Vec::new();
    for row in &rows {
        let resting = work.tx.assertions_resting_on(space, row.slot)?;
        drawn.extend(resting.into_iter().filter(|assertion| {
            let quote = assertion.evidence.as_ref().map(|evidence| key_of_words(&evidence.quote));
            assertion.stands_at(LATEST) && quote == Some(row.words_key)
        }));
    }
    ledger::withdraw(work, &drawn, Grounds::Undone)?;
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    work.tx.mark_clauses(space, &ids, Some(Mark::Removed))?;
    work.log(ChangeAction::Paged, &[])
}

fn correct(engine: &Engine, space: SpaceRow, id: MemoryId, text: &str) -> Result<()> {
    if text.chars().count() > LONGEST_CORRECTION {
        let message = format!("a line of the profile has at most {LONGEST_CORRECTION} characters");
        return Err(Error::invalid(message).with_hint("shorten it, or put it into a block"));
    }
    let (old, source) = engine.store.read(|tx| open(tx, engine, &space, id))?;
    let note = NewMemory {
        speaker: Author::of(&source).speaker().map(String::from),
        source: Some(LABEL.into()),
        trust: Some(old.trust.max(Trust::User)),
        ..NewMemory::new(text)
    };
    let note = admit::stamp(admit::admit(engine, note)?, &space, engine.writer(), None)?;
    let mut ingest = Ingest::new(engine, space);
    let mut rows = [note];
    ingest.screen(&mut rows, Arrival::Singly)?;
    let note = &rows[0].memory;
    if is_blocked(note) || note.held.is_some() || note.is_quoted() {
        return Err(Error::blocked(&note.findings).with_context("the line is unchanged"));
    }
    ingest.record(&mut rows, |work, rows| {
        remove(work, id)?;
        let slot = work.insert(&[&rows[0]])?.start;
        let note = &rows[0].memory;
        let new = ClauseRow {
            slot,
            bytes: 0..note.text.len() as u32,
            id: note.id.of_part(note.version, 0).number,
            said_at: note.at.unix_micros(),
            gist: Gist { act: ClauseAct::Changes, ..old.gist },
            confidence: 1000,
            relations: Vec::new(),
            words_key: key_of_words(&note.text),
            due_day: None,
            mark: Some(Mark::Pinned),
            ..old
        };
        work.tx.insert_clauses(work.space.id, &[new])
    })?;
    ingest.finish();
    Ok(())
}

fn no_line(id: MemoryId) -> Error {
    Error::new(ErrorKind::NotFound, format!("the profile has no line {id}"))
        .with_hint("list the profile to see its lines' ids")
}
