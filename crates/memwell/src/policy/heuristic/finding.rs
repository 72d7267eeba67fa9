//! What the readers of both languages find, and how it becomes a claim.

use crate::policy::Claim;
use crate::policy::time::{Onset, onset_in};
use crate::types::Author;
use crate::types::built_in::{self, Language, USER};
use crate::{FactType, Memory, Statement};

/// Whether a clause says that something is so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Polarity {
    Holds,
    /// "I don't …"
    Not,
    /// "I no longer …", "I used to …"
    Ended,
}

/// A person or pet of the speaker's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Kin {
    /// As it was written: "little sister".
    pub(super) word: String,
    pub(super) relation: &'static str,
    pub(super) name: Option<String>,
}

impl Kin {
    pub(super) fn is_pet(&self) -> bool {
        self.relation == "has_pet"
    }

    /// Whether the word alone tells who is meant. People have several sisters, but one mother.
    fn is_unique(&self) -> bool {
        matches!(self.relation, "married_to" | "has_partner" | "has_parent")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Speaker,
    Kin(Kin),
}

/// What one sentence leaves for the next.
#[derive(Default)]
pub(super) struct Context {
    /// A name after a comma may be the listener's.
    pub(super) may_address_people: bool,
    /// The message has turned to long ago, so a move or a new job in it may be long over.
    pub(super) is_in_the_past: bool,
    /// Whom "she" or "his name" may mean.
    pub(super) referent: Option<Kin>,
    /// How many have been mentioned in this sentence.
    pub(super) mentions: usize,
}

impl Context {
    pub(super) fn mention(&mut self, kin: Kin) {
        self.mentions += 1;
        self.referent = (self.mentions == 1).then_some(kin);
    }

