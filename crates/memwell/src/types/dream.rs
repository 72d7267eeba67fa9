//! Dreaming's requests and reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MemoryId, TimeInput, Timestamp, Usage, named_enum};

/// A request for [`crate::Space::dream`].
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DreamRequest {
    /// Report what it would do, and change nothing. An LLM is still called.
    pub dry_run: bool,
    /// What ages are counted up to; by default, the present.
    pub now: Option<TimeInput>,
    /// Do nothing unless a worker would dream now; see [`crate::Dreaming`].
    pub only_if_due: bool,
}

named_enum! {
    /// Something that dreaming does.
    DreamAction as "action of a dream" {
        /// Made one name an alias of another.
        MergedEntities = "merged_entities",
        /// Archived a fact, and gave its sources to one that says the same.
        MergedFacts = "merged_facts",
        /// Wrote a session's summary.
        SummarisedSession = "summarised_session",
        /// Wrote the user's profile.
        WroteProfile = "wrote_profile",
        /// Proposed the profile for a block that someone has edited.
        ProposedProfile = "proposed_profile",
        /// Proposed a skill.
        DraftedSkill = "drafted_skill",
        /// Proposed a revision of the agent's instructions.
        RevisedInstructions = "revised_instructions",
        /// Archived a summary that is out of date.
        RetiredSummary = "retired_summary",
        /// Archived a memory, as the policy chose.
        Archived = "archived",
    }
}

/// The report of one run of dreaming.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dream {
    /// Its number in the space, from 1. A dry run has none.
    pub number: Option<u32>,
    /// When it ran.
    pub at: Timestamp,
    /// The policy that judged.
    pub policy: String,
    /// What it did, in order.
    pub items: Vec<DreamItem>,
    /// What the policy failed at. The next run tries again.
    pub failures: Vec<String>,
    /// How many sessions it left for the next run.
    pub sessions_left: u64,
    /// What the LLM used.
    pub usage: Usage,
    /// When it was undone.
    pub undone_at: Option<Timestamp>,
}

/// One thing that a dream did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DreamItem {
    /// What it did.
    pub action: DreamAction,
    /// The memory that it wrote or archived, if that exists.
    pub id: Option<MemoryId>,
    /// The memory's text, the merged names, or the proposal. `None` once they are gone.
    pub text: Option<String>,
}

/// The reply to [`crate::Space::dreams`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dreams {
    /// Latest first.
    pub dreams: Vec<Dream>,
}
