//! The graph as a source of candidates: the facts within two steps of what a query names.

use std::ops::Range;

use foldhash::HashMap;

use super::candidate::Candidate;
use super::gather::Gathered;
use super::signals::Signal;
use super::understand::Query;
use super::view::View;
use crate::FactStatus;
use crate::index::{Allowed, Index, TermSet};
use crate::ledger::{Beliefs, Span};
use crate::text::{self, Shape, TermKind};
use crate::types::built_in::USER;
use crate::types::{NameKey, Slot};

/// The most words of a name, or characters in Chinese.
const LONGEST_NAME: usize = 10;
/// An entity with more facts than this, as the user may have, leads only to those already gathered.
const MOST_FACTS_FOLLOWED: usize = 1000;
const FIRST_STEPS: usize = 32;
const PATHS: usize = 32;
/// "I" and "my" are in too many questions to count as much as a name.
const ASKER: f32 = 0.5;
/// The cosine with the query at which a path starts from a fact of the asker's without a shared word.
const NEAR_IN_MEANING: f32 = 0.3;
/// How far a fact is credited with the terms that only the other fact of its path holds: where the
/// second step brings in a term of the query, and where it doesn't. One fact with all is ahead.
const BORROWED: [f32; 2] = [0.8, 0.5];
/// The weight of the other fact's cosine. It tells paths apart by meaning, where their words don't.
const OF_COSINE: f32 = 0.1;

/// What the graph says of each fact that it reaches.
#[derive(Default)]
pub(super) struct Reached {
    entity: HashMap<Slot, f32>,
    path: HashMap<Slot, f32>,
}

impl Reached {
    pub(super) fn measure(&self, candidates: &mut [Candidate]) {
        for candidate in candidates {
            for (signal, values) in [(Signal::Entity, &self.entity), (Signal::Path, &self.path)] {
                candidate.signals[signal] = values.get(&candidate.slot).copied().unwrap_or(0.0);
            }
        }
    }
}

/// An entity to start from.
struct Seed {
    entity: NameKey,
    /// The query's terms that make up its name. `None` for the one who asks.
    name: Option<TermSet>,
}

/// A fact that can be recalled, and how it matches the query.
#[derive(Clone, Copy)]
struct Hop<'a> {
    span: &'a Span,
    slot: Slot,
    held: TermSet,
    cosine: f32,
}

/// Adds the facts that it reaches to `gathered`.
pub(super) fn traverse(
    view: &View,
    index: &Index,
    query: &Query,
    allowed: &Allowed,
    gathered: &mut Gathered,
) -> Reached {
    let beliefs = &*view.beliefs;
    let mut reached = Reached::default();
    if beliefs.spans().next().is_none() {
        return reached;
    }
    let seeds = seeds(beliefs, index, query);
    let rest = !seeds.iter().filter_map(|seed| seed.name).fold(0, |all, name| all | name);
    let whole = query.share_of(query.terms_where(|_| true) & rest);
    let cover = |terms: TermSet| query.share_of(terms & rest) / whole.max(1e-6);
    let steps_from = |entity: NameKey| {
        facts_about(beliefs, entity, &gathered.slots).into_iter().filter_map(|span| {
            let slot = span.opener().slot.filter(|&slot| allowed.has(slot))?;
            let cosine = gathered.nearest(slot).map_or(0.0, |nearest| nearest.cosine.max(0.0));
            Some(Hop { span, slot, held: gathered.keywords.held(slot), cosine })
        })
    };

    let mut first = Vec::new();
    for seed in &seeds {
        for step in steps_from(seed.entity) {
            let value = match seed.name {
                None if step.span.lane.subject == seed.entity => ASKER,
                // A name that the fact holds has counted among the keywords.
                Some(name) if name & step.held == 0 => 1.0,
                _ => 0.0,
            };
            raise(&mut reached.entity, step.slot, value);
            first.push((seed, step));
        }
    }
    let fit = |step: &Hop| cover(step.held) + step.cosine;
    first.sort_by(|(_, a), (_, b)| fit(b).total_cmp(&fit(a)).then(b.slot.cmp(&a.slot)));
    first.truncate(FIRST_STEPS);

    // Where one fact has all that was asked, a second would only be in the way.
    let is_answered = whole == 0.0 || first.iter().any(|(_, step)| cover(step.held) > 0.99);
    let mut paths = Vec::new();
    for (seed, one) in first.iter().filter(|_| !is_answered) {
        let (subject, object) = beliefs.ends_of(one.span);
        let Some(middle) = object.into_iter().chain([subject]).find(|&end| end != seed.entity)
        else {
            continue;
        };
        let is_lead = seed.name.is_some() || cover(one.held) > 0.0 || one.cosine >= NEAR_IN_MEANING;
        let second = steps_from(middle).filter(|two| two.slot != one.slot);
        paths.extend(second.filter(|two| is_lead || cover(two.held) > 0.0).map(|two| [*one, two]));
    }
    let fit = |[one, two]: &[Hop; 2]| cover(one.held | two.held) + (one.cosine + two.cosine) / 2.0;
    let slots = |path: &[Hop; 2]| path.map(|step| step.slot);
    paths.sort_by(|a, b| fit(b).total_cmp(&fit(a)).then(slots(b).cmp(&slots(a))));
    // Keyword signals are scaled to the best candidate's, and so is what is borrowed.
    let held = gathered.slots.iter().map(|&slot| query.share_of(gathered.keywords.held(slot)));
    let best = held.fold(1e-6, f32::max);
    for [one, two] in paths.into_iter().take(PATHS) {
        let credit = BORROWED[usize::from(cover(two.held & !one.held) == 0.0)];
        for (own, other) in [(one, two), (two, one)] {
            let borrowed = (query.share_of(other.held & !own.held) / best).min(1.0);
            raise(&mut reached.path, own.slot, credit * borrowed + OF_COSINE * other.cosine);
        }
        let named = reached.entity.get(&one.slot).copied().unwrap_or(0.0);
        raise(&mut reached.entity, two.slot, named / 2.0);
    }

    let named = first.iter().filter(|(seed, _)| seed.name.is_some()).map(|(_, step)| step.slot);
    let added: Vec<Slot> = named.chain(reached.path.keys().copied()).collect();
    gathered.slots.extend(added);
    gathered.slots.sort_unstable();
    gathered.slots.dedup();
    reached
}