    pub(super) fn end_sentence(&mut self) {
        if std::mem::take(&mut self.mentions) == 0 {
            self.referent = None;
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Wording {
    /// The relation's own.
    Usual,
    /// What follows the subject.
    Predicate(String),
    /// A whole sentence, in which `{}` is the speaker.
    Sentence(String),
    /// A whole sentence, word for word.
    Verbatim(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Finding {
    subject: Subject,
    relation: Option<&'static str>,
    object: Option<String>,
    wording: Wording,
    denies: bool,
    is_instruction: bool,
    /// The words that may say when it began or happened.
    time: Option<String>,
}

impl Finding {
    pub(super) fn new(relation: &'static str, object: impl Into<String>) -> Self {
        Self { relation: Some(relation), object: Some(object.into()), ..Self::blank() }
    }

    /// The end of whatever value the relation has.
    pub(super) fn end_of(relation: &'static str) -> Self {
        Self { relation: Some(relation), denies: true, ..Self::blank() }
    }

    /// Something to remember that fits no relation. Its first `{}` is the speaker.
    pub(super) fn about_speaker(sentence: String) -> Self {
        Self { wording: Wording::Sentence(sentence), ..Self::blank() }
    }

    /// Something to remember in the words that it was said in.
    pub(super) fn verbatim(sentence: String) -> Self {
        Self { wording: Wording::Verbatim(sentence), ..Self::blank() }
    }

    /// How the speaker wants to be served.
    pub(super) fn instruction(sentence: String) -> Self {
        Self { is_instruction: true, ..Self::verbatim(sentence) }
    }

    fn blank() -> Self {
        Self {
            subject: Subject::Speaker,
            relation: None,
            object: None,
            wording: Wording::Usual,
            denies: false,
            is_instruction: false,
            time: None,
        }
    }

    /// `predicate` follows the subject directly, so an English one starts with a space or `'s`.
    pub(super) fn worded(self, predicate: String) -> Self {
        Self { wording: Wording::Predicate(predicate), ..self }
    }

    pub(super) fn is_of(&self, relation: &str) -> bool {
        self.relation == Some(relation)
    }

    pub(super) fn of(self, subject: &Subject) -> Self {
        Self { subject: subject.clone(), ..self }
    }

    pub(super) fn with(self, polarity: Polarity) -> Self {
        Self { denies: polarity != Polarity::Holds, ..self }
    }

    pub(super) fn dated(self, time: Option<String>) -> Self {
        Self { time, ..self }
    }

    pub(super) fn into_claim(
        self,
        memory: &Memory,
        quote: &str,
        language: Language,
    ) -> Option<Claim> {
        let speaker = Author::of(memory).speaker();
        let (subject, label) = self.subject_and_label(speaker, language);
        let text = self.text(&label, language);
        let onset = self.time.as_deref().map_or(Onset::Unknown, |words| onset_in(words, memory.at));
        let mut statement = Statement::sentence(subject, "");
        statement.from = match onset {
            Onset::At(time) => Some(time),
            Onset::Ahead if self.relation.is_some() => return None,
            _ => None,
        };
        statement.subject_type = match &self.subject {
            Subject::Kin(kin) if kin.is_pet() && kin.name.is_some() => Some("animal".into()),
            _ => Some("person".into()),
        };
        match (self.relation, &self.subject) {
            (None, _) if self.is_instruction => statement.fact_type = FactType::Procedural,
            (None, _) if self.time.is_some() => statement.fact_type = FactType::Episodic,
            (None, _) => {}
            // As a relation, one sister's home would end another's.
            (Some(_), Subject::Kin(kin)) if kin.name.is_none() && !kin.is_unique() => {
                (!self.denies).then_some(())?;
                statement.subject = "I".into();
            }
            (Some(relation), _) => {
                let range = built_in::types_of(relation).1.filter(|_| self.object.is_some());
                statement.relation = Some(relation.into());
                statement.object_type = range.map(String::from);
                statement.object = self.object;
            }
        }
        statement.text = text.filter(|text| Some(text) != usual_text(&statement, speaker).as_ref());
        Some(Claim { denies: self.denies, ..Claim::new(memory.id, quote, statement) })
    }

    /// The statement's subject, and what its sentence calls that.
    fn subject_and_label(&self, speaker: Option<&str>, language: Language) -> (String, String) {
        let label = speaker.unwrap_or(language.user());
        let of = if language == Language::English { "'s " } else { "的" };
        match &self.subject {
            Subject::Speaker => ("I".into(), label.into()),
            Subject::Kin(Kin { name: Some(name), .. }) => (name.clone(), name.clone()),
            Subject::Kin(Kin { word, .. }) => {
                let owner = speaker.unwrap_or(if of == "的" { label } else { USER });
                (format!("{owner}{of}{word}"), format!("{label}{of}{word}"))
            }
        }
    }

    fn text(&self, label: &str, language: Language) -> Option<String> {
        Some(match &self.wording {
            Wording::Usual => {
                let predicate =
                    built_in::predicate(language, self.relation?, self.object.as_ref()?);
                let predicate =
                    if label.ends_with(" parents") { in_the_plural(&predicate) } else { predicate };
                format!("{label}{predicate}")
            }
            Wording::Predicate(predicate) if label.ends_with(" parents") => {
                format!("{label}{}", in_the_plural(predicate))
            }
            Wording::Predicate(predicate) => format!("{label}{predicate}"),
            Wording::Sentence(sentence) => sentence.replacen("{}", label, 1),
            Wording::Verbatim(sentence) => sentence.clone(),
        })
    }
}

/// The sentence that the engine makes for a statement without one.
fn usual_text(statement: &Statement, speaker: Option<&str>) -> Option<String> {
    let subject =
        if statement.subject == "I" { speaker.unwrap_or(USER) } else { &statement.subject };
    Some(built_in::sentence(subject, statement.relation.as_ref()?, statement.object.as_ref()?))
}

/// " lives in Cork" as " live in Cork".
fn in_the_plural(predicate: &str) -> String {
    match predicate.trim_start().split_once(' ') {
        Some(("is", rest)) => format!(" are {rest}"),
        Some(("doesn't", rest)) => format!(" don't {rest}"),
        Some(("can't", _)) => predicate.into(),
        Some(("was", rest)) => format!(" were {rest}"),
        Some((verb, rest)) => format!(" {} {rest}", verb.trim_end_matches('s')),
        None => predicate.into(),
    }
}
