//! What stays of forgotten memories, so that they aren't stored again: digests of their refs, and
//! fingerprints of their words.

use foldhash::HashSet;

use super::driver::{Row, ToParam, params};
use super::{Digest, Tx};
use crate::Result;
use crate::types::{Slot, SpaceId};

/// A salted hash of some words.
pub(crate) type Fingerprint = i64;

impl Tx<'_> {
    /// The digests of those memories' refs.
    pub(crate) fn ref_keys(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<Digest>> {
        // With a test for null here, SQLite reads the whole index of refs for each few slots.
        const SQL: &str = "SELECT ref_key FROM memwell_memories WHERE space = $1 AND slot IN (…)";
        let keys = self.for_keys(SQL, &params![space], slots, Row::take::<Option<Digest>>)?;
        Ok(keys.into_iter().flatten().collect())
    }

    pub(crate) fn insert_tombstones(
        &mut self,
        space: SpaceId,
        mut keys: Vec<Digest>,
    ) -> Result<()> {
        const SQL: &str =
            "INSERT INTO memwell_tombstones (space, ref_key) VALUES (…) ON CONFLICT DO NOTHING";
        // In the index's order, each of its pages is written once.
        keys.sort_unstable();
        let rows: Vec<_> = keys.iter().map(|key| params![space, key]).collect();
        self.insert(SQL, &rows)
    }

    pub(crate) fn insert_fingerprints(
        &mut self,
        space: SpaceId,
        mut fingerprints: Vec<Fingerprint>,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_fingerprints (space, fingerprint) VALUES (…)
            ON CONFLICT DO NOTHING";
        fingerprints.sort_unstable();
        fingerprints.dedup();
        let rows: Vec<_> = fingerprints.iter().map(|each| params![space, each]).collect();
        self.insert(SQL, &rows)
    }

    /// All of the space's, or `None` if there are more than `most`.
    pub(crate) fn fingerprints_up_to(
        &mut self,
        space: SpaceId,
        most: usize,
    ) -> Result<Option<HashSet<Fingerprint>>> {
        const SQL: &str = "SELECT fingerprint FROM memwell_fingerprints WHERE space = $1 LIMIT $2";
        let limit = most as i64 + 1;
        let found = self.all(SQL, &params![space, limit], Row::take)?;
        Ok((found.len() <= most).then(|| found.into_iter().collect()))
    }

    /// Those of `wanted` that the space has.
    pub(crate) fn fingerprints_among(
        &mut self,
        space: SpaceId,
        wanted: &[Fingerprint],
    ) -> Result<HashSet<Fingerprint>> {
        const SQL: &str =
            "SELECT fingerprint FROM memwell_fingerprints WHERE space = $1 AND fingerprint IN (…)";
        Ok(self.for_keys(SQL, &params![space], wanted, Row::take)?.into_iter().collect())
    }
}
