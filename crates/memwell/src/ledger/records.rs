//! All that is stored about a space's facts, or about some of its lanes.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::timeline::LaneEntry;
use super::{Lane, Names, Vocabulary};
use crate::types::{Assertion, Merge, Name, NameKey, Slot, Terms};
use crate::{MemoryId, Ontology};

/// As a time of knowing: with all that has been recorded.
pub(crate) const LATEST: i64 = i64::MAX;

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
#[derive(Clone)]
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

    /// Adds it, or puts it in the place of its earlier state, which it returns.
    pub(crate) fn put(&mut self, assertion: Arc<Assertion>) -> Option<Arc<Assertion>> {
        match self.assertions.binary_search_by_key(&assertion.number, |held| held.number) {
            Ok(place) => Some(std::mem::replace(&mut self.assertions[place], assertion)),
            Err(place) => {
                self.assertions.insert(place, assertion);
                None
            }
        }
    }
}

impl Lanes {
    /// The lane of a statement, and its value there.
    pub(crate) fn place(&self, terms: &Terms) -> (Lane, Option<NameKey>) {
        let subject = self.names.entity(terms.subject.key);
        let object = terms.object.as_ref().map(|object| self.names.entity(object.key));
        let Some(relation) = &terms.relation else {
            let sentence = NameKey::of(&terms.text);
            return (Lane { subject, relation: None, object: Some(sentence) }, None);
        };
        let known = self.vocabulary.relation(relation.key);
        let key = known.map_or(relation.key, |known| known.name.key);
        if known.is_some_and(|known| known.single) {
            return (Lane { subject, relation: Some(key), object: None }, object);
        }
        let shared = known.and_then(|known| known.opposite).map_or(key, |other| other.min(key));
        (Lane { subject, relation: Some(shared), object }, Some(key))
    }

    /// The statement's relation as the ontology spells it.
    pub(super) fn relation_name(&self, terms: &Terms) -> Option<String> {
        let name = terms.relation.as_ref()?;
        Some(self.vocabulary.relation(name.key).map_or(name, |known| &known.name).spelling.clone())
    }

    /// The assertions that counted at that time.
    pub(crate) fn entries(&self, ledger: &Ledger, known_at: i64) -> HashMap<Lane, Vec<LaneEntry>> {
        let mut entries = HashMap::<_, Vec<_>>::default();
        for assertion in ledger.assertions.iter().filter(|a| a.stands_at(known_at)) {
            let (lane, value) = self.place(&assertion.terms);
            entries.entry(lane).or_default().push((Arc::clone(assertion), value));
        }
        entries
    }
}
