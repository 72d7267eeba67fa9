//! The SQLite driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::ffi::SQLITE_CORRUPT_INDEX;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use super::driver::{Access, Cell, Driver, Param, Row, RowTaker};
use crate::{Error, ErrorDetail, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
/// A checkpoint keeps writers out while it waits for readers, so it waits only briefly.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(50);

pub(super) struct Sqlite {
    connection: Connection,
    path: PathBuf,
    /// A write has found that an index disagrees with its table, which would stop it every time.
    has_damaged_index: std::cell::Cell<bool>,
}

impl Sqlite {
    pub(super) fn connect(path: &Path) -> Result<Self> {
        let cannot_open = |cause: &dyn std::fmt::Display| {
            Error::storage(format!("can't open {}: {cause}", path.display()))
                .with_hint("name a writable file")
                .with_detail(ErrorDetail::UnusableStore)
        };
        // Absolute, so that SQLite takes no name for a URI or for `:memory:`.
        let absolute = std::path::absolute(path).map_err(|e| cannot_open(&e))?;
        create_private(&absolute).map_err(|e| cannot_open(&e))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection =
            Connection::open_with_flags(absolute, flags).map_err(|e| cannot_open(&e))?;
        connection.set_prepared_statement_cache_capacity(128);
        let mut driver = Self::new(connection, path);
        driver.connection.busy_timeout(BUSY_TIMEOUT).map_err(|e| driver.error(e))?;
        driver.script(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
             PRAGMA cache_size = -32768; PRAGMA temp_store = MEMORY",
        )?;
        Ok(driver)
    }

    /// Writes nothing, in the file or beside it, so that a read-only folder or disk will do.
    pub(super) fn read_only(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Self::open_for(path, &read_only_uri(path)?, flags)
    }

    /// SQLite gives a temporary database's file no name, so not even a killed process leaves it.
    pub(super) fn temporary_copy(path: &Path) -> Result<Self> {
        const SCHEMA: &str = "SELECT type, name, sql FROM original.sqlite_schema
            WHERE sql IS NOT NULL AND name GLOB 'memwell_*' ORDER BY type <> 'table'";
        let mut copy = Self::open_for(path, "", OpenFlags::default())?;
        copy.execute("ATTACH $1 AS original", &[Param::Text(&read_only_uri(path)?)])?;
        for mut row in copy.query(SCHEMA, &[])? {
            let is_table = row.take::<String>()? == "table";
            let name = row.take::<String>()?.replace('"', "\"\"");
            copy.execute(&row.take::<String>()?, &[])?;
            if is_table {
                let sql = format!(r#"INSERT INTO main."{name}" SELECT * FROM original."{name}""#);
                copy.script(&sql)?;
            }
        }
        copy.script("DETACH original").map(|()| copy)
    }

    fn new(connection: Connection, path: &Path) -> Self {
        Self { connection, path: path.to_owned(), has_damaged_index: false.into() }
    }

    /// Errors speak of `path`.
    fn open_for(path: &Path, uri: &str, flags: OpenFlags) -> Result<Self> {
        let connection = Connection::open_with_flags(uri, flags).map_err(|error| {
            Error::storage(format!("can't open {}: {error}", path.display())).with_source(error)
        })?;
        Ok(Self::new(connection, path))
    }

    fn error(&self, error: rusqlite::Error) -> Error {
        let path = self.path.display();
        let (cause, hint) = match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => return self.foreign_file(),
            Some(ErrorCode::DiskFull) => (
                "the disk is full".into(),
                "free some room and try again; what was stored before is intact",
            ),
            Some(ErrorCode::SystemIoFailure) => (
                format!("{error}; the disk may be full, or the file at its size limit"),
                "free some room and try again; what was stored before is intact",
            ),
            Some(ErrorCode::DatabaseBusy) => (
                format!("another process has kept it locked for {} s", BUSY_TIMEOUT.as_secs()),
                "try again when that process has finished",
            ),
            Some(ErrorCode::DatabaseCorrupt) if is_damaged_index(&error) => {
                self.has_damaged_index.set(true);
                ("an index is damaged, and is being rebuilt".into(), "try again")
            }
            Some(ErrorCode::DatabaseCorrupt) => {
                ("the file is damaged".into(), "restore it from a backup")
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                (error.to_string(), "the file and its folder must both be writable")
            }
            _ => return Error::storage(format!("{path}: {error}")).with_source(error),
        };
        Error::storage(format!("{path}: {cause}")).with_hint(hint).with_source(error)
    }

    fn foreign_file(&self) -> Error {
        Error::storage(format!("{} is not a Memwell store", self.path.display()))
            .with_hint("it was left as it is; name another file")
            .with_detail(ErrorDetail::UnusableStore)
    }

    fn texts(&mut self, sql: &str) -> Result<Vec<String>> {
        self.query(sql, &[])?.into_iter().map(|mut row| row.take()).collect()
    }
}

impl Driver for Sqlite {
    fn script(&mut self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(|e| self.error(e))?;
        // The transaction that met the damage can write no more, so the repair follows its end.
        if self.connection.is_autocommit() && self.has_damaged_index.take() {
            return self.script("REINDEX");
        }
        Ok(())
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        (self.connection.prepare_cached(&numbered(sql)))
            .and_then(|mut statement| statement.execute(params_from_iter(params.iter().map(value))))
            .map(|changed| changed as u64)
            .map_err(|e| self.error(e))
    }

    fn stream(&mut self, sql: &str, params: &[Param], take: &mut RowTaker) -> Result<()> {
        let error = |error| self.error(error);
        let mut statement = self.connection.prepare_cached(&numbered(sql)).map_err(error)?;
        let columns = statement.column_count();
        let cells = |row: &rusqlite::Row| {
            (0..columns).map(|i| row.get_ref(i).map(cell)).collect::<Result<Vec<_>, _>>()
        };
        let rows = statement.query_map(params_from_iter(params.iter().map(value)), cells);
        rows.map_err(error)?.try_for_each(|cells| take(cells.map_err(error)?))
    }

    fn columns_query(&self) -> &'static str {
        "SELECT name, type FROM pragma_table_info($1) ORDER BY cid"
    }

    fn begin(&mut self, access: Access) -> Result<()> {
        self.script(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })
    }

    fn row_lock(&self) -> &'static str {
        ""
    }

    fn has_store(&mut self) -> Result<bool> {
        let tables = self.texts("SELECT name FROM sqlite_schema")?;
        let is_ours = tables.iter().any(|name| name == "memwell_migrations");
        // SQLite takes a file of one byte for an empty database, and would overwrite it.
        let is_stray_byte = || fs::metadata(&self.path).is_ok_and(|file| file.len() == 1);
        if !is_ours && (!tables.is_empty() || is_stray_byte()) {
            return Err(self.foreign_file());
        }
        Ok(is_ours)
    }

    fn adopt(&mut self) -> Result<()> {
        // Changing the journal mode doesn't wait for other processes by itself.
        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            match self.connection.execute_batch("PRAGMA journal_mode = WAL") {
                Err(e) if is_busy(&e) && Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return result.map_err(|e| self.error(e)),
            }
        }
    }

    fn empty_log(&mut self) -> Result<bool> {
        self.connection.busy_timeout(CHECKPOINT_TIMEOUT).map_err(|e| self.error(e))?;
        let rows = self.query("PRAGMA wal_checkpoint(TRUNCATE)", &[]);
        self.connection.busy_timeout(BUSY_TIMEOUT).map_err(|e| self.error(e))?;
        let is_busy = rows?.first_mut().map_or(Ok(false), Row::take::<bool>)?;
        Ok(!is_busy)
    }

    fn integrity_problems(&mut self) -> Result<Vec<String>> {
        let mut findings = self.texts("PRAGMA integrity_check(20)")?;
        findings.retain(|finding| finding != "ok");
        Ok(findings)
    }
}

