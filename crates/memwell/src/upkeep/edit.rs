//! Editing a memory. What was derived from its old words goes.

use super::erasure::erase;
use crate::engine::Engine;
use crate::guard::{Screen, keys_of};
use crate::ingest::forgotten;
use crate::store::{MemoryRow, SpaceRow};
use crate::types::{Body, validate_content};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Cause, ChangeAction, EditRequest, Error, ErrorDetail, ErrorKind, Memory, Result, Space, Trust,
    ledger, pages,
};

impl Space {
    /// Makes a new version of a memory, under the same id. Its facts are extracted anew.
    pub fn edit(&self, request: EditRequest) -> Result<Memory> {
        let engine = &self.engine.with_cause(Cause::Edit);
        let EditRequest { id, text, tags, metadata, if_version, relayed } = request;
        let space = engine.existing_space(&self.name)?.ok_or_else(|| Error::no_memory(id))?;
        engine.write(space.id, |work| {
            let row = work.tx.visible_memory(space.id, id)?.ok_or_else(|| Error::no_memory(id))?;
            let old = &row.memory;
            check(engine, work.space, old, if_version)?;
            let mut new = Memory {
                text: text.unwrap_or_else(|| old.text.clone()),
                tags: tags.unwrap_or_else(|| old.tags.clone()),
                metadata: metadata.unwrap_or_else(|| old.metadata.clone()),
                ..old.clone()
            };
            if new == *old {
                return Ok(new);
            }
            validate_content(&new.text, &new.tags, &new.metadata, &engine.options.limits)?;
            screen(work, old, &mut new)?;
            if relayed {
                forgotten::refuse_in(work.tx, work.space, &new.text, &old.text)?;
            }
            replace(work, row, new)
        })
    }
}

fn check(engine: &Engine, space: &SpaceRow, old: &Memory, if_version: Option<u32>) -> Result<()> {
    let id = old.id;
    let editor = engine.trust(None, Trust::Owner);
    check_kind(old)?;
    if editor < old.trust {
        let message = format!("{id} has the trust {}, which {editor} can't change", old.trust);
        return Err(Error::refused(message).with_hint("remember what is true now instead"));
    }
    if old.held.is_none() {
        screening::unless_shared(space, editor, "edit what everybody sees")?;
    }
    match if_version.filter(|&expected| expected != old.version) {
        Some(expected) => {
            let message = format!("{id} is at version {}, not {expected}", old.version);
            Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("read it again, then edit that")
                .with_detail(ErrorDetail::StaleVersion { id, current: old.version }))
        }
        None => Ok(()),
    }
}

fn check_kind(memory: &Memory) -> Result<()> {
    let Memory { id, kind, .. } = memory;
    Err(match memory.body() {
        Body::Message { .. } | Body::Note { .. } | Body::Passage(_) => return Ok(()),
        Body::Fact | Body::Summary(_) => {
            Error::invalid(format!("{id} is a {kind}, which can't be edited"))
                .with_hint("edit or forget its source, or correct the fact")
                .with_detail(ErrorDetail::NotEditable)
        }
        Body::Page { kind, .. } => Error::invalid(format!("{id} stands for a {kind}"))
            .with_hint(format!("edit the {kind} itself"))
            .with_detail(ErrorDetail::IsAPage { kind }),
        Body::Item => {
            Error::invalid(format!("{id} is an item")).with_hint("put a new value under its key")
        }
        Body::Waiting(_) => Error::invalid(format!("{id} stands for a fact or an edit that waits"))
            .with_hint("forget it, and write it anew"),
    })
}

/// An edit that would have to wait is refused, so that it can't take the memory out of recall.
fn screen(work: &mut UnitOfWork, old: &Memory, new: &mut Memory) -> Result<()> {
    let UnitOfWork { engine, tx, space, .. } = work;
    let guard = &engine.options.guard;
    // Words that were let in only as a quotation are judged again.
    let mut as_read = old.clone();
    let has_passed = guard.passes(&mut as_read) && !as_read.is_quoted_by_guard();
    let passed = has_passed.then_some(&*old.text);
    let mut screen = Screen::of_memory(guard, old).in_space(space.is_shared).inheriting(passed);
    let mut keys = Screen::new(guard, engine.trust(None, Trust::Owner), keys_of(old));
    keys.protection(true);
    screening::rate(tx, space, guard, &mut screen)?;
    screen.size(new.text.len(), Some(old.text.len()));
    screen.memory(new);
    if let Some(holding) = [&keys, &screen].into_iter().find(|screen| screen.holds()) {
        return Err(holding.refusal());
    }
    if screening::traced(tx, space, old.trust, &new.text)? < old.trust {
        return Err(Error::refused("the new text is copied from outside text")
            .with_hint("remember it instead; it is then shown as quoted data"));
    }
    new.clearance = screen.clearance();
    new.findings = screen.into_findings();
    Ok(())
}

/// Makes `new` the row's next version. What was derived from other words goes.
pub(crate) fn replace(work: &mut UnitOfWork, mut row: MemoryRow, new: Memory) -> Result<Memory> {
    let is_reworded = new.text != row.memory.text;
    row.memory =
        Memory { version: row.memory.version + 1, updated_at: work.space.now().in_utc(), ..new };
    let outdated = row.vector_key.take_if(|_| is_reworded);
    work.tx.replace_memory(work.space.id, &row)?;
    work.tx.save_hold(work.space.id, &row)?;
    work.tx.release_vectors(work.space.id, outdated.as_slice())?;
    let edited = [(row.slot, &row.memory)];
    if row.vector_key.is_none() {
        work.queue_embedding(edited)?;
    }
    if is_reworded {
        work.tx.delete_clauses_of(work.space.id, &[row.slot])?;
        work.queue_extraction(edited)?;
    }
    work.log(ChangeAction::Edited, &[row.slot])?;
    work.log_findings(edited.into_iter())?;
    if is_reworded {
        ledger::withdraw_drawn_from(work, row.slot)?;
        let summaries = work.tx.summaries_citing(work.space.id, &[row.slot])?;
        erase(work, &summaries, &[])?;
        pages::generated::scrub(work, &[row.slot], &[])?;
    }
    Ok(row.memory)
}
