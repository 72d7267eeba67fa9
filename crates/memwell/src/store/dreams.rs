//! The reports of dreams, and what a dream needs to know of every memory.

use serde::{Deserialize, Serialize};

use super::Tx;
use super::driver::{Row, ToParam, params};
use crate::types::{Slot, SpaceId};
use crate::{DreamAction, Error, Kind, MemoryId, Result, Trust, Usage};

const SELECT: &str = "SELECT number, at, next_slot, undone_at, report FROM memwell_dreams
    WHERE space = $1";

const SELECT_OUTLINES: &str = "SELECT space, id, slot, kind, trust, session, version, state,
        session_only + COALESCE(hidden_with + 1, 0) + COALESCE(LENGTH(held), 0),
        recall_count, updated_at, last_recalled_at, restored_at
    FROM memwell_memories WHERE space = $1";

pub(crate) struct DreamRow {
    pub(crate) number: u32,
    pub(crate) at: i64,
    /// The first slot that it didn't see.
    pub(crate) next_slot: Slot,
    pub(crate) undone_at: Option<i64>,
    pub(crate) report: DreamReport,
}

/// It holds no memory's text, so forgetting needn't touch it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DreamReport {
    pub(crate) policy: String,
    /// Each with a merge's number, a proposal's page, or else a slot.
    pub(crate) items: Vec<(DreamAction, i64)>,
    /// The assertions that it made.
    pub(crate) assertions: Vec<MemoryId>,
    pub(crate) failures: Vec<String>,
    pub(crate) sessions_left: u64,
    pub(crate) usage: Usage,
    /// The first slot that the policy has yet to learn skills and instructions from.
    pub(crate) learnt_until: Slot,
    /// The last change that it saw.
    #[serde(default)]
    pub(crate) last_change: i64,
    /// The last dream that went through the whole space, which may be this one.
    pub(crate) full_pass: Option<FullPass>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct FullPass {
    pub(crate) at: i64,
    /// The days after which it archived what had ended, was derived, and was said.
    pub(crate) archive_days: [u32; 3],
}

/// A memory without its text.
pub(crate) struct MemoryOutline {
    pub(crate) id: MemoryId,
    pub(crate) slot: Slot,
    pub(crate) kind: Kind,
    pub(crate) trust: Trust,
    pub(crate) session: Option<String>,
    pub(crate) version: u32,
    pub(crate) is_archived: bool,
    /// It is hidden or held, or belongs to its session alone, so nothing may be derived from it.
    pub(crate) is_withheld: bool,
    pub(crate) recall_count: u64,
    pub(crate) updated_at: i64,
    pub(crate) last_recalled_at: Option<i64>,
    pub(crate) restored_at: Option<i64>,
}

impl Tx<'_> {
    pub(crate) fn outlines(&mut self, space: SpaceId) -> Result<Vec<MemoryOutline>> {
        self.outlines_from(space, 0)
    }

    pub(crate) fn outlines_from(
        &mut self,
        space: SpaceId,
        first: Slot,
    ) -> Result<Vec<MemoryOutline>> {
        let sql = format!("{SELECT_OUTLINES} AND slot >= $2 ORDER BY slot");
        self.all(&sql, &params![space, first], read_outline)
    }

    pub(crate) fn outlines_at(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<MemoryOutline>> {
        let sql = format!("{SELECT_OUTLINES} AND slot IN (…)");
        self.for_keys(&sql, &params![space], slots, read_outline)
    }

    pub(crate) fn outlines_of_sessions(
        &mut self,
        space: SpaceId,
        sessions: &[String],
    ) -> Result<Vec<MemoryOutline>> {
        let sql = format!("{SELECT_OUTLINES} AND session IN (…)");
        self.for_keys(&sql, &params![space], sessions, read_outline)
    }

    pub(crate) fn speakers_of_facts(&mut self, space: SpaceId) -> Result<Vec<String>> {
        const SQL: &str = "SELECT DISTINCT speaker FROM memwell_memories
            WHERE space = $1 AND kind = 'fact' AND speaker IS NOT NULL";
        self.all(SQL, &params![space], Row::take)
    }

    /// Latest first.
    pub(crate) fn dreams(&mut self, space: SpaceId, limit: u32) -> Result<Vec<DreamRow>> {
        self.all(&format!("{SELECT} ORDER BY number DESC LIMIT $2"), &params![space, limit], read)
    }

    pub(crate) fn save_dream(&mut self, space: SpaceId, dream: &DreamRow) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_dreams (space, number, at, next_slot, undone_at,
                report) VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (space, number) DO UPDATE SET undone_at = excluded.undone_at,
                report = excluded.report";
        let DreamRow { number, at, next_slot, undone_at, report } = dream;
        let report = serde_json::to_string(report).map_err(Error::invalid)?;
        self.execute(SQL, &params![space, number, at, next_slot, undone_at, report]).map(drop)
    }

    /// How many messages and notes have come since the last dream, and when the latest came.
    pub(crate) fn turns_since_dream(&mut self, space: SpaceId) -> Result<(u64, Option<i64>)> {
        const SQL: &str = "SELECT COUNT(*), MAX(created_at) FROM memwell_memories
            WHERE space = $1 AND kind IN ('message', 'note') AND held IS NULL AND slot >=
                (SELECT COALESCE(MAX(next_slot), 0) FROM memwell_dreams WHERE space = $1)";
        Ok(self.first(SQL, &params![space], Row::pair)?.unwrap_or_default())
    }
}

fn read(row: &mut Row) -> Result<DreamRow> {
    Ok(DreamRow {
        number: row.take()?,
        at: row.take()?,
        next_slot: row.take()?,
        undone_at: row.take()?,
        report: row.json(),
    })
}

fn read_outline(row: &mut Row) -> Result<MemoryOutline> {
    Ok(MemoryOutline {
        id: MemoryId { space: row.take()?, number: row.take()? },
        slot: row.take()?,
        kind: row.read_or(Kind::Note, Row::parse),
        trust: row.read_or(Trust::External, Row::parse),
        session: row.take()?,
        version: row.take()?,
        is_archived: row.take::<String>()? == "archived",
        is_withheld: row.take()?,
        recall_count: row.take()?,
        updated_at: row.take()?,
        last_recalled_at: row.take()?,
        restored_at: row.take()?,
    })
}
