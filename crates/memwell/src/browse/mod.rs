//! Reads that rank nothing.

mod around;
mod facts;
mod feed;
mod graph;
mod growth;
mod stats;
mod why;

use std::collections::BTreeSet;

pub(crate) use self::around::around;
pub(crate) use self::facts::{entities, facts, history, ontology};
pub(crate) use self::feed::feed;
pub(crate) use self::graph::graph;
pub(crate) use self::growth::growth;
pub(crate) use self::stats::{jobs, stats};
pub(crate) use self::why::why;
use crate::engine::Engine;
use crate::error::quoted;
use crate::facts::{Beliefs, LATEST, Ledger, Moment};
use crate::model::Slot;
use crate::recall::view::{self, View};
use crate::store::Subjects;
use crate::{
    Error, ErrorKind, Fetched, ListRequest, Listed, MemoryId, Result, SpaceName, SpaceSummary,
    Timestamp, Viewpoint,
};

/// The id of a repeat stands for the fact that it repeats.
pub(crate) fn get(engine: &Engine, name: &SpaceName, id: MemoryId) -> Result<Fetched> {
    engine.write_uses();
    let fetched = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)?.filter(|space| space.id == id.space) else {
            return Ok(None);
        };
        let subjects = tx.subjects_around(id, None)?;
        let beliefs = Beliefs::of(&tx.ledger(space.id, Subjects::Only(&subjects))?, LATEST);
        let fact = beliefs.span(id).map(|span| beliefs.fact(span, space.now().unix_micros()));
        let id = fact.as_ref().map_or(id, |fact| fact.id);
        let row = tx.memories_by_id(space.id, &[id])?.pop().filter(|row| !row.memory.has_expired());
        let Some(mut row) = row else { return Ok(None) };
        if row.memory.is_quarantined() && engine.is_owner() {
            return Err(Error::new(ErrorKind::NotFound, format!("{id} is in the quarantine"))
                .with_hint(format!("`memwell quarantine show {id}` shows it")));
        }
        if !engine.shows(&mut row.memory) {
            return Ok(None);
        }
        let mut earlier_versions = tx.earlier_versions(space.id, row.slot)?;
        let used = tx.use_of(space.id, row.slot)?;
        let guard = &engine.options.guard;
        earlier_versions.iter_mut().for_each(|old| old.text = guard.without_secrets(&old.text));
        let fact = fact.map(|fact| guard.redacted_fact(fact));
        Ok(Some(Fetched { memory: row.memory, fact, earlier_versions, used }))
    })?;
    fetched.ok_or_else(|| Error::no_memory(id))
}

/// `text` is a whole id, or one that a context has shortened.
pub(crate) fn find_id(engine: &Engine, text: &str, names: &[SpaceName]) -> Result<MemoryId> {
    let Some(numbers) = MemoryId::numbers_starting(text) else { return text.parse() };
    let found = engine.store.read(|tx| {
        let mut found = Vec::new();
        for name in BTreeSet::from_iter(names) {
            if let Some(space) = tx.space_named(name)? {
                found.extend(tx.ids_within(space.id, numbers.clone())?);
            }
        }
        Ok(found)
    })?;
    match found[..] {
        [id] => Ok(id),
        [] => Err(Error::new(ErrorKind::NotFound, format!("no memory here has the id {text}"))
            .with_hint("it may have been forgotten, or be in another space")),
        _ => {
            let ids: Vec<_> = found.iter().map(MemoryId::to_string).collect();
            Err(Error::invalid(format!("{text} stands for more than one memory"))
                .with_hint(format!("give one of {}", ids.join(", "))))
        }
    }
}

/// Read from the store, so that no index has to be loaded.
fn beliefs_of(
    engine: &Engine,
    name: &SpaceName,
    subjects: Subjects,
    viewpoint: &Viewpoint,
) -> Result<(Beliefs, Moment)> {
    let (ledger, now, zone) = engine.store.read(|tx| match tx.space_named(name)? {
        Some(space) => Ok((tx.ledger(space.id, subjects)?, space.now(), space.zone)),
        None => {
            let zone = engine.options.zone.clone();
            Ok((Ledger::default(), Timestamp::now(&zone), zone))
        }
    })?;
    let moment = Moment::of(viewpoint, now, &zone)?;
    Ok((Beliefs::of(&ledger, moment.known_at), moment))
}

pub(crate) fn list(engine: &Engine, name: &SpaceName, request: &ListRequest) -> Result<Listed> {
    request.filter.check_size()?;
    let after = request.cursor.as_deref().map(read_cursor).transpose()?;
    let Some(space) = engine.find_space(name)? else { return Ok(Listed::default()) };
    let mut page: Vec<(i64, Slot)> = engine.indexes.read(&engine.store, &space, |snapshot| {
        let index = &snapshot.index;
        let filter = &request.filter;
        let reader = (&space.zone, engine.writer());
        let view = View::new(snapshot, &Viewpoint::default())?;
        let mut allowed = match request.archived || request.hidden {
            true => index.allowed(filter, reader, |_, traits| {
                traits.archived && (traits.hidden || !request.hidden)
            })?,
            false => view.allowed(index, filter, reader)?,
        };
        view::narrow_by_rows(engine, &space, filter, &mut allowed)?;
        Ok(allowed.entries().map(|(slot, entry)| (entry.traits.at, slot)).collect())
    })?;
    let total = page.len() as u64;
    page.retain(|key| after.is_none_or(|after| *key < after));
    page.sort_unstable_by(|a, b| b.cmp(a));
    let has_more = page.len() > request.limit;
    page.truncate(request.limit);

    let slots: Vec<_> = page.iter().map(|(_, slot)| *slot).collect();
    let mut rows = engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
    rows.retain_mut(|row| engine.shows(&mut row.memory));
    rows.sort_by_key(|row| std::cmp::Reverse((row.memory.at.unix_micros(), row.slot)));
    Ok(Listed {
        memories: rows.into_iter().map(|row| row.memory).collect(),
        next: page.last().filter(|_| has_more).map(|(at, slot)| format!("{at:x}.{slot:x}")),
        total,
    })
}

fn read_cursor(cursor: &str) -> Result<(i64, Slot)> {
    let read = || {
        let (at, slot) = cursor.split_once('.')?;
        Some((
            u64::from_str_radix(at, 16).ok()?.cast_signed(),
            Slot::from_str_radix(slot, 16).ok()?,
        ))
    };
    read().ok_or_else(|| {
        Error::invalid(format!("{} is not a cursor", quoted(cursor)))
            .with_hint("use the `next` of an earlier list")
    })
}

pub(crate) fn spaces(engine: &Engine) -> Result<Vec<SpaceSummary>> {
    let mut summaries = Vec::new();
    for space in engine.store.read(|tx| tx.spaces())? {
        let memories = engine.store.read(|tx| tx.count_by_kind(space.id))?.values().sum();
        let name = space.name;
        let zone = space.zone;
        let model = space.model.name;
        summaries.push(SpaceSummary { name, memories, zone, model, shared: space.is_shared });
    }
    Ok(summaries)
}
