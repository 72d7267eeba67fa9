//! What the owner looks over and puts right: held writes, the log, rollbacks and scans.

mod documents;
pub(crate) mod holding;
mod log;
mod quarantine;
pub(crate) mod redo;
mod release;
mod rollback;
mod scan;

pub(crate) use self::log::log;
pub(crate) use self::quarantine::{drop_held, held};
pub(crate) use self::release::release;
pub(crate) use self::rollback::rollback;
pub(crate) use self::scan::scan;
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::write::{self, admit};
use crate::{Memory, Options, Origin, Result, Timestamp, Version, Writer};

/// An [`Origin`], with its time worked out.
struct Matcher<'a> {
    origin: &'a Origin,
    since: i64,
}

impl<'a> Matcher<'a> {
    fn new(origin: &'a Origin, space: &SpaceRow) -> Result<Self> {
        origin.source.iter().try_for_each(|source| admit::validate_label("source", source))?;
        origin.session.iter().try_for_each(|session| admit::validate_label("session", session))?;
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
fn uproot(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    rows: &mut [MemoryRow],
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let vectors: Vec<_> = rows.iter_mut().filter_map(|row| row.vector_key.take()).collect();
    rows.iter().try_for_each(|row| tx.save_hold(space.id, row))?;
    tx.release_vectors(space.id, &vectors)?;
    let erased =
        write::erase_derived(tx, space, &rows.iter().map(|row| row.slot).collect::<Vec<_>>())?;
    write::rebuild::queue(tx, space, &*options.policy, &erased, &Default::default())
}

/// Makes an earlier version the memory's next one.
fn revert(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    row: MemoryRow,
    old: Version,
) -> Result<Memory> {
    let new = Memory {
        text: old.text,
        tags: old.tags,
        metadata: old.metadata,
        findings: Vec::new(),
        clearance: Default::default(),
        ..row.memory.clone()
    };
    write::replace(tx, space, options, row, new)
}
