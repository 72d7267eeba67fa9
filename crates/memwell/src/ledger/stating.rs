//! Stating a fact directly. One that has to wait is kept as a note, and stated when it is released.

use serde::{Deserialize, Serialize};

use super::correcting::open;
use super::reading::{Extent, read_vocabulary};
use super::revision::Revision;
use super::{Span, statement};
use crate::guard::Screen;
use crate::types::{Act, Assertion, Intent};
use crate::unit_of_work::{HeldWrite, UnitOfWork, screening};
use crate::{
    Asserted, Cause, Error, FactType, Grounds, Hold, Memory, MemoryId, NewFact, Operation, Result,
    Space, Statement, TimeInput, Trust, Writer,
};

impl Space {
    /// States a fact. The timeline works out what it repeats or replaces.
    pub fn add_fact(&self, fact: NewFact) -> Result<Asserted> {
        let engine = &self.engine.with_cause(Cause::Fact);
        statement::name("subject", &fact.statement.subject, None)?;
        let fact = NewFact { trust: Some(engine.trust(fact.trust, Trust::User)), ..fact };
        let space = engine.space_for_writing(&self.name)?;
        engine.write(space.id, |work| state(work, fact, engine.writer(), false))
    }
}

fn state(
    work: &mut UnitOfWork,
    mut new: NewFact,
    writer: &Writer,
    is_released: bool,
) -> Result<Asserted> {
    let options = work.options();
    let vocabulary = read_vocabulary(work.tx, work.space.id)?;
    let terms_of = |statement: &Statement| {
        statement::terms_of(statement, Act::Holds, None, &vocabulary, &options.limits)
    };
    if let Some(id) = new.replaces.filter(|id| id.space != work.space.id) {
        return Err(Error::no_fact(id));
    }
    let given = terms_of(&new.statement)?;
    let words = statement::words_of(&new.statement);
    let trust = screening::traced(work.tx, work.space, new.trust.unwrap_or(Trust::User), &words)?;
    let old = new.replaces.map(|id| open(work, id, trust)).transpose()?.map(|(_, span)| span);

    let mut touched: Vec<_> = old.iter().map(|old| &old.opener().terms).chain([&given]).collect();
    let mut revision = Revision::open(work, Extent::Lanes(&touched))?;
    let keys = touched.iter().flat_map(|terms| revision.keys_of(terms)).collect();
    let mut guard = Screen::new(&options.guard, trust, keys).released(is_released);
    guard.protection(old.is_some() || revision.has_other_value(&given));
    guard.size(given.text.len(), None);
    screening::rate(work.tx, work.space, &options.guard, &mut guard)?;
    screening::repeats(work.tx, work.space, &options.guard, &mut guard, &given.text)?;
    guard.statement(&mut new.statement);
    screening::unless_blocked(&guard)?;
    let mut terms = terms_of(&new.statement)?;
    // The sentence that is made of the parts may say more than any of them.
    guard.text(&mut terms.text);
    screening::unless_blocked(&guard)?;
    // Redacting may have moved it to another lane.
    if revision.lanes.place(&terms) != revision.lanes.place(&given) {
        touched.push(&terms);
        revision = Revision::open(work, Extent::Lanes(&touched))?;
    }
    revision.fit(&mut terms)?;
    let (from, until) = statement::times_of(&new.statement, &work.space.zone)?;
    let said = statement::resolved(new.at, work.space)?.unwrap_or(work.space.now());
    let id = MemoryId::random(work.space.id)?;
    let undated = Assertion::new(id, Act::Holds, terms, said, trust, writer);
    let assertion = Assertion { from, until, is_released, ..undated };

    let hold = if is_released { None } else { screening::hold(&guard, work.space, writer)? };
    let outcome = match hold {
        Some(hold) => wait(work, &assertion, assertion.statement(), new.replaces, &guard, hold)?,
        None => {
            let outcome = assert(&mut revision, assertion, old.as_ref())?;
            revision.commit(work).map(|()| outcome)?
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
struct HeldFact {
    #[serde(flatten, with = "StoredStatement")]
    statement: Statement,
    at: TimeInput,
    replaces: Option<MemoryId>,
}

/// A statement under the names that it is stored by, which aren't all those of its JSON.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Statement")]
struct StoredStatement {
    subject: String,
    relation: Option<String>,
    object: Option<String>,
    #[serde(skip)]
    text: Option<String>,
    subject_type: Option<String>,
    object_type: Option<String>,
    fact_type: FactType,
    from: Option<TimeInput>,
    until: Option<TimeInput>,
}

fn wait(
    work: &mut UnitOfWork,
    assertion: &Assertion,
    statement: Statement,
    replaces: Option<MemoryId>,
    guard: &Screen,
    hold: Hold,
) -> Result<Asserted> {
    let text = statement.text.clone().unwrap_or_default();
    let parts = HeldFact { statement, at: assertion.said_at.into(), replaces };
    let waiting = HeldWrite::new(Intent::Fact, text, None, parts)?;
    let Memory { id, text, .. } = waiting.store(work, guard, hold, &assertion.writer)?;
    let reason = if hold == Hold::Pending { Grounds::Pending } else { Grounds::Quarantined };
    let op = Operation::Noop;
    Ok(Asserted { id, op, reason, text, replaced: None, step: id, findings: Vec::new() })
}

/// States the fact that a note stands for. What it was to replace may have gone meanwhile.
pub(crate) fn release(work: &mut UnitOfWork, note: &Memory) -> Result<()> {
    let HeldFact { mut statement, at, mut replaces } = HeldWrite::parts_of(note)?;
    statement.text = Some(note.text.clone());
    if let Some(id) = replaces
        && let Err(error) = open(work, id, note.trust)
    {
        replaces = None;
        if error.kind() == crate::ErrorKind::Storage {
            return Err(error);
        }
    }
    let new = NewFact { statement, at: Some(at), trust: Some(note.trust), replaces };
    state(work, new, &note.writer, true).map(drop)
}

/// For a fact that a scan has erased: `statement` is what the guard has left of it. Returns its new id.
pub(crate) fn restate(
    work: &mut UnitOfWork,
    old: &Assertion,
    statement: Statement,
    guard: &Screen,
) -> Result<MemoryId> {
    if guard.holds() {
        return Ok(wait(work, old, statement, None, guard, Hold::Quarantined)?.id);
    }
    let vocabulary = read_vocabulary(work.tx, work.space.id)?;
    let terms =
        statement::terms_of(&statement, Act::Holds, None, &vocabulary, &work.options().limits)?;
    let mut revision = Revision::open(work, Extent::Lanes(&[&terms]))?;
    let id = MemoryId::random(work.space.id)?;
    let outcome = revision.assert(Assertion { id, terms, slot: None, ..old.clone() }, None);
    revision.commit(work).map(|()| outcome.id)
}
