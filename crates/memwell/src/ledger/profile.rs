//! Which facts make up a person's profile.

use std::cmp::Reverse;

use super::{Beliefs, Span};
use crate::types::NameKey;
use crate::{FactType, Grounds, Trust};

/// The most facts that a profile is made from.
pub(crate) const PROFILE_FACTS: usize = 60;

impl Beliefs {
    /// The person's current facts, the most important first. What was recorded after `recorded_by`
    /// may end or replace one, but adds none.
    pub(crate) fn profile_of(&self, person: NameKey, now: i64, recorded_by: i64) -> Vec<&Span> {
        let person = self.lanes.names.entity(person);
        let belongs = |span: &&Span| {
            span.lane.subject == person
                && self.goes_back_to(span, recorded_by)
                && self.suits_a_profile(span, now)
        };
        let mut spans: Vec<_> = self.about(person).filter(belongs).collect();
        spans.sort_by_cached_key(|span| self.importance(span, recorded_by));
        spans
    }

    /// Whether the fact, the one that it replaced, or an earlier reading of its source, had been
    /// recorded by then.
    fn goes_back_to(&self, span: &Span, recorded_by: i64) -> bool {
        let fact = span.opener();
        let replaced = fact.replaced.and_then(|id| self.span(id));
        let readings = fact.source_slot().into_iter().flat_map(|source| self.drawn_from(source));
        let edited = readings.filter(|old| old.opener().is_withdrawn_for(Grounds::SourceEdited));
        let mut line = [span].into_iter().chain(replaced).chain(edited);
        line.any(|span| span.opener().recorded_at.unix_micros() <= recorded_by)
    }

    pub(crate) fn suits_a_profile(&self, span: &Span, now: i64) -> bool {
        span.opener().trust > Trust::External && self.is_current(span, now)
    }

    /// Who they are comes first, then allergies and instructions, and tastes and events last.
    fn importance(&self, span: &Span, recorded_by: i64) -> impl Ord + use<> {
        let fact = span.opener();
        let relation =
            fact.terms.relation.as_ref().and_then(|r| self.lanes.vocabulary.relation(r.key));
        let rank = match (fact.terms.fact_type, relation) {
            (FactType::Episodic, _) => 4,
            (FactType::Procedural, _) => 1,
            (_, Some(known)) if known.single => 0,
            (_, Some(known)) if known.name.spelling == "allergic_to" => 1,
            (_, Some(known)) if known.opposite.is_some() => 3,
            _ => 2,
        };
        let said = span
            .supporters()
            .filter(|said| said.merges.is_none() && said.recorded_at.unix_micros() <= recorded_by);
        (rank, Reverse(said.take(3).count()), Reverse(fact.said_at.unix_micros()), fact.number)
    }
}
