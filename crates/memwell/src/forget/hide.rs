//! An agent's `forget` of what it didn't write: kept from every read until the owner decides.

use std::collections::BTreeSet;

use crate::policy::Purpose;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::doomed_assertions;
use crate::{ChangeAction, Error, Kind, Limits, MemoryId, Result, Trust, dream};

/// Hides the memory and what would be erased with it, unless agents wrote all of that.
/// Says whether it did.
pub(super) fn hide_unless_agents(
    tx: &mut Tx,
    space: &mut SpaceRow,
    limits: &Limits,
    row: &MemoryRow,
) -> Result<bool> {
    let MemoryRow { slot, memory, .. } = row;
    let facts = if memory.kind == Kind::Fact { vec![memory.id] } else { Vec::new() };
    let doomed = doomed_assertions(tx, space, &[*slot], &facts)?;
    let trusts: BTreeSet<_> = doomed.iter().map(|a| a.trust).chain([memory.trust]).collect();
    if trusts.contains(&Trust::Owner) {
        return Err(owners(memory.id));
    }
    if trusts.iter().eq([&Trust::Agent]) || memory.intent.is_some() && memory.trust <= Trust::Agent
    {
        return Ok(false);
    }
    let slots: BTreeSet<_> = doomed.iter().filter_map(|a| a.slot).chain([*slot]).collect();
    let mut slots = Vec::from_iter(slots);
    // A profile is retired instead, so that the next dream writes it from what is left.
    let citing = tx.summaries_citing(space.id, &slots)?;
    let summaries = tx.summaries(space.id)?.into_iter().filter(|row| citing.contains(&row.slot));
    let (profiles, others): (Vec<_>, Vec<_>) =
        summaries.partition(|row| row.purpose == Purpose::Profile);
    slots.extend(others.iter().map(|row| row.slot));
    tx.hide(space.id, *slot, &slots)?;
    slots.extend(tx.archive(space.id, &profiles.iter().map(|row| row.slot).collect::<Vec<_>>())?);
    slots.sort_unstable();
    tx.log(space, ChangeAction::Hidden, &slots)?;
    dream::profile::publish(tx, space, limits, false)?;
    Ok(true)
}

fn owners(id: MemoryId) -> Error {
    Error::refused(format!("{id} is the owner's, so an agent can't forget it"))
        .with_hint(format!("the owner can, with `memwell forget {id}`"))
}
