//! Throwaway databases, a scripted HTTP server and the real model, for tests.

mod server;

use std::env;
use std::path::{Path, PathBuf};

use memwell_encoder::{Hub, Preset};
use rusqlite::types::ValueRef;
use tempfile::TempDir;

pub use crate::server::{Reply, Request, Server};

/// Makes `NAME::sqlite` and `NAME::postgres` of each function that takes a `&Database`.
#[macro_export]
macro_rules! on_both_databases {
    ($(fn $name:ident($database:ident) $body:block)+) => {$(
        fn $name($database: &$crate::Database) $body

        mod $name {
            #[test]
            fn sqlite() {
                super::$name(&$crate::Database::sqlite());
            }

            #[test]
            #[ignore = "needs PostgreSQL, which scripts/test starts"]
            fn postgres() {
                super::$name(&$crate::Database::postgres());
            }
        }
    )+};
}

/// An empty database: a file, or a schema on the server that `scripts/test` starts.
pub struct Database {
    /// What `--db` takes.
    pub location: String,
    folder: TempDir,
}

impl Database {
    /// A file that doesn't exist yet.
    pub fn sqlite() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        Self { location: folder.path().join("store.db").display().to_string(), folder }
    }

    /// A new schema. A test that calls this is marked `#[ignore]`, and `scripts/test` runs it when
    /// there is a server.
    pub fn postgres() -> Self {
        let url = env::var("MEMWELL_TEST_POSTGRES").expect("a server: run scripts/test");
        let folder = TempDir::new().expect("a temporary folder");
        let unique = folder.path().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "");
        let schema = format!("test_{}", unique[unique.len().saturating_sub(12)..].to_lowercase());
        let separator = if url.contains('?') { '&' } else { '?' };
        let database =
            Self { location: format!("{url}{separator}options=-csearch_path%3D{schema}"), folder };
        database.execute(&format!("CREATE SCHEMA {schema}"));
        database
    }

    /// A temporary folder that goes with the database.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs statements behind Memwell's back.
    pub fn execute(&self, sql: &str) {
        match self.client() {
            Some(mut client) => client.batch_execute(sql).expect(sql),
            None => self.connection().execute_batch(sql).expect(sql),
        }
    }

    /// Gives it the tables and rows of a SQLite store, as they are. The schema's SQL suits both databases.
    pub fn fill_from(&self, store: &Path) {
        let Some(mut client) = self.client() else {
            std::fs::copy(store, &self.location).expect("a copy of the store");
            return;
        };
        // A copy, since opening the file would leave others beside it.
        let source = Self::sqlite();
        source.fill_from(store);
        for statement in source.texts("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL") {
            client.batch_execute(&statement).expect(&statement);
        }
        let connection = source.connection();
        for table in source.tables() {
            let mut select = connection.prepare(&format!("SELECT * FROM {table}")).expect(&table);
            let columns = select.column_count();
            let values = |row: &rusqlite::Row| {
                let cells = (0..columns).map(|column| row.get_ref(column).map(literal));
                Ok(format!("({})", cells.collect::<Result<Vec<_>, _>>()?.join(", ")))
            };
            let rows =
                select.query_map((), values).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let insert = format!("INSERT INTO {table} VALUES {}", rows.expect(&table).join(", "));
            client.batch_execute(&insert).expect(&table);
        }
    }

    /// The tables that have no row.
    pub fn empty_tables(&self) -> Vec<String> {
        self.tables().into_iter().filter(|table| self.count(table) == 0).collect()
    }

    /// Whether the table has a column of this name.
    pub fn has_column(&self, table: &str, column: &str) -> bool {
        let columns = self.texts(&match self.location.contains("://") {
            true => format!(
                "SELECT attname::text FROM pg_attribute WHERE attrelid = '{table}'::regclass"
            ),
            false => format!("SELECT name FROM pragma_table_info('{table}')"),
        });
        columns.iter().any(|name| name == column)
    }

    fn tables(&self) -> Vec<String> {
        self.texts(match self.location.contains("://") {
            true => "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
            false => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        })
    }

    fn texts(&self, sql: &str) -> Vec<String> {
        if let Some(mut client) = self.client() {
            return client.query(sql, &[]).expect(sql).iter().map(|row| row.get(0)).collect();
        }
        let connection = self.connection();
        let mut select = connection.prepare(sql).expect(sql);
        select.query_map((), |row| row.get(0)).and_then(Iterator::collect).expect(sql)
    }

    /// How many rows there are in `from`: a table, with any `WHERE` after it.
    pub fn count(&self, from: &str) -> i64 {
        let sql = format!("SELECT COUNT(*) FROM {from}");
        match self.client() {
            Some(mut client) => client.query_one(&sql, &[]).expect(from).get(0),
            None => self.connection().query_row(&sql, (), |row| row.get(0)).expect(from),
        }
    }

    /// How many rows of PostgreSQL's hold the text, in any column and letter case. `None` on SQLite.
    pub fn rows_with(&self, text: &str) -> Option<i64> {
        let mut client = self.client()?;
        let hex = hex::encode(text);
        let mut count = 0;
        for table in self.tables() {
            let sql = format!(
                "SELECT COUNT(*) FROM {table} AS t WHERE strpos(lower(t::text), lower($1)) > 0 OR strpos(t::text, $2) > 0"
            );
            count += client.query_one(&sql, &[&text, &hex]).expect(&sql).get::<_, i64>(0);
        }
        Some(count)
    }

    fn client(&self) -> Option<postgres::Client> {
        let connect = || postgres::Client::connect(&self.location, postgres::NoTls);
        self.location.contains("://").then(|| connect().expect("the test server"))
    }

    fn connection(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(&self.location).expect("the test file")
    }
}

