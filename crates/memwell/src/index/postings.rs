//! Which memories hold each term, and how many terms each one brings up anew.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{grow_to_hold, list_bytes, table_bytes};
use crate::text::TermId;
use crate::types::{Slot, segment_of, slots_in_segment};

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
    lists: HashMap<TermId, PostingList>,
    /// What the lists of postings take together.
    list_bytes: usize,
    /// The terms that each segment holds. A removal looks through these, and not through all terms.
    terms_by_segment: Vec<Vec<TermId>>,
    /// By slot.
    new_terms: Vec<u32>,
}

#[derive(Default)]
struct PostingList {
    /// By slot.
    postings: Vec<Posting>,
    memories: usize,
}

impl PostingList {
    fn places_of(&self, slots: Range<Slot>) -> Range<usize> {
        let place_of = |slot| self.postings.partition_point(|posting| posting.slot < slot);
        place_of(slots.start)..place_of(slots.end)
    }

    #[inline]
    fn in_segment(&self, segment: u32) -> &[Posting] {
        let slots = slots_in_segment(segment);
        // While an index loads, the whole list lies before the segment, which spares the search.
        match self.postings.last() {
            Some(last) if last.slot >= slots.start => &self.postings[self.places_of(slots)],
            _ => &[],
        }
    }
}

impl Postings {
    /// A term's postings, and how many memories they are of.
    pub(super) fn of(&self, term: TermId) -> (&[Posting], usize) {
        self.lists.get(&term).map_or((&[], 0), |list| (&list.postings, list.memories))
    }

    #[inline]
    pub(super) fn new_terms(&self, slot: Slot) -> u32 {
        self.new_terms.get(slot as usize).copied().unwrap_or(0)
    }

    /// `postings` ascend by slot.
    pub(super) fn add(&mut self, term: TermId, postings: &[Posting]) {
        let Some((first, last)) = postings.first().zip(postings.last()) else { return };
        let list = self.lists.entry(term).or_default();
        for added in postings.chunk_by(|a, b| segment_of(a.slot) == segment_of(b.slot)) {
            let segment = segment_of(added[0].slot);
            if list.in_segment(segment).is_empty() {
                grow_to_hold(&mut self.terms_by_segment, segment).push(term);
            }
        }
        let latest = list.postings.last().map(|posting| posting.slot);
        if latest >= Some(first.slot) {
            return self.rewrite(term, first.slot..last.slot + 1, |stretch| {
                stretch.extend(postings);
                stretch.sort_by_key(|posting| posting.slot);
            });
        }
        for slot in brought_up_anew(latest, postings) {
            *grow_to_hold(&mut self.new_terms, slot) += 1;
        }
        list.memories += count_memories(postings);
        self.list_bytes -= list_bytes(&list.postings);
        list.postings.extend(postings);
        self.list_bytes += list_bytes(&list.postings);
    }

    /// `slots` ascend.
    pub(super) fn remove(&mut self, slots: &[Slot]) {
        let stays = |posting: &Posting| slots.binary_search(&posting.slot).is_err();
        // For each term that loses postings, the slots that those lie in.
        let mut losses = HashMap::<TermId, Range<Slot>>::default();
        for removed in slots.chunk_by(|&a, &b| segment_of(a) == segment_of(b)) {
            let segment = segment_of(removed[0]);
            let extent = removed[0]..removed[removed.len() - 1] + 1;
            grow_to_hold(&mut self.terms_by_segment, segment).retain(|term| {
                let postings = self.lists[term].in_segment(segment);
                if !postings.iter().all(stays) {
                    losses.entry(*term).or_insert(extent.clone()).end = extent.end;
                }
                postings.iter().any(stays)
            });
        }
        for (term, extent) in losses {
            self.rewrite(term, extent, |stretch| stretch.retain(stays));
        }
    }

