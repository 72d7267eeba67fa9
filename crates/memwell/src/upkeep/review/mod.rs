//! What the owner looks over and puts right: held writes, the log, rollbacks and scans.

mod documents;
mod log;
mod page_versions;
mod quarantine;
mod redo;
mod release;
mod rollback;
mod scan;
mod undone;

use super::erasure::erase_derived;
use super::{edit, resummarising};
use crate::store::{MemoryRow, SpaceRow};
use crate::types::validate_label;
use crate::unit_of_work::UnitOfWork;
use crate::{Memory, Origin, Result, Timestamp, Version, Writer};

/// An [`Origin`], with its time worked out.
struct Matcher<'a> {
    origin: &'a Origin,
    since: i64,
}

impl<'a> Matcher<'a> {
    fn new(origin: &'a Origin, space: &SpaceRow) -> Result<Self> {
        origin.source.iter().try_for_each(|source| validate_label("source", source))?;
        origin.session.iter().try_for_each(|session| validate_label("session", session))?;
        let since = origin.since.map(|since| since.resolve(&space.zone)).transpose()?;
        Ok(Self { origin, since: since.map_or(i64::MIN, Timestamp::unix_micros) })
    }

    fn has_memory(&self, memory: &Memory) -> bool {
        self.has_act(&memory.writer, memory.created_at.unix_micros()) && self.has_place_of(memory)
    }

    fn has_act(&self, writer: &Writer, at: i64) -> bool {
        at >= self.since && self.origin.writer.as_ref().is_none_or(|wanted| wanted.covers(writer))
    }

    fn has_place_of(&self, memory: &Memory) -> bool {
        self.has_place(&memory.source, memory.session.as_deref())
    }

    fn has_place(&self, source: &str, session: Option<&str>) -> bool {
        self.origin.source.as_ref().is_none_or(|wanted| wanted == source)
            && self.origin.session.as_deref().is_none_or(|wanted| Some(wanted) == session)
    }
}

/// Saves the rows' holds without their vectors, and erases what was derived from them. The caller
/// logs the change.
fn hold_for_good(work: &mut UnitOfWork, rows: &mut [MemoryRow]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let vectors: Vec<_> = rows.iter_mut().filter_map(|row| row.vector_key.take()).collect();
    rows.iter().try_for_each(|row| work.tx.save_hold(work.space.id, row))?;
    work.tx.release_vectors(work.space.id, &vectors)?;
    let erased = erase_derived(work, &rows.iter().map(|row| row.slot).collect::<Vec<_>>())?;
    resummarising::queue(work, &erased, &Default::default())
}

/// Makes an earlier version the memory's next one.
fn revert(work: &mut UnitOfWork, row: MemoryRow, old: Version) -> Result<Memory> {
    let new = Memory {
        text: old.text,
        tags: old.tags,
        metadata: old.metadata,
        findings: Vec::new(),
        clearance: Default::default(),
        ..row.memory.clone()
    };
    edit::replace(work, row, new)
}
