use super::{Batch, Claim, MemoryPolicy, Meter};
use crate::{Memory, Result};

/// Keeps what was said, and extracts nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct KeepAll;

impl MemoryPolicy for KeepAll {
    fn name(&self) -> &str {
        "keep-all"
    }

    fn reads(&self, _: &Memory) -> bool {
        false
    }

    fn extract(&self, _: &Batch, _: &mut Meter) -> Result<Vec<Claim>> {
        Ok(Vec::new())
    }
}