    /// Has `change` edit a term's postings within `slots`, and keeps the counts in step.
    fn rewrite(
        &mut self,
        term: TermId,
        slots: Range<Slot>,
        change: impl FnOnce(&mut Vec<Posting>),
    ) {
        let list = self.lists.entry(term).or_default();
        let Range { start, end } = list.places_of(slots);
        // The posting after the stretch may become the one that brings the term up anew, or cease to.
        let end = list.postings.len().min(end + 1);
        let before = list.postings[..start].last().map(|posting| posting.slot);
        let mut stretch = list.postings[start..end].to_vec();

        for slot in brought_up_anew(before, &stretch) {
            self.new_terms[slot as usize] -= 1;
        }
        list.memories -= count_memories(&stretch);
        change(&mut stretch);
        list.memories += count_memories(&stretch);
        for slot in brought_up_anew(before, &stretch) {
            *grow_to_hold(&mut self.new_terms, slot) += 1;
        }

        self.list_bytes -= list_bytes(&list.postings);
        list.postings.splice(start..end, stretch);
        if list.postings.is_empty() {
            self.lists.remove(&term);
        } else {
            self.list_bytes += list_bytes(&list.postings);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes(&self.lists)
            + self.list_bytes
            + list_bytes(&self.terms_by_segment)
            + self.terms_by_segment.iter().map(list_bytes).sum::<usize>()
            + list_bytes(&self.new_terms)
    }
}

#[inline]
fn count_memories(postings: &[Posting]) -> usize {
    postings.chunk_by(|a, b| a.slot == b.slot).count()
}

/// The slots at which a term is new. `latest` is the slot of its last posting before these.
fn brought_up_anew(mut latest: Option<Slot>, postings: &[Posting]) -> impl Iterator<Item = Slot> {
    let slots = postings.iter().map(|posting| posting.slot);
    slots.filter(move |&slot| latest.replace(slot).is_none_or(|before| slot - before > FRESH_AFTER))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;

    use super::*;

    const TERMS: TermId = 6;
    /// Slots lie this far apart, so that they fall into several segments and terms turn new again.
    const GAP: Slot = 170;

    /// Each memory's terms are the bits of a number.
    fn add(postings: &mut Postings, memories: &BTreeMap<Slot, u8>) {
        for term in 0..TERMS {
            let holders = memories.iter().filter(|(_, terms)| *terms >> term & 1 == 1);
            let in_two_passages =
                |(&slot, _)| [0, 1].map(|passage| Posting { slot, passage, count: 1, persons: 0 });
            postings.add(term, &Vec::from_iter(holders.flat_map(in_two_passages)));
        }
    }

    fn contents(postings: &Postings) -> String {
        let lists = Vec::from_iter((0..TERMS).map(|term| postings.of(term)));
        let new_terms = Vec::from_iter((0..20).map(|place| postings.new_terms(place * GAP)));
        let mut filed = Vec::new();
        for (segment, terms) in postings.terms_by_segment.iter().enumerate() {
            filed.extend(terms.iter().map(|term| (segment, term)));
        }
        filed.sort_unstable();
        format!(
            "{lists:?} {new_terms:?} {filed:?} {:?}",
            BTreeSet::from_iter(postings.lists.keys())
        )
    }

    proptest! {
        #[test]
        fn replacing_memories_gives_what_loading_them_would(
            steps in prop::collection::vec(
                prop::collection::btree_map((0..20_u32).prop_map(|place| place * GAP), any::<u8>(), 1..6),
                1..20,
            ),
        ) {
            let mut edited = Postings::default();
            let mut memories = BTreeMap::new();
            for step in steps {
                edited.remove(&Vec::from_iter(step.keys().copied()));
                add(&mut edited, &step);
                memories.extend(step);
                let mut loaded = Postings::default();
                add(&mut loaded, &memories);
                prop_assert_eq!(contents(&edited), contents(&loaded));
            }
        }
    }
}
