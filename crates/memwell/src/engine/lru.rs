//! Which spaces are held, and which goes first when they don't all fit.

use std::collections::{BTreeMap, HashMap};

use crate::types::SpaceId;

/// A value for each space. No operation goes through all of them, apart from `retain`.
#[derive(Default)]
pub(super) struct Lru<T> {
    capacity_bytes: usize,
    total_bytes: usize,
    by_space: HashMap<SpaceId, Entry<T>>,
    /// By the number of their last use, so the least recently used comes first.
    by_use: BTreeMap<u64, SpaceId>,
    uses: u64,
}

#[derive(Default)]
struct Entry<T> {
    value: T,
    last_use: u64,
    bytes: usize,
}

impl<T: Clone + Default> Lru<T> {
    pub(super) fn new(capacity_bytes: usize) -> Self {
        Self { capacity_bytes, ..Self::default() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.total_bytes
    }

    /// Counts as no use.
    pub(super) fn get(&self, space: SpaceId) -> Option<T> {
        self.by_space.get(&space).map(|entry| entry.value.clone())
    }

    /// The space's value, which is made if there is none.
    pub(super) fn touch(&mut self, space: SpaceId) -> T {
        self.uses += 1;
        let entry = self.by_space.entry(space).or_default();
        self.by_use.remove(&entry.last_use);
        entry.last_use = self.uses;
        self.by_use.insert(entry.last_use, space);
        entry.value.clone()
    }

    /// Notes one value's size, and takes out the least recently used of the others until all fit.
    pub(super) fn resize(&mut self, space: SpaceId, bytes: usize) -> Vec<T> {
        let mut evicted = Vec::new();
        let Some(entry) = self.by_space.get_mut(&space) else { return evicted };
        self.total_bytes = self.total_bytes - entry.bytes + bytes;
        entry.bytes = bytes;
        while self.total_bytes > self.capacity_bytes
            && let Some(&oldest) = self.by_use.values().find(|&&other| other != space)
        {
            evicted.extend(self.remove(oldest));
        }
        evicted
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&SpaceId) -> bool) {
        let gone: Vec<_> = self.by_space.keys().copied().filter(|space| !keep(space)).collect();
        for space in gone {
            self.remove(space);
        }
    }

    fn remove(&mut self, space: SpaceId) -> Option<T> {
        let entry = self.by_space.remove(&space)?;
        self.by_use.remove(&entry.last_use);
        self.total_bytes -= entry.bytes;
        Some(entry.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_index_goes_first_and_the_one_in_use_stays() {
        let mut lru = Lru::<()>::new(100);
        let mut use_index = |id, bytes| {
            lru.touch(SpaceId(id));
            lru.resize(SpaceId(id), bytes);
            ([1, 2, 3].map(|id| lru.get(SpaceId(id)).is_some()), lru.bytes())
        };
        use_index(1, 40);
        use_index(2, 40);
        assert_eq!(use_index(1, 40), ([true, true, false], 80));
        assert_eq!(use_index(3, 40), ([true, false, true], 80));
        assert_eq!(use_index(2, 500), ([false, true, false], 500));
    }
}
