//! All that is stored about a space's facts, or about those of some subjects.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::vocabulary::names_in;
use super::{Assertion, Entry, Key, Lane, Merge, Name, Names, Terms, Vocabulary};
use crate::model::Slot;
use crate::{MemoryId, Ontology};

/// As a time of knowing: with all that has been recorded.
pub(crate) const LATEST: i64 = i64::MAX;

/// What each takes in memory beside its words, with what is worked out from it.
const ASSERTION_BYTES: usize = 1400;
const NAME_BYTES: usize = 250;
/// The tables that hold a space's facts, at their smallest.
const FIRST_ASSERTION_BYTES: usize = 1500;
/// A space that has an ontology of its own has a copy of the built-in one under it.
const VOCABULARY_BYTES: usize = 40 << 10;

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    /// By number.
    pub(crate) assertions: Vec<Arc<Assertion>>,
    /// By number.
    pub(crate) merges: Vec<Merge>,
    /// The types that were set by hand.
    pub(crate) types: Vec<(Name, String)>,
    /// Each with the time from which it applies, oldest first.
    pub(crate) ontologies: Vec<(i64, Ontology)>,
    /// The slots of the facts that are archived.
    pub(crate) archived: HashSet<Slot>,
    /// The slots of the memories, of any kind, that somebody has archived or hidden. What a dream
    /// has archived is not among them.
    pub(crate) set_aside: HashSet<Slot>,
}

/// The merges and the ontology of one time, which decide what competes with what.
pub(crate) struct Lanes {
    pub(crate) names: Names,
    pub(crate) vocabulary: Arc<Vocabulary>,
}

impl Ledger {
    pub(crate) fn lanes(&self, known_at: i64) -> Lanes {
        let ontology = self.ontologies.iter().rfind(|(since, _)| *since <= known_at);
        Lanes {
            names: Names::at(&self.merges, known_at),
            vocabulary: Vocabulary::shared(ontology.map(|(_, ontology)| ontology)),
        }
    }

    pub(crate) fn assertion(&self, id: MemoryId) -> Option<&Arc<Assertion>> {
        self.assertions.iter().find(|assertion| assertion.id == id)
    }

    /// Adds it, or puts it in the place of its earlier state.
    pub(crate) fn put(&mut self, assertion: Arc<Assertion>) {
        match self.assertions.binary_search_by_key(&assertion.number, |held| held.number) {
            Ok(place) => self.assertions[place] = assertion,
            Err(place) => self.assertions.insert(place, assertion),
        }
    }

    /// An estimate of the memory that it takes, with what is worked out from it.
    pub(crate) fn bytes(&self) -> usize {
        let of_assertion = |assertion: &Arc<Assertion>| {
            let Assertion { terms, evidence, note, .. } = &**assertion;
            let names: usize = terms.names().map(|name| name.spelling.len()).sum();
            let quote = evidence.as_ref().map_or(0, |evidence| evidence.quote.len());
            ASSERTION_BYTES
                + names
                + terms.text.len()
                + quote
                + note.as_ref().map_or(0, String::len)
        };
        let of_ontology = |(_, ontology): &(i64, Ontology)| {
            names_in(ontology).map(|name| NAME_BYTES + 3 * name.len()).sum::<usize>()
        };
        self.assertions.iter().map(of_assertion).sum::<usize>()
            + (2 * self.merges.len() + self.types.len()) * NAME_BYTES
            + self.ontologies.iter().map(of_ontology).sum::<usize>()
            + if self.assertions.is_empty() { 0 } else { FIRST_ASSERTION_BYTES }
            + if self.ontologies.is_empty() { 0 } else { VOCABULARY_BYTES }
    }
}

impl Lanes {
    /// The lane of a statement, and its value there.
    pub(crate) fn place(&self, terms: &Terms) -> (Lane, Option<Key>) {
        let subject = self.names.entity(terms.subject.key);
        let object = terms.object.as_ref().map(|object| self.names.entity(object.key));
        let Some(relation) = &terms.relation else {
            return (Lane { subject, relation: None, object: Some(Key::of(&terms.text)) }, None);
        };
        let known = self.vocabulary.relation(relation.key);
        let key = known.map_or(relation.key, |known| known.name.key);
        if known.is_some_and(|known| known.single) {
            return (Lane { subject, relation: Some(key), object: None }, object);
        }
        let shared = known.and_then(|known| known.opposite).map_or(key, |other| other.min(key));
        (Lane { subject, relation: Some(shared), object }, Some(key))
    }

    /// The assertions that counted at that time.
    pub(crate) fn entries(&self, ledger: &Ledger, known_at: i64) -> HashMap<Lane, Vec<Entry>> {
        let mut entries = HashMap::<_, Vec<_>>::default();
        for assertion in ledger.assertions.iter().filter(|a| a.stands_at(known_at)) {
            let (lane, value) = self.place(&assertion.terms);
            entries.entry(lane).or_default().push((Arc::clone(assertion), value));
        }
        entries
    }
}
