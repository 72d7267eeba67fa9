//! Gather: the memories that pass the filter and are among the best by any one measure.
//!
//! Each measure is first estimated for all, and then worked out for the likeliest.

use super::spread::Spread;
use super::understand::Query;
use crate::Trust;
use crate::index::{Allowed, Index, KeywordScores, NearestPassage, Probe, TopK};
use crate::text::{Day, Period};
use crate::types::Slot;

/// How many candidates each measure names, unless more hits are asked for.
const PER_MEASURE: usize = 128;
/// For each candidate, how many memories get an exact measure after the estimate by signs or words.
const BY_SIGNS: usize = 8;
const BY_WORDS: usize = 3;
/// How many memories stand for all in the cosines' mean and deviation, where there are too many.
const SAMPLE: usize = 256;
/// From this many memories on, the scan of the vectors repays a thread of its own.
const SIDE_BY_SIDE: usize = 20_000;
/// A memory that fits the time less than this is not found by it.
const LEAST_DATE: f32 = 0.1;

pub(super) struct Gathered<'a> {
    /// The candidates, ascending.
    pub(super) slots: Vec<Slot>,
    pub(super) keywords: KeywordScores<'a>,
    /// How the query's cosines are spread over all the memories that are allowed.
    pub(super) cosines: Spread,
    meaning: Meaning<'a>,
}

#[derive(Clone, Copy)]
struct Meaning<'a> {
    index: &'a Index,
    allowed: &'a Allowed<'a>,
    query: Option<&'a Probe>,
    /// For each candidate, how many memories get a cosine.
    by_signs: usize,
}

impl Gathered<'_> {
    #[inline]
    pub(super) fn nearest(&self, slot: Slot) -> Option<NearestPassage> {
        self.meaning.nearest(slot)
    }
}

pub(super) fn gather<'a>(
    index: &'a Index,
    query: &'a Query,
    allowed: &'a Allowed<'a>,
    k: usize,
    is_exhaustive: bool,
) -> Gathered<'a> {
    let [by_signs, by_words] = if is_exhaustive { [index.len(); 2] } else { [BY_SIGNS, BY_WORDS] };
    let count = k.max(query.breadth(PER_MEASURE));
    let meaning = Meaning { index, allowed, query: query.probe.as_ref(), by_signs };
    let by_meaning = || meaning.best(count);
    let by_keywords = || {
        let keywords = index.score(query.terms.iter().map(|term| (term.id, term.weight)));
        (best_by_words(index, &keywords, count, by_words, |slot| allowed.has(slot)), keywords)
    };
    let ((mut slots, keywords), (near, cosines)) = match index.len() >= SIDE_BY_SIDE {
        true => std::thread::scope(|scope| {
            let scan = scope.spawn(by_meaning);
            (by_keywords(), scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        }),
        false => (by_keywords(), by_meaning()),
    };
    slots.extend(near);
    let mut gathered = Gathered { slots: Vec::new(), keywords, cosines, meaning };
    if !query.periods.is_empty() {
        slots.extend(best_by_date(query, &gathered, count));
    }
    let trust = |slot| index.entry(slot).map(|entry| entry.traits.trust);
    if slots.iter().any(|&slot| trust(slot) == Some(Trust::External)) {
        // So that no amount of outside text leaves a person's own words out.
        let is_own = |slot| trust(slot) >= Some(Trust::User) && allowed.has(slot);
        slots.extend(best_by_words(index, &gathered.keywords, count, by_words, is_own));
        slots.extend(TopK::of(count, meaning.likeliest(count, is_own).into_iter()));
    }
    slots.sort_unstable();
    slots.dedup();
    gathered.slots = slots;
    gathered
}

/// The best memories by their own best passage, and by their window and session.
fn best_by_words(
    index: &Index,
    keywords: &KeywordScores,
    count: usize,
    by_words: usize,
    is_wanted: impl Fn(Slot) -> bool,
) -> Vec<Slot> {
    let measured = count.saturating_mul(by_words);
    let [alone, anchors] = keywords.likeliest(measured, measured / BY_WORDS, &is_wanted);
    let passage = |slot| Some((keywords.best_passage(slot, index.entry(slot)?).1, slot));
    let mut around: Vec<Slot> = Vec::new();
    for slot in &anchors {
        around.extend(index.entry(*slot).map_or(&[][..], |entry| index.window_of(slot, entry)));
    }
    around.sort_unstable();
    around.dedup();
    let window = |slot| {
        let entry = index.entry(slot).filter(|_| is_wanted(slot))?;
        Some((keywords.window(slot, entry) + keywords.session(entry).unwrap_or(0.0) / 4.0, slot))
    };
    [
        TopK::of(count, alone.into_iter().filter_map(passage)),
        TopK::of(count, around.into_iter().filter_map(window)),
    ]
    .concat()
}

