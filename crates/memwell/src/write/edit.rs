use super::jobs::Scope;
use super::{Revision, admit, embed, erase, extract, follow_up};
use crate::engine::Engine;
use crate::store::{MemoryRow, Reason, SpaceRow, Subjects, Tx};
use crate::{
    EditRequest, Error, ErrorKind, Grounds, Memory, Result, SpaceName, Timestamp, Zone, pages,
};

pub(crate) fn edit(engine: &Engine, name: &SpaceName, request: EditRequest) -> Result<Memory> {
    let EditRequest { id, text, tags, metadata, if_version } = request;
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(id))?;
    engine.models.agree_with(&space)?;
    let (memory, space, scope) = engine.store.write(space.id, |tx, space| {
        let mut row =
            tx.memories_by_id(space.id, &[id])?.pop().ok_or_else(|| Error::no_memory(id))?;
        let old = row.memory.clone();
        if old.kind.is_derived() {
            return Err(Error::invalid(format!("{id} is a {}, which can't be edited", old.kind))
                .with_hint("use `memwell fact correct` on a fact, or edit or forget its source"));
        }
        if let Some((kind, _)) = pages::page_of(&old) {
            return Err(Error::invalid(format!("{id} stands for a {kind}"))
                .with_hint(format!("edit that with `memwell {kind}`")));
        }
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

        let (is_reworded, change) = (memory.text != old.text, space.last_change + 1);
        let outdated = row.vector_key.take_if(|_| is_reworded);
        tx.replace_memory(space.id, &row)?;
        tx.release_vectors(space.id, outdated.as_slice())?;
        if row.vector_key.is_none() {
            embed::queue(tx, space, [(row.slot, &row.memory)])?;
        }
        if is_reworded {
            extract::queue(tx, space, &*engine.options.policy, [(row.slot, &row.memory)])?;
        }
        tx.log(space, Reason::Edited, &[row.slot])?;
        if is_reworded {
            withdraw_facts(tx, space, &row)?;
            let summaries = tx.summaries_citing(space.id, &[row.slot])?;
            if !summaries.is_empty() {
                erase(tx, space, &summaries, &[])?;
            }
            pages::generated::scrub(tx, space, &[row.slot], &[])?;
        }
        Ok((row.memory, space.clone(), Scope::Since(change)))
    })?;
    follow_up(engine, &space, scope);
    Ok(memory)
}

/// What the old words supported no longer counts. The new ones are read afresh.
fn withdraw_facts(tx: &mut Tx, space: &mut SpaceRow, source: &MemoryRow) -> Result<()> {
    let subjects = tx.subjects_around(source.memory.id, Some(source.slot))?;
    if subjects.is_empty() {
        return Ok(());
    }
    let mut revision = Revision::open(tx, space.id, Subjects::Only(&subjects))?;
    let drawn = revision.ledger.assertions.iter().filter(|a| a.source_slot() == Some(source.slot));
    revision.withdraw(&drawn.map(|a| a.id).collect::<Vec<_>>(), Grounds::SourceEdited, None);
    revision.commit(tx, space)
}
