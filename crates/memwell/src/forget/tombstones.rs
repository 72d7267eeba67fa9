//! What keeps a forgotten memory from coming back as an entry of a file.

use crate::store::{Digest, MemoryRow, SpaceRow, Tx};
use crate::write::relayed::key_of_note;
use crate::{Kind, Result};

/// Of each of its versions, if a mirror may have shown it.
fn of_words(tx: &mut Tx, space: &SpaceRow, row: &MemoryRow) -> Result<Vec<Digest>> {
    let MemoryRow { slot, memory, .. } = row;
    let may_be_mirrored = match memory.kind {
        Kind::Message => memory.session.is_none(),
        kind => kind == Kind::Note || kind.is_derived(),
    };
    if !may_be_mirrored {
        return Ok(Vec::new());
    }
    let earlier =
        if memory.version > 1 { tx.earlier_versions(space.id, *slot)? } else { Vec::new() };
    let texts = earlier.iter().map(|old| &old.text).chain([&memory.text]);
    Ok(texts.map(|text| key_of_note(space, text)).collect())
}

pub(super) fn leave_for(tx: &mut Tx, space: &SpaceRow, rows: &[MemoryRow]) -> Result<()> {
    let keys = rows.iter().map(|row| of_words(tx, space, row)).collect::<Result<Vec<_>>>()?;
    tx.insert_tombstones(space.id, keys.concat())
}

pub(super) fn leave_for_all(tx: &mut Tx, space: &SpaceRow) -> Result<()> {
    let mut keys = Vec::new();
    tx.memories_where(space, |tx, row| {
        keys.extend(of_words(tx, space, row)?);
        Ok(false)
    })?;
    tx.insert_tombstones(space.id, keys)
}
