//! The indexes that a process holds, each brought up to date before it is read.
//!
//! An index's lock is taken before a connection, never while holding one.

mod catch_up;
mod fact_cache;
pub(crate) mod packing;
mod places;
mod token_cache;

use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};

use self::fact_cache::FactCache;
use self::places::Places;
use self::token_cache::TokenCache;
use crate::Result;
use crate::facts::Beliefs;
use crate::index::Index;
use crate::model::SpaceId;
use crate::store::{SpaceRow, Store};
use crate::sync::Unpoisoned;

/// What a space takes however little it holds: its place here, its row's names, and the smallest
/// size of each table.
const SPACE_BYTES: usize = 600;

pub(crate) struct IndexCache {
    places: Mutex<Places<Arc<RwLock<Option<Snapshot>>>>>,
}

/// A space as it was after one change.
pub(crate) struct Snapshot {
    pub(crate) space: SpaceRow,
    pub(crate) index: Index,
    pub(crate) tokens: TokenCache,
    pub(crate) facts: FactCache,
}

impl Snapshot {
    fn bytes(&self) -> usize {
        let beliefs = size_of::<Beliefs>();
        let row =
            self.space.name.as_str().len() + self.space.token_center.as_ref().map_or(0, Vec::len);
        let fixed = SPACE_BYTES + size_of::<Self>() + beliefs + row;
        fixed + self.index.bytes() + self.tokens.bytes() + self.facts.bytes
    }
}

impl IndexCache {
    pub(crate) fn new(capacity_bytes: usize) -> Self {
        Self { places: Mutex::new(Places::new(capacity_bytes)) }
    }

    /// Runs `body` on an index that is at least as new as the row `space`.
    pub(crate) fn read<T>(
        &self,
        store: &Store,
        space: &SpaceRow,
        body: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let shared = self.places.lock().unpoisoned().use_place(space.id);
        // A read fills caches of the index's own, so the index is measured after each.
        let body = |snapshot: &Snapshot| {
            let result = body(snapshot);
            self.make_room(space.id, snapshot.bytes());
            result
        };
        let is_current = |held: &Snapshot| {
            held.space.epoch == space.epoch && held.space.last_change >= space.last_change
        };
        if let Some(snapshot) = shared.read().unpoisoned().as_ref().filter(|held| is_current(held))
        {
            return body(snapshot);
        }
        let mut writing = shared.write().unpoisoned();
        // Taken out, so that a failure leaves no half-updated index behind.
        let behind = writing.take();
        let fresh = store.without_budget().read(|tx| catch_up::catch_up(tx, space.id, behind))?;
        self.make_room(space.id, fresh.bytes());
        *writing = Some(fresh);
        let reading = RwLockWriteGuard::downgrade(writing);
        body(reading.as_ref().expect("it was put there under this lock"))
    }

    /// Brings the space's index up to date if it is held, so that what is erased leaves memory too.
    pub(crate) fn follow(&self, store: &Store, space: &SpaceRow) -> Result<()> {
        let place = self.places.lock().unpoisoned().get(space.id);
        let Some(place) = place else { return Ok(()) };
        let is_current = |held: &Snapshot| {
            (held.space.epoch, held.space.last_change) == (space.epoch, space.last_change)
        };
        if place.read().unpoisoned().as_ref().is_none_or(is_current) {
            return Ok(());
        }
        let mut held = place.write().unpoisoned();
        let behind = held.take().filter(|behind| behind.space.epoch == space.epoch);
        if behind.is_some() {
            *held =
                Some(store.without_budget().read(|tx| catch_up::catch_up(tx, space.id, behind))?);
        }
        self.make_room(space.id, held.as_ref().map_or(0, Snapshot::bytes));
        Ok(())
    }

    /// For spaces that have been deleted.
    pub(crate) fn drop_unless(&self, exists: impl Fn(&SpaceId) -> bool) {
        self.places.lock().unpoisoned().retain(exists);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.places.lock().unpoisoned().bytes()
    }

    pub(crate) fn holds(&self, space: SpaceId) -> bool {
        self.places.lock().unpoisoned().get(space).is_some()
    }

    fn make_room(&self, space: SpaceId, bytes: usize) {
        let evicted = self.places.lock().unpoisoned().resize(space, bytes);
        // Outside the lock, since freeing a large index takes a while.
        drop(evicted);
    }
}
