//! BM25 of passages, windows and sessions, all from one list of postings.
//!
//! The work goes by how many memories hold a term, and not by how many there are: each of those
//! gets a rough score, and the exact ones are worked out for whichever are asked about.

use super::outline::Outline;
use super::posting_list::Posting;
use super::{Index, IndexEntry, TopK, WINDOW, window};
use crate::text::{FIRST_PERSON, SECOND_PERSON, TermId};
use crate::types::Slot;

const K1: f32 = 1.2;
/// Low, since a long message is usually one that says more.
const B: f32 = 0.3;
/// In how many windows a memory's term stands. Less than their width, since a topic takes turns.
const WINDOWS_REACHED: i32 = 4;

/// One bit for each of a query's terms.
pub(crate) type TermSet = u64;
pub(crate) const MAX_TERMS: usize = TermSet::BITS as usize;

pub(crate) struct KeywordScores<'a> {
    index: &'a Index,
    terms: Vec<Weighted>,
    /// For each 64 slots, which of them hold a term, and how many before them do.
    holders: Vec<(u64, u32)>,
    /// The memories that hold a term, by slot.
    matches: Vec<Match>,
    /// Each session's score, by label.
    sessions: Vec<f32>,
    mean_passage: f32,
    mean_window: f32,
}

struct Weighted {
    postings: Vec<Posting>,
    rarity: f32,
    window_rarity: f32,
}

#[derive(Clone, Copy)]
struct Match {
    slot: Slot,
    /// As if each term's best passage were the same one.
    rough: f32,
    outline: Outline,
    held: TermSet,
}

impl Index {
    /// How many memories hold the term.
    pub(crate) fn frequency(&self, term: TermId) -> usize {
        self.postings.frequency(term)
    }

    /// The weight of a term that so many memories hold.
    #[inline]
    pub(crate) fn rarity(&self, frequency: usize) -> f32 {
        idf(frequency as f32, self.len())
    }

    /// Scores up to `MAX_TERMS` terms, each with a weight.
    pub(crate) fn score(&self, terms: impl Iterator<Item = (TermId, f32)>) -> KeywordScores<'_> {
        let all = self.len().max(1) as f32;
        let length = self.totals.length.max(1) as f32;
        let mut scores = KeywordScores {
            index: self,
            terms: Vec::new(),
            holders: vec![(0, 0); self.entries.len().div_ceil(64)],
            matches: Vec::new(),
            sessions: vec![0.0; self.session_lengths.len()],
            mean_passage: length / self.totals.passages.max(1) as f32,
            mean_window: length / all * (2 * WINDOW + 1) as f32,
        };
        let mut weights = Vec::new();
        for (term, weight) in terms.take(MAX_TERMS) {
            let (postings, frequency) = (self.postings.of(term), self.frequency(term));
            let windows = all * (1.0 - (1.0 - frequency as f32 / all).powi(WINDOWS_REACHED));
            let [rarity, window_rarity] =
                [frequency as f32, windows].map(|n| weight * idf(n, self.len()));
            postings
                .iter()
                .for_each(|it| scores.holders[it.slot as usize / 64].0 |= 1 << (it.slot % 64));
            scores.terms.push(Weighted { postings, rarity, window_rarity });
            weights.push(weight);
        }
        let mut count = 0;
        for (bits, before) in &mut scores.holders {
            *before = count;
            count += bits.count_ones();
        }
        // In so short a loop, the processor waits for many outlines at once.
        scores.matches.reserve_exact(count as usize);
        for (word, &(held, _)) in scores.holders.iter().enumerate() {
            for slot in bits(held).map(|bit| 64 * word + bit) {
                let outline = self.outlines[slot];
                scores.matches.push(Match { slot: slot as Slot, rough: 0.0, outline, held: 0 });
            }
        }
        let mut tally = Tally { counts: vec![0; scores.sessions.len()], touched: Vec::new() };
        for (bit, weight) in weights.into_iter().enumerate() {
            scores.add_term(bit, weight, &mut tally);
        }
        scores
    }
}

