//! Duplicates that show in their spelling. A wrong merge is worse than a missed one.

use foldhash::HashMap;

use super::{Duplicate, Survey};
use crate::text::{self, Folded, TermId};
use crate::types::NameKey;
use crate::types::built_in::USER;
use crate::{Entity, Fact};

const ARTICLES: [&str; 3] = ["the ", "a ", "an "];
/// What a company's name is the same without, folded.
const LEGAL_FORMS: [&str; 12] = [
    " inc",
    " ltd",
    " llc",
    " corp",
    " corporation",
    " gmbh",
    " plc",
    " limited",
    "股份有限公司",
    "有限公司",
    "公司",
    "株式会社",
];
const FILLERS: [&str; 12] =
    ["the", "a", "an", "really", "very", "also", "just", "that", "的", "了", "很", "也"];

pub(super) fn by_spelling(survey: &Survey) -> Vec<Duplicate> {
    let mut duplicates = Vec::from_iter(user_by_name(survey));
    // The entities with the most facts come first, and keep their names.
    let mut entities = HashMap::<NameKey, &Entity>::default();
    for entity in &survey.entities {
        let first = *entities.entry(bare_name(entity)).or_insert(entity);
        if first.name != entity.name {
            duplicates.push(Duplicate::Entities {
                alias: entity.name.clone(),
                entity: first.name.clone(),
            });
        }
    }
    let mut facts = HashMap::default();
    for fact in survey.facts.iter().rev() {
        let first = *facts.entry((NameKey::of(&fact.subject), wording(fact))).or_insert(fact.id);
        duplicates.extend((first != fact.id).then_some(Duplicate::Facts(first, fact.id)));
    }
    duplicates
}

/// "My name is Mei" makes the space's person the Mei that other facts are about.
fn user_by_name(survey: &Survey) -> Option<Duplicate> {
    let is_name = |fact: &&Fact| fact.subject == USER && fact.relation.as_deref() == Some("name");
    let name = NameKey::of(survey.facts.iter().find(is_name)?.object.as_ref()?);
    let is_another = |fact: &Fact| {
        fact.subject == USER
            && !is_name(&fact)
            && fact.object.as_deref().map(NameKey::of) == Some(name)
    };
    let named = survey.facts.iter().find(|fact| NameKey::of(&fact.subject) == name)?;
    (!survey.facts.iter().any(is_another))
        .then(|| Duplicate::Entities { alias: USER.into(), entity: named.subject.clone() })
}

fn bare_name(entity: &Entity) -> NameKey {
    let folded = Folded::new(&entity.name);
    let name = folded.as_str().trim_end_matches('.');
    let name = ARTICLES.iter().find_map(|article| name.strip_prefix(article)).unwrap_or(name);
    // 台北市 is 台北, but 超市 isn't 超.
    let city = (entity.entity_type.as_deref() == Some("place")).then_some(&"市");
    let shortened = LEGAL_FORMS.iter().chain(city).find_map(|form| name.strip_suffix(form));
    NameKey::of_folded(shortened.filter(|rest| rest.chars().count() > 1).unwrap_or(name))
}

/// The sentence's words and characters in order, stemmed and without fillers. "Not" stays.
fn wording(fact: &Fact) -> Vec<TermId> {
    let folded = Folded::new(&fact.text);
    let mut terms = text::terms(&folded);
    terms.retain(|term| {
        let spelling = &folded.as_str()[term.span.clone()];
        let is_unit =
            term.kind.is_content() || spelling.is_ascii() || spelling.chars().count() == 1;
        is_unit && !FILLERS.contains(&spelling)
    });
    terms.into_iter().map(|term| term.id).collect()
}
