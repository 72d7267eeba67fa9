//! An agent's `forget` of what it didn't write: kept from every read until the owner decides.

use std::collections::BTreeSet;

use super::erase::{doomed_assertions, erase};
use crate::store::{MemoryRow, Reason, SpaceRow, Tx};
use crate::{Error, Kind, MemoryId, Result, Trust, pages};

/// Hides the memory and the facts that would be erased with it, unless agents wrote all of that.
/// Says whether it did.
pub(super) fn hide_unless_agents(
    tx: &mut Tx,
    space: &mut SpaceRow,
    row: &MemoryRow,
) -> Result<bool> {
    let MemoryRow { slot, memory, .. } = row;
    if let Some((kind, _)) = pages::page_of(memory) {
        return Err(Error::invalid(format!(
            "{} is a {kind}, whose history only the owner can erase",
            memory.id
        ))
        .with_hint(format!("delete the {kind} instead")));
    }
    let facts = if memory.kind == Kind::Fact { vec![memory.id] } else { Vec::new() };
    let doomed = doomed_assertions(tx, space, &[*slot], &facts)?;
    let trusts: BTreeSet<_> = doomed.iter().map(|a| a.trust).chain([memory.trust]).collect();
    if trusts.contains(&Trust::Owner) {
        return Err(owners(memory.id));
    }
    if trusts.iter().eq([&Trust::Agent]) {
        return Ok(false);
    }
    let slots: BTreeSet<_> = doomed.iter().filter_map(|a| a.slot).chain([*slot]).collect();
    let slots = Vec::from_iter(slots);
    tx.hide(space.id, *slot, &slots)?;
    tx.log(space, Reason::Archived, &slots)?;
    // They can be written anew, whichever way the owner decides.
    let summaries = tx.summaries_citing(space.id, &slots)?;
    if !summaries.is_empty() {
        erase(tx, space, &summaries, &[])?;
    }
    Ok(true)
}

fn owners(id: MemoryId) -> Error {
    Error::invalid(format!("{id} is the owner's, so an agent can't forget it"))
        .with_hint(format!("the owner can, with `memwell forget {id}`"))
}
