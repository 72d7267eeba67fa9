//! Judgement by an LLM. Each task has a file that makes its input and reads its reply.

mod asking;
mod compact;
mod consolidate;
mod evidence;
mod excerpt;
mod extract;
mod learn;
mod prompts;
mod reconcile;
mod reply;
mod settings;
mod summarise;
#[cfg(test)]
mod tests;
mod transcript;

use std::fmt;

use self::prompts::Prompts;
pub use self::settings::LlmSettings;
use super::{
    Batch, BatchSize, Case, Claim, Decision, Duplicate, Episode, Feedback, Material, MemoryPolicy,
    Meter, RevisedInstructions, SkillDraft, Summary, Survey,
};
use crate::Result;
use crate::llm::Chat;

/// Extracts, reconciles, summarises and consolidates with an LLM, in at most two calls a batch.
pub struct Llm {
    chat: Chat,
    prompts: Prompts,
    settings: LlmSettings,
}

impl Llm {
    /// The file name and default text of each prompt.
    pub const PROMPTS: &[(&str, &str)] = prompts::DEFAULTS;

    /// Checks the settings and reads the prompts. It sends nothing yet.
    pub fn new(settings: LlmSettings) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            chat: Chat::new(&settings.endpoint, settings.api, &settings.model)?,
            prompts: Prompts::load(settings.prompts.as_deref())?,
            settings,
        })
    }
}

impl fmt::Debug for Llm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Llm").field(&self.settings).finish()
    }
}

impl MemoryPolicy for Llm {
    fn name(&self) -> &str {
        "llm"
    }

    fn batch_size(&self) -> BatchSize {
        self.settings.batch_size
    }

    fn extract(&self, batch: &Batch, meter: &mut Meter) -> Result<Vec<Claim>> {
        extract::extract(self, batch, meter)
    }

    fn nearest_facts(&self) -> usize {
        5
    }

    fn reconcile(&self, cases: &[Case], meter: &mut Meter) -> Result<Vec<Decision>> {
        Ok(reconcile::reconcile(self, cases, meter))
    }

    fn summarise(&self, material: &Material, meter: &mut Meter) -> Result<Option<Summary>> {
        summarise::summarise(self, material, meter)
    }

    fn consolidate(&self, survey: &Survey, meter: &mut Meter) -> Result<Vec<Duplicate>> {
        consolidate::consolidate(self, survey, meter)
    }

    fn draft_skill(&self, episode: &Episode, meter: &mut Meter) -> Result<Option<SkillDraft>> {
        learn::draft_skill(self, episode, meter)
    }

    fn revise_instructions(
        &self,
        feedback: &Feedback,
        meter: &mut Meter,
    ) -> Result<Option<RevisedInstructions>> {
        learn::revise_instructions(self, feedback, meter)
    }
}
