//! Checkpoints: an agent's saved state in a session. Memwell doesn't read them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Metadata, Predicate, serde_as_text};
use crate::{Error, Result};

/// Bytes, which are Base64 in JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Blob(pub Vec<u8>);

impl FromStr for Blob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong =
            |_| Error::invalid("the data is not Base64").with_hint("encode it, with padding");
        BASE64_STANDARD.decode(text).map(Self).map_err(wrong)
    }
}

impl fmt::Display for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        base64::display::Base64Display::new(&self.0, &BASE64_STANDARD).fmt(f)
    }
}

serde_as_text!(Blob, "format": "byte");

/// One saved state.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The conversation.
    pub session: String,
    /// Tells a sub-agent's checkpoints from the others of the session.
    #[serde(default)]
    pub namespace: String,
    /// The caller's own. A later checkpoint has a greater one, byte by byte.
    pub id: String,
    /// The one that it follows.
    pub parent: Option<String>,
    /// The run that made it.
    pub run: Option<String>,
    /// What isn't in its parts.
    pub state: Blob,
    /// Values to search by.
    #[serde(default)]
    pub metadata: Metadata,
    /// The version that it has of each part.
    #[serde(default)]
    pub versions: BTreeMap<String, String>,
    /// In a write, those whose versions are new. In a read, all that are stored.
    #[serde(default)]
    pub parts: Vec<CheckpointPart>,
    /// The parts that are rebuilt from earlier checkpoints, back to one that has them.
    #[serde(default)]
    pub inherits: Vec<String>,
    /// What tasks have written since, by path, task and index.
    #[serde(default)]
    pub writes: Vec<CheckpointWrite>,
}

/// A value that checkpoints share for as long as it is unchanged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckpointPart {
    /// What it is a value of.
    pub name: String,
    /// Another value must have another.
    pub version: String,
    /// The value.
    pub data: Blob,
}

/// A task's result, which waits for the next checkpoint.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckpointWrite {
    /// The task's id.
    pub task: String,
    /// Where the task stands among the others.
    #[serde(default)]
    pub path: String,
    /// Its number within the task. A repeat is passed over, unless this is negative: then it replaces.
    pub index: i32,
    /// The part that it is for.
    pub name: String,
    /// The value.
    pub data: Blob,
}

/// A request for [`crate::Space::put_checkpoint_writes`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckpointWrites {
    /// The checkpoint's.
    pub session: String,
    /// The checkpoint's.
    #[serde(default)]
    pub namespace: String,
    /// Its id. It may be stored later.
    pub checkpoint: String,
    /// Stored together.
    pub writes: Vec<CheckpointWrite>,
}

/// A request for [`crate::Space::checkpoints`]. A checkpoint must meet everything that is set.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct CheckpointsRequest {
    /// Its session.
    pub session: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// Its id.
    pub id: Option<String>,
    /// Its id is less than this.
    pub before: Option<String>,
    /// Its metadata meets this.
    #[serde(rename = "match")]
    pub predicate: Option<Predicate>,
    /// The most to return, up to 100.
    pub limit: usize,
    /// Where to go on: an earlier reply's `next`.
    pub cursor: Option<Blob>,
}

impl Default for CheckpointsRequest {
    fn default() -> Self {
        let (session, namespace, id, before, predicate, cursor) = Default::default();
        Self { session, namespace, id, before, predicate, limit: 20, cursor }
    }
}

/// The reply to [`crate::Space::checkpoints`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checkpoints {
    /// The latest first.
    pub checkpoints: Vec<Checkpoint>,
    /// The cursor for the next page, if there may be one.
    pub next: Option<Blob>,
}

/// Which checkpoints to erase.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckpointScope {
    /// All of these sessions.
    Sessions(Vec<String>),
    /// Those of these runs. It is a conflict if another inherits from them.
    Runs(Vec<String>),
    /// In these sessions, all but each namespace's latest and those that it inherits from.
    OlderIn(Vec<String>),
}
