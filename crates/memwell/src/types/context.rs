//! What the Context Assembler is asked, and what it answers.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Effort, Filter, Kind, MemoryId, RecallRequest, SpaceName, TimeInput, defaults, named_enum,
};

named_enum! {
    /// A part of a context.
    Layer as "layer" {
        /// The resident blocks.
        Blocks = "blocks",
        /// The skills' names and descriptions.
        Skills = "skills",
        /// The memories that bear on the query.
        Recall = "recall",
        /// The session's notes, summary and last turns.
        Session = "session",
        /// The reminder to save what is worth keeping.
        Nudge = "nudge",
    }
}

named_enum! {
    /// How a context presents what it holds.
    ContextForm as "form of a context" {
        /// Memories word for word.
        Full = "full",
        /// An id and one line for each memory, to open when it is needed.
        Index = "index",
        /// For a sub-agent: at most 2,000 tokens, with a summary in the place of the turns.
        Brief = "brief",
    }
}

/// A request for [`crate::Space::context`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContextRequest {
    /// What to recall for; by default, the user's last turn in the session.
    pub query: Option<String>,
    /// The most tokens, in o200k.
    pub budget: usize,
    /// The conversation that is going on.
    pub session: Option<String>,
    /// The agent whose blocks are shown, beside those that are attached to all.
    pub agent: Option<String>,
    /// Further spaces whose blocks, skills and memories it draws on, such as a team's.
    #[serde(default)]
    pub also: Vec<SpaceName>,
    /// How it is presented.
    #[serde(default = "defaults::full")]
    pub form: ContextForm,
    /// The layers to have; all, if there are none. Without `Session`, the caller is taken to show
    /// the session's uncompacted turns itself, so they aren't recalled.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// Which memories may be recalled.
    #[serde(default)]
    pub filter: Filter,
    /// What "yesterday" in the query is relative to; by default, the present.
    pub now: Option<TimeInput>,
    /// Nothing is recalled from a space whose best hit scores less. A question about the asker's
    /// own past scores at least the default.
    #[serde(default = "defaults::relevant")]
    pub min_score: f32,
    /// How much time to spend on finding the best.
    #[serde(default = "defaults::normal")]
    pub effort: Effort,
    /// The nudge comes at every so many of the user's turns in the session; with 0, never.
    #[serde(default = "defaults::nudge_every")]
    pub nudge_every: u32,
    /// A Jinja template in the place of [`Self::TEMPLATE`].
    pub template: Option<String>,
    /// Whether the recalled memories count as used.
    #[serde(default = "defaults::yes")]
    pub counts_as_use: bool,
}

impl ContextRequest {
    /// Each further space costs a recall of its own.
    const MOST_FURTHER_SPACES: usize = 100;

    pub(crate) fn check_size(&self) -> crate::Result<()> {
        let limit = Self::MOST_FURTHER_SPACES;
        if self.also.len() > limit {
            return Err(crate::Error::invalid(format!("`also` names over {limit} spaces"))
                .with_hint("name fewer"));
        }
        self.filter.check_size()
    }

    /// The template that ships.
    pub const TEMPLATE: &str = include_str!("../context/default.jinja");

    /// Asks for every layer within `budget` tokens.
    pub fn new(budget: usize) -> Self {
        Self {
            query: None,
            budget,
            session: None,
            agent: None,
            also: Vec::new(),
            form: ContextForm::Full,
            layers: Vec::new(),
            filter: Filter::default(),
            now: None,
            min_score: RecallRequest::RELEVANT,
            effort: Effort::Normal,
            nudge_every: 10,
            template: None,
            counts_as_use: true,
        }
    }
}

/// The reply to [`crate::Space::context`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Context {
    /// For the prompt. It is empty if there is nothing to say.
    pub text: String,
    /// Its tokens, in o200k. Never more than the budget.
    pub tokens: usize,
    /// What it holds, layer by layer.
    pub items: Vec<ContextItem>,
    /// The blocks, skills, memories and notes that it had no room for.
    pub left_out: Vec<ContextItem>,
    /// What each layer took.
    pub layers: BTreeMap<Layer, LayerReport>,
    /// How many bytes at its start stay the same from turn to turn, for a prompt cache.
    pub resident_bytes: usize,
    /// What the caller should know, such as that the blocks don't fit.
    pub warnings: Vec<String>,
}

/// One layer's part in a context.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LayerReport {
    /// With its markup. The layers' tokens add up to the context's.
    pub tokens: usize,
    /// How many items it holds.
    pub shown: usize,
    /// How many it had no room for. A turn that only a summary stands for is one of them.
    pub left_out: usize,
}

/// A block, skill or memory that a context holds or left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContextItem {
    /// Its layer.
    pub layer: Layer,
    /// Its space.
    pub space: SpaceName,
    /// A block's label or a skill's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A memory's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<MemoryId>,
    /// The caller's own id for the memory.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The memory's kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// A recalled memory's score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    /// The tokens of its text, without markup.
    pub tokens: usize,
}
