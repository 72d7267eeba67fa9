use super::pack;
use crate::engine::Engine;
use crate::facts::{Beliefs, LATEST};
use crate::model::{Slot, SpaceId};
use crate::store::{Subjects, Tx};
use crate::{ChangeAction, Error, MemoryId, Moved, Result, SpaceName, Trust};

pub(crate) fn archive(engine: &Engine, name: &SpaceName, ids: &[MemoryId]) -> Result<Moved> {
    shift(engine, name, ids, ChangeAction::Archived)
}

pub(crate) fn restore(engine: &Engine, name: &SpaceName, ids: &[MemoryId]) -> Result<Moved> {
    shift(engine, name, ids, ChangeAction::Restored)
}

fn shift(
    engine: &Engine,
    name: &SpaceName,
    ids: &[MemoryId],
    action: ChangeAction,
) -> Result<Moved> {
    let Some(&first) = ids.first() else { return Ok(Moved::default()) };
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(first))?;
    let moved = engine.store.write(space.id, |tx, space| {
        let rows = tx.memories_by_id(space.id, ids)?;
        let trust = engine.trust(None, Trust::Owner);
        super::screen::unless_shared(space, trust, "archive a memory or bring it back")?;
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
            ChangeAction::Archived => set_aside(tx, space.id, slots)?,
            _ => {
                let sources = sources_in_the_way(tx, space.id, &slots)?;
                tx.restore(space.id, &[slots, sources].concat())?
            }
        };
        if !moved.is_empty() {
            tx.log(space, action, &moved)?;
        }
        Ok(moved.len() as u64)
    })?;
    pack(engine, &space);
    Ok(Moved { moved })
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
    let beliefs = Beliefs::of(&tx.ledger(space, Subjects::Only(&subjects))?, LATEST);
    let facts = slots.iter().filter_map(|&slot| beliefs.span_at(slot));
    let facts = facts.filter(|span| beliefs.has_only_sources_set_aside(span));
    Ok(facts.flat_map(|span| span.opener().cited()).map(|(slot, _)| slot).collect())
}
