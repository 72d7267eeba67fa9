//! Stating a fact directly. One that has to wait is kept as a note, and stated when it is released.

use serde::{Deserialize, Serialize};

use super::facts::{open, resolved};
use super::jobs::Scope;
use super::revision::Revision;
use super::waiting::Waiting;
use super::{follow_up, screen, statement};
use crate::engine::Engine;
use crate::facts::{Act, Assertion, Span};
use crate::guard::Screen;
use crate::model::Intent;
use crate::store::{SpaceRow, Subjects, Tx};
use crate::{
    Asserted, Error, FactType, Grounds, Hold, Memory, MemoryId, NewFact, Operation, Options,
    Result, SpaceName, Statement, TimeInput, Trust, Writer,
};

pub(crate) fn add(engine: &Engine, name: &SpaceName, new: NewFact) -> Result<Asserted> {
    statement::name("subject", &new.statement.subject, None)?;
    let new = NewFact { trust: Some(engine.trust(new.trust, Trust::User)), ..new };
    let (asserted, space, change) =
        engine.store.write(engine.space_for_writing(name)?.id, |tx, space| {
            let change = space.last_change + 1;
            Ok((
                state(tx, space, &engine.options, new, (engine.writer(), false))?,
                space.clone(),
                change,
            ))
        })?;
    follow_up(engine, &space, Scope::Since(change));
    Ok(asserted)
}

fn state(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    mut new: NewFact,
    (writer, is_released): (&Writer, bool),
) -> Result<Asserted> {
    let terms_of = |statement: &Statement, revision: &Revision| {
        statement::terms_of(
            statement,
            Act::Holds,
            None,
            &revision.lanes.vocabulary,
            &options.limits,
        )
    };
    let mut subjects = vec![statement::name("subject", &new.statement.subject, None)?.key];
    if let Some(id) = new.replaces {
        if id.space != space.id {
            return Err(Error::no_fact(id));
        }
        subjects.extend(tx.subjects_around(id, None)?);
    }
    let mut revision = Revision::open(tx, space.id, Subjects::Only(&subjects))?;
    let given = terms_of(&new.statement, &revision)?;
    let trust = screen::traced(
        tx,
        space,
        new.trust.unwrap_or(Trust::User),
        &statement::words_of(&new.statement),
    )?;
    let old = new.replaces.map(|id| open(tx, id, trust)).transpose()?.map(|(_, span)| span);

    let touched = old.iter().map(|old| &old.opener().terms).chain([&given]);
    let keys = touched.flat_map(|terms| revision.keys_of(terms)).collect();
    let mut guard = Screen::new(&options.guard, trust, keys).released(is_released);
    guard.protection(old.is_some() || revision.has_other_value(&given));
    guard.size(given.text.len(), None);
    screen::rate(tx, space, &options.guard, &mut guard)?;
    screen::repeats(tx, space, &options.guard, &mut guard, &given.text)?;
    guard.statement(&mut new.statement);
    screen::unless_blocked(&guard)?;
    let mut terms = terms_of(&new.statement, &revision)?;
    // The sentence that is made of the parts may say more than any of them.
    guard.text(&mut terms.text);
    screen::unless_blocked(&guard)?;
    if terms.subject.key != given.subject.key {
        subjects.push(terms.subject.key);
        revision = Revision::open(tx, space.id, Subjects::Only(&subjects))?;
    }
    revision.fit(&mut terms)?;
    let (from, until) = statement::times_of(&new.statement, &space.zone)?;
    let said = resolved(new.at, space)?.unwrap_or(space.now());
    let assertion = Assertion {
        from,
        until,
        is_released,
        ..Assertion::new(MemoryId::random(space.id)?, Act::Holds, terms, said, (trust, writer))
    };

    let hold = if is_released { None } else { screen::hold(&guard, space, writer)? };
    let outcome = match hold {
        Some(hold) => wait(
            tx,
            space,
            options,
            (&assertion, assertion.statement(), new.replaces),
            (&guard, hold),
        )?,
        None => {
            let outcome = assert(&mut revision, assertion, old.as_ref())?;
            revision.commit(tx, space).map(|()| outcome)?
        }
    };
    Ok(Asserted { findings: guard.into_findings(), ..outcome })
}

