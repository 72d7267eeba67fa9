//! Which memories were said on each day, and which speak of a time.

use std::collections::BTreeMap;

use super::Traits;
use crate::text::{Day, Period};
use crate::types::Slot;

/// A tree's node, which has room for eleven days.
const NODE_BYTES: usize = 400;
/// A day's share of a node, and its list at its smallest.
const DAY_BYTES: usize = 96;

/// Each list of slots ascends.
#[derive(Default)]
pub(crate) struct Calendar {
    said: BTreeMap<Day, Vec<Slot>>,
    /// By a period's first and last day. Many memories share one, such as last week.
    mentioned: BTreeMap<(Day, Day), Vec<Slot>>,
}

impl Calendar {
    pub(super) fn add(&mut self, slot: Slot, traits: &Traits) {
        insert(&mut self.said, traits.day, slot);
        for period in &traits.periods {
            insert(&mut self.mentioned, (period.first, period.last), slot);
        }
    }

    pub(super) fn remove(&mut self, slot: Slot, traits: &Traits) {
        remove(&mut self.said, traits.day, slot);
        for period in &traits.periods {
            remove(&mut self.mentioned, (period.first, period.last), slot);
        }
    }

    /// An estimate of the memory that it takes for so many memories.
    pub(super) fn bytes(&self, memories: usize) -> usize {
        let tree_bytes = |days: usize| days.min(1) * NODE_BYTES + days * DAY_BYTES;
        tree_bytes(self.said.len())
            + tree_bytes(self.mentioned.len())
            + 2 * memories * size_of::<Slot>()
    }

    /// From the day of the first memory to that of the last.
    pub(crate) fn extent(&self) -> Period {
        let mut days = self.said.keys().copied();
        let first = days.next().unwrap_or(0);
        Period { first, last: days.next_back().unwrap_or(first) }
    }

    pub(crate) fn said(&self) -> impl Iterator<Item = (Day, &[Slot])> {
        self.said.iter().map(|(&day, slots)| (day, &slots[..]))
    }

    pub(crate) fn mentioned(&self) -> impl Iterator<Item = (Period, &[Slot])> {
        self.mentioned.iter().map(|(&(first, last), slots)| (Period { first, last }, &slots[..]))
    }
}

fn insert<K: Ord>(lists: &mut BTreeMap<K, Vec<Slot>>, key: K, slot: Slot) {
    let slots = lists.entry(key).or_default();
    slots.insert(slots.partition_point(|&other| other < slot), slot);
}

fn remove<K: Ord>(lists: &mut BTreeMap<K, Vec<Slot>>, key: K, slot: Slot) {
    let Some(slots) = lists.get_mut(&key) else { return };
    if let Ok(place) = slots.binary_search(&slot) {
        slots.remove(place);
    }
    if slots.is_empty() {
        lists.remove(&key);
    }
}
