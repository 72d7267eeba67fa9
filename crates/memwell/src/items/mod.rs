//! Items are memories, so the guard, recall, review and erasure hold for them as they are. The
//! namespace is the source, the key the ref, and the value the metadata. They keep no history.

mod reading;

use serde_json::Value;

pub(crate) use self::reading::{get, namespaces, search};
use crate::engine::Engine;
use crate::error::quoted;
use crate::guard::{Screen, keys_of};
use crate::store::{Digest, MemoryRow, NewRow, SpaceRow, Tx};
use crate::write::{self, Scope, admit, record, screen};
use crate::{
    Error, Forgotten, ItemRequest, Kind, Memory, Metadata, NewItem, NewMemory, Remembered, Result,
    Role, SpaceName, Trust,
};

/// The guard refuses what it would hold, since a key that was written must be readable.
pub(crate) fn put(engine: &Engine, name: &SpaceName, new: NewItem) -> Result<Remembered> {
    let limits = &engine.options.limits;
    let writer = engine.trust(new.trust, Trust::User);
    let source = source_of(&new.namespace, &new.key)?;
    admit::validate_depth(&new.value, limits)?;
    let bytes = serde_json::to_vec(&new.value).map_err(Error::invalid)?.len();
    admit::within(
        "the value",
        bytes.max(new.text.as_ref().map_or(0, String::len)),
        limits.text_bytes,
        "text_bytes",
    )?;
    admit::without_nul("text", new.text.as_deref().unwrap_or_default())?;

    let space = engine.space_for_writing(name)?;
    let key = key_of(&space, &source, &new.key);
    let memory = NewMemory {
        kind: Kind::Item,
        role: Role::System,
        trust: Some(writer),
        source: Some(source),
        reference: Some(new.key),
        metadata: new.value,
        lifetime: new.lifetime,
        ..NewMemory::new("")
    };
    let mut row = NewRow {
        ref_key: Some(key),
        content_key: None,
        ..admit::stamp(memory, &space, engine.writer(), None)?
    };
    screen(engine, &space, &mut row.memory, new.text)?;
    let (space, first, is_news) = engine.store.write(space.id, |tx, space| {
        let first = space.last_change + 1;
        let old = tx.item_row(space.id, &key)?;
        check_writer(engine, space, writer, (&row.memory, old.as_ref()))?;
        let live = old.as_ref().filter(|old| !old.memory.has_expired());
        row.memory.created_at = live.map_or(row.memory.created_at, |old| old.memory.created_at);
        old.iter().try_for_each(|old| remove(tx, space, old))?;
        let slot = space.next_slot;
        let is_news = record::insert(tx, space, &*engine.options.policy, &[&row])?;
        tx.mark_item(space.id, (slot, &key), &new.namespace, new.lifetime)?;
        Ok((space.clone(), first, is_news))
    })?;
    record::tell_of_script(engine, is_news);
    write::follow_up(engine, &space, Scope::Since(first));
    Ok(Remembered::of(&row.memory))
}

pub(crate) fn forget(
    engine: &Engine,
    name: &SpaceName,
    request: &ItemRequest,
) -> Result<Forgotten> {
    let source = source_of(&request.namespace, &request.key)?;
    let Some(space) = engine.find_space(name)? else { return Ok(Forgotten::default()) };
    let after = engine.store.write(space.id, |tx, space| {
        let row = tx.item_row(space.id, &key_of(space, &source, &request.key))?;
        let Some(row) = row else { return Ok(None) };
        check_writer(
            engine,
            space,
            engine.trust(request.trust, Trust::Owner),
            (&row.memory, Some(&row)),
        )?;
        remove(tx, space, &row).map(|()| Some(space.clone()))
    })?;
    let Some(after) = after else { return Ok(Forgotten::default()) };
    let wipe_due = write::erase_copies(engine, &after)?;
    Ok(Forgotten { erased: 1, wipe_due, ..Forgotten::default() })
}