/// A value of SQLite's, in PostgreSQL's SQL.
fn literal(value: ValueRef) -> String {
    match value {
        ValueRef::Null => "NULL".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(text) => format!("'{}'", String::from_utf8_lossy(text).replace('\'', "''")),
        ValueRef::Blob(bytes) => format!("'\\x{}'", hex::encode(bytes)),
    }
}

/// The Hugging Face cache, with both models that a space may get by default.
pub fn model_cache() -> PathBuf {
    static DOWNLOADED: std::sync::Once = std::sync::Once::new();
    DOWNLOADED.call_once(|| {
        model_folder();
        hub().fetch(&Preset::MULTILINGUAL, &mut |_, _| ()).expect("the multilingual model");
    });
    hub().cache
}

/// The default model's folder, downloaded on first use.
pub fn model_folder() -> PathBuf {
    hub().fetch(&Preset::ENGLISH, &mut |_, _| ()).expect("the default model")
}

/// The cross-encoder's folder, downloaded on first use.
pub fn cross_encoder_folder() -> PathBuf {
    hub().fetch(&Preset::CROSS_ENCODER, &mut |_, _| ()).expect("the cross-encoder")
}

fn hub() -> Hub {
    let home = || env::home_dir().expect("a home folder").join(".cache/huggingface");
    Hub {
        cache: env::var_os("HF_HOME").map_or_else(home, PathBuf::from).join("hub"),
        endpoint: endpoint(),
    }
}

/// Where models are downloaded from.
pub fn endpoint() -> Option<String> {
    Some(env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into()))
}

/// Writes a copy of the default model that counts as another, since it pools differently.
pub fn other_model(folder: &Path) -> PathBuf {
    let original = model_folder();
    let copy = folder.join("other-model");
    let write = || {
        std::fs::create_dir_all(copy.join("1_Pooling"))?;
        for name in ["config.json", "tokenizer.json", "model.safetensors"] {
            std::fs::copy(original.join(name), copy.join(name))?;
        }
        std::fs::write(copy.join("1_Pooling/config.json"), r#"{"pooling_mode_cls_token":true}"#)
    };
    write().expect("a copy of the model");
    copy
}
