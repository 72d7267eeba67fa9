//! An export: JSON Lines, with a line for each row.

use std::io::Write;

use serde_json::{Value, json};

use super::{MARK, chosen_spaces, report_damaged_rows};
use crate::engine::Engine;
use crate::store::{FORMAT_VERSION, Record, SpaceRow, Tx};
use crate::{Copied, Error, Memwell, Result, Space, SpaceName};

impl Memwell {
    /// Writes every space and key as JSON Lines, without loss. Writers go on meanwhile.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        export(self.engine.stores_owner_only("export the store")?, None, out)
    }
}

impl Space {
    /// Writes the space as JSON Lines, without loss: ids, versions, facts, pages, the log and what is held.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        export(self.engine.owner_only("export")?, Some(&self.name), out)
    }
}

/// One space, or else all of them with the keys.
fn export(engine: &Engine, only: Option<&SpaceName>, out: &mut dyn Write) -> Result<Copied> {
    let copied = engine.store.read(|tx| {
        let spaces = chosen_spaces(tx, only)?;
        let scope = if only.is_some() { "space" } else { "store" };
        line(out, &json!({MARK.0: MARK.1, "format_version": FORMAT_VERSION, "scope": scope}))?;
        let mut copied = Copied { spaces: spaces.len() as u64, ..Copied::default() };
        for space in &spaces {
            copied.damaged += report_damaged_rows(engine, tx, space)?;
            copied.memories += write_space(tx, space, out)?;
        }
        if only.is_none() {
            let keys = tx.table("keys")?;
            tx.each_record(&keys, None, &mut |record| {
                copied.keys += 1;
                row(out, keys.name, record)
            })?;
        }
        line(out, &json!({"end_of_export": copied})).map(|()| copied)
    })?;
    out.flush().map_err(unwritable).map(|()| copied)
}

/// Returns how many memories it has.
fn write_space(tx: &mut Tx, space: &SpaceRow, out: &mut dyn Write) -> Result<u64> {
    let latest = tx.changes_before(space.id, i64::MAX, 1)?.pop().map(|change| change.at);
    let spaces = tx.table("spaces")?;
    tx.each_record(&spaces, Some(space.id), &mut |mut record| {
        // Each copy gets its own.
        record.insert("epoch".into(), 0.into());
        record.insert("last_change_at".into(), latest.into());
        row(out, spaces.name, record)
    })?;
    let mut rows = 0;
    let mut memories = 0;
    for table in tx.tables_of_a_space()? {
        tx.each_record(&table, Some(space.id), &mut |record| {
            rows += 1;
            memories += u64::from(table.name == "memories");
            row(out, table.name, record)
        })?;
    }
    line(out, &json!({"end_of_space": rows})).map(|()| memories)
}

fn row(out: &mut dyn Write, table: &str, mut record: Record) -> Result<()> {
    record.insert("table".into(), table.into());
    line(out, &record.into())
}

fn line(out: &mut dyn Write, value: &Value) -> Result<()> {
    out.write_all(format!("{value}\n").as_bytes()).map_err(unwritable)
}

fn unwritable(error: std::io::Error) -> Error {
    Error::storage(format!("can't write the export: {error}"))
        .with_hint("what was written of it is of no use")
}
