//! Rank: measure each candidate's signals from the index, and order by their weighted sum.

use std::cell::Cell;

use super::candidate::{Candidate, RawMeasures, sort_by_signals};
use super::gather::{Gathered, said_near, speaks_of};
use super::search::Search;
use super::signals::{Signal, Signals};
use super::traverse::Reached;
use super::understand::Query;
use crate::index::{Index, IndexEntry, NearestPassage, TermSet};
use crate::text::TermKind;
use crate::types::Slot;
use crate::{Role, Trust};

/// How many candidates are reranked, unless more hits are asked for.
pub const SHORTLIST: usize = 64;
/// Where a match may stand, in places from the message, and what it counts there. Nearest first.
pub(super) const NEARBY: [(isize, f32); 7] =
    [(0, 1.0), (-1, 0.9), (-2, 0.9), (1, 0.8), (2, 0.8), (-3, 0.8), (-4, 0.8)];
/// How many of those places make the message's context: itself, and the two before.
pub(super) const CONTEXT: usize = 3;

/// The memories as candidates, best first. `slots` ascend.
pub(super) fn rank(search: &Search, reached: &Reached, slots: &[Slot]) -> Vec<Candidate> {
    let Search { query, gathered, .. } = *search;
    let index = search.snapshot.index;
    let pairs = query.terms_where(|term| term.kind == TermKind::Pair);
    let all_terms = all_terms(query);
    let best_session = gathered.keywords.best_session();
    let measurer = Measurer {
        index,
        query,
        gathered,
        all_terms,
        pairs,
        best_session,
        recent: Default::default(),
    };
    let mut candidates: Vec<_> =
        slots.iter().filter_map(|&s| Some(measurer.candidate(s, index.entry(s)?))).collect();
    scale_keywords(&mut candidates);
    // Among many words, the rare ones that match say more than the gist.
    let words = query.terms_where(|term| term.kind == TermKind::Word).count_ones();
    let length = ((words.clamp(4, 32) + 1) as f32 / 5.0).ln() / 2.0;
    for signals in candidates.iter_mut().map(|candidate| &mut candidate.signals) {
        signals[Signal::KeywordOfLongQuery] = signals[Signal::Keyword] * length;
    }
    stand_in_for_missing_vectors(index, &mut candidates);
    if query.asks.present {
        measure_recency(index, &mut candidates);
    }
    reached.measure(&mut candidates);
    sort_by_signals(&mut candidates, &search.weights.rank);
    candidates
}

/// Scales the keyword signals to a maximum of 4, which is about the range of the standardised signals.
fn scale_keywords(candidates: &mut [Candidate]) {
    use Signal::*;
    let terms = [Terms, TermsInContext, TermsNearby, TermsOfQuestion, TermsOfSelf];
    for group in [&[Keyword][..], &[Window], &[Session], &terms] {
        let values = candidates.iter().flat_map(|c| group.iter().map(|&signal| c.signals[signal]));
        let scale = 4.0 / values.fold(1e-6, f32::max);
        for candidate in &mut *candidates {
            group.iter().for_each(|&signal| candidate.signals[signal] *= scale);
        }
    }
}

/// A memory whose job is waiting is taken to be as near in meaning as it is in words.
fn stand_in_for_missing_vectors(index: &Index, candidates: &mut [Candidate]) {
    let best = candidates.iter().map(|c| c.signals[Signal::Vector]).fold(0.0, f32::max);
    for candidate in candidates.iter_mut().filter(|c| !index.vectors.has(c.slot)) {
        candidate.signals[Signal::Vector] = best * candidate.signals[Signal::Keyword] / 4.0;
    }
}

/// Sets `Recent`, from 0 for the earliest candidate to 1 for the latest.
fn measure_recency(index: &Index, candidates: &mut [Candidate]) {
    let at = |candidate: &Candidate| index.entry(candidate.slot).map_or(0, |entry| entry.traits.at);
    let mut times: Vec<i64> = candidates.iter().map(at).collect();
    times.sort_unstable();
    times.dedup();
    for candidate in candidates {
        let earlier = times.partition_point(|&time| time < at(candidate));
        candidate.signals[Signal::Recent] = earlier as f32 / (times.len().max(2) - 1) as f32;
    }
}

type Measured = (Slot, Option<NearestPassage>);

struct Measurer<'a> {
    index: &'a Index,
    query: &'a Query,
    gathered: &'a Gathered<'a>,
    all_terms: Option<TermSet>,
    pairs: TermSet,
    best_session: f32,
    /// The last few cosines, by slot: the candidates ascend, and many are each other's neighbours.
    recent: [Cell<Option<Measured>>; 8],
}

