//! The memories that a context may draw on, beside the shortlist.

use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::index::{Index, TopK};
use crate::recall::candidate::{Candidate, STEP};
use crate::recall::rank;
use crate::recall::search::Search;
use crate::recall::traverse::Reached;
use crate::store::Tx;
use crate::types::clause::READ_TOPICS;
use crate::types::{DAY_MICROS, Slot};

/// How many come from the first ranking, and how many from around the best hits.
const RANKED: usize = 128;
const AROUND: usize = 128;
/// How many of the best hits have their surroundings and threads followed.
const LEADING: usize = 16;
/// In turns.
pub(super) const FARTHEST: isize = 40;
const REACH: f32 = 10.0;
/// From this chance on, the latest statements on a topic are looked at.
const LIKELY_TOPIC: f32 = 0.2;
/// How many statements that is, for all the topics together.
const STATEMENTS: usize = 96;

/// Appends further candidates to the reranked shortlist, with lower sums. `rest` is what the first
/// ranking has put after it.
pub(in crate::recall) fn widen(
    search: &Search,
    tx: &mut Tx,
    reached: &Reached,
    rest: &[Candidate],
    shortlist: &mut Vec<Candidate>,
) -> Result<()> {
    let index = search.snapshot.index;
    let leading: Vec<_> = shortlist.iter().take(LEADING).map(|it| it.slot).collect();
    let mut slots: Vec<_> =
        shortlist.iter().chain(rest.iter().take(RANKED)).map(|it| it.slot).collect();
    slots.extend(around(index, &leading));
    slots.extend(stated(search, tx, &leading)?);
    slots.retain(|&slot| search.allowed.has(slot));
    slots.sort_unstable();
    slots.dedup();

    // The shortlist is measured with them, since some signals are relative to the best.
    let mut further = rank::rank(search, reached, &slots);
    let known: HashSet<_> = shortlist.iter().map(|it| it.slot).collect();
    further.retain(|it| !known.contains(&it.slot));
    if let Some((last, first)) = shortlist.last().zip(further.first()) {
        let excess = (first.score - last.score + STEP).max(0.0);
        further.iter_mut().for_each(|it| it.score -= excess);
    }
    shortlist.append(&mut further);
    Ok(())
}

/// What a hit counts for, by its place from 0.
pub(super) fn weight_of(place: usize) -> f32 {
    3.0 / (place + 3) as f32
}

fn around(index: &Index, leading: &[Slot]) -> Vec<Slot> {
    let mut nearness = HashMap::<Slot, f32>::default();
    for (place, entry) in leading.iter().filter_map(|&slot| index.entry(slot)).enumerate() {
        for turns in -FARTHEST..=FARTHEST {
            if let Some(slot) = index.neighbour(entry, turns) {
                *nearness.entry(slot).or_default() +=
                    weight_of(place) * (-turns.abs() as f32 / REACH).exp();
            }
        }
    }
    TopK::of(AROUND, nearness.into_iter().map(|(slot, nearness)| (nearness, slot)))
}

/// What the reader has found on the same circumstances as the hits, on the topics that bear on the
/// turn, and in a period that is to be summed up.
fn stated(search: &Search, tx: &mut Tx, leading: &[Slot]) -> Result<Vec<Slot>> {
    let Search { query, snapshot, .. } = search;
    let space = snapshot.space;
    if space.read_with.is_none() {
        return Ok(Vec::new());
    }
    let mut slots = Vec::from_iter(tx.threads_through(space.id, leading)?.iter().map(|it| it.slot));
    let days = snapshot.index.calendar.extent();
    let period = query.said_in.iter().find(|it| it.first <= days.last && days.first <= it.last);
    // With a day to spare for the time zone.
    let micros = |day| i64::from(day) * DAY_MICROS;
    let times = period.map_or(i64::MIN..i64::MAX, |it| micros(it.first - 1)..micros(it.last + 2));
    let mut topics = READ_TOPICS.to_vec();
    topics.retain(|&topic| query.need.summary > 0.5 || query.need.bears_on(topic) >= LIKELY_TOPIC);
    slots.extend(tx.latest_statements(space.id, &topics, times, STATEMENTS)?);
    Ok(slots)
}
