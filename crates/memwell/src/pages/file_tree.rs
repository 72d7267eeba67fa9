//! Which files there are, and whether a path is free.

use super::held;
use crate::store::Tx;
use crate::types::SpaceId;
use crate::types::error::quoted;
use crate::types::page_names::{ROOT, within};
use crate::{Error, ErrorKind, PageKind, Result};

/// Each file's path and size in bytes, by path, with the caller's own pending edits.
pub(super) fn sizes(tx: &mut Tx, space: SpaceId) -> Result<Vec<(String, u64)>> {
    if tx.pending_page_edits(space)?.is_empty() {
        return tx.file_sizes(space);
    }
    let mut rows = tx.pages(space, PageKind::File)?;
    held::overlay(tx, space, PageKind::File, None, &mut rows)?;
    let pages = rows.into_iter().map(|row| row.page).filter(|page| !page.is_deleted());
    Ok(pages.map(|page| (page.name, page.text.len() as u64)).collect())
}

/// A path is a file or a folder, never both.
pub(super) fn check_vacant(files: &[(String, u64)], path: &str) -> Result<()> {
    let obstacle = |(file, _): &(String, u64)| match () {
        _ if file == path => Some(format!("{} exists already", quoted(path))),
        _ if within(path, file).is_some() => Some(format!("{} is a folder", quoted(path))),
        _ => within(file, path).map(|_| format!("{} is a file, not a folder", quoted(file))),
    };
    let root = (path == ROOT).then(|| format!("{ROOT} is a folder"));
    root.or_else(|| files.iter().find_map(obstacle)).map_or(Ok(()), |cause| {
        Err(Error::new(ErrorKind::Conflict, cause).with_hint("choose another path"))
    })
}
