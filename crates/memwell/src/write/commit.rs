//! Commit: in one transaction, recheck sources, targets and the ontology, and apply what is left.

use foldhash::{HashMap, HashSet};

use super::extract::Reading;
use super::jobs::Done;
use super::reconcile::Proposal;
use super::revision::Revision;
use crate::engine::Engine;
use crate::facts::{Act, Assertion, Beliefs, LATEST, Lanes, Span, Terms};
use crate::guard::Screen;
use crate::policy::Verdict;
use crate::store::{Subjects, Tx};
use crate::text::{self, Folded, Term, TermKind};
use crate::{Asserted, ChangeAction, Event, Grounds, GuardPolicy, MemoryId, Result};

const MAX_NOTE_BYTES: usize = 400;

pub(super) fn commit(
    engine: &Engine,
    reading: &Reading,
    mut proposals: Vec<Proposal>,
    done: &mut Done,
) -> Result<()> {
    let mut asserted = Vec::new();
    let mut dropped = Vec::new();
    engine.store.write(reading.space.id, |tx, space| {
        finish(tx, reading, &mut proposals)?;
        if proposals.is_empty() {
            return Ok(());
        }
        let subjects: Vec<_> = proposals.iter().map(|p| p.assertion.terms.subject.key).collect();
        let mut revision = Revision::open(tx, space.id, Subjects::Only(&subjects))?;
        let has_targets =
            proposals.iter().any(|proposal| proposal.decision.verdict != Verdict::Add);
        let before = has_targets.then(|| Beliefs::of(&revision.ledger, LATEST));
        // A passage may have taken over assertions from the one that it replaced.
        let standing = revision.ledger.assertions.iter().filter(|a| a.stands_at(LATEST));
        let is_read = |slot| reading.rows.binary_search_by_key(&slot, |row| row.slot).is_ok();
        let carried: HashSet<_> = standing
            .filter(|assertion| assertion.source_slot().is_some_and(is_read))
            .map(|a| (a.source_slot(), a.act, revision.lanes.place(&a.terms)))
            .collect();
        // A message that says one thing twice is one source.
        let mut said = HashSet::default();
        for proposal in proposals {
            let Assertion { act, terms, from, evidence: Some(evidence), .. } = &proposal.assertion
            else {
                continue;
            };
            let source = evidence.source;
            let from = from.map(|from| from.unix_micros());
            let claim = (Some(evidence.slot), *act, revision.lanes.place(terms));
            if *act != Act::Dropped && (carried.contains(&claim) || !said.insert((claim, from))) {
                continue;
            }
            match apply(&mut revision, &engine.options.guard, before.as_ref(), proposal)? {
                Ok(outcome) => asserted.push((source, outcome)),
                Err(claim) if claim.grounds == Grounds::PassedOver => {}
                Err(claim) => {
                    dropped.push(Event::ClaimDropped { source, reason: claim.step().explanation })
                }
            }
        }
        revision.commit(tx, space)
    })?;
    dropped.into_iter().for_each(|event| engine.tell(event));
    done.worked.extracted += reading.rows.len() as u64;
    done.worked.facts +=
        asserted.iter().filter(|(_, outcome)| outcome.opens_a_fact()).count() as u64;
    done.worked.facts_ended +=
        asserted.iter().filter(|(_, outcome)| outcome.ends_a_fact()).count() as u64;
    done.has_stored |= !asserted.is_empty();
    done.asserted.extend(asserted);
    Ok(())
}

/// Finishes the jobs. Keeps the proposals that no other worker has dealt with, and whose sources
/// are as the policy read them.
fn finish(tx: &mut Tx, reading: &Reading, proposals: &mut Vec<Proposal>) -> Result<()> {
    let mut ours = Vec::new();
    for job in reading.jobs {
        ours.extend(tx.finish_job(reading.space.id, job)?.then(|| job.slots()));
    }
    let is_ours = |slot| ours.iter().any(|slots| slots.contains(&slot));
    proposals.retain(|proposal| proposal.assertion.source_slot().is_some_and(is_ours));

    if proposals.is_empty() {
        return Ok(());
    }
    let shown = reading.rows.iter().chain(&reading.surroundings);
    let mut changed: HashMap<_, _> = shown.map(|row| (row.slot, &row.memory.text)).collect();
    for row in tx.memories_at(reading.space.id, &Vec::from_iter(changed.keys().copied()))? {
        if !row.memory.is_withheld() && changed.get(&row.slot) == Some(&&row.memory.text) {
            changed.remove(&row.slot);
        }
    }
    proposals.retain(|proposal| {
        proposal.assertion.cited().all(|(slot, _)| !changed.contains_key(&slot))
    });
    // A reason may speak of anything that the policy was shown, facts included.
    let since = tx.changes_after(reading.space.id, reading.space.last_change)?;
    if !changed.is_empty() || since.iter().any(|change| change.action == ChangeAction::Forgotten) {
        proposals.iter_mut().for_each(|proposal| proposal.decision.reason = None);
    }
    Ok(())
}

