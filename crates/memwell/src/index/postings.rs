//! Which memories hold each term, and how many terms each one brings up anew.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{grow_to_hold, list_bytes, table_bytes};
use crate::text::TermId;
use crate::types::Slot;

/// A term counts as new again after this many slots without it, so that a space's first days
/// don't stay ahead for good.
const FRESH_AFTER: Slot = 500;

/// A term's occurrences in one passage.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Posting {
    pub(super) slot: Slot,
    pub(super) passage: u16,
    pub(super) count: u8,
    /// The grammatical persons of the sentences that it stands in.
    pub(super) persons: u8,
}

#[derive(Default)]
pub(super) struct Postings {
    lists: HashMap<TermId, List>,
    /// What the lists of postings take together.
    list_bytes: usize,
    /// By slot.
    new_terms: Vec<u16>,
    needs_recount: bool,
}

#[derive(Default)]
struct List {
    /// By slot.
    postings: Vec<Posting>,
    memories: usize,
}

impl Postings {
    /// A term's postings, and how many memories they are of.
    pub(super) fn of(&self, term: TermId) -> (&[Posting], usize) {
        self.lists.get(&term).map_or((&[], 0), |list| (&list.postings, list.memories))
    }

    pub(super) fn new_terms(&self, slot: Slot) -> u16 {
        self.new_terms.get(slot as usize).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, term: TermId, postings: &[Posting]) {
        let List { postings: list, memories } = self.lists.entry(term).or_default();
        let latest = list.last().map(|posting| posting.slot);
        *memories += count_memories(postings);
        self.list_bytes -= list_bytes(list);
        list.extend(postings);
        self.list_bytes += list_bytes(list);
        if postings.first().is_some_and(|first| latest < Some(first.slot)) {
            count_new(&mut self.new_terms, latest, postings);
        } else {
            list.sort_by_key(|posting| posting.slot);
            self.needs_recount = true;
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        self.lists.retain(|_, list| {
            list.postings.retain(|posting| keep(posting.slot));
            list.memories = count_memories(&list.postings);
            list.memories > 0
        });
        self.list_bytes = self.lists.values().map(|list| list_bytes(&list.postings)).sum();
        self.needs_recount = true;
    }

    pub(super) fn settle(&mut self) {
        if std::mem::take(&mut self.needs_recount) {
            self.new_terms.fill(0);
            self.lists
                .values()
                .for_each(|list| count_new(&mut self.new_terms, None, &list.postings));
        }
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes(&self.lists) + self.list_bytes + list_bytes(&self.new_terms)
    }
}

fn count_memories(postings: &[Posting]) -> usize {
    postings.chunk_by(|a, b| a.slot == b.slot).count()
}

fn count_new(counts: &mut Vec<u16>, mut latest: Option<Slot>, postings: &[Posting]) {
    for &Posting { slot, .. } in postings {
        if latest.replace(slot).is_none_or(|latest| slot - latest > FRESH_AFTER) {
            let count = grow_to_hold(counts, slot);
            *count = count.saturating_add(1);
        }
    }
}
