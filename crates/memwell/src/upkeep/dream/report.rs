//! Reports. The stored ones hold slots, and their texts are looked up when they are read.

use foldhash::HashMap;

use super::Dreamer;
use crate::engine::Engine;
use crate::ingest::summary::Draft;
use crate::policy::Purpose;
use crate::store::{DreamRow, Tx};
use crate::types::{Name, Slot, SpaceId};
use crate::{Dream, DreamAction, DreamItem, Dreams, Memory, Result, Space, Timestamp, Usage, Zone};

impl Space {
    /// The reports of the latest dreams.
    pub fn dreams(&self, limit: u32) -> Result<Dreams> {
        let engine = &self.engine;
        engine.store.read(|tx| {
            let Some(space) = tx.space_named(&self.name)? else { return Ok(Dreams::default()) };
            let rows = tx.dreams(space.id, limit)?.into_iter();
            Ok(Dreams { dreams: rows.map(|row| of_row(tx, space.id, row)).collect::<Result<_>>()? })
        })
    }
}

pub(super) fn of_row(tx: &mut Tx, space: SpaceId, row: DreamRow) -> Result<Dream> {
    let DreamRow { number, at, undone_at, report, .. } = row;
    let slots = report.items.iter().filter_map(|&(_, number)| Slot::try_from(number).ok());
    let memories = memories_at(tx, space, slots)?;
    let merges = tx.merges(space)?;
    let proposals = tx.proposals(space)?;
    let item = |&(action, number): &(DreamAction, i64)| match action {
        DreamAction::MergedEntities => {
            let merge = merges.iter().find(|merge| merge.number == number);
            DreamItem { action, id: None, text: merge.map(|m| merged(&m.alias, &m.entity)) }
        }
        _ if is_proposal(action) => {
            let proposal = proposals.iter().find(|row| row.id == number);
            DreamItem { action, id: None, text: proposal.map(|row| row.page.text.clone()) }
        }
        _ => item(action, Slot::try_from(number).ok().and_then(|slot| memories.get(&slot))),
    };
    Ok(Dream {
        number: Some(number),
        at: Timestamp::from_parts(at, 0)?,
        items: report.items.iter().map(item).collect(),
        policy: report.policy,
        failures: report.failures,
        sessions_left: report.sessions_left,
        usage: report.usage,
        undone_at: undone_at.map(|at| Timestamp::from_parts(at, 0)).transpose()?,
    })
}

pub(super) fn of_plan(Dreamer { engine, space, plan, .. }: &Dreamer) -> Result<Dream> {
    let duplicates =
        plan.duplicates.iter().map(|duplicate| (DreamAction::MergedFacts, duplicate.slot));
    let moved = duplicates
        .chain(plan.retired.iter().map(|&slot| (DreamAction::RetiredSummary, slot)))
        .chain(plan.archived.iter().map(|&slot| (DreamAction::Archived, slot)));
    let memories = engine.store.read(|tx| memories_at(tx, space.id, moved.clone().map(|m| m.1)))?;

    let unstored = |action, text| DreamItem { action, id: None, text: Some(text) };
    let merges =
        plan.merges.iter().map(|(a, b)| unstored(DreamAction::MergedEntities, merged(a, b)));
    let drafts =
        plan.drafts.iter().map(|draft| unstored(action_of(draft), draft.memory.text.clone()));
    let lessons = plan.lessons.iter().map(|l| unstored(l.action, l.generated.page.text.clone()));
    let moved = moved.map(|(action, slot)| item(action, memories.get(&slot)));
    Ok(Dream {
        items: merges.chain(drafts).chain(moved).chain(lessons).collect(),
        failures: plan.failures.clone(),
        sessions_left: plan.sessions_left,
        usage: plan.usage,
        ..empty(engine)
    })
}

pub(super) fn empty(engine: &Engine) -> Dream {
    Dream {
        number: None,
        at: Timestamp::now(&Zone::UTC),
        policy: engine.options.policy.name().into(),
        items: Vec::new(),
        failures: Vec::new(),
        sessions_left: 0,
        usage: Usage::default(),
        undone_at: None,
    }
}

pub(super) fn is_proposal(action: DreamAction) -> bool {
    use DreamAction::*;
    matches!(action, ProposedProfile | DraftedSkill | RevisedInstructions)
}

pub(super) fn action_of(draft: &Draft) -> DreamAction {
    match draft.topic.purpose {
        Purpose::Profile => DreamAction::WroteProfile,
        _ => DreamAction::SummarisedSession,
    }
}

fn item(action: DreamAction, memory: Option<&Memory>) -> DreamItem {
    DreamItem { action, id: memory.map(|m| m.id), text: memory.map(|m| m.text.clone()) }
}

fn merged(alias: &Name, entity: &Name) -> String {
    format!("{} → {}", alias.spelling, entity.spelling)
}

fn memories_at(
    tx: &mut Tx,
    space: SpaceId,
    slots: impl Iterator<Item = Slot>,
) -> Result<HashMap<Slot, Memory>> {
    let rows = tx.memories_at(space, &slots.collect::<Vec<_>>())?;
    Ok(rows.into_iter().map(|row| (row.slot, row.memory)).collect())
}
