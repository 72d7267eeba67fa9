//! What a request may see: the memories and facts of one viewpoint.

use std::sync::Arc;

use super::snapshot::Snapshot;
use super::understand::Query;
use crate::engine::Engine;
use crate::index::{Allowed, INDEXED_FIELDS, Index, Traits};
use crate::ledger::{Beliefs, LATEST, Moment, Span};
use crate::store::SpaceRow;
use crate::text::{self, Day, Period};
use crate::types::{DAY_MICROS, MemoryTest, Slot};
use crate::{FactStatus, Filter, Result, Timestamp, Viewpoint, Writer, Zone};

/// Few rows are read at once, since each may take megabytes.
const ROWS_AT_ONCE: usize = 32;

pub(crate) struct View {
    pub(crate) beliefs: Arc<Beliefs>,
    pub(crate) moment: Moment,
    /// What was said after this is hidden, unless it tells of that time.
    said_by: i64,
    /// The time that the query itself asks about.
    asked: Option<AskedTime>,
}

enum AskedTime {
    /// "Where did I live before?"
    Earlier,
    /// "Where did I live in 2021?"
    During(Vec<Period>),
}

impl View {
    pub(crate) fn new(snapshot: &Snapshot, viewpoint: &Viewpoint) -> Result<Self> {
        let moment = Moment::of(viewpoint, snapshot.space.now(), &snapshot.space.zone)?;
        let beliefs = Arc::clone(snapshot.beliefs).as_known_at(moment.known_at);
        let said_by = if viewpoint.as_of.is_some() { moment.as_of } else { i64::MAX };
        Ok(Self { beliefs, moment, said_by, asked: None })
    }

    /// A question about another time is a request for its facts, unless the caller has named one.
    pub(super) fn following(self, query: &Query) -> Self {
        // "This year" and "today" are about the present.
        let today = (self.moment.as_of / DAY_MICROS) as Day;
        let is_asked = |period: &&Period| period.first > today || query.said_in.contains(period);
        let periods: Vec<_> = query.periods.iter().filter(is_asked).copied().collect();
        let asked = match &periods[..] {
            _ if self.moment.is_named || query.asks.present => None,
            [] => query.tense.names_an_earlier_time().then_some(AskedTime::Earlier),
            _ => Some(AskedTime::During(periods)),
        };
        Self { asked, ..self }
    }

    /// Whether the fact doesn't hold now, but does at the time that the query asks about.
    pub(super) fn is_of_the_asked_time(&self, span: &Span) -> bool {
        let day = |at: Timestamp| text::day_of(at.date());
        let overlaps = |period: &Period| {
            span.start.is_none_or(|start| day(start) <= period.last)
                && span.end.is_none_or(|end| day(end) > period.first)
        };
        match (&self.asked, span.status_at(self.moment.as_of)) {
            (Some(AskedTime::Earlier), FactStatus::Ended) => true,
            (Some(AskedTime::During(periods)), FactStatus::Ended | FactStatus::Upcoming) => {
                periods.iter().any(overlaps)
            }
            _ => false,
        }
    }

    /// The memories that are in view and meet the filter.
    pub(crate) fn allowed<'a>(
        &'a self,
        index: &'a Index,
        filter: &'a Filter,
        zone: &Zone,
        reader: &Writer,
    ) -> Result<Allowed<'a>> {
        let allowed =
            index.allowed(filter, zone, reader, |slot, traits| self.shows(slot, traits))?;
        let is_usual = self.moment.known_at == LATEST && self.said_by == i64::MAX;
        Ok(if is_usual { allowed.showing_the_usual(filter) } else { allowed })
    }

    #[inline]
    fn shows(&self, slot: Slot, traits: &Traits) -> bool {
        let Self { beliefs, moment, .. } = self;
        if traits.hidden && !moment.all {
            return false;
        }
        if traits.kind.is_fact() {
            return beliefs.span_at(slot).is_some_and(|span| {
                beliefs.shows(span, *moment) || self.is_of_the_asked_time(span)
            });
        }
        let tells_of_then = || beliefs.drawn_from(slot).any(|span| span.holds_at(moment.as_of));
        (moment.all || !traits.archived)
            && traits.created_at <= moment.known_at
            && (traits.at <= self.said_by || tells_of_then())
    }
}

/// Applies the filter's predicate, where the index hasn't been able to. Either test ends with the
/// request, whose next read of the store then fails.
pub(crate) fn narrow_by_rows(
    engine: &Engine,
    space: &SpaceRow,
    filter: &Filter,
    allowed: &mut Allowed,
) -> Result<()> {
    if let Some(budget) = engine.store.budget.clone() {
        allowed.stop_when(move || budget.is_cancelled());
    }
    let test = filter.predicate.as_ref().map(|it| MemoryTest::new(it, &space.zone)).transpose()?;
    let Some(test) = test.filter(|test| !test.reads_only(&INDEXED_FIELDS)) else { return Ok(()) };
    let slots = Vec::from_iter(allowed.entries().map(|(slot, _)| slot));
    let mut kept = Vec::new();
    engine.store.read(|tx| {
        for chunk in slots.chunks(ROWS_AT_ONCE) {
            let rows = tx.memories_at(space.id, chunk)?.into_iter();
            kept.extend(rows.filter(|row| test.is_met_by(&row.memory)).map(|row| row.slot));
        }
        Ok(())
    })?;
    allowed.keep_only(kept);
    Ok(())
}
