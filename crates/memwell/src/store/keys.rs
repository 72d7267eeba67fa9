//! Keys, by the digests of their secrets.

use super::driver::{Row, ToParam, params};
use super::tables::{Record, Table};
use super::{Tx, now_micros};
use crate::{Key, Result};

const SELECT: &str =
    "SELECT id, name, access, trust, spaces, prefixes, rate, created_at, revoked_at
    FROM memwell_keys";

impl Tx<'_> {
    pub(crate) fn insert_key(&mut self, digest: &[u8; 32], key: &Key) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_keys
            (digest, id, name, access, trust, spaces, prefixes, rate, created_at) VALUES (…)";
        let Key { id, name, trust, rate, created_at, .. } = key;
        let spaces = serde_json::json!(key.spaces).to_string();
        let prefixes = serde_json::json!(key.prefixes).to_string();
        let access = key.access.as_str();
        let row = params![digest, id, name, access, trust, spaces, prefixes, rate, created_at];
        self.insert(SQL, &[row])
    }

    pub(crate) fn keys(&mut self) -> Result<Vec<Key>> {
        self.all(&format!("{SELECT} ORDER BY created_at, digest"), &[], read)
    }

    pub(crate) fn key_with(&mut self, digest: &[u8; 32]) -> Result<Option<Key>> {
        self.first(&format!("{SELECT} WHERE digest = $1"), &params![digest], read)
    }

    pub(crate) fn has_keys(&mut self) -> Result<bool> {
        Ok(self.first("SELECT id FROM memwell_keys LIMIT 1", &[], |_| Ok(()))?.is_some())
    }

    /// Takes in a key from a copy, and says whether it is new. A revocation on either side stands.
    pub(crate) fn merge_key(&mut self, keys: &Table, record: Record) -> Result<bool> {
        let revoked = record.get("revoked_at").and(record.get("id")).and_then(|id| id.as_str());
        revoked.map_or(Ok(()), |id| self.revoke_key(id))?;
        self.insert_record(keys, None, record)
    }

    pub(crate) fn revoke_key(&mut self, id: &str) -> Result<()> {
        const SQL: &str =
            "UPDATE memwell_keys SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL";
        self.execute(SQL, &params![id, now_micros()]).map(drop)
    }
}

fn read(row: &mut Row) -> Result<Key> {
    Ok(Key {
        id: row.take()?,
        name: row.take()?,
        access: row.parse()?,
        trust: row.parse()?,
        spaces: row.required_json()?,
        prefixes: row.required_json()?,
        rate: row.take()?,
        created_at: row.time()?,
        revoked_at: row.optional_time()?,
    })
}
