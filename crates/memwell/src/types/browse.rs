//! Looking around a space: a memory's neighbours, and how the space has grown.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, Memory, MemoryId, defaults};

/// A request for [`crate::Space::around`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AroundRequest {
    /// The memory in the middle.
    pub id: MemoryId,
    /// The most to return from before it.
    #[serde(default = "defaults::neighbours")]
    pub before: u16,
    /// The most to return from after it.
    #[serde(default = "defaults::neighbours")]
    pub after: u16,
}

impl AroundRequest {
    /// Asks for five on each side.
    pub fn new(id: MemoryId) -> Self {
        Self { id, before: 5, after: 5 }
    }
}

/// The reply to [`crate::Space::around`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Around {
    /// In order, with the one that was asked about. Archived ones are among them.
    pub memories: Vec<Memory>,
    /// There are more before the first.
    pub has_earlier: bool,
    /// There are more after the last.
    pub has_later: bool,
}

/// The reply to [`crate::Space::growth`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Growth {
    /// By when they were said.
    pub said: Vec<DayCount>,
    /// By when they were stored, which for an import is later.
    pub stored: Vec<DayCount>,
}

/// The memories of one day. Days come in order, and those without any are left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DayCount {
    /// Such as `2026-03-01`, in the space's zone.
    pub date: String,
    /// How many there are of each kind.
    pub memories: BTreeMap<Kind, u64>,
}
