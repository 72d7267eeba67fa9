//! Skills from finished tasks, and instructions from feedback. Both wait for the owner.

use std::collections::{BTreeMap, BTreeSet};

use super::Dreamer;
use crate::engine::Engine;
use crate::guard::Screen;
use crate::pages::PageState;
use crate::pages::generated::Generated;
use crate::policy::{Episode, Feedback, SkillDraft};
use crate::sessions::{History, Turn};
use crate::store::{DreamRow, PageId, Tx};
use crate::types::{SkillFile, Slot, SpaceId};
use crate::unit_of_work::UnitOfWork;
use crate::{DreamAction, Error, Event, MemoryId, Page, PageKind, Parameter, Result, Role, Trust};

const INSTRUCTIONS: &str = "instructions";
/// A task of fewer tool calls needs no skill.
const FEWEST_CALLS: usize = 3;
const MOST_EXCHANGES: usize = 40;
/// How far back a dream looks for the last one under its own policy.
const DREAMS_SEARCHED: u32 = 100;

pub(super) struct LearntPage {
    pub(super) action: DreamAction,
    pub(super) generated: Generated,
    /// The page's version and its proposal, as the policy saw them.
    seen: (u32, Option<PageId>),
    /// The slot and version of each turn that it cites.
    turns: Vec<(Slot, u32)>,
}

impl LearntPage {
    /// `None` if the page or a source has changed meanwhile.
    pub(super) fn propose(&self, work: &mut UnitOfWork) -> Result<Option<PageId>> {
        let Generated { page, sources } = &self.generated;
        let found = PageState::named(work.tx, work.space.id, page.kind, &page.name)?;
        let mut rows = work.tx.memories_at(work.space.id, sources)?;
        rows.retain(|row| !row.memory.is_withheld());
        let now: BTreeMap<_, _> = rows.iter().map(|row| (row.slot, row.memory.version)).collect();
        let stands = state_of(&found) == self.seen
            && now.len() == sources.len()
            && self.turns.iter().all(|(slot, version)| now.get(slot) == Some(version));
        stands.then(|| self.generated.propose(work, &found)).transpose()
    }
}

/// A policy's text passes the guard like anyone's. `base` is what it revises. One that the guard
/// would hold is dropped, and is no failure, since the next dream would only write it again.
fn guarded(engine: &Engine, trust: Trust, mut text: String, base: &str) -> Option<String> {
    let mut screen = Screen::new(&engine.options.guard, trust, Vec::new()).inheriting([base]);
    screen.text(&mut text);
    let passes = !screen.holds();
    if !screen.findings().is_empty() {
        engine.notify(Event::Guarded { id: None, findings: screen.into_findings() });
    }
    passes.then_some(text)
}

/// The text that a revision starts from. If the page has changed under a proposal that waits, the
/// proposal's new lines are added to it, so that the revision loses neither.
fn starting_point(tx: &mut Tx, space: SpaceId, found: &PageState) -> Result<Option<Page>> {
    let Some(live) = found.live() else { return Ok(None) };
    let Some(waiting) = &found.proposal else { return Ok(Some(live.page.clone())) };
    if waiting.base == live.page.version {
        return Ok(Some(waiting.page.clone()));
    }
    let before = tx.page_version(space, live.id, waiting.base)?;
    let known = before.iter().chain([live]).flat_map(|row| row.page.text.lines());
    let known: BTreeSet<_> = known.collect();
    let added = waiting.page.text.lines().filter(|line| !known.contains(line));
    let text = live.page.text.lines().chain(added).collect::<Vec<_>>().join("\n");
    Ok(Some(Page { text, trust: live.page.trust.min(waiting.page.trust), ..live.page.clone() }))
}

fn state_of(found: &PageState) -> (u32, Option<PageId>) {
    (found.version(), found.proposal.as_ref().map(|row| row.id))
}