/// The inner error is the claim as it was dropped.
pub(super) fn apply(
    revision: &mut Revision,
    guard: &GuardPolicy,
    before: Option<&Beliefs>,
    Proposal { mut assertion, decision }: Proposal,
) -> Result<Result<Asserted, Box<Assertion>>> {
    let mut note = decision.reason.map(|reason| guard.without_secrets(&reason.replace('\0', "")));
    note.iter_mut().for_each(|note| note.truncate(note.floor_char_boundary(MAX_NOTE_BYTES)));
    if assertion.act != Act::Dropped {
        // A policy's guess at a type that the ontology lacks is no reason to lose the fact.
        for stated in [&mut assertion.terms.subject_type, &mut assertion.terms.object_type] {
            stated.take_if(|stated| !revision.lanes.vocabulary.accepts_type(stated));
        }
        let fitted = revision.fit(&mut assertion.terms);
        if let Err(misfit) =
            fitted.and_then(|()| check_keys(revision, guard, &assertion, &assertion.terms))
        {
            assertion.act = Act::Dropped;
            assertion.grounds = Grounds::Rejected;
            assertion.note = Some(misfit.to_string());
        } else if decision.verdict == Verdict::Noop(None) {
            assertion.act = Act::Dropped;
            assertion.grounds = Grounds::PassedOver;
        }
    }
    if assertion.act == Act::Dropped {
        revision.keep_dropped(assertion.clone());
        return Ok(Err(Box::new(assertion)));
    }

    let (Verdict::Update(target) | Verdict::Delete(target) | Verdict::Noop(Some(target))) =
        decision.verdict
    else {
        return Ok(Ok(revision.assert(Assertion { note, ..assertion }, None)));
    };
    let target = before.and_then(|beliefs| beliefs.span(target)).filter(|span| span.void.is_none());
    let (lane, value) = revision.lanes.place(&assertion.terms);
    let target = match target {
        // In the claim's own lane, the timeline knows better than any policy.
        Some(span) if span.lane == lane && !ends_it(decision.verdict, value == span.value) => {
            return Ok(Ok(revision.assert(assertion, None)));
        }
        Some(span)
            if is_related(&revision.lanes, &assertion, span)
                && check_keys(revision, guard, &assertion, &span.opener().terms).is_ok() =>
        {
            span.opener()
        }
        _ => return Ok(Ok(revision.assert(assertion, Some(Grounds::Unrelated)))),
    };
    let copy = Assertion {
        id: MemoryId::random(assertion.id.space)?,
        terms: target.terms.clone(),
        target: Some(target.id),
        note,
        ..assertion.clone()
    };
    let ending = Assertion { act: Act::Ends, until: None, ..copy.clone() };
    Ok(Ok(match (decision.verdict, assertion.act) {
        (Verdict::Noop(_), Act::Holds) => revision.assert(copy, None),
        (Verdict::Noop(_), _) => revision.assert(assertion, None),
        // It has arrived late, so it is the claim that ends, where the fact begins.
        (Verdict::Update(_), Act::Holds)
            if assertion.start().unix_micros() < target.start().unix_micros() =>
        {
            let terms = assertion.terms.clone();
            let from = Some(target.start());
            let outcome = revision.assert(assertion, Some(Grounds::Backdated));
            revision.assert(Assertion { terms, from, cause: Some(target.id), ..ending }, None);
            outcome
        }
        (Verdict::Update(_), Act::Holds) => revision.assert_in_place_of(assertion, ending),
        _ => revision.assert(ending, None),
    }))
}

/// Whether the claim may bear on the key of `terms`.
fn check_keys(
    revision: &Revision,
    guard: &GuardPolicy,
    claim: &Assertion,
    terms: &Terms,
) -> Result<()> {
    if !guard.has_protected_keys() {
        return Ok(());
    }
    let mut screen = Screen::new(guard, claim.trust, revision.keys_of(terms));
    screen.protection(claim.act == Act::Ends || revision.has_other_value(&claim.terms));
    if screen.holds() { Err(screen.refusal()) } else { Ok(()) }
}

/// A claim that spells out the very fact that it is to delete can only mean its end.
fn ends_it(verdict: Verdict, is_same_value: bool) -> bool {
    matches!(verdict, Verdict::Delete(_)) && is_same_value
}

/// Whether a policy may act on the fact because of the claim. It must have the same subject, and
/// either be spoken of in the claim's words or have the same relation, where that may be single.
fn is_related(lanes: &Lanes, claim: &Assertion, fact: &Span) -> bool {
    let new = &claim.terms;
    let old = &fact.opener().terms;
    if lanes.names.entity(new.subject.key) != fact.lane.subject {
        return false;
    }
    let [new_relation, old_relation] = [new, old].map(|terms| lanes.vocabulary.relation_of(terms));
    let may_be_single = |key| lanes.vocabulary.relation(key).is_none_or(|known| known.single);
    if new_relation == old_relation && old_relation.is_some_and(may_be_single) {
        return true;
    }
    let quote = claim.evidence.as_ref().map_or("", |evidence| &evidence.quote);
    let ids = |text: &str| terms_in(text).iter().map(|term| term.id).collect::<HashSet<_>>();
    let said = ids(&format!("{quote}\n{}", new.text));
    let subject = ids(&format!("{} user 使用者 用户", old.subject.spelling));
    let mut topic = terms_in(old.object.as_ref().map_or(&old.text, |object| &object.spelling));
    // One character says too little, unless it is all there is.
    let is_lone = topic.len() == 1;
    topic.retain(|term| is_lone || matches!(term.kind, TermKind::Word | TermKind::Pair));
    topic.iter().any(|term| said.contains(&term.id) && !subject.contains(&term.id))
}

fn terms_in(text: &str) -> Vec<Term> {
    text::terms(&Folded::new(text))
}
