//! Opening a backup, which is never written to.

use std::path::Path;
use std::sync::Arc;

use super::pool::{Location, Pool};
use super::{FORMAT_VERSION, Store, migrations};
use crate::Result;

impl Store {
    /// The backup at `path`, in today's format. It may be used by one thread at a time.
    pub(crate) fn open_backup(&self, path: &Path) -> Result<Self> {
        let at = |location| Self { pool: Arc::new(Pool::at(location)), key: None, ..self.clone() };
        let backup = at(Location::Backup(path.into()));
        let version: u64 = backup.read(|tx| match tx.driver.has_store()? {
            true => tx.value("SELECT MAX(version) FROM memwell_migrations", &[]),
            false => Ok(0),
        })?;
        if version == FORMAT_VERSION as u64 {
            return Ok(backup);
        }
        let copy = at(Location::CopyOfBackup(path.into()));
        copy.migrate(migrations::MIGRATIONS).map(|()| copy)
    }
}
