//! Judgement: what to extract, how to reconcile it, what to consolidate and what to archive.
//!
//! A policy takes plain data and returns proposals. The engine checks each one against its
//! evidence, trust and the ontology, so no policy can break what always holds.

mod condense;
mod data;
mod duplicates;
mod extractive;
mod heuristic;
mod keep_all;
#[cfg(feature = "llm")]
mod llm;
mod time;

pub(crate) use self::condense::{Condenser, condense};
pub use self::data::{
    ArchiveRules, Batch, BatchSize, Case, Claim, Decision, Dormant, Duplicate, Episode, Feedback,
    Material, Meter, RevisedInstructions, SkillDraft, Summary, Survey, Verdict,
};
pub use self::heuristic::Heuristic;
pub(crate) use self::heuristic::{is_known_place, is_plain, vouch};
pub use self::keep_all::KeepAll;
#[cfg(feature = "llm")]
pub use self::llm::{Llm, LlmSettings};
#[cfg(feature = "llm")]
pub use crate::llm::Api;
pub use crate::types::purpose::Purpose;
use crate::{Memory, Result, Role};

/// The one extension point for judgement. Only [`name`](Self::name) and
/// [`extract`](Self::extract) have no default.
///
/// No method runs inside a transaction. An error loses nothing: the job stays, and is retried.
pub trait MemoryPolicy: Send + Sync {
    /// Stands in `why`, and marks the jobs that wait for this policy.
    fn name(&self) -> &str;

    /// Whether a message, note or passage is worth a job. It runs on the write, so it must be
    /// quick. By default, the assistant's turns and tools' results are not: they would feed
    /// recalled text back in.
    fn reads(&self, memory: &Memory) -> bool {
        memory.role == Role::User
    }

    /// Whether the reader goes through each batch first, where the space's model has one. The profile
    /// is then made of the sentences that it accepts. By default it isn't, and the profile lists facts.
    fn uses_reader(&self) -> bool {
        false
    }

    /// How much one call of [`extract`](Self::extract) is given.
    fn batch_size(&self) -> BatchSize {
        BatchSize::new(1024, 1 << 20)
    }

    /// Proposes facts. One whose quotation isn't in its source is dropped.
    fn extract(&self, batch: &Batch, meter: &mut Meter) -> Result<Vec<Claim>>;

    /// How many facts to look up by search for each claim, beside those that share its subject
    /// and its relation or object.
    fn nearest_facts(&self) -> usize {
        0
    }

    /// Returns one decision for each case, in order. By default each claim is added, and the
    /// timeline works out what it repeats or replaces.
    fn reconcile(&self, cases: &[Case], _meter: &mut Meter) -> Result<Vec<Decision>> {
        Ok(cases.iter().map(|_| Decision::new(Verdict::Add)).collect())
    }

    /// Sums up a session, its older turns, a document or the user, unless there is too little to say. By default
    /// it picks sentences.
    fn summarise(&self, material: &Material, _meter: &mut Meter) -> Result<Option<Summary>> {
        Ok(extractive::summarise(material))
    }

    /// Finds entities and facts that are there twice. By default, by their spelling.
    fn consolidate(&self, survey: &Survey, _meter: &mut Meter) -> Result<Vec<Duplicate>> {
        Ok(duplicates::by_spelling(survey))
    }

    /// Drafts a skill, if the episode is a finished task that may come up again. By default, never.
    fn draft_skill(&self, _episode: &Episode, _meter: &mut Meter) -> Result<Option<SkillDraft>> {
        Ok(None)
    }

    /// Revises the agent's instructions, if the feedback calls for it. By default, never.
    fn revise_instructions(
        &self,
        _feedback: &Feedback,
        _meter: &mut Meter,
    ) -> Result<Option<RevisedInstructions>> {
        Ok(None)
    }

    /// Whether dreaming archives a memory. By default, as the rules say.
    fn archives(&self, memory: &Dormant, rules: &ArchiveRules) -> bool {
        rules.are_met_by(memory)
    }
}
