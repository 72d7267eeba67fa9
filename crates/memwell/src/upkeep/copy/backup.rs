//! A backup is a SQLite store, whichever database it was made of.

use std::path::Path;

use super::{PartialFile, chosen_spaces, insert_space, report_damaged_rows, reset_index};
use crate::engine::Engine;
use crate::recall::snapshot::packing;
use crate::store::{SpaceRow, Store, Tx};
use crate::{Copied, Error, ErrorDetail, ErrorKind, Memwell, RestoreRequest, Result};

impl Memwell {
    /// Writes the store to a new SQLite file, whichever database it is in. The copy is of one moment,
    /// and writers go on meanwhile. The file gets its name only once it is whole.
    pub fn backup(&self, path: &Path) -> Result<Copied> {
        let engine = self.engine.stores_owner_only("make a backup")?;
        if path.exists() {
            let message = format!("{} exists already", path.display());
            return Err(Error::new(ErrorKind::Conflict, message).with_hint("name a new file"));
        }
        let unwritable = |error: std::io::Error| {
            Error::storage(format!("can't write {}: {error}", path.display()))
                .with_hint("name another file")
                .with_source(error)
        };
        if let Some(folder) = path.parent() {
            let mut builder = std::fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder).map_err(unwritable)?;
        }
        let (partial, partial_path) = PartialFile::reserve(path).map_err(unwritable)?;
        let target = open(&partial_path)?;
        let copied = engine.store.read(|from| {
            let spaces = from.spaces()?;
            copy(engine, from, &spaces, &target, true)
        })?;
        target.empty_log()?;
        drop(target);
        partial.finish().map(|()| copied).map_err(unwritable)
    }

    /// Brings a backup's spaces and keys into this store. Its other spaces stay.
    pub fn restore(&self, request: &RestoreRequest) -> Result<Copied> {
        let engine = self.engine.stores_owner_only("restore")?;
        let RestoreRequest { path, space, replace } = request;
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let message = format!("there is no backup {}", path.display());
            return Err(Error::new(ErrorKind::NotFound, message)
                .with_hint("name a file that a backup has written")
                .with_detail(ErrorDetail::NotABackup));
        }
        let source = engine.store.open_backup(path).map_err(|e| {
            e.with_hint("name a backup; an export is imported instead")
                .with_detail(ErrorDetail::NotABackup)
        })?;
        let (copied, spaces) = source.read(|from| {
            let spaces = chosen_spaces(from, space.as_ref())?;
            for SpaceRow { name, .. } in spaces.iter().filter(|_| !replace) {
                if engine.find_space(name)?.is_some() {
                    let message = format!("the space `{name}` exists already");
                    let hint =
                        "restore into a new store, or replace it and lose what it has had since";
                    return Err(Error::new(ErrorKind::Conflict, message)
                        .with_hint(hint)
                        .with_detail(ErrorDetail::SpaceExists));
                }
            }
            Ok((copy(engine, from, &spaces, &engine.store, space.is_none())?, spaces))
        })?;
        for SpaceRow { name, .. } in spaces {
            if let Some(space) = engine.find_space(&name)? {
                packing::pack_missing(engine, &space);
            }
        }
        engine.store.wipe_after_waiting().map(|_| copied)
    }
}

fn open(path: &Path) -> Result<Store> {
    let absolute = std::path::absolute(path).ok();
    let location = absolute.as_deref().and_then(Path::to_str).ok_or_else(|| {
        Error::invalid(format!("{} can't name a backup", path.display()))
            .with_hint("give a path in UTF-8")
    })?;
    Store::open(location)
}

/// Each space takes the place of the one with its name.
fn copy(
    engine: &Engine,
    from: &mut Tx,
    spaces: &[SpaceRow],
    target: &Store,
    with_keys: bool,
) -> Result<Copied> {
    let mut copied = Copied { spaces: spaces.len() as u64, ..Copied::default() };
    let own = from.table("spaces")?;
    let keys = from.table("keys")?;
    let tables = from.tables_of_a_space()?;
    if with_keys {
        target.write_unlocked(|to| {
            from.each_record(&keys, None, &mut |record| {
                to.merge_key(&keys, record).map(|is_new| copied.keys += u64::from(is_new))
            })
        })?;
    }
    for space in spaces {
        let damaged = report_damaged_rows(engine, from, space)?;
        copied.damaged += damaged;
        target.write_unlocked(|to| {
            if let Some(old) = to.space_named(&space.name)? {
                to.lock_space(old.id)?;
                to.delete_space(old.id)?;
            }
            let mut id = None;
            from.each_record(&own, Some(space.id), &mut |record| {
                insert_space(to, record, &space.name).map(|new| id = Some(new))
            })?;
            tables.iter().try_for_each(|table| {
                from.each_record(table, Some(space.id), &mut |record| {
                    copied.memories += u64::from(table.name == "memories");
                    to.insert_record(table, id, record).map(drop)
                })
            })?;
            match id.filter(|_| damaged > 0) {
                Some(id) => reset_index(engine, to, id),
                None => Ok(()),
            }
        })?;
    }
    Ok(copied)
}
