//! Duplicates that show in their spelling.

use super::{Duplicate, Survey};

pub(super) fn by_spelling(_: &Survey) -> Vec<Duplicate> {
    Vec::new()
}
