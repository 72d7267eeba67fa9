//! How a candidate stands to the best hits, to the reader's topics, and to what the turn needs.

use foldhash::HashMap;

use super::pool::{FARTHEST, weight_of};
use crate::Result;
use crate::index::{Index, IndexEntry, Label};
use crate::recall::candidate::Candidate;
use crate::recall::rank::SHORTLIST;
use crate::recall::search::Search;
use crate::recall::signals::{Bearing, Bearings};
use crate::recall::spread::Spread;
use crate::store::{ClauseRow, Tx};
use crate::types::clause::ClauseAct;
use crate::types::{Quantized, Slot};

/// Over how many turns a hit's weight falls to 1/e, for the hits before a turn and those after it.
const REACHES: [(f32, [Bearing; 2]); 3] = [
    (1.0, [Bearing::HitsJustBefore, Bearing::HitsJustAfter]),
    (4.0, [Bearing::HitsBefore, Bearing::HitsAfter]),
    (16.0, [Bearing::HitsLongBefore, Bearing::HitsLongAfter]),
];
/// How many of the best hits stand for the subject.
const EXEMPLARS: usize = 5;
/// A sum that is further behind the best says no more.
const WIDEST_GAP: f32 = 16.0;

/// `sums` are the candidates' weighted sums, which fall.
pub(super) fn measure(
    search: &Search,
    tx: &mut Tx,
    ordered: &[Candidate],
    sums: &[f32],
) -> Result<Vec<Bearings>> {
    let index = search.snapshot.index;
    let entries: Vec<_> = ordered.iter().map(|it| index.entry(it.slot)).collect();
    let mut all = vec![of_the_turn(search, &entries, sums); ordered.len()];
    let first_sum = |it: &Candidate| it.signals.dot(&search.weights.rank);
    let best_first_sum = ordered.iter().map(first_sum).fold(f32::MIN, f32::max);
    for (place, (bearings, candidate)) in all.iter_mut().zip(ordered).enumerate() {
        bearings[Bearing::Gap] = (sums[0] - sums[place]).min(WIDEST_GAP);
        bearings[Bearing::FirstGap] = (best_first_sum - first_sum(candidate)).min(WIDEST_GAP);
        bearings[Bearing::Place] = (place as f32).ln_1p();
        bearings[Bearing::Shortlisted] = f32::from(place < search.query.breadth(SHORTLIST));
    }
    in_conversation(search, &entries, &mut all);
    in_time(ordered, &entries, &mut all);
    in_meaning(index, ordered, &mut all);
    if search.snapshot.space.read_with.is_some() {
        let slots: Vec<_> = ordered.iter().map(|it| it.slot).collect();
        let clauses = tx.clauses_in(search.snapshot.space.id, &slots)?;
        by_the_reader(search, &slots, &clauses, &mut all);
    }
    Ok(all)
}

/// Those that are the same for every candidate.
fn of_the_turn(search: &Search, entries: &[Option<&IndexEntry>], sums: &[f32]) -> Bearings {
    let query = search.query;
    let session_of = |entry: &Option<&IndexEntry>| entry.and_then(|it| it.session);
    let leading = entries.iter().take(10).map(session_of);
    let together = leading.filter(|it| it.is_some() && *it == session_of(&entries[0])).count();
    let mut bearings = Bearings::default();
    for (bearing, value) in [
        (Bearing::Constant, 1.0),
        (Bearing::NeedsDetail, query.need.detail),
        (Bearing::NeedsEpisode, query.need.episode),
        (Bearing::NeedsSet, query.need.set),
        (Bearing::NeedsSummary, query.need.summary),
        (Bearing::NeedsAdvice, query.need.advice),
        (Bearing::NamesTime, f32::from(!query.said_in.is_empty())),
        (Bearing::QueryLength, query.mass.ln_1p()),
        (Bearing::Lead, (sums[0] - sums[sums.len().min(10) - 1]).min(WIDEST_GAP)),
        (Bearing::HitsTogether, together as f32 / 10.0),
    ] {
        bearings[bearing] = value;
    }
    bearings
}

