//! The profile, line by line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MemoryId, Timestamp, Trust, named_enum};

named_enum! {
    /// A part of somebody's life.
    ProfileTopic as "topic" {
        /// Name, age, origin and languages.
        Identity = "identity",
        /// Where and with whom they live.
        Home = "home",
        /// Their job, business or school.
        Work = "work",
        /// Their spouse or partner.
        Partner = "partner",
        /// Their children, parents and other relatives.
        Family = "family",
        /// Their animals.
        Pet = "pet",
        /// Conditions and injuries.
        Health = "health",
        /// What they take.
        Medicine = "medicine",
        /// Allergies and intolerances.
        Allergy = "allergy",
        /// What they do or don't eat and drink.
        Diet = "diet",
        /// Likes, dislikes and hobbies.
        Taste = "taste",
        /// Appointments, goals and to-dos.
        Plan = "plan",
        /// What they own.
        Purchase = "purchase",
        /// How they want the assistant to behave.
        Instruction = "instruction",
        /// A project's rules and decisions.
        Rule = "rule",
        /// A fact that fits none of these.
        Other = "other",
    }
}

/// The reply to [`crate::Space::profile`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Profile {
    /// By person and topic, and within a topic the newest first.
    pub lines: Vec<ProfileLine>,
}

/// Something that a person has said of themselves, or a fact about them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProfileLine {
    /// What to pin, correct or remove it by.
    pub id: MemoryId,
    /// The message or note that it quotes, or the fact.
    pub source: MemoryId,
    /// Whose line it is, unless it is the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// What it speaks of.
    pub topic: ProfileTopic,
    /// The source's own words.
    pub text: String,
    /// When they were said.
    pub at: Timestamp,
    /// The source's trust.
    pub trust: Trust,
    /// It is a fact, and no quotation.
    pub is_fact: bool,
    /// Something later has taken its place.
    pub is_replaced: bool,
    /// It stays, however full the profile is.
    pub is_pinned: bool,
}

/// What [`crate::Space::change_profile_line`] does to a line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProfileChange {
    /// Keeps it, however full the profile is.
    Pin,
    /// Lets it be pushed out again.
    Unpin,
    /// Takes it out for good, with the facts that were drawn from it. Its source stays.
    Remove,
    /// Removes it, and pins these words in its place. They are stored as a note.
    Correct(String),
}
