//! Skills as an agent uses them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Timestamp, Trust, Writer};

/// The values of a skill's parameters, by name.
pub type Arguments = BTreeMap<String, String>;

/// A skill, ready to follow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Skill {
    /// Its name.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// Its instructions, with the arguments and defaults filled in.
    pub body: String,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// The parameters without a value, whose `{{name}}` still stands in the body.
    pub missing: Vec<String>,
    /// Its page's version.
    pub version: u32,
    /// Its page's trust.
    pub trust: Trust,
    /// How often any version has worked. In a shared space, other users' outcomes don't count.
    pub successes: u64,
    /// How often any version has failed.
    pub failures: u64,
    /// The latest few outcomes, the latest first.
    pub outcomes: Vec<Outcome>,
}

/// Something that a skill takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Parameter {
    /// It stands in the body as `{{name}}`.
    pub name: String,
    /// Its value unless one is given.
    pub default: Option<String>,
}

/// How one use of a skill went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it worked.
    pub success: bool,
    /// What happened. In a shared space, only its writer is shown it.
    pub note: Option<String>,
    /// The skill's version at the time.
    pub version: u32,
    /// When it was recorded.
    pub at: Timestamp,
    /// Who recorded it.
    pub writer: Writer,
}

/// A request for [`crate::Space::record_outcome`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewOutcome {
    /// The skill's name.
    pub skill: String,
    /// Whether it worked.
    pub success: bool,
    /// What happened, in at most 1,024 bytes.
    pub note: Option<String>,
}

impl NewOutcome {
    /// An outcome without a note.
    pub fn new(skill: impl Into<String>, success: bool) -> Self {
        Self { skill: skill.into(), success, note: None }
    }
}
