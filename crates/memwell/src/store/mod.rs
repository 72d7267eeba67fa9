//! Every SQL statement, written once for SQLite and PostgreSQL.

mod assertions;
mod backups;
mod budget;
mod changes;
mod checkpoints;
mod clauses;
mod damage;
mod dreams;
mod driver;
mod entities;
mod items;
mod jobs;
mod keys;
mod languages;
mod memories;
mod migrations;
mod pages;
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod review;
mod segments;
mod sessions;
mod spaces;
mod sqlite;
mod summaries;
mod tables;
mod tombstones;
mod usage;
mod vectors;
mod wipes;
mod writers;

use std::sync::Arc;

pub(crate) use self::budget::RequestBudget;
pub(crate) use self::changes::Logged;
pub(crate) use self::checkpoints::{CheckpointOutline, CheckpointRange, Thread};
pub(crate) use self::clauses::{ClauseRow, LINKED_TO};
pub(crate) use self::dreams::{DreamReport, DreamRow, FullPass, MemoryOutline};
use self::driver::{Access, Driver, FromCell, Param, Row, ToParam};
pub(crate) use self::jobs::{ALL_JOBS, Job, Task};
pub(crate) use self::languages::Languages;
pub(crate) use self::memories::{KnownRef, MemoryRow, NewRow};
pub(crate) use self::migrations::FORMAT_VERSION;
pub(crate) use self::pages::{PageId, PageRow};
use self::pool::Pool;
pub(crate) use self::segments::Part;
pub(crate) use self::sessions::TurnOutline;
pub(crate) use self::spaces::{Digest, SpaceModel, SpaceRow};
pub(crate) use self::summaries::SummaryRow;
pub(crate) use self::tables::Record;
pub(crate) use self::tombstones::Fingerprint;
pub(crate) use self::vectors::VectorKey;
use crate::types::SpaceId;
use crate::{Cause, Error, Key, Result, Writer};

/// The database, as one writer uses it. Clones share the connections.
#[derive(Clone)]
pub(crate) struct Store {
    pool: Arc<Pool>,
    /// Who the log names, and whose pending writes are in view.
    pub(crate) writer: Writer,
    pub(crate) cause: Cause,
    /// Spaces that it doesn't reach read as if they didn't exist.
    pub(crate) key: Option<Arc<Key>>,
    /// Set where the work is a request's, and ends with it.
    pub(crate) budget: Option<Arc<RequestBudget>>,
}

/// An open transaction. The other files of this module give it its methods.
pub(crate) struct Tx<'a> {
    driver: &'a mut dyn Driver,
    pub(crate) writer: &'a Writer,
    cause: Cause,
    key: Option<&'a Key>,
    budget: Option<&'a RequestBudget>,
    access: Access,
    /// The time of all its changes, once it has one.
    logged_at: Option<i64>,
    /// It has deleted or overwritten text, whose bytes have to be wiped after the commit.
    has_erased: bool,
    has_queued_jobs: bool,
}

impl Store {
    pub(crate) fn open(location: &str) -> Result<Self> {
        let pool = Arc::new(Pool::new(location)?);
        let store =
            Self { pool, writer: Writer::default(), cause: Cause::Job, key: None, budget: None };
        store.migrate(migrations::MIGRATIONS)?;
        // An earlier process may have left one. If this fails, it stays due.
        _ = store.wipe();
        Ok(store)
    }

    /// For work that later requests gain by, and that would never end if each one cut it short.
    pub(crate) fn without_budget(&self) -> Self {
        Self { budget: None, ..self.clone() }
    }

    /// Fails once the request has been cancelled. Long work between queries calls it.
    pub(crate) fn expect_not_cancelled(&self) -> Result<()> {
        self.budget.as_deref().map_or(Ok(()), RequestBudget::expect_not_cancelled)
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
        self.write_or_dry_run(space, false, body)
    }

    /// For keys, and for a space that isn't there to be locked.
    pub(crate) fn write_unlocked<T>(&self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.transact(Access::Write, body)
    }

    /// A dry run does all of it and rolls back, so what it reports is what would happen.
    pub(crate) fn write_or_dry_run<T>(
        &self,
        space: SpaceId,
        is_dry_run: bool,
        body: impl FnOnce(&mut Tx, &mut SpaceRow) -> Result<T>,
    ) -> Result<T> {
        self.transact_and(if is_dry_run { "ROLLBACK" } else { "COMMIT" }, Access::Write, |tx| {
            let mut row = tx.lock_space(space)?.ok_or_else(Error::space_gone)?;
            body(tx, &mut row)
        })
    }

    /// Whether deleted rows stay in files that a wipe can't reach.
    pub(crate) fn keeps_dead_rows(&self) -> bool {
        self.pool.is_postgres()
    }

    fn transact<T>(&self, access: Access, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.transact_and("COMMIT", access, body)
    }

