//! Forgetting: choose what goes, erase it with all that rests on it, and say what is left.

mod choose;
mod chosen;
mod deletion;
mod hide;
mod leftovers;
mod statements;
mod tombstones;

pub(crate) use self::deletion::delete_space;
pub(crate) use self::tombstones::Tombstones;
use crate::engine::Engine;
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::write::{self, Scope};
use crate::{
    ChangeAction, Error, ErrorKind, ForgetRequest, ForgetScope, Forgotten, Memory, Result,
    SpaceName, Trust,
};

/// How many of the named memories a dry run shows, and how many of the derived ones.
const EXAMPLES: usize = 20;

pub(crate) fn forget(
    engine: &Engine,
    name: &SpaceName,
    request: &ForgetRequest,
) -> Result<Forgotten> {
    let trust = engine.trust(request.trust, Trust::Owner);
    if trust == Trust::External {
        return Err(Error::refused("nothing is forgotten on the word of external text")
            .with_hint("ask with the trust agent or more"));
    }
    let Some(before) = engine.find_space(name)? else {
        return match &request.scope {
            ForgetScope::Ids(ids) if !ids.is_empty() => Err(Error::no_memory(ids[0])),
            _ => Ok(Forgotten::default()),
        };
    };
    let (mut forgotten, after) = engine
        .store
        .write_or_rehearse(before.id, request.dry_run, |tx, space| {
            let forgotten = match request.scope {
                ForgetScope::All => erase_space(tx, space, request, trust),
                _ => chosen::erase(engine, tx, space, request, trust),
            };
            Ok((
                forgotten.map_err(|error| error.with_context("nothing was erased"))?,
                space.clone(),
            ))
        })
        .map_err(|error| with_due_wipe(engine, error))?;
    if forgotten.erased + forgotten.derived + forgotten.checkpoints > 0
        || !forgotten.pages.is_empty()
    {
        forgotten.out_of_reach.extend(leftovers::out_of_reach(engine, request, &after));
    }
    if !request.dry_run {
        forgotten.examples.clear();
        forgotten.wipe_due = write::erase_copies(engine, &after)?;
        if request.scope != ForgetScope::All {
            write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
        }
    }
    Ok(forgotten)
}

/// A memory may be unknown because an earlier try has erased it, but not yet its bytes.
fn with_due_wipe(engine: &Engine, error: Error) -> Error {
    if error.kind() == ErrorKind::NotFound && matches!(engine.store.wipe(), Ok(false)) {
        return error.with_hint(
            "if it was forgotten just now, its bytes are wiped once the process that is reading the store has finished",
        );
    }
    error
}

fn erase_space(
    tx: &mut Tx,
    space: &mut SpaceRow,
    request: &ForgetRequest,
    trust: Trust,
) -> Result<Forgotten> {
    if trust < Trust::Owner {
        return Err(Error::refused("only the owner can forget a whole space")
            .with_hint("forget by id, source, session or entity"));
    }
    let ledger = tx.ledger(space.id, Subjects::All)?;
    let stated = ledger.assertions.iter().filter(|assertion| assertion.evidence.is_none());
    let stated: foldhash::HashSet<_> = stated.map(|assertion| assertion.id).collect();
    let outlines = tx.outlines(space.id)?;
    let (named, derived): (Vec<_>, Vec<_>) = outlines
        .iter()
        .partition(|outline| !outline.kind.is_derived() || stated.contains(&outline.id));
    let shown =
        [&named, &derived].map(|some| some.iter().take(EXAMPLES).map(|outline| outline.slot));
    let shown = tx.memories_at(space.id, &Vec::from_iter(shown.into_iter().flatten()))?;
    let mut pages = Vec::from_iter(tx.latest_pages(space.id)?.iter().map(|row| row.page.named()));
    pages.dedup();

    let checkpoints = tx.count_checkpoints(space.id)?;
    let slots: Vec<_> = outlines.iter().map(|outline| outline.slot).collect();
    if !request.no_tombstones {
        let mut tombstones = Tombstones::default();
        tombstones.add_refs(tx, space, &slots)?;
        for (_, slots) in crate::index::segments_before(space.next_slot) {
            let rows = tx.memories_in(space.id, slots)?;
            rows.iter().try_for_each(|row| tombstones.add_memory(tx, space, row))?;
            tombstones.add_neighbours(tx, space, &rows)?;
        }
        for page in &pages {
            tombstones.add_page(tx, space, page.kind, &page.name)?;
        }
        for evidence in ledger.assertions.iter().filter_map(|fact| fact.evidence.as_ref()) {
            tombstones.add_statement(space, &evidence.quote);
        }
        tombstones.leave(tx, space)?;
    }
    tx.empty_space(space.id)?;
    space.renew_epoch()?;
    tx.log(space, ChangeAction::Forgotten, &slots)?;
    if request.no_tombstones {
        tx.delete_space(space.id)?;
    }
    Ok(Forgotten {
        erased: named.len() as u64,
        derived: derived.len() as u64,
        pages,
        checkpoints,
        examples: examples(shown, |memory| {
            !memory.kind.is_derived() || stated.contains(&memory.id)
        }),
        ..Forgotten::default()
    })
}

/// The named ones first.
fn examples(rows: Vec<MemoryRow>, is_named: impl Fn(&Memory) -> bool) -> Vec<Memory> {
    let (named, derived): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|row| row.memory).partition(is_named);
    [named, derived].into_iter().flat_map(|some| some.into_iter().take(EXAMPLES)).collect()
}
