//! Counts recalls in memory, and writes the counts later, so that no read waits for a write.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::panics::Unpoisoned;
use crate::store::Store;
use crate::{MemoryId, Result, Timestamp, Zone};

const WRITE_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Uses {
    /// How often and when last, for each memory.
    counts: Mutex<BTreeMap<MemoryId, (u32, i64)>>,
    waiting_since: Mutex<Option<Instant>>,
}

impl Uses {
    pub(crate) fn note(&self, ids: impl Iterator<Item = MemoryId>) {
        let now = Timestamp::now(&Zone::UTC).unix_micros();
        let mut counts = self.counts.lock().unpoisoned();
        for id in ids {
            let (count, at) = counts.entry(id).or_default();
            *count = count.saturating_add(1);
            *at = now;
        }
    }

    /// True for one caller every so often, who then has the counts written.
    pub(crate) fn are_due(&self) -> bool {
        let mut since = self.waiting_since.lock().unpoisoned();
        since.get_or_insert_with(Instant::now);
        since.take_if(|since| since.elapsed() > WRITE_AFTER).is_some()
    }

    pub(crate) fn write(&self, store: &Store) -> Result<()> {
        let counts = Vec::from_iter(std::mem::take(&mut *self.counts.lock().unpoisoned()));
        counts.chunk_by(|a, b| a.0.space == b.0.space).try_for_each(|counts| {
            store.write(counts[0].0.space, |tx, _| {
                counts.iter().try_for_each(|&(id, (count, at))| tx.record_use(id, count, at))
            })
        })
    }
}
