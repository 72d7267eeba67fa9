//! Notes that belong to their session alone.

use crate::unit_of_work::screening;
use crate::{Cause, ChangeAction, Error, Memory, MemoryId, Result, Space, Trust};

impl Space {
    /// Makes a session's note a long-term memory, without a lifetime.
    pub fn promote(&self, id: MemoryId) -> Result<Memory> {
        let engine = &self.engine.with_cause(Cause::Session);
        let space = engine.existing_space(&self.name)?.ok_or_else(|| Error::no_memory(id))?;
        engine.write(space.id, |work| {
            let row = work.tx.visible_memory(space.id, id)?.filter(|row| !row.memory.has_expired());
            let mut row = row.ok_or_else(|| Error::no_memory(id))?;
            if !row.memory.session_only {
                return Ok(row.memory);
            }
            if row.memory.held.is_none() {
                let trust = engine.trust(None, Trust::Owner);
                screening::unless_shared(work.space, trust, "promote a note")?;
            }
            row.memory.session_only = false;
            row.memory.expires_at = None;
            work.tx.promote(space.id, row.slot)?;
            work.queue_extraction([(row.slot, &row.memory)])?;
            work.log(ChangeAction::Promoted, &[row.slot])?;
            Ok(row.memory)
        })
    }
}
