use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Filter, MemoryId, Metadata, Predicate, SpaceName, TimeInput, Trust, Viewpoint, defaults,
    named_enum,
};
use crate::Model;

named_enum! {
    /// How much time a recall may spend.
    Effort as "level of effort" {
        /// The query's words are looked up one by one, and no model reads it.
        Fast = "fast",
        /// The model reads the query.
        Normal = "normal",
        /// A cross-encoder also reads the best hits beside the query, until a deadline.
        Deep = "deep",
    }
}

/// A question for [`crate::Space::recall`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RecallRequest {
    /// A question or a few words. Of a long one, the beginning and the end count.
    pub query: String,
    /// The most hits to return.
    #[serde(default = "defaults::hits")]
    pub k: usize,
    /// Applied before anything is ranked.
    #[serde(flatten)]
    pub filter: Filter,
    /// What "yesterday" is relative to; by default, the present. It hides nothing.
    pub now: Option<TimeInput>,
    /// Hits that score less are left out. See [`Self::RELEVANT`].
    #[serde(default)]
    pub min_score: f32,
    /// How much time to spend on finding the best.
    #[serde(default = "defaults::normal")]
    pub effort: Effort,
    /// Whether each hit says how it was ranked.
    #[serde(default)]
    pub explain: bool,
    /// Which facts count. `as_of` also hides what was said later, unless it supports one of them,
    /// and `known_at` what was stored later.
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
    /// Whether the hits count as used, which keeps them from being archived.
    #[serde(default = "defaults::yes")]
    pub counts_as_use: bool,
}

impl RecallRequest {
    /// The `min_score` at which a question about something never mentioned returns nothing.
    pub const RELEVANT: f32 = 0.1;

    /// Asks for the ten best hits, whatever they score.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            k: 10,
            filter: Filter::default(),
            now: None,
            min_score: 0.0,
            effort: Effort::Normal,
            explain: false,
            viewpoint: Viewpoint::default(),
            counts_as_use: true,
        }
    }
}

/// A request for [`crate::Space::list`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ListRequest {
    /// Which memories to list.
    #[serde(flatten)]
    pub filter: Filter,
    /// The most to return.
    pub limit: usize,
    /// Where to go on: an earlier reply's `next`.
    pub cursor: Option<String>,
    /// List the archived memories instead of the others.
    pub archived: bool,
    /// List only those that an agent has asked to forget.
    pub hidden: bool,
}

impl Default for ListRequest {
    fn default() -> Self {
        Self { filter: Filter::default(), limit: 20, cursor: None, archived: false, hidden: false }
    }
}

/// A request for [`crate::Space::edit`]. What is `None` stays as it is.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EditRequest {
    /// The memory to change.
    pub id: MemoryId,
    /// Its new text.
    pub text: Option<String>,
    /// Its new tags.
    pub tags: Option<Vec<String>>,
    /// Its new metadata.
    pub metadata: Option<Metadata>,
    /// A conflict unless this is its present version.
    pub if_version: Option<u32>,
    /// The text comes out of a file or another system, so it is refused if it would bring back
    /// words that were forgotten.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relayed: bool,
}

impl EditRequest {
    /// An edit that changes nothing yet.
    pub fn new(id: MemoryId) -> Self {
        Self { id, text: None, tags: None, metadata: None, if_version: None, relayed: false }
    }
}

/// What to forget.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ForgetScope {
    /// These memories.
    Ids(Vec<MemoryId>),
    /// Everything from this source.
    Source(String),
    /// Everything of this session.
    Session(String),
    /// The facts about this entity with their sources, and every memory that uses one of its names.
    Entity(String),
    /// The memories that meet this, apart from facts and summaries, which go with their sources.
    Match(Predicate),
    /// The whole space, pages included.
    All,
}

/// A request for [`crate::Space::forget`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ForgetRequest {
    /// What to erase.
    pub scope: ForgetScope,
    /// Who asks; by default, the owner. An agent erases only what agents wrote. Anything else it
    /// hides, until the owner forgets or restores it. Only the owner erases what is the owner's.
    #[serde(default)]
    pub trust: Option<Trust>,
    /// Only say what would go.
    #[serde(default)]
    pub dry_run: bool,
    /// Leave nothing that keeps an import from bringing it back. With [`ForgetScope::All`], the
    /// space itself goes too.
    #[serde(default)]
    pub no_tombstones: bool,
    /// Where an id is a fact's, leave the words that state it in their memories.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_sources: bool,
}

impl ForgetRequest {
    /// Erases this, for good.
    pub fn new(scope: ForgetScope) -> Self {
        Self { scope, trust: None, dry_run: false, no_tombstones: false, keep_sources: false }
    }

    /// Erases these memories.
    pub fn ids(ids: impl IntoIterator<Item = MemoryId>) -> Self {
        Self::new(ForgetScope::Ids(ids.into_iter().collect()))
    }
}

/// A request for [`crate::Space::reindex`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReindexRequest {
    /// The model to change to. `None` keeps the space's.
    pub model: Option<Model>,
}

/// A request for [`crate::Memwell::restore`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RestoreRequest {
    /// The backup.
    pub path: PathBuf,
    /// Only this space, and no keys.
    pub space: Option<SpaceName>,
    /// Put the backup's spaces in the place of those with their names. If not, one is a conflict.
    pub replace: bool,
}

impl RestoreRequest {
    /// Restores all of it, into a store that has none of its spaces.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), space: None, replace: false }
    }
}