    fn transact_and<T>(
        &self,
        end: &str,
        access: Access,
        body: impl FnOnce(&mut Tx) -> Result<T>,
    ) -> Result<T> {
        let mut reply = None;
        self.run_transaction(end, access, Box::new(|tx| body(tx).map(|it| reply = Some(it))))?;
        Ok(reply.expect("a transaction that has succeeded has run its body"))
    }

    /// Not generic, so that it is compiled once, and not for each of its many callers.
    fn run_transaction(&self, end: &str, access: Access, body: TransactionBody) -> Result<()> {
        let key = self.key.as_deref();
        if access != Access::Read && key.is_some_and(|key| key.access == crate::Access::Read) {
            return Err(
                Error::refused("this key may only read").with_hint("use one that may write")
            );
        }
        let turn = (access != Access::Read).then(|| self.pool.turn_to_write());
        self.expect_not_cancelled()?;
        let budget = self.budget.as_deref().filter(|budget| budget.binds());
        let (loan, mut driver) = self.pool.lend(|driver| driver.begin(access))?;
        let mut tx = Tx {
            driver: &mut *driver,
            writer: &self.writer,
            cause: self.cause,
            key,
            budget,
            access,
            logged_at: None,
            has_erased: false,
            has_queued_jobs: false,
        };
        let mut needs_wipe = false;
        let result = body(&mut tx).and_then(|()| {
            needs_wipe = tx.has_erased && end == "COMMIT" && !self.keeps_dead_rows();
            if needs_wipe {
                tx.record_wipe()?;
            }
            tx.driver.script(end)
        });
        if let Some(budget) = budget
            && access != Access::Read
            && result.is_ok()
        {
            budget.note_commit();
        }
        // A connection that can't roll back is closed, which rolls back too.
        if result.is_err() && driver.script("ROLLBACK").is_err() {
            return result;
        }
        loan.give_back(driver);
        drop(turn);
        if needs_wipe {
            // The write stands whatever happens here. If this fails, the wipe stays due.
            _ = self.wipe();
        }
        result
    }
}

impl Tx<'_> {
    pub(crate) fn has_erased(&self) -> bool {
        self.has_erased
    }

    pub(crate) fn has_queued_jobs(&self) -> bool {
        self.has_queued_jobs
    }

    pub(crate) fn integrity_problems(&mut self) -> Result<Vec<String>> {
        self.driver.integrity_problems()
    }

    /// Fails once the request has been cancelled. Long work between queries calls it.
    pub(crate) fn expect_not_cancelled(&self) -> Result<()> {
        self.budget.map_or(Ok(()), RequestBudget::expect_not_cancelled)
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        self.expect_not_cancelled()?;
        self.driver.execute(sql, params)
    }

    fn all<T>(&mut self, sql: &str, params: &[Param], read: Reader<T>) -> Result<Vec<T>> {
        self.rows(sql, params, &mut 0)?.iter_mut().map(read).collect()
    }

    /// Adds their size to `loaded_bytes`, where the request has a limit on that.
    fn rows(&mut self, sql: &str, params: &[Param], loaded_bytes: &mut usize) -> Result<Vec<Row>> {
        self.expect_not_cancelled()?;
        let Some(budget) = self.budget.filter(|_| self.access == Access::Read) else {
            return self.driver.query(sql, params);
        };
        let mut rows = Vec::new();
        self.driver.stream(sql, params, &mut |cells| {
            *loaded_bytes += cells.iter().map(budget::loaded_bytes).sum::<usize>();
            rows.push(Row::new(cells));
            budget.expect_room_for(*loaded_bytes)
        })?;
        Ok(rows)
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
        let keys = distinct(keys);
        let mut found = Vec::new();
        let mut loaded_bytes = 0;
        for chunk in chunks_of_few_sizes(&keys, 256) {
            let sql = sql.replace("(…)", &placeholders(params.len(), chunk.len()));
            for mut row in self.rows(&sql, &[params, chunk].concat(), &mut loaded_bytes)? {
                found.push(read(&mut row)?);
            }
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

type TransactionBody<'a> = Box<dyn FnOnce(&mut Tx) -> Result<()> + 'a>;
type Reader<T> = fn(&mut Row) -> Result<T>;

/// A key that stood in many chunks would load its row once for each.
fn distinct(keys: &[impl ToParam]) -> Vec<Param<'_>> {
    let mut numbers = foldhash::HashSet::default();
    let mut strings = foldhash::HashSet::default();
    let mut params: Vec<_> = keys.iter().map(ToParam::to_param).collect();
    params.retain(|param| match *param {
        Param::Null => true,
        Param::Integer(number) => numbers.insert(number),
        Param::Text(text) => strings.insert(text.as_bytes()),
        Param::Bytes(bytes) => strings.insert(bytes),
    });
    params
}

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
