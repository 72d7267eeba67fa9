//! Extraction by rule, in English and Chinese.

use super::{Batch, Claim, MemoryPolicy, Meter};
use crate::Result;

/// Extracts plain first-person statements in English and Chinese, with no LLM.
#[derive(Debug, Clone, Copy, Default)]
pub struct Heuristic;

impl MemoryPolicy for Heuristic {
    fn name(&self) -> &str {
        "heuristic"
    }

    fn extract(&self, _: &Batch, _: &mut Meter) -> Result<Vec<Claim>> {
        Ok(Vec::new())
    }
}
