//! Reconcile: check each claim's evidence, fetch its nearest facts, and have the policy decide.

use foldhash::HashMap;

use super::extract::Reading;
use super::{statement, summary};
use crate::authors::{self, Author};
use crate::engine::Engine;
use crate::facts::{Act, Assertion, Beliefs, Evidence, Key, LATEST, Span, Terms};
use crate::guard::Screen;
use crate::policy::{Case, Claim, Decision, Heuristic, MemoryPolicy, Meter, Verdict};
use crate::store::{MemoryRow, Subjects};
use crate::{
    Error, Fact, FactType, Grounds, Kind, MemoryId, RecallRequest, Result, Statement, Trust,
    recall, text,
};

/// How many facts with a claim's subject, and its relation or object, a policy is shown.
const MOST_RELATED: usize = 8;
const MOST_SOURCES: usize = 8;
/// Each claim is looked for in its source and placed among the others, so their cost is a product.
const MOST_CLAIMS_OF_A_MEMORY: usize = 250;

/// A claim as it would be stored, and what the policy wants done with it.
pub(super) struct Proposal {
    pub(super) assertion: Assertion,
    pub(super) decision: Decision,
}

pub(super) fn reconcile(
    engine: &Engine,
    reading: &Reading,
    claims: Vec<Claim>,
    meter: &mut Meter,
) -> Result<Vec<Proposal>> {
    let sources: HashMap<_, _> = reading.rows.iter().map(|row| (row.memory.id, row)).collect();
    let mut proposals = Vec::new();
    let mut cases = Vec::new();
    let mut counts = HashMap::<_, usize>::default();
    for mut claim in claims {
        let count = counts.entry(claim.source).or_default();
        *count += 1;
        if *count == MOST_CLAIMS_OF_A_MEMORY + 1 {
            let reason = format!("only the first {MOST_CLAIMS_OF_A_MEMORY} of a memory count");
            engine.tell(crate::Event::ClaimDropped { source: claim.source, reason });
        }
        if *count > MOST_CLAIMS_OF_A_MEMORY {
            continue;
        }
        let Some(source) = sources.get(&claim.source).copied().or(reading.rows.first()) else {
            break;
        };
        let assertion = screen(engine, reading, source, &claim)?;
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
    let subjects: Vec<_> = sound.iter().map(|p| p.assertion.terms.subject.key).collect();
    let ledger = engine.store.read(|tx| tx.ledger(reading.space.id, Subjects::Only(&subjects)))?;
    let mut nearest = Nearest::new(Beliefs::of(&ledger, LATEST), reading.space.now().unix_micros());
    for (case, Proposal { assertion, .. }) in cases.iter_mut().zip(sound.iter().map(|p| &**p)) {
        case.nearest = nearest.by_terms(&assertion.terms);
        for fact in by_search(engine, reading, &assertion.terms.text)? {
            if case.nearest.iter().all(|known| known.id != fact.id) {
                case.nearest.push(fact);
            }
        }
        // Outside text gets no say in what is made of the user's.
        case.nearest
            .retain(|fact| fact.trust > Trust::External || assertion.trust == Trust::External);
    }

    let decisions = reading.policy.reconcile(&cases, meter)?;
    if decisions.len() != cases.len() {
        let name = reading.policy.name();
        let made = decisions.len();
        let asked = cases.len();
        return Err(Error::policy(format!(
            "the policy {name} made {made} decisions on {asked} cases"
        )));
    }
    sound.iter_mut().zip(decisions).for_each(|(proposal, decision)| proposal.decision = decision);
    Ok(proposals)
}

/// A claim that fails is kept as a dropped assertion without its words, which may be anyone's.
fn screen(
    engine: &Engine,
    reading: &Reading,
    source: &MemoryRow,
    claim: &Claim,
) -> Result<Assertion> {
    let memory = &source.memory;
    let Reading { space, vocabulary, .. } = reading;
    let nothing = Terms {
        subject: String::new().into(),
        relation: None,
        object: None,
        text: String::new(),
        subject_type: None,
        object_type: None,
        fact_type: FactType::Semantic,
    };
    let id = MemoryId::random(space.id)?;
    let shown = |id: &MemoryId| {
        reading.rows.iter().chain(&reading.surroundings).find(|row| row.memory.id == *id)
    };
    let mut context: Vec<_> = claim.context.iter().filter_map(shown).collect();
    let is_cited_rightly = claim.source == memory.id && context.len() == claim.context.len();
    // The rules take a fact's words from its source alone.
    if reading.policy.name() != Heuristic.name() {
        let Statement { subject, object, text, .. } = &claim.statement;
        let words = [subject]
            .into_iter()
            .chain(object)
            .chain(text)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("\n");
        let cited: Vec<_> = context.iter().copied().chain([source]).collect();
        context.extend(summary::uncited(
            &words,
            &cited,
            reading.rows.iter().chain(&reading.surroundings),
        ));
    }
    let trust = context.iter().map(|row| row.memory.trust).fold(memory.trust, Trust::min);
    let mut assertion =
        Assertion::new(id, Act::Dropped, nothing, memory.at, (trust, &memory.writer));
    let quote = text::quotation(&memory.text, &claim.quote).filter(|_| is_cited_rightly);
    assertion.evidence = Some(Evidence {
        slot: source.slot,
        source: memory.id,
        quote: quote.unwrap_or_default().into(),
        policy: reading.policy.name().into(),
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
        Ok((terms, _)) if authors::mistakes_for_the_user(memory, &terms, &claim.quote) => {
            assertion.grounds = Grounds::NotTheUsers;
        }
        Ok((mut terms, (from, until))) => {
            let is_their_wish = |speaker: &&str| {
                terms.fact_type == FactType::Procedural && terms.subject.key == Key::of(speaker)
            };
            if let Some(speaker) = speaker.filter(is_their_wish) {
                terms.text = authors::attributed(&terms.text, speaker);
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

/// The current facts of the claims' subjects, filed under what a claim may share with them.
struct Nearest {
    beliefs: Beliefs,
    now: i64,
    /// By subject and then relation or object: places among the spans, ascending.
    filed: HashMap<[Key; 2], Vec<usize>>,
    facts: HashMap<usize, Fact>,
}

impl Nearest {
    fn new(beliefs: Beliefs, now: i64) -> Self {
        let mut nearest =
            Self { beliefs, now, filed: HashMap::default(), facts: HashMap::default() };
        let holds = |(_, span): &(usize, &Span)| span.holds_at(now);
        for (place, span) in nearest.beliefs.spans.iter().enumerate().filter(holds) {
            for key in nearest.keys_of(&span.opener().terms) {
                nearest.filed.entry(key).or_default().push(place);
            }
        }
        nearest
    }

    fn keys_of(&self, terms: &Terms) -> Vec<[Key; 2]> {
        let lanes = &self.beliefs.lanes;
        let object = terms.object.as_ref().map(|object| lanes.names.entity(object.key));
        let relation = lanes.vocabulary.relation_of(terms);
        let subject = lanes.names.entity(terms.subject.key);
        object.into_iter().chain(relation).map(|key| [subject, key]).collect()
    }

    /// Those with the same object first, and the latest first among them.
    fn by_terms(&mut self, terms: &Terms) -> Vec<Fact> {
        let mut places = Vec::new();
        for key in self.keys_of(terms) {
            for &place in self.filed.get(&key).into_iter().flatten().rev().take(MOST_RELATED) {
                places.extend((!places.contains(&place)).then_some(place));
            }
        }
        let fact = |place: usize| {
            let build = || {
                let mut fact = self.beliefs.fact(&self.beliefs.spans[place], self.now);
                fact.sources.truncate(MOST_SOURCES);
                fact
            };
            self.facts.entry(place).or_insert_with(build).clone()
        };
        places.into_iter().take(MOST_RELATED).map(fact).collect()
    }
}

fn by_search(engine: &Engine, reading: &Reading, text: &str) -> Result<Vec<Fact>> {
    let mut request = RecallRequest::new(text);
    request.k = reading.policy.nearest_facts();
    request.filter.kinds = vec![Kind::Fact];
    if request.k == 0 {
        return Ok(Vec::new());
    }
    let hits = recall::search(engine, &reading.space, &request, recall::Among::AllBut(&[]))?.hits;
    Ok(hits.into_iter().filter_map(|hit| hit.fact).collect())
}
