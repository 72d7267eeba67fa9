//! Reads that rank nothing.

use crate::engine::Engine;
use crate::error::quoted;
use crate::model::Slot;
use crate::{
    Error, Fetched, JobStats, Kind, ListRequest, Listed, MemoryId, Result, SpaceName, SpaceSummary,
    Stats,
};

pub(crate) fn get(engine: &Engine, name: &SpaceName, id: MemoryId) -> Result<Fetched> {
    let fetched = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        let Some(row) = tx.memories_by_id(space.id, &[id])?.pop() else { return Ok(None) };
        let earlier_versions = tx.earlier_versions(space.id, row.slot)?;
        Ok(Some(Fetched { memory: row.memory, earlier_versions }))
    })?;
    fetched.ok_or_else(|| Error::no_memory(id))
}

pub(crate) fn list(engine: &Engine, name: &SpaceName, request: &ListRequest) -> Result<Listed> {
    let after = request.cursor.as_deref().map(read_cursor).transpose()?;
    let Some(space) = engine.find_space(name)? else { return Ok(Listed::default()) };
    let mut page: Vec<(i64, Slot)> = engine.indexes.read(&engine.store, &space, |snapshot| {
        let allowed = snapshot.index.allowed(&request.filter, &space.zone)?;
        let entries = snapshot.index.entries().filter(|(slot, _)| allowed[*slot as usize]);
        let keys = entries.map(|(slot, entry)| (entry.traits.at, slot));
        Ok(keys.filter(|key| after.is_none_or(|after| *key < after)).collect())
    })?;
    page.sort_unstable_by(|a, b| b.cmp(a));
    let has_more = page.len() > request.limit;
    page.truncate(request.limit);

    let slots: Vec<_> = page.iter().map(|(_, slot)| *slot).collect();
    let mut rows = engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
    rows.sort_by_key(|row| std::cmp::Reverse((row.memory.at.unix_micros(), row.slot)));
    Ok(Listed {
        memories: rows.into_iter().map(|row| row.memory).collect(),
        next: page.last().filter(|_| has_more).map(|(at, slot)| format!("{at:x}.{slot:x}")),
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

pub(crate) fn stats(engine: &Engine, name: &SpaceName) -> Result<Stats> {
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        let (sessions, embedded) = tx.count_sessions_and_embedded(space.id)?;
        Ok(Some(Stats {
            memories: tx.count_by_kind(space.id)?,
            sessions,
            embedded,
            changes: space.last_change.unsigned_abs(),
            jobs: tx.job_stats(space.id)?,
            model: space.model.name,
            zone: space.zone,
        }))
    })?;
    let mut stats = match found {
        Some(stats) => stats,
        None => Stats {
            memories: Default::default(),
            sessions: 0,
            embedded: 0,
            changes: 0,
            jobs: JobStats::default(),
            model: engine.new_space_model()?.name,
            zone: engine.options.zone.clone(),
        },
    };
    for kind in [Kind::Message, Kind::Note, Kind::Passage, Kind::Fact, Kind::Summary] {
        stats.memories.entry(kind).or_default();
    }
    Ok(stats)
}

pub(crate) fn spaces(engine: &Engine) -> Result<Vec<SpaceSummary>> {
    let mut summaries = Vec::new();
    for space in engine.store.read(|tx| tx.spaces())? {
        let memories = engine.store.read(|tx| tx.count_by_kind(space.id))?.values().sum();
        let (name, zone, model) = (space.name, space.zone, space.model.name);
        summaries.push(SpaceSummary { name, memories, zone, model });
    }
    Ok(summaries)
}
