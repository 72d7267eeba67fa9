//! The vector cache. Memories with the same text share a row, and no row outlives its memories.

use std::ops::Range;

use super::driver::{Row, ToParam, params};
use super::{SpaceRow, Tx};
use crate::types::{Slot, SpaceId, TextVectors};
use crate::{Memory, Result};

/// The SHA-256 of the embedded text.
pub(crate) type VectorKey = [u8; 32];

/// A subquery and not a join, so that no planner starts from the vectors.
fn of_memories(column: &str, condition: &str) -> String {
    format!(
        "SELECT slot, (SELECT {column} FROM memwell_vectors v
                       WHERE v.space = m.space AND v.vector_key = m.vector_key AND model_tag = $2)
         FROM memwell_memories m WHERE space = $1 AND {condition}"
    )
}

const UNUSED: &str = "space = $1 AND NOT EXISTS (SELECT 1 FROM memwell_memories m
    WHERE m.space = memwell_vectors.space AND m.vector_key = memwell_vectors.vector_key)";

impl Tx<'_> {
    pub(crate) fn cached_vectors(
        &mut self,
        space: &SpaceRow,
        keys: &[VectorKey],
    ) -> Result<Vec<(VectorKey, TextVectors)>> {
        const SQL: &str = "SELECT vector_key, passages, tokens FROM memwell_vectors
            WHERE space = $1 AND model_tag = $2 AND vector_key IN (…)";
        self.for_keys(SQL, &params![space.id, space.model.tag], keys, |row| {
            Ok((row.take()?, TextVectors { passages: row.take()?, tokens: row.take()? }))
        })
    }

    /// Gives a memory its vectors, unless it has been changed, held, forgotten or embedded meanwhile.
    pub(crate) fn attach_vectors(
        &mut self,
        space: &SpaceRow,
        slot: Slot,
        memory: &Memory,
        key: &VectorKey,
        vectors: &TextVectors,
    ) -> Result<bool> {
        const LINK: &str = "UPDATE memwell_memories SET vector_key = $4
            WHERE space = $1 AND slot = $2 AND version = $3 AND vector_key IS NULL
                AND (text = $5 OR $6 = CAST(1 AS BIGINT)) AND (held IS NULL OR held = 'pending')";
        const CACHE: &str = "INSERT INTO memwell_vectors
            (space, vector_key, model_tag, passages, tokens) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT DO NOTHING";
        // A damaged text isn't stored as it is read, so the database can't compare it.
        let reads_the_same = memory.text.contains(char::REPLACEMENT_CHARACTER)
            && self.memories_at(space.id, &[slot])?.iter().any(|it| it.memory.text == memory.text);
        let values = params![space.id, slot, memory.version, key, memory.text, reads_the_same];
        let linked = self.execute(LINK, &values)? > 0;
        if linked {
            let TextVectors { passages, tokens } = vectors;
            self.execute(CACHE, &params![space.id, key, space.model.tag, passages, tokens])?;
        }
        Ok(linked)
    }

    /// Deletes the vectors under `keys`, and marks the memories that had them as not embedded.
    pub(crate) fn detach_vectors(&mut self, space: SpaceId, keys: &[VectorKey]) -> Result<()> {
        const STATEMENTS: [&str; 2] = [
            "UPDATE memwell_memories SET vector_key = NULL WHERE space = $1 AND vector_key IN (…)",
            "DELETE FROM memwell_vectors WHERE space = $1 AND vector_key IN (…)",
        ];
        STATEMENTS.iter().try_for_each(|sql| self.execute_for_keys(sql, space, keys))
    }

    pub(crate) fn detach_all_vectors(&mut self, space: SpaceId) -> Result<()> {
        const STATEMENTS: [&str; 2] = [
            "UPDATE memwell_memories SET vector_key = NULL
             WHERE space = $1 AND vector_key IS NOT NULL",
            "DELETE FROM memwell_vectors WHERE space = $1",
        ];
        STATEMENTS.iter().try_for_each(|sql| self.execute(sql, &params![space]).map(drop))
    }

    /// Deletes those of `keys` that no memory uses any more.
    pub(crate) fn release_vectors(&mut self, space: SpaceId, keys: &[VectorKey]) -> Result<()> {
        let sql = format!("DELETE FROM memwell_vectors WHERE {UNUSED} AND vector_key IN (…)");
        self.execute_for_keys(&sql, space, keys)
    }

    pub(crate) fn unused_vectors(&mut self, space: SpaceId) -> Result<Vec<VectorKey>> {
        let sql = format!("SELECT vector_key FROM memwell_vectors WHERE {UNUSED}");
        self.all(&sql, &params![space], Row::take)
    }

    pub(crate) fn passage_vectors_in(
        &mut self,
        space: &SpaceRow,
        slots: Range<Slot>,
    ) -> Result<Vec<(Slot, Vec<u8>)>> {
        let sql = of_memories("passages", "slot >= $3 AND slot < $4 ORDER BY slot");
        let values = params![space.id, space.model.tag, slots.start, slots.end];
        self.all(&sql, &values, read).map(present)
    }

    pub(crate) fn token_vectors(
        &mut self,
        space: &SpaceRow,
        slots: &[Slot],
    ) -> Result<Vec<(Slot, Vec<u8>)>> {
        let sql = of_memories("tokens", "slot IN (…)");
        self.for_keys(&sql, &params![space.id, space.model.tag], slots, read).map(present)
    }
}

fn read(row: &mut Row) -> Result<Option<(Slot, Vec<u8>)>> {
    let slot = row.take()?;
    Ok(row.take::<Option<_>>()?.map(|bytes| (slot, bytes)))
}

fn present<T>(rows: Vec<Option<T>>) -> Vec<T> {
    rows.into_iter().flatten().collect()
}