fn value<'a>(param: &Param<'a>) -> ValueRef<'a> {
    match *param {
        Param::Null => ValueRef::Null,
        Param::Integer(value) => ValueRef::Integer(value),
        Param::Text(value) => ValueRef::Text(value.as_bytes()),
        Param::Bytes(value) => ValueRef::Blob(value),
    }
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(value) => Cell::Integer(value),
        ValueRef::Blob(value) => Cell::Bytes(value.to_vec()),
        ValueRef::Text(bytes) => Cell::text(bytes),
        // Memwell writes no floats.
        ValueRef::Real(value) => Cell::Garbled(value.to_string().into()),
    }
}

/// `immutable` needs no side files, but wouldn't see the writes in a log that is already there.
fn read_only_uri(path: &Path) -> Result<String> {
    let path = fs::canonicalize(path).map_err(|error| {
        Error::storage(format!("can't open {}: {error}", path.display())).with_source(error)
    })?;
    let mut log = path.clone().into_os_string();
    log.push("-wal");
    let mode = if Path::new(&log).exists() { "mode=ro" } else { "mode=ro&immutable=1" };
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    Ok(format!("file:{path}?{mode}"))
}

/// SQLite would number `$2` by where it first appears; `?2` means the second.
fn numbered(sql: &str) -> String {
    sql.replace('$', "?")
}

fn is_damaged_index(error: &rusqlite::Error) -> bool {
    error.sqlite_error().is_some_and(|it| it.extended_code.get() == SQLITE_CORRUPT_INDEX)
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

/// Makes the file readable by its owner alone. SQLite gives its side files the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    // Closing any handle drops all of this process's locks on a file, so the file is created by
    // one thread at a time, and never opened here once it exists.
    static CREATING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = CREATING.lock();
    let mut folder = fs::DirBuilder::new();
    let mut file = fs::OpenOptions::new();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if path.is_dir() {
        return Err(std::io::ErrorKind::IsADirectory.into());
    }
    if !path.exists() {
        path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
        file.append(true).create(true).open(path)?;
    }
    Ok(())
}
