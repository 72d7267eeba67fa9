//! Facts that come with the text that states them. They commit with it, whatever the policy.

use super::reconcile::Proposal;
use super::{Revision, commit, statement};
use crate::facts::{Act, Assertion, Evidence, Terms, Vocabulary};
use crate::guard::Screen;
use crate::model::Slot;
use crate::policy::{Decision, Verdict};
use crate::store::{NewRow, SpaceRow, Subjects, Tx};
use crate::{Asserted, Limits, Memory, MemoryId, NewMemory, Options, Result, Statement, Zone};

/// In the place of a policy's name.
const GIVEN: &str = "given";

pub(super) fn validate(new: &NewMemory, limits: &Limits) -> Result<()> {
    let Some(fact) = &new.fact else { return Ok(()) };
    terms_of(fact, (&new.text, new.speaker.as_deref()), &Vocabulary::new(None), limits)
        .and_then(|_| statement::times_of(fact, &Zone::UTC).map(drop))
        .map_err(|error| error.with_context("`fact`"))
}

/// Returns what became of each, with its source. A text that is held states nothing.
pub(super) fn state<'a>(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    rows: impl Iterator<Item = (Slot, &'a NewRow)>,
) -> Result<Vec<(MemoryId, Asserted)>> {
    let stating: Vec<_> = rows
        .filter(|(_, row)| !row.memory.is_withheld() && !row.memory.session_only)
        .filter_map(|(slot, row)| Some((slot, &row.memory, row.fact.as_deref()?)))
        .collect();
    if stating.is_empty() {
        return Ok(Vec::new());
    }
    let vocabulary = tx.vocabulary(space.id)?;
    let mut assertions = Vec::new();
    for (slot, source, fact) in stating {
        let assertion = assertion_of(space, options, &vocabulary, (slot, source), fact.clone())?;
        assertions.extend(assertion.map(|assertion| (source.id, assertion)));
    }
    let subjects: Vec<_> = assertions.iter().map(|(_, a)| a.terms.subject.key).collect();
    let mut revision = Revision::open(tx, space.id, Subjects::Only(&subjects))?;
    let mut outcomes = Vec::new();
    for (source, assertion) in assertions {
        let proposal = Proposal { assertion, decision: Decision::new(Verdict::Add) };
        // A claim that the ontology refuses stays on record as dropped.
        let outcome = commit::apply(&mut revision, &options.guard, None, proposal)?;
        outcomes.extend(outcome.map(|outcome| (source, outcome)));
    }
    revision.commit(tx, space).map(|()| outcomes)
}

/// The fact's words may be others than its source's, so they pass the guard by themselves.
fn assertion_of(
    space: &SpaceRow,
    options: &Options,
    vocabulary: &Vocabulary,
    (slot, source): (Slot, &Memory),
    mut fact: Statement,
) -> Result<Option<Assertion>> {
    let mut guard = Screen::new(&options.guard, source.trust, Vec::new());
    guard.statement(&mut fact);
    let said = (&*source.text, source.speaker.as_deref());
    let mut terms = terms_of(&fact, said, vocabulary, &options.limits)?;
    guard.text(&mut terms.text);
    if guard.holds() {
        return Ok(None);
    }
    let (from, until) = statement::times_of(&fact, &space.zone)?;
    let quote = source.text.clone();
    let policy = GIVEN.into();
    let evidence = Some(Evidence { slot, source: source.id, quote, policy, context: Vec::new() });
    let id = MemoryId::random(space.id)?;
    let by = (source.trust, &source.writer);
    Ok(Some(Assertion {
        from,
        until,
        evidence,
        ..Assertion::new(id, Act::Holds, terms, source.at, by)
    }))
}

/// A fact that is only a subject has the text as its sentence.
fn terms_of(
    fact: &Statement,
    (text, speaker): (&str, Option<&str>),
    vocabulary: &Vocabulary,
    limits: &Limits,
) -> Result<Terms> {
    let text = fact.text.clone().or(fact.relation.is_none().then(|| text.into()));
    statement::terms_of(
        &Statement { text, ..fact.clone() },
        Act::Holds,
        speaker,
        vocabulary,
        limits,
    )
}
