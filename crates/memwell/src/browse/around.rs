//! A memory among its neighbours. The index has their order, so a long session isn't read whole.

use crate::recall::snapshot;
use crate::{Around, AroundRequest, Error, Result, Space};

impl Space {
    /// A memory with those just before and after it in its session or document.
    pub fn around(&self, request: &AroundRequest) -> Result<Around> {
        let engine = &self.engine;
        let missing = || Error::no_memory(request.id);
        let space = engine.find_space(&self.name)?.filter(|space| space.id == request.id.space);
        let space = space.ok_or_else(missing)?;
        let row = engine.store.read(|tx| tx.memories_by_id(space.id, &[request.id]))?.pop();
        let middle = row.and_then(|mut row| engine.shows(&mut row.memory).then_some(row.slot));
        let middle = middle.ok_or_else(missing)?;

        let before = -(request.before as isize);
        let after = request.after as isize;
        let (slots, has_earlier, has_later) = snapshot::read(engine, &space, |held| {
            let at = |places| match places {
                0 => Some(middle),
                _ => held.index.neighbour(held.index.entry(middle)?, places),
            };
            let slots: Vec<_> = (before..=after).filter_map(at).collect();
            Ok((slots, at(before - 1).is_some(), at(after + 1).is_some()))
        })?;
        let mut rows = engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
        rows.retain_mut(|row| {
            (row.slot == middle || !row.memory.hidden) && engine.shows(&mut row.memory)
        });
        rows.sort_by_key(|row| (row.memory.at.unix_micros(), row.slot));
        let memories = rows.into_iter().map(|row| row.memory).collect();
        Ok(Around { memories, has_earlier, has_later })
    }
}
