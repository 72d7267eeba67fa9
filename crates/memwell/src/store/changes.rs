//! The change log, from which every index catches up.

use std::ops::RangeInclusive;

use super::driver::{Row, params};
use super::{LOCAL_WRITER, Part, SpaceRow, Tx, now_micros};
use crate::model::{Slot, SpaceId};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    Stored,
    Embedded,
    Edited,
    Forgotten,
    Reindexed,
    ZoneSet,
    /// The ledger has changed. The slots are those of new facts.
    Asserted,
    /// The slots have gone into the archive, or come out of it.
    Archived,
    /// The slots are passages that stand elsewhere in their document now.
    Moved,
    /// A page has changed. Its memory, if it has one, has a change of its own.
    Paged,
    /// A session has been compacted, or its tool results cleared.
    Shortened,
    /// The slots are notes that no longer belong to their session alone.
    Promoted,
}

const REASONS: [(Reason, &str); 12] = [
    (Reason::Stored, "stored"),
    (Reason::Embedded, "embedded"),
    (Reason::Edited, "edited"),
    (Reason::Forgotten, "forgotten"),
    (Reason::Reindexed, "reindexed"),
    (Reason::ZoneSet, "zone_set"),
    (Reason::Asserted, "asserted"),
    (Reason::Archived, "archived"),
    (Reason::Moved, "moved"),
    (Reason::Paged, "paged"),
    (Reason::Shortened, "shortened"),
    (Reason::Promoted, "promoted"),
];

pub(crate) struct Change {
    pub(crate) number: i64,
    pub(crate) reason: Reason,
    pub(crate) slots: Vec<RangeInclusive<Slot>>,
}

impl Tx<'_> {
    /// Logs a change under the space's next number, drops the segments that it outdates,
    /// and saves the space's row. `slots` ascend.
    pub(crate) fn log(
        &mut self,
        space: &mut SpaceRow,
        reason: Reason,
        slots: &[Slot],
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_changes (space, number, at, writer, reason, slots)
            VALUES ($1, $2, $3, $4, $5, $6)";
        space.last_change += 1;
        let (code, ranges) = (REASONS[reason as usize].1, write_ranges(slots));
        let now = now_micros();
        self.execute(SQL, &params![space.id, space.last_change, now, LOCAL_WRITER, code, ranges])?;
        let outdated: &[Part] = match reason {
            // Only full segments are kept, and a new memory falls into none.
            Reason::Stored | Reason::Asserted | Reason::ZoneSet => &[],
            Reason::Paged | Reason::Shortened => &[],
            Reason::Archived | Reason::Moved | Reason::Promoted => &[Part::Text],
            Reason::Embedded => &[Part::Vectors],
            Reason::Edited | Reason::Forgotten | Reason::Reindexed => &Part::ALL,
        };
        for &part in outdated {
            self.delete_segments_of(space.id, part, slots)?;
        }
        self.save_space(space)
    }

    pub(crate) fn changes_after(&mut self, space: SpaceId, number: i64) -> Result<Vec<Change>> {
        const SQL: &str = "SELECT number, reason, slots FROM memwell_changes
            WHERE space = $1 AND number > $2 ORDER BY number";
        self.all(SQL, &params![space, number], read)
    }
}

fn read(row: &mut Row) -> Result<Change> {
    let (number, code, ranges): (i64, String, String) = (row.take()?, row.take()?, row.take()?);
    let reason = REASONS.iter().find(|(_, known)| *known == code).map(|(reason, _)| *reason);
    match reason.zip(read_ranges(&ranges)) {
        Some((reason, slots)) => Ok(Change { number, reason, slots }),
        None => Err(Error::damaged(format!("change {number} is unreadable"))),
    }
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

    #[test]
    fn each_reason_is_written_with_its_own_code() {
        assert!(REASONS.iter().enumerate().all(|(place, (reason, _))| *reason as usize == place));
    }
}
