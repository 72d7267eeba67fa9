//! Correcting, ending and undoing facts directly.

use std::sync::Arc;

use super::reading::{self, Extent};
use super::revision::Revision;
use super::{Beliefs, LATEST, Span, rewording, statement};
use crate::engine::Engine;
use crate::guard::Screen;
use crate::store::{SpaceRow, Tx};
use crate::types::{Act, Assertion, Merge, Slot, may_close};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Asserted, Cause, CorrectRequest, EndRequest, Error, ErrorDetail, ErrorKind, FactStatus,
    Grounds, MemoryId, Operation, Result, Space, SpaceName, Statement, Step, Trust, UndoRequest,
};

impl Space {
    /// Replaces a fact that was wrong all along. What was believed before stays on record.
    pub fn correct_fact(&self, request: CorrectRequest) -> Result<Asserted> {
        let engine = &self.engine.with_cause(Cause::Fact);
        let CorrectRequest { id, object, text, from, until, trust } = request;
        if object.is_none() && text.is_none() && from.is_none() && until.is_none() {
            return Err(Error::invalid("the correction changes nothing")
                .with_hint("give the right object, sentence, start or end"));
        }
        let trust = engine.trust(trust, Trust::User);
        engine.write(space_of(engine, &self.name, id)?.id, |work| {
            let (_, span) = open(work, id, trust)?;
            // A new value may belong to another lane, and a new name joins lanes.
            let mut revision = Revision::open(work, Extent::Subjects(&[span.lane.subject]))?;
            check_change(work, &revision, span.opener(), trust)?;
            let old = span.opener();
            let was = &old.terms;
            let sentence = match &object {
                None => Some(was.text.clone()),
                // Outside words don't gain the trust of whoever corrects them.
                Some(_) if old.trust == Trust::External => None,
                Some(value) => rewording::with_value(was, value),
            };
            // Unless the value changes, the fact still rests on what it was drawn from.
            let keeps_sources = object.is_none() && (text.is_none() || was.object.is_some());
            let mut statement = Statement {
                relation: was.relation.as_ref().map(|relation| relation.spelling.clone()),
                subject_type: was.subject_type.clone(),
                object_type: was.object_type.clone().filter(|_| object.is_none()),
                object: object
                    .or_else(|| was.object.as_ref().map(|object| object.spelling.clone())),
                text: text.or(sentence),
                fact_type: was.fact_type,
                ..Statement::sentence(&was.subject.spelling, "")
            };
            let trust =
                screening::traced(work.tx, work.space, trust, &statement::words_of(&statement))?;
            check_trust(old, trust)?;
            let guard = Screen::new(&engine.options.guard, trust, revision.keys_of(was));
            let mut guard = guard.inheriting(old.is_released.then_some(&*was.text));
            guard.statement(&mut statement);
            if guard.holds() {
                return Err(guard.refusal());
            }
            let vocabulary = &revision.lanes.vocabulary;
            let limits = &engine.options.limits;
            let mut terms = statement::terms_of(&statement, Act::Holds, None, vocabulary, limits)?;
            revision.fit(&mut terms)?;

            // An end that the next value gives is left to the timeline; any other is carried over.
            let ending = span.closer.as_ref().filter(|closer| closer.act == Act::Ends);
            let is_succeeded =
                span.closer.as_ref().is_some_and(|c| c.act == Act::Holds && !span.has(c.id));
            let own_end = if is_succeeded { old.until } else { span.end };
            let times = (
                statement::resolved(from, work.space)?.or(old.from),
                statement::resolved(until, work.space)?.or(own_end),
            );
            let (from, until) = statement::in_order(times)?;

            let writer = engine.writer();
            let said_by = |member: &Assertion| -> Result<Assertion> {
                let trust = if keeps_sources { trust.min(old.trust) } else { trust };
                let id = MemoryId::random(work.space.id)?;
                let evidence = member.evidence.clone().filter(|_| keeps_sources);
                let is_released = guard.clearance().is_released;
                let said =
                    Assertion::new(id, Act::Holds, terms.clone(), member.said_at, trust, writer);
                Ok(Assertion { from, until, evidence, is_released, ..said })
            };
            let new = said_by(old)?;
            rename(work.tx, &mut revision, old, &new)?;
            let wrong: Vec<_> = span.members.iter().chain(ending).map(|member| member.id).collect();
            revision.withdraw(&wrong, Grounds::Corrected, Some(new.id));
            let outcome = revision.assert(new, None);
            if outcome.reason == Grounds::Outranked {
                let cause = "a more trusted fact holds at that time, so nothing was changed";
                return Err(Error::invalid(cause)
                    .with_hint("the fact's history shows it")
                    .with_detail(ErrorDetail::MoreTrustedFact { id }));
            }
            let repeats = span.supporters().skip(1).filter(|member| member.merges.is_none());
            for member in repeats.filter(|member| keeps_sources && member.evidence.is_some()) {
                let repeat = said_by(member)?;
                revision.assert(Assertion { from: from.or(Some(old.said_at)), ..repeat }, None);
            }
            let outcome = revision.restate(outcome, Grounds::Corrected, old.id);
            revision.commit(work)?;
            Ok(Asserted { findings: guard.into_findings(), ..outcome })
        })
    }

