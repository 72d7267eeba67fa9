//! A space's index and facts as of one change: loading the index, and following the log from there.

pub(crate) mod packing;
mod token_cache;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, mpsc};

use self::token_cache::TokenCache;
use crate::engine::{Cached, Engine};
use crate::index::{AnalysedBatch, Index, SegmentVectors};
use crate::ledger::Beliefs;
use crate::store::{Logged, Part, SpaceRow, Tx};
use crate::types::{Slot, segments_before};
use crate::{ChangeAction, Result};

/// Past this many changed memories, packed segments are the faster way.
const MOST_TO_FOLLOW: usize = 8192;

/// A space as it was after one change.
pub(crate) struct Snapshot<'a> {
    pub(crate) space: &'a SpaceRow,
    pub(crate) index: &'a Index,
    pub(crate) tokens: &'a TokenCache,
    pub(crate) beliefs: &'a Arc<Beliefs>,
}

/// Runs `body` on a snapshot that is at least as new as the row `space`.
pub(crate) fn read<T>(
    engine: &Engine,
    space: &SpaceRow,
    body: impl FnOnce(&Snapshot) -> Result<T>,
) -> Result<T> {
    engine.cache.read(&engine.store, space, |space, CachedIndex { index, tokens }, beliefs| {
        body(&Snapshot { space, index, tokens, beliefs })
    })
}

pub(crate) fn is_loaded(engine: &Engine, space: &SpaceRow) -> bool {
    engine.cache.holds::<CachedIndex>(space.id)
}

struct CachedIndex {
    index: Index,
    tokens: TokenCache,
}

impl Cached for CachedIndex {
    fn load(tx: &mut Tx, space: &SpaceRow) -> Result<Self> {
        let mut index = load(tx, space)?;
        index.settle();
        Ok(Self { index, tokens: TokenCache::default() })
    }

    fn follow(&mut self, tx: &mut Tx, space: &SpaceRow, changes: &[Logged]) -> Result<bool> {
        let slots_unless = |action: ChangeAction| -> Vec<Slot> {
            let others = changes.iter().filter(|change| change.action != action);
            Vec::from_iter(others.flat_map(Logged::each_slot).collect::<BTreeSet<_>>())
        };
        let ranges = changes.iter().flat_map(|change| &change.slots);
        if ranges.map(|range| range.size_hint().0).sum::<usize>() > MOST_TO_FOLLOW {
            return Ok(false);
        }

        let Self { index, tokens } = self;
        let rewritten = slots_unless(ChangeAction::Embedded);
        index.remove(&rewritten);
        tokens.remove(&rewritten);
        let parts = rewritten.chunks(packing::ROWS_AT_ONCE);
        index.add(packing::analyse(parts.map(|slots| tx.memories_at(space.id, slots)))?);
        index.vectors.axis = packing::axis_of(space);
        for run in runs(&slots_unless(ChangeAction::Stored)) {
            packing::read_vectors(tx, space, run, |slot, passages| {
                index.vectors.add(slot, passages)
            })?;
        }
        index.settle();
        Ok(true)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.index.bytes() + self.tokens.bytes()
    }
}

/// One thread reads and unpacks the segments, while another joins them.
fn load(tx: &mut Tx, space: &SpaceRow) -> Result<Index> {
    let (unpacked, to_join) = mpsc::sync_channel::<(u32, AnalysedBatch, SegmentVectors)>(4);
    std::thread::scope(|scope| {
        let joining = scope.spawn(move || {
            let mut index = Index::default();
            index.vectors.axis = packing::axis_of(space);
            for (number, batch, vectors) in to_join {
                index.add(batch);
                index.vectors.set_segment(number, vectors);
            }
            index
        });
        for (number, slots) in segments_before(space.next_slot) {
            let batch = packing::unpacked(tx, space, number, Part::Text)?;
            let batch = batch.map_or_else(|| packing::text_of(tx, space, slots.clone()), Ok)?;
            let vectors = packing::unpacked(tx, space, number, Part::Vectors)?;
            let vectors =
                vectors.map_or_else(|| packing::vectors_of(tx, space, slots.clone()), Ok)?;
            // It fails only after a panic, which the join passes on.
            _ = unpacked.send((number, batch, vectors));
        }
        drop(unpacked);
        Ok(joining.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Ranges that cover ascending slots. Reading across a small gap is cheaper than another query.
fn runs(slots: &[Slot]) -> impl Iterator<Item = Range<Slot>> {
    slots.chunk_by(|a, b| b - a < 8).map(|run| run[0]..run[run.len() - 1] + 1)
}
