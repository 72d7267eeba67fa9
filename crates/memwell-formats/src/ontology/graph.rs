//! Triples, indexed for the questions that OWL raises. Every walk is safe from cycles.

use std::collections::{BTreeMap, BTreeSet};

use oxrdf::{Term, Triple};

use super::vocabulary::shortened;

const BLANK: &str = "_:";

/// By predicate, and then by subject.
type Index = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// A node is a shortened IRI, or `_:` and a label.
#[derive(Default)]
pub(super) struct Graph {
    links: Index,
    literals: Index,
}

impl FromIterator<Triple> for Graph {
    fn from_iter<T: IntoIterator<Item = Triple>>(triples: T) -> Self {
        let text = |term| match term {
            Term::NamedNode(iri) => shortened(iri.into_string()),
            Term::BlankNode(node) => format!("{BLANK}{}", node.as_str()),
            Term::Literal(literal) => literal.value().into(),
        };
        let mut graph = Self::default();
        for Triple { subject, predicate, object } in triples {
            let index = if object.is_literal() { &mut graph.literals } else { &mut graph.links };
            let by_subject = index.entry(text(predicate.into())).or_default();
            by_subject.entry(text(subject.into())).or_default().push(text(object));
        }
        graph
    }
}

impl Graph {
    pub(super) fn objects(&self, subject: &str, predicate: &str) -> Vec<&str> {
        values(&self.links, subject, predicate)
    }

    pub(super) fn literals(&self, subject: &str, predicate: &str) -> Vec<&str> {
        values(&self.literals, subject, predicate)
    }

    /// Each subject and object that the predicate links.
    pub(super) fn pairs<'a>(
        &'a self,
        predicate: &str,
    ) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.links.get(predicate).into_iter().flatten().flat_map(|(subject, objects)| {
            objects.iter().map(move |object| (subject.as_str(), object.as_str()))
        })
    }

    pub(super) fn is_a(&self, subject: &str, class: &str) -> bool {
        self.objects(subject, "rdf:type").contains(&class)
    }

    /// The members of the lists that the predicate points to.
    pub(super) fn members(&self, subject: &str, predicate: &str) -> Vec<&str> {
        let cells = reach(self.objects(subject, predicate), |cell| self.objects(cell, "rdf:rest"));
        cells.into_iter().flat_map(|cell| self.objects(cell, "rdf:first")).collect()
    }
}

fn values<'a>(index: &'a Index, subject: &str, predicate: &str) -> Vec<&'a str> {
    let values = index.get(predicate).and_then(|by_subject| by_subject.get(subject));
    values.into_iter().flatten().map(String::as_str).collect()
}

/// The starts and all that `next` leads to from them, once each and nearest first.
pub(super) fn reach<'a>(
    starts: Vec<&'a str>,
    next: impl Fn(&'a str) -> Vec<&'a str>,
) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let mut found: Vec<_> = starts.into_iter().filter(|node| seen.insert(*node)).collect();
    let mut visited = 0;
    while let Some(&node) = found.get(visited) {
        found.extend(next(node).into_iter().filter(|node| seen.insert(*node)));
        visited += 1;
    }
    found
}

pub(super) fn is_blank(node: &str) -> bool {
    node.starts_with(BLANK)
}
