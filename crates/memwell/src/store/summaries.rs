//! What each summary is of, and what it was made from.

use super::driver::{Row, ToParam, params};
use super::{Digest, Tx};
use crate::Result;
use crate::types::purpose::Purpose;
use crate::types::{Slot, SpaceId};

const SELECT: &str =
    "SELECT slot, purpose, topic, material FROM memwell_summaries WHERE space = $1";

pub(crate) struct SummaryRow {
    pub(crate) slot: Slot,
    pub(crate) purpose: Purpose,
    /// Stands for the session, document or profile.
    pub(crate) topic: Digest,
    /// Stands for the material as it was, to tell when the summary is out of date.
    pub(crate) material: Digest,
}

impl Tx<'_> {
    /// Oldest first.
    pub(crate) fn summaries(&mut self, space: SpaceId) -> Result<Vec<SummaryRow>> {
        self.all(&format!("{SELECT} ORDER BY slot"), &params![space], read)
    }

    /// In no order.
    pub(crate) fn summaries_of(
        &mut self,
        space: SpaceId,
        topics: &[Digest],
    ) -> Result<Vec<SummaryRow>> {
        self.for_keys(&format!("{SELECT} AND topic IN (…)"), &params![space], topics, read)
    }

    /// In no order, retired ones included.
    pub(crate) fn profiles(&mut self, space: SpaceId) -> Result<Vec<SummaryRow>> {
        self.all(&format!("{SELECT} AND purpose = 'profile'"), &params![space], read)
    }

    /// The last of each person's, oldest first.
    pub(crate) fn latest_profiles(&mut self, space: SpaceId) -> Result<Vec<SummaryRow>> {
        const SQL: &str = "SELECT slot, purpose, topic, material FROM memwell_summaries
            WHERE space = $1 AND slot IN (SELECT MAX(slot) FROM memwell_summaries
                WHERE space = $1 AND purpose = 'profile' GROUP BY topic) ORDER BY slot";
        self.all(SQL, &params![space], read)
    }

    pub(crate) fn insert_summary(
        &mut self,
        space: SpaceId,
        row: &SummaryRow,
        sources: &[Slot],
    ) -> Result<()> {
        const SUMMARY: &str =
            "INSERT INTO memwell_summaries (space, slot, purpose, topic, material)
            VALUES ($1, $2, $3, $4, $5)";
        const SOURCES: &str = "INSERT INTO memwell_sources (space, slot, source_slot) VALUES (…)";
        let SummaryRow { slot, purpose, topic, material } = row;
        self.execute(SUMMARY, &params![space, slot, purpose.as_str(), topic, material])?;
        let rows: Vec<_> = sources.iter().map(|source| params![space, slot, source]).collect();
        self.insert(SOURCES, &rows)
    }

    /// Pairs of a summary and one of its sources, ascending.
    pub(crate) fn sources_of(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<(Slot, Slot)>> {
        const SQL: &str =
            "SELECT slot, source_slot FROM memwell_sources WHERE space = $1 AND slot IN (…)";
        let mut pairs = self.for_keys(SQL, &params![space], slots, Row::pair)?;
        pairs.sort_unstable();
        Ok(pairs)
    }

    pub(crate) fn summaries_citing(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<Slot>> {
        const SQL: &str =
            "SELECT slot FROM memwell_sources WHERE space = $1 AND source_slot IN (…)";
        self.for_keys(SQL, &params![space], slots, Row::take)
    }

    pub(super) fn erase_summaries(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const STATEMENTS: [&str; 2] = [
            "DELETE FROM memwell_sources WHERE space = $1 AND slot IN (…)",
            "DELETE FROM memwell_summaries WHERE space = $1 AND slot IN (…)",
        ];
        STATEMENTS.iter().try_for_each(|sql| self.execute_for_keys(sql, space, slots))
    }
}

fn read(row: &mut Row) -> Result<SummaryRow> {
    Ok(SummaryRow {
        slot: row.take()?,
        purpose: row.parse()?,
        topic: row.take()?,
        material: row.take()?,
    })
}
