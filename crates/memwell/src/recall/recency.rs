//! Of two statements that answer a query equally well, the later is likelier to hold.

use super::SHORTLIST;
use super::rank::Candidate;
use super::signals::{Signal, Signals};
use crate::index::{Index, Traits};

/// Longer texts fill their sketches, and then all look alike.
const LONGEST_DUPLICATE: u32 = 40;
/// In terms that only one of the two holds: "Taipei" for "Tokyo", in English or in Chinese.
const FEW_DIFFERENCES: u32 = 4;
/// Of the query's terms that the older one holds. An inserted 不 breaks up a pair of characters.
const SAME_TERMS: f32 = 0.85;
/// In shares of the weighted sum. Past it, the older one is the better answer.
const CLOSE_ENOUGH: f32 = 1.0;

/// Near-duplicates trade places, and the sums stay with the places.
pub(super) fn newer_first(index: &Index, ordered: &mut [Candidate], weights: &Signals) {
    let mut fit = *weights;
    Signal::OF_SHAPE.iter().for_each(|&signal| fit[signal] = 0.0);
    let supersedes = |later: &Candidate, earlier: &Candidate| {
        let (Some(a), Some(b)) = (index.entry(later.slot), index.entry(earlier.slot)) else {
            return false;
        };
        (a.traits.at, later.slot) > (b.traits.at, earlier.slot)
            && (a.speaker, a.traits.role) == (b.speaker, b.traits.role)
            && later.signals[Signal::Terms] > SAME_TERMS * earlier.signals[Signal::Terms]
            && are_alike(&a.traits, &b.traits)
            && earlier.signals.dot(&fit) - later.signals.dot(&fit) <= CLOSE_ENOUGH
    };
    let count = ordered.len().min(SHORTLIST);
    for high in 0..count {
        for low in high + 1..count {
            if supersedes(&ordered[low], &ordered[high]) {
                let gap = ordered[high].score - ordered[low].score;
                let sums = [ordered[high].score, ordered[low].score];
                ordered.swap(high, low);
                [ordered[high].score, ordered[low].score] = sums;
                ordered[high].recency += gap;
                ordered[low].recency -= gap;
            }
        }
    }
}

fn are_alike(a: &Traits, b: &Traits) -> bool {
    let count = |join: fn(u64, u64) -> u64| -> u32 {
        a.sketch.iter().zip(b.sketch).map(|(&a, b)| join(a, b).count_ones()).sum()
    };
    a.shape.question == b.shape.question
        && a.length.max(b.length) <= LONGEST_DUPLICATE
        && count(|a, b| a ^ b) <= count(|a, b| a & b).max(FEW_DIFFERENCES)
}