impl Measurer<'_> {
    fn nearest(&self, slot: Slot) -> Option<NearestPassage> {
        let cell = &self.recent[slot as usize % self.recent.len()];
        let known = cell.get().filter(|(known, _)| *known == slot);
        let (_, nearest) = known.unwrap_or_else(|| (slot, self.gathered.nearest(slot)));
        cell.set(Some((slot, nearest)));
        nearest
    }

    fn candidate(&self, slot: Slot, entry: &IndexEntry) -> Candidate {
        let Self { index, query, gathered, .. } = *self;
        let traits = &entry.traits;
        let keywords = &gathered.keywords;
        let asks = query.asks;
        let near = |places| index.neighbour(entry, places);
        let held = |slot: Option<Slot>| slot.map_or(0, |slot| keywords.held(slot));
        let vector = |slot: Option<Slot>| {
            slot.and_then(|s| self.nearest(s))
                .map_or(0.0, |n| gathered.cosines.standardise(n.cosine))
        };
        let (passage, passage_score, passage_terms) = keywords.best_passage(slot, entry);

        // Outside text says "I" of somebody else.
        let [of_self, of_other] =
            if traits.trust > Trust::External { keywords.persons(slot) } else { [0; 2] };

        let mut seen = 0;
        let mut sum = 0.0;
        let mut terms_within = [0.0; NEARBY.len()];
        for (place, here) in surroundings(index, slot).into_iter().map(held).enumerate() {
            sum += NEARBY[place].1 * query.share_of(here & !seen);
            seen |= here;
            terms_within[place] = sum;
        }
        let terms = terms_within[0];
        let nearest = self.nearest(slot);
        let question = question_before(index, entry);
        let raw = RawMeasures {
            cosine: nearest.map_or(0.0, |nearest| nearest.cosine),
            terms: query.share_of(passage_terms),
            terms_in_context: terms_within[CONTEXT - 1],
            keyword: passage_score / index.rarity(0),
            pairs: query.share_of(passage_terms & self.pairs) * query.mass,
        };
        // A note that an agent has chosen to write is not its chatter.
        let is_assistant = traits.role == Role::Assistant && traits.kind.is_message();
        // A reply that is asked for is long by nature.
        let passages = if is_assistant && asks.assistant { 1 } else { traits.passages.min(8) };
        // For a fact it is the subject that counts, which the graph measures.
        let speaker = entry.speaker.filter(|_| !traits.kind.is_derived());
        // A memory outside any session is a session of its own.
        let session = keywords.session(entry).unwrap_or(terms * self.best_session.max(1.0));

        // Only a person's own wishes count as such.
        let is_own = traits.trust >= Trust::User && traits.role == Role::User;
        let instructs = traits.shape.instructs && is_own;
        let prefers = traits.shape.states_a_preference && is_own;

        let date = said_near(traits.day, &query.said_in);

        let mut signals = Signals::ZERO;
        for (signal, value) in [
            (Signal::Keyword, passage_score),
            (Signal::Window, keywords.window(slot, entry)),
            (Signal::Session, session),
            (Signal::Terms, terms),
            (Signal::TermsInContext, raw.terms_in_context),
            (Signal::TermsNearby, terms_within[NEARBY.len() - 1]),
            (Signal::TermsOfQuestion, query.share_of(held(question))),
            (Signal::TermsOfSelf, query.share_of(of_self) - query.share_of(of_other & !of_self)),
            (Signal::Vector, vector(Some(slot))),
            (Signal::VectorBefore, vector(near(-1))),
            (Signal::VectorAfter, vector(near(1))),
            (Signal::VectorOfQuestion, vector(question)),
            (Signal::Date, date),
            (Signal::DateMentioned, speaks_of(&traits.periods, &query.periods)),
            (Signal::NameAsked, f32::from(traits.names * u8::from(asks.name)).ln_1p()),
            (Signal::Length, (traits.length.min(64) as f32).ln_1p()),
            (Signal::Passages, f32::from(passages).ln()),
            (Signal::NewTerms, (index.new_terms(slot).min(12) as f32).ln_1p()),
        ] {
            signals[signal] = value;
        }
        for (signal, holds) in [
            (Signal::Verbatim, self.all_terms.is_some_and(|all| passage_terms & all == all)),
            (Signal::Speaker, speaker.is_some() && speaker == query.speaker),
            (Signal::InPeriod, date == 1.0),
            (Signal::SaysWhen, traits.says_when),
            (Signal::SaysWhenAsked, traits.says_when && asks.when),
            (Signal::NumberAsked, traits.shape.has_number && asks.how_many),
            (Signal::FirstPerson, traits.shape.first_person && traits.trust > Trust::External),
            (Signal::DeedAsked, traits.shape.tells_a_deed && asks.past),
            (Signal::Instruction, instructs),
            (Signal::InstructionForHelp, instructs && asks.help),
            (Signal::Preference, prefers),
            (Signal::PreferenceForHelp, prefers && asks.help),
            (Signal::Reaction, traits.shape.reacts),
            (Signal::OpensSession, entry.session.is_some() && entry.position == 0),
            (Signal::Question, traits.shape.question),
            (Signal::Answer, question.is_some()),
            (Signal::Assistant, is_assistant && !asks.assistant),
            (Signal::AssistantAsked, is_assistant && asks.assistant),
        ] {
            signals[signal] = f32::from(holds);
        }
        let by_meaning = nearest.filter(|_| raw.terms < 0.5 && !is_assistant);
        let passage = by_meaning.map_or(passage, |nearest| nearest.passage);
        Candidate { slot, signals, passage, raw, ..Candidate::default() }
    }
}

/// The terms that a memory must hold to have what was looked up. None for a question.
fn all_terms(query: &Query) -> Option<TermSet> {
    // A joint that the query makes up needn't be in the text.
    let needed = query.terms_where(|term| term.kind != TermKind::Joint || term.is_known);
    (needed != 0 && !query.asks.question).then_some(needed)
}

/// The memory at each of the places in `NEARBY`.
#[inline]
pub(super) fn surroundings(index: &Index, slot: Slot) -> [Option<Slot>; NEARBY.len()] {
    let mut around = [None; NEARBY.len()];
    if let Some(entry) = index.entry(slot) {
        for (neighbour, (places, _)) in around.iter_mut().zip(NEARBY) {
            *neighbour = index.neighbour(entry, places);
        }
    }
    // A memory outside any session is not its own neighbour.
    around[0] = Some(slot);
    around
}

/// The message before, where it ends in a question.
#[inline]
pub(super) fn question_before(index: &Index, entry: &IndexEntry) -> Option<Slot> {
    index.neighbour(entry, -1).filter(|&s| index.entry(s).is_some_and(|e| e.traits.shape.question))
}
