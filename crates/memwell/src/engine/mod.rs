//! An open store: what its operations share, and who is calling.

mod cache;
pub(crate) mod embed;
mod handles;
mod keys;
mod lru;
mod metering;
mod options;
mod uses;

use std::ops::Deref;
use std::sync::Arc;

use self::cache::Cache;
pub(crate) use self::cache::Cached;
use self::embed::Models;
pub use self::handles::{Memwell, Space};
pub use self::options::{Dreaming, Options};
use self::uses::Uses;
use crate::store::{SpaceModel, SpaceRow, Store};
use crate::{
    Access, Asserted, Cause, Error, Event, Fact, Memory, MemoryId, Page, Paging, Result, SpaceName,
    Trust, Writer,
};

/// An open store in one caller's hands. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Engine {
    /// It knows the caller's name.
    pub(crate) store: Store,
    /// The most that the caller is trusted.
    ceiling: Trust,
    /// Whether this caller's writes wait for all their jobs, if the options aren't to decide.
    pub(crate) waits: Option<bool>,
    /// Another space, whose forgotten words this caller's automatic writes keep out too.
    pub(crate) also_forgotten_in: Option<SpaceName>,
    /// The part of each list that this caller gets.
    pub(crate) paging: Paging,
    common: Arc<SharedState>,
}

pub(crate) struct SharedState {
    pub(crate) models: Models,
    pub(crate) cache: Cache,
    pub(crate) uses: Uses,
    pub(crate) options: Options,
    /// The store without any caller's key or budget.
    pub(crate) own_store: Store,
    pub(crate) follow_up: FollowUp,
}

/// Runs the jobs that a write has left, and returns the facts that they drew, each with its source.
/// It is handed in from above, since jobs use nearly every layer.
pub(crate) type FollowUp = fn(&Engine, &SpaceRow, JobScope) -> Vec<(MemoryId, Asserted)>;

/// Which jobs a caller waits for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JobScope<'a> {
    Nothing,
    /// A few jobs that are due.
    Spare,
    /// The jobs of this change and the later ones so far, and then the spare ones.
    Since(i64),
    /// The jobs of these changes, which ascend, and then the spare ones.
    Of(&'a [i64]),
    /// Every job that there is now, whether or not it is due.
    All,
}

impl Engine {
    pub(crate) fn open(location: &str, options: Options, follow_up: FollowUp) -> Result<Self> {
        let store = Store::open(location)?;
        let common = SharedState {
            models: Models::new(&options),
            cache: Cache::new(options.index_cache_bytes),
            uses: Uses::default(),
            options,
            own_store: store.clone(),
            follow_up,
        };
        Ok(Self {
            store,
            ceiling: Trust::Owner,
            waits: None,
            also_forgotten_in: None,
            paging: Paging::default(),
            common: Arc::new(common),
        })
    }

    /// The ceiling never rises.
    pub(crate) fn as_writer(&self, writer: Writer, ceiling: Trust) -> Self {
        let mut engine = self.clone();
        engine.store.writer = writer;
        engine.ceiling = ceiling.min(self.ceiling);
        engine
    }

    /// Its changes are logged with this cause.
    pub(crate) fn with_cause(&self, cause: Cause) -> Self {
        let mut engine = self.clone();
        engine.store.cause = cause;
        engine
    }

    /// For work that is nobody's in particular, and so sees nobody's pending writes.
    pub(crate) fn as_memwell(&self, cause: Cause) -> Self {
        self.as_writer(Writer::memwell(), self.ceiling).with_cause(cause)
    }

    pub(crate) fn writer(&self) -> &Writer {
        &self.store.writer
    }

    /// The trust that a request gets.
    pub(crate) fn trust(&self, asked: Option<Trust>, default: Trust) -> Trust {
        asked.unwrap_or(default).min(self.ceiling)
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.ceiling == Trust::Owner
            && self.store.key.as_ref().is_none_or(|key| key.access == Access::Admin)
    }

