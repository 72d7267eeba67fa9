//! Each space's facts in memory. A change is followed by working out its lanes again, and no others.

use std::sync::Arc;

use super::beliefs::Beliefs;
use super::reading::{self, Extent};
use super::records::LATEST;
use super::vocabulary::names_in;
use crate::engine::{Cached, Engine};
use crate::store::{Logged, SpaceRow, Tx};
use crate::{ChangeAction, Ontology, Result};

/// What each takes in memory beside its words, with what is worked out from it.
const ASSERTION_BYTES: usize = 1400;
const NAME_BYTES: usize = 250;
/// The tables that hold a space's facts, at their smallest.
const FIRST_ASSERTION_BYTES: usize = 1500;
/// A space that has an ontology of its own has a copy of the built-in one under it.
const VOCABULARY_BYTES: usize = 40 << 10;

/// What is believed now, by all that the space had when `space` was read, or later.
pub(crate) fn beliefs(engine: &Engine, space: &SpaceRow) -> Result<Arc<Beliefs>> {
    engine.cache.read(&engine.store, space, |_, beliefs, _: &Arc<Beliefs>| Ok(Arc::clone(beliefs)))
}

/// For a caller who needs so little that reading it from the store beats loading it all.
pub(crate) fn beliefs_if_cached(engine: &Engine, space: &SpaceRow) -> Result<Option<Arc<Beliefs>>> {
    engine.cache.holds::<Arc<Beliefs>>(space.id).then(|| beliefs(engine, space)).transpose()
}

/// A reader may keep them for as long as it likes. Whoever follows the log meanwhile makes a copy.
impl Cached for Arc<Beliefs> {
    fn load(tx: &mut Tx, space: &SpaceRow) -> Result<Self> {
        Ok(Self::new(Beliefs::of(&reading::read(tx, space.id, Extent::All)?, LATEST)))
    }

    fn follow(&mut self, tx: &mut Tx, space: &SpaceRow, changes: &[Logged]) -> Result<bool> {
        use ChangeAction::{Archived, Asserted, Forgotten, Hidden, Restored};
        let has = |action| changes.iter().any(|change| change.action == action);
        // Erased assertions leave no rows to follow. Their erasure is logged as these two changes.
        let erases_assertions = |pair: &[Logged]| {
            pair[0].action == Forgotten && pair[1].action == Asserted && pair[0].at == pair[1].at
        };
        if changes.windows(2).any(erases_assertions) {
            return Ok(false);
        }
        if has(Asserted) {
            let now = reading::without_assertions(tx, space.id)?;
            let old = &self.ledger;
            if now.merges != old.merges
                || now.types != old.types
                || now.ontologies != old.ontologies
            {
                return Ok(false);
            }
            let changed = tx.assertions_changed_after(space.id, changes[0].number - 1)?;
            Self::make_mut(self).update(changed);
        }
        if has(Archived) || has(Hidden) || has(Restored) {
            let ledger = &mut Self::make_mut(self).ledger;
            ledger.archived = tx.archived_facts(space.id, None)?.into_iter().collect();
            ledger.set_aside = tx.set_aside(space.id)?.into_keys().collect();
        }
        Ok(true)
    }

    fn bytes(&self) -> usize {
        let ledger = &self.ledger;
        let of_ontology = |(_, ontology): &(i64, Ontology)| {
            names_in(ontology).map(|name| NAME_BYTES + 3 * name.len()).sum::<usize>()
        };
        size_of::<Beliefs>()
            + self.text_bytes
            + ledger.assertions.len() * ASSERTION_BYTES
            + (2 * ledger.merges.len() + ledger.types.len()) * NAME_BYTES
            + ledger.ontologies.iter().map(of_ontology).sum::<usize>()
            + if ledger.assertions.is_empty() { 0 } else { FIRST_ASSERTION_BYTES }
            + if ledger.ontologies.is_empty() { 0 } else { VOCABULARY_BYTES }
    }
}
