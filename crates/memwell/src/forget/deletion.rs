//! Deleting a space without a trace, as when its person closes their account.

use super::chosen::check_asker;
use super::erase_space;
use crate::engine::Engine;
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::write::{self, Revision};
use crate::{Error, ForgetRequest, ForgetScope, Forgotten, Result, SpaceName, Trust};

pub(crate) fn delete_space(engine: &Engine, name: &SpaceName) -> Result<Forgotten> {
    let Some(before) = engine.find_space(name)? else {
        // An earlier call may have deleted it, and left the wipe due.
        return Ok(Forgotten { wipe_due: !engine.store.wipe_patiently()?, ..Forgotten::default() });
    };
    let request = ForgetRequest { no_tombstones: true, ..ForgetRequest::new(ForgetScope::All) };
    let (mut forgotten, after) = engine.store.write(before.id, |tx, space| {
        check_may_erase_everything(engine, tx, space)
            .map_err(|error| error.with_context("nothing was erased"))?;
        Ok((erase_space(tx, space, &request, Trust::Owner)?, space.clone()))
    })?;
    forgotten.examples.clear();
    forgotten.wipe_due = write::erase_copies(engine, &after)?;
    Ok(forgotten)
}

fn check_may_erase_everything(engine: &Engine, tx: &mut Tx, space: &SpaceRow) -> Result<()> {
    let asker = engine.trust(None, Trust::Owner);
    if asker == Trust::Owner {
        return Ok(());
    }
    let trusts = tx.trusts_in(space.id)?;
    let obstacle = if asker == Trust::External {
        Some("nothing is forgotten on the word of external text")
    } else if space.is_shared {
        Some("the space is shared")
    } else if trusts.contains(&Trust::Owner) {
        Some("the space holds something of the owner's")
    } else if asker == Trust::Agent && trusts.iter().any(|&trust| trust != Trust::Agent) {
        Some("an agent erases only what agents wrote, and the space holds more")
    } else {
        None
    };
    if let Some(obstacle) = obstacle {
        return Err(
            Error::refused(obstacle).with_hint("the owner can delete it, with an admin's key")
        );
    }
    let ledger = Revision::open(tx, space.id, Subjects::All)?;
    let check = |_: &mut Tx, row: &mut MemoryRow| {
        check_asker(engine, space, &ledger, &row.memory, asker).map(|()| false)
    };
    tx.memories_where(space, check).map(drop)
}
