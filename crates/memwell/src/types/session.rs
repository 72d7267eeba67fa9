//! Sessions: their turns, tool calls, notes and compaction.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::quoted;
use super::{Memory, MemoryId, NewMemory, Timestamp, defaults, serde_as_text};
use crate::{Error, Result};

/// An assistant's call of a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolCall {
    /// What its result gives as its `tool_call_id`.
    pub id: String,
    /// The tool.
    pub name: String,
    /// As the model wrote them, which is usually JSON.
    pub arguments: String,
}

impl ToolCall {
    /// A call of the tool `name`.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

/// How long a session's note lives, written `90s`, `30m`, `2h` or `7d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lifetime(jiff::SignedDuration);

impl Lifetime {
    const LONGEST: jiff::SignedDuration = jiff::SignedDuration::from_hours(100 * 365 * 24);

    pub(crate) fn micros(self) -> i64 {
        self.0.as_micros() as i64
    }
}

impl FromStr for Lifetime {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let in_days_of_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
        let duration =
            text.parse().and_then(|span: jiff::Span| span.to_duration(in_days_of_24_hours));
        let duration = duration.ok().filter(|d| d.is_positive() && *d <= Self::LONGEST);
        duration.map(Self).ok_or_else(|| {
            Error::invalid(format!("{} is not a lifetime", quoted(text)))
                .with_hint("write it as 90s, 30m, 2h or 7d")
        })
    }
}

impl fmt::Display for Lifetime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

serde_as_text!(Lifetime, "examples": ["2h"]);

/// A request for [`crate::Space::session`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionRequest {
    /// The session's id.
    pub session: String,
    /// Every turn as it was said, those that are compacted or cleared too.
    #[serde(default)]
    pub originals: bool,
}

impl SessionRequest {
    /// The session as a model should now see it.
    pub fn new(session: impl Into<String>) -> Self {
        Self { session: session.into(), originals: false }
    }
}

/// One conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Session {
    /// Its id.
    pub session: String,
    /// What stands for the compacted turns.
    pub summary: Option<Memory>,
    /// In order. A cleared tool result has a stub for its text.
    pub turns: Vec<Memory>,
    /// The notes that belong to this session alone, oldest first.
    pub notes: Vec<Memory>,
    /// How many turns the summary stands for.
    pub compacted: u64,
    /// The tokens of the summary and the turns, in o200k.
    pub tokens: usize,
}

/// A session, as [`crate::Space::sessions`] lists it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionOutline {
    /// Its id.
    pub session: String,
    /// How many messages and notes it has.
    pub memories: u64,
    /// When the first was said.
    pub first_at: Timestamp,
    /// When the last was said.
    pub last_at: Timestamp,
}

/// The reply to [`crate::Space::sessions`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Sessions {
    /// The latest first.
    pub sessions: Vec<SessionOutline>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// A request for [`crate::Space::compact`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CompactRequest {
    /// The session's id.
    pub session: String,
    /// The most tokens to leave; by default, a quarter of what it has.
    pub tokens: Option<usize>,
    /// How many of the last turns stay as they are, with any calls or results that belong to
    /// them; by default, those that fit an eighth of `tokens`.
    pub keep: Option<usize>,
    /// A summary that the agent has written, in the place of the policy's. It may be any size.
    pub summary: Option<String>,
}

impl CompactRequest {
    /// Compacts to a quarter.
    pub fn new(session: impl Into<String>) -> Self {
        Self { session: session.into(), tokens: None, keep: None, summary: None }
    }
}

/// A request for [`crate::Space::clear_tool_results`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ClearRequest {
    /// The session's id.
    pub session: String,
    /// How many of the last results stay.
    #[serde(default = "defaults::kept_results")]
    pub keep: usize,
    /// The tools whose results stay.
    #[serde(default)]
    pub except_tools: Vec<String>,
}

impl ClearRequest {
    /// Clears all but the last three.
    pub fn new(session: impl Into<String>) -> Self {
        Self { session: session.into(), keep: 3, except_tools: Vec::new() }
    }
}

/// The reply to [`crate::Space::compact`] and [`crate::Space::clear_tool_results`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shortened {
    /// How many more turns are compacted or cleared now.
    pub turns: u64,
    /// The session's tokens before.
    pub tokens_before: usize,
    /// Its tokens now.
    pub tokens: usize,
    /// Its summary.
    pub summary: Option<MemoryId>,
}

/// Turns that a host reports, for [`crate::Space::capture`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Capture {
    /// The turn that has just been said. It is a duplicate if the session ends with it.
    Latest(Box<NewMemory>),
    /// A session from its start. The turns that were captured before are duplicates.
    Transcript(Vec<NewMemory>),
}
