//! What the operations of an open store share.

use crate::embed::Models;
use crate::index_cache::IndexCache;
use crate::store::{SpaceModel, SpaceRow, Store};
use crate::uses::Uses;
use crate::{Event, Model, Options, Result, SpaceName};

pub(crate) struct Engine {
    pub(crate) store: Store,
    pub(crate) models: Models,
    pub(crate) indexes: IndexCache,
    pub(crate) uses: Uses,
    pub(crate) options: Options,
}

impl Engine {
    pub(crate) fn open(location: &str, options: Options) -> Result<Self> {
        Ok(Self {
            store: Store::open(location)?,
            models: Models::new(&options),
            indexes: IndexCache::new(options.index_cache_bytes),
            uses: Uses::default(),
            options,
        })
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.options.observer)(&event);
    }

    /// No operation fails for want of these counts.
    pub(crate) fn write_uses(&self) {
        if let Err(error) = self.uses.write(&self.store) {
            self.tell(Event::UseNotRecorded(error));
        }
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

    /// The model that was asked for, else the store's, which is its oldest space's.
    pub(crate) fn new_space_model(&self) -> Result<SpaceModel> {
        if let Some(asked) = self.models.asked()? {
            return Ok(asked);
        }
        match self.store.read(|tx| tx.oldest_space())? {
            Some(oldest) => Ok(oldest.model),
            None => Models::describe(&Model::English),
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.write_uses();
    }
}
