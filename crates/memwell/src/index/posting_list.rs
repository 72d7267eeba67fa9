//! One term's postings, in two or three bytes each.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::list_bytes;
use crate::types::Slot;

/// A block is closed at this size. An edit reads and writes whole blocks.
const BLOCK_BYTES: usize = 240;
/// The most that a posting takes, so that a block seldom outgrows its allocation.
const POSTING_BYTES: usize = 12;

/// A term's occurrences in one passage.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Posting {
    pub(super) slot: Slot,
    pub(super) passage: u16,
    pub(super) count: u8,
    /// The grammatical persons of the sentences that it stands in, in two bits.
    pub(super) persons: u8,
}

#[derive(Default)]
pub(super) struct PostingList {
    /// By slot. A memory's postings are all in one block.
    blocks: Vec<Block>,
}

/// Each posting is a varint of its distance from the one before, its persons and a flag. The flag
/// says that its passage and count follow, since they aren't 0 and 1.
struct Block {
    first: Slot,
    last: Slot,
    bytes: Vec<u8>,
}

impl Block {
    fn push(&mut self, posting: &Posting) {
        let Posting { slot, passage, count, persons } = *posting;
        let is_unusual = (passage, count) != (0, 1);
        let head =
            u64::from(slot - self.last) << 3 | u64::from(persons << 1 | u8::from(is_unusual));
        write_varint(&mut self.bytes, head);
        if is_unusual {
            write_varint(&mut self.bytes, u64::from(passage) << 8 | u64::from(count));
        }
        self.last = slot;
    }

    #[inline]
    fn postings(&self) -> impl Iterator<Item = Posting> {
        let (mut rest, mut slot) = (&self.bytes[..], self.first);
        std::iter::from_fn(move || {
            let head = read_varint(&mut rest)?;
            let detail = if head & 1 == 1 { read_varint(&mut rest)? } else { 1 };
            slot += (head >> 3) as Slot;
            let persons = (head >> 1 & 3) as u8;
            Some(Posting { slot, passage: (detail >> 8) as u16, count: detail as u8, persons })
        })
    }
}

impl PostingList {
    pub(super) fn last_slot(&self) -> Option<Slot> {
        self.blocks.last().map(|block| block.last)
    }

    pub(super) fn postings(&self) -> Vec<Posting> {
        read(&self.blocks)
    }

    /// The slots among `slots` that have postings, once for each.
    pub(super) fn slots_in(&self, slots: Range<Slot>) -> impl Iterator<Item = Slot> {
        let postings = self.blocks[self.blocks_of(&slots)].iter().flat_map(Block::postings);
        postings.map(|posting| posting.slot).filter(move |slot| slots.contains(slot))
    }

    fn blocks_of(&self, slots: &Range<Slot>) -> Range<usize> {
        let start = self.blocks.partition_point(|block| block.last < slots.start);
        start..self.blocks.partition_point(|block| block.first < slots.end).max(start)
    }

    /// `postings` ascend, and come after those that it has. Returns by how many bytes it has grown.
    pub(super) fn append(&mut self, postings: &[Posting]) -> usize {
        let open = self.blocks.len().saturating_sub(1);
        let before = self.bytes_from(open);
        write(&mut self.blocks, postings);
        self.bytes_from(open) - before
    }

    /// Has `change` edit a stretch that holds the postings within `slots`, and the next one. It also
    /// gets the slot of the posting before that stretch.
    pub(super) fn rewrite(
        &mut self,
        slots: Range<Slot>,
        change: impl FnOnce(Option<Slot>, &mut Vec<Posting>),
    ) {
        let Range { start, end } = self.blocks_of(&slots);
        let end = self.blocks.len().min(end + 1);
        let mut stretch = read(&self.blocks[start..end]);
        change(self.blocks[..start].last().map(|block| block.last), &mut stretch);
        let mut blocks = Vec::new();
        write(&mut blocks, &stretch);
        self.blocks.splice(start..end, blocks);
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes_from(0)
    }

    fn bytes_from(&self, first: usize) -> usize {
        let blocks = self.blocks[first..].iter().map(|block| list_bytes(&block.bytes));
        list_bytes(&self.blocks) + blocks.sum::<usize>()
    }
}

fn read(blocks: &[Block]) -> Vec<Posting> {
    let mut postings = Vec::with_capacity(blocks.iter().map(|block| block.bytes.len()).sum());
    blocks.iter().for_each(|block| postings.extend(block.postings()));
    postings
}

fn write(blocks: &mut Vec<Block>, postings: &[Posting]) {
    for posting in postings {
        let Posting { slot, .. } = *posting;
        match blocks.last_mut() {
            Some(open) if open.bytes.len() < BLOCK_BYTES || open.last == slot => open.push(posting),
            full => {
                // Most terms are rare, and never fill their first block.
                let room = if full.is_some() { BLOCK_BYTES + POSTING_BYTES } else { 0 };
                let mut block = Block { first: slot, last: slot, bytes: Vec::with_capacity(room) };
                block.push(posting);
                blocks.reserve_exact(usize::from(blocks.is_empty()));
                blocks.push(block);
            }
        }
    }
}

#[inline]
fn write_varint(bytes: &mut Vec<u8>, value: u64) {
    let mut buffer = [0; 10];
    bytes.extend_from_slice(postcard::to_slice(&value, &mut buffer).expect("ten bytes hold any"));
}

#[inline]
fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_list_gives_back_what_it_was_given_less_what_was_cut(
            steps in prop::collection::vec((0..3_000_000_u32, 0..20_u32, any::<(u16, u8, bool)>(), 0..4_u8), 1..400),
            cut in (0..400_usize, 0..200_usize),
        ) {
            let mut slot = 0;
            let posting = |(gap, shift, (passage, count, is_usual), persons)| {
                slot += gap >> (shift + 2);
                let (passage, count) = if is_usual { (0, 1) } else { (passage, count) };
                Posting { slot, passage, count, persons }
            };
            let mut postings: Vec<_> = steps.into_iter().map(posting).collect();
            let mut list = PostingList::default();
            let bytes: usize = postings.chunks(7).map(|chunk| list.append(chunk)).sum();
            prop_assert_eq!((list.postings(), list.bytes()), (postings.clone(), bytes));

            let slot_at = |place: usize| postings[place.min(postings.len() - 1)].slot;
            let gone = slot_at(cut.0)..slot_at(cut.0 + cut.1);
            let stays = |posting: &Posting| !gone.contains(&posting.slot);
            let slots = postings.iter().filter(|it| !stays(it)).map(|it| it.slot);
            prop_assert!(list.slots_in(gone.clone()).eq(slots));
            list.rewrite(gone.clone(), |_, stretch| stretch.retain(stays));
            postings.retain(stays);
            prop_assert_eq!(list.postings(), postings);
        }
    }
}
