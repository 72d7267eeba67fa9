//! Reconcile: check each claim's evidence, fetch its nearest facts, and have the policy decide.

use foldhash::HashMap;

use super::input::PolicyInput;
use crate::engine::Engine;
use crate::guard::Screen;
use crate::ingest::summary;
use crate::ledger::{Nearest, Proposal, statement};
use crate::policy::{Case, Claim, Decision, Heuristic, MemoryPolicy, Meter, Verdict};
use crate::store::MemoryRow;
use crate::types::{
    Act, Assertion, Author, Evidence, NameKey, Terms, attributed, mistakes_for_the_user,
};
use crate::{
    Error, Fact, FactType, Grounds, Kind, MemoryId, RecallRequest, Result, Statement, Trust,
    recall, text,
};

/// Each claim is looked for in its source and placed among the others, so their cost is a product.
const MOST_CLAIMS_OF_A_MEMORY: usize = 250;

pub(super) fn reconcile(
    engine: &Engine,
    given: &PolicyInput,
    claims: Vec<Claim>,
    meter: &mut Meter,
) -> Result<Vec<Proposal>> {
    let sources: HashMap<_, _> = given.rows.iter().map(|row| (row.memory.id, row)).collect();
    let mut proposals = Vec::new();
    let mut cases = Vec::new();
    let mut counts = HashMap::<_, usize>::default();
    for mut claim in claims {
        let count = counts.entry(claim.source).or_default();
        *count += 1;
        if *count == MOST_CLAIMS_OF_A_MEMORY + 1 {
            let reason = format!("only the first {MOST_CLAIMS_OF_A_MEMORY} of a memory count");
            engine.notify(crate::Event::ClaimDropped { source: claim.source, reason });
        }
        if *count > MOST_CLAIMS_OF_A_MEMORY {
            continue;
        }
        let Some(source) = sources.get(&claim.source).copied().or(given.rows.first()) else {
            break;
        };
        let assertion = screen(engine, given, source, &claim)?;
        if assertion.act != Act::Dropped {
            claim.statement.subject.clone_from(&assertion.terms.subject.spelling);
            claim.statement.text = Some(assertion.terms.text.clone());
            cases.push(Case { claim, nearest: Vec::new() });
        }
        proposals.push(Proposal { assertion, decision: Decision::new(Verdict::Add) });
    }
    if cases.is_empty() {
        return Ok(proposals);
    }

    let mut sound: Vec<_> =
        proposals.iter_mut().filter(|p| p.assertion.act != Act::Dropped).collect();
    let claims: Vec<_> = sound.iter().map(|proposal| &proposal.assertion.terms).collect();
    let nearest = engine.store.read(|tx| Nearest::read(tx, &given.space, &claims))?;
    for (case, Proposal { assertion, .. }) in cases.iter_mut().zip(sound.iter().map(|p| &**p)) {
        case.nearest = nearest.to(&assertion.terms);
        for fact in by_search(engine, given, &assertion.terms.text)? {
            if case.nearest.iter().all(|known| known.id != fact.id) {
                case.nearest.push(fact);
            }
        }
        // Outside text gets no say in what is made of the user's.
        case.nearest
            .retain(|fact| fact.trust > Trust::External || assertion.trust == Trust::External);
    }

    let decisions = given.policy.reconcile(&cases, meter)?;
    if decisions.len() != cases.len() {
        let name = given.policy.name();
        let made = decisions.len();
        let asked = cases.len();
        let message = format!("the policy {name} made {made} decisions on {asked} cases");
        return Err(Error::policy(message));
    }
    sound.iter_mut().zip(decisions).for_each(|(proposal, decision)| proposal.decision = decision);
    Ok(proposals)
}

/// A claim that fails is kept as a dropped assertion without its words, which may be anyone's.
fn screen(
    engine: &Engine,
    given: &PolicyInput,
    source: &MemoryRow,
    claim: &Claim,
) -> Result<Assertion> {
    let memory = &source.memory;
    let PolicyInput { space, vocabulary, .. } = given;
    let id = MemoryId::random(space.id)?;
    let shown = given.rows.iter().chain(&given.surroundings);
    let row_of = |id: &MemoryId| shown.clone().find(|row| row.memory.id == *id);
    let mut context: Vec<_> = claim.context.iter().filter_map(row_of).collect();
    let is_cited_rightly = claim.source == memory.id && context.len() == claim.context.len();
    // The rules take a fact's words from its source alone.
    if given.policy.name() != Heuristic.name() {
        let Statement { subject, object, text, .. } = &claim.statement;
        let parts = [subject].into_iter().chain(object).chain(text);
        let words = parts.map(String::as_str).collect::<Vec<_>>().join("\n");
        let cited: Vec<_> = context.iter().copied().chain([source]).collect();
        context.extend(summary::uncited(&words, &cited, shown));
    }
    let trust = context.iter().map(|row| row.memory.trust).fold(memory.trust, Trust::min);
    let mut assertion =
        Assertion::new(id, Act::Dropped, Terms::empty(), memory.at, trust, &memory.writer);
    let quote = text::quotation(&memory.text, &claim.quote).filter(|_| is_cited_rightly);
    assertion.evidence = Some(Evidence {
        slot: source.slot,
        source: memory.id,
        quote: quote.unwrap_or_default().into(),
        policy: given.policy.name().into(),
        context: context.iter().map(|row| (row.slot, row.memory.id)).collect(),
    });
    if quote.is_none() {
        assertion.grounds = Grounds::NoEvidence;
        return Ok(assertion);
    }
    let act = if claim.denies { Act::Ends } else { Act::Holds };
    let speaker = Author::of(memory).speaker();
    let limits = &engine.options.limits;
    // The policy's words may be another's than the source's, so they pass the guard by themselves.
    let mut guard = Screen::new(&engine.options.guard, trust, Vec::new())
        .released(memory.clearance.is_released);
    let mut stated = claim.statement.clone();
    guard.statement(&mut stated);
    assertion.is_released = memory.clearance.is_released;
    let admitted = (if guard.holds() { Err(guard.refusal()) } else { Ok(()) })
        .and_then(|()| statement::terms_of(&stated, act, speaker, vocabulary, limits))
        .and_then(|terms| Ok((terms, statement::times_of(&claim.statement, &space.zone)?)));
    match admitted {
        Ok((terms, _)) if mistakes_for_the_user(memory, &terms, &claim.quote) => {
            assertion.grounds = Grounds::NotTheUsers;
        }
        Ok((mut terms, (from, until))) => {
            let is_their_wish = |speaker: &&str| {
                terms.fact_type == FactType::Procedural && terms.subject.key == NameKey::of(speaker)
            };
            if let Some(speaker) = speaker.filter(is_their_wish) {
                terms.text = attributed(&terms.text, speaker);
            }
            assertion = Assertion { act, terms, from, until, ..assertion }
        }
        Err(error) => {
            assertion.grounds = Grounds::Rejected;
            assertion.note = Some(error.to_string());
        }
    }
    Ok(assertion)
}

fn by_search(engine: &Engine, given: &PolicyInput, text: &str) -> Result<Vec<Fact>> {
    let mut request = RecallRequest::new(text);
    request.k = given.policy.nearest_facts();
    request.filter.kinds = vec![Kind::Fact];
    if request.k == 0 {
        return Ok(Vec::new());
    }
    let hits = recall::search(engine, &given.space, &request, recall::Among::AllBut(&[]))?.hits;
    Ok(hits.into_iter().filter_map(|hit| hit.fact).collect())
}
