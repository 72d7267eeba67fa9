//! Reading an export back. A space is stored whole, in one transaction, or not at all.

use std::io::{self, BufRead, BufReader, Read};

use serde_json::Value;

use super::{MARK, insert_space, report_damage, reset_index};
use crate::engine::Engine;
use crate::recall::snapshot::packing;
use crate::store::{FORMAT_VERSION, Record, SpaceRow, Tx};
use crate::text::{UTF_8, decode};
use crate::types::SpaceId;
use crate::upkeep::check::{Problems, check_space};
use crate::{Error, ErrorDetail, ErrorKind, Imported, Memwell, Result, Space, SpaceName};

const EXPORT_AGAIN: &str = "export it again, and don't edit the file";

impl Memwell {
    /// Whether a file that starts with these bytes is for [`Space::import_export`].
    #[doc(hidden)]
    pub fn is_export(start: &[u8]) -> bool {
        let lines = BufReader::new(decode(start, Some(UTF_8))).lines();
        let first = lines.map_while(io::Result::ok).find(|line| !line.trim_ascii().is_empty());
        let header = first.and_then(|line| serde_json::from_str::<Record>(&line).ok());
        header.is_some_and(|header| header.contains_key(MARK.0))
    }
}

impl Space {
    /// Reads an export back as it was, trust included. One of a space goes into this space, which
    /// must be new or have all of it already. One of a store keeps its spaces' names.
    pub fn import_export(&self, export: &mut dyn BufRead) -> Result<Imported> {
        let engine = self.engine.stores_owner_only("import an export")?;
        // JSON's escapes may take six bytes for one.
        let longest = engine.options.limits.request_bytes.saturating_mul(6) as u64;
        let mut text = BufReader::new(decode(export, Some(UTF_8)));
        let mut lines = Lines { reader: &mut text, longest, number: 0 };
        read_all(engine, &self.name, &mut lines).map_err(|error| match error.kind() {
            ErrorKind::Invalid if error.hint().is_none() => {
                error.with_context(format!("line {}", lines.number)).with_hint(EXPORT_AGAIN)
            }
            _ => error,
        })
    }
}

fn read_all(engine: &Engine, space: &SpaceName, lines: &mut Lines) -> Result<Imported> {
    let mut counts = Imported::default();
    let header = lines.next()?;
    let number = |key: &str| header.get(key).and_then(Value::as_u64);
    // Later formats have only added columns that may be empty, and dropped one that always was.
    let is_known = |version| (1..=FORMAT_VERSION as u64).contains(&version);
    if number(MARK.0) != Some(MARK.1) || !number("format_version").is_some_and(is_known) {
        return Err(Error::invalid("this is no export in a format that this Memwell reads")
            .with_hint("if a later one has written it, upgrade Memwell"));
    }
    let is_of_a_store = header.get("scope").is_some_and(|scope| scope == "store");
    loop {
        let mut record = lines.next()?;
        match record.remove("table").as_ref().and_then(Value::as_str) {
            Some("spaces") => {
                let own = record.get("name").and_then(Value::as_str).unwrap_or_default().parse()?;
                let name = if is_of_a_store { &own } else { space };
                counts += read_space(engine, name, record, lines)?;
            }
            Some("keys") if is_of_a_store => engine.store.write_unlocked(|tx| {
                let keys = tx.table("keys")?;
                tx.merge_key(&keys, record).and_then(|_| tx.keys()).map(drop)
            })?,
            None if record.contains_key("end_of_export") => break,
            _ => return Err(Error::invalid("the line belongs to no space")),
        }
    }
    if lines.next_if_any()?.is_some() {
        return Err(Error::invalid("there is more after the end of the export, which is stored")
            .with_hint("import each export from a file of its own"));
    }
    Ok(counts)
}

