//! Deleting a space without a trace, as when its person closes their account.

use super::chosen::check_asker;
use super::erase_space;
use crate::ledger::{Extent, Revision};
use crate::store::{MemoryRow, Tx};
use crate::unit_of_work::UnitOfWork;
use crate::{Cause, Error, ForgetRequest, ForgetScope, Forgotten, Result, Space, Trust};

impl Space {
    /// Erases the space with its name, log and tombstones, so that the name starts afresh. Below
    /// the owner, it is refused if the space is shared or holds anything that the caller can't forget.
    pub fn delete(&self) -> Result<Forgotten> {
        let engine = &self.engine.with_cause(Cause::Forget);
        let Some(space) = engine.find_space(&self.name)? else {
            // An earlier call may have deleted it, and left the wipe due.
            return Ok(Forgotten { wipe_due: engine.await_wipe()?, ..Forgotten::default() });
        };
        let request = ForgetRequest { no_tombstones: true, ..ForgetRequest::new(ForgetScope::All) };
        let mut forgotten = engine.write(space.id, |work| {
            check_may_erase_everything(work)
                .map_err(|error| error.with_context("nothing was erased"))?;
            erase_space(work, &request, Trust::Owner)
        })?;
        forgotten.examples.clear();
        forgotten.wipe_due = engine.await_wipe()?;
        Ok(forgotten)
    }
}

fn check_may_erase_everything(work: &mut UnitOfWork) -> Result<()> {
    let engine = work.engine;
    let asker = engine.trust(None, Trust::Owner);
    if asker == Trust::Owner {
        return Ok(());
    }
    let trusts = work.tx.trusts_in(work.space.id)?;
    let obstacle = if asker == Trust::External {
        Some("nothing is forgotten on the word of external text")
    } else if work.space.is_shared {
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
    let ledger = Revision::open(work, Extent::All)?;
    let space = &*work.space;
    let check = |_: &mut Tx, row: &mut MemoryRow| {
        check_asker(engine, space, &ledger, &row.memory, asker).map(|()| false)
    };
    work.tx.memories_where(space, check).map(drop)
}
