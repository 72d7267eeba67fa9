//! Listing, releasing and dropping what waits for the owner.

use foldhash::HashSet;

use super::Matcher;
use crate::engine::Engine;
use crate::model::Intent;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::{self, Scope, embed, extract};
use crate::{
    ChangeAction, Error, ErrorKind, ForgetRequest, Forgotten, GuardAction, Held, HeldRequest, Hold,
    Options, Released, Result, SpaceName, forget, pages,
};

pub(crate) fn held(engine: &Engine, name: &SpaceName, request: &HeldRequest) -> Result<Held> {
    let rows = engine.store.read(|tx| {
        let space = tx.space_named(name)?;
        chosen(tx, space.as_ref(), request)
    })?;
    Ok(Held { memories: rows.into_iter().map(|row| row.memory).collect() })
}

pub(crate) fn drop_held(
    engine: &Engine,
    name: &SpaceName,
    request: &HeldRequest,
) -> Result<Forgotten> {
    let ids = held(engine, name, request)?.memories.into_iter().map(|memory| memory.id);
    forget::forget(engine, name, &ForgetRequest::ids(ids))
}

/// All or none. A memory keeps its trust: the owner has let it in, and hasn't said it.
pub(crate) fn release(
    engine: &Engine,
    name: &SpaceName,
    request: &HeldRequest,
) -> Result<Released> {
    let Some(before) = engine.find_space(name)? else {
        return held(engine, name, request).map(|_| Released::default());
    };
    engine.models.agree_with(&before)?;
    let (released, after) = engine.store.write(before.id, |tx, space| {
        let rows = chosen(tx, Some(space), request)?;
        let released = rows.len() as u64;
        let (intents, memories): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.memory.intent.is_some());
        if !memories.is_empty() {
            let_in(tx, space, &engine.options, memories)?;
        }
        carry_out(tx, space, &engine.options, &intents)?;
        Ok((released, space.clone()))
    })?;
    write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    Ok(Released { released })
}

fn chosen(tx: &mut Tx, space: Option<&SpaceRow>, request: &HeldRequest) -> Result<Vec<MemoryRow>> {
    let mut rows = Vec::new();
    if let Some(space) = space {
        let matcher = Matcher::new(&request.origin, space)?;
        rows = match request.ids.is_empty() {
            true => tx.held_memories(space.id)?,
            false => tx.memories_by_id(space.id, &request.ids)?,
        };
        rows.retain(|MemoryRow { memory, .. }| {
            memory.held.is_some_and(|hold| request.hold.is_none_or(|wanted| wanted == hold))
                && !memory.kind.is_derived()
                && matcher.has_memory(memory)
        });
    }
    let found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
    match request.ids.iter().find(|id| !found.contains(id)) {
        Some(id) => Err(Error::new(ErrorKind::NotFound, format!("{id} isn't held here"))
            .with_hint("`memwell quarantine list` shows what is")),
        None => Ok(rows),
    }
}

fn let_in(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    mut rows: Vec<MemoryRow>,
) -> Result<()> {
    for row in &mut rows {
        let memory = &mut row.memory;
        memory.clearance.is_released |= memory.held.take() == Some(Hold::Quarantined);
        memory.findings.retain(|finding| finding.action == GuardAction::Redact);
        tx.save_hold(space.id, row)?;
    }
    let memories = rows.iter().map(|row| (row.slot, &row.memory));
    embed::queue(tx, space, memories.clone())?;
    // Each in a job of its own run of slots, so that the memories between aren't read twice.
    for run in rows.chunk_by(|a, b| a.slot + 1 == b.slot) {
        extract::queue(tx, space, &*options.policy, run.iter().map(|row| (row.slot, &row.memory)))?;
    }
    tx.log(space, ChangeAction::Released, &memories.map(|(slot, _)| slot).collect::<Vec<_>>())?;
    write::rebuild::queue_documents(
        tx,
        space,
        &*options.policy,
        rows.iter().filter_map(|row| row.document_key),
    )
}

/// Makes the facts and edits that the notes stand for, in their order, and erases the notes.
fn carry_out(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    rows: &[MemoryRow],
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
    tx.log(space, ChangeAction::Released, &slots)?;
    write::erase(tx, space, &slots, &[])?;
    rows.iter().try_for_each(|MemoryRow { memory, .. }| {
        let done = match memory.intent {
            Some(Intent::Fact) => write::stating::release(tx, space, options, memory),
            _ => pages::held::release(tx, space, options, memory),
        };
        done.map_err(|error| error.with_context(format!("nothing was released: {}", memory.id)))
    })
}
