//! Which memories were said on each day, and which speak of a time.

use std::collections::BTreeMap;

use super::Traits;
use crate::text::{Day, Period};
use crate::types::Slot;

/// A tree's node, which has room for eleven days.
const NODE_BYTES: usize = 400;
/// A day's share of a node, and its list at its smallest.
const DAY_BYTES: usize = 96;

#[derive(Default)]
pub(crate) struct Calendar {
    said: BTreeMap<Day, Vec<Slot>>,
    /// By a period's first and last day. Many memories share one, such as last week.
    told: BTreeMap<(Day, Day), Vec<Slot>>,
}

impl Calendar {
    pub(super) fn add(&mut self, slot: Slot, traits: &Traits) {
        self.said.entry(traits.day).or_default().push(slot);
        for period in &traits.periods {
            self.told.entry((period.first, period.last)).or_default().push(slot);
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let has_any_left = |slots: &mut Vec<Slot>| {
            slots.retain(|&slot| keep(slot));
            !slots.is_empty()
        };
        self.said.retain(|_, slots| has_any_left(slots));
        self.told.retain(|_, slots| has_any_left(slots));
    }

    /// An estimate of the memory that it takes for so many memories.
    pub(super) fn bytes(&self, memories: usize) -> usize {
        let tree_bytes = |days: usize| days.min(1) * NODE_BYTES + days * DAY_BYTES;
        tree_bytes(self.said.len()) + tree_bytes(self.told.len()) + 2 * memories * size_of::<Slot>()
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

    pub(crate) fn told(&self) -> impl Iterator<Item = (Period, &[Slot])> {
        self.told.iter().map(|(&(first, last), slots)| (Period { first, last }, &slots[..]))
    }
}
