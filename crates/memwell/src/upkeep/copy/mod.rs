//! Copies that lose nothing: exports, backups, and the ways back from both. They go row by row,
//! so either database can take the other's. Each reads one snapshot, and holds up no writer.

mod backup;
mod export;
mod import;
mod partial;

pub use self::partial::PartialFile;
use crate::engine::Engine;
use crate::store::{Record, SpaceRow, Tx};
use crate::types::SpaceId;
use crate::unit_of_work::UnitOfWork;
use crate::{Error, ErrorKind, Event, Missing, Result, SpaceName};

/// What opens an export, with the version of the file's own layout.
const MARK: (&str, u64) = ("memwell_export", 1);

/// The space of that name, which has to exist, or else all of them.
fn chosen_spaces(tx: &mut Tx, only: Option<&SpaceName>) -> Result<Vec<SpaceRow>> {
    let Some(name) = only else { return tx.spaces() };
    let space = tx.space_named(name)?.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("there is no space `{name}`"))
            .with_hint("list the spaces to see which there are")
            .with_detail(Missing::Space)
    })?;
    Ok(vec![space])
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
        Error::new(ErrorKind::Conflict, format!("the space `{name}` has just been created"))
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
    super::vectors::reset_index(&mut UnitOfWork::new(engine, tx, &mut space))
}