fn assert(revision: &mut Revision, assertion: Assertion, old: Option<&Span>) -> Result<Asserted> {
    // Within one lane, the timeline itself ends the old value.
    let lane = revision.lanes.place(&assertion.terms).0;
    let Some(old) = old.filter(|old| old.lane != lane).map(Span::opener) else {
        return Ok(revision.assert(assertion, None));
    };
    let ending = Assertion {
        id: MemoryId::random(old.id.space)?,
        act: Act::Ends,
        terms: old.terms.clone(),
        until: None,
        target: Some(old.id),
        ..assertion.clone()
    };
    Ok(revision.assert_in_place_of(assertion, ending))
}

/// A held note's metadata. Its text is the fact's sentence.
#[derive(Serialize, Deserialize)]
struct Parts {
    subject: String,
    relation: Option<String>,
    object: Option<String>,
    subject_type: Option<String>,
    object_type: Option<String>,
    fact_type: FactType,
    from: Option<TimeInput>,
    until: Option<TimeInput>,
    at: TimeInput,
    replaces: Option<MemoryId>,
}

fn wait(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    (assertion, statement, replaces): (&Assertion, Statement, Option<MemoryId>),
    (guard, hold): (&Screen, Hold),
) -> Result<Asserted> {
    let Statement {
        subject,
        relation,
        object,
        text,
        subject_type,
        object_type,
        fact_type,
        from,
        until,
    } = statement;
    let at = assertion.said_at.into();
    let parts = Parts {
        subject,
        relation,
        object,
        subject_type,
        object_type,
        fact_type,
        from,
        until,
        at,
        replaces,
    };
    let waiting = Waiting::new(Intent::Fact, text.unwrap_or_default(), None, parts)?;
    let Memory { id, text, .. } =
        waiting.store(tx, space, options, (guard, hold), &assertion.writer)?;
    let reason = if hold == Hold::Pending { Grounds::Pending } else { Grounds::Quarantined };
    Ok(Asserted {
        id,
        op: Operation::Noop,
        reason,
        text,
        replaced: None,
        step: id,
        findings: Vec::new(),
    })
}

/// States the fact that a note stands for. What it was to replace may have gone meanwhile.
pub(crate) fn release(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    note: &Memory,
) -> Result<()> {
    let Parts {
        subject,
        relation,
        object,
        subject_type,
        object_type,
        fact_type,
        from,
        until,
        at,
        mut replaces,
    } = Waiting::parts_of(note)?;
    let text = Some(note.text.clone());
    let statement = Statement {
        subject,
        relation,
        object,
        text,
        subject_type,
        object_type,
        fact_type,
        from,
        until,
    };
    if let Some(id) = replaces
        && let Err(error) = open(tx, id, note.trust)
    {
        replaces = None;
        if error.kind() == crate::ErrorKind::Storage {
            return Err(error);
        }
    }
    let new = NewFact { statement, at: Some(at), trust: Some(note.trust), replaces };
    state(tx, space, options, new, (&note.writer, true)).map(drop)
}

/// For a fact that a scan has erased: `statement` is what the guard has left of it. Returns its new id.
pub(crate) fn restate(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    (old, statement): (&Assertion, Statement),
    guard: &Screen,
) -> Result<MemoryId> {
    if guard.holds() {
        return Ok(wait(tx, space, options, (old, statement, None), (guard, Hold::Quarantined))?.id);
    }
    let subject = [statement::name("subject", &statement.subject, None)?.key];
    let mut revision = Revision::open(tx, space.id, Subjects::Only(&subject))?;
    let terms = statement::terms_of(
        &statement,
        Act::Holds,
        None,
        &revision.lanes.vocabulary,
        &options.limits,
    )?;
    let id = MemoryId::random(space.id)?;
    let outcome = revision.assert(Assertion { id, terms, slot: None, ..old.clone() }, None);
    revision.commit(tx, space).map(|()| outcome.id)
}
