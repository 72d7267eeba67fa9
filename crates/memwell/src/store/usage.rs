//! What the LLM has used, and how often memories are recalled. Neither is a change.

use std::ops::RangeInclusive;

use super::driver::{Row, ToParam, params};
use super::{Tx, now_micros};
use crate::types::{Slot, SpaceId, random_bytes};
use crate::{MemoryId, Result, Usage, Use};

const SUM: &str = "SELECT CAST(COALESCE(SUM(calls), 0) AS BIGINT),
    CAST(COALESCE(SUM(input_tokens), 0) AS BIGINT), CAST(COALESCE(SUM(output_tokens), 0) AS BIGINT),
    CAST(COALESCE(SUM(cost), 0) AS BIGINT) FROM memwell_usage WHERE space = $1";
/// Costs are stored in billionths.
const COST_UNITS: f64 = 1e9;
/// No real figure is this large, and sums of these don't overflow.
const MOST: u64 = 1 << 44;

impl Tx<'_> {
    /// `slots` are the memories that it was spent on.
    pub(crate) fn record_usage(
        &mut self,
        space: SpaceId,
        policy: &str,
        slots: Option<RangeInclusive<Slot>>,
        usage: Usage,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_usage (space, at, id, policy, first_slot, last_slot,
                calls, input_tokens, output_tokens, cost)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        let now = now_micros();
        let id = i64::from_le_bytes(random_bytes()?);
        let (first, last) = slots.map(RangeInclusive::into_inner).unzip();
        let cost = (usage.cost * COST_UNITS).round() as u64;
        let [calls, input, output, cost] =
            [usage.calls, usage.input_tokens, usage.output_tokens, cost]
                .map(|n| n.min(MOST) as i64);
        let values = params![space, now, id, policy, first, last, calls, input, output, cost];
        self.execute(SQL, &values).map(drop)
    }

    pub(crate) fn usage_since(&mut self, space: SpaceId, micros: i64) -> Result<Usage> {
        let sql = format!("{SUM} AND at >= $2");
        Ok(self.first(&sql, &params![space, micros], read_usage)?.unwrap_or_default())
    }

    /// Of the batches that held any of `slots`.
    pub(crate) fn usage_on(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Usage> {
        const SQL: &str = "SELECT first_slot, last_slot, calls, input_tokens, output_tokens, cost
            FROM memwell_usage WHERE space = $1 AND last_slot >= $2 AND first_slot <= $3";
        let first = slots.iter().min().copied();
        let last = slots.iter().max().copied();
        let batches = self.all(SQL, &params![space, first, last], |row| {
            Ok((row.take::<Slot>()?..=row.take()?, read_usage(row)?))
        })?;
        let mut total = Usage::default();
        for (batch, usage) in batches {
            if slots.iter().any(|slot| batch.contains(slot)) {
                total += usage;
            }
        }
        Ok(total)
    }

    pub(crate) fn record_use(&mut self, id: MemoryId, count: u32, at: i64) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET recall_count = recall_count + $3,
                last_recalled_at = CASE WHEN last_recalled_at > $4 THEN last_recalled_at ELSE $4 END
            WHERE space = $1 AND id = $2";
        self.execute(SQL, &params![id.space, id.number, count, at]).map(drop)
    }

    pub(crate) fn use_of(&mut self, space: SpaceId, slot: Slot) -> Result<Use> {
        const SQL: &str = "SELECT recall_count, last_recalled_at FROM memwell_memories
            WHERE space = $1 AND slot = $2";
        Ok(self.first(SQL, &params![space, slot], read_use)?.unwrap_or_default())
    }

    pub(crate) fn total_use(&mut self, space: SpaceId) -> Result<Use> {
        const SQL: &str = "SELECT CAST(COALESCE(SUM(recall_count), 0) AS BIGINT),
            MAX(last_recalled_at) FROM memwell_memories WHERE space = $1";
        Ok(self.first(SQL, &params![space], read_use)?.unwrap_or_default())
    }
}

fn read_usage(row: &mut Row) -> Result<Usage> {
    Ok(Usage {
        calls: row.take()?,
        input_tokens: row.take()?,
        output_tokens: row.take()?,
        cost: row.take::<u64>()? as f64 / COST_UNITS,
    })
}

fn read_use(row: &mut Row) -> Result<Use> {
    Ok(Use { recall_count: row.take()?, last_recalled_at: row.optional_time()? })
}
