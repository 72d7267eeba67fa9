//! Summaries made of the material's own sentences.

use super::{Material, Summary};

pub(super) fn summarise(_: &Material) -> Option<Summary> {
    None
}