    /// Ends a fact that was true once.
    pub fn end_fact(&self, request: &EndRequest) -> Result<Asserted> {
        let engine = &self.engine.with_cause(Cause::Fact);
        let id = request.id;
        let trust = engine.trust(request.trust, Trust::User);
        engine.write(space_of(engine, &self.name, id)?.id, |work| {
            let (mut revision, span) = open(work, id, trust)?;
            check_change(work, &revision, span.opener(), trust)?;
            let now = work.space.now();
            let from = statement::resolved(request.at, work.space)?;
            let at = from.unwrap_or(now);
            let refusal = match (span.status_at(at.unix_micros()), span.start, span.end) {
                (FactStatus::Upcoming, Some(start), _) => Some(format!("only holds from {start}")),
                (FactStatus::Ended, _, Some(end)) => Some(format!("has ended already, at {end}")),
                _ => None,
            };
            let fact = span.opener();
            let step = MemoryId::random(work.space.id)?;
            let ending =
                Assertion::new(step, Act::Ends, fact.terms.clone(), now, trust, engine.writer());
            let outcome =
                revision.assert(Assertion { from, target: Some(fact.id), ..ending }, None);
            match refusal {
                None if outcome.op == Operation::Delete => revision.commit(work).map(|()| outcome),
                refusal => {
                    let cause = refusal.unwrap_or_else(|| format!("can't be ended at {at}"));
                    Err(Error::invalid(format!("{id} {cause}"))
                        .with_hint("set its dates with a correction")
                        .with_detail(ErrorDetail::FactUnchanged { id }))
                }
            }
        })
    }

    /// Takes back a fact, an ending or a correction, which restores what it had replaced.
    ///
    /// Returns the step that no longer counts.
    pub fn undo_fact(&self, request: &UndoRequest) -> Result<Step> {
        let engine = &self.engine.with_cause(Cause::Fact);
        let id = request.id;
        let trust = engine.trust(request.trust, Trust::User);
        engine.write(space_of(engine, &self.name, id)?.id, |work| {
            let mut revision = Revision::open(work, Extent::All)?;
            let step = revision.ledger.assertion(id).cloned().ok_or_else(|| Error::no_fact(id))?;
            if !step.stands_at(LATEST) {
                return Err(withdrawn(id));
            }
            check_trust(&step, trust)?;
            check_change(work, &revision, &step, trust)?;
            let beliefs = Beliefs::of(&revision.ledger, LATEST);
            let opened = beliefs.span(id).filter(|span| span.opener().id == id);
            let ids = opened.map_or(vec![id], |span| span.members.iter().map(|m| m.id).collect());
            revision.take_back(&ids, Grounds::Undone)?;
            let undone = revision.ledger.assertion(id).unwrap_or(&step).step();
            revision.commit(work)?;
            Ok(undone)
        })
    }
}