impl Dreamer<'_> {
    /// From what has been said since this policy last did. After a failure, the next dream looks
    /// at the same sessions again.
    pub(super) fn learn(&mut self) -> Result<()> {
        let store = &self.engine.store;
        let space = self.space.id;
        let is_own = |dream: &&DreamRow| dream.report.policy == self.engine.options.policy.name();
        let mut last =
            self.last_dream.as_ref().filter(is_own).map(|dream| dream.report.learnt_until);
        if last.is_none() {
            let dreams = store.read(|tx| tx.dreams(space, DREAMS_SEARCHED))?;
            last = dreams.iter().find(is_own).map(|dream| dream.report.learnt_until);
        }
        let since = last.unwrap_or(0);

        let new = self.outlines.iter().filter(|o| o.slot >= since && o.kind.is_message());
        let latest: BTreeMap<_, _> =
            new.filter_map(|o| Some((o.session.clone()?, o.slot))).collect();
        let mut sessions = Vec::from_iter(latest);
        sessions.sort_by_key(|(_, latest)| *latest);

        let failures = self.plan.failures.len();
        let mut exchanges = Vec::new();
        let mut until = self.space.next_slot;
        for (session, latest) in sessions {
            if self.is_spent() {
                until = latest;
                break;
            }
            let mut turns = store.read(|tx| History::read(self.engine, tx, space, &session))?.turns;
            turns.retain(|turn| {
                turn.slot < self.space.next_slot && !self.set_aside.contains(&turn.slot)
            });
            self.draft_skill(&turns, since)?;
            exchanges.extend(answered(&turns, since).map(|pair| pair.map(Turn::clone)));
            exchanges.drain(..exchanges.len().saturating_sub(MOST_EXCHANGES));
        }
        self.revise_instructions(&exchanges)?;
        self.plan.learnt_until = if self.plan.failures.len() > failures { since } else { until };
        Ok(())
    }

    /// A task is finished once the assistant has answered without calling another tool. The
    /// episode runs from the user's turn before the earliest such task that is new.
    fn draft_skill(&mut self, turns: &[Turn], since: Slot) -> Result<()> {
        let is_answer =
            |t: &Turn| t.memory.role == Role::Assistant && t.memory.tool_calls.is_empty();
        let Some(end) = turns.iter().rposition(is_answer).filter(|&end| turns[end].slot >= since)
        else {
            return Ok(());
        };
        let first_new = turns.iter().position(|turn| turn.slot >= since).unwrap_or(0);
        let start = turns[..=first_new].iter().rposition(|turn| turn.memory.role == Role::User);
        let start = start.unwrap_or(0);
        let turns = &turns[start..];
        let calls = turns.iter().take(end + 1 - start).flat_map(|turn| &turn.memory.tool_calls);
        if calls.count() < FEWEST_CALLS {
            return Ok(());
        }
        let engine = self.engine;
        let space = self.space.id;
        let pages = engine
            .store
            .read(|tx| Ok([tx.pages(space, PageKind::Skill)?, tx.proposals(space)?]))?;
        let known = pages.iter().flatten().map(|row| &row.page);
        let known = known.chain(self.plan.lessons.iter().map(|lesson| &lesson.generated.page));
        let listed = |page: &Page| {
            (page.name.clone(), page.settings.description.clone().unwrap_or_default())
        };
        let episode = Episode {
            turns: turns.iter().map(Turn::without_outside_text).collect(),
            skills: known.filter(|page| page.kind == PageKind::Skill).map(listed).collect(),
        };
        let lesson = self.ask("drafting a skill", |meter| {
            let draft = engine.options.policy.draft_skill(&episode, meter)?;
            let is_new =
                |draft: &SkillDraft| episode.skills.iter().all(|(name, _)| *name != draft.name);
            let Some(SkillDraft { name, description, body, parameters, sources }) =
                draft.filter(is_new)
            else {
                return Ok(None);
            };
            let parameters =
                parameters.into_iter().map(|name| Parameter { name, default: None }).collect();
            let file = SkillFile { name, description, parameters, body };
            let (trust, turns) = cited(turns.iter(), &sources)?;
            let found = PageState { latest: None, proposal: None };
            let slots = turns.iter().map(|(slot, _)| *slot).collect();
            let Some(text) = guarded(engine, trust, file.render(), "") else { return Ok(None) };
            let limits = &engine.options.limits;
            let generated =
                Generated::new(PageKind::Skill, &file.name, &found, text, trust, slots, limits)
                    .map_err(|_| Error::policy("the draft is no valid SKILL.md"))?;
            let action = DreamAction::DraftedSkill;
            Ok(Some(LearntPage { action, generated, seen: (0, None), turns }))
        });
        self.plan.lessons.extend(lesson.flatten());
        Ok(())
    }

    fn revise_instructions(&mut self, exchanges: &[[Turn; 2]]) -> Result<()> {
        let engine = self.engine;
        let space = self.space.id;
        let (found, base, mut sources) = engine.store.read(|tx| {
            let found = PageState::named(tx, space, PageKind::Block, INSTRUCTIONS)?;
            // A revision carries the words of the earlier ones, so it rests on their sources too.
            let mut sources = Vec::new();
            for row in found.latest.iter().chain(&found.proposal) {
                sources.extend(tx.page_sources(space, row.id, None)?);
            }
            // What was drawn from a memory that is rolled back is no longer in the text.
            let rows = tx.memories_at(space, &sources)?;
            let rows = rows.iter().filter(|row| row.memory.held.is_none());
            let base = starting_point(tx, space, &found)?;
            Ok((found, base, rows.map(|row| row.slot).collect::<Vec<_>>()))
        })?;
        let Some(base) = base.filter(|_| !exchanges.is_empty()) else { return Ok(()) };
        let memories = |pair: &[Turn; 2]| pair.each_ref().map(|turn| turn.memory.clone());
        let feedback = Feedback {
            instructions: base.text.clone(),
            limit: base.settings.limit.unwrap_or(Page::DEFAULT_LIMIT),
            exchanges: exchanges.iter().map(memories).collect(),
        };
        let lesson = self.ask("revising the instructions", |meter| {
            let revised = engine.options.policy.revise_instructions(&feedback, meter)?;
            let Some(revised) = revised.filter(|new| new.text.trim() != base.text.trim()) else {
                return Ok(None);
            };
            let (trust, turns) = cited(exchanges.iter().flatten(), &revised.sources)?;
            sources.extend(turns.iter().map(|(slot, _)| slot));
            let trust = trust.min(base.trust);
            let Some(text) = guarded(engine, trust, revised.text, &base.text) else {
                return Ok(None);
            };
            let kind = PageKind::Block;
            let limits = &engine.options.limits;
            let generated =
                Generated::new(kind, INSTRUCTIONS, &found, text, trust, sources, limits)?;
            let action = DreamAction::RevisedInstructions;
            Ok(Some(LearntPage { action, generated, seen: state_of(&found), turns }))
        });
        self.plan.lessons.extend(lesson.flatten());
        Ok(())
    }
}

