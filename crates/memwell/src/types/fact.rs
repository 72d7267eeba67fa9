//! Facts, and what is asked and answered about them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MemoryId, TimeInput, Timestamp, Trust, defaults, named_enum};

named_enum! {
    /// What sort of knowledge a fact is.
    FactType as "type of fact" {
        /// How things are: "Mei lives in Tokyo".
        Semantic = "semantic",
        /// What happened: "Mei ran a marathon in May".
        Episodic = "episodic",
        /// How to act: "Answer Mei in Chinese".
        Procedural = "procedural",
    }
}

named_enum! {
    /// What a statement did to the facts.
    Operation as "operation" {
        /// It opened a fact.
        Add = "ADD",
        /// It opened a fact in the place of another, or changed when one ends.
        Update = "UPDATE",
        /// It ended a fact, which stays in the history.
        Delete = "DELETE",
        /// It changed nothing, though it may have added a source.
        Noop = "NOOP",
    }
}

named_enum! {
    /// Where a fact stands at the time asked about.
    FactStatus as "status of a fact" {
        /// It holds.
        Current = "current",
        /// It has yet to begin.
        Upcoming = "upcoming",
        /// It held once.
        Ended = "ended",
        /// It never held, because a more trusted fact says otherwise.
        Overruled = "overruled",
        /// It was corrected or undone.
        Withdrawn = "withdrawn",
    }
}

/// Something said to be so.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Statement {
    /// Whom or what it is about. "I", "me" and 我 mean the speaker, else the entity `user`.
    pub subject: String,
    /// Such as `lives_in`. `livesIn` and `lives in` are the same relation.
    pub relation: Option<String>,
    /// What the relation leads to.
    pub object: Option<String>,
    /// The statement as a sentence; by default, one made of the three parts.
    pub text: Option<String>,
    /// The subject's type, such as `person`.
    pub subject_type: Option<String>,
    /// The object's type, such as `place`.
    pub object_type: Option<String>,
    /// What sort of knowledge it is.
    #[serde(default = "defaults::semantic", rename = "type")]
    pub fact_type: FactType,
    /// When it became true; by default, when it was said.
    pub from: Option<TimeInput>,
    /// When it stops being true.
    pub until: Option<TimeInput>,
}

impl Statement {
    /// A statement in three parts.
    pub fn new(
        subject: impl Into<String>,
        relation: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self { relation: Some(relation.into()), object: Some(object.into()), ..Self::of(subject) }
    }

    /// A statement that is only a sentence.
    pub fn sentence(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::of(subject) }
    }

    fn of(subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            relation: None,
            object: None,
            text: None,
            subject_type: None,
            object_type: None,
            fact_type: FactType::Semantic,
            from: None,
            until: None,
        }
    }
}

/// A statement with the times at which it was true and believed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    /// The id of the assertion that opens it.
    pub id: MemoryId,
    /// As a sentence, in its source's language.
    pub text: String,
    /// Whom or what it is about.
    pub subject: String,
    /// Such as `lives_in`.
    pub relation: Option<String>,
    /// What the relation leads to.
    pub object: Option<String>,
    /// What sort of knowledge it is.
    #[serde(rename = "type")]
    pub fact_type: FactType,
    /// Where it stands at the time asked about.
    pub status: FactStatus,
    /// When it became true. `None` where it is only known to have been true before its end.
    pub valid_at: Option<Timestamp>,
    /// When it stopped being true.
    pub invalid_at: Option<Timestamp>,
    /// When it was first believed.
    pub created_at: Timestamp,
    /// When it was learnt to have ended, or to be wrong.
    pub expired_at: Option<Timestamp>,
    /// The fact that took its place.
    pub superseded_by: Option<MemoryId>,
    /// The trust of what opened it.
    pub trust: Trust,
    /// The memories that support it. A statement that was added directly is its own source.
    pub sources: Vec<MemoryId>,
    /// Recall passes it over.
    pub archived: bool,
}

/// Something that facts speak of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entity {
    /// Its name, as it was first written.
    pub name: String,
    /// Such as `person`.
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// The other names that have been merged into it.
    pub aliases: Vec<String>,
    /// How many facts speak of it, ended ones too.
    pub facts: u64,
}

/// Which facts to look at: those true at one time, as they were known at another.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Viewpoint {
    /// True at this time; by default `known_at`. A bare date stands for the end of its day.
    pub as_of: Option<TimeInput>,
    /// As believed at this time; by default now. A bare date stands for the end of its day.
    pub known_at: Option<TimeInput>,
    /// Also the facts that don't hold at that time, and what is archived.
    pub all: bool,
}

/// A request for [`crate::Space::facts`]. By default, every current fact.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FactsRequest {
    /// Only about this entity, by any of its names.
    pub subject: Option<String>,
    /// Only with this relation.
    pub relation: Option<String>,
    /// Only of this type.
    #[serde(rename = "type")]
    pub fact_type: Option<FactType>,
    /// True when, and known when.
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
}

/// The reply to [`crate::Space::facts`] and [`crate::Space::fact_history`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Facts {
    /// By subject, relation and time.
    pub facts: Vec<Fact>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// The reply to [`crate::Space::entities`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entities {
    /// Those with the most facts first.
    pub entities: Vec<Entity>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// A request for [`crate::Space::graph`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GraphRequest {
    /// Where to start, by any of its names.
    pub entity: String,
    /// How many facts away to go.
    #[serde(default = "defaults::graph_depth")]
    pub depth: u32,
    /// The most facts to return.
    #[serde(default = "defaults::graph_facts")]
    pub limit: usize,
    /// True when, and known when.
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
}

impl GraphRequest {
    /// Up to 200 current facts, two steps around the entity.
    pub fn new(entity: impl Into<String>) -> Self {
        Self { entity: entity.into(), depth: 2, limit: 200, viewpoint: Viewpoint::default() }
    }
}

/// The reply to [`crate::Space::graph`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Graph {
    /// Nearest first, from the one that was asked about.
    pub entities: Vec<Entity>,
    /// Nearest first. Their subjects and objects are the names of `entities`.
    pub facts: Vec<Fact>,
    /// The limit has left some out.
    pub truncated: bool,
}
