//! Finding the rows that hold something that Memwell can't have written.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;

use super::driver::{Cell, Row, ToParam, legible, params};
use super::tables::Table;
use super::{Tx, memories};
use crate::types::SpaceId;
use crate::types::error::quoted;
use crate::{MemoryId, Result};

/// By table and column. Those of `memories` are tested by reading them.
const JSON_COLUMNS: [(&str, &str); 10] = [
    ("versions", "tags"),
    ("versions", "metadata"),
    ("assertions", "context"),
    ("ontologies", "definition"),
    ("dreams", "report"),
    ("pages", "settings"),
    ("changes", "erased"),
    ("checkpoints", "versions"),
    ("checkpoints", "inherits"),
    ("checkpoints", "metadata"),
];

impl Tx<'_> {
    /// A sentence for each damaged row of the space, which names it and says what can be done.
    pub(crate) fn damaged_rows(&mut self, space: SpaceId) -> Result<Vec<String>> {
        let mut found =
            Vec::from_iter(self.damaged_memories(space)?.into_iter().map(|id| {
                format!("{id} is damaged; what is left of it can be read, or forgotten")
            }));
        for table in self.tables_of_a_space()? {
            // What tells a person which row is meant.
            let label = match table.name {
                "memories" => continue,
                "versions" => {
                    "(SELECT id FROM memwell_memories m
                    WHERE m.space = memwell_versions.space AND m.slot = memwell_versions.slot)"
                }
                "assertions" => "id",
                "pages" => "kind || ' ' || name",
                _ => "space",
            };
            for label in self.labels_of_damaged_rows(space, &table, label)? {
                found.push(describe(space, table.name, label));
            }
        }
        let mut seen = BTreeSet::new();
        found.retain(|sentence| seen.insert(sentence.clone()));
        Ok(found)
    }

    fn damaged_memories(&mut self, space: SpaceId) -> Result<Vec<MemoryId>> {
        let mut damaged = Vec::new();
        let sql = format!("{} ORDER BY slot", memories::SELECT);
        self.driver.stream(&sql, &params![space], &mut |cells| {
            let number = match cells.get(memories::ID_COLUMN) {
                Some(&Cell::Integer(number)) => number,
                _ => 0,
            };
            let mut row = Row::new(cells);
            if memories::read(&mut row).is_err() || row.is_damaged {
                damaged.push(MemoryId { space, number });
            }
            Ok(())
        })?;
        Ok(damaged)
    }

    fn labels_of_damaged_rows(
        &mut self,
        space: SpaceId,
        table: &Table,
        label: &str,
    ) -> Result<Vec<Cell>> {
        let texts = table.columns.iter().filter(|(_, kind)| kind == "TEXT");
        let texts: Vec<_> = texts.map(|(column, _)| column.as_str()).collect();
        let mut labels = Vec::new();
        if texts.is_empty() {
            return Ok(labels);
        }
        let is_sound = |(&column, cell): (&&str, &Cell)| match cell {
            Cell::Text(text) if JSON_COLUMNS.contains(&(table.name, column)) => {
                serde_json::from_str::<IgnoredAny>(text).is_ok()
            }
            cell => matches!(cell, Cell::Text(_) | Cell::Null),
        };
        let columns = texts.join(", ");
        let sql = format!("SELECT {columns}, {label} FROM memwell_{} WHERE space = $1", table.name);
        self.driver.stream(&sql, &params![space], &mut |mut cells| {
            if !texts.iter().zip(&cells).all(is_sound) {
                labels.extend(cells.pop());
            }
            Ok(())
        })?;
        Ok(labels)
    }
}

fn describe(space: SpaceId, table: &str, label: Cell) -> String {
    let page = |name: &str| format!("a version of the page {} is damaged", quoted(name));
    match (table, label) {
        ("versions", Cell::Integer(number)) => {
            let id = MemoryId { space, number };
            format!("{id} has a damaged earlier version; `forget` erases them all")
        }
        ("assertions", Cell::Integer(number)) => {
            format!("the fact {} is damaged; `forget` erases it", MemoryId { space, number })
        }
        (_, Cell::Text(name)) => page(&name),
        (_, Cell::Garbled(name)) => page(&legible(&name)),
        _ => format!("a row of the table memwell_{table} is damaged"),
    }
}
