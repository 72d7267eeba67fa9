use super::jobs::{self, Scope};
use super::{admit, follow_up};
use crate::engine::Engine;
use crate::store::Reason;
use crate::{EditRequest, Error, ErrorKind, Memory, Result, SpaceName, Timestamp, Zone};

pub(crate) fn edit(engine: &Engine, name: &SpaceName, request: EditRequest) -> Result<Memory> {
    let EditRequest { id, text, tags, metadata, if_version } = request;
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(id))?;
    engine.models.agree_with(&space)?;
    let (memory, space, scope) = engine.store.write(space.id, |tx, space| {
        let mut row =
            tx.memories_by_id(space.id, &[id])?.pop().ok_or_else(|| Error::no_memory(id))?;
        let old = row.memory.clone();
        if let Some(expected) = if_version.filter(|&expected| expected != old.version) {
            let message = format!("{id} is at version {}, not {expected}", old.version);
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint(format!("read it again with `memwell get {id}`, then edit that")));
        }
        let memory = &mut row.memory;
        memory.text = text.unwrap_or_else(|| old.text.clone());
        memory.tags = tags.unwrap_or_else(|| old.tags.clone());
        memory.metadata = metadata.unwrap_or_else(|| old.metadata.clone());
        if *memory == old {
            return Ok((old, space.clone(), Scope::Spare));
        }
        admit::validate_content(
            &memory.text,
            &memory.tags,
            &memory.metadata,
            &engine.options.limits,
        )?;
        memory.version += 1;
        memory.updated_at = Timestamp::now(&Zone::UTC);

        let outdated = row.vector_key.take_if(|_| memory.text != old.text);
        tx.replace_memory(space.id, &row)?;
        tx.release_vectors(space.id, outdated.as_slice())?;
        if row.vector_key.is_none() {
            jobs::queue(tx, space, [(row.slot, &row.memory)])?;
        }
        tx.log(space, Reason::Edited, &[row.slot])?;
        Ok((row.memory, space.clone(), Scope::Since(space.last_change)))
    })?;
    follow_up(engine, &space, scope);
    Ok(memory)
}
