//! What only sessions need of the memories: their order, compaction, clearing and lifetimes.

use super::driver::{Row, ToParam, params};
use super::memories::{self, SELECT, VISIBLE};
use super::{MemoryRow, Tx, now_micros};
use crate::types::{Slot, SpaceId};
use crate::{MemoryId, Result, SessionOutline, Trust};

/// How a turn has been shortened.
pub(crate) struct TurnMark {
    pub(crate) slot: Slot,
    /// The summary that stands for it.
    pub(crate) compacted_by: Option<Slot>,
    pub(crate) is_cleared: bool,
}

/// What is known of a turn without reading its row.
pub(crate) struct TurnOutline {
    pub(crate) slot: Slot,
    pub(crate) id: MemoryId,
    /// The summary that stands for it.
    pub(crate) compacted_by: Option<Slot>,
    /// It has the user's role, and is no outside text.
    pub(crate) is_the_users: bool,
}

impl Tx<'_> {
    /// The latest first.
    pub(crate) fn sessions(&mut self, space: SpaceId) -> Result<Vec<SessionOutline>> {
        let sql = format!(
            "SELECT session, COUNT(*), MIN(at), MAX(at) FROM memwell_memories
             WHERE space = $1 AND session IS NOT NULL AND kind IN ('message', 'note') AND {VISIBLE}
             GROUP BY session ORDER BY MAX(at) DESC, MAX(slot) DESC"
        );
        self.all(&sql, &params![space, self.writer.person()], |row| {
            Ok(SessionOutline {
                session: row.take()?,
                memories: row.take()?,
                first_at: row.time()?,
                last_at: row.time()?,
            })
        })
    }

    /// The latest first, whoever may see them.
    pub(crate) fn last_turns(
        &mut self,
        space: SpaceId,
        session: &str,
        limit: u32,
    ) -> Result<Vec<MemoryRow>> {
        let sql = format!(
            "{SELECT} AND session = $2 AND kind = 'message' ORDER BY at DESC, slot DESC LIMIT $3"
        );
        self.all(&sql, &params![space, session, limit], memories::read)
    }

    /// The visible turns that come before `first`, in no order.
    pub(crate) fn turns_before(
        &mut self,
        space: SpaceId,
        session: &str,
        first: &MemoryRow,
    ) -> Result<Vec<TurnOutline>> {
        let sql = format!(
            "SELECT slot, space, id, compacted_by,
                CAST(CASE WHEN role = 'user' AND trust <> 'external' THEN 1 ELSE 0 END AS BIGINT)
             FROM memwell_memories WHERE space = $1 AND session = $3 AND kind = 'message'
                AND (at, slot) < ($4, $5) AND hidden_with IS NULL AND {VISIBLE}"
        );
        let person = self.writer.person();
        self.all(&sql, &params![space, person, session, first.memory.at, first.slot], |row| {
            Ok(TurnOutline {
                slot: row.take()?,
                id: memories::read_id(row)?,
                compacted_by: row.take()?,
                is_the_users: row.take()?,
            })
        })
    }

    /// The notes that belong to the session alone, in no order.
    pub(crate) fn session_notes(
        &mut self,
        space: SpaceId,
        session: &str,
    ) -> Result<Vec<MemoryRow>> {
        let sql = format!("{SELECT} AND session = $2 AND kind = 'note' AND session_only = 1");
        self.all(&sql, &params![space, session], memories::read)
    }

    /// The slot of the summary that the session's last compaction made, which may be erased since.
    pub(crate) fn last_compaction(
        &mut self,
        space: SpaceId,
        session: &str,
    ) -> Result<Option<Slot>> {
        const SQL: &str = "SELECT MAX(compacted_by) FROM memwell_memories
            WHERE space = $1 AND session = $2 AND compacted_by IS NOT NULL";
        self.value(SQL, &params![space, session])
    }

    /// Of the turns from the time `since` on that are compacted or cleared.
    pub(crate) fn turn_marks(
        &mut self,
        space: SpaceId,
        session: &str,
        since: i64,
    ) -> Result<Vec<TurnMark>> {
        const SQL: &str = "SELECT slot, compacted_by, is_cleared FROM memwell_memories
            WHERE space = $1 AND session = $2 AND kind = 'message' AND at >= $3
                AND (compacted_by IS NOT NULL OR is_cleared = 1)";
        self.all(SQL, &params![space, session, since], |row| {
            Ok(TurnMark { slot: row.take()?, compacted_by: row.take()?, is_cleared: row.take()? })
        })
    }

    pub(crate) fn mark_compacted(
        &mut self,
        space: SpaceId,
        by: Slot,
        slots: &[Slot],
    ) -> Result<()> {
        const SQL: &str =
            "UPDATE memwell_memories SET compacted_by = $2 WHERE space = $1 AND slot IN (…)";
        self.for_keys(SQL, &params![space, by], slots, |_| Ok(())).map(drop)
    }

    pub(crate) fn mark_cleared(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const SQL: &str =
            "UPDATE memwell_memories SET is_cleared = 1 WHERE space = $1 AND slot IN (…)";
        self.execute_for_keys(SQL, space, slots)
    }

    /// The guard screens them again on reads, since its rules depend on the trust.
    pub(crate) fn reassign_turns(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
        trust: Trust,
        speaker: Option<&str>,
    ) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET trust = $2, speaker = $3, cleared_by = 0
            WHERE space = $1 AND slot IN (…)";
        self.for_keys(SQL, &params![space, trust, speaker], slots, |_| Ok(())).map(drop)
    }

    pub(crate) fn promote(&mut self, space: SpaceId, slot: Slot) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET session_only = 0, expires_at = NULL
            WHERE space = $1 AND slot = $2";
        self.execute(SQL, &params![space, slot]).map(drop)
    }

    pub(crate) fn expired(&mut self, space: SpaceId) -> Result<Vec<Slot>> {
        const SQL: &str = "SELECT slot FROM memwell_memories
            WHERE space = $1 AND expires_at IS NOT NULL AND expires_at <= $2";
        self.all(SQL, &params![space, now_micros()], Row::take)
    }
}