/// Each new turn of the user's, after the answer that it follows.
fn answered(turns: &[Turn], since: Slot) -> impl Iterator<Item = [&Turn; 2]> {
    turns.windows(2).map(|pair| [&pair[0], &pair[1]]).filter(move |[answer, reply]| {
        (answer.memory.role, reply.memory.role) == (Role::Assistant, Role::User)
            && reply.slot >= since
            && reply.memory.trust >= Trust::User
            && !reply.memory.is_quoted()
            && !answer.memory.is_quoted()
    })
}

/// The lowest trust of the named turns, and each one's slot and version.
fn cited<'a>(
    turns: impl Iterator<Item = &'a Turn>,
    sources: &[MemoryId],
) -> Result<(Trust, Vec<(Slot, u32)>)> {
    let turns: Vec<_> = turns.filter(|turn| sources.contains(&turn.memory.id)).collect();
    let are_known = sources.iter().all(|id| turns.iter().any(|turn| turn.memory.id == *id));
    let trust = turns.iter().map(|turn| turn.memory.trust).min();
    match trust.filter(|&trust| are_known && trust > Trust::External) {
        Some(trust) => Ok((trust, turns.iter().map(|t| (t.slot, t.memory.version)).collect())),
        None => Err(Error::policy("its sources aren't among the turns that it may draw on")),
    }
}
