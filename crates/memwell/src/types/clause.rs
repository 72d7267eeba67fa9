//! What the reader makes of a sentence, or of a part of one.
#![allow(unreachable_pub, reason = "`named_enum` makes public types")]

use std::ops::Range;

use super::built_in::is_han;
use super::{ProfileTopic, named_enum};
use crate::text::{self, Folded, Shape};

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
    /// It is a paste, a forward, a role-play, a joke or a supposition.
    pub(crate) is_disowned: bool,
    /// Where it sounds like somebody else's words, but no earlier turn has announced any: its
    /// confidence if it is the speaker's after all.
    pub(crate) if_own: Option<f32>,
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

impl Clause {
    /// It may stand in the profile.
    pub(crate) fn is_accepted(&self) -> bool {
        // A missed allergy costs more than a needless line.
        let least = if self.gist.topic == ProfileTopic::Allergy { 0.25 } else { 0.4 };
        self.confidence >= least && !self.is_disowned
    }

    /// Whether the reader's word alone may make or end a fact. It easily takes "Mei lives in Oslo"
    /// for an agent's note on the user. So the clause must tell of a change, which the rules mostly
    /// miss, and either say "I" or open as one does that has dropped its subject.
    pub(crate) fn is_a_sure_change(&self, words: &str) -> bool {
        let has_no_subject = words.starts_with(char::is_lowercase) || words.starts_with(is_han);
        self.is_accepted()
            && self.gist.act != ClauseAct::States
            && self.weight() >= 0.75
            && (has_no_subject || Shape::of(&Folded::new(words)).first_person)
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
