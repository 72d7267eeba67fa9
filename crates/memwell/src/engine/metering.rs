//! Counting what a policy spends on an LLM.

use super::Engine;
use crate::policy::{MemoryPolicy, Meter};
use crate::store::SpaceRow;
use crate::types::Slot;
use crate::{Result, Timestamp};

impl Engine {
    /// Runs a policy's work, and records what it used on `slots` whether or not it succeeds.
    pub(crate) fn metered<T>(
        &self,
        space: &SpaceRow,
        policy: &dyn MemoryPolicy,
        slots: impl Iterator<Item = Slot> + Clone,
        call: impl FnOnce(&mut Meter) -> Result<T>,
    ) -> Result<T> {
        let midnight = Timestamp::start_of_today(&space.zone)?.unix_micros();
        let today = self.store.read(|tx| tx.usage_since(space.id, midnight))?;
        let mut meter =
            Meter { tokens_before: today.input_tokens + today.output_tokens, ..Meter::default() };
        let result = crate::panics::catching_panics(|| call(&mut meter));
        if meter.usage != Default::default() {
            let slots = slots.clone().min().zip(slots.max()).map(|(first, last)| first..=last);
            self.store.write(space.id, |tx, _| {
                tx.record_usage(space.id, policy.name(), slots, meter.usage)
            })?;
        }
        result
    }
}