impl Meaning<'_> {
    #[inline]
    fn nearest(self, slot: Slot) -> Option<NearestPassage> {
        self.index.vectors.nearest(self.query.filter(|_| self.allowed.has(slot))?, slot)
    }

    /// The wanted memories whose signs are nearest, at most `by_signs` times `count`, with their cosines.
    fn likeliest(self, count: usize, is_wanted: impl Fn(Slot) -> bool) -> Vec<(f32, Slot)> {
        let Some(query) = self.query else { return Vec::new() };
        let vectors = &self.index.vectors;
        let slots = vectors.likeliest(query, count.saturating_mul(self.by_signs), is_wanted);
        vectors.prefetch(&slots);
        let measure = |slot| Some((vectors.nearest(query, slot)?.cosine, slot));
        slots.into_iter().filter_map(measure).collect()
    }

    fn best(self, count: usize) -> (Vec<Slot>, Spread) {
        let measured = self.likeliest(count, |slot| self.allowed.has(slot));
        let mut slots =
            TopK::of(count, measured.iter().map(|&(cosine, slot)| (1.0 + cosine, slot)));
        // An answer may share nothing with the query but the question before it.
        let after = |slot| self.index.neighbour(self.index.entry(slot)?, 1);
        let answers: Vec<_> = slots.iter().filter_map(|&slot| after(slot)).collect();
        slots.extend(answers.into_iter().filter(|&slot| self.allowed.has(slot)));
        let cosines: Vec<f32> = match measured.len() < count.saturating_mul(BY_SIGNS) {
            true => measured.into_iter().map(|(cosine, _)| cosine).collect(),
            false => {
                // A large prime steps through every slot once, all over the space.
                let end = u64::from(self.index.end());
                let all = (0..end).map(|step| (step * 2_654_435_761 % end) as Slot);
                all.filter_map(|slot| Some(self.nearest(slot)?.cosine)).take(SAMPLE).collect()
            }
        };
        (slots, Spread::of(cosines.into_iter(), 0.02))
    }
}

fn best_by_date(query: &Query, gathered: &Gathered, count: usize) -> Vec<Slot> {
    let Meaning { index, allowed, .. } = gathered.meaning;
    let said = index.calendar.said().map(|(day, slots)| (said_near(day, &query.said_in), slots));
    let mentioned = index
        .calendar
        .mentioned()
        .map(|(period, slots)| (speaks_of(&[period], &query.periods), slots));
    let mut likeliest = TopK::new(count.saturating_mul(BY_SIGNS));
    for (date, slots) in said.chain(mentioned).filter(|(date, _)| *date >= LEAST_DATE) {
        for &slot in slots.iter().rev() {
            likeliest.offer(date * (1.0 + gathered.keywords.rough(slot)), slot, |slot| {
                allowed.has(slot)
            });
        }
    }
    let mut likeliest = likeliest.into_slots();
    likeliest.dedup();
    let measure = |slot| {
        let entry = index.entry(slot)?;
        let date = said_near(entry.traits.day, &query.said_in)
            .max(speaks_of(&entry.traits.periods, &query.periods));
        let cosine = gathered.nearest(slot).map_or(0.0, |nearest| nearest.cosine.max(0.0));
        Some((date * (1.0 + gathered.keywords.window(slot, entry) + cosine), slot))
    };
    TopK::of(count, likeliest.into_iter().filter_map(measure))
}

/// How near a day is to the times asked about: 1 within a period, and down to 0. People mostly speak
/// of things afterwards, so days before count double.
#[inline]
pub(super) fn said_near(day: Day, asked: &[Period]) -> f32 {
    let distance = |period: &Period| (2 * (period.first - day)).max(day - period.last).max(0);
    asked.iter().map(distance).min().map_or(0.0, |days| (-days as f32 / 7.0).exp())
}

/// How well the times that a memory mentions fit those asked about. "Last year" is a poor fit for
/// one day of it.
#[inline]
pub(super) fn speaks_of(mentioned: &[Period], asked: &[Period]) -> f32 {
    let fit = |mentioned_period: &Period, asked: &Period| {
        let gap =
            (mentioned_period.first - asked.last).max(asked.first - mentioned_period.last).max(0);
        let precision = (asked.days().max(7) as f32 / mentioned_period.days() as f32).min(1.0);
        (-gap as f32 / 2.0).exp() * precision.sqrt()
    };
    mentioned
        .iter()
        .flat_map(|mentioned_period| asked.iter().map(|asked| fit(mentioned_period, asked)))
        .fold(0.0, f32::max)
}
