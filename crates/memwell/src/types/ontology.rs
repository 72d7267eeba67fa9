//! What kinds of things there are, and how they may be related.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Types and relations, by name. `livesIn`, `Lives in` and `lives_in` are one name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ontology {
    /// Whether a fact that doesn't fit is rejected.
    pub strict: bool,
    /// The types of entities.
    pub types: BTreeMap<String, EntityType>,
    /// The relations between them.
    pub relations: BTreeMap<String, Relation>,
}

/// A type of entity, in an [`Ontology`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EntityType {
    /// The types that it is a sort of.
    pub parents: Vec<String>,
}

/// A relation, in an [`Ontology`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Relation {
    /// The subject is of one of these types; of any, if there are none.
    pub domain: Vec<String>,
    /// The object is of one of these types; of any, if there are none.
    pub range: Vec<String>,
    /// A subject has one value at a time, so a new one ends the last.
    pub single: bool,
    /// The relation that can't hold between the same two things at the same time.
    pub opposite: Option<String>,
    /// Its other names, in any language.
    pub aliases: Vec<String>,
}
