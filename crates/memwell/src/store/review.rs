//! What holding, releasing, rolling back and scanning need of the memories.

use super::driver::{Row, ToParam, params};
use super::memories::{SELECT, audience, by_slot, json, labels, read};
use super::{MemoryRow, Tx};
use crate::types::{Clearance, Slot, SpaceId};
use crate::{Hold, Memory, Result, Version};

impl Tx<'_> {
    /// Whoever wrote them, by slot.
    pub(crate) fn held_memories(&mut self, space: SpaceId) -> Result<Vec<MemoryRow>> {
        // With `ORDER BY slot`, SQLite would go through the whole space by its primary key.
        let sql = format!("{SELECT} AND held IS NOT NULL AND kind <> 'summary'");
        self.all(&sql, &params![space], read).map(by_slot)
    }

    /// The caller's own pending edits of pages, by slot.
    pub(crate) fn pending_page_edits(&mut self, space: SpaceId) -> Result<Vec<MemoryRow>> {
        if !self.writer.is_named() {
            return Ok(Vec::new());
        }
        let sql = format!(
            "{SELECT} AND held IS NOT NULL AND audience = $2 AND intent = 'page_edit' ORDER BY slot"
        );
        self.all(&sql, &params![space, self.writer.person()], read)
    }

    pub(crate) fn count_held(&mut self, space: SpaceId) -> Result<Vec<(Hold, u64)>> {
        const SQL: &str = "SELECT held, COUNT(*) FROM memwell_memories
            WHERE space = $1 AND held IS NOT NULL AND held <> 'replaced'
                AND kind NOT IN ('fact', 'summary') GROUP BY held";
        self.all(SQL, &params![space], |row| Ok((row.parse()?, row.take()?)))
    }

    /// Saves the memory's hold and what the guard made of it.
    pub(crate) fn save_hold(&mut self, space: SpaceId, row: &MemoryRow) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET held = $3, audience = $4, findings = $5,
            cleared_by = $6, is_released = $7, vector_key = $8 WHERE space = $1 AND slot = $2";
        let MemoryRow { slot, vector_key, memory, .. } = row;
        let Clearance { policy, is_released } = memory.clearance;
        let held = memory.held.map(Hold::as_str);
        let audience = audience(memory);
        let findings = json(&memory.findings, memory.findings.is_empty())?;
        let values =
            params![space, slot, held, audience, findings, policy, is_released, vector_key];
        self.execute(SQL, &values).map(drop)
    }

    /// Lets other memories take the refs of these.
    pub(crate) fn free_refs(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const SQL: &str =
            "UPDATE memwell_memories SET ref_key = NULL WHERE space = $1 AND slot IN (…)";
        self.execute_for_keys(SQL, space, slots)
    }

    /// Changes what was said without a new version, which only redaction may.
    pub(crate) fn rewrite_memory(&mut self, space: SpaceId, row: &MemoryRow) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET speaker = $3, source = $4, tool_calls = $5,
            place = $6, tags = $7, metadata = $8, text = $9 WHERE space = $1 AND slot = $2";
        let Memory { speaker, source, tool_calls, place, tags, metadata, text, .. } = &row.memory;
        let calls = json(tool_calls, tool_calls.is_empty())?;
        let place = json(place, place.is_none())?;
        let (tags, metadata) = labels(tags, metadata)?;
        self.has_erased = true;
        let values = params![space, row.slot, speaker, source, calls, place, tags, metadata, text];
        self.execute(SQL, &values).map(drop)
    }

    pub(crate) fn rewrite_version(
        &mut self,
        space: SpaceId,
        slot: Slot,
        new: &Version,
    ) -> Result<()> {
        const SQL: &str = "UPDATE memwell_versions SET tags = $4, metadata = $5, text = $6
            WHERE space = $1 AND slot = $2 AND version = $3";
        let (tags, metadata) = labels(&new.tags, &new.metadata)?;
        self.has_erased = true;
        self.execute(SQL, &params![space, slot, new.version, tags, metadata, new.text]).map(drop)
    }

    pub(crate) fn mark_cleared_by(
        &mut self,
        space: SpaceId,
        policy: i64,
        slots: &[Slot],
    ) -> Result<()> {
        const SQL: &str =
            "UPDATE memwell_memories SET cleared_by = $2 WHERE space = $1 AND slot IN (…)";
        self.for_keys(SQL, &params![space, policy], slots, |_| Ok(())).map(drop)
    }

    /// The starts of the latest texts from outside, held ones included.
    pub(crate) fn latest_external_texts(&mut self, space: SpaceId) -> Result<Vec<String>> {
        const SQL: &str = "SELECT substr(text, 1, 65536) FROM memwell_memories
            WHERE space = $1 AND trust = 'external' ORDER BY slot DESC LIMIT 200";
        self.all(SQL, &params![space], Row::take)
    }

    /// The notes and stated facts among the latest thousand, as far as agents wrote them.
    pub(crate) fn latest_agent_texts(&mut self, space: &super::SpaceRow) -> Result<Vec<String>> {
        const SQL: &str = "SELECT substr(text, 1, 2000) FROM memwell_memories
                WHERE space = $1 AND slot >= $2 AND kind = 'note' AND trust = 'agent'
            UNION ALL SELECT substr(text, 1, 2000) FROM memwell_assertions
                WHERE space = $1 AND created_in >= $3 AND act = 'holds' AND trust = 'agent'";
        let slot = space.next_slot.saturating_sub(1000);
        let change = space.last_change - 1000;
        self.all(SQL, &params![space.id, slot, change], Row::take)
    }
}
