//! Loading an index, and following the change log from there.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::mpsc;

use super::{FactCache, Snapshot, TokenCache, packing};
use crate::index::{self, Block, Index, Sheet};
use crate::model::{Slot, SpaceId};
use crate::store::{Logged, Part, SpaceRow, Tx};
use crate::{ChangeAction, Error, Result};

/// Past this many changed memories, packed segments are the faster way.
const MOST_TO_FOLLOW: usize = 8192;

pub(super) fn catch_up(tx: &mut Tx, id: SpaceId, behind: Option<Snapshot>) -> Result<Snapshot> {
    let space = tx.space(id)?.ok_or_else(Error::space_gone)?;
    let is_ancestor = |old: &Snapshot| {
        old.space.epoch == space.epoch && old.space.last_change <= space.last_change
    };
    let followed = match behind.filter(is_ancestor) {
        Some(behind) => follow(tx, &space, behind)?,
        None => None,
    };
    let mut snapshot = match followed {
        Some(followed) => followed,
        None => {
            let index = load(tx, &space)?;
            let facts = FactCache::load(tx, id)?;
            Snapshot { space, index, tokens: TokenCache::default(), facts }
        }
    };
    snapshot.index.settle();
    Ok(snapshot)
}

/// One thread reads and unpacks the segments, while another joins them.
fn load(tx: &mut Tx, space: &SpaceRow) -> Result<Index> {
    let (unpacked, to_join) = mpsc::sync_channel::<(Slot, Block, Sheet)>(4);
    std::thread::scope(|scope| {
        let joining = scope.spawn(move || {
            let mut index = Index::default();
            for (start, block, sheet) in to_join {
                index.add(block);
                *index.vectors.sheet_of(start) = sheet;
            }
            index
        });
        for (number, slots) in index::segments_before(space.next_slot) {
            let block = packing::unpacked(tx, space, number, Part::Text)?;
            let block = block.map_or_else(|| packing::text_of(tx, space, slots.clone()), Ok)?;
            let sheet = packing::unpacked(tx, space, number, Part::Vectors)?;
            let sheet = sheet.map_or_else(|| packing::sheet_of(tx, space, slots.clone()), Ok)?;
            // It fails only after a panic, which the join passes on.
            _ = unpacked.send((slots.start, block, sheet));
        }
        drop(unpacked);
        Ok(joining.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn follow(tx: &mut Tx, space: &SpaceRow, behind: Snapshot) -> Result<Option<Snapshot>> {
    let changes = tx.changes_after(space.id, behind.space.last_change)?;
    let slots_of = |wanted: fn(&&Logged) -> bool| -> Vec<Slot> {
        let slots = changes.iter().filter(wanted).flat_map(|change| change.slots.clone()).flatten();
        slots.collect::<BTreeSet<_>>().into_iter().collect()
    };
    let ranges = changes.iter().flat_map(|change| &change.slots);
    if ranges.map(|range| range.size_hint().0).sum::<usize>() > MOST_TO_FOLLOW {
        return Ok(None);
    }

    let Snapshot { mut index, mut tokens, facts, space: seen } = behind;
    let facts = facts.follow(tx, space.id, seen.last_change, &changes)?;
    let rewritten = slots_of(|change| change.action != ChangeAction::Embedded);
    index.remove(&rewritten);
    tokens.remove(&rewritten);
    let parts = rewritten.chunks(packing::ROWS_AT_ONCE);
    index.add(packing::analyse(parts.map(|slots| tx.memories_at(space.id, slots)))?);
    for run in runs(&slots_of(|change| change.action != ChangeAction::Stored)) {
        packing::read_vectors(tx, space, run, |slot, passages, axis| {
            index.vectors.sheet_of(slot).add(slot, passages, axis);
        })?;
    }
    Ok(Some(Snapshot { space: space.clone(), index, tokens, facts }))
}

/// Ranges that cover ascending slots. Reading across a small gap is cheaper than another query.
fn runs(slots: &[Slot]) -> impl Iterator<Item = Range<Slot>> {
    slots.chunk_by(|a, b| b - a < 8).map(|run| run[0]..run[run.len() - 1] + 1)
}