/// Gives the memory its text too, which by default is what is left of its value.
fn screen(
    engine: &Engine,
    space: &SpaceRow,
    memory: &mut Memory,
    text: Option<String>,
) -> Result<()> {
    let guard = &engine.options.guard;
    let whole = lines_of(&memory.metadata);
    // Each element of a list stands after a copy of its key.
    let limit = engine.options.limits.text_bytes.saturating_mul(2);
    admit::within("the value, a line for each element,", whole.len(), limit, "text_bytes")?;
    if memory.trust == Trust::Agent {
        memory.trust = engine.store.read(|tx| screen::traced(tx, space, Trust::Agent, &whole))?;
    }
    let mut screen = guard.screen_of(memory);
    screen.size(whole.len(), None);
    screen.labels(memory);
    memory.text = match text {
        None => lines_of(&memory.metadata),
        // Only its name may have marked a value as a secret.
        Some(text) if !text.is_empty() && screen.redacts() => lines_of(&memory.metadata),
        Some(text) => text,
    };
    screen.text(&mut memory.text);
    if screen.holds() {
        return Err(screen.refusal());
    }
    memory.clearance = screen.clearance();
    memory.findings = screen.into_findings();
    Ok(())
}

fn check_writer(
    engine: &Engine,
    space: &SpaceRow,
    writer: Trust,
    (item, old): (&Memory, Option<&MemoryRow>),
) -> Result<()> {
    screen::unless_shared(space, writer, "change an item")?;
    let mut screen = Screen::new(&engine.options.guard, writer, keys_of(item));
    screen.protection(old.is_some());
    if screen.holds() {
        return Err(screen.refusal());
    }
    match old.map(|old| &old.memory).filter(|old| old.trust > writer && !old.has_expired()) {
        Some(Memory { trust, .. }) => Err(Error::refused(format!(
            "the item has the trust {trust}, which {writer} can't change"
        ))
        .with_hint(format!("write with the trust {trust}, or under another key"))),
        None => Ok(()),
    }
}

/// Nothing is derived from an item, so nothing else has to go.
fn remove(tx: &mut Tx, space: &mut SpaceRow, row: &MemoryRow) -> Result<()> {
    tx.erase_memories(space.id, &[row.slot])?;
    tx.release_vectors(space.id, row.vector_key.as_slice())?;
    tx.log_erasure(space, std::slice::from_ref(row))
}

fn source_of(namespace: &[String], key: &str) -> Result<String> {
    check_labels(namespace)?;
    let source = namespace.join(".");
    admit::validate_label("namespace", &source)?;
    admit::validate_label("key", key).map(|()| source)
}

fn check_labels(labels: &[String]) -> Result<()> {
    labels.iter().find(|label| label.is_empty() || label.contains(['.', '\0'])).map_or(
        Ok(()),
        |label| {
            Err(Error::invalid(format!("{} can't be a label of a namespace", quoted(label)))
                .with_hint("give some text without a dot"))
        },
    )
}

/// Stored keys depend on this.
fn key_of(space: &SpaceRow, source: &str, key: &str) -> Digest {
    admit::digest(space, &["item", source, key].map(str::as_bytes))
}

/// A line for each plain value, after the key that it stands under.
fn lines_of(object: &Metadata) -> String {
    fn add(lines: &mut Vec<String>, key: &str, value: &Value) {
        match value {
            Value::Null => {}
            Value::Object(fields) => fields.iter().for_each(|(key, inner)| add(lines, key, inner)),
            Value::Array(items) => items.iter().for_each(|item| add(lines, key, item)),
            Value::String(text) => lines.push(format!("{key:.64}: {text}")),
            other => lines.push(format!("{key:.64}: {other}")),
        }
    }
    let mut lines = Vec::new();
    object.iter().for_each(|(key, value)| add(&mut lines, key, value));
    lines.join("\n").replace('\0', " ")
}
