//! Items are memories, so the guard, recall, review and erasure hold for them as they are. The
//! namespace is the source, the key the ref, and the value the metadata. They keep no history.

mod reading;

use serde_json::Value;

pub(crate) use self::reading::{matching, shown};
use crate::guard::{Screen, keys_of};
use crate::ingest::admit;
use crate::store::{Digest, MemoryRow, NewRow, SpaceRow};
use crate::types::error::quoted;
use crate::types::{check_size, validate_depth, validate_label, without_nul};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Cause, Error, Forgotten, ItemRequest, Kind, Memory, Metadata, NewItem, NewMemory, Options,
    Remembered, Result, Role, Space, Trust,
};

impl Space {
    /// Puts a value under a key, and erases the one that was there.
    ///
    /// The guard refuses what it would hold, since a key that was written must be readable.
    pub fn put_item(&self, new: NewItem) -> Result<Remembered> {
        let engine = &self.engine.with_cause(Cause::Item);
        let limits = &engine.options.limits;
        let writer = engine.trust(new.trust, Trust::User);
        let source = source_of(&new.namespace, &new.key)?;
        validate_depth(&new.value, limits)?;
        let bytes = serde_json::to_vec(&new.value).map_err(Error::invalid)?.len();
        check_size(
            "the value",
            bytes.max(new.text.as_ref().map_or(0, String::len)),
            limits.text_bytes,
            "text_bytes",
        )?;
        without_nul("text", new.text.as_deref().unwrap_or_default())?;

        let space = engine.space_for_writing(&self.name)?;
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
        engine.write(space.id, |work| {
            screen(work, &mut row.memory, new.text)?;
            let old = work.tx.item_row(space.id, &key)?;
            check_writer(work, writer, &row.memory, old.as_ref())?;
            if let Some(old) = old {
                if !old.memory.has_expired() {
                    row.memory.created_at = old.memory.created_at;
                }
                work.erase_rows(&[old])?;
            }
            let slot = work.insert(&[&row])?.start;
            work.tx.mark_item(space.id, slot, &key, &new.namespace, new.lifetime)?;
            Ok(Remembered::of(&row.memory))
        })
    }

    /// Erases the item under a key, if there is one.
    pub fn forget_item(&self, request: &ItemRequest) -> Result<Forgotten> {
        let engine = &self.engine.with_cause(Cause::Item);
        let source = source_of(&request.namespace, &request.key)?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Forgotten::default()) };
        let is_erased = engine.write(space.id, |work| {
            let row = work.tx.item_row(space.id, &key_of(&space, &source, &request.key))?;
            let Some(row) = row else { return Ok(false) };
            check_writer(work, engine.trust(request.trust, Trust::Owner), &row.memory, Some(&row))?;
            // Nothing is derived from an item, so nothing else has to go.
            work.erase_rows(&[row]).map(|()| true)
        })?;
        let wipe_due = is_erased && engine.await_wipe()?;
        Ok(Forgotten { erased: is_erased.into(), wipe_due, ..Forgotten::default() })
    }
}

/// Gives the memory its text too, which by default is what is left of its value.
fn screen(work: &mut UnitOfWork, memory: &mut Memory, text: Option<String>) -> Result<()> {
    let Options { guard, limits, .. } = work.options();
    let whole = lines_of(&memory.metadata);
    // Each element of a list stands after a copy of its key.
    let limit = limits.text_bytes.saturating_mul(2);
    check_size("the value, a line for each element,", whole.len(), limit, "text_bytes")?;
    memory.trust = screening::traced(work.tx, work.space, memory.trust, &whole)?;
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
    work: &UnitOfWork,
    writer: Trust,
    item: &Memory,
    old: Option<&MemoryRow>,
) -> Result<()> {
    screening::unless_shared(work.space, writer, "change an item")?;
    let mut screen = Screen::new(&work.options().guard, writer, keys_of(item));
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

fn source_of(namespace: &[String], key: &str) -> Result<String> {
    check_labels(namespace)?;
    let source = namespace.join(".");
    validate_label("namespace", &source)?;
    validate_label("key", key).map(|()| source)
}

pub(crate) fn check_labels(labels: &[String]) -> Result<()> {
    labels.iter().find(|label| label.is_empty() || label.contains(['.', '\0'])).map_or(
        Ok(()),
        |label| {
            Err(Error::invalid(format!("{} can't be a label of a namespace", quoted(label)))
                .with_hint("give some text without a dot"))
        },
    )
}

/// The digest by which an item is found. Changing it would lose every stored item.
fn key_of(space: &SpaceRow, source: &str, key: &str) -> Digest {
    space.digest(&["item", source, key].map(str::as_bytes))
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
