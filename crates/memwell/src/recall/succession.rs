//! A memory that states what has since changed is marked, and ranks below what holds now.

use foldhash::HashMap;

use super::gather::Found;
use super::rank::Candidate;
use super::understand::Query;
use super::view::View;
use crate::facts::{Act, Beliefs, Span};
use crate::index::Index;
use crate::model::{Slot, SpaceId};
use crate::store::Tx;
use crate::text::{self, Folded};
use crate::{FactStatus, Kind, Result};

/// How far an outdated candidate falls, in shares of the weighted sum.
const SETBACK: f32 = 1.5;

/// Each fact that a candidate states and that no longer holds, with the one that holds instead.
pub(super) type Outdated<'a> = HashMap<Slot, Vec<(&'a Span, Option<&'a Span>)>>;

pub(super) fn outdated<'a>(
    tx: &mut Tx,
    space: SpaceId,
    (view, index): (&'a View, &Index),
    candidates: &[Candidate],
) -> Result<Outdated<'a>> {
    let (beliefs, as_of) = (&*view.beliefs, view.moment.as_of);
    let slots = candidates.iter().map(|candidate| candidate.slot);
    let is_summary =
        |slot: &Slot| index.entry(*slot).is_some_and(|e| e.traits.kind == Kind::Summary);
    let cited = tx.sources_of(space, &slots.clone().filter(is_summary).collect::<Vec<_>>())?;

    let mut outdated = Outdated::default();
    for (candidate, source) in slots.map(|slot| (slot, slot)).chain(cited) {
        for span in beliefs.drawn_from(source).chain(beliefs.span_at(source)) {
            let is_over = match span.status_at(as_of) {
                FactStatus::Ended => true,
                status => status == FactStatus::Withdrawn && span.successor.is_some(),
            };
            let now = is_over.then(|| holding_after(beliefs, span, as_of));
            // After Taipei, Tokyo and Taipei again, the first statement is true once more.
            if let Some(now) = now.filter(|now| now.is_none_or(|now| !says_the_same(span, now))) {
                outdated.entry(candidate).or_default().push((span, now));
            }
        }
    }
    Ok(outdated)
}

fn says_the_same(a: &Span, b: &Span) -> bool {
    (a.lane, a.value) == (b.lane, b.value)
}

/// What holds in the fact's lane, or else in the lane of what took its place.
fn holding_after<'a>(beliefs: &'a Beliefs, span: &'a Span, as_of: i64) -> Option<&'a Span> {
    const MOST_LANES: usize = 8;
    let line = std::iter::successors(Some(span), |span| beliefs.successor(span));
    line.take(MOST_LANES).find_map(|span| beliefs.in_lane(span.lane).rfind(|s| s.holds_at(as_of)))
}

/// What holds now, and the words that said so, take the place of each outdated candidate.
pub(super) fn successors_first(
    ordered: &mut Vec<Candidate>,
    outdated: &Outdated,
    (query, found): (&Query, &Found),
    allowed: &[bool],
) {
    for place in 0..ordered.len() {
        let Candidate { slot: old, score, .. } = ordered[place];
        let mut asked: Vec<_> = outdated.get(&old).into_iter().flatten().collect();
        asked.retain(|(span, _)| is_asked_about(span, old, query, found));
        if asked.is_empty() {
            continue;
        }
        ordered[place].move_by_succession(score - SETBACK);
        let successors = asked.iter().flat_map(|(span, now)| successors(span, *now));
        // One message may state both the old and the new.
        for (slot, lead) in successors.filter(|&(slot, _)| slot != old) {
            if allowed.get(slot as usize) != Some(&true) {
                continue;
            }
            match ordered.iter_mut().find(|candidate| candidate.slot == slot) {
                Some(present) => present.move_by_succession(present.score.max(score + lead)),
                None => {
                    let mut absent = Candidate::unmeasured(slot);
                    absent.move_by_succession(score + lead);
                    ordered.push(absent);
                }
            }
        }
    }
    ordered.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// For a question about the past, the facts of then take the place of those that followed them.
pub(super) fn past_first(ordered: &mut [Candidate], view: &View) {
    let facts =
        (0..).zip(&*ordered).filter_map(|(place, c)| Some((place, view.beliefs.span_at(c.slot)?)));
    let (past, others): (Vec<(usize, _)>, Vec<_>) =
        facts.partition(|(_, span)| view.is_of_the_past(span));
    for (later, span) in others {
        let score = ordered[later].score;
        for &(earlier, _) in past.iter().filter(|(_, old)| old.lane == span.lane) {
            ordered[earlier].move_by_succession(ordered[earlier].score.max(score));
            ordered[later].move_by_succession(score - SETBACK);
        }
    }
    ordered.sort_by(|a, b| b.score.total_cmp(&a.score));
}

impl Candidate {
    fn move_by_succession(&mut self, score: f32) {
        self.succession += score - std::mem::replace(&mut self.score, score);
    }
}

/// Each with its lead over the outdated one's place: the fact answers more plainly than its words.
fn successors(span: &Span, now: Option<&Span>) -> impl Iterator<Item = (Slot, f32)> {
    let ending = span.closer.as_ref().filter(|closer| closer.act == Act::Ends);
    let (fact, said) = (now.and_then(|now| now.opener().slot), now.map(Span::opener));
    let words = said.or(ending.map(AsRef::as_ref)).and_then(|assertion| assertion.source_slot());
    fact.map(|slot| (slot, 0.01)).into_iter().chain(words.map(|slot| (slot, 0.0)))
}

/// Whether the query wants to know how this stands at present, and didn't find the memory for
/// something else that it says.
fn is_asked_about(span: &Span, memory: Slot, query: &Query, found: &Found) -> bool {
    let old = span.opener();
    let terms_of = |text: &str| {
        let terms = text::terms(&Folded::new(text));
        query.terms_where(|asked| terms.iter().any(|term| term.id == asked.id))
    };
    let asks = query.asks;
    let is_lookup = || {
        let value = old.terms.object.as_ref().map_or(0, |object| terms_of(&object.spelling));
        value != 0 && !asks.question
    };
    let looks_back = query.tense.looks_behind(Folded::new(&old.terms.text).as_str());
    if !asks.present && (looks_back || !query.said_in.is_empty() || is_lookup()) {
        return false;
    }
    let own = span.members.iter().rfind(|member| member.source_slot() == Some(memory));
    let quote = own.and_then(|member| member.evidence.as_ref()).map_or("", |e| &e.quote);
    let (held, stated) =
        (found.keywords.held[memory as usize], terms_of(&old.terms.text) | terms_of(quote));
    query.share_of(stated) >= query.share_of(held) / 2.0
}
