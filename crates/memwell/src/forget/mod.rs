//! Forgetting: choose what goes, erase it with all that rests on it, and say what is left.

mod choose;
mod hide;
mod leftovers;
mod tombstones;

use self::choose::Chosen;
use self::hide::hide_unless_agents;
use crate::engine::Engine;
use crate::error::quoted;
use crate::guard::{Screen, keys_of};
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::write::{self, Revision, Scope};
use crate::{
    ChangeAction, Error, ForgetRequest, ForgetScope, Forgotten, Kind, Memory, Result, SpaceName,
    Trust, checkpoints, pages,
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
    let (mut forgotten, after) =
        engine.store.write_or_rehearse(before.id, request.dry_run, |tx, space| {
            let forgotten = match request.scope {
                ForgetScope::All => erase_space(tx, space, request, trust),
                _ => erase_chosen(engine, tx, space, request, trust),
            };
            Ok((
                forgotten.map_err(|error| error.with_context("nothing was erased"))?,
                space.clone(),
            ))
        })?;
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

fn erase_chosen(
    engine: &Engine,
    tx: &mut Tx,
    space: &mut SpaceRow,
    request: &ForgetRequest,
    trust: Trust,
) -> Result<Forgotten> {
    let Chosen { rows, mut facts, mut slots, names } =
        choose::choose(engine, tx, space, &request.scope, trust)?;
    let mut forgotten = Forgotten { erased: facts.len() as u64, ..Forgotten::default() };
    let (mut named, mut page_count) = (foldhash::HashSet::from_iter(facts.iter().copied()), 0);
    let ledger =
        (trust < Trust::Owner).then(|| Revision::open(tx, space.id, Subjects::All)).transpose()?;
    for row in &rows {
        ledger
            .iter()
            .try_for_each(|ledger| check_asker(engine, space, ledger, &row.memory, trust))?;
        if trust == Trust::Agent && hide_unless_agents(tx, space, &engine.options.limits, row)? {
            forgotten.hidden += 1;
            continue;
        }
        forgotten.erased += 1;
        named.insert(row.memory.id);
        if let Some((kind, name)) = pages::page_of(&row.memory) {
            page_count += u64::from(pages::erase(tx, space, kind, name)?);
            forgotten.pages.push(crate::PageName { kind, name: name.into() });
        } else {
            slots.push(row.slot);
            facts.extend((row.memory.kind == Kind::Fact).then_some(row.memory.id));
        }
    }
    forgotten.out_of_reach.extend(leftovers::sources_left(tx, space, &facts, &slots)?);
    if let ForgetScope::Session(session) = &request.scope {
        forgotten.checkpoints =
            checkpoints::erase_sessions(tx, space, std::slice::from_ref(session), trust)?;
    }
    if forgotten.erased > 0 && tx.has_threads(space.id)? {
        forgotten.out_of_reach.push("checkpoints, which go only with their session".into());
    }
    let mut erased = write::Erased::default();
    if !slots.is_empty() || !facts.is_empty() {
        if !request.no_tombstones {
            let keys = tx.ref_keys(space.id, &slots)?;
            tx.insert_tombstones(space.id, keys)?;
            let edited = tx.memories_at(space.id, &slots)?.into_iter();
            let edited: Vec<_> = edited.filter(|row| row.memory.version > 1).collect();
            // Their earlier versions are about to go.
            tombstones::leave_for(tx, space, &edited)?;
        }
        erased = write::erase(tx, space, &slots, &facts)?;
        if !request.no_tombstones {
            tombstones::leave_for(tx, space, &erased.rows)?;
        }
        write::rebuild::queue(tx, space, &*engine.options.policy, &erased, &named)?;
    }
    forgotten.derived = (erased.rows.len() as u64 + page_count).saturating_sub(forgotten.erased);
    forgotten.still_in = leftovers::pages_with(tx, space, &erased, &names)?;
    forgotten.pages.append(&mut erased.pages);
    forgotten.examples = examples(erased.rows, |memory| named.contains(&memory.id));
    Ok(forgotten)
}

/// What somebody other than the owner may ask to forget.
fn check_asker(
    engine: &Engine,
    space: &SpaceRow,
    ledger: &Revision,
    memory: &Memory,
    trust: Trust,
) -> Result<()> {
    let (id, guard) = (memory.id, &engine.options.guard);
    let keys =
        ledger.ledger.assertion(id).map_or_else(|| keys_of(memory), |a| ledger.keys_of(&a.terms));
    let mut screen = Screen::new(guard, trust, keys);
    screen.protection(false);
    let cause = if memory.trust == Trust::Owner || screen.holds() && memory.held.is_none() {
        "the owner's".into()
    } else if pages::page_of(memory).is_some() && (space.is_shared || trust == Trust::Agent) {
        return Err(Error::refused(format!(
            "{id} stands for a page, whose history only the owner can erase"
        ))
        .with_hint("delete the page instead"));
    } else if space.is_shared && memory.writer.person() != engine.writer().person() {
        format!("by {}, in a shared space", quoted(memory.writer.person()))
    } else {
        return Ok(());
    };
    Err(Error::refused(format!("{id} is {cause}, so the trust {trust} can't forget it"))
        .with_hint(format!("the owner can, with `memwell forget {id}`")))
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
    let keys = tx.ref_keys(space.id, &slots)?;
    tx.insert_tombstones(space.id, keys)?;
    tombstones::leave_for_all(tx, space)?;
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
