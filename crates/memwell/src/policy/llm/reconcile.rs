//! How claims bear on known facts, in at most one call. Where the model can't say, a claim is
//! added: that loses nothing, and the timeline still applies the ontology.

use std::borrow::Cow;

use serde::Serialize;

use super::prompts::Prompt;
use super::reply::{self, Item};
use super::{Llm, excerpt};
use crate::llm::Schema;
use crate::policy::{Case, Decision, Meter, Verdict};
use crate::{Fact, MemoryId};

const CALLS_PER_BATCH: u64 = 2;
const FACTS_PER_CLAIM: usize = 10;

const DECISION: Schema = Schema::Object(&[
    ("claim", Schema::Integer),
    ("fact", Schema::Integer),
    ("reason", Schema::Text),
    ("action", Schema::OneOf(&["ADD", "UPDATE", "DELETE", "NOOP"])),
]);
const SCHEMA: Schema = Schema::Object(&[("decisions", Schema::List(&DECISION))]);

pub(super) fn reconcile(llm: &Llm, cases: &[Case], meter: &mut Meter) -> Vec<Decision> {
    let input = ReconcileInput::new(cases, llm.settings.batch_size.bytes);
    let decided = if input.claims.is_empty() {
        Ok(Vec::new())
    } else if meter.usage.calls >= CALLS_PER_BATCH {
        Err("the batch had used its two calls".into())
    } else {
        llm.ask(Prompt::Reconcile, &input, &SCHEMA, meter, |text| {
            reply::list(text, "decisions", |item| input.read(item))
        })
        .map_err(|error| error.to_string())
    };
    let decide = |(place, case): (usize, &Case)| match &decided {
        _ if case.nearest.is_empty() => Decision::new(Verdict::Add),
        _ if input.claims.iter().all(|claim| claim.place != place) => {
            unjudged("the prompt was full")
        }
        Err(why) => unjudged(why),
        Ok(decisions) => (decisions.iter().find(|(decided, _)| *decided == place))
            .map_or_else(|| unjudged("the LLM gave no usable decision"), |(_, d)| d.clone()),
    };
    cases.iter().enumerate().map(decide).collect()
}

fn unjudged(why: &str) -> Decision {
    let reason = format!("added without comparing it to known facts: {why}");
    Decision { verdict: Verdict::Add, reason: Some(reason) }
}

/// The cases as the model reads them.
#[derive(Default, Serialize)]
struct ReconcileInput<'a> {
    facts: Vec<KnownFact<'a>>,
    claims: Vec<NewClaim<'a>>,
}

#[derive(Serialize)]
struct KnownFact<'a> {
    #[serde(skip)]
    id: MemoryId,
    n: usize,
    subject: Cow<'a, str>,
    text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
}

#[derive(Serialize)]
struct NewClaim<'a> {
    /// Its index among all the cases.
    #[serde(skip)]
    place: usize,
    n: usize,
    subject: Cow<'a, str>,
    text: Option<Cow<'a, str>>,
    quote: Cow<'a, str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    denies: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    near: Vec<usize>,
}

impl<'a> ReconcileInput<'a> {
    /// Takes no further case once it has `bytes`.
    fn new(cases: &'a [Case], bytes: usize) -> Self {
        let mut input = Self::default();
        for (place, Case { claim, nearest }) in cases.iter().enumerate() {
            if nearest.is_empty() {
                continue;
            }
            let near = nearest.iter().take(FACTS_PER_CLAIM).map(|f| input.number(f)).collect();
            input.claims.push(NewClaim {
                place,
                n: input.claims.len() + 1,
                subject: excerpt::name(&claim.statement.subject),
                text: claim.statement.text.as_deref().map(excerpt::sentence),
                quote: excerpt::sentence(&claim.quote),
                denies: claim.denies,
                from: claim.statement.from.map(|from| from.to_string()),
                near,
            });
            if excerpt::size(&input) >= bytes {
                break;
            }
        }
        input
    }

    fn number(&mut self, fact: &'a Fact) -> usize {
        if let Some(known) = self.facts.iter().find(|known| known.id == fact.id) {
            return known.n;
        }
        self.facts.push(KnownFact {
            id: fact.id,
            n: self.facts.len() + 1,
            subject: excerpt::name(&fact.subject),
            text: excerpt::sentence(&fact.text),
            from: fact.valid_at.map(|at| at.date().to_string()),
        });
        self.facts.len()
    }

    fn read(&self, item: &Item) -> Option<(usize, Decision)> {
        let claim = self.claims.get(item.place("claim")?)?;
        let fact = item.place("fact").and_then(|place| self.facts.get(place));
        let target = fact.filter(|fact| claim.near.contains(&fact.n)).map(|fact| fact.id);
        let verdict = match (item.text("action")?.to_uppercase().as_str(), claim.denies) {
            // A denial is no further source of the fact that it denies.
            ("ADD", _) | ("NOOP", true) => {
                // The model's reason may tell of other facts, and would outlive their erasure.
                return Some((claim.place, Decision::new(Verdict::Add)));
            }
            ("UPDATE", false) => Verdict::Update(target?),
            ("DELETE", _) | ("UPDATE", true) => Verdict::Delete(target?),
            ("NOOP", false) => Verdict::Noop(Some(target?)),
            _ => return None,
        };
        let reason = item.text("reason").map(|reason| excerpt::sentence(&reason).into());
        Some((claim.place, Decision { verdict, reason }))
    }
}
