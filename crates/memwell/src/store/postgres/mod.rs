//! The PostgreSQL driver.

mod certificates;
mod connect;

use std::collections::HashMap;
use std::error::Error as _;

use bytes::BytesMut;
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Statement};

use super::driver::{Access, Cell, Driver, Param, Row, RowTaker};
use crate::{Error, Result};

/// The advisory lock that migrations take: "memwell" in ASCII.
const MIGRATION_LOCK: i64 = 0x6d_65_6d_77_65_6c_6c;

/// How many rows a connection writes before it looks for tables that have outgrown their statistics.
const ROWS_BETWEEN_ANALYSES: u64 = 2_000;

pub(super) struct Postgres {
    client: Client,
    statements: HashMap<String, Statement>,
    rows_written: u64,
}

impl Postgres {
    pub(super) fn connect(location: &str) -> Result<Self> {
        let client = connect::connect(location)?;
        Ok(Self { client, statements: HashMap::new(), rows_written: 0 })
    }

    /// An import outruns autovacuum, and a planner that takes a space for tiny reads all of it to
    /// find a few keys. Only indexed columns are sampled, which is quick and copies no memory's text.
    fn analyse_doubled_tables(&mut self) -> Result<()> {
        const STATEMENTS: &str = "
            SELECT format('ANALYZE (SKIP_LOCKED) %I (%s)',
                relname, string_agg(DISTINCT quote_ident(attname), ', '))
            FROM pg_class JOIN pg_index ON indrelid = pg_class.oid
                JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
            WHERE starts_with(relname, 'memwell_') AND relkind = 'r'
                AND pg_table_is_visible(pg_class.oid)
                AND pg_relation_size(pg_class.oid) / current_setting('block_size')::bigint
                    > 2 * relpages::bigint + 10
            GROUP BY relname";
        for mut row in self.query(STATEMENTS, &[])? {
            self.script(&row.take::<String>()?)?;
        }
        Ok(())
    }

    fn prepare(&mut self, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.client.prepare(sql).map_err(error)?;
        self.statements.insert(sql.into(), statement.clone());
        Ok(statement)
    }
}

impl Driver for Postgres {
    fn script(&mut self, sql: &str) -> Result<()> {
        self.client.batch_execute(sql).map_err(error)
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        let statement = self.prepare(sql)?;
        let rows = self.client.execute(&statement, &erased(params)).map_err(error)?;
        self.rows_written += rows;
        Ok(rows)
    }

    /// All at once, which is quicker than row by row.
    fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        let statement = self.prepare(sql)?;
        let rows = self.client.query(&statement, &erased(params)).map_err(error)?;
        let cells =
            |row: &postgres::Row| (0..row.len()).map(|i| cell(row, i)).collect::<Result<_>>();
        rows.iter().map(|row| cells(row).map(Row::new)).collect()
    }

    fn stream(&mut self, sql: &str, params: &[Param], take: &mut RowTaker) -> Result<()> {
        let statement = self.prepare(sql)?;
        let mut rows = self.client.query_raw(&statement, params).map_err(error)?;
        while let Some(row) = rows.next().map_err(error)? {
            take((0..row.len()).map(|i| cell(&row, i)).collect::<Result<_>>()?)?;
        }
        Ok(())
    }

    fn columns_query(&self) -> &'static str {
        "SELECT attname::text, upper(format_type(atttypid, NULL)) FROM pg_attribute
         WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
    }

    fn begin(&mut self, access: Access) -> Result<()> {
        // Every lookup is by key. A plan made while a table was tiny would scan it ever after.
        const BY_KEY: &str = "SET LOCAL enable_seqscan = off; SET LOCAL jit = off";
        const WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
        // A server that has vanished in the middle of a write mustn't keep its space locked.
        const NO_IDLING: &str = "SET LOCAL idle_in_transaction_session_timeout = '5min'";
        if access == Access::Write && self.rows_written >= ROWS_BETWEEN_ANALYSES {
            self.rows_written = 0;
            self.analyse_doubled_tables()?;
        }
        self.script(&match access {
            Access::Read => format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {BY_KEY}"),
            Access::Write => format!("{WRITE}; {BY_KEY}; {NO_IDLING}"),
            Access::Migrate => format!("{WRITE}; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"),
        })
    }

    fn row_lock(&self) -> &'static str {
        "FOR UPDATE"
    }

    fn has_store(&mut self) -> Result<bool> {
        let encoding = self.client.query_one("SHOW server_encoding", &[]);
        let encoding: String = encoding.and_then(|row| row.try_get(0)).map_err(error)?;
        // SQL_ASCII keeps any bytes as they are.
        if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
            return Err(Error::storage(format!("the database is in {encoding}, not UTF-8"))
                .with_hint("make one with `createdb --encoding UTF8 --template template0 NAME`"));
        }
        let sql = "SELECT tablename FROM pg_tables
                   WHERE tablename = 'memwell_migrations' AND schemaname = current_schema()";
        Ok(!self.client.query(sql, &[]).map_err(error)?.is_empty())
    }

    fn adopt(&mut self) -> Result<()> {
        Ok(())
    }

    /// Dead rows go when PostgreSQL vacuums; a client can't hasten that without locking the table.
    fn empty_log(&mut self) -> Result<bool> {
        Ok(true)
    }

    fn integrity_problems(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl ToSql for Param<'_> {
    fn to_sql(
        &self,
        column: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Param::Null => Ok(IsNull::Yes),
            Param::Integer(value) => value.to_sql_checked(column, out),
            Param::Text(value) => value.to_sql_checked(column, out),
            Param::Bytes(value) => value.to_sql_checked(column, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn erased<'a>(params: &'a [Param]) -> Vec<&'a (dyn ToSql + Sync)> {
    params.iter().map(|param| param as _).collect()
}

fn cell(row: &postgres::Row, column: usize) -> Result<Cell> {
    let cell = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<_>>(column).map(|value| value.map(Cell::Integer)),
        Type::BYTEA => row.try_get::<_, Option<_>>(column).map(|value| value.map(Cell::Bytes)),
        _ => (row.try_get::<_, Option<RawText>>(column))
            .map(|value| value.map(|text| Cell::text(text.0))),
    };
    Ok(cell.map_err(error)?.unwrap_or(Cell::Null))
}

/// A text's bytes, which a damaged file may have made invalid.
struct RawText<'a>(&'a [u8]);

impl<'a> FromSql<'a> for RawText<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn std::error::Error + Sync + Send>> {
        Ok(Self(raw))
    }

    fn accepts(column: &Type) -> bool {
        <&str as FromSql>::accepts(column)
    }
}

/// Leaves out the server's detail, which may quote stored text.
fn error(error: postgres::Error) -> Error {
    let described = match (error.as_db_error(), error.source()) {
        (Some(reply), _) if *reply.code() == SqlState::DISK_FULL => {
            Error::storage("PostgreSQL's disk is full")
                .with_hint("free some room and try again; what was stored before is intact")
        }
        (Some(reply), _) => Error::storage(format!("PostgreSQL says: {}", reply.message())),
        (None, Some(cause)) => Error::storage(format!("{error}: {cause}")),
        (None, None) => Error::storage(&error),
    };
    described.with_source(error)
}
