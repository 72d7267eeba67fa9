//! Listing items, or searching them with a query.

use std::collections::{HashMap, HashSet};

use crate::items::{check_labels, matching, shown};
use crate::recall::{self, Among};
use crate::types::Slot;
use crate::{Items, ItemsRequest, Predicate, RecallRequest, Result, Space};

impl Space {
    /// A page of the items under a namespace.
    pub fn items(&self, request: &ItemsRequest) -> Result<Items> {
        let engine = &self.engine;
        check_labels(&request.prefix)?;
        request.predicate.as_ref().map_or(Ok(()), Predicate::check_size)?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Items::default()) };
        let end = request.offset.saturating_add(request.limit);
        let enough = if request.query.is_some() { usize::MAX } else { end };
        let slots = engine.store.read(|tx| matching(tx, &space, request, enough))?;

        let mut order: Vec<(Slot, Option<f32>)> = Vec::new();
        if let Some(query) = request.query.as_ref().filter(|_| !slots.is_empty() && end > 0) {
            let recall = RecallRequest { k: end.min(slots.len()), ..RecallRequest::new(query) };
            engine.models.agree_with(&space)?;
            let hits = recall::search(engine, &space, &recall, Among::Only(&slots))?.hits;
            order.extend(hits.iter().map(|hit| (hit.slot, Some(hit.score))));
        }
        let found: HashSet<_> = order.iter().map(|(slot, _)| *slot).collect();
        order.extend(
            slots.into_iter().filter(|slot| !found.contains(slot)).map(|slot| (slot, None)),
        );

        let page: Vec<_> = order.into_iter().take(end).skip(request.offset).collect();
        let slots: Vec<_> = page.iter().map(|(slot, _)| *slot).collect();
        let rows = engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
        let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.slot, row)).collect();
        let rows = page.into_iter().filter_map(|(slot, score)| Some((rows.remove(&slot)?, score)));
        Ok(Items { items: shown(engine, &space, rows.collect(), request.refresh)? })
    }
}
