//! What the operations of an open store share, and who is calling.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::embed::Models;
use crate::index_cache::IndexCache;
use crate::store::{RequestBudget, SpaceModel, SpaceRow, Store};
use crate::uses::Uses;
use crate::{
    Access, Cause, Error, Event, Fact, Key, Memory, Model, Options, Page, Result, SpaceName, Trust,
    Writer,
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
    common: Arc<Common>,
}

pub(crate) struct Common {
    pub(crate) models: Models,
    pub(crate) indexes: IndexCache,
    pub(crate) uses: Uses,
    pub(crate) options: Options,
    pub(crate) own_store: Store,
}

impl Engine {
    pub(crate) fn open(location: &str, options: Options) -> Result<Self> {
        let store = Store::open(location)?;
        let common = Common {
            models: Models::new(&options),
            indexes: IndexCache::new(options.index_cache_bytes),
            uses: Uses::default(),
            options,
            own_store: store.clone(),
        };
        Ok(Self {
            store,
            ceiling: Trust::Owner,
            waits: None,
            also_forgotten_in: None,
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

    /// A handle that has a key keeps it, so that its reach never grows.
    pub(crate) fn with_key(&self, key: &Key) -> Self {
        let mut engine = self.as_writer(key.name.clone(), key.trust);
        engine.store.key.get_or_insert_with(|| Arc::new(key.clone()));
        engine
    }

    pub(crate) fn for_request(&self, is_cancelled: Arc<AtomicBool>) -> Self {
        let mut engine = self.clone();
        let budget = RequestBudget::new(is_cancelled, engine.options.limits.read_bytes);
        engine.store.budget = Some(Arc::new(budget));
        engine
    }

    /// Its changes are logged with this cause.
    pub(crate) fn doing(&self, cause: Cause) -> Self {
        let mut engine = self.clone();
        engine.store.cause = cause;
        engine
    }

    /// For work that is nobody's in particular, and so sees nobody's pending writes.
    pub(crate) fn as_memwell(&self, cause: Cause) -> Self {
        self.as_writer(Writer::memwell(), self.ceiling).doing(cause)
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
            && self.told(self.options.guard.passes(memory))
    }

    pub(crate) fn shows_page(&self, page: &mut Page) -> bool {
        self.told(self.options.guard.passes_page(page))
    }

    pub(crate) fn shows_fact(&self, fact: &mut Fact, is_released: bool) -> bool {
        self.told(self.options.guard.passes_fact(fact, is_released))
    }

    fn told(&self, passes: bool) -> bool {
        if !passes {
            self.tell(Event::WithheldOnRead);
        }
        passes
    }

    pub(crate) fn find_space(&self, name: &SpaceName) -> Result<Option<SpaceRow>> {
        self.store.read(|tx| tx.space_named(name))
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
        let unborn = || SpaceRow::unborn(name, &self.options.zone, self.new_space_model()?);
        let space = self.find_space(name)?.map_or_else(unborn, Ok)?;
        self.models.agree_with(&space).map(|()| space)
    }

    /// The model that was asked for, else the store's, which is its oldest space's.
    pub(crate) fn new_space_model(&self) -> Result<SpaceModel> {
        if let Some(asked) = self.models.asked()? {
            return Ok(asked);
        }
        match self.store.read(|tx| tx.stores_model())? {
            Some(model) => Ok(model),
            None => Models::describe(&Model::English),
        }
    }
}

impl Deref for Engine {
    type Target = Common;

    fn deref(&self) -> &Common {
        &self.common
    }
}

impl Common {
    pub(crate) fn tell(&self, event: Event) {
        (self.options.observer)(&event);
    }

    /// No operation fails for want of these counts.
    pub(crate) fn write_uses(&self) {
        if let Err(error) = self.uses.write(&self.own_store) {
            self.tell(Event::UseNotRecorded(error));
        }
    }
}

impl Drop for Common {
    fn drop(&mut self) {
        self.write_uses();
    }
}
