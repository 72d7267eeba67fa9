//! The token vectors that recent reranks have needed. The rest stay in the database.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::Result;
use crate::panics::Unpoisoned;
use crate::store::{SpaceRow, Store};
use crate::types::Slot;

/// Some 4,000 messages of ordinary length.
const CAPACITY_BYTES: usize = 4 << 20;
/// An entry's place in the table, and the header of its allocation.
const ENTRY_BYTES: usize = 80;

type Signs = HashMap<Slot, Arc<[u8]>>;

#[derive(Default)]
pub(crate) struct TokenCache {
    held: Mutex<(Signs, usize)>,
}

impl TokenCache {
    /// The token vectors of those of `slots` that have any.
    pub(crate) fn get(&self, store: &Store, space: &SpaceRow, slots: &[Slot]) -> Result<Signs> {
        let mut found: Signs = {
            let (held, _) = &*self.held.lock().unpoisoned();
            slots.iter().filter_map(|slot| Some((*slot, Arc::clone(held.get(slot)?)))).collect()
        };
        let missing: Vec<_> = slots.iter().copied().filter(|s| !found.contains_key(s)).collect();
        if missing.is_empty() {
            return Ok(found);
        }
        let fetched = store.read(|tx| tx.token_vectors(space, &missing))?;
        let (held, bytes) = &mut *self.held.lock().unpoisoned();
        for (slot, signs) in fetched {
            if *bytes > CAPACITY_BYTES {
                (*held, *bytes) = Default::default();
            }
            *bytes += signs.len() + ENTRY_BYTES;
            let signs = Arc::from(signs);
            held.insert(slot, Arc::clone(&signs));
            found.insert(slot, signs);
        }
        Ok(found)
    }

    pub(super) fn remove(&mut self, slots: &[Slot]) {
        let (held, _) = self.held.get_mut().unpoisoned();
        slots.iter().for_each(|slot| _ = held.remove(slot));
    }

    pub(super) fn bytes(&self) -> usize {
        let (_, bytes) = &*self.held.lock().unpoisoned();
        *bytes
    }
}
