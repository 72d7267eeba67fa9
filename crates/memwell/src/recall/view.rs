//! What a request may see: the memories and facts of one viewpoint.

use std::sync::Arc;

use super::understand::Query;
use crate::facts::{Beliefs, LATEST, Moment, Span};
use crate::index::{Index, Traits};
use crate::index_cache::Snapshot;
use crate::model::Slot;
use crate::text::{self, Period};
use crate::{FactStatus, Filter, Kind, Result, Timestamp, Viewpoint, Zone};

pub(crate) struct View {
    pub(crate) beliefs: Arc<Beliefs>,
    pub(crate) moment: Moment,
    /// What was said after this is hidden, unless it tells of that time.
    said_by: i64,
    /// The past that the query itself asks about.
    past: Option<Past>,
}

enum Past {
    /// "Where did I live before?"
    Any,
    /// "Where did I live in 2021?"
    During(Vec<Period>),
}

impl View {
    pub(crate) fn new(snapshot: &Snapshot, viewpoint: &Viewpoint) -> Result<Self> {
        let moment = Moment::of(viewpoint, &snapshot.space.zone)?;
        let beliefs = match moment.known_at {
            LATEST => snapshot.facts.beliefs(),
            known_at => Arc::new(Beliefs::of(&snapshot.facts.ledger, known_at)),
        };
        let said_by = if viewpoint.as_of.is_some() { moment.as_of } else { i64::MAX };
        Ok(Self { beliefs, moment, said_by, past: None })
    }

    /// A question about the past is a request for its facts, unless the caller has named a time.
    pub(super) fn following(self, query: &Query) -> Self {
        let past = match &query.said_in[..] {
            _ if self.moment.is_named || query.asks.present => None,
            [] => query.tense.names_an_earlier_time().then_some(Past::Any),
            periods => Some(Past::During(periods.into())),
        };
        Self { past, ..self }
    }

    /// Whether the fact has ended, and held in the past that the query asks about.
    pub(super) fn is_of_the_past(&self, span: &Span) -> bool {
        let day = |at: Timestamp| text::day_of(at.date());
        let overlaps = |period: &Period| {
            span.start.is_none_or(|start| day(start) <= period.last)
                && span.end.is_some_and(|end| day(end) > period.first)
        };
        span.status_at(self.moment.as_of) == FactStatus::Ended
            && match &self.past {
                None => false,
                Some(Past::Any) => true,
                Some(Past::During(periods)) => periods.iter().any(overlaps),
            }
    }

    /// For each slot, whether it holds a memory that is in view and meets the filter.
    pub(crate) fn allowed(&self, index: &Index, filter: &Filter, zone: &Zone) -> Result<Vec<bool>> {
        index.allowed(filter, zone, |slot, traits| self.shows(slot, traits))
    }

    fn shows(&self, slot: Slot, traits: &Traits) -> bool {
        let Self { beliefs, moment, .. } = self;
        if traits.kind == Kind::Fact {
            return beliefs
                .span_at(slot)
                .is_some_and(|span| beliefs.shows(span, *moment) || self.is_of_the_past(span));
        }
        let tells_of_then = || beliefs.drawn_from(slot).any(|span| span.holds_at(moment.as_of));
        (moment.all || !traits.archived)
            && traits.created_at <= moment.known_at
            && (traits.at <= self.said_by || tells_of_then())
    }
}
