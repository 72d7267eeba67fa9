//! What the reader makes of a sentence, or of a part of one.
#![allow(unreachable_pub, reason = "`named_enum` makes public types")]

use std::ops::Range;

use super::{ProfileTopic, named_enum};
use crate::text::{self, Folded, Term, TermId, TermKind};

/// In the order of the reader's outputs.
pub(crate) const READ_TOPICS: [ProfileTopic; 15] = {
    use ProfileTopic::*;
    [
        Identity,
        Home,
        Work,
        Partner,
        Family,
        Pet,
        Health,
        Medicine,
        Allergy,
        Diet,
        Taste,
        Plan,
        Purchase,
        Instruction,
        Rule,
    ]
};

named_enum! {
    /// What a clause does to a circumstance, in the order of the reader's outputs.
    ClauseAct as "act" {
        /// It leaves what was said before true.
        States = "states",
        /// It gives a new state in the place of an earlier one.
        Changes = "changes",
        /// It says that something is over.
        Ends = "ends",
    }
}

named_enum! {
    /// Whom a clause is about, in the order of the reader's outputs.
    About as "person" {
        /// The speaker, or their project.
        Speaker = "speaker",
        /// Their spouse or partner.
        Partner = "partner",
        /// One of their children.
        Child = "child",
        /// Another relative.
        Relative = "relative",
        /// One of their animals.
        Pet = "pet",
        /// A friend or a colleague.
        Other = "other",
    }
}

named_enum! {
    /// What a person has decided about a line of the profile.
    Mark as "mark" {
        /// It stays.
        Pinned = "pinned",
        /// It is never shown.
        Removed = "removed",
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Clause {
    /// Its bytes in the text that was read.
    pub(crate) span: Range<usize>,
    /// The probability that it states, changes or ends something in the speaker's own life.
    pub(crate) confidence: f32,
    /// The probability of its topic. That is low for most clauses that are accepted by mistake.
    pub(crate) topic_confidence: f32,
    /// The probability of whom it is about.
    pub(crate) about_confidence: f32,
    /// It is a paste, a forward, a role-play, a joke or a supposition.
    pub(crate) is_disowned: bool,
    pub(crate) gist: Gist,
    pub(crate) values: Vec<ClauseValue>,
}

/// What tells whether two clauses speak of the same circumstance.
#[derive(Debug, Clone)]
pub(crate) struct Gist {
    pub(crate) topic: ProfileTopic,
    pub(crate) act: ClauseAct,
    pub(crate) about: About,
    /// Only the reader that made it can compare it.
    pub(crate) vector: Vec<u8>,
}

/// Words that name the object of a built-in relation.
#[derive(Debug, Clone)]
pub(crate) struct ClauseValue {
    pub(crate) relation: &'static str,
    pub(crate) span: Range<usize>,
    pub(crate) confidence: f32,
    pub(crate) has_ended: bool,
}

impl Gist {
    /// Where a profile has it. A child's school is a matter of family, but their allergy is an allergy.
    pub(crate) fn heading(&self) -> ProfileTopic {
        use ProfileTopic::*;
        match (self.topic, self.about) {
            (Identity | Home | Work | Taste | Purchase, About::Partner) => Partner,
            (Identity | Home | Work | Taste | Purchase, About::Child | About::Relative) => Family,
            (Identity | Home | Work | Taste | Purchase, About::Pet) => Pet,
            (topic, _) => topic,
        }
    }
}

impl Clause {
    /// It may stand in the profile.
    pub(crate) fn is_accepted(&self) -> bool {
        let least = match self.gist.topic {
            // A missed allergy costs more than a needless line.
            ProfileTopic::Allergy => 0.2,
            // An agent will obey these.
            ProfileTopic::Instruction | ProfileTopic::Rule => 0.4,
            _ => 0.25,
        };
        self.weight() >= least && self.confidence >= 0.3 && !self.is_disowned
    }

    /// Whether the reader's word alone may make or end a fact.
    pub(crate) fn is_certain(&self) -> bool {
        self.is_accepted() && self.weight() >= 0.6 && self.about_confidence >= 0.8
    }

    /// How far a profile should rely on it, from 0 to 1.
    pub(crate) fn weight(&self) -> f32 {
        self.confidence * self.topic_confidence
    }

    /// It may end or replace a fact, which a doubtful guess never does.
    pub(crate) fn is_sure(&self) -> bool {
        self.is_accepted() && self.confidence >= 0.6
    }
}

/// The same for a clause and for a fact's quotation of it. It is stored.
pub(crate) fn key_of_words(words: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text::letters(words).as_bytes()).cast_signed()
}

/// Whether `new` has no word that `old` lacks. One word may be another allergen or another dose.
pub(crate) fn is_repeat(new: &str, old: &str) -> bool {
    let old = stems(old, |term, _| term.kind.is_content());
    stems(new, |term, _| term.kind.is_content()).iter().all(|stem| old.contains(stem))
}

/// Whether the two have the same words in the same order, or only turn "A is B" around.
pub(crate) fn says_the_same(a: &str, b: &str) -> bool {
    let counts = |term: &Term, word: &str| {
        !matches!(term.kind, TermKind::Pair | TermKind::Joint)
            && !matches!(word, "a" | "an" | "the" | "s" | "is" | "的" | "是")
    };
    let [a, b] = [a, b].map(|text| stems(text, counts));
    a.len() == b.len() && (0..a.len()).any(|at| a[at..].iter().chain(&a[..at]).eq(&b))
}

fn stems(text: &str, counts: impl Fn(&Term, &str) -> bool) -> Vec<TermId> {
    // So that "colour" repeats "color".
    let folded = Folded::new(&text.replace("our", "or"));
    let terms = text::terms(&folded).into_iter();
    terms.filter(|term| counts(term, &folded.as_str()[term.span.clone()])).map(|it| it.id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_order_a_negation_or_another_word_says_something_else() {
        assert!(says_the_same(
            "The user's favourite colour is blue.",
            "Blue is user's favorite color"
        ));
        for (a, b) in [
            ("Prefers tabs over spaces", "Prefers spaces over tabs"),
            ("User is allergic to nuts", "User is not allergic to nuts"),
            ("Takes clonidine", "Takes clonazepam"),
            ("使用者喜歡貓", "使用者不喜歡貓"),
        ] {
            assert!(!says_the_same(a, b), "{a}");
        }
    }
}
