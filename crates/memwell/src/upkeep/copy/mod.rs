//! Copies that lose nothing: exports, backups, and the ways back from both. They go row by row,
//! so either database can take the other's. Each reads one snapshot, and holds up no writer.

mod backup;
mod export;
mod import;
mod partial;

use std::io::{BufRead, Write};
use std::path::Path;

pub use self::partial::PartialFile;
use crate::engine::Engine;
use crate::store::{Record, SpaceRow, Tx};
use crate::types::SpaceId;
use crate::unit_of_work::UnitOfWork;
use crate::{Copied, Error, Event, Imported, Memwell, RestoreRequest, Result, Space, SpaceName};

/// What opens an export, with the version of the file's own layout.
const MARK: (&str, u64) = ("memwell_export", 1);

/// Copies. Each is of one moment, and writers go on meanwhile.
impl Memwell {
    /// Writes the store to a new SQLite file, whichever database it is in.
    pub fn backup(&self, path: &Path) -> Result<Copied> {
        backup::backup(self.engine.stores_owner_only("make a backup")?, path)
    }

    /// Brings a backup's spaces and keys into this store. Its other spaces stay.
    pub fn restore(&self, request: &RestoreRequest) -> Result<Copied> {
        backup::restore(self.engine.stores_owner_only("restore")?, request)
    }

    /// Writes every space and key as JSON Lines, without loss.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        export::export(self.engine.stores_owner_only("export the store")?, None, out)
    }

    /// Whether a file that starts with these bytes is for [`Space::import_export`].
    #[doc(hidden)]
    pub fn is_export(start: &[u8]) -> bool {
        import::is_export(start)
    }
}

impl Space {
    /// Writes the space as JSON Lines, without loss: ids, versions, facts, pages, the log and what is held.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        export::export(self.engine.owner_only("export")?, Some(&self.name), out)
    }

    /// Reads an export back as it was, trust included. One of a space goes into this space, which
    /// must be new or have all of it already. One of a store keeps its spaces' names.
    pub fn import_export(&self, export: &mut dyn BufRead) -> Result<Imported> {
        import::import(self.engine.stores_owner_only("import an export")?, &self.name, export)
    }
}

/// Writes a space's own row under `name`. It keeps its id, and so its memories theirs, unless
/// another space has that.
fn insert_space(tx: &mut Tx, mut record: Record, name: &SpaceName) -> Result<SpaceId> {
    let id = record.get("id").and_then(serde_json::Value::as_i64).and_then(SpaceId::checked);
    let mut id = id.ok_or_else(|| Error::invalid("the space has no valid `id`"))?;
    if tx.space(id)?.is_some() {
        id = SpaceId::random()?;
    }
    record.insert("name".into(), name.as_str().into());
    let table = tx.table("spaces")?;
    tx.insert_record(&table, Some(id), record)?;
    let mut space = tx.lock_space(id)?.ok_or_else(|| {
        Error::new(crate::ErrorKind::Conflict, format!("the space `{name}` has just been created"))
            .with_hint("stop what writes to it, and try again")
    })?;
    space.renew_epoch()?;
    tx.save_space(&space).map(|()| id)
}

/// A damaged row is copied as far as it is legible, and never in silence. Returns how many there are.
fn report_damaged_rows(engine: &Engine, tx: &mut Tx, space: &SpaceRow) -> Result<u64> {
    let damaged = tx.damaged_rows(space.id)?;
    report_damage(engine, &space.name, &damaged);
    Ok(damaged.len() as u64)
}

fn report_damage(engine: &Engine, space: &SpaceName, damage: &[String]) {
    for problem in damage {
        engine.notify(Event::Damaged(Error::storage(format!("space `{space}`: {problem}"))));
    }
}

/// For a space that was copied with damage, whose vectors may no longer be those of its texts.
fn reset_index(engine: &Engine, tx: &mut Tx, id: SpaceId) -> Result<()> {
    let mut space = tx.lock_space(id)?.ok_or_else(Error::space_gone)?;
    super::reindex::reset_index(&mut UnitOfWork::new(engine, tx, &mut space))
}
