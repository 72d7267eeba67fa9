//! Dreaming: merge duplicates, summarise, keep the profile, learn, and archive.
//!
//! A dream is planned outside any transaction, where the policy may take its time, and then
//! applied in one.

mod apply;
mod archiving;
mod learning;
mod merging;
pub(crate) mod profile;
mod rebuild;
mod report;
mod summarising;
mod undo;

pub(crate) use self::rebuild::rebuild;
pub(crate) use self::report::dreams;
pub(crate) use self::undo::undo;
use crate::engine::Engine;
use crate::facts::{Ledger, Merge, Name};
use crate::model::Slot;
use crate::policy::Meter;
use crate::store::{Outline, SpaceRow, Subjects, SummaryRow};
use crate::write::summary::Draft;
use crate::write::{self, Scope};
use crate::{Cause, Dream, DreamRequest, MemoryId, Result, SpaceName, Timestamp, Usage, session};

/// A space as a dream found it.
struct Dreamer<'a> {
    engine: &'a Engine,
    space: SpaceRow,
    /// By slot.
    outlines: Vec<Outline>,
    summaries: Vec<SummaryRow>,
    /// With the planned merges.
    ledger: Ledger,
    last_dream: u32,
    now: Timestamp,
    /// Only what is missing is written, of the sessions that began before this slot.
    rebuilds_before: Option<Slot>,
    plan: Plan,
}

#[derive(Default)]
struct Plan {
    /// Each alias with its entity.
    merges: Vec<(Name, Name)>,
    duplicates: Vec<DuplicateFact>,
    drafts: Vec<Draft>,
    lessons: Vec<learning::Lesson>,
    learnt_until: Slot,
    /// The summaries that are out of date.
    retired: Vec<Slot>,
    archived: Vec<Slot>,
    failures: Vec<String>,
    sessions_left: u64,
    usage: Usage,
}

struct DuplicateFact {
    id: MemoryId,
    slot: Slot,
    of: MemoryId,
}

pub(crate) fn dream(engine: &Engine, name: &SpaceName, request: &DreamRequest) -> Result<Dream> {
    let engine = &engine.as_memwell(Cause::Dream);
    engine.write_uses();
    if let Some(space) = engine.find_space(name)? {
        if request.only_if_due && is_due(engine, &space)? != Some(true) {
            return Ok(report::empty(engine));
        }
        if !request.dry_run {
            session::erase_expired(engine, &space)?;
        }
    }
    let Some(mut dreamer) = Dreamer::wake(engine, name, request)? else {
        return Ok(report::empty(engine));
    };
    let beliefs = dreamer.merge_duplicates();
    dreamer.keep_profiles(&beliefs)?;
    dreamer.summarise_sessions()?;
    dreamer.learn()?;
    dreamer.choose_for_archive(&beliefs);
    if request.dry_run {
        return report::of_plan(&dreamer);
    }
    let (dream, after) = engine.store.write(dreamer.space.id, |tx, space| {
        let row = apply::apply(tx, space, &dreamer)?;
        Ok((report::of_row(tx, space.id, row)?, space.clone()))
    })?;
    write::follow_up(engine, &after, Scope::Since(dreamer.space.last_change + 1));
    Ok(dream)
}

/// Whether enough has been said, or it has been quiet for long enough. `None` if nothing is new.
pub(crate) fn is_due(engine: &Engine, space: &SpaceRow) -> Result<Option<bool>> {
    let (turns, latest) = engine.store.read(|tx| tx.undreamt_turns(space.id))?;
    let settings = engine.options.dreaming;
    let now = space.now().unix_micros();
    let reaches = |count: i64, limit: u32| limit > 0 && count >= limit.into();
    Ok(latest.map(|latest| {
        reaches(turns as i64, settings.after_turns)
            || reaches((now - latest) / 1_000_000, settings.idle_seconds)
    }))
}

impl<'a> Dreamer<'a> {
    fn wake(engine: &'a Engine, name: &SpaceName, request: &DreamRequest) -> Result<Option<Self>> {
        engine.store.read(|tx| {
            let Some(space) = tx.space_named(name)? else { return Ok(None) };
            engine.models.agree_with(&space)?;
            let now = request.now.map(|now| now.resolve(&space.zone)).transpose()?;
            Ok(Some(Self {
                engine,
                outlines: tx.outlines(space.id)?,
                summaries: tx.summaries(space.id)?,
                ledger: tx.ledger(space.id, Subjects::All)?,
                last_dream: tx.dreams(space.id, 1)?.pop().map_or(0, |dream| dream.number),
                now: now.unwrap_or(space.now()),
                rebuilds_before: None,
                plan: Plan::default(),
                space,
            }))
        })
    }

    fn outline(&self, slot: Slot) -> Option<&Outline> {
        let place = self.outlines.binary_search_by_key(&slot, |outline| outline.slot).ok()?;
        Some(&self.outlines[place])
    }

    /// Has the policy do one piece of work. Its failure is noted, and the dream goes on.
    fn ask<T>(&mut self, what: &str, work: impl FnOnce(&mut Meter) -> Result<T>) -> Option<T> {
        let engine = self.engine;
        let usage = &mut self.plan.usage;
        let result = write::metered(engine, &self.space, &*engine.options.policy, 0..0, |meter| {
            let result = work(meter);
            *usage += meter.usage;
            result
        });
        result.map_err(|error| self.plan.failures.push(format!("{what}: {error}"))).ok()
    }

    fn plan_merge(&mut self, alias: Name, entity: Name) {
        self.plan.merges.push((alias.clone(), entity.clone()));
        self.ledger.merges.push(Merge { number: 0, alias, entity, merged_at: 0, undone_at: None });
    }
}
