//! Items: JSON values under keys in namespaces, which can be searched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Lifetime, MemoryId, Metadata, Predicate, Timestamp, Trust};

/// A request for [`crate::Space::put_item`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewItem {
    /// One label or more, none empty or with a dot.
    pub namespace: Vec<String>,
    /// Unique in the namespace.
    pub key: String,
    /// What is stored.
    pub value: Metadata,
    /// What a query finds it by; by default, the whole value. If it is empty, no query does.
    pub text: Option<String>,
    /// How long it lives after it is written, or read with `refresh`.
    pub lifetime: Option<Lifetime>,
    /// Who writes. By default `User`.
    pub trust: Option<Trust>,
}

impl NewItem {
    /// An item that stays, and is found by all of its value.
    pub fn new(namespace: Vec<String>, key: impl Into<String>, value: Metadata) -> Self {
        Self { namespace, key: key.into(), value, text: None, lifetime: None, trust: None }
    }
}

/// A request for [`crate::Space::item`] or [`crate::Space::forget_item`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ItemRequest {
    /// Its labels.
    #[serde(default)]
    pub namespace: Vec<String>,
    /// Its key.
    pub key: String,
    /// For a read, whether its lifetime starts again.
    #[serde(default)]
    pub refresh: bool,
    /// For an erasure, who asks. By default, the owner.
    pub trust: Option<Trust>,
}

impl ItemRequest {
    /// Names an item.
    pub fn new(namespace: Vec<String>, key: impl Into<String>) -> Self {
        Self { namespace, key: key.into(), refresh: false, trust: None }
    }
}

/// A stored item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Item {
    /// That of the memory which holds this value. Another value gets another.
    pub id: MemoryId,
    /// Its labels.
    pub namespace: Vec<String>,
    /// Its key.
    pub key: String,
    /// As the guard has left it.
    pub value: Metadata,
    /// How far its origin is trusted.
    pub trust: Trust,
    /// When the key got its first value.
    pub created_at: Timestamp,
    /// When it got this one.
    pub updated_at: Timestamp,
    /// From 0 to 1, if a query has found it.
    pub score: Option<f32>,
}

/// A request for [`crate::Space::items`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ItemsRequest {
    /// The labels that their namespaces start with.
    pub prefix: Vec<String>,
    /// Those that it finds come first, the best first. The others come by namespace, the oldest first.
    pub query: Option<String>,
    /// Their values meet this.
    #[serde(rename = "match")]
    pub predicate: Option<Predicate>,
    /// The most to return.
    pub limit: usize,
    /// How many to pass over.
    pub offset: usize,
    /// Whether the lifetimes of those that are returned start again.
    pub refresh: bool,
}

impl Default for ItemsRequest {
    fn default() -> Self {
        Self {
            prefix: Vec::new(),
            query: None,
            predicate: None,
            limit: 10,
            offset: 0,
            refresh: false,
        }
    }
}

/// The reply to [`crate::Space::items`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Items {
    /// One page.
    pub items: Vec<Item>,
}

/// Labels that a namespace must have. `*` stands for any one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NamespacePattern {
    /// At its start.
    Prefix(Vec<String>),
    /// At its end.
    Suffix(Vec<String>),
}

/// A request for [`crate::Space::namespaces`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct NamespacesRequest {
    /// Each must fit.
    pub patterns: Vec<NamespacePattern>,
    /// Longer ones are cut to this many labels.
    pub depth: Option<usize>,
    /// The most to return.
    pub limit: usize,
    /// How many to pass over.
    pub offset: usize,
}

impl Default for NamespacesRequest {
    fn default() -> Self {
        Self { patterns: Vec::new(), depth: None, limit: 100, offset: 0 }
    }
}

/// The reply to [`crate::Space::namespaces`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Namespaces {
    /// Those that hold an item, in the order of their labels.
    pub namespaces: Vec<Vec<String>>,
}
