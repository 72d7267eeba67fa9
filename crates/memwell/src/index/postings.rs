//! Which memories hold each term, and how many terms each one brings up anew.

use std::ops::Range;

use foldhash::HashMap;

use super::posting_list::{Posting, PostingList};
use super::{grow_to_hold, list_bytes, table_bytes};
use crate::text::TermId;
use crate::types::{Slot, segment_of, slots_in_segment};

/// A term counts as new again after this many slots without it, so that a space's first days
/// don't stay ahead for good.
const FRESH_AFTER: Slot = 500;

/// A term's place in one index. It is half the size of its id.
type TermNumber = u32;

#[derive(Default)]
pub(super) struct Postings {
    numbers: HashMap<TermId, TermNumber>,
    terms: Vec<Term>,
    /// Those of terms that no memory holds any more.
    free_numbers: Vec<TermNumber>,
    /// What the lists of postings take together.
    list_bytes: usize,
    /// The terms that each segment holds. A removal looks through these, and not through all terms.
    terms_by_segment: Vec<Vec<TermNumber>>,
    /// By slot.
    new_terms: Vec<u32>,
}

#[derive(Default)]
struct Term {
    id: TermId,
    list: PostingList,
    memories: usize,
}

impl Term {
    #[inline]
    fn is_in_segment(&self, segment: u32) -> bool {
        let slots = slots_in_segment(segment);
        // While an index loads, the whole list lies before the segment, which spares the search.
        self.list.last_slot() >= Some(slots.start) && self.list.slots_in(slots).next().is_some()
    }
}

impl Postings {
    fn find(&self, id: TermId) -> Option<&Term> {
        self.numbers.get(&id).map(|&number| &self.terms[number as usize])
    }

    pub(super) fn of(&self, term: TermId) -> Vec<Posting> {
        self.find(term).map_or_else(Vec::new, |term| term.list.postings())
    }

    /// How many memories hold the term.
    pub(super) fn frequency(&self, term: TermId) -> usize {
        self.find(term).map_or(0, |term| term.memories)
    }

    #[inline]
    pub(super) fn new_terms(&self, slot: Slot) -> u32 {
        self.new_terms.get(slot as usize).copied().unwrap_or(0)
    }

    /// `postings` ascend by slot.
    pub(super) fn add(&mut self, id: TermId, postings: &[Posting]) {
        let Some((first, last)) = postings.first().zip(postings.last()) else { return };
        let next_number = || self.free_numbers.pop().unwrap_or(self.terms.len() as TermNumber);
        let number = *self.numbers.entry(id).or_insert_with(next_number);
        let term = grow_to_hold(&mut self.terms, number);
        term.id = id;
        for added in postings.chunk_by(|a, b| segment_of(a.slot) == segment_of(b.slot)) {
            let segment = segment_of(added[0].slot);
            if !term.is_in_segment(segment) {
                let held = grow_to_hold(&mut self.terms_by_segment, segment);
                // By an eighth, since there are many of these lists, and long ones.
                held.reserve_exact(if held.len() == held.capacity() {
                    held.len() / 8 + 4
                } else {
                    0
                });
                held.push(number);
            }
        }
        let latest = term.list.last_slot();
        if latest >= Some(first.slot) {
            return self.rewrite(number, first.slot..last.slot + 1, |stretch| {
                stretch.extend(postings);
                stretch.sort_by_key(|posting| posting.slot);
            });
        }
        for slot in brought_up_anew(latest, postings) {
            *grow_to_hold(&mut self.new_terms, slot) += 1;
        }
        term.memories += count_memories(postings);
        self.list_bytes += term.list.append(postings);
    }

    /// `slots` ascend.
    pub(super) fn remove(&mut self, slots: &[Slot]) {
        let is_removed = |slot: Slot| slots.binary_search(&slot).is_ok();
        // For each term that loses postings, the slots that those lie in.
        let mut losses = HashMap::<TermNumber, Range<Slot>>::default();
        for removed in slots.chunk_by(|&a, &b| segment_of(a) == segment_of(b)) {
            let segment = segment_of(removed[0]);
            let extent = removed[0]..removed[removed.len() - 1] + 1;
            grow_to_hold(&mut self.terms_by_segment, segment).retain(|&number| {
                let list = &self.terms[number as usize].list;
                if !list.slots_in(extent.clone()).any(is_removed) {
                    return true;
                }
                losses.entry(number).or_insert(extent.clone()).end = extent.end;
                !list.slots_in(slots_in_segment(segment)).all(is_removed)
            });
        }
        for (number, extent) in losses {
            self.rewrite(number, extent, |stretch| stretch.retain(|it| !is_removed(it.slot)));
        }
    }

    /// Has `change` edit a term's postings within `slots`, and keeps the counts in step.
    fn rewrite(
        &mut self,
        number: TermNumber,
        slots: Range<Slot>,
        change: impl FnOnce(&mut Vec<Posting>),
    ) {
        let Term { id, list, memories } = &mut self.terms[number as usize];
        self.list_bytes -= list.bytes();
        // The posting after them may become the one that brings the term up anew, or cease to.
        list.rewrite(slots, |before, stretch| {
            for slot in brought_up_anew(before, stretch) {
                self.new_terms[slot as usize] -= 1;
            }
            *memories -= count_memories(stretch);
            change(stretch);
            *memories += count_memories(stretch);
            for slot in brought_up_anew(before, stretch) {
                *grow_to_hold(&mut self.new_terms, slot) += 1;
            }
        });
        if *memories == 0 {
            *list = PostingList::default();
            self.numbers.remove(id);
            self.free_numbers.push(number);
        } else {
            self.list_bytes += list.bytes();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes(&self.numbers)
            + list_bytes(&self.terms)
            + list_bytes(&self.free_numbers)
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
            // In so many passages, that three memories fill a block.
            let in_passages = |(&slot, _)| {
                (0..30).map(move |passage| Posting { slot, passage, count: 1, persons: 0 })
            };
            postings.add(term, &Vec::from_iter(holders.flat_map(in_passages)));
        }
    }

    fn contents(postings: &Postings) -> String {
        let lists = Vec::from_iter((0..TERMS).map(|it| (postings.of(it), postings.frequency(it))));
        let new_terms = Vec::from_iter((0..20).map(|place| postings.new_terms(place * GAP)));
        let mut filed = Vec::new();
        for (segment, terms) in postings.terms_by_segment.iter().enumerate() {
            filed.extend(terms.iter().map(|&it| (segment, postings.terms[it as usize].id)));
        }
        filed.sort_unstable();
        format!(
            "{lists:?} {new_terms:?} {filed:?} {:?}",
            BTreeSet::from_iter(postings.numbers.keys())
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
