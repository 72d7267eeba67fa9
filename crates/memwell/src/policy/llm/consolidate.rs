//! Duplicates that take judgement to see, in one call, beside those that show in their spelling.

use std::borrow::Cow;

use serde::Serialize;

use super::prompts::Prompt;
use super::{Llm, excerpt, reply};
use crate::Result;
use crate::llm::Schema;
use crate::policy::{Duplicate, Meter, Survey, duplicates};
use crate::text::letters;
use crate::types::built_in::USER;

const PAIR: Schema = Schema::Object(&[("keep", Schema::Integer), ("same", Schema::Integer)]);
const SCHEMA: Schema = Schema::Object(&[("duplicates", Schema::List(&PAIR))]);

/// The facts' numbers go on from the entities', so that a number says which it is.
#[derive(Serialize)]
struct ConsolidateInput<'a> {
    entities: Vec<NumberedEntity<'a>>,
    facts: Vec<NumberedFact<'a>>,
}

#[derive(Serialize)]
struct NumberedEntity<'a> {
    #[serde(skip)]
    entity: &'a crate::Entity,
    n: usize,
    name: Cow<'a, str>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    entity_type: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct NumberedFact<'a> {
    #[serde(skip)]
    fact: &'a crate::Fact,
    n: usize,
    subject: Cow<'a, str>,
    text: Cow<'a, str>,
}

pub(super) fn consolidate(llm: &Llm, survey: &Survey, meter: &mut Meter) -> Result<Vec<Duplicate>> {
    let mut found = duplicates::by_spelling(survey);
    let input = ConsolidateInput::new(survey, llm.settings.batch_size.bytes);
    if input.entities.len() < 2 && input.facts.len() < 2 {
        return Ok(found);
    }
    let pairs = llm.ask(Prompt::Consolidate, &input, &SCHEMA, meter, |text| {
        reply::list(text, "duplicates", |item| {
            item.text("keep").and(item.text("same"))?;
            Some(item.place("keep").zip(item.place("same")))
        })
    })?;
    for duplicate in
        pairs.into_iter().flatten().filter_map(|(keep, same)| input.duplicate(keep, same))
    {
        if !found.iter().any(|earlier| collide(earlier, &duplicate)) {
            found.push(duplicate);
        }
    }
    Ok(found)
}

impl<'a> ConsolidateInput<'a> {
    /// The latest facts, and the entities of the latest facts.
    fn new(survey: &'a Survey, bytes: usize) -> Self {
        let mut latest = foldhash::HashMap::default();
        for (age, fact) in survey.facts.iter().enumerate().rev() {
            latest.extend(fact.object.iter().chain([&fact.subject]).map(|name| (name, age)));
        }
        let mut entities: Vec<_> = survey.entities.iter().collect();
        entities.sort_by_key(|entity| latest.get(&entity.name).unwrap_or(&usize::MAX));
        let entities = (1..).zip(entities).map(|(n, entity)| NumberedEntity {
            entity,
            n,
            name: excerpt::name(&entity.name),
            entity_type: entity.entity_type.as_deref().map(excerpt::name),
        });
        let entities = excerpt::first(entities, bytes / 2);
        let facts = (entities.len() + 1..).zip(&survey.facts).map(|(n, fact)| NumberedFact {
            fact,
            n,
            subject: excerpt::name(&fact.subject),
            text: excerpt::sentence(&fact.text),
        });
        Self { facts: excerpt::first(facts, bytes), entities }
    }

    /// `None` for a pair that plainly isn't one.
    fn duplicate(&self, keep: usize, same: usize) -> Option<Duplicate> {
        if keep == same {
            return None;
        }
        if let (Some(keep), Some(same)) = (self.entities.get(keep), self.entities.get(same)) {
            let (keep, same) = if same.entity.name == USER { (same, keep) } else { (keep, same) };
            let types = keep.entity_type.as_ref().zip(same.entity_type.as_ref());
            let entity = keep.entity.name.clone();
            let alias = same.entity.name.clone();
            return (types.is_none_or(|(a, b)| a == b) && !differ_in_numbers(&entity, &alias))
                .then_some(Duplicate::Entities { alias, entity });
        }
        let fact =
            |place: usize| Some(self.facts.get(place.checked_sub(self.entities.len())?)?.fact);
        let keep = fact(keep)?;
        let same = fact(same)?;
        (keep.subject == same.subject && !differ_in_numbers(&keep.text, &same.text))
            .then_some(Duplicate::Facts(keep.id, same.id))
    }
}

/// To a model, two order numbers look much alike.
fn differ_in_numbers(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| letters(text).replace(|c: char| !c.is_ascii_digit(), ""));
    !a.is_empty() && !b.is_empty() && a != b
}

/// Both can't be applied, or together they would chain merges that nobody proposed.
fn collide(a: &Duplicate, b: &Duplicate) -> bool {
    match (a, b) {
        (
            Duplicate::Entities { alias, entity },
            Duplicate::Entities { alias: other_alias, entity: other_entity },
        ) => alias == other_alias || alias == other_entity || entity == other_alias,
        (Duplicate::Facts(a, b), Duplicate::Facts(c, d)) => a == c || a == d || b == c || b == d,
        _ => false,
    }
}
