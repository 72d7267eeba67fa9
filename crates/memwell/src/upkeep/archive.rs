//! Archiving memories, and bringing them back.

use crate::ledger::{self, Beliefs, Extent, LATEST};
use crate::store::Tx;
use crate::types::{Slot, SpaceId};
use crate::unit_of_work::screening;
use crate::{Cause, ChangeAction, Error, MemoryId, Moved, Result, Space, Trust};

impl Space {
    /// Keeps memories out of recall, without erasing them.
    pub fn archive(&self, ids: &[MemoryId]) -> Result<Moved> {
        shift(self, ids, ChangeAction::Archived)
    }

    /// Brings memories back from the archive.
    pub fn unarchive(&self, ids: &[MemoryId]) -> Result<Moved> {
        shift(self, ids, ChangeAction::Restored)
    }
}

fn shift(space: &Space, ids: &[MemoryId], action: ChangeAction) -> Result<Moved> {
    let engine = &space.engine.with_cause(Cause::Archive);
    let Some(&first) = ids.first() else { return Ok(Moved::default()) };
    let space = engine.find_space(&space.name)?.ok_or_else(|| Error::no_memory(first))?;
    engine.write(space.id, |work| {
        let rows = work.tx.memories_by_id(work.space.id, ids)?;
        let trust = engine.trust(None, Trust::Owner);
        screening::unless_shared(work.space, trust, "archive a memory or bring it back")?;
        let found: foldhash::HashMap<_, _> =
            rows.iter().map(|row| (row.memory.id, &row.memory)).collect();
        for id in ids {
            let memory = found.get(id).filter(|memory| !memory.is_quarantined());
            let memory =
                memory.ok_or_else(|| Error::no_memory(*id).with_context("nothing was moved"))?;
            if trust < memory.trust.max(Trust::User) {
                return Err(Error::refused(format!("the trust {trust} can't move {id}"))
                    .with_hint("nothing was moved; the owner can"));
            }
        }
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        let moved = match action {
            ChangeAction::Archived => set_aside(work.tx, work.space.id, slots)?,
            _ => {
                let sources = sources_in_the_way(work.tx, work.space.id, &slots)?;
                work.tx.restore(work.space.id, &[slots, sources].concat())?
            }
        };
        work.log_any(action, &moved)?;
        Ok(Moved { moved: moved.len() as u64 })
    })
}

/// Returns those that nobody had set aside before. One that a dream has archived is among them,
/// since what rests on it goes only now.
fn set_aside(tx: &mut Tx, space: SpaceId, mut slots: Vec<Slot>) -> Result<Vec<Slot>> {
    let moved = tx.archive(space, &slots)?;
    let already = tx.set_aside(space)?;
    slots.retain(|slot| moved.binary_search(slot).is_ok() || !already.contains_key(slot));
    Ok(slots)
}

/// A fact that has gone into the archive with its sources comes back with the first of them.
fn sources_in_the_way(tx: &mut Tx, space: SpaceId, slots: &[Slot]) -> Result<Vec<Slot>> {
    let subjects = tx.subjects_at(space, slots)?;
    let beliefs = Beliefs::of(&ledger::read(tx, space, Extent::Subjects(&subjects))?, LATEST);
    let facts = slots.iter().filter_map(|&slot| beliefs.span_at(slot));
    let facts = facts.filter(|span| beliefs.has_only_sources_set_aside(span));
    Ok(facts.flat_map(|span| span.opener().cited()).map(|(slot, _)| slot).collect())
}
