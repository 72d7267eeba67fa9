//! Listing facts, entities and the ontology.

use super::beliefs_of;
use crate::engine::Engine;
use crate::facts::{Beliefs, Key, Moment, Span, Vocabulary, name_of};
use crate::store::Subjects;
use crate::{
    Entities, Error, Facts, FactsRequest, MemoryId, Ontology, Result, SpaceName, Viewpoint,
};

pub(crate) fn facts(engine: &Engine, name: &SpaceName, request: &FactsRequest) -> Result<Facts> {
    let subject = request.subject.as_deref().map(|subject| [name_of(subject, None).key]);
    let subjects = subject.as_ref().map_or(Subjects::All, |subject| Subjects::Only(subject));
    let (beliefs, moment) = beliefs_of(engine, name, subjects, &request.viewpoint)?;
    let names = &beliefs.lanes.names;
    let vocabulary = &beliefs.lanes.vocabulary;
    let relation = request.relation.as_deref().map(|name| vocabulary.relation_key(Key::of(name)));
    let is_wanted = |span: &&Span| {
        let terms = &span.opener().terms;
        beliefs.shows(span, moment)
            && subject.is_none_or(|[subject]| names.entity(subject) == span.lane.subject)
            && (relation.is_none() || relation == vocabulary.relation_of(terms))
            && request.fact_type.is_none_or(|wanted| wanted == terms.fact_type)
    };
    Ok(listed(engine, &beliefs, beliefs.spans.iter().filter(is_wanted), moment))
}

/// The fact's own lane, and those of the facts that it replaced or was replaced by.
pub(crate) fn history(engine: &Engine, name: &SpaceName, id: MemoryId) -> Result<Facts> {
    let subjects = engine.store.read(|tx| tx.subjects_around(id, None))?;
    let (beliefs, moment) =
        beliefs_of(engine, name, Subjects::Only(&subjects), &Viewpoint::default())?;
    let mut lanes = vec![beliefs.span(id).ok_or_else(|| Error::no_fact(id))?.lane];
    let links =
        beliefs.spans.iter().filter_map(|span| Some((span.lane, beliefs.successor(span)?.lane)));
    let links: Vec<_> = links.filter(|(old, new)| old != new).collect();
    while let Some(&(old, new)) = links.iter().find(|(a, b)| lanes.contains(a) != lanes.contains(b))
    {
        lanes.extend([old, new]);
    }
    let mut history =
        listed(engine, &beliefs, beliefs.spans.iter().filter(|s| lanes.contains(&s.lane)), moment);
    history.facts.sort_by_key(|fact| fact.valid_at.map(|at| at.unix_micros()));
    Ok(history)
}

fn listed<'a>(
    engine: &Engine,
    beliefs: &Beliefs,
    spans: impl Iterator<Item = &'a Span>,
    moment: Moment,
) -> Facts {
    let mut facts: Vec<_> = spans.map(|span| (beliefs.fact(span, moment.as_of), span)).collect();
    facts.retain_mut(|(fact, span)| engine.shows_fact(fact, span.opener().is_released));
    facts.sort_by_cached_key(|(fact, span)| {
        let times =
            [fact.valid_at, Some(span.opener().said_at)].map(|at| at.map(|at| at.unix_micros()));
        (fact.subject.to_lowercase(), fact.relation.clone(), times)
    });
    Facts { facts: facts.into_iter().map(|(fact, _)| fact).collect() }
}

pub(crate) fn entities(engine: &Engine, name: &SpaceName) -> Result<Entities> {
    let (beliefs, _) = beliefs_of(engine, name, Subjects::All, &Viewpoint::default())?;
    let redacted = |entity| engine.options.guard.redacted_entity(entity);
    Ok(Entities { entities: beliefs.entities().into_iter().map(redacted).collect() })
}

pub(crate) fn ontology(engine: &Engine, name: &SpaceName) -> Result<Ontology> {
    let Some(space) = engine.find_space(name)? else { return Ok(Vocabulary::new(None).ontology) };
    Ok(engine.store.read(|tx| tx.vocabulary(space.id))?.ontology)
}
