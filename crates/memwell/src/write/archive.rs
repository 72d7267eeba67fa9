use super::pack;
use crate::engine::Engine;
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
            ChangeAction::Archived => tx.archive(space.id, &slots)?,
            _ => tx.restore(space.id, &slots)?,
        };
        if !moved.is_empty() {
            tx.log(space, action, &moved)?;
        }
        Ok(moved.len() as u64)
    })?;
    pack(engine, &space);
    Ok(Moved { moved })
}
