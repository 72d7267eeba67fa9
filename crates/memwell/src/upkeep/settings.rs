//! A space's own settings.

use crate::{Cause, ChangeAction, Result, Space, Zone};

impl Space {
    /// Sets the zone of times that come without an offset. Stored times stay as they are.
    pub fn set_zone(&self, zone: Zone) -> Result<()> {
        let engine = self.as_owner(Cause::Settings, "set the zone")?;
        engine.write(engine.space_for_writing(&self.name)?.id, |work| {
            work.space.zone = zone;
            work.log(ChangeAction::ZoneSet, &[])
        })
    }

    /// In a shared space, what is written below `Owner` is seen only by its writer until it is
    /// released. What is stored already stays as it is.
    pub fn set_shared(&self, is_shared: bool) -> Result<()> {
        let engine = self.as_owner(Cause::Settings, "share a space")?;
        engine.write(engine.space_for_writing(&self.name)?.id, |work| {
            work.space.is_shared = is_shared;
            work.log(if is_shared { ChangeAction::Shared } else { ChangeAction::Unshared }, &[])
        })
    }
}
