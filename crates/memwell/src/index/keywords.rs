//! BM25 of passages, windows and sessions, all from one list of postings.

use super::{Entry, Index, WINDOW, window};
use crate::model::Slot;
use crate::text::TermId;

const K1: f32 = 1.2;
/// Low, since a long message is usually one that says more.
const B: f32 = 0.3;

/// One bit for each of a query's terms.
pub(crate) type TermSet = u64;
pub(crate) const MAX_TERMS: usize = TermSet::BITS as usize;

/// Each list is by slot.
pub(crate) struct KeywordScores {
    pub(crate) window: Vec<f32>,
    /// The terms that each memory holds.
    pub(crate) held: Vec<TermSet>,
    /// By label.
    sessions: Vec<f32>,
    /// In the index's numbering.
    passages: Vec<(f32, TermSet)>,
}

impl KeywordScores {
    pub(crate) fn session(&self, entry: &Entry) -> Option<f32> {
        entry.session.map(|session| self.sessions[session as usize])
    }

    pub(crate) fn best_session(&self) -> f32 {
        self.sessions.iter().copied().fold(0.0, f32::max)
    }

    /// The number, score and terms of a memory's best passage: the first, among equals.
    pub(crate) fn best_passage(&self, entry: &Entry) -> (u16, f32, TermSet) {
        let passages =
            (0..entry.traits.passages).zip(&self.passages[entry.first_passage as usize..]);
        passages.fold(
            (0, 0.0, 0),
            |best, (number, &(score, terms))| {
                if score > best.1 { (number, score, terms) } else { best }
            },
        )
    }
}

impl Index {
    /// How many memories hold the term.
    pub(crate) fn frequency(&self, term: TermId) -> usize {
        self.postings.by_memory(term).count()
    }

    /// The weight of a term that so many memories hold.
    pub(crate) fn rarity(&self, frequency: usize) -> f32 {
        idf(frequency, self.len())
    }

    /// Scores up to `MAX_TERMS` terms, each with a weight.
    pub(crate) fn score(&self, terms: impl Iterator<Item = (TermId, f32)>) -> KeywordScores {
        let slots = self.entries.len();
        let mut scores = KeywordScores {
            window: vec![0.0; slots],
            held: vec![0; slots],
            sessions: vec![0.0; self.sessions.len()],
            passages: vec![(0.0, 0); self.totals.passages_numbered as usize],
        };
        let mean_length = self.totals.length.max(1) as f32 / self.len().max(1) as f32;
        let mean_passage = self.totals.length.max(1) as f32 / self.totals.passages.max(1) as f32;
        let mean_window = mean_length * (2 * WINDOW + 1) as f32;
        let session_count = self.sessions.iter().filter(|s| !s.slots.is_empty()).count();
        let session_lengths: u64 = self.sessions.iter().map(|session| session.length).sum();
        let mean_session = session_lengths.max(1) as f32 / session_count.max(1) as f32;
        let (mut windows, mut sessions) = (Tally::new(slots), Tally::new(self.sessions.len()));

        for (bit, (term, weight)) in terms.take(MAX_TERMS).enumerate() {
            let rarity = weight * self.rarity(self.frequency(term));
            for postings in self.postings.by_memory(term) {
                let slot = postings[0].slot;
                let Some(entry) = self.entry(slot) else { continue };
                let length = entry.traits.length as f32;
                let passage_length = length / f32::from(entry.traits.passages) / mean_passage;
                for posting in postings {
                    let number = entry.first_passage as usize + usize::from(posting.passage);
                    let (score, held) = &mut scores.passages[number];
                    *score += rarity * saturate(posting.count.into(), passage_length);
                    *held |= 1 << bit;
                }
                let count = postings.iter().map(|posting| u32::from(posting.count)).sum();

                scores.held[slot as usize] |= 1 << bit;
                self.window_of(&slot, entry).iter().for_each(|&near| windows.add(near, count));
                entry.session.into_iter().for_each(|session| sessions.add(session, count));
            }

            let rarity = weight * idf(windows.touched.len(), self.len());
            windows.drain(|slot, count| {
                let length = self.entry(slot).map_or(0, |entry| entry.window_length) as f32;
                scores.window[slot as usize] += rarity * saturate(count, length / mean_window);
            });
            let rarity = weight * idf(sessions.touched.len(), session_count);
            sessions.drain(|session, count| {
                let length = self.sessions[session as usize].length as f32;
                scores.sessions[session as usize] +=
                    rarity * saturate(count, length / mean_session);
            });
        }
        scores
    }

    fn window_of<'a>(&'a self, slot: &'a Slot, entry: &Entry) -> &'a [Slot] {
        entry.session.map_or(std::slice::from_ref(slot), |session| {
            window(&self.sessions[session as usize].slots, entry.position as usize)
        })
    }
}

fn idf(holding: usize, all: usize) -> f32 {
    ((all as f32 + 1.0) / (holding as f32 + 0.5)).ln()
}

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
    fn new(size: usize) -> Self {
        Self { counts: vec![0; size], touched: Vec::new() }
    }

    fn add(&mut self, place: u32, count: u32) {
        let total = &mut self.counts[place as usize];
        if *total == 0 {
            self.touched.push(place);
        }
        *total = total.saturating_add(count);
    }

    fn drain(&mut self, mut visit: impl FnMut(u32, u32)) {
        for place in self.touched.drain(..) {
            visit(place, std::mem::take(&mut self.counts[place as usize]));
        }
    }
}
