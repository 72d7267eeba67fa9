//! Connections, kept for reuse and bounded in number.

use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard};

use super::driver::Driver;
use super::sqlite::Sqlite;
use crate::panics::Unpoisoned;
use crate::{ConnectionString, Error, Result};

const MAX_CONNECTIONS: usize = 16;

pub(super) enum Location {
    File(PathBuf),
    /// A file that is only read.
    Backup(PathBuf),
    /// Each connection has a copy of the file, which goes when it closes.
    CopyOfBackup(PathBuf),
    Postgres(String),
}

pub(super) struct Pool {
    location: Location,
    state: Mutex<State>,
    returned: Condvar,
    writing: Mutex<()>,
}

#[derive(Default)]
struct State {
    idle: Vec<Box<dyn Driver>>,
    lent: usize,
}

/// One of the pool's places. Its connection is closed unless it is given back.
pub(super) struct Loan<'a> {
    pool: &'a Pool,
}

impl Pool {
    pub(super) fn new(location: &str) -> Result<Self> {
        if ConnectionString::is_one(location) {
            Ok(Self::at(Location::Postgres(location.into())))
        } else if location.is_empty() || location.contains("://") {
            Err(Error::invalid("the database is named in a form that isn't known")
                .with_hint("give a file's path, or a URL that starts with postgres://"))
        } else {
            Ok(Self::at(Location::File(location.into())))
        }
    }

    pub(super) fn at(location: Location) -> Self {
        Self {
            location,
            state: Mutex::default(),
            returned: Condvar::new(),
            writing: Mutex::default(),
        }
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.location, Location::Postgres(_))
    }

    /// SQLite has one writer at a time, and its own waiting is by sleeping for ever longer.
    pub(super) fn turn_to_write(&self) -> Option<MutexGuard<'_, ()>> {
        (!self.is_postgres()).then(|| self.writing.lock().unpoisoned())
    }

    /// A connection on which `start` has succeeded. Idle ones that fail it, as all do after the
    /// server has restarted, are replaced.
    pub(super) fn lend(
        &self,
        start: impl Fn(&mut dyn Driver) -> Result<()>,
    ) -> Result<(Loan<'_>, Box<dyn Driver>)> {
        let state = self.state.lock().unpoisoned();
        let mut state = self.returned.wait_while(state, |s| s.lent == MAX_CONNECTIONS).unpoisoned();
        state.lent += 1;
        let idle = state.idle.pop();
        drop(state);
        let loan = Loan { pool: self };

        if let Some(mut driver) = idle {
            match (start(&mut *driver), &self.location) {
                (Ok(()), _) => return Ok((loan, driver)),
                (Err(_), Location::Postgres(_)) => {}
                (Err(error), _) => return Err(error),
            }
        }
        let mut driver: Box<dyn Driver> = match &self.location {
            Location::File(path) => Box::new(Sqlite::connect(path)?),
            Location::Backup(path) => Box::new(Sqlite::read_only(path)?),
            Location::CopyOfBackup(path) => Box::new(Sqlite::temporary_copy(path)?),
            #[cfg(feature = "postgres")]
            Location::Postgres(url) => Box::new(super::postgres::Postgres::connect(url)?),
            #[cfg(not(feature = "postgres"))]
            Location::Postgres(_) => {
                return Err(Error::without_feature(crate::ErrorKind::Storage, "postgres"));
            }
        };
        start(&mut *driver)?;
        Ok((loan, driver))
    }
}

impl Loan<'_> {
    pub(super) fn give_back(self, driver: Box<dyn Driver>) {
        self.pool.state.lock().unpoisoned().idle.push(driver);
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.pool.state.lock().unpoisoned().lent -= 1;
        self.pool.returned.notify_one();
    }
}
