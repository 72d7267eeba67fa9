//! Keys, by the digests of their secrets.

use super::driver::{Row, params};
use super::tables::{Record, Table};
use super::{Tx, now_micros};
use crate::{Error, Key, Result, Timestamp};

const SELECT: &str =
    "SELECT id, name, access, trust, spaces, prefixes, rate, created_at, revoked_at
    FROM memwell_keys";

impl Tx<'_> {
    pub(crate) fn insert_key(&mut self, digest: &[u8; 32], key: &Key) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_keys
            (digest, id, name, access, trust, spaces, prefixes, rate, created_at) VALUES (…)";
        let [spaces, prefixes] =
            [serde_json::json!(key.spaces), serde_json::json!(key.prefixes)].map(|l| l.to_string());
        let name = key.name.as_str();
        let access = key.access.as_str();
        let trust = key.trust.as_str();
        let at = key.created_at.unix_micros();
        self.insert(
            SQL,
            &[params![digest, key.id, name, access, trust, spaces, prefixes, key.rate, at]],
        )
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
        let now = now_micros();
        self.execute(SQL, &params![id, now]).map(drop)
    }
}

fn read(row: &mut Row) -> Result<Key> {
    let time = |micros| Timestamp::from_parts(micros, 0);
    Ok(Key {
        id: row.take()?,
        name: row.take()?,
        access: row.parse()?,
        trust: row.parse()?,
        spaces: serde_json::from_str(&row.take::<String>()?).map_err(Error::damaged)?,
        prefixes: serde_json::from_str(&row.take::<String>()?).map_err(Error::damaged)?,
        rate: row.take()?,
        created_at: time(row.take()?)?,
        revoked_at: row.take::<Option<i64>>()?.map(time).transpose()?,
    })
}
