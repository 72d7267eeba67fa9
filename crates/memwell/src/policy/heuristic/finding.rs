//! What a sentence states, and how that becomes a claim.

use crate::policy::Claim;
use crate::types::Author;
use crate::types::built_in::{self, Language, USER, is_han};
use crate::{FactType, Memory, Statement, TimeInput};

#[derive(Debug, Clone)]
pub(super) struct Finding {
    /// `None` is the speaker.
    pub(super) subject: Option<String>,
    pub(super) relation: Option<String>,
    pub(super) object: Option<String>,
    /// What follows the subject, where the relation's own wording won't do. An English one starts
    /// with a space or `'s`.
    pub(super) predicate: Option<String>,
    /// The whole sentence, where there is neither a relation nor a predicate.
    pub(super) sentence: Option<String>,
    pub(super) fact_type: FactType,
    pub(super) denies: bool,
    pub(super) is_a_favourite: bool,
    pub(super) from: Option<TimeInput>,
    /// Either language borrows names from the other, so the grammar decides: "I live in 台北".
    pub(super) is_chinese: bool,
}

impl Finding {
    pub(super) fn new(relation: &str, object: &str) -> Self {
        Self {
            relation: Some(relation.into()),
            object: Some(object.into()),
            sentence: None,
            ..Self::sentence(object.into(), FactType::Semantic)
        }
    }

    pub(super) fn sentence(sentence: String, fact_type: FactType) -> Self {
        Self {
            is_chinese: sentence.starts_with(is_han),
            subject: None,
            relation: None,
            object: None,
            predicate: None,
            sentence: Some(sentence),
            fact_type,
            denies: false,
            is_a_favourite: false,
            from: None,
        }
    }

    /// Whether the two speak of the same thing, though perhaps under different relations.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let has_one_value = self.relation.as_deref().is_some_and(built_in::is_single);
        let objects = self.object.as_ref().zip(other.object.as_ref());
        has_one_value && self.relation == other.relation
            || objects.is_none_or(|(own, other)| own.contains(other) || other.contains(own))
    }

    pub(super) fn into_claim(self, memory: &Memory, quote: &str) -> Claim {
        let speaker = Author::of(memory).speaker();
        let is_chinese =
            self.is_chinese || self.predicate.as_ref().is_some_and(|it| it.starts_with(is_han));
        let language = if is_chinese { Language::of(&memory.text) } else { Language::English };
        let name = self.subject.as_deref().or(speaker);
        let triple = self.relation.as_deref().zip(self.object.as_deref());
        let worded = |(relation, object)| predicate_of(language, relation, object, quote);
        let predicate = self.predicate.clone().or(triple.map(worded));
        let text = predicate.map(|it| format!("{}{it}", name.unwrap_or(language.user())));
        // The engine words a statement itself, and again if its subject gets another name.
        let usual = triple.map(|(it, object)| built_in::sentence(name.unwrap_or(USER), it, object));
        let statement = Statement {
            text: text.or(self.sentence).filter(|text| Some(text) != usual.as_ref()),
            subject_type: self.subject.is_none().then(|| "person".into()),
            object_type: triple.and_then(|(it, _)| built_in::types_of(it).1).map(String::from),
            fact_type: self.fact_type,
            from: self.from,
            relation: self.relation,
            object: self.object,
            ..Statement::sentence(self.subject.unwrap_or_else(|| "I".into()), "")
        };
        Claim { denies: self.denies, ..Claim::new(memory.id, quote, statement) }
    }
}

/// An intolerance is an `allergic_to`, and its sentence keeps the difference.
fn predicate_of(language: Language, relation: &str, object: &str, quote: &str) -> String {
    let has = |words: [&str; 2]| words.iter().any(|it| quote.to_lowercase().contains(it));
    if relation != "allergic_to" || !has(["intoleran", "不耐"]) || has(["allerg", "敏"]) {
        return built_in::predicate(language, relation, object);
    }
    match language {
        Language::English => format!(" is intolerant to {object}"),
        _ => format!("{}{object}不耐", language.spell("對")),
    }
}
