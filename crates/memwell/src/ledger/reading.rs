//! Reading a ledger from the store: all of it, or whole lanes of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;

use super::names::Names;
use super::records::{LATEST, Lanes, Ledger};
use super::vocabulary::Vocabulary;
use crate::Result;
use crate::store::Tx;
use crate::types::{Assertion, NameKey, SpaceId, Terms};

/// Which assertions a ledger holds.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    All,
    /// Those of these subjects, under every name that they have ever had.
    Subjects(&'a [NameKey]),
    /// Those that compete with these statements, by today's merges and ontology.
    Lanes(&'a [&'a Terms]),
}

pub(crate) fn read(tx: &mut Tx, space: SpaceId, extent: Extent) -> Result<Ledger> {
    let mut ledger = without_assertions(tx, space)?;
    ledger.assertions = match extent {
        Extent::All => tx.assertions(space)?,
        Extent::Subjects(subjects) => {
            let mut ever = Names::default();
            ledger.merges.iter().for_each(|merge| ever.merge(&merge.alias, &merge.entity));
            let names = subjects.iter().flat_map(|&subject| ever.all_of(subject));
            tx.assertions_of_subjects(space, &Vec::from_iter(names))?
        }
        Extent::Lanes(statements) => in_lanes(tx, space, &ledger.lanes(LATEST), statements)?,
    };
    ledger.assertions.sort_by_key(|assertion| assertion.number);
    ledger.assertions.dedup_by_key(|assertion| assertion.number);
    let slots: Vec<_> = ledger.assertions.iter().filter_map(|assertion| assertion.slot).collect();
    let among = if let Extent::All = extent { None } else { Some(&slots[..]) };
    ledger.archived = tx.archived_facts(space, among)?.into_iter().collect();
    ledger.set_aside = tx.set_aside(space)?.into_keys().collect();
    Ok(ledger)
}

/// With only what decides the lanes and the types.
pub(super) fn without_assertions(tx: &mut Tx, space: SpaceId) -> Result<Ledger> {
    Ok(Ledger {
        merges: tx.merges(space)?,
        types: tx.entity_types(space)?,
        ontologies: tx.ontologies(space)?,
        ..Ledger::default()
    })
}

/// Of the latest ontology.
pub(crate) fn read_vocabulary(tx: &mut Tx, space: SpaceId) -> Result<Arc<Vocabulary>> {
    Ok(Vocabulary::shared(tx.ontologies(space)?.last().map(|(_, ontology)| ontology)))
}

fn in_lanes(
    tx: &mut Tx,
    space: SpaceId,
    lanes: &Lanes,
    statements: &[&Terms],
) -> Result<Vec<Arc<Assertion>>> {
    let wanted: HashSet<_> = statements.iter().map(|terms| lanes.place(terms).0).collect();
    // By subject: the relations with one value at a time, and the objects of the other lanes.
    let mut keys = BTreeMap::<_, (BTreeSet<_>, Vec<_>)>::new();
    for lane in &wanted {
        let (relations, objects) = keys.entry(lane.subject).or_default();
        // A lane with an object may be named after its relation's opposite, which may be single.
        let known = lane.relation.and_then(|key| lanes.vocabulary.relation(key));
        if let Some(known) = known.filter(|known| known.single && lane.object.is_none()) {
            relations.extend(lanes.vocabulary.names_of(known.name.key));
        }
        objects.extend(lanes.names.all_of(lane.object.unwrap_or_default()));
    }
    let mut assertions = Vec::new();
    for (entity, (relations, objects)) in keys {
        let relations = Vec::from_iter(relations);
        for subject in lanes.names.all_of(entity) {
            assertions.extend(tx.assertions_with_relations(space, subject, &relations)?);
            assertions.extend(tx.assertions_with_objects(space, subject, &objects)?);
        }
    }
    // Another lane may have the same object, and a part of a lane would give wrong facts.
    assertions.retain(|assertion| wanted.contains(&lanes.place(&assertion.terms).0));
    Ok(assertions)
}
