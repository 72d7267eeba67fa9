//! Forgetting: choose what goes, erase it with all that rests on it, and say what is left.

mod choose;
mod chosen;
mod deletion;
mod hide;
mod leftovers;
mod pages;
mod statements;
mod tombstones;

use self::tombstones::Tombstones;
use crate::engine::Engine;
use crate::ledger::{self, Extent};
use crate::store::MemoryRow;
use crate::types::segments_before;
use crate::unit_of_work::UnitOfWork;
use crate::{
    Cause, ChangeAction, Error, ErrorKind, ForgetRequest, ForgetScope, Forgotten, Kind, Memory,
    Result, Space, Trust,
};

/// How many of the named memories a dry run shows, and how many of the derived ones.
const EXAMPLES: usize = 20;

impl Space {
    /// Erases memories with their versions and vectors, and all that rests on them alone. If an id
    /// doesn't exist, nothing is erased.
    pub fn forget(&self, request: &ForgetRequest) -> Result<Forgotten> {
        forget(self, Cause::Forget, request)
    }
}

pub(super) fn forget(space: &Space, cause: Cause, request: &ForgetRequest) -> Result<Forgotten> {
    let engine = &space.engine.with_cause(cause);
    let trust = engine.trust(request.trust, Trust::Owner);
    if trust == Trust::External {
        return Err(Error::refused("nothing is forgotten on the word of external text")
            .with_hint("ask with the trust agent or more"));
    }
    let Some(space) = engine.find_space(&space.name)? else {
        return match &request.scope {
            ForgetScope::Ids(ids) if !ids.is_empty() => Err(Error::no_memory(ids[0])),
            _ => Ok(Forgotten::default()),
        };
    };
    let erase = |work: &mut UnitOfWork| {
        let forgotten = match request.scope {
            ForgetScope::All => erase_space(work, request, trust),
            _ => chosen::erase(work, request, trust),
        };
        forgotten.map_err(|error| error.with_context("nothing was erased"))
    };
    let mut forgotten = engine
        .write_or_dry_run(space.id, request.dry_run, erase)
        .map_err(|error| with_due_wipe(engine, error))?;
    if forgotten.erased + forgotten.derived + forgotten.checkpoints > 0
        || !forgotten.pages.is_empty()
    {
        forgotten.out_of_reach.extend(leftovers::out_of_reach(engine, request, &space));
    }
    if !request.dry_run {
        forgotten.examples.clear();
        forgotten.wipe_due = engine.await_wipe()?;
    }
    Ok(forgotten)
}

/// A memory may be unknown because an earlier try has erased it, but not yet its bytes.
fn with_due_wipe(engine: &Engine, error: Error) -> Error {
    if error.kind() == ErrorKind::NotFound && matches!(engine.store.wipe(), Ok(false)) {
        return Error::new(ErrorKind::NotFound, error).with_hint(
            "if it was forgotten just now, its bytes are wiped once the process that is reading the store has finished",
        );
    }
    error
}

fn erase_space(work: &mut UnitOfWork, request: &ForgetRequest, trust: Trust) -> Result<Forgotten> {
    if trust < Trust::Owner {
        return Err(Error::refused("only the owner can forget a whole space")
            .with_hint("forget by id, source, session or entity"));
    }
    let ledger = ledger::read(work.tx, work.space.id, Extent::All)?;
    let stated = ledger.assertions.iter().filter(|assertion| assertion.evidence.is_none());
    let stated: foldhash::HashSet<_> = stated.map(|assertion| assertion.id).collect();
    let outlines = work.tx.outlines(work.space.id)?;
    let is_named = |kind: Kind, id| !kind.is_derived() || stated.contains(&id);
    let (named, derived): (Vec<_>, Vec<_>) =
        outlines.iter().partition(|outline| is_named(outline.kind, outline.id));
    let shown =
        [&named, &derived].map(|some| some.iter().take(EXAMPLES).map(|outline| outline.slot));
    let shown = work.tx.memories_at(work.space.id, &Vec::from_iter(shown.into_iter().flatten()))?;
    let mut pages =
        Vec::from_iter(work.tx.latest_pages(work.space.id)?.iter().map(|row| row.page.named()));
    pages.dedup();

    let checkpoints = work.tx.count_checkpoints(work.space.id)?;
    let slots: Vec<_> = outlines.iter().map(|outline| outline.slot).collect();
    if !request.no_tombstones {
        let mut tombstones = Tombstones::new(work.space);
        tombstones.add_refs(work.tx, &slots)?;
        for (_, slots) in segments_before(work.space.next_slot) {
            let rows = work.tx.memories_in(work.space.id, slots)?;
            rows.iter().try_for_each(|row| tombstones.add_memory(work.tx, row))?;
            tombstones.add_neighbours(work.tx, &rows)?;
        }
        for page in &pages {
            tombstones.add_page(work.tx, page.kind, &page.name)?;
        }
        for evidence in ledger.assertions.iter().filter_map(|fact| fact.evidence.as_ref()) {
            tombstones.add_statement(&evidence.quote);
        }
        tombstones.leave(work.tx)?;
    }
    work.tx.empty_space(work.space.id)?;
    work.space.renew_epoch()?;
    work.log(ChangeAction::Forgotten, &slots)?;
    if request.no_tombstones {
        work.tx.delete_space(work.space.id)?;
    }
    Ok(Forgotten {
        erased: named.len() as u64,
        derived: derived.len() as u64,
        pages,
        checkpoints,
        examples: examples(shown, |memory| is_named(memory.kind, memory.id)),
        ..Forgotten::default()
    })
}

/// The named ones first.
fn examples(rows: Vec<MemoryRow>, is_named: impl Fn(&Memory) -> bool) -> Vec<Memory> {
    let (named, derived): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|row| row.memory).partition(is_named);
    [named, derived].into_iter().flat_map(|some| some.into_iter().take(EXAMPLES)).collect()
}
