//! What a request may see: the memories and facts of one viewpoint.

use std::sync::Arc;

use crate::facts::{Beliefs, LATEST, Moment};
use crate::index::{Index, Traits};
use crate::index_cache::Snapshot;
use crate::model::Slot;
use crate::{Filter, Kind, Result, Viewpoint, Zone};

pub(crate) struct View {
    pub(crate) beliefs: Arc<Beliefs>,
    pub(crate) moment: Moment,
    /// What was said after this is hidden, unless it tells of that time.
    said_by: i64,
}

impl View {
    pub(crate) fn new(snapshot: &Snapshot, viewpoint: &Viewpoint) -> Result<Self> {
        let moment = Moment::of(viewpoint, &snapshot.space.zone)?;
        let beliefs = match moment.known_at {
            LATEST => snapshot.facts.beliefs(),
            known_at => Arc::new(Beliefs::of(&snapshot.facts.ledger, known_at)),
        };
        let said_by = if viewpoint.as_of.is_some() { moment.as_of } else { i64::MAX };
        Ok(Self { beliefs, moment, said_by })
    }

    /// For each slot, whether it holds a memory that is in view and meets the filter.
    pub(crate) fn allowed(&self, index: &Index, filter: &Filter, zone: &Zone) -> Result<Vec<bool>> {
        index.allowed(filter, zone, |slot, traits| self.shows(slot, traits))
    }

    fn shows(&self, slot: Slot, traits: &Traits) -> bool {
        let Self { beliefs, moment, .. } = self;
        if traits.kind == Kind::Fact {
            return beliefs.span_at(slot).is_some_and(|span| beliefs.shows(span, *moment));
        }
        let tells_of_then = || beliefs.drawn_from(slot).any(|span| span.holds_at(moment.as_of));
        (moment.all || !traits.archived)
            && traits.created_at <= moment.known_at
            && (traits.at <= self.said_by || tells_of_then())
    }
}
