//! What only items need of the memories: their namespaces and lifetimes.

use super::driver::{Row, ToParam, params};
use super::memories::{SELECT, read};
use super::{Digest, MemoryRow, Tx, now_micros};
use crate::types::{Slot, SpaceId};
use crate::{Lifetime, Result};

/// The live items whose namespaces lie from `$2` to before `$3`, at the time `$4`.
const LIVE: &str = "FROM memwell_memories
    WHERE space = $1 AND namespace IS NOT NULL AND namespace >= $2 AND namespace < $3
    AND held IS NULL AND state = 'active' AND (expires_at IS NULL OR expires_at > $4)";

pub(crate) struct ItemOutline {
    pub(crate) slot: Slot,
    pub(crate) namespace: Vec<u8>,
    pub(crate) created_at: i64,
}

impl Tx<'_> {
    /// In whatever state it is.
    pub(crate) fn item_row(&mut self, space: SpaceId, key: &Digest) -> Result<Option<MemoryRow>> {
        self.first(&format!("{SELECT} AND ref_key = $2"), &params![space, key], read)
    }

    /// Makes the memory an item, even under a key that has been forgotten.
    pub(crate) fn mark_item(
        &mut self,
        space: SpaceId,
        slot: Slot,
        key: &Digest,
        namespace: &[String],
        lifetime: Option<Lifetime>,
    ) -> Result<()> {
        const MARK: &str = "UPDATE memwell_memories SET namespace = $3, lifetime = $4
            WHERE space = $1 AND slot = $2";
        const REVIVE: &str = "DELETE FROM memwell_tombstones WHERE space = $1 AND ref_key = $2";
        let lifetime = lifetime.map(Lifetime::micros);
        self.execute(MARK, &params![space, slot, joined(namespace), lifetime])?;
        self.execute(REVIVE, &params![space, key]).map(drop)
    }

    pub(crate) fn items_under(
        &mut self,
        space: SpaceId,
        prefix: &[String],
    ) -> Result<Vec<ItemOutline>> {
        let [first, end] = range_of(prefix);
        let sql = format!("SELECT slot, namespace, created_at {LIVE}");
        self.all(&sql, &params![space, first, end, now_micros()], |row| {
            Ok(ItemOutline { slot: row.take()?, namespace: row.take()?, created_at: row.take()? })
        })
    }

    /// Each with dots between its labels.
    pub(crate) fn namespaces_under(
        &mut self,
        space: SpaceId,
        prefix: &[String],
    ) -> Result<Vec<String>> {
        let [first, end] = range_of(prefix);
        let sql = format!("SELECT DISTINCT source {LIVE}");
        self.all(&sql, &params![space, first, end, now_micros()], Row::take)
    }

    /// No index knows when an item ends, so this is no change.
    pub(crate) fn refresh_items(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET expires_at = lifetime + $2
            WHERE space = $1 AND lifetime IS NOT NULL AND slot IN (…)";
        self.for_keys(SQL, &params![space, now_micros()], slots, |_| Ok(())).map(drop)
    }
}

fn joined(labels: &[String]) -> Vec<u8> {
    labels.iter().flat_map(|label| label.bytes().chain([b'.'])).collect()
}

/// No UTF-8 has the byte 255.
fn range_of(prefix: &[String]) -> [Vec<u8>; 2] {
    [joined(prefix), [joined(prefix), vec![u8::MAX]].concat()]
}
