//! What a process keeps of each space in memory, brought up to date from the log before each read.
//!
//! A space's lock here is taken before a connection, never while holding one.

use std::any::Any;
use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};

use super::lru::Lru;
use crate::panics::Unpoisoned;
use crate::store::{Logged, SpaceRow, Store, Tx};
use crate::types::SpaceId;
use crate::{Error, Result};

/// What a space takes however little it holds: its entry here, its row's names, and the smallest
/// size of each table.
const SPACE_BYTES: usize = 600;

/// Something that is worked out from a space, such as its index or its facts.
pub(crate) trait Cached: Any + Send + Sync {
    fn load(tx: &mut Tx, space: &SpaceRow) -> Result<Self>
    where
        Self: Sized;

    /// Takes in `changes`, which are all since it was loaded or last followed, and at least one.
    /// Returns false if it has to be loaded anew instead.
    fn follow(&mut self, tx: &mut Tx, space: &SpaceRow, changes: &[Logged]) -> Result<bool>;

    /// An estimate of the memory that it takes.
    fn bytes(&self) -> usize;
}

/// A space as it was after one change. All its parts are of that same moment.
struct CachedSpace {
    space: SpaceRow,
    parts: Vec<Box<dyn Cached>>,
}

pub(crate) struct Cache {
    spaces: Mutex<Lru<Arc<RwLock<Option<CachedSpace>>>>>,
}

impl CachedSpace {
    fn part<P: Cached>(&self) -> Option<&P> {
        self.parts.iter().find_map(|part| (&**part as &dyn Any).downcast_ref())
    }

    fn load<P: Cached>(&mut self, tx: &mut Tx) -> Result<()> {
        if self.part::<P>().is_none() {
            self.parts.push(Box::new(P::load(tx, &self.space)?));
        }
        Ok(())
    }

    /// With the parts of `behind` that can follow the log.
    fn catch_up(tx: &mut Tx, space: SpaceRow, behind: Option<Self>) -> Result<Self> {
        let is_ancestor = |old: &Self| {
            old.space.epoch == space.epoch && old.space.last_change <= space.last_change
        };
        let mut parts = Vec::new();
        if let Some(behind) = behind.filter(is_ancestor) {
            let changes = tx.changes_after(space.id, behind.space.last_change)?;
            for mut part in behind.parts {
                if changes.is_empty() || part.follow(tx, &space, &changes)? {
                    parts.push(part);
                }
            }
        }
        Ok(Self { space, parts })
    }

    fn is_as_new_as(&self, space: &SpaceRow) -> bool {
        self.space.epoch == space.epoch && self.space.last_change >= space.last_change
    }

    fn bytes(&self) -> usize {
        let row =
            self.space.name.as_str().len() + self.space.token_center.as_ref().map_or(0, Vec::len);
        let parts: usize = self.parts.iter().map(|part| part.bytes()).sum();
        SPACE_BYTES + size_of::<Self>() + row + parts
    }
}

impl Cache {
    pub(super) fn new(capacity_bytes: usize) -> Self {
        Self { spaces: Mutex::new(Lru::new(capacity_bytes)) }
    }

    /// Runs `body` on two parts, which may be the same, that are at least as new as the row `space`.
    pub(crate) fn read<A: Cached, B: Cached, T>(
        &self,
        store: &Store,
        space: &SpaceRow,
        body: impl FnOnce(&SpaceRow, &A, &B) -> Result<T>,
    ) -> Result<T> {
        let shared = self.spaces.lock().unpoisoned().touch(space.id);
        let is_ready = |held: &CachedSpace| {
            held.is_as_new_as(space) && held.part::<A>().is_some() && held.part::<B>().is_some()
        };
        let mut reading = shared.read().unpoisoned();
        if !reading.as_ref().is_some_and(is_ready) {
            drop(reading);
            let mut writing = shared.write().unpoisoned();
            // Taken out, so that a failure leaves nothing half updated behind.
            let behind = writing.take();
            let fresh = store.without_budget().read(|tx| {
                let space = tx.space(space.id)?.ok_or_else(Error::space_gone)?;
                let mut fresh = CachedSpace::catch_up(tx, space, behind)?;
                fresh.load::<A>(tx)?;
                fresh.load::<B>(tx)?;
                Ok(fresh)
            })?;
            self.make_room(space.id, fresh.bytes());
            *writing = Some(fresh);
            reading = RwLockWriteGuard::downgrade(writing);
        }
        let held = reading.as_ref().expect("it was put there under this lock");
        let (first, second) =
            held.part().zip(held.part()).expect("they were loaded under this lock");
        let result = body(&held.space, first, second);
        // A read may fill caches of a part's own, so it is measured after each.
        self.make_room(space.id, held.bytes());
        result
    }

    /// Brings what is held of the space up to date, so that what is erased leaves memory too.
    pub(crate) fn follow(&self, store: &Store, space: &SpaceRow) -> Result<()> {
        let shared = self.spaces.lock().unpoisoned().get(space.id);
        let Some(shared) = shared else { return Ok(()) };
        if shared.read().unpoisoned().as_ref().is_none_or(|held| held.is_as_new_as(space)) {
            return Ok(());
        }
        let mut held = shared.write().unpoisoned();
        let behind = held.take();
        *held = store.without_budget().read(|tx| {
            tx.space(space.id)?.map(|space| CachedSpace::catch_up(tx, space, behind)).transpose()
        })?;
        self.make_room(space.id, held.as_ref().map_or(0, CachedSpace::bytes));
        Ok(())
    }

    /// For spaces that have been deleted.
    pub(crate) fn drop_unless(&self, exists: impl Fn(&SpaceId) -> bool) {
        self.spaces.lock().unpoisoned().retain(exists);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.spaces.lock().unpoisoned().bytes()
    }

    /// Whether the part is loaded, though it may be behind.
    pub(crate) fn holds<P: Cached>(&self, space: SpaceId) -> bool {
        let shared = self.spaces.lock().unpoisoned().get(space);
        shared.is_some_and(|held| {
            held.read().unpoisoned().as_ref().is_some_and(|held| held.part::<P>().is_some())
        })
    }

    fn make_room(&self, space: SpaceId, bytes: usize) {
        let evicted = self.spaces.lock().unpoisoned().resize(space, bytes);
        // Outside the lock, since freeing a large index takes a while.
        drop(evicted);
    }
}
