//! Keys: who may reach which spaces through a server, and how far they are trusted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SpaceName, Timestamp, Trust, Writer, named_enum};

named_enum! {
    /// What a key may do. Each includes the ones before it.
    Access as "kind of access" {
        /// Recall and read.
        Read = "read",
        /// Store, edit and forget, as far as its trust goes.
        Write = "write",
        /// All that the owner does: review, roll back, and change settings.
        Admin = "admin",
    }
}

/// A request for [`crate::Memwell::create_key`]. It needs a space or a prefix.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewKey {
    /// The writer that its changes are logged under.
    pub name: Writer,
    /// What it may do.
    pub access: Access,
    /// Its ceiling; by default `User`. An admin's is `Owner`.
    pub trust: Option<Trust>,
    /// The spaces that it reaches.
    #[serde(default)]
    pub spaces: Vec<SpaceName>,
    /// It also reaches the spaces whose names start with one of these. An empty one is all spaces.
    #[serde(default)]
    pub prefixes: Vec<String>,
    /// The most requests a second on each server; by default, the server's limit.
    pub rate: Option<u32>,
}

impl NewKey {
    /// A key that reaches no space yet.
    pub fn new(name: Writer, access: Access) -> Self {
        Self { name, access, trust: None, spaces: Vec::new(), prefixes: Vec::new(), rate: None }
    }
}

/// A key, without its secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Key {
    /// What it is revoked by. Its secret starts with `mwk_` and this.
    pub id: String,
    /// The writer that its changes are logged under.
    pub name: Writer,
    /// What it may do.
    pub access: Access,
    /// Its ceiling.
    pub trust: Trust,
    /// The spaces that it reaches.
    pub spaces: Vec<SpaceName>,
    /// It also reaches the spaces whose names start with one of these.
    pub prefixes: Vec<String>,
    /// The most requests a second on each server, if it has a limit of its own.
    pub rate: Option<u32>,
    /// When it was created.
    pub created_at: Timestamp,
    /// When it stopped working.
    pub revoked_at: Option<Timestamp>,
}

impl Key {
    /// Whether the space is among its own, whether or not that exists.
    pub fn reaches(&self, space: &SpaceName) -> bool {
        self.spaces.contains(space) || self.prefixes.iter().any(|p| space.as_str().starts_with(p))
    }

    pub(crate) fn reaches_all(&self) -> bool {
        self.prefixes.iter().any(String::is_empty)
    }
}

/// The reply to [`crate::Memwell::create_key`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CreatedKey {
    /// The key.
    #[serde(flatten)]
    pub key: Key,
    /// What a client sends. Only its hash is stored, so it can't be shown again.
    pub secret: String,
}

/// The reply to [`crate::Memwell::keys`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Keys {
    /// The oldest first, revoked ones included.
    pub keys: Vec<Key>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// What [`crate::Memwell::authenticate`] makes of a caller.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Authenticated {
    /// The store has never had a key, so it asks for none.
    Keyless,
    /// The secret is this key's.
    Key(Box<Key>),
    /// The secret is missing, unknown or revoked.
    Unknown,
}
