use foldhash::HashSet;

use super::hide::hide_unless_agents;
use super::jobs::Scope;
use super::{erase, follow_up};
use crate::engine::Engine;
use crate::store::{SpaceRow, Tx};
use crate::{
    Error, ForgetRequest, Forgotten, Kind, Limits, MemoryId, Result, SpaceName, Trust, pages,
};

pub(crate) fn forget(
    engine: &Engine,
    name: &SpaceName,
    request: &ForgetRequest,
) -> Result<Forgotten> {
    let Some(&first) = request.ids.first() else { return Ok(Forgotten::default()) };
    if request.trust == Some(Trust::External) {
        return Err(Error::invalid("nothing is forgotten on the word of external text")
            .with_hint("ask with the trust agent or more"));
    }
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(first))?;
    let (forgotten, after) = engine.store.write(space.id, |tx, space| {
        let forgotten = apply(tx, space, &engine.options.limits, request)
            .map_err(|e| e.with_context("nothing was erased"))?;
        Ok((forgotten, space.clone()))
    })?;
    erase_copies(engine, &after)?;
    if after.next_slot > space.next_slot {
        follow_up(engine, &after, Scope::Since(space.last_change + 1));
    }
    Ok(forgotten)
}

fn apply(
    tx: &mut Tx,
    space: &mut SpaceRow,
    limits: &Limits,
    request: &ForgetRequest,
) -> Result<Forgotten> {
    let is_agent = request.trust == Some(Trust::Agent);
    let rows = tx.memories_by_id(space.id, &request.ids)?;
    let found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
    // An assertion that opens no fact has no memory, but can be erased too.
    let steps: HashSet<MemoryId> =
        request.ids.iter().copied().filter(|id| !found.contains(id)).collect();
    for &id in request.ids.iter().filter(|id| steps.contains(id)) {
        if is_agent || id.space != space.id || tx.subjects_around(id, None)?.is_empty() {
            return Err(Error::no_memory(id));
        }
    }
    let mut forgotten = Forgotten { erased: steps.len() as u64, ..Forgotten::default() };
    let (mut slots, mut facts) = (Vec::new(), Vec::from_iter(steps));
    let mut page_count = 0;
    for row in &rows {
        if is_agent && hide_unless_agents(tx, space, limits, row)? {
            forgotten.hidden += 1;
            continue;
        }
        forgotten.erased += 1;
        if let Some((kind, name)) = pages::page_of(&row.memory) {
            page_count += u64::from(pages::erase(tx, space, kind, name)?);
        } else {
            slots.push(row.slot);
            facts.extend((row.memory.kind == Kind::Fact).then_some(row.memory.id));
        }
    }
    if !slots.is_empty() || !facts.is_empty() {
        tx.leave_tombstones(space.id, &slots)?;
        let all = erase(tx, space, &slots, &facts)? + page_count;
        forgotten.derived = all.saturating_sub(forgotten.erased);
    }
    Ok(forgotten)
}

/// Removes what has just been erased from this process's index and from the files' bytes.
pub(crate) fn erase_copies(engine: &Engine, space: &SpaceRow) -> Result<()> {
    super::pack(engine, space);
    let erase = || {
        if engine.indexes.holds(space.id) {
            engine.indexes.read(&engine.store, space, |_| Ok(()))?;
        }
        engine.store.scrub()
    };
    erase().map_err(|error| error.with_context("forgotten, but not yet erased everywhere"))
}
