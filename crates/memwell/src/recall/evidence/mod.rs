//! Evidence: for a context, which memories the answer needs. Most of those aren't the best
//! matches, but stand near them, or tell of the same circumstance.

mod bearings;
mod network;
mod pool;

use foldhash::HashSet;

pub(super) use self::pool::widen;
use super::candidate::{Candidate, sort_by_score};
use super::search::Search;
use super::signals::Bearing;
use super::tuning::Tuning;
use super::understand::Query;
use crate::store::Tx;
use crate::{RecallRequest, Result};

/// The share of the expected evidence that is given up, so that a plain question gets few lines.
const TAIL: f32 = 0.005;
/// What a turn counts for beside a likelier one of its conversation, which partly says the same.
const LATER_IN_A_SESSION: f32 = 0.4;
/// The least `OnTopic` of a statement that a request for advice may depend on.
const ON_TOPIC: f32 = 0.2;
/// The most by which a turn's wording lowers the odds that the space has an answer.
const MOST_ODDS: f32 = 20.0;

/// Orders the calibrated candidates by their share of the expected evidence, and drops the tail.
/// The first scores how relevant the space is to the turn, and the others in proportion.
pub(super) fn weigh(
    search: &Search,
    tx: &mut Tx,
    tuning: &mut Tuning,
    sums: &[f32],
    ordered: &mut Vec<Candidate>,
) -> Result<()> {
    let Some(chance) = ordered.first().map(|best| best.score) else { return Ok(()) };
    let bearings = bearings::measure(search, tx, ordered, sums)?;
    let on_topic = bearings.iter().map(|it| it[Bearing::OnTopic]).fold(0.0, f32::max);
    let relevance = relevance(search.query, chance, on_topic);
    tuning.trace_evidence(ordered, &bearings);
    for (candidate, bearings) in ordered.iter_mut().zip(&bearings) {
        candidate.score = network::logit(&candidate.signals, bearings);
    }
    sort_by_score(ordered);
    let best = ordered[0].score;
    for candidate in ordered.iter_mut() {
        candidate.score = (candidate.score - best).exp();
    }
    let mut wanted = (1.0 - TAIL) * ordered.iter().map(|it| it.score).sum::<f32>();
    ordered.retain(|candidate| {
        let is_wanted = wanted > 0.0;
        wanted -= candidate.score;
        is_wanted
    });

    let mut sessions = HashSet::default();
    for candidate in ordered.iter_mut() {
        let session = search.snapshot.index.entry(candidate.slot).and_then(|entry| entry.session);
        let is_first = session.is_none_or(|session| sessions.insert(session));
        candidate.score *= if is_first { relevance } else { relevance * LATER_IN_A_SESSION };
    }
    sort_by_score(ordered);
    Ok(())
}

/// `chance` is that of the space having an answer, by how well its best memory matches.
/// `on_topic` is that of its surest statement on a topic that bears on the turn.
fn relevance(query: &Query, chance: f32, on_topic: f32) -> f32 {
    let need = &query.need;
    let episode = if query.asks.question { need.episode } else { 0.0 };
    // A question about the asker's own past, or a speaker's, gets the best that there is. So does
    // a request for advice, which seldom names the allergy or the pet that bears on it.
    let advice = if on_topic >= ON_TOPIC { need.advice } else { 0.0 };
    let is_personal =
        need.detail + need.set + need.summary + episode + advice > 0.5 || query.speaker.is_some();
    if is_personal && !query.is_unknown_identifier {
        return chance.max(RecallRequest::RELEVANT);
    }
    let odds = ((1.0 - need.nothing) / need.nothing).clamp(1.0 / MOST_ODDS, 1.0);
    odds * chance / (odds * chance + 1.0 - chance)
}
