//! Finding items by key, by namespace and by a predicate.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{key_of, source_of};
use crate::engine::Engine;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::types::Slot;
use crate::{
    Error, Item, ItemRequest, ItemsRequest, NamespacePattern, Namespaces, NamespacesRequest,
    Result, Space,
};

/// How many values are in memory at once while they are tested.
const CHUNK: usize = 16;
/// Patterns are limited, since each is tested on every namespace.
const MOST_PATTERNS: usize = 100;

impl Space {
    /// The item under a key, if there is one.
    pub fn item(&self, request: &ItemRequest) -> Result<Option<Item>> {
        let engine = &self.engine;
        let source = source_of(&request.namespace, &request.key)?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(None) };
        let row = engine
            .store
            .read(|tx| tx.item_row(space.id, &key_of(&space, &source, &request.key)))?;
        Ok(shown(engine, &space, Vec::from_iter(row.map(|row| (row, None))), request.refresh)?
            .pop())
    }

    /// The namespaces that hold items.
    pub fn namespaces(&self, request: &NamespacesRequest) -> Result<Namespaces> {
        let engine = &self.engine;
        if request.patterns.len() > MOST_PATTERNS {
            return Err(Error::invalid(format!("there are over {MOST_PATTERNS} patterns"))
                .with_hint("give fewer; a namespace must fit all of them"));
        }
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Namespaces::default()) };
        let fixed_start = request.patterns.iter().find_map(|pattern| match pattern {
            NamespacePattern::Prefix(labels) => labels.split(|label| label == "*").next(),
            NamespacePattern::Suffix(_) => None,
        });
        let all = engine
            .store
            .read(|tx| tx.namespaces_under(space.id, fixed_start.unwrap_or_default()))?;
        let fitting = all.iter().map(|source| labels_of(source));
        let fitting =
            fitting.filter(|labels| request.patterns.iter().all(|pattern| fits(labels, pattern)));
        let cut =
            |labels: Vec<_>| labels.into_iter().take(request.depth.unwrap_or(usize::MAX)).collect();
        let sorted: BTreeSet<Vec<_>> = fitting.map(cut).collect();
        Ok(Namespaces {
            namespaces: sorted.into_iter().skip(request.offset).take(request.limit).collect(),
        })
    }
}

/// The items that a request is about, by namespace and the oldest first. It may stop once it has `enough`.
pub(crate) fn matching(
    tx: &mut Tx,
    space: &SpaceRow,
    request: &ItemsRequest,
    enough: usize,
) -> Result<Vec<Slot>> {
    let mut items = tx.items_under(space.id, &request.prefix)?;
    items.sort_unstable_by_key(|item| (item.created_at, item.slot));
    let mut ranks = HashMap::new();
    for (place, item) in items.iter().enumerate() {
        ranks.entry(item.namespace.clone()).or_insert(place);
    }
    items.sort_by_cached_key(|item| ranks[&item.namespace]);
    let slots: Vec<_> = items.iter().map(|item| item.slot).collect();
    let Some(predicate) = &request.predicate else { return Ok(slots) };
    let mut matching = Vec::new();
    for chunk in slots.chunks(CHUNK) {
        let rows = tx.memories_at(space.id, chunk)?.into_iter();
        let met: HashSet<_> = rows
            .filter(|row| predicate.is_met_by(&row.memory.metadata))
            .map(|row| row.slot)
            .collect();
        matching.extend(chunk.iter().filter(|slot| met.contains(slot)));
        if matching.len() >= enough {
            break;
        }
    }
    Ok(matching)
}

pub(crate) fn shown(
    engine: &Engine,
    space: &SpaceRow,
    mut rows: Vec<(MemoryRow, Option<f32>)>,
    refresh: bool,
) -> Result<Vec<Item>> {
    rows.retain_mut(|(row, _)| !row.memory.archived && engine.shows(&mut row.memory));
    let expiring = rows.iter().filter(|(row, _)| refresh && row.memory.expires_at.is_some());
    let expiring: Vec<_> = expiring.map(|(row, _)| row.slot).collect();
    if !expiring.is_empty() {
        // As with its counts of use, a key that only reads keeps what it needs.
        engine.own_store.write(space.id, |tx, space| tx.refresh_items(space.id, &expiring))?;
    }
    let item_of = |(MemoryRow { memory, .. }, score): (MemoryRow, _)| Item {
        id: memory.id,
        namespace: labels_of(&memory.source),
        key: memory.reference.unwrap_or_default(),
        value: memory.metadata,
        trust: memory.trust,
        created_at: memory.created_at,
        updated_at: memory.updated_at,
        score,
    };
    Ok(rows.into_iter().map(item_of).collect())
}

fn fits(labels: &[String], pattern: &NamespacePattern) -> bool {
    let (wanted, start) = match pattern {
        NamespacePattern::Prefix(wanted) => (wanted, 0),
        NamespacePattern::Suffix(wanted) => (wanted, labels.len().saturating_sub(wanted.len())),
    };
    wanted.len() <= labels.len()
        && wanted
            .iter()
            .zip(&labels[start..])
            .all(|(wanted, label)| wanted == "*" || wanted == label)
}

fn labels_of(source: &str) -> Vec<String> {
    source.split('.').map(String::from).collect()
}
