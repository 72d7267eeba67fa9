//! The change log, from which every index catches up. It holds slots and codes, never text.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::driver::{Row, ToParam, params};
use super::{MemoryRow, Part, SpaceRow, Tx};
use crate::types::{Slot, SpaceId};
use crate::{Cause, ChangeAction, Detector, Error, MemoryId, Result, Writer};

const SELECT: &str = "SELECT number, at, writer, action, cause, detectors, slots, erased
    FROM memwell_changes WHERE space = $1";

pub(crate) struct Logged {
    pub(crate) number: i64,
    pub(crate) at: i64,
    pub(crate) writer: Writer,
    pub(crate) action: ChangeAction,
    pub(crate) cause: Cause,
    pub(crate) detectors: Vec<Detector>,
    pub(crate) slots: Vec<RangeInclusive<Slot>>,
    /// The numbers of the ids, where single memories were erased.
    pub(crate) erased: Option<Vec<i64>>,
}

impl Logged {
    pub(crate) fn each_slot(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().cloned().flatten()
    }
}

impl Tx<'_> {
    /// Logs a change under the space's next number, drops the segments that it outdates,
    /// and saves the space's row. `slots` ascend.
    pub(crate) fn log(
        &mut self,
        space: &mut SpaceRow,
        action: ChangeAction,
        slots: &[Slot],
    ) -> Result<()> {
        self.log_with(space, action, slots, [])
    }

    /// As `log`, for a step of the guard's.
    pub(crate) fn log_with(
        &mut self,
        space: &mut SpaceRow,
        action: ChangeAction,
        slots: &[Slot],
        detectors: impl IntoIterator<Item = Detector>,
    ) -> Result<()> {
        use ChangeAction::*;
        const SQL: &str = "INSERT INTO memwell_changes
            (space, number, at, writer, action, cause, detectors, slots) VALUES (…)";
        space.last_change += 1;
        let detectors = std::collections::BTreeSet::from_iter(detectors);
        let detectors = Vec::from_iter(detectors.into_iter().map(Detector::as_str)).join(",");
        let now = space.now().unix_micros();
        let at = *self.logged_at.get_or_insert(now);
        space.changed_at = now;
        let ranges = write_ranges(slots);
        let writer = self.writer;
        let code = action.as_str();
        let cause = self.cause.as_str();
        let row = params![space.id, space.last_change, at, writer, code, cause, detectors, ranges];
        self.insert(SQL, &[row])?;
        let outdated: &[Part] = match action {
            // Only full segments are kept, and a new memory falls into none.
            Stored | Asserted | ZoneSet | Shared | Unshared | Paged | Shortened | Blocked => &[],
            Archived | Hidden | Restored | Moved | Promoted => &[Part::Text],
            Embedded => &[Part::Vectors],
            Edited | Forgotten | Reindexed | Redacted | Held | Released => &Part::ALL,
            Replaced | Reinstated => &Part::ALL,
        };
        for &part in outdated {
            self.delete_segments_of(space.id, part, slots)?;
        }
        self.save_space(space)
    }

    /// Their ids stay in the log, so that whoever follows it can drop their own copies.
    pub(crate) fn log_erasure(&mut self, space: &mut SpaceRow, rows: &[MemoryRow]) -> Result<()> {
        const SQL: &str = "UPDATE memwell_changes SET erased = $3 WHERE space = $1 AND number = $2";
        self.log(space, ChangeAction::Forgotten, &Vec::from_iter(rows.iter().map(|row| row.slot)))?;
        let ids =
            serde_json::Value::from_iter(rows.iter().map(|row| row.memory.id.number)).to_string();
        self.execute(SQL, &params![space.id, space.last_change, ids]).map(drop)
    }

    pub(crate) fn next_changes(
        &mut self,
        space: SpaceId,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Logged>> {
        let sql = format!("{SELECT} AND number > $2 ORDER BY number LIMIT $3");
        self.all(&sql, &params![space, after, limit], read)
    }

    /// The ids at those slots, without what is pending for somebody else.
    pub(crate) fn ids_at(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<MemoryId>> {
        const SQL: &str = "SELECT slot, id FROM memwell_memories WHERE space = $1
            AND (held IS NULL OR held <> 'pending' OR audience = $2) AND slot IN (…)";
        let person = self.writer.person();
        let mut found = self.for_keys(SQL, &params![space, person], slots, Row::pair::<Slot, _>)?;
        found.sort_unstable();
        Ok(found.into_iter().map(|(_, number)| MemoryId { space, number }).collect())
    }

    pub(crate) fn changes_after(&mut self, space: SpaceId, number: i64) -> Result<Vec<Logged>> {
        let sql = format!("{SELECT} AND number > $2 ORDER BY number");
        self.all(&sql, &params![space, number], read)
    }

    /// The memories that somebody has archived or hidden and not brought back, each with which of
    /// the two it was. Only the log tells these from what a dream has archived.
    pub(crate) fn set_aside(&mut self, space: SpaceId) -> Result<HashMap<Slot, ChangeAction>> {
        let sql = format!(
            "{SELECT} AND action IN ('archived', 'hidden', 'restored')
                AND (action = 'restored' OR cause <> 'dream') ORDER BY number"
        );
        let mut slots = HashMap::default();
        for change in self.all(&sql, &params![space], read)? {
            for slot in change.each_slot() {
                match change.action {
                    ChangeAction::Restored => slots.remove(&slot),
                    action => slots.insert(slot, action),
                };
            }
        }
        Ok(slots)
    }

    /// When somebody last asked for something to be forgotten.
    pub(crate) fn last_forgetting(&mut self, space: SpaceId) -> Result<Option<i64>> {
        const SQL: &str = "SELECT MAX(at) FROM memwell_changes
            WHERE space = $1 AND action = 'forgotten' AND cause = 'forget'";
        self.value(SQL, &params![space])
    }

    /// The latest first.
    pub(crate) fn changes_before(
        &mut self,
        space: SpaceId,
        number: i64,
        limit: u32,
    ) -> Result<Vec<Logged>> {
        let sql = format!("{SELECT} AND number < $2 ORDER BY number DESC LIMIT $3");
        self.all(&sql, &params![space, number, limit], read)
    }
}

fn read(row: &mut Row) -> Result<Logged> {
    let number = row.take()?;
    let unreadable = || Error::damaged(format!("change {number} is unreadable"));
    Ok(Logged {
        number,
        at: row.take()?,
        writer: row.take()?,
        action: row.parse()?,
        cause: row.parse()?,
        detectors: (row.take::<String>()?.split_terminator(','))
            .map(|code| code.parse().map_err(|_| unreadable()))
            .collect::<Result<_>>()?,
        slots: read_ranges(&row.take::<String>()?).ok_or_else(unreadable)?,
        erased: row.json(),
    })
}

fn write_ranges(slots: &[Slot]) -> String {
    let range = |run: &[Slot]| match run {
        [first, .., last] => format!("{first}-{last}"),
        single => single[0].to_string(),
    };
    slots.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

fn read_ranges(text: &str) -> Option<Vec<RangeInclusive<Slot>>> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    text.split_terminator(',').map(range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_logged_as_ranges() {
        assert_eq!(write_ranges(&[0, 1, 2, 7, 9, 10]), "0-2,7,9-10");
        assert_eq!(read_ranges("0-2,7,9-10"), Some(vec![0..=2, 7..=7, 9..=10]));
        assert_eq!(read_ranges(&write_ranges(&[])), Some(vec![]));
    }
}
