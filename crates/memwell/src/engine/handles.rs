//! The two handles of the public API. Each feature's folder adds its own operations to them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Engine;
use crate::store::RequestBudget;
use crate::{Cause, Error, MemoryId, Paging, Result, SpaceName, Trust, Writer};

/// An open store. Clones share it, and any number of threads and processes may use it at once.
#[derive(Clone)]
pub struct Memwell {
    pub(crate) engine: Engine,
}

impl Memwell {
    /// The same store in another's hands: its writes bear this name, and no request through it gets
    /// more trust than `ceiling`. A store starts as the writer `local`, with the ceiling `Owner`.
    pub fn as_writer(&self, writer: Writer, ceiling: Trust) -> Self {
        Self { engine: self.engine.as_writer(writer, ceiling) }
    }

    /// The same store, whose writes wait for all their jobs or for none, whatever the options say.
    pub fn waiting_for_jobs(&self, waits: bool) -> Self {
        Self { engine: Engine { waits: Some(waits), ..self.engine.clone() } }
    }

    /// The same store for one request to a server. Once `is_cancelled` is set, its work soon fails
    /// and changes nothing, and no read loads more than [`Limits::read_bytes`] at once.
    /// Neither applies after the request has committed a write.
    pub fn for_request(&self, is_cancelled: Arc<AtomicBool>) -> Self {
        let mut engine = self.engine.clone();
        let budget = RequestBudget::new(is_cancelled, engine.options.limits.read_bytes);
        engine.store.budget = Some(Arc::new(budget));
        Self { engine }
    }

    /// The same store, whose imports and captures also keep out what `other` has forgotten. It is
    /// for a space whose contexts draw on that one.
    pub fn also_forgetting(&self, other: SpaceName) -> Self {
        Self { engine: Engine { also_forgotten_in: Some(other), ..self.engine.clone() } }
    }

    /// The same store, whose lists of spaces, keys, facts, entities, pages, sessions and held writes
    /// return one page, with the cursor of the next.
    pub fn paged(&self, paging: Paging) -> Self {
        Self { engine: Engine { paging, ..self.engine.clone() } }
    }

    /// The options that the store was opened with.
    pub fn options(&self) -> &crate::Options {
        &self.engine.options
    }

    /// The space of this name. It exists from its first write, and reads as empty until then.
    pub fn space(&self, name: SpaceName) -> Space {
        Space { engine: self.engine.clone(), name }
    }

    /// The space that an id belongs to.
    pub fn space_of(&self, id: MemoryId) -> Result<Space> {
        let space = self.engine.store.read(|tx| tx.space(id.space))?;
        Ok(self.space(space.ok_or_else(|| Error::no_memory(id))?.name))
    }

    /// Writes the counts of recalls now. Dropping the last handle and worker does so too.
    pub fn flush(&self) {
        self.engine.write_uses();
    }
}

/// One person's, team's or project's memories. Nothing done here reaches another space.
#[derive(Clone)]
pub struct Space {
    pub(crate) engine: Engine,
    pub(crate) name: SpaceName,
}

impl Space {
    /// Its name.
    pub fn name(&self) -> &SpaceName {
        &self.name
    }

    /// The engine for an action that only the owner may take.
    pub(crate) fn as_owner(&self, cause: Cause, action: &str) -> Result<Engine> {
        Ok(self.engine.owner_only(action)?.with_cause(cause))
    }

    pub(crate) fn write_uses_if_due(&self, counts_as_use: bool) {
        if counts_as_use && self.engine.uses.are_due() {
            let engine = self.engine.clone();
            std::thread::spawn(move || engine.write_uses());
        }
    }
}
