//! An agent's `forget` of what it didn't write: kept from every read until the owner decides.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::statements;
use crate::ledger::{Revision, erasing};
use crate::pages::profile;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::types::{Assertion, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Error, ErrorDetail, MemoryId, Result, Trust};

/// What one request hides.
pub(super) struct Hiding<'a> {
    revision: &'a Revision,
    by_id: HashMap<MemoryId, &'a Assertion>,
    /// The memories that facts rest on.
    cited: HashSet<Slot>,
    /// A fact is hidden together with the memories that say nothing else.
    takes_sources: bool,
    /// Each memory that was named, with all that is hidden because of it.
    hidden: Vec<(Slot, Vec<Slot>)>,
}

impl<'a> Hiding<'a> {
    pub(super) fn new(revision: &'a Revision, takes_sources: bool) -> Self {
        let assertions = &revision.ledger.assertions;
        Self {
            revision,
            by_id: assertions.iter().map(|assertion| (assertion.id, &**assertion)).collect(),
            cited: assertions.iter().flat_map(|fact| fact.cited()).map(|(slot, _)| slot).collect(),
            takes_sources,
            hidden: Vec::new(),
        }
    }

    /// Takes on the memory and what would be erased with it, unless agents wrote all of that.
    pub(super) fn hides(&mut self, tx: &mut Tx, space: &SpaceRow, row: &MemoryRow) -> Result<bool> {
        let MemoryRow { slot, memory, .. } = row;
        let facts = if memory.kind.is_fact() { vec![memory.id] } else { Vec::new() };
        let mut doomed = Vec::new();
        if !facts.is_empty() || self.cited.contains(slot) {
            let sources = BTreeSet::from([*slot]);
            let ids = erasing::assertions_to_erase(&self.revision.ledger, &sources, &facts);
            doomed.extend(ids.iter().filter_map(|id| self.by_id.get(id)));
        }
        let mut trusts: BTreeSet<_> = doomed.iter().map(|fact: &&&Assertion| fact.trust).collect();
        trusts.insert(memory.trust);
        let mut slots: Vec<_> = doomed.iter().filter_map(|fact| fact.slot).chain([*slot]).collect();
        if self.takes_sources && !facts.is_empty() {
            for source in statements::sources_of(tx, space, self.revision, &facts)? {
                trusts.insert(source.row.memory.trust);
                slots.extend(source.is_erased_whole().then_some(source.row.slot));
            }
        }
        if trusts.contains(&Trust::Owner) {
            let id = memory.id;
            let message = format!("{id} is the owner's, so an agent can't forget it");
            return Err(Error::refused(message)
                .with_hint("the owner can")
                .with_detail(ErrorDetail::OwnerMustForget { id }));
        }
        let is_agents_wait = memory.intent.is_some() && memory.trust <= Trust::Agent;
        if trusts.iter().eq([&Trust::Agent]) || is_agents_wait {
            return Ok(false);
        }
        self.hidden.push((*slot, slots));
        Ok(true)
    }

    pub(super) fn finish(self, work: &mut UnitOfWork) -> Result<()> {
        if self.hidden.is_empty() {
            return Ok(());
        }
        let profiles: HashSet<_> =
            work.tx.profiles(work.space.id)?.iter().map(|row| row.slot).collect();
        let mut changed = BTreeSet::new();
        for (named, mut slots) in self.hidden {
            // A profile is retired instead, so that it is written anew from what is left.
            let summaries = work.tx.summaries_citing(work.space.id, &slots)?;
            let (retired, others): (Vec<_>, Vec<_>) =
                summaries.iter().partition(|slot| profiles.contains(slot));
            slots.extend(others);
            work.tx.hide(work.space.id, named, &slots)?;
            changed.extend(slots);
            changed.extend(work.tx.archive(work.space.id, &retired)?);
        }
        work.log(ChangeAction::Hidden, &Vec::from_iter(changed))?;
        profile::publish(work, false).map(drop)
    }
}
