//! A space's changes, for a program that follows them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cause, ChangeAction, MemoryId, PageName, Timestamp};

/// A request for [`crate::Space::feed`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FeedRequest {
    /// Only the changes after this number: an earlier reply's `next`.
    pub after: u64,
    /// The most to return, up to 1,000.
    pub limit: u32,
}

impl Default for FeedRequest {
    fn default() -> Self {
        Self { after: 0, limit: 100 }
    }
}

/// The reply to [`crate::Space::feed`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Feed {
    /// In order, without gaps.
    pub changes: Vec<FeedItem>,
    /// The `after` of the next request.
    pub next: u64,
}

/// One change, without any text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FeedItem {
    /// Its place in the space's history, from 1.
    pub number: u64,
    /// When it was committed.
    pub at: Timestamp,
    /// What it did.
    pub action: ChangeAction,
    /// Why.
    pub cause: Cause,
    /// The memories that it erased, or else those that it bore on and that still exist.
    pub ids: Vec<MemoryId>,
    /// It erased the whole space, and names no ids.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub emptied: bool,
    /// The page that got a version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageName>,
}
