//! Reads of memories that rank nothing.

mod around;
mod feed;
mod growth;
mod items;
mod stats;

use std::collections::BTreeSet;

use crate::recall::snapshot;
use crate::recall::view::{self, View};
use crate::store::SpaceRow;
use crate::types::Slot;
use crate::types::error::quoted;
use crate::{
    Error, ErrorDetail, ErrorKind, Fetched, ListRequest, Listed, MemoryId, Memwell, Paging, Result,
    Space, SpaceName, SpaceSummary, Spaces, Viewpoint, ledger,
};

impl Space {
    /// One memory, with its earlier versions.
    pub fn get(&self, id: MemoryId) -> Result<Fetched> {
        let engine = &self.engine;
        engine.write_uses();
        let space = engine.find_space(&self.name)?.filter(|space| space.id == id.space);
        let space = space.ok_or_else(|| Error::no_memory(id))?;
        let beliefs = ledger::beliefs_around(engine, &space, id)?;
        // The id of a repeat stands for the fact that it repeats.
        let fact = beliefs.span(id).map(|span| beliefs.fact(span, space.now().unix_micros()));
        let fetched = engine.store.read(|tx| {
            let id = fact.as_ref().map_or(id, |fact| fact.id);
            let row =
                tx.memories_by_id(space.id, &[id])?.pop().filter(|row| !row.memory.has_expired());
            let Some(mut row) = row else { return Ok(None) };
            if row.memory.is_quarantined() && engine.is_owner() {
                return Err(Error::new(ErrorKind::NotFound, format!("{id} is in the quarantine"))
                    .with_hint("look for it among the held writes")
                    .with_detail(ErrorDetail::Quarantined { id }));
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

    /// A page of memories, latest first.
    pub fn list(&self, request: &ListRequest) -> Result<Listed> {
        let engine = &self.engine;
        request.filter.check_size()?;
        let after = request.cursor.as_deref().map(read_cursor).transpose()?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Listed::default()) };
        let mut page: Vec<(i64, Slot)> = snapshot::read(engine, &space, |snapshot| {
            let index = &snapshot.index;
            let filter = &request.filter;
            let reader = engine.writer();
            let view = View::new(snapshot, &Viewpoint::default())?;
            let mut allowed = match request.archived || request.hidden {
                true => index.allowed(filter, &space.zone, reader, |_, traits| {
                    traits.archived && (traits.hidden || !request.hidden)
                })?,
                false => view.allowed(index, filter, &space.zone, reader)?,
            };
            view::narrow_by_rows(engine, &space, filter, &mut allowed)?;
            Ok(allowed.entries().map(|(slot, entry)| (entry.traits.at, slot)).collect())
        })?;
        let total = page.len() as u64;
        page.retain(|key| after.is_none_or(|after| *key < after));
        let has_more = page.len() > request.limit;
        if has_more {
            page.select_nth_unstable_by(request.limit, |a, b| b.cmp(a));
            page.truncate(request.limit);
        }
        page.sort_unstable_by(|a, b| b.cmp(a));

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
}

fn read_cursor(cursor: &str) -> Result<(i64, Slot)> {
    let read = || {
        let (at, slot) = cursor.split_once('.')?;
        let at = u64::from_str_radix(at, 16).ok()?.cast_signed();
        Some((at, Slot::from_str_radix(slot, 16).ok()?))
    };
    read().ok_or_else(|| {
        Error::invalid(format!("{} is not a cursor", quoted(cursor)))
            .with_hint("use the `next` of an earlier list")
    })
}

impl Memwell {
    /// The id that `text` stands for: a whole one, or a short one from a context of these spaces.
    pub fn find_id(&self, text: &str, spaces: &[SpaceName]) -> Result<MemoryId> {
        let Some(numbers) = MemoryId::numbers_starting(text) else { return text.parse() };
        let found = self.engine.store.read(|tx| {
            let mut found = Vec::new();
            for name in BTreeSet::from_iter(spaces) {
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

    /// Every space, by name.
    pub fn spaces(&self) -> Result<Vec<SpaceSummary>> {
        Ok(self.paged(Paging::default()).list_spaces()?.spaces)
    }

    /// As [`Self::spaces`], for a store that is [`Self::paged`].
    pub fn list_spaces(&self) -> Result<Spaces> {
        self.engine.store.read(|tx| {
            let (page, next) =
                self.engine.paging.cut_sorted(tx.spaces()?, |space| space.name.to_string())?;
            let mut spaces = Vec::new();
            for SpaceRow { id, name, zone, model, is_shared: shared, .. } in page {
                let memories = tx.count_by_kind(id)?.values().sum();
                spaces.push(SpaceSummary { name, memories, zone, model: model.name, shared });
            }
            Ok(Spaces { spaces, next })
        })
    }
}
