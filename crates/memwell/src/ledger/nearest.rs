//! The current facts that a policy is shown beside a claim.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::beliefs::Beliefs;
use super::reading::{self, Extent};
use super::records::{LATEST, Lanes};
use crate::store::{SpaceRow, Tx};
use crate::types::{NameKey, Terms};
use crate::{Fact, Result};

/// How many facts with a claim's subject, and its relation or object, a policy is shown.
const MOST_RELATED: usize = 8;
/// Among how many of a relation's latest facts the current ones are looked for.
const MOST_SEARCHED: u32 = 3 * MOST_RELATED as u32;
const MOST_SOURCES: usize = 8;

pub(crate) struct Nearest {
    lanes: Lanes,
    /// By subject and then relation or object, the latest first.
    filed: HashMap<[NameKey; 2], Vec<Fact>>,
}

impl Nearest {
    pub(crate) fn read(tx: &mut Tx, space: &SpaceRow, claims: &[&Terms]) -> Result<Self> {
        let lanes = reading::without_assertions(tx, space.id)?.lanes(LATEST);
        let mut objects = HashMap::<_, Vec<_>>::default();
        let mut relations = BTreeSet::new();
        for claim in claims {
            for subject in lanes.names.all_of(claim.subject.key) {
                let names = claim.object.iter().flat_map(|object| lanes.names.all_of(object.key));
                objects.entry(subject).or_default().extend(names);
                if let Some(relation) = lanes.vocabulary.relation_of(claim) {
                    let aliases = lanes.vocabulary.names_of(relation);
                    relations.extend(aliases.chain([relation]).map(|key| (subject, key)));
                }
            }
        }
        let mut related = Vec::new();
        for (subject, objects) in objects {
            related.extend(tx.assertions_with_objects(space.id, subject, &objects)?);
        }
        for (subject, relation) in relations {
            related.extend(tx.latest_openers(space.id, subject, relation, MOST_SEARCHED)?);
        }
        let related: Vec<_> = related.iter().map(|assertion| &assertion.terms).collect();
        let beliefs = Beliefs::of(&reading::read(tx, space.id, Extent::Lanes(&related))?, LATEST);

        let now = space.now().unix_micros();
        let mut filed = HashMap::<_, Vec<_>>::default();
        for span in beliefs.spans().rev().filter(|span| span.holds_at(now)) {
            for key in keys_of(&lanes, &span.opener().terms) {
                let facts = filed.entry(key).or_default();
                if facts.len() < MOST_RELATED {
                    let mut fact = beliefs.fact(span, now);
                    fact.sources.truncate(MOST_SOURCES);
                    facts.push(fact);
                }
            }
        }
        Ok(Self { lanes, filed })
    }

    /// Those with the same object first, and the latest first among them.
    pub(crate) fn to(&self, claim: &Terms) -> Vec<Fact> {
        let mut nearest: Vec<Fact> = Vec::new();
        let keys = keys_of(&self.lanes, claim);
        for fact in keys.iter().filter_map(|key| self.filed.get(key)).flatten() {
            if nearest.len() < MOST_RELATED && nearest.iter().all(|known| known.id != fact.id) {
                nearest.push(fact.clone());
            }
        }
        nearest
    }
}

fn keys_of(lanes: &Lanes, terms: &Terms) -> Vec<[NameKey; 2]> {
    let subject = lanes.names.entity(terms.subject.key);
    let object = terms.object.as_ref().map(|object| lanes.names.entity(object.key));
    let relation = lanes.vocabulary.relation_of(terms);
    object.into_iter().chain(relation).map(|key| [subject, key]).collect()
}