fn facts_about<'a>(beliefs: &'a Beliefs, entity: NameKey, gathered: &[Slot]) -> Vec<&'a Span> {
    let facts = Vec::from_iter(beliefs.about(entity).take(MOST_FACTS_FOLLOWED + 1));
    if facts.len() <= MOST_FACTS_FOLLOWED {
        return facts;
    }
    let is_about_it = |span: &&Span| {
        let (subject, object) = beliefs.ends_of(span);
        span.void != Some(FactStatus::Withdrawn) && (subject == entity || object == Some(entity))
    };
    gathered.iter().filter_map(|&slot| beliefs.span_at(slot)).filter(is_about_it).collect()
}

fn raise(values: &mut HashMap<Slot, f32>, slot: Slot, value: f32) {
    let held = values.entry(slot).or_default();
    *held = held.max(value);
}

fn seeds(beliefs: &Beliefs, index: &Index, query: &Query) -> Vec<Seed> {
    let folded = &query.folded;
    let names = &beliefs.lanes.names;
    let seed = |(key, span): (NameKey, Range<usize>)| {
        let span = folded.origin(&span);
        let name = Some(query.terms_where(|term| text::overlap(&term.span, &span)));
        Seed { entity: names.entity(key), name }
    };
    let mut seeds: Vec<_> = named_in(beliefs, query).into_iter().map(seed).collect();
    if Shape::of(folded).first_person {
        // In a space with one speaker, that is who asks.
        let mut speakers = index.speakers.iter().map(|(name, _)| NameKey::of(name));
        let only = speakers.next().filter(|_| speakers.next().is_none());
        let askers = only.into_iter().chain([NameKey::of(USER)]);
        seeds.extend(askers.map(|key| Seed { entity: names.entity(key), name: None }));
        seeds.dedup_by_key(|seed| (seed.entity, seed.name));
    }
    seeds
}

/// The entities that a query names, each with its span. Where names overlap, the first and longest.
fn named_in(beliefs: &Beliefs, query: &Query) -> Vec<(NameKey, Range<usize>)> {
    let folded = &query.folded;
    let mut units = query.wording.clone();
    let is_one_character = |span: &Range<usize>| folded.as_str()[span.clone()].chars().count() == 1;
    units.retain(|term| match term.kind {
        TermKind::Stop => {
            folded.as_str()[term.span.clone()].is_ascii() || is_one_character(&term.span)
        }
        kind => kind.is_content(),
    });
    let mut named = Vec::new();
    let mut taken = 0;
    for (place, unit) in units.iter().enumerate() {
        let run = &units[place..units.len().min(place + LONGEST_NAME)];
        let Some(shortest) = run.iter().position(|term| term.kind.is_content()) else { continue };
        let name = |last: &text::Term| {
            let span = unit.span.start..last.span.end;
            let key = NameKey::of_folded(folded.as_str().get(span.clone())?);
            beliefs.about(key).next().map(|_| (key, span))
        };
        if let Some(name) =
            run[shortest..].iter().rev().filter(|_| unit.span.start >= taken).find_map(name)
        {
            taken = name.1.end;
            named.push(name);
        }
    }
    named
}
