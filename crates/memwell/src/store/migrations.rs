//! The format version: the number of migrations that a store has been through.

use super::driver::{Access, Row, ToParam, params};
use super::{Store, Tx, now_micros};
use crate::{Error, Result};

pub(super) const MIGRATIONS: &[&str] =
    &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

pub(crate) const FORMAT_VERSION: usize = MIGRATIONS.len();

impl Store {
    /// Brings the store up to date in one transaction. One that is newer, or no store at all, is
    /// refused before anything is written.
    pub(super) fn migrate(&self, migrations: &[&str]) -> Result<()> {
        let pending = self.read(|tx| tx.pending(migrations))?;
        let (loan, driver) = self.pool.lend(|driver| driver.adopt())?;
        loan.give_back(driver);
        if pending.is_empty() {
            return Ok(());
        }
        self.transact(Access::Migrate, |tx| {
            // Asked again: another process may have been first.
            for (version, script) in tx.pending(migrations)? {
                tx.driver.script(script)?;
                let sql = "INSERT INTO memwell_migrations (version, applied_at) VALUES ($1, $2)";
                tx.execute(sql, &params![version, now_micros()])?;
            }
            let spaces = tx.all("SELECT id FROM memwell_spaces", &[], Row::take)?;
            spaces.into_iter().try_for_each(|space| tx.fill_lane_keys(space))
        })
    }
}

impl Tx<'_> {
    fn pending<'a>(&mut self, migrations: &[&'a str]) -> Result<Vec<(u32, &'a str)>> {
        let mut version: u32 = 0;
        if self.driver.has_store()? {
            version = self.value("SELECT MAX(version) FROM memwell_migrations", &[])?;
        }
        let known = migrations.len();
        if version as usize > known {
            let message =
                format!("the store has format version {version}; this Memwell reads up to {known}");
            return Err(Error::storage(message)
                .with_hint("it was left as it is; upgrade Memwell to open it"));
        }
        Ok((1..).zip(migrations.iter().copied()).skip(version as usize).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_apply_once_and_all_or_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("store.db").to_str().unwrap()).unwrap();
        let second = [MIGRATIONS, &["CREATE TABLE memwell_next (n BIGINT)"]].concat();
        let broken = [&second[..], &["NOT SQL"]].concat();

        assert!(store.migrate(&broken).is_err());
        store.migrate(MIGRATIONS).unwrap();
        store.migrate(&second).unwrap();
        store.migrate(&second).unwrap();
        let refusal = store.migrate(MIGRATIONS).unwrap_err().to_string();
        assert!(refusal.contains(&format!("format version {}", second.len())));
    }
}
