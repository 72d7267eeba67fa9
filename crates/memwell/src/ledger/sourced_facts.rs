//! Facts that come with the text that states them. They commit with it, whatever the policy.

use super::claims::{self, Proposal};
use super::reading::{Extent, read_vocabulary};
use super::revision::Revision;
use super::{Vocabulary, statement};
use crate::guard::Screen;
use crate::policy::{Decision, Verdict};
use crate::store::NewRow;
use crate::types::{Act, Assertion, Evidence, Slot, Terms};
use crate::unit_of_work::UnitOfWork;
use crate::{Asserted, Limits, Memory, MemoryId, NewMemory, Result, Statement, Zone};

/// In the place of a policy's name.
const GIVEN: &str = "given";

pub(crate) fn validate(new: &NewMemory, limits: &Limits) -> Result<()> {
    let Some(fact) = &new.fact else { return Ok(()) };
    terms_of(fact, &new.text, new.speaker.as_deref(), &Vocabulary::shared(None), limits)
        .and_then(|_| statement::times_of(fact, &Zone::UTC).map(drop))
        .map_err(|error| error.with_context("`fact`"))
}

/// Returns what became of each, with its source. A text that is held states nothing.
pub(crate) fn state<'a>(
    work: &mut UnitOfWork,
    rows: impl Iterator<Item = (Slot, &'a NewRow)>,
) -> Result<Vec<(MemoryId, Asserted)>> {
    let stating: Vec<_> = rows
        .filter(|(_, row)| !row.memory.is_withheld() && !row.memory.session_only)
        .filter_map(|(slot, row)| Some((slot, &row.memory, row.fact.as_deref()?)))
        .collect();
    if stating.is_empty() {
        return Ok(Vec::new());
    }
    let vocabulary = read_vocabulary(work.tx, work.space.id)?;
    let mut assertions = Vec::new();
    for (slot, source, fact) in stating {
        let assertion = assertion_of(work, &vocabulary, slot, source, fact.clone())?;
        assertions.extend(assertion.map(|assertion| (source.id, assertion)));
    }
    let claims: Vec<_> = assertions.iter().map(|(_, assertion)| &assertion.terms).collect();
    let mut revision = Revision::open(work, Extent::Lanes(&claims))?;
    let mut outcomes = Vec::new();
    for (source, assertion) in assertions {
        let proposal = Proposal { assertion, decision: Decision::new(Verdict::Add) };
        // A claim that the ontology refuses stays on record as dropped.
        let outcome = claims::apply(&mut revision, &work.options().guard, None, proposal)?;
        outcomes.extend(outcome.map(|outcome| (source, outcome)));
    }
    revision.commit(work).map(|()| outcomes)
}

/// The fact's words may be others than its source's, so they pass the guard by themselves.
fn assertion_of(
    work: &UnitOfWork,
    vocabulary: &Vocabulary,
    slot: Slot,
    source: &Memory,
    mut fact: Statement,
) -> Result<Option<Assertion>> {
    let options = work.options();
    let mut guard = Screen::new(&options.guard, source.trust, Vec::new());
    guard.statement(&mut fact);
    let mut terms =
        terms_of(&fact, &source.text, source.speaker.as_deref(), vocabulary, &options.limits)?;
    guard.text(&mut terms.text);
    if guard.holds() {
        return Ok(None);
    }
    let (from, until) = statement::times_of(&fact, &work.space.zone)?;
    let quote = source.text.clone();
    let policy = GIVEN.into();
    let evidence = Some(Evidence { slot, source: source.id, quote, policy, context: Vec::new() });
    let id = MemoryId::random(work.space.id)?;
    let said = Assertion::new(id, Act::Holds, terms, source.at, source.trust, &source.writer);
    Ok(Some(Assertion { from, until, evidence, ..said }))
}

/// A fact that is only a subject has the text as its sentence.
fn terms_of(
    fact: &Statement,
    text: &str,
    speaker: Option<&str>,
    vocabulary: &Vocabulary,
    limits: &Limits,
) -> Result<Terms> {
    let text = fact.text.clone().or(fact.relation.is_none().then(|| text.into()));
    let fact = Statement { text, ..fact.clone() };
    statement::terms_of(&fact, Act::Holds, speaker, vocabulary, limits)
}
