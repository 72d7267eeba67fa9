//! Well-known places. They tell "I moved to tokyo" from "I moved to Postgres".

use super::word_set::WordSet;

/// Folded, with `_` for a space.
pub(super) static PLACES: WordSet = WordSet::new(include_str!("places.txt"));
