//! A memory that states what has since changed is marked, and ranks below what holds now.

use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::ledger::Span;
use crate::recall::candidate::{Candidate, STEP, sort_by_score};
use crate::recall::gather::Gathered;
use crate::recall::search::Search;
use crate::recall::snapshot::Snapshot;
use crate::recall::understand::Query;
use crate::recall::view::View;
use crate::store::Tx;
use crate::text::Folded;
use crate::types::{Act, Slot};

/// How far an outdated candidate falls, in shares of the weighted sum.
const SETBACK: f32 = 1.5;

/// Each fact that a candidate states and that no longer holds, with the one that holds instead.
/// A note that only the reader knows to be replaced has none.
pub(in crate::recall) type Outdated<'a> = HashMap<Slot, Vec<(&'a Span, Option<&'a Span>)>>;

/// Each summary among the candidates, with each of its sources.
pub(super) fn citations(
    search: &Search,
    tx: &mut Tx,
    candidates: &[Candidate],
) -> Result<Vec<(Slot, Slot)>> {
    let Snapshot { space, index, .. } = search.snapshot;
    let is_summary = |slot: &Slot| index.entry(*slot).is_some_and(|e| e.traits.kind.is_summary());
    let summaries = Vec::from_iter(candidates.iter().map(|it| it.slot).filter(is_summary));
    tx.sources_of(space.id, &summaries)
}

pub(super) fn outdated<'a>(
    view: &'a View,
    candidates: &[Candidate],
    citations: &[(Slot, Slot)],
) -> Outdated<'a> {
    let beliefs = &*view.beliefs;
    let as_of = view.moment.as_of;
    let mut outdated = Outdated::default();
    for (candidate, source) in
        candidates.iter().map(|c| (c.slot, c.slot)).chain(citations.iter().copied())
    {
        for change in beliefs.outdated_in(source, as_of) {
            outdated.entry(candidate).or_default().push(change);
        }
    }
    outdated
}

/// What somebody has archived doesn't come back through a summary, or through an earlier fact.
pub(super) fn drop_set_aside(
    view: &View,
    candidates: &mut Vec<Candidate>,
    citations: &[(Slot, Slot)],
) {
    let View { beliefs, moment, .. } = view;
    if moment.all {
        return;
    }
    let tainted = citations.iter().filter(|(_, source)| beliefs.is_set_aside_at(*source));
    let summaries: HashSet<Slot> = tainted.map(|(summary, _)| *summary).collect();
    candidates.retain(|Candidate { slot, .. }| {
        !summaries.contains(slot) && (moment.is_named || !beliefs.is_set_aside_at(*slot))
    });
}

/// What holds now, and the words that said so, take the place of each outdated candidate.
pub(super) fn successors_first(search: &Search, ordered: &mut Vec<Candidate>, outdated: &Outdated) {
    let Search { query, gathered, allowed, .. } = search;
    for place in 0..ordered.len() {
        let Candidate { slot: old, score, .. } = ordered[place];
        let mut asked: Vec<_> = outdated.get(&old).into_iter().flatten().collect();
        asked.retain(|(span, _)| is_asked_about(span, old, query, gathered));
        if asked.is_empty() {
            continue;
        }
        ordered[place].move_by_succession(score - SETBACK);
        let successors = asked.iter().flat_map(|(span, now)| successors(span, *now));
        // One message may state both the old and the new.
        for (slot, lead) in successors.filter(|&(slot, _)| slot != old) {
            if allowed.has(slot) {
                Candidate::lift(ordered, slot, score + lead);
            }
        }
    }
    sort_by_score(ordered);
}

/// For a question about another time, the facts of then take the place of the present ones.
pub(super) fn asked_time_first(view: &View, ordered: &mut [Candidate]) {
    let facts =
        (0..).zip(&*ordered).filter_map(|(place, c)| Some((place, view.beliefs.span_at(c.slot)?)));
    let (asked, others): (Vec<(usize, _)>, Vec<_>) =
        facts.partition(|(_, span)| view.is_of_the_asked_time(span));
    for (present, span) in others {
        let score = ordered[present].score;
        for &(then, _) in asked.iter().filter(|(_, then)| then.lane == span.lane) {
            ordered[then].move_by_succession(ordered[then].score.max(score));
            ordered[present].move_by_succession(score - SETBACK);
        }
    }
    sort_by_score(ordered);
}

/// A summary goes below a source that has all the words that it was found by: that one has the
/// whole text, and its place.
pub(super) fn sources_first(
    gathered: &Gathered,
    ordered: &mut [Candidate],
    citations: &[(Slot, Slot)],
) {
    let places: HashMap<_, _> = ordered.iter().map(|candidate| candidate.slot).zip(0..).collect();
    let held = |slot: Slot| gathered.keywords.held(slot);
    for sources in citations.chunk_by(|a, b| a.0 == b.0) {
        let summary = sources[0].0;
        let covering = sources.iter().filter(|(_, source)| held(summary) & !held(*source) == 0);
        let scores = covering
            .filter_map(|(_, source)| places.get(source))
            .map(|&at: &usize| ordered[at].score);
        if let Some((best, &place)) =
            scores.reduce(f32::max).filter(|_| held(summary) != 0).zip(places.get(&summary))
        {
            ordered[place].move_by_succession(ordered[place].score.min(best - STEP));
        }
    }
    sort_by_score(ordered);
}

impl Candidate {
    /// Gives a successor at least this score, and adds it if it is no candidate yet.
    pub(super) fn lift(ordered: &mut Vec<Self>, slot: Slot, score: f32) {
        match ordered.iter_mut().find(|candidate| candidate.slot == slot) {
            Some(present) => present.move_by_succession(present.score.max(score)),
            None => {
                let mut absent = Self { slot, ..Self::default() };
                absent.move_by_succession(score);
                ordered.push(absent);
            }
        }
    }

    fn move_by_succession(&mut self, score: f32) {
        self.succession += score - std::mem::replace(&mut self.score, score);
    }
}

/// The fact that holds now and the words that said so, each with its lead over the outdated
/// candidate's place. The fact goes first, since it answers more plainly.
fn successors(span: &Span, now: Option<&Span>) -> impl Iterator<Item = (Slot, f32)> {
    let ending = span.closer.as_ref().filter(|closer| closer.act == Act::Ends);
    let fact = now.and_then(|now| now.opener().slot);
    let said = now.map(Span::opener);
    let words = said.or(ending.map(AsRef::as_ref)).and_then(|assertion| assertion.source_slot());
    fact.map(|slot| (slot, STEP)).into_iter().chain(words.map(|slot| (slot, 0.0)))
}

/// Whether the query wants to know how this stands at present, and didn't find the memory for
/// something else that it says.
fn is_asked_about(span: &Span, memory: Slot, query: &Query, gathered: &Gathered) -> bool {
    let old = span.opener();
    let asks = query.asks;
    let is_lookup = || {
        let value = old.terms.object.as_ref().map_or(0, |object| query.terms_in(&object.spelling));
        value != 0 && !asks.question
    };
    let looks_back = query.tense.looks_behind(Folded::new(&old.terms.text).as_str());
    if !asks.present && (looks_back || !query.said_in.is_empty() || is_lookup()) {
        return false;
    }
    let own = span.members.iter().rfind(|member| member.source_slot() == Some(memory));
    let quote = own.and_then(|member| member.evidence.as_ref()).map_or("", |e| &e.quote);
    let held = gathered.keywords.held(memory);
    let stated = query.terms_in(&old.terms.text) | query.terms_in(quote);
    query.share_of(stated) >= query.share_of(held) / 2.0
}
