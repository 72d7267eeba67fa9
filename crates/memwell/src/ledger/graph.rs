//! The facts around an entity, breadth first.

use foldhash::{HashMap, HashSet};

use super::name_of;
use crate::{Error, Graph, GraphRequest, Result, Space};

impl Space {
    /// The facts around an entity.
    pub fn graph(&self, request: &GraphRequest) -> Result<Graph> {
        let engine = &self.engine;
        let (beliefs, moment) = self.beliefs_at(&request.viewpoint)?;
        let start = beliefs.lanes.names.entity(name_of(&request.entity, None).key);
        let first = beliefs.entity(start).ok_or_else(|| Error::no_entity(&request.entity))?;

        let redacted = |entity| engine.options.guard.redacted_entity(entity);
        let mut graph =
            Graph { entities: vec![redacted(first)], facts: Vec::new(), truncated: false };
        let mut places = HashMap::from_iter([(start, 0)]);
        let mut queue = std::collections::VecDeque::from([(start, 0)]);
        let mut seen = HashSet::default();
        while let Some((entity, depth)) =
            queue.pop_front().filter(|(_, depth)| *depth < request.depth)
        {
            let shown = beliefs.about(entity).filter(|span| beliefs.shows(span, moment));
            for span in shown.filter(|span| seen.insert(span.opener().id)) {
                if graph.facts.len() == request.limit {
                    return Ok(Graph { truncated: true, ..graph });
                }
                let mut fact = beliefs.fact(span, moment.as_of);
                if !engine.shows_fact(&mut fact, span.opener().is_released) {
                    continue;
                }
                let mut name_of = |end| {
                    let place = *places.entry(end).or_insert_with(|| {
                        graph.entities.extend(beliefs.entity(end).map(redacted));
                        queue.push_back((end, depth + 1));
                        graph.entities.len() - 1
                    });
                    graph.entities[place].name.clone()
                };
                let (subject, object) = beliefs.ends_of(span);
                fact.subject = name_of(subject);
                fact.object = object.map(name_of);
                graph.facts.push(fact);
            }
        }
        Ok(graph)
    }
}