impl KeywordScores<'_> {
    fn add_term(&mut self, bit: usize, weight: f32, sessions: &mut Tally) {
        let index = self.index;
        let Weighted { ref postings, rarity, .. } = self.terms[bit];
        for postings in postings.chunk_by(|a, b| a.slot == b.slot) {
            let Some(place) = self.place_of(postings[0].slot) else { continue };
            let found = &mut self.matches[place];
            let counts = || postings.iter().map(|posting| u32::from(posting.count));
            let length = f32::from(found.outline.passage_length) / self.mean_passage;
            found.held |= 1 << bit;
            found.rough += rarity * saturate(counts().max().unwrap_or(0), length);
            if let Some(session) = found.outline.session() {
                sessions.add(session, counts().sum());
            }
        }
        let count = index.totals.sessions;
        let length = index.totals.session_length.max(1);
        let rarity = weight * idf(sessions.touched.len() as f32, count);
        let mean = length as f32 / count.max(1) as f32;
        sessions.drain(|session, count| {
            let length = index.session_lengths[session] as f32;
            self.sessions[session] += rarity * saturate(count, length / mean);
        });
    }

    #[inline]
    fn place_of(&self, slot: Slot) -> Option<usize> {
        let &(bits, before) = self.holders.get(slot as usize / 64)?;
        let own = 1 << (slot % 64);
        (bits & own != 0).then(|| (before + (bits & (own - 1)).count_ones()) as usize)
    }

    /// The terms that a memory holds.
    #[inline]
    pub(crate) fn held(&self, slot: Slot) -> TermSet {
        self.place_of(slot).map_or(0, |place| self.matches[place].held)
    }

    /// The terms of a memory that stand in a sentence with "I", and in one with "you".
    #[inline]
    pub(crate) fn persons(&self, slot: Slot) -> [TermSet; 2] {
        bits(self.held(slot)).fold([0; 2], |[own, other], bit| {
            let persons = self.postings(bit, slot).fold(0, |all, posting| all | posting.persons);
            let set = |person: u8| TermSet::from(persons & person != 0) << bit;
            [own | set(FIRST_PERSON), other | set(SECOND_PERSON)]
        })
    }

    /// A memory's estimated score: no less than its best passage's score, and the same for a memory that has only one.
    #[inline]
    pub(crate) fn rough(&self, slot: Slot) -> f32 {
        self.place_of(slot).map_or(0.0, |place| self.matches[place].rough)
    }

    /// The wanted memories that seem best by their own words, and by those around them too.
    pub(crate) fn likeliest(
        &self,
        alone_count: usize,
        together_count: usize,
        is_wanted: impl Fn(Slot) -> bool,
    ) -> [Vec<Slot>; 2] {
        let mut alone = TopK::new(alone_count);
        let mut together = TopK::new(together_count);
        for (place, own) in self.matches.iter().enumerate().rev() {
            // Turns mostly arrive in order, so the slots beside it stand in for its neighbours.
            let is_near = |other: &&Match| other.slot.abs_diff(own.slot) as usize <= WINDOW;
            let near = window(&self.matches, place).iter().filter(is_near);
            let lent = near.map(|it| it.rough * if it.held & !own.held == 0 { 0.2 } else { 0.8 });
            let session =
                own.outline.session().map_or(0.0, |session| self.sessions[session as usize]);
            alone.offer(own.rough, own.slot, &is_wanted);
            together.offer(own.rough + lent.sum::<f32>() + session / 4.0, own.slot, &is_wanted);
        }
        [alone.into_slots(), together.into_slots()]
    }

    #[inline]
    pub(crate) fn session(&self, entry: &IndexEntry) -> Option<f32> {
        entry.session.map(|session| self.sessions[session as usize])
    }

    pub(crate) fn best_session(&self) -> f32 {
        self.sessions.iter().copied().fold(0.0, f32::max)
    }

    /// The number, score and terms of a memory's best passage: the first, among equals.
    pub(crate) fn best_passage(&self, slot: Slot, entry: &IndexEntry) -> (u16, f32, TermSet) {
        let held = self.held(slot);
        if entry.traits.passages == 1 || held == 0 {
            return (0, self.rough(slot), held);
        }
        let length =
            f32::from(self.index.outlines[slot as usize].passage_length) / self.mean_passage;
        let mut passages = vec![(0.0, 0); entry.traits.passages.into()];
        for bit in bits(held) {
            for posting in self.postings(bit, slot) {
                let (score, held) = &mut passages[usize::from(posting.passage)];
                *score += self.terms[bit].rarity * saturate(posting.count.into(), length);
                *held |= 1 << bit;
            }
        }
        let scored = (0..).zip(passages).map(|(number, (score, held))| (number, score, held));
        scored.fold((0, 0.0, 0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The score of a memory together with its neighbours.
    pub(crate) fn window(&self, slot: Slot, entry: &IndexEntry) -> f32 {
        let slots = self.index.window_of(&slot, entry);
        let held = slots.iter().fold(0, |all, &slot| all | self.held(slot));
        let score = |bit: usize| {
            let holders = slots.iter().filter(|&&slot| self.held(slot) >> bit & 1 == 1);
            let postings = holders.flat_map(|&slot| self.postings(bit, slot));
            let count = postings.map(|posting| u32::from(posting.count)).sum();
            self.terms[bit].window_rarity
                * saturate(count, entry.window_length as f32 / self.mean_window)
        };
        bits(held).map(score).fold(0.0, |sum, score| sum + score)
    }

    #[inline]
    fn postings(&self, bit: usize, slot: Slot) -> impl Iterator<Item = &Posting> {
        let all = &self.terms[bit].postings;
        let first = all.partition_point(|posting| posting.slot < slot);
        all[first..].iter().take_while(move |posting| posting.slot == slot)
    }
}

#[inline]
fn bits(terms: TermSet) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(terms), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[inline]
fn idf(holding: f32, all: usize) -> f32 {
    ((all as f32 + 1.0) / (holding + 0.5)).ln()
}

#[inline]
fn saturate(count: u32, relative_length: f32) -> f32 {
    let count = count as f32;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
}

/// Counts that are cheap to go through and reset when few of them are touched.
struct Tally {
    counts: Vec<u32>,
    touched: Vec<u32>,
}

impl Tally {
    #[inline]
    fn add(&mut self, place: u32, count: u32) {
        let total = &mut self.counts[place as usize];
        if *total == 0 {
            self.touched.push(place);
        }
        *total = total.saturating_add(count);
    }

    fn drain(&mut self, mut visit: impl FnMut(usize, u32)) {
        for place in self.touched.drain(..) {
            visit(place as usize, std::mem::take(&mut self.counts[place as usize]));
        }
    }
}
