//! Every SQL statement, written once for SQLite and PostgreSQL.

mod assertions;
mod changes;
mod dreams;
mod driver;
mod entities;
mod jobs;
mod memories;
mod migrations;
mod pages;
mod pool;
mod postgres;
mod segments;
mod sessions;
mod spaces;
mod sqlite;
mod summaries;
mod usage;
mod vectors;

pub(crate) use assertions::Subjects;
pub(crate) use changes::{Change, Reason};
pub(crate) use dreams::{DreamRow, Outline, Report};
use driver::{Access, Driver, FromCell, Param, Row, ToParam};
pub(crate) use jobs::{ALL_JOBS, Job, Task};
pub(crate) use memories::{Digest, KnownRef, MemoryRow, NewRow};
pub(crate) use pages::{PageId, PageRow};
use pool::Pool;
pub(crate) use segments::Part;
pub(crate) use spaces::{SpaceModel, SpaceRow};
pub(crate) use summaries::SummaryRow;
pub(crate) use vectors::VectorKey;

use crate::model::SpaceId;
use crate::{Error, Result};

/// Who writes, as long as the only way in is the process that opened the store.
const LOCAL_WRITER: &str = "local";

pub(crate) struct Store {
    pool: Pool,
}

/// An open transaction. The other files of this module give it its methods.
pub(crate) struct Tx<'a> {
    driver: &'a mut dyn Driver,
}

impl Store {
    pub(crate) fn open(location: &str) -> Result<Self> {
        let store = Self { pool: Pool::new(location)? };
        store.migrate(migrations::MIGRATIONS)?;
        Ok(store)
    }

    /// Runs `body` on one snapshot.
    pub(crate) fn read<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.transact(Access::Read, body)
    }

    /// Runs `body` as the only writer of a space, and commits unless it fails.
    pub(crate) fn write<T>(
        &self,
        space: SpaceId,
        body: impl FnOnce(&mut Tx, &mut SpaceRow) -> Result<T>,
    ) -> Result<T> {
        self.transact(Access::Write, |tx| {
            let mut row = tx.lock_space(space)?.ok_or_else(Error::space_gone)?;
            body(tx, &mut row)
        })
    }

    /// Removes what has been deleted from the files too.
    pub(crate) fn scrub(&self) -> Result<()> {
        self.outside_transaction(|driver| driver.scrub())
    }

    fn outside_transaction(&self, action: impl Fn(&mut dyn Driver) -> Result<()>) -> Result<()> {
        let (loan, driver) = self.pool.lend(action)?;
        loan.give_back(driver);
        Ok(())
    }

    fn transact<T>(&self, access: Access, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (loan, mut driver) = self.pool.lend(|driver| driver.begin(access))?;
        let result = body(&mut Tx { driver: &mut *driver })
            .and_then(|value| driver.script("COMMIT").map(|()| value));
        // A connection that can't roll back is closed, which rolls back too.
        if result.is_ok() || driver.script("ROLLBACK").is_ok() {
            loan.give_back(driver);
        }
        result
    }
}

impl Tx<'_> {
    pub(crate) fn integrity_problems(&mut self) -> Result<Vec<String>> {
        self.driver.integrity_problems()
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        self.driver.execute(sql, params)
    }

    fn all<T>(&mut self, sql: &str, params: &[Param], read: Reader<T>) -> Result<Vec<T>> {
        self.driver.query(sql, params)?.iter_mut().map(read).collect()
    }

    fn first<T>(&mut self, sql: &str, params: &[Param], read: Reader<T>) -> Result<Option<T>> {
        self.driver.query(sql, params)?.first_mut().map(read).transpose()
    }

    /// The only value of a query that always has one.
    fn value<T: FromCell>(&mut self, sql: &str, params: &[Param]) -> Result<T> {
        self.first(sql, params, Row::take)?.ok_or_else(|| Error::damaged("a row is missing"))
    }

    /// Runs a statement whose `(…)` stands for `keys`, after the parameters in `params`.
    fn for_keys<T>(
        &mut self,
        sql: &str,
        params: &[Param],
        keys: &[impl ToParam],
        read: Reader<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for chunk in chunks_of_few_sizes(keys, 256) {
            let sql = sql.replace("(…)", &placeholders(params.len(), chunk.len()));
            let params: Vec<_> =
                params.iter().copied().chain(chunk.iter().map(ToParam::to_param)).collect();
            found.extend(self.all(&sql, &params, read)?);
        }
        Ok(found)
    }

    /// As `for_keys`, for a statement that returns nothing.
    fn execute_for_keys(&mut self, sql: &str, space: SpaceId, keys: &[impl ToParam]) -> Result<()> {
        self.for_keys(sql, &[space.to_param()], keys, |_| Ok(())).map(drop)
    }

    /// Runs an `INSERT` whose `(…)` stands for `rows`.
    fn insert<const N: usize>(&mut self, sql: &str, rows: &[[Param; N]]) -> Result<()> {
        for chunk in chunks_of_few_sizes(rows, 32) {
            let values: Vec<_> = (0..chunk.len()).map(|row| placeholders(row * N, N)).collect();
            self.execute(&sql.replace("(…)", &values.join(",")), chunk.as_flattened())?;
        }
        Ok(())
    }
}

type Reader<T> = fn(&mut Row) -> Result<T>;

/// Chunks whose lengths are powers of two, so that few statements need preparing.
fn chunks_of_few_sizes<T>(mut items: &[T], largest: usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || items.split_off(..largest.min(1 << items.len().checked_ilog2()?)))
}

fn placeholders(before: usize, count: usize) -> String {
    use std::fmt::Write;
    let mut list = String::new();
    for number in before + 1..=before + count {
        let separator = if list.is_empty() { '(' } else { ',' };
        _ = write!(list, "{separator}${number}");
    }
    list + ")"
}

fn now_micros() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}