fn read_space(
    engine: &Engine,
    name: &SpaceName,
    mut row: Record,
    lines: &mut Lines,
) -> Result<Imported> {
    let last_change_at = row.remove("last_change_at").and_then(|at| at.as_i64());
    row.entry("changed_at").or_insert(last_change_at.into());
    let last_change = row.get("last_change").and_then(Value::as_i64).unwrap_or(0);
    let counts = engine.store.write_unlocked(|tx| {
        let present =
            tx.space_named(name)?.map(|space| tx.lock_space(space.id)).transpose()?.flatten();
        match present {
            Some(present) if present.last_change > 0 => {
                expect_within(tx, &present, last_change, last_change_at)?;
                let duplicate = read_rows(tx, None, lines)?;
                return Ok(Imported { duplicate, ..Imported::default() });
            }
            Some(unused) => tx.delete_space(unused.id)?,
            None => {}
        }
        let id = insert_space(tx, row, name)?;
        let stored = read_rows(tx, Some(id), lines)?;
        tx.fill_lane_keys(id)?;
        let mut problems = Problems::default();
        check_space(tx, id, &mut problems)?;
        // One damaged memory mustn't keep the others out, and may have caused any other fault.
        if !problems.damage.is_empty() {
            reset_index(engine, tx, id)?;
            problems = Problems::default();
            check_space(tx, id, &mut problems)?;
            report_damage(engine, name, &problems.damage);
        }
        match problems.faults.first().filter(|_| problems.damage.is_empty()) {
            Some(problem) => {
                Err(Error::invalid(format!("the space `{name}` isn't stored: {problem}"))
                    .with_hint("check the store that it came from, and export it again")
                    .with_detail(ErrorDetail::DamagedExport))
            }
            None => Ok(Imported { stored, ..Imported::default() }),
        }
    })?;
    if let Some(space) = engine.find_space(name)? {
        packing::pack_missing(engine, &space);
    }
    Ok(counts)
}

/// A space that has been through the export's latest change has all of it, or has forgotten it.
fn expect_within(tx: &mut Tx, space: &SpaceRow, number: i64, at: Option<i64>) -> Result<()> {
    let own = tx.next_changes(space.id, number.saturating_sub(1), 1)?.pop();
    if number == 0 || own.is_some_and(|own| (own.number, Some(own.at)) == (number, at)) {
        return Ok(());
    }
    let message =
        format!("the space `{}` has a history of its own, which an export can't join", space.name);
    Err(Error::new(ErrorKind::Conflict, message)
        .with_hint("import into a new space or store, or first delete this space")
        .with_detail(ErrorDetail::SpaceHasHistory))
}

/// Stores a space's rows, or without one passes over them. Returns how many were memories.
fn read_rows(tx: &mut Tx, space: Option<SpaceId>, lines: &mut Lines) -> Result<u64> {
    let tables = tx.tables_of_a_space()?;
    let mut rows = 0;
    let mut memories = 0;
    loop {
        let mut record = lines.next()?;
        let Some(name) = record.remove("table") else {
            return match record.get("end_of_space").and_then(Value::as_u64) {
                Some(expected) if expected == rows => Ok(memories),
                _ => Err(Error::invalid("some of the space's lines are missing")),
            };
        };
        let table = tables.iter().find(|table| name == table.name);
        let table = table.ok_or_else(|| Error::invalid("the line is of no table that is known"))?;
        let insert = |space| tx.insert_record(table, Some(space), record);
        if space.map(insert).transpose()? == Some(false) {
            return Err(Error::invalid("the line is there twice"));
        }
        rows += 1;
        memories += u64::from(table.name == "memories");
    }
}

struct Lines<'a> {
    reader: &'a mut dyn BufRead,
    longest: u64,
    number: u64,
}

impl Lines<'_> {
    fn next(&mut self) -> Result<Record> {
        self.next_if_any()?.ok_or_else(|| Error::invalid("the export is cut off"))
    }

    fn next_if_any(&mut self) -> Result<Option<Record>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            let read = Read::take(&mut *self.reader, self.longest).read_until(b'\n', &mut line);
            if read.map_err(Error::invalid)? == 0 {
                return Ok(None);
            }
            self.number += 1;
        }
        serde_json::from_slice(line.trim_ascii())
            .map_err(|_| Error::invalid("the line is broken or cut off"))
    }
}
