//! The relations that are known without an ontology, and how each is put into words.

use crate::{EntityType, Ontology, Relation};

/// The entity that "I" means where a message has no speaker.
pub(crate) const USER: &str = "user";

pub(crate) fn ontology() -> Ontology {
    let relation = |single, range: &[&str], opposite: Option<&str>| Relation {
        range: range.iter().map(|name| name.to_string()).collect(),
        single,
        opposite: opposite.map(String::from),
        ..Relation::default()
    };
    let relations = [
        ("name", relation(true, &[], None)),
        ("lives_in", relation(true, &["place"], None)),
        ("works_at", relation(true, &["organization"], None)),
        ("likes", relation(false, &[], Some("dislikes"))),
        ("dislikes", relation(false, &[], Some("likes"))),
    ];
    let types = ["person", "place", "organization"];
    Ontology {
        strict: false,
        types: types.map(|name| (name.into(), EntityType::default())).into(),
        relations: relations.map(|(name, relation)| (name.into(), relation)).into(),
    }
}

/// A sentence in the language of the names. `relation` is in snake case.
pub(crate) fn sentence(subject: &str, relation: &str, object: &str) -> String {
    let subject = if subject == USER { "The user" } else { subject };
    format!("{subject} {} {object}", relation.replace('_', " "))
}
