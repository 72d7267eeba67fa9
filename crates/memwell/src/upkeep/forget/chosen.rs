//! Erasing some of a space's memories, as far as the asker may.

use foldhash::HashSet;

use super::choose::{self, Chosen};
use super::hide::Hiding;
use super::statements::{self, Source};
use super::tombstones::Tombstones;
use super::{examples, leftovers};
use crate::engine::Engine;
use crate::guard::{Screen, keys_of};
use crate::ledger::{Extent, Revision};
use crate::store::{MemoryRow, SpaceRow};
use crate::types::error::quoted;
use crate::types::{Body, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::erasure::{self, Erased};
use crate::upkeep::{holding, resummarising};
use crate::{
    Error, ErrorDetail, ForgetRequest, ForgetScope, Forgotten, Memory, MemoryId, PageName, Result,
    Trust, checkpoints, pages,
};

/// What is to go, once the asker's rights are settled.
#[derive(Default)]
struct ErasurePlan {
    slots: Vec<Slot>,
    facts: Vec<MemoryId>,
    pages: Vec<PageName>,
    /// The ids that were asked for, as against what goes with them.
    named: HashSet<MemoryId>,
    /// The memories that state the facts.
    sources: Vec<Source>,
    hidden: u64,
}

pub(super) fn erase(
    work: &mut UnitOfWork,
    request: &ForgetRequest,
    trust: Trust,
) -> Result<Forgotten> {
    let mut chosen = choose::choose(work, &request.scope, trust)?;
    let names = std::mem::take(&mut chosen.names);
    let mut forgotten = Forgotten::default();
    forgotten.out_of_reach.extend(chosen.note.take());
    let mut plan = plan(work, request, trust, chosen)?;
    forgotten.erased = plan.named.len() as u64;
    forgotten.hidden = plan.hidden;
    forgotten.statements = plan.sources.len() as u64;
    let mut shown: Vec<_> = plan.sources.iter().map(Source::excerpt).collect();
    if request.keep_sources {
        let left = leftovers::sources_left(work.tx, work.space, &plan.facts, &plan.slots)?;
        forgotten.out_of_reach.extend(left);
    }
    if let ForgetScope::Session(session) = &request.scope {
        forgotten.checkpoints =
            checkpoints::erase_sessions(work, std::slice::from_ref(session), trust)?;
    }
    if forgotten.erased > 0 && work.tx.has_threads(work.space.id)? {
        forgotten.out_of_reach.push("checkpoints, which go only with their session".into());
    }

    let mut tombstones = Tombstones::new(work.space);
    let mut erased_pages = 0;
    for PageName { kind, name } in &plan.pages {
        tombstones.add_page(work.tx, *kind, name)?;
        erased_pages += u64::from(super::pages::erase(work, *kind, name)?);
    }
    let mut erased = erase_memories(work, &mut plan, &mut tombstones)?;
    if !request.no_tombstones {
        // Otherwise an agent, or one of many writers, could keep any words out of the space by
        // writing and forgetting them.
        let speaks_for_all = trust == Trust::Owner || trust == Trust::User && !work.space.is_shared;
        if speaks_for_all { tombstones } else { tombstones.of_refs_only() }.leave(work.tx)?;
    }

    forgotten.still_in = leftovers::pages_with(work.tx, work.space, &erased, &shown, &names)?;
    let said = erased.rows.iter().map(|row| &row.memory).filter(|memory| !memory.kind.is_derived());
    forgotten.repeated_in =
        leftovers::repeats(work.tx, work.space, &Vec::from_iter(said.chain(&shown)))?;
    let stating: HashSet<_> = shown.iter().map(|memory| memory.id).collect();
    erased.rows.retain(|row| !stating.contains(&row.memory.id));
    forgotten.derived = (erased.rows.len() as u64 + erased_pages).saturating_sub(forgotten.erased);
    forgotten.pages = plan.pages;
    forgotten.pages.append(&mut erased.pages);
    shown.truncate(super::EXAMPLES);
    forgotten.examples = examples(erased.rows, |memory| plan.named.contains(&memory.id));
    forgotten.examples.append(&mut shown);
    Ok(forgotten)
}

/// Checks what the asker may forget, and hides what an agent may not erase.
fn plan(
    work: &mut UnitOfWork,
    request: &ForgetRequest,
    trust: Trust,
    chosen: Chosen,
) -> Result<ErasurePlan> {
    let mut plan = ErasurePlan {
        named: chosen.facts.iter().copied().collect(),
        facts: chosen.facts,
        slots: chosen.slots,
        ..ErasurePlan::default()
    };
    let takes_sources = matches!(request.scope, ForgetScope::Ids(_)) && !request.keep_sources;
    let has_facts =
        !plan.facts.is_empty() || chosen.rows.iter().any(|row| row.memory.kind.is_fact());
    if trust == Trust::Owner && !(takes_sources && has_facts) {
        chosen.rows.iter().for_each(|row| plan.add(row));
        return Ok(plan);
    }
    let revision = Revision::open(work, Extent::All)?;
    let mut hiding = Hiding::new(&revision, takes_sources);
    for row in &chosen.rows {
        check_asker(work.engine, work.space, &revision, &row.memory, trust)?;
        if trust == Trust::Agent && hiding.hides(work.tx, work.space, row)? {
            plan.hidden += 1;
        } else {
            plan.add(row);
        }
    }
    hiding.finish(work)?;
    if takes_sources {
        plan.facts.extend(statements::endings_of(&revision, &plan.facts));
        plan.sources = statements::sources_of(work.tx, work.space, &revision, &plan.facts)?;
        plan.sources.retain(|source| !plan.named.contains(&source.row.memory.id));
        for source in &plan.sources {
            check_asker(work.engine, work.space, &revision, &source.row.memory, trust)?;
        }
    }
    Ok(plan)
}

impl ErasurePlan {
    fn add(&mut self, row: &MemoryRow) {
        let memory = &row.memory;
        self.named.insert(memory.id);
        match memory.body() {
            Body::Page { kind, name } => self.pages.push(PageName { kind, name: name.into() }),
            Body::Fact => {
                self.slots.push(row.slot);
                self.facts.push(memory.id);
            }
            Body::Message { .. }
            | Body::Note { .. }
            | Body::Waiting(_)
            | Body::Passage(_)
            | Body::Summary(_)
            | Body::Item => self.slots.push(row.slot),
        }
    }
}

fn erase_memories(
    work: &mut UnitOfWork,
    plan: &mut ErasurePlan,
    tombstones: &mut Tombstones,
) -> Result<Erased> {
    if plan.slots.is_empty() && plan.facts.is_empty() {
        return Ok(Erased::default());
    }
    for quote in plan.sources.iter().flat_map(Source::quotes) {
        tombstones.add_statement(quote);
    }
    let (whole, partial): (Vec<_>, Vec<_>) =
        plan.sources.drain(..).partition(Source::is_erased_whole);
    let shortened: Vec<_> = partial.iter().map(|source| source.row.slot).collect();
    plan.slots.extend(whole.iter().map(|source| source.row.slot));
    tombstones.add_refs(work.tx, &plan.slots)?;
    let rows = work.tx.memories_at(work.space.id, &plan.slots)?;
    // Earlier versions have to be read while they are there.
    for row in rows.iter().filter(|row| row.memory.version > 1) {
        tombstones.add_memory(work.tx, row)?;
    }
    tombstones.add_neighbours(work.tx, &rows)?;
    let replaced = holding::replaced_beside(work.tx, work.space, &rows)?;
    plan.slots.extend(holding::slots_of(&replaced));
    drop(rows);
    plan.slots.extend(work.tx.summaries_citing(work.space.id, &shortened)?);

    let mut erased = erasure::erase(work, &plan.slots, &plan.facts)?;
    resummarising::queue(work, &erased, &plan.named)?;
    statements::cut(work, partial)?;
    erased.pages.extend(pages::generated::scrub(work, &shortened, &[])?);
    for row in erased.rows.iter().filter(|row| row.memory.version == 1) {
        tombstones.add_memory(work.tx, row)?;
    }
    for quote in &erased.quotes {
        tombstones.add_statement(quote);
    }
    Ok(erased)
}

/// What somebody other than the owner may ask to forget.
pub(super) fn check_asker(
    engine: &Engine,
    space: &SpaceRow,
    revision: &Revision,
    memory: &Memory,
    trust: Trust,
) -> Result<()> {
    if trust == Trust::Owner {
        return Ok(());
    }
    let id = memory.id;
    let assertion = (memory.kind.is_fact()).then(|| revision.ledger.assertion(id)).flatten();
    let keys = assertion.map_or_else(|| keys_of(memory), |fact| revision.keys_of(&fact.terms));
    let mut screen = Screen::new(&engine.options.guard, trust, keys);
    screen.protection(false);
    let cause = if memory.trust == Trust::Owner || screen.holds() && memory.held.is_none() {
        "the owner's".into()
    } else if memory.page().is_some() && (space.is_shared || trust == Trust::Agent) {
        let message = format!("{id} stands for a page, whose history only the owner can erase");
        return Err(Error::refused(message).with_hint("delete the page instead"));
    } else if space.is_shared && memory.writer.person() != engine.writer().person() {
        format!("by {}, in a shared space", quoted(memory.writer.person()))
    } else {
        return Ok(());
    };
    Err(Error::refused(format!("{id} is {cause}, so the trust {trust} can't forget it"))
        .with_hint("the owner can")
        .with_detail(ErrorDetail::OwnerMustForget { id }))
}
