//! The relations that are known without an ontology, and how each is put into words.

mod language;
mod relations;

pub(crate) use self::language::{Language, is_han};
use self::relations::{BuiltIn, RELATIONS};
use crate::{EntityType, Ontology, ProfileTopic, Relation};

/// The entity that "I" means where a message has no speaker.
pub(crate) const USER: &str = "user";

pub(crate) fn ontology() -> Ontology {
    let types = ["person", "place", "organization", "animal"];
    let relation = |known: &BuiltIn| Relation {
        domain: known.domain.map(String::from).into_iter().collect(),
        range: known.range.map(String::from).into_iter().collect(),
        single: known.single,
        opposite: known.opposite.map(String::from),
        aliases: known.aliases.split_whitespace().map(String::from).collect(),
    };
    Ontology {
        strict: false,
        types: types.map(|name| (name.into(), EntityType::default())).into(),
        relations: RELATIONS.iter().map(|known| (known.name.into(), relation(known))).collect(),
    }
}

/// The types of a relation's subject and object, where they are sure.
pub(crate) fn types_of(relation: &str) -> (Option<&'static str>, Option<&'static str>) {
    find(relation).map_or((None, None), |known| (known.domain, known.range))
}

pub(crate) fn is_single(relation: &str) -> bool {
    RELATIONS.iter().any(|known| known.single && known.name == relation)
}

/// Where a profile has the facts of a relation, which is given by its own name.
pub(crate) fn topic_of(relation: &str) -> Option<ProfileTopic> {
    Some(match relation {
        "name" | "comes_from" => ProfileTopic::Identity,
        "lives_in" => ProfileTopic::Home,
        "works_at" | "works_as" | "works_in" | "studies_at" | "studies" | "graduated_from" => {
            ProfileTopic::Work
        }
        "marital_status" | "married_to" | "has_partner" => ProfileTopic::Partner,
        "has_child" | "has_sibling" | "has_parent" | "has_relative" => ProfileTopic::Family,
        "has_pet" => ProfileTopic::Pet,
        "allergic_to" => ProfileTopic::Allergy,
        "diet" => ProfileTopic::Diet,
        "likes" | "dislikes" => ProfileTopic::Taste,
        _ => relation.starts_with("favorite_").then_some(ProfileTopic::Taste)?,
    })
}

/// A sentence in the language of the names. `relation` is in snake case.
pub(crate) fn sentence(subject: &str, relation: &str, object: &str) -> String {
    let language = Language::of(&[subject, relation, object].concat());
    let subject = if subject == USER { language.user() } else { subject };
    format!("{subject}{}", predicate(language, relation, object))
}

/// What follows the subject in a sentence, with the space before it where one is needed.
pub(crate) fn predicate(language: Language, relation: &str, object: &str) -> String {
    match find(relation) {
        Some(known) if language == Language::English => {
            known.english.replace("{a}", article(object)).replace("{}", object)
        }
        Some(known) => language.spell(known.chinese).replace("{}", object),
        None if relation.contains(is_han) => format!("{relation}{object}"),
        None => format!(" {} {object}", relation.replace('_', " ")),
    }
}

fn find(relation: &str) -> Option<&'static BuiltIn> {
    let has_alias = |known: &&BuiltIn| known.aliases.split_whitespace().any(|it| it == relation);
    let by_name = RELATIONS.iter().find(|known| known.name == relation);
    by_name.or_else(|| RELATIONS.iter().find(has_alias))
}

/// "A " or "an ", unless the noun has its article.
pub(crate) fn article(noun: &str) -> &'static str {
    let lower = noun.to_lowercase();
    let starts = |beginnings: &[&str]| beginnings.iter().any(|it| lower.starts_with(it));
    if starts(&["a ", "an ", "the "]) {
        ""
    } else if starts(&["a", "e", "i", "o", "um", "und", "ur", "hr "]) && !starts(&["eu"]) {
        "an "
    } else {
        "a "
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_sentence_is_in_the_language_and_script_of_its_names() {
        for (subject, relation, object, expected) in [
            ("user", "lives_in", "Taipei", "The user lives in Taipei"),
            ("Mei", "allergic_to", "peanuts", "Mei is allergic to peanuts"),
            ("Mei", "works_for", "Acme", "Mei works at Acme"),
            ("Mei", "works_as", "engineer", "Mei works as an engineer"),
            ("Mei", "works_as", "a nurse", "Mei works as a nurse"),
            ("Mei", "plays_for", "the Owls", "Mei plays for the Owls"),
            ("小美", "lives_in", "東京", "小美住在東京"),
            ("小美", "works_at", "Google", "小美在Google工作"),
            ("小美", "養", "烏龜", "小美養烏龜"),
            ("user", "lives_in", "台北", "使用者住在台北"),
            ("user", "allergic_to", "蝦", "使用者對蝦過敏"),
            ("user", "allergic_to", "虾", "用户对虾过敏"),
        ] {
            assert_eq!(sentence(subject, relation, object), expected);
        }
    }

    #[test]
    fn no_name_stands_for_two_relations() {
        let mut seen = HashSet::new();
        for (name, relation) in ontology().relations {
            for name in relation.aliases.into_iter().chain([name]) {
                assert!(seen.insert(name.clone()), "{name}");
            }
        }
    }
}
