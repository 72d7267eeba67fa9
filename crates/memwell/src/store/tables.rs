//! Whole tables: emptying a space, and reading and writing its rows without knowing their columns.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::Tx;
use super::driver::{Cell, Param, Row, ToParam, legible, params};
use crate::types::SpaceId;
use crate::types::error::quoted;
use crate::{Error, Metadata, Result};

/// Every table whose rows belong to a space, with how many columns its key has.
const OF_A_SPACE: [(&str, usize); 24] = [
    ("memories", 2),
    ("versions", 3),
    ("assertions", 2),
    ("clauses", 3),
    ("merges", 2),
    ("entity_types", 2),
    ("ontologies", 2),
    ("summaries", 2),
    ("sources", 3),
    ("dreams", 2),
    ("pages", 3),
    ("page_sources", 4),
    ("outcomes", 3),
    ("threads", 2),
    ("checkpoints", 3),
    ("checkpoint_parts", 3),
    ("checkpoint_writes", 5),
    ("jobs", 5),
    ("vectors", 3),
    ("segments", 3),
    ("changes", 2),
    ("tombstones", 2),
    ("fingerprints", 2),
    ("usage", 3),
];
/// What an emptied space keeps.
const HISTORY: [&str; 4] = ["changes", "tombstones", "fingerprints", "usage"];
const DISPOSABLE: &str = "segments";

/// A row by its columns' names, with bytes in Base64, and without its nulls or its space.
pub(crate) type Record = Metadata;

/// A table that can be written from records.
pub(crate) struct Table {
    pub(crate) name: &'static str,
    /// Each with its type.
    pub(super) columns: Vec<(String, String)>,
}

impl Tx<'_> {
    pub(crate) fn empty_space(&mut self, space: SpaceId) -> Result<()> {
        self.delete_from(|table| !HISTORY.contains(&table), space)
    }

    pub(crate) fn delete_space(&mut self, space: SpaceId) -> Result<()> {
        self.delete_from(|_| true, space)?;
        self.execute("DELETE FROM memwell_spaces WHERE id = $1", &params![space]).map(drop)
    }

    fn delete_from(&mut self, is_wanted: fn(&str) -> bool, space: SpaceId) -> Result<()> {
        self.has_erased = true;
        OF_A_SPACE.iter().filter(|(table, _)| is_wanted(table)).try_for_each(|(table, _)| {
            let sql = format!("DELETE FROM memwell_{table} WHERE space = $1");
            self.execute(&sql, &params![space]).map(drop)
        })
    }

    /// The tables that a copy of a space needs, after `spaces` itself.
    pub(crate) fn tables_of_a_space(&mut self) -> Result<Vec<Table>> {
        let names = OF_A_SPACE.iter().map(|(name, _)| *name).filter(|name| *name != DISPOSABLE);
        names.map(|name| self.table(name)).collect()
    }

    pub(crate) fn table(&mut self, name: &'static str) -> Result<Table> {
        let sql = self.driver.columns_query();
        let full = format!("memwell_{name}");
        let columns = self.all(sql, &params![full], Row::pair)?;
        Ok(Table { name, columns })
    }

    /// Streams the rows in the order of their key: those of `space`, or else all.
    pub(crate) fn each_record(
        &mut self,
        Table { name, columns }: &Table,
        space: Option<SpaceId>,
        take: &mut dyn FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let key = OF_A_SPACE.iter().find(|(table, _)| table == name).map_or(1, |(_, key)| *key);
        let names: Vec<_> = columns.iter().map(|(column, _)| column.as_str()).collect();
        let condition = space.map_or(String::new(), |_| format!("WHERE {} = $1", names[0]));
        let all = names.join(", ");
        let order = names[..key].join(", ");
        let sql = format!("SELECT {all} FROM memwell_{name} {condition} ORDER BY {order}");
        let space = space.map(|space| Param::Integer(space.0));
        self.driver.stream(&sql, space.as_slice(), &mut |cells| {
            let fields = columns.iter().zip(cells).filter(|((name, _), _)| name != "space");
            let field = |((name, kind), cell): (&(String, String), Cell)| {
                Some((name.clone(), value_of(cell, kind)?))
            };
            take(fields.filter_map(field).collect())
        })
    }

    /// Says whether it was new. A record may come from anywhere, so no name of its is put into SQL.
    pub(crate) fn insert_record(
        &mut self,
        Table { name, columns }: &Table,
        space: Option<SpaceId>,
        mut record: Record,
    ) -> Result<bool> {
        record.extend(space.map(|space| (columns[0].0.clone(), space.0.into())));
        let cell = |(column, kind): &(String, String)| {
            let cell = match (kind.as_str(), record.remove(column)) {
                (_, None | Some(Value::Null)) => Some(Cell::Null),
                ("BIGINT", Some(value)) => value.as_i64().map(Cell::Integer),
                ("TEXT", Some(Value::String(text))) => Some(Cell::Text(text)),
                (_, Some(Value::String(text))) => {
                    BASE64_STANDARD.decode(text).ok().map(Cell::Bytes)
                }
                _ => None,
            };
            cell.ok_or_else(|| Error::invalid(format!("`{column}` is not of the type {kind}")))
        };
        let cells = columns.iter().map(cell).collect::<Result<Vec<_>>>()?;
        if let Some(column) = record.keys().next() {
            return Err(Error::invalid(format!("{name} have no column {}", quoted(column))));
        }
        let names: Vec<_> = columns.iter().map(|(column, _)| column.as_str()).collect();
        let names = names.join(", ");
        let values = super::placeholders(0, cells.len());
        let sql =
            format!("INSERT INTO memwell_{name} ({names}) VALUES {values} ON CONFLICT DO NOTHING");
        Ok(self.execute(&sql, &Vec::from_iter(cells.iter().map(Cell::as_param)))? > 0)
    }
}

/// The cell as its column's type, which a damaged one may not have.
fn value_of(cell: Cell, column_type: &str) -> Option<Value> {
    let is_text = column_type == "TEXT";
    Some(match cell {
        Cell::Null => return None,
        Cell::Integer(number) => number.into(),
        Cell::Text(text) if is_text => text.into(),
        Cell::Text(text) => BASE64_STANDARD.encode(text).into(),
        Cell::Bytes(bytes) | Cell::Garbled(bytes) if is_text => legible(&bytes).into(),
        Cell::Bytes(bytes) | Cell::Garbled(bytes) => BASE64_STANDARD.encode(bytes).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    #[test]
    fn every_table_is_known_and_each_key_of_a_spaces_starts_with_the_space() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("store.db").to_str().unwrap()).unwrap();
        let texts =
            |sql: &str| store.read(|tx| tx.all::<String>(sql, &[], |row| row.take())).unwrap();

        let mut tables = texts("SELECT substr(name, 9) FROM sqlite_schema WHERE type = 'table'");
        tables.retain(|table| !["migrations", "keys", "spaces", "wipes"].contains(&table.as_str()));
        assert_eq!(tables.len(), OF_A_SPACE.len());
        for table in tables {
            assert!(OF_A_SPACE.iter().any(|(known, _)| *known == table), "{table}");
            let firsts = texts(&format!(
                "SELECT info.name FROM pragma_index_list('memwell_{table}') AS list,
                 pragma_index_info(list.name) AS info WHERE info.seqno = 0"
            ));
            assert!(!firsts.is_empty() && firsts.iter().all(|column| column == "space"), "{table}");
        }
    }
}