/// Where a correction gives the same person or thing a better name, the old name becomes an alias
/// of the new, so that their other facts stay theirs.
fn rename(
    tx: &mut Tx,
    revision: &mut Revision,
    wrong: &Assertion,
    right: &Assertion,
) -> Result<()> {
    let (Some(old), Some(new)) = (&wrong.terms.object, &right.terms.object) else { return Ok(()) };
    if old.key == new.key {
        return Ok(());
    }
    let subject = wrong.terms.subject.key;
    let mut ledger =
        reading::read(tx, wrong.id.space, Extent::Subjects(&[subject, old.key, new.key]))?;
    // A correction back to the earlier name takes back the alias.
    let is_reversed = |merge: &Merge| (merge.alias.key, merge.entity.key) == (new.key, old.key);
    if revision.split(is_reversed) {
        ledger.merges.clone_from(&revision.ledger.merges);
    }
    let beliefs = Beliefs::of(&ledger, LATEST);
    let entity = beliefs.lanes.names.entity(old.key);
    let own: Vec<_> = beliefs.about(old.key).filter(|span| span.lane.subject == entity).collect();

    let kind = beliefs.type_of(old.key);
    let is_a = |name| kind.as_ref().is_some_and(|kind| beliefs.lanes.vocabulary.is_a(kind, name));
    // "My sister Ana lives in Porto" is about the sister, whatever her name is.
    let is_told_together = |span: &&Span| {
        wrong.evidence.is_some() && span.opener().source_slot() == wrong.source_slot()
    };
    let is_the_same = entity == beliefs.lanes.names.entity(subject)
        || (is_a("person") || is_a("animal")) && own.iter().any(is_told_together)
        // Austria and Australia are both spelt right.
        || !is_a("place") && rewording::is_respelling(old, new);
    let may_rename = own.iter().all(|span| may_close(right.trust, span.opener().trust));
    if is_the_same && may_rename && !own.is_empty() && beliefs.about(new.key).next().is_none() {
        revision.merge(old.clone(), new.clone());
    }
    Ok(())
}

fn space_of(engine: &Engine, name: &SpaceName, id: MemoryId) -> Result<SpaceRow> {
    let space = engine.existing_space(name)?.filter(|space| space.id == id.space);
    space.ok_or_else(|| Error::no_fact(id))
}

/// The fact that a writer of this trust is about to change.
pub(super) fn open(work: &mut UnitOfWork, id: MemoryId, trust: Trust) -> Result<(Revision, Span)> {
    let stated =
        work.tx.assertions_by_id(id.space, &[id])?.pop().ok_or_else(|| Error::no_fact(id))?;
    let revision = Revision::open(work, Extent::Lanes(&[&stated.terms]))?;
    let span = Beliefs::of(&revision.ledger, LATEST).span(id).cloned();
    match span.ok_or_else(|| Error::no_fact(id))? {
        Span { void: Some(_), .. } => Err(withdrawn(id)),
        span => check_trust(span.opener(), trust).map(|()| (revision, span)),
    }
}

/// These changes can't wait for approval, so they are the owner's wherever one would be needed.
fn check_change(
    work: &UnitOfWork,
    revision: &Revision,
    fact: &Assertion,
    trust: Trust,
) -> Result<()> {
    screening::unless_shared(work.space, trust, "correct, end or undo a fact")?;
    let mut guard = Screen::new(&work.options().guard, trust, revision.keys_of(&fact.terms));
    guard.protection(true);
    if guard.holds() { Err(guard.refusal()) } else { Ok(()) }
}

fn check_trust(assertion: &Assertion, trust: Trust) -> Result<()> {
    if may_close(trust, assertion.trust) {
        return Ok(());
    }
    let id = assertion.id;
    let needed = assertion.trust;
    Err(Error::refused(format!("{id} has the trust {needed}, which {trust} can't change"))
        .with_hint(format!("only a writer with the trust {needed} can")))
}

fn withdrawn(id: MemoryId) -> Error {
    Error::new(ErrorKind::Conflict, format!("{id} has been corrected, undone or overruled"))
        .with_hint("its evidence and decisions show what became of it")
        .with_detail(ErrorDetail::FactWithdrawn { id })
}

/// What the words of the memory at `source` supported no longer counts, since they have been edited.
pub(crate) fn withdraw_drawn_from(work: &mut UnitOfWork, source: Slot) -> Result<()> {
    let resting = work.tx.assertions_resting_on(work.space.id, source)?;
    withdraw(work, &resting, Grounds::SourceEdited)
}

pub(crate) fn withdraw(
    work: &mut UnitOfWork,
    assertions: &[Arc<Assertion>],
    grounds: Grounds,
) -> Result<()> {
    if assertions.is_empty() {
        return Ok(());
    }
    let statements: Vec<_> = assertions.iter().map(|assertion| &assertion.terms).collect();
    let mut revision = Revision::open(work, Extent::Lanes(&statements))?;
    revision.withdraw(&Vec::from_iter(assertions.iter().map(|it| it.id)), grounds, None);
    revision.commit(work)
}
