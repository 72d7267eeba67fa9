use super::jobs::Scope;
use super::{Revision, admit, embed, erase, extract, follow_up, forgotten, record, screen};
use crate::engine::Engine;
use crate::guard::{Screen, keys_of};
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::{
    ChangeAction, EditRequest, Error, ErrorKind, Grounds, Kind, Memory, Options, Result, SpaceName,
    Trust, pages,
};

pub(crate) fn edit(engine: &Engine, name: &SpaceName, request: EditRequest) -> Result<Memory> {
    let EditRequest { id, text, tags, metadata, if_version, relayed } = request;
    let space = engine.find_space(name)?.ok_or_else(|| Error::no_memory(id))?;
    engine.models.agree_with(&space)?;
    let (memory, space, scope) = engine.store.write(space.id, |tx, space| {
        let row = tx.visible_memory(space.id, id)?.ok_or_else(|| Error::no_memory(id))?;
        let old = &row.memory;
        check(engine, space, old, if_version)?;
        let mut new = Memory {
            text: text.unwrap_or_else(|| old.text.clone()),
            tags: tags.unwrap_or_else(|| old.tags.clone()),
            metadata: metadata.unwrap_or_else(|| old.metadata.clone()),
            ..old.clone()
        };
        if new == *old {
            return Ok((new, space.clone(), Scope::Spare));
        }
        admit::validate_content(&new.text, &new.tags, &new.metadata, &engine.options.limits)?;
        screen(engine, tx, space, old, &mut new)?;
        if relayed {
            forgotten::refuse_in(tx, space, &new.text, &old.text)?;
        }
        let change = space.last_change + 1;
        let memory = replace(tx, space, &engine.options, row, new)?;
        Ok((memory, space.clone(), Scope::Since(change)))
    })?;
    follow_up(engine, &space, scope);
    Ok(memory)
}

fn check(engine: &Engine, space: &SpaceRow, old: &Memory, if_version: Option<u32>) -> Result<()> {
    let id = old.id;
    let editor = engine.trust(None, Trust::Owner);
    if old.kind.is_derived() {
        return Err(Error::invalid(format!("{id} is a {}, which can't be edited", old.kind))
            .with_hint("use `memwell fact correct` on a fact, or edit or forget its source"));
    }
    if let Some((kind, _)) = pages::page_of(old) {
        return Err(Error::invalid(format!("{id} stands for a {kind}"))
            .with_hint(format!("edit that with `memwell {kind}`")));
    }
    if old.kind == Kind::Item {
        return Err(
            Error::invalid(format!("{id} is an item")).with_hint("put a new value under its key")
        );
    }
    if old.intent.is_some() {
        return Err(Error::invalid(format!("{id} stands for a fact or an edit that waits"))
            .with_hint("forget it, and write it anew"));
    }
    if editor < old.trust {
        return Err(Error::refused(format!(
            "{id} has the trust {}, which {editor} can't change",
            old.trust
        ))
        .with_hint("remember what is true now instead"));
    }
    if old.held.is_none() {
        screen::unless_shared(space, editor, "edit what everybody sees")?;
    }
    match if_version.filter(|&expected| expected != old.version) {
        Some(expected) => {
            let message = format!("{id} is at version {}, not {expected}", old.version);
            Err(Error::new(ErrorKind::Conflict, message)
                .with_hint(format!("read it again with `memwell get {id}`, then edit that")))
        }
        None => Ok(()),
    }
}

/// An edit that would have to wait is refused, so that it can't take the memory out of recall.
fn screen(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    old: &Memory,
    new: &mut Memory,
) -> Result<()> {
    let guard = &engine.options.guard;
    // Words that were let in only as a quotation are judged again.
    let mut as_read = old.clone();
    let has_passed = guard.passes(&mut as_read) && !as_read.is_quoted_by_guard();
    let passed = has_passed.then_some(&*old.text);
    let mut screen = Screen::of_memory(guard, old).in_space(space.is_shared).inheriting(passed);
    let mut keys = Screen::new(guard, engine.trust(None, Trust::Owner), keys_of(old));
    keys.protection(true);
    screen::rate(tx, space, guard, &mut screen)?;
    screen.size(new.text.len(), Some(old.text.len()));
    screen.memory(new);
    if let Some(holding) = [&keys, &screen].into_iter().find(|screen| screen.holds()) {
        return Err(holding.refusal());
    }
    if screen::traced(tx, space, old.trust, &new.text)? < old.trust {
        return Err(Error::refused("the new text is copied from outside text")
            .with_hint("remember it instead; it is then shown as quoted data"));
    }
    new.clearance = screen.clearance();
    new.findings = screen.into_findings();
    Ok(())
}

/// Makes `new` the row's next version. What was derived from other words goes.
pub(crate) fn replace(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    mut row: MemoryRow,
    new: Memory,
) -> Result<Memory> {
    let is_reworded = new.text != row.memory.text;
    row.memory =
        Memory { version: row.memory.version + 1, updated_at: space.now().in_utc(), ..new };
    let outdated = row.vector_key.take_if(|_| is_reworded);
    tx.replace_memory(space.id, &row)?;
    tx.save_hold(space.id, &row)?;
    tx.release_vectors(space.id, outdated.as_slice())?;
    let edited = [(row.slot, &row.memory)];
    if row.vector_key.is_none() {
        embed::queue(tx, space, edited)?;
    }
    if is_reworded {
        extract::queue(tx, space, &*options.policy, edited)?;
    }
    tx.log(space, ChangeAction::Edited, &[row.slot])?;
    record::log_findings(tx, space, edited.into_iter())?;
    if is_reworded {
        withdraw_facts(tx, space, &row)?;
        let summaries = tx.summaries_citing(space.id, &[row.slot])?;
        if !summaries.is_empty() {
            erase(tx, space, &summaries, &[])?;
        }
        pages::generated::scrub(tx, space, &[row.slot], &[])?;
    }
    Ok(row.memory)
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
