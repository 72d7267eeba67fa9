//! Listing facts, entities and the ontology.

use std::sync::Arc;

use super::beliefs::{Beliefs, Moment};
use super::cache;
use super::names::name_of;
use super::reading::{self, Extent};
use super::records::{LATEST, Lanes, Ledger};
use super::timeline::Span;
use super::vocabulary::Vocabulary;
use crate::engine::Engine;
use crate::store::{SpaceRow, Tx};
use crate::types::NameKey;
use crate::{
    Entities, Error, Fact, Facts, FactsRequest, MemoryId, Ontology, Paging, Result, Space,
    Timestamp, Viewpoint,
};

/// Facts and the graph.
impl Space {
    /// The facts of one viewpoint.
    pub fn facts(&self, request: &FactsRequest) -> Result<Facts> {
        let engine = &self.engine;
        let subject = request.subject.as_deref().map(|name| name_of(name, None).key);
        let (beliefs, moment) = self.beliefs_of(subject, &request.viewpoint)?;
        let Lanes { names, vocabulary } = &beliefs.lanes;
        let subject = subject.map(|key| names.entity(key));
        let relation =
            request.relation.as_deref().map(|name| vocabulary.relation_key(NameKey::of(name)));
        let is_wanted = |span: &&Span| {
            let terms = &span.opener().terms;
            subject.is_none_or(|subject| subject == span.lane.subject)
                && (relation.is_none() || relation == vocabulary.relation_of(terms))
                && request.fact_type.is_none_or(|wanted| wanted == terms.fact_type)
                && beliefs.shows(span, moment)
        };
        let span_named = |id: &str| beliefs.span(id.parse().ok()?);
        let last = engine.paging.after()?.map(|id| span_named(id).ok_or_else(Paging::gone));
        let rest = beliefs.listed_after(last.transpose()?).filter(is_wanted);
        let shown = rest.filter_map(|span| shown(engine, &beliefs, span, moment.as_of));
        let (facts, next) = engine.paging.take(shown, |fact| fact.id.to_string());
        Ok(Facts { facts, next })
    }

    /// A fact with those that came before and after it, in order of time.
    pub fn fact_history(&self, id: MemoryId) -> Result<Facts> {
        let engine = &self.engine;
        let space = engine.find_space(&self.name)?.ok_or_else(|| Error::no_fact(id))?;
        let beliefs = beliefs_around(engine, &space, id)?;
        // The fact's own lane, and those of the facts that it replaced or was replaced by.
        let own = beliefs.span(id).ok_or_else(|| Error::no_fact(id))?.lane;
        let mut lanes = vec![own];
        let links = beliefs.spans().filter(|span| span.lane.subject == own.subject);
        let links = links.filter_map(|span| Some((span.lane, beliefs.successor(span)?.lane)));
        let links: Vec<_> =
            links.filter(|(old, new)| old != new && new.subject == own.subject).collect();
        while let Some(&(old, new)) =
            links.iter().find(|(a, b)| lanes.contains(a) != lanes.contains(b))
        {
            lanes.extend([old, new]);
        }
        let now = space.now().unix_micros();
        let spans = beliefs.listed_after(None).filter(|span| lanes.contains(&span.lane));
        let mut facts: Vec<_> =
            spans.filter_map(|span| shown(engine, &beliefs, span, now)).collect();
        facts.sort_by_key(|fact| fact.valid_at.map(Timestamp::unix_micros));
        let (facts, next) = engine.paging.cut(facts, |fact| fact.id.to_string())?;
        Ok(Facts { facts, next })
    }

    /// Everything that facts speak of.
    pub fn entities(&self) -> Result<Entities> {
        let (beliefs, _) = self.beliefs_at(&Viewpoint::default())?;
        let guard = &self.engine.options.guard;
        let all = beliefs.entities_among(beliefs.entity_keys());
        let all = all.into_iter().map(|entity| guard.redacted_entity(entity)).collect();
        let (entities, next) = self.engine.paging.cut(all, |entity| entity.name.clone())?;
        Ok(Entities { entities, next })
    }

    /// The ontology in force: the space's own, over the built-in one unless it is strict.
    pub fn ontology(&self) -> Result<Ontology> {
        let vocabulary = match self.engine.find_space(&self.name)? {
            Some(space) => self.engine.store.read(|tx| reading::read_vocabulary(tx, space.id))?,
            None => Vocabulary::shared(None),
        };
        Ok(vocabulary.ontology.clone())
    }

    pub(super) fn beliefs_at(&self, viewpoint: &Viewpoint) -> Result<(Arc<Beliefs>, Moment)> {
        self.beliefs_of(None, viewpoint)
    }

    /// At least the facts of `subject`, or with none, all.
    fn beliefs_of(
        &self,
        subject: Option<NameKey>,
        viewpoint: &Viewpoint,
    ) -> Result<(Arc<Beliefs>, Moment)> {
        let Some(space) = self.engine.find_space(&self.name)? else {
            let zone = &self.engine.options.zone;
            let moment = Moment::of(viewpoint, Timestamp::now(zone), zone)?;
            return Ok((Beliefs::of(&Ledger::default(), LATEST).into(), moment));
        };
        let beliefs = match (cache::beliefs_if_cached(&self.engine, &space)?, subject) {
            (Some(cached), _) => cached,
            (None, Some(subject)) => {
                let read = |tx: &mut Tx| reading::read(tx, space.id, Extent::Subjects(&[subject]));
                Beliefs::of(&self.engine.store.read(read)?, LATEST).into()
            }
            (None, None) => cache::beliefs(&self.engine, &space)?,
        };
        let moment = Moment::of(viewpoint, space.now(), &space.zone)?;
        Ok((beliefs.as_known_at(moment.known_at), moment))
    }
}

/// At least the facts that have the same subject as the assertion `id`.
pub(crate) fn beliefs_around(
    engine: &Engine,
    space: &SpaceRow,
    id: MemoryId,
) -> Result<Arc<Beliefs>> {
    if let Some(beliefs) = cache::beliefs_if_cached(engine, space)? {
        return Ok(beliefs);
    }
    engine.store.read(|tx| {
        let subjects = tx.subjects_around(id, None)?;
        let ledger = reading::read(tx, space.id, Extent::Subjects(&subjects))?;
        Ok(Beliefs::of(&ledger, LATEST).into())
    })
}

fn shown(engine: &Engine, beliefs: &Beliefs, span: &Span, as_of: i64) -> Option<Fact> {
    let mut fact = beliefs.fact(span, as_of);
    engine.shows_fact(&mut fact, span.opener().is_released).then_some(fact)
}