fn in_conversation(search: &Search, entries: &[Option<&IndexEntry>], all: &mut [Bearings]) {
    let mut hits = HashMap::<Label, Vec<(u32, f32)>>::default();
    for (place, entry) in entries.iter().take(SHORTLIST).flatten().enumerate() {
        if let Some(session) = entry.session {
            hits.entry(session).or_default().push((entry.position, weight_of(place)));
        }
    }
    let falloffs: Vec<_> = (0..=FARTHEST)
        .map(|turns| REACHES.map(|(reach, _)| (-turns as f32 / reach).exp()))
        .collect();
    for (entry, bearings) in entries.iter().zip(all) {
        let Some((entry, session)) = entry.and_then(|it| Some((it, it.session?))) else { continue };
        let turns_after = search.snapshot.index.turns_in(session) as u32 - entry.position - 1;
        bearings[Bearing::TurnsBefore] = (entry.position.min(32) as f32).ln_1p();
        bearings[Bearing::TurnsAfter] = (turns_after.min(32) as f32).ln_1p();
        let mut best_in_session = 0.0_f32;
        for &(position, weight) in hits.get(&session).into_iter().flatten() {
            best_in_session = best_in_session.max(weight);
            bearings[Bearing::HitsInSession] += weight;
            let turns = position.abs_diff(entry.position) as usize;
            let Some(falloffs) = falloffs.get(turns).filter(|_| turns > 0) else { continue };
            for ((_, sides), falloff) in REACHES.iter().zip(falloffs) {
                bearings[sides[usize::from(position > entry.position)]] += weight * falloff;
            }
        }
        bearings[Bearing::BestInSession] = best_in_session;
    }
}

/// From 0 for the earliest candidate to 1 for the latest.
fn in_time(ordered: &[Candidate], entries: &[Option<&IndexEntry>], all: &mut [Bearings]) {
    let mut places = Vec::from_iter(0..ordered.len());
    places.sort_by_key(|&place| (entries[place].map(|it| it.traits.at), ordered[place].slot));
    for (earlier, place) in places.into_iter().enumerate() {
        all[place][Bearing::PlaceInTime] = earlier as f32 / (ordered.len().max(2) - 1) as f32;
    }
}

/// Nearness to what was found tells of more than nearness to the query.
fn in_meaning(index: &Index, ordered: &[Candidate], all: &mut [Bearings]) {
    let exemplars = ordered.iter().take(EXEMPLARS);
    let exemplars = exemplars.filter_map(|it| index.vectors.of_passage(it.slot, it.passage));
    let mut center = Vec::new();
    for (place, vector) in exemplars.enumerate() {
        center.resize(vector.len(), 0.0);
        for (sum, value) in center.iter_mut().zip(vector) {
            *sum += weight_of(place) * value;
        }
    }
    let center = index.vectors.probe(&Quantized::new(&center));
    let nearest = |it: &Candidate| index.vectors.nearest(&center, it.slot).map(|it| it.cosine);
    let cosines: Vec<_> = ordered.iter().map(nearest).collect();
    let spread = Spread::of(cosines.iter().flatten().copied(), 0.05);
    for (bearings, cosine) in all.iter_mut().zip(cosines) {
        bearings[Bearing::LikeTheHits] = cosine.map_or(0.0, |cosine| spread.standardise(cosine));
    }
}

/// `clauses` are in the order in which they were said.
fn by_the_reader(search: &Search, slots: &[Slot], clauses: &[ClauseRow], all: &mut [Bearings]) {
    let places: HashMap<_, _> = slots.iter().zip(0..).collect();
    let mut threads = HashMap::<i64, Vec<Slot>>::default();
    for clause in clauses {
        threads.entry(clause.thread).or_default().push(clause.slot);
    }
    for clause in clauses {
        let confidence = clause.confidence as f32 / 1000.0;
        let thread = &threads[&clause.thread];
        let others = thread.iter().filter(|&&slot| slot != clause.slot);
        let best_other = others.map(|slot| weight_of(places[slot])).fold(0.0, f32::max);
        let topics = [clause.gist.topic, clause.gist.heading()];
        let [topic, heading] = topics.map(|topic| search.query.need.bears_on(topic));
        let is_last = thread.last() == Some(&clause.slot);
        let bearings = &mut all[places[&clause.slot]];
        for (bearing, value) in [
            (Bearing::States, confidence),
            (Bearing::Changes, confidence * f32::from(clause.gist.act != ClauseAct::States)),
            (Bearing::OnTopic, confidence * topic.max(heading)),
            (Bearing::HitInThread, best_other),
            (Bearing::LastOfThread, if is_last { best_other } else { 0.0 }),
            (Bearing::EarlierInThread, f32::from(!is_last)),
        ] {
            bearings[bearing] = bearings[bearing].max(value);
        }
    }
}