    pub(crate) fn owner_only(&self, action: &str) -> Result<&Self> {
        if !self.is_owner() {
            let hint = match self.store.key {
                Some(_) => "use a key with the access admin".into(),
                None => format!("this channel has the trust {} at most", self.ceiling),
            };
            return Err(Error::refused(format!("only the owner can {action}")).with_hint(hint));
        }
        Ok(self)
    }

    /// For what bears on every space.
    pub(crate) fn stores_owner_only(&self, action: &str) -> Result<&Self> {
        if self.store.key.as_ref().is_some_and(|key| !key.reaches_all()) {
            return Err(Error::refused(format!("a key for some of the spaces can't {action}"))
                .with_hint("use an admin's key for all spaces"));
        }
        self.owner_only(action)
    }

    /// The guard on reads: redacts the memory, and says whether the caller may be shown it.
    pub(crate) fn shows(&self, memory: &mut Memory) -> bool {
        memory.is_visible_to(self.writer())
            && !memory.has_expired()
            && self.noting_if_withheld(self.options.guard.passes(memory))
    }

    pub(crate) fn shows_page(&self, page: &mut Page) -> bool {
        self.noting_if_withheld(self.options.guard.passes_page(page))
    }

    pub(crate) fn shows_fact(&self, fact: &mut Fact, is_released: bool) -> bool {
        self.noting_if_withheld(self.options.guard.passes_fact(fact, is_released))
    }

    fn noting_if_withheld(&self, passes: bool) -> bool {
        if !passes {
            self.notify(Event::WithheldOnRead);
        }
        passes
    }

    pub(crate) fn find_space(&self, name: &SpaceName) -> Result<Option<SpaceRow>> {
        self.store.read(|tx| tx.space_named(name))
    }

    /// The space for a write that needs it to exist already.
    pub(crate) fn existing_space(&self, name: &SpaceName) -> Result<Option<SpaceRow>> {
        let Some(space) = self.find_space(name)? else { return Ok(None) };
        self.models.agree_with(&space)?;
        Ok(Some(space))
    }

    /// The space, created if this is its first write.
    pub(crate) fn space_for_writing(&self, name: &SpaceName) -> Result<SpaceRow> {
        let space = match self.find_space(name)? {
            Some(space) => space,
            None => self.store.create_space(name, &self.options.zone, &self.new_space_model()?)?,
        };
        self.models.agree_with(&space)?;
        Ok(space)
    }

    /// For a preview. If the space doesn't exist, this is an empty one that isn't stored.
    pub(crate) fn space_as_it_would_be(&self, name: &SpaceName) -> Result<SpaceRow> {
        let unsaved = || SpaceRow::unsaved(name, &self.options.zone, self.new_space_model()?);
        let space = self.find_space(name)?.map_or_else(unsaved, Ok)?;
        self.models.agree_with(&space).map(|()| space)
    }

    /// The model that was asked for, else the store's, which is its oldest space's.
    pub(crate) fn new_space_model(&self) -> Result<SpaceModel> {
        if let Some(asked) = self.models.asked()? {
            return Ok(asked);
        }
        let model = self.store.read(|tx| tx.stores_model())?;
        let model = model.map_or_else(|| Models::describe(&Models::DEFAULT), Ok)?;
        Ok(SpaceModel { is_named: false, ..model })
    }
}

impl Deref for Engine {
    type Target = SharedState;

    fn deref(&self) -> &SharedState {
        &self.common
    }
}

impl SharedState {
    pub(crate) fn notify(&self, event: Event) {
        (self.options.observer)(&event);
    }

    /// No operation fails for want of these counts.
    pub(crate) fn write_uses(&self) {
        if let Err(error) = self.uses.write(&self.own_store) {
            self.notify(Event::UseNotRecorded(error));
        }
    }
}

impl Drop for SharedState {
    fn drop(&mut self) {
        self.write_uses();
    }
}
