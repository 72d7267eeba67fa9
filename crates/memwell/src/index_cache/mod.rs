//! The indexes that a process holds, each brought up to date before it is read.
//!
//! An index's lock is taken before a connection, never while holding one.

mod catch_up;
mod fact_cache;
pub(crate) mod packing;
mod token_cache;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};
use std::time::Instant;

use self::fact_cache::FactCache;
use self::token_cache::TokenCache;
use crate::Result;
use crate::index::Index;
use crate::model::SpaceId;
use crate::store::{SpaceRow, Store};
use crate::sync::Unpoisoned;

pub(crate) struct IndexCache {
    capacity_bytes: usize,
    places: Mutex<HashMap<SpaceId, Place>>,
}

struct Place {
    snapshot: Arc<RwLock<Option<Snapshot>>>,
    used_at: Instant,
    bytes: usize,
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
        self.index.bytes() + TokenCache::bytes_for(self.index.len()) + self.facts.ledger.bytes()
    }
}

impl IndexCache {
    pub(crate) fn new(capacity_bytes: usize) -> Self {
        Self { capacity_bytes, places: Mutex::default() }
    }

    /// Runs `body` on an index that is at least as new as the row `space`.
    pub(crate) fn read<T>(
        &self,
        store: &Store,
        space: &SpaceRow,
        body: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let shared = self.place_of(space.id);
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
        let fresh = store.read(|tx| catch_up::catch_up(tx, space.id, behind))?;
        self.make_room(space.id, fresh.bytes());
        *writing = Some(fresh);
        let reading = RwLockWriteGuard::downgrade(writing);
        body(reading.as_ref().expect("it was put there under this lock"))
    }

    /// Brings the space's index up to date if it is held, so that what is erased leaves memory too.
    pub(crate) fn follow(&self, store: &Store, space: &SpaceRow) -> Result<()> {
        let place = self.places.lock().unpoisoned().get(&space.id).map(|p| Arc::clone(&p.snapshot));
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
            *held = Some(store.read(|tx| catch_up::catch_up(tx, space.id, behind))?);
        }
        self.make_room(space.id, held.as_ref().map_or(0, Snapshot::bytes));
        Ok(())
    }

    /// For spaces that have been deleted.
    pub(crate) fn drop_unless(&self, exists: impl Fn(&SpaceId) -> bool) {
        self.places.lock().unpoisoned().retain(|space, _| exists(space));
    }

    pub(crate) fn bytes(&self) -> usize {
        self.places.lock().unpoisoned().values().map(|place| place.bytes).sum()
    }

    pub(crate) fn holds(&self, space: SpaceId) -> bool {
        self.places.lock().unpoisoned().contains_key(&space)
    }

    fn place_of(&self, space: SpaceId) -> Arc<RwLock<Option<Snapshot>>> {
        let mut places = self.places.lock().unpoisoned();
        let empty = || Place { snapshot: Arc::default(), used_at: Instant::now(), bytes: 0 };
        let place = places.entry(space).or_insert_with(empty);
        place.used_at = Instant::now();
        Arc::clone(&place.snapshot)
    }

    /// Notes one index's size, and evicts the least recently used of the others until all fit.
    fn make_room(&self, space: SpaceId, bytes: usize) {
        let mut places = self.places.lock().unpoisoned();
        places.entry(space).and_modify(|place| place.bytes = bytes);
        while places.values().map(|place| place.bytes).sum::<usize>() > self.capacity_bytes {
            let others = places.iter().filter(|(id, _)| **id != space);
            let Some((&oldest, _)) = others.min_by_key(|(_, place)| place.used_at) else { break };
            places.remove(&oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_index_goes_first_and_the_one_in_use_stays() {
        let cache = IndexCache::new(100);
        let use_index = |id, bytes| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            cache.place_of(SpaceId(id));
            cache.make_room(SpaceId(id), bytes);
            [1, 2, 3].map(|id| cache.holds(SpaceId(id)))
        };
        use_index(1, 40);
        use_index(2, 40);
        assert_eq!(use_index(1, 40), [true, true, false]);
        assert_eq!(use_index(3, 40), [true, false, true]);
        assert_eq!(use_index(2, 500), [false, true, false]);
    }
}
