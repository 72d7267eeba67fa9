//! Applying a policy's claims, as far as the ontology, the guard and the timelines allow.

use std::sync::Arc;

use foldhash::HashSet;

use super::reading::Extent;
use super::revision::Revision;
use super::{Beliefs, LATEST, Lanes, Span, Vocabulary, read_vocabulary};
use crate::guard::Screen;
use crate::policy::{Decision, Verdict};
use crate::text::{self, Folded, Term, TermKind};
use crate::types::{Act, Assertion, Terms};
use crate::unit_of_work::UnitOfWork;
use crate::{Asserted, Event, Grounds, GuardPolicy, MemoryId, Result};

const MAX_NOTE_BYTES: usize = 400;

/// A claim as it would be stored, and what the policy wants done with it.
pub(crate) struct Proposal {
    pub(crate) assertion: Assertion,
    pub(crate) decision: Decision,
}

/// Returns what has become of the claims that count, each with its source.
pub(crate) fn apply_proposals(
    work: &mut UnitOfWork,
    mut proposals: Vec<Proposal>,
) -> Result<Vec<(MemoryId, Asserted)>> {
    let mut asserted = Vec::new();
    if proposals.is_empty() {
        return Ok(asserted);
    }
    let targets: Vec<_> =
        proposals.iter().filter_map(|it| target_of(it.decision.verdict)).collect();
    let targets = work.tx.assertions_by_id(work.space.id, &targets)?;
    if !targets.is_empty() {
        let vocabulary = read_vocabulary(work.tx, work.space.id)?;
        proposals.iter_mut().for_each(|it| keep_new_details(it, &targets, &vocabulary));
    }
    let claims = proposals.iter().map(|proposal| &proposal.assertion);
    let touched: Vec<_> =
        claims.chain(targets.iter().map(AsRef::as_ref)).map(|it| &it.terms).collect();
    let mut revision = Revision::open(work, Extent::Lanes(&touched))?;
    let before = (!targets.is_empty()).then(|| Beliefs::of(&revision.ledger, LATEST));
    // A passage may have taken over assertions from the one that it replaced.
    let standing = revision.ledger.assertions.iter().filter(|a| a.stands_at(LATEST));
    let carried: HashSet<_> =
        standing.map(|a| (a.source_slot(), a.act, revision.lanes.place(&a.terms))).collect();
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
        match apply(&mut revision, &work.options().guard, before.as_ref(), proposal)? {
            Ok(outcome) => asserted.push((source, outcome)),
            Err(claim) if claim.grounds == Grounds::PassedOver => {}
            Err(claim) => {
                work.notify(Event::ClaimDropped { source, reason: claim.step().explanation })
            }
        }
    }
    revision.commit(work)?;
    Ok(asserted)
}

/// A new dose of a medicine may have the old one's relation and object, and would pass for a repeat.
/// Such an update is stored as a sentence, unless the ontology knows the relation.
fn keep_new_details(proposal: &mut Proposal, targets: &[Arc<Assertion>], vocabulary: &Vocabulary) {
    let Verdict::Update(id) = proposal.decision.verdict else { return };
    let Some(old) = targets.iter().find(|target| target.id == id) else { return };
    let new = &mut proposal.assertion.terms;
    let keys = |terms: &Terms| [&terms.relation, &terms.object].map(|it| Some(it.as_ref()?.key));
    let is_made_up = new.relation.as_ref().is_some_and(|it| vocabulary.relation(it.key).is_none());
    if is_made_up && keys(new) == keys(&old.terms) && new.text != old.terms.text {
        new.relation = None;
        new.object = None;
        new.object_type = None;
    }
}

/// The fact that a verdict is about.
fn target_of(verdict: Verdict) -> Option<MemoryId> {
    match verdict {
        Verdict::Update(target) | Verdict::Delete(target) => Some(target),
        Verdict::Noop(target) => target,
        Verdict::Add => None,
    }
}

/// The inner error is the claim as it was dropped.
pub(super) fn apply(
    revision: &mut Revision,
    guard: &GuardPolicy,
    before: Option<&Beliefs>,
    Proposal { mut assertion, decision }: Proposal,
) -> Result<Result<Asserted, Box<Assertion>>> {
    let mut note = decision.reason.map(|reason| guard.without_secrets(&reason.replace('\0', "")));
    if let Some(note) = &mut note {
        note.truncate(note.floor_char_boundary(MAX_NOTE_BYTES));
    }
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

    let Some(target) = target_of(decision.verdict) else {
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
