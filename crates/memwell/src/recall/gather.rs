//! Gather: the memories that pass the filter and are among the best by any one measure.

use super::understand::Query;
use crate::Trust;
use crate::index::{Index, KeywordScores, Nearest};
use crate::model::Slot;
use crate::text::{Day, Period};

/// How many candidates each measure names, unless more hits are asked for.
const PER_MEASURE: usize = 128;

pub(crate) struct Found {
    /// Ascending.
    pub(crate) slots: Vec<Slot>,
    pub(crate) keywords: KeywordScores,
    /// By slot. Empty for a query without vectors.
    pub(crate) nearest: Vec<Option<Nearest>>,
}

impl Found {
    pub(crate) fn nearest(&self, slot: Slot) -> Option<Nearest> {
        *self.nearest.get(slot as usize)?
    }
}

pub(crate) fn gather(index: &Index, query: &Query, allowed: &[bool], k: usize) -> Found {
    let keywords = index.score(query.terms.iter().map(|term| (term.id, term.weight)));
    let nearest = query.vectors.as_ref().map(|v| index.vectors.nearest(&v.whole, allowed));
    let mut found = Found { slots: Vec::new(), keywords, nearest: nearest.unwrap_or_default() };

    let best = |measure: &dyn Fn(Slot) -> f32| best_by(allowed, k.max(PER_MEASURE), measure);
    let window = |slot: Slot| found.keywords.window[slot as usize];
    let cosine = |slot: Slot| found.nearest(slot).map_or(0.0, |nearest| nearest.cosine);
    let keyword = |slot| index.entry(slot).map_or(0.0, |e| found.keywords.best_passage(e).1);
    let mut slots = best(&keyword);
    slots.extend(best(&|slot| {
        let session = index.entry(slot).and_then(|entry| found.keywords.session(entry));
        window(slot) + session.unwrap_or(0.0) / 4.0
    }));
    if !found.nearest.is_empty() {
        // An answer may share nothing with the query but the question before it.
        let before = |slot| index.neighbour(index.entry(slot)?, -1);
        slots.extend(best(&|slot| 1.0 + cosine(slot)).into_iter().filter(|&s| cosine(s) != 0.0));
        slots.extend(best(&|slot| before(slot).map_or(0.0, cosine)));
    }
    if !query.periods.is_empty() {
        slots.extend(best(&|slot| {
            let Some(traits) = index.entry(slot).map(|entry| &entry.traits) else { return 0.0 };
            let date = said_near(traits.day, &query.said_in)
                .max(speaks_of(&traits.periods, &query.periods));
            if date < 0.1 { 0.0 } else { date * (1.0 + window(slot) + cosine(slot).max(0.0)) }
        }));
    }
    let trust = |slot| index.entry(slot).map(|entry| entry.traits.trust);
    if slots.iter().any(|&slot| trust(slot) == Some(Trust::External)) {
        // So that no amount of outside text leaves a person's own words out.
        let is_own = |slot| f32::from(trust(slot) >= Some(Trust::User));
        slots.extend(best(&|slot| is_own(slot) * keyword(slot)));
        slots.extend(best(&|slot| is_own(slot) * cosine(slot)));
    }
    slots.sort_unstable();
    slots.dedup();
    found.slots = slots;
    found
}

/// Those that measure above zero. Among equals, the later ones.
fn best_by(allowed: &[bool], count: usize, measure: &dyn Fn(Slot) -> f32) -> Vec<Slot> {
    let slots = (0..).zip(allowed).filter(|(_, allowed)| **allowed);
    let mut scored: Vec<(f32, Slot)> =
        slots.map(|(slot, _)| (measure(slot), slot)).filter(|(score, _)| *score > 0.0).collect();
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    }
    scored.into_iter().take(count).map(|(_, slot)| slot).collect()
}

/// From 1 within a period down to 0. Things are mostly told afterwards, so days before count double.
pub(super) fn said_near(day: Day, asked: &[Period]) -> f32 {
    let distance = |period: &Period| (2 * (period.first - day)).max(day - period.last).max(0);
    asked.iter().map(distance).min().map_or(0.0, |days| (-days as f32 / 7.0).exp())
}

/// How well the times that a memory mentions fit those asked about. "Last year" is a poor fit for
/// one day of it.
pub(super) fn speaks_of(mentioned: &[Period], asked: &[Period]) -> f32 {
    let fit = |told: &Period, asked: &Period| {
        let gap = (told.first - asked.last).max(asked.first - told.last).max(0);
        let precision = (asked.days().max(7) as f32 / told.days() as f32).min(1.0);
        (-gap as f32 / 2.0).exp() * precision.sqrt()
    };
    mentioned.iter().flat_map(|told| asked.iter().map(|asked| fit(told, asked))).fold(0.0, f32::max)
}
