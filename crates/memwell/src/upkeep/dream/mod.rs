//! Dreaming: merge duplicates, summarise, keep the profile, learn, and archive.
//!
//! A dream is planned outside any transaction, where the policy may take its time, and then
//! applied in one.

mod apply;
mod archiving;
mod learning;
mod merging;
mod rebuild;
mod report;
mod scope;
mod summarising;
mod undo;

use foldhash::HashSet;

pub(crate) use self::rebuild::rebuild;
use self::scope::Scope;
use super::erasure::erase_expired;
use crate::engine::Engine;
use crate::ingest::summary::Draft;
use crate::policy::Meter;
use crate::store::{DreamRow, MemoryOutline, SpaceRow, SummaryRow};
use crate::types::{Name, Slot};
use crate::{
    Cause, Dream, DreamRequest, MemoryId, Result, Space, SpaceName, Timestamp, Usage, ledger,
};

/// A space as a dream found it.
struct Dreamer<'a> {
    engine: &'a Engine,
    space: SpaceRow,
    scope: Scope,
    /// By slot: every memory, or in a partial pass those that bear on what is new.
    outlines: Vec<MemoryOutline>,
    /// Oldest first. In a partial pass, the profiles and those of the sessions that have gone on.
    summaries: Vec<SummaryRow>,
    /// The memories that somebody has archived or hidden.
    set_aside: HashSet<Slot>,
    last_dream: Option<DreamRow>,
    now: Timestamp,
    /// Only what is missing is written, of the sessions that began before this slot.
    rebuilds_before: Option<Slot>,
    plan: DreamPlan,
}

#[derive(Default)]
struct DreamPlan {
    /// Each alias with its entity.
    merges: Vec<(Name, Name)>,
    duplicates: Vec<DuplicateFact>,
    drafts: Vec<Draft>,
    lessons: Vec<learning::LearntPage>,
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

impl Space {
    /// Merges duplicates, summarises sessions, keeps the profile, and archives.
    pub fn dream(&self, request: &DreamRequest) -> Result<Dream> {
        let engine = &self.engine.as_memwell(Cause::Dream);
        engine.write_uses();
        if let Some(space) = engine.find_space(&self.name)? {
            if request.only_if_due && is_due(engine, &space)? != Some(true) {
                return Ok(report::empty(engine));
            }
            if !request.dry_run {
                erase_expired(engine, &space)?;
            }
        }
        let Some(mut dreamer) = Dreamer::wake(engine, &self.name, request, true)? else {
            return Ok(report::empty(engine));
        };
        let mut beliefs = None;
        if dreamer.scope != (Scope::New { has_facts: false }) {
            let merged = dreamer.merge_duplicates(ledger::beliefs(engine, &dreamer.space)?)?;
            dreamer.keep_profiles(&merged)?;
            beliefs = Some(merged);
        }
        dreamer.summarise_sessions()?;
        dreamer.learn()?;
        if let Some(beliefs) = beliefs.take().filter(|_| dreamer.scope == Scope::Everything) {
            dreamer.choose_for_archive(&beliefs);
        }
        if request.dry_run {
            return report::of_plan(&dreamer);
        }
        engine.write(dreamer.space.id, |work| {
            let row = apply::apply(work, &dreamer, dreamer.full_pass(request))?;
            report::of_row(work.tx, work.space.id, row)
        })
    }
}

/// Whether enough has been said, or it has been quiet for long enough. `None` if nothing is new.
pub(crate) fn is_due(engine: &Engine, space: &SpaceRow) -> Result<Option<bool>> {
    let (turns, latest) = engine.store.read(|tx| tx.turns_since_dream(space.id))?;
    let settings = engine.options.dreaming;
    let now = space.now().unix_micros();
    let reaches = |count: i64, limit: u32| limit > 0 && count >= limit.into();
    Ok(latest.map(|latest| {
        reaches(turns as i64, settings.after_turns)
            || reaches((now - latest) / 1_000_000, settings.idle_seconds)
    }))
}

impl<'a> Dreamer<'a> {
    fn wake(
        engine: &'a Engine,
        name: &SpaceName,
        request: &DreamRequest,
        may_be_partial: bool,
    ) -> Result<Option<Self>> {
        engine.store.read(|tx| {
            let Some(space) = tx.space_named(name)? else { return Ok(None) };
            engine.models.agree_with(&space)?;
            let now = request.now.map(|now| now.resolve(&space.zone)).transpose()?;
            let mut dreamer = Self {
                engine,
                scope: Scope::Everything,
                outlines: Vec::new(),
                summaries: Vec::new(),
                set_aside: tx.set_aside(space.id)?.into_keys().collect(),
                last_dream: tx.dreams(space.id, 1)?.pop(),
                now: now.unwrap_or(space.now()),
                rebuilds_before: None,
                plan: DreamPlan::default(),
                space,
            };
            dreamer.read_scope(tx, may_be_partial && now.is_none())?;
            Ok(Some(dreamer))
        })
    }

    fn outline(&self, slot: Slot) -> Option<&MemoryOutline> {
        let place = self.outlines.binary_search_by_key(&slot, |outline| outline.slot).ok()?;
        Some(&self.outlines[place])
    }

    /// Has the policy do one piece of work. Its failure is noted, and the dream goes on.
    fn ask<T>(&mut self, what: &str, work: impl FnOnce(&mut Meter) -> Result<T>) -> Option<T> {
        let engine = self.engine;
        let usage = &mut self.plan.usage;
        let result = engine.metered(&self.space, &*engine.options.policy, 0..0, |meter| {
            let result = work(meter);
            *usage += meter.usage;
            result
        });
        result.map_err(|error| self.plan.failures.push(format!("{what}: {error}"))).ok()
    }
}
