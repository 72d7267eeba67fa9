//! What the policy is given for some jobs, and whether that still stands when it has answered.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::ledger::{Proposal, Vocabulary, read_vocabulary};
use crate::policy::MemoryPolicy;
use crate::store::{Job, MemoryRow, SpaceRow, Task, Tx};
use crate::types::{Slot, SpaceId};
use crate::unit_of_work::{extraction_task, is_read_by};
use crate::{ChangeAction, Error, Memory, Result, Trust};

/// How many slots before a batch are searched for the turns that led up to it.
const LEAD_SLOTS: Slot = 8;

/// The memories of some jobs, as they were when the policy read them.
pub(super) struct PolicyInput<'a> {
    pub(super) space: SpaceRow,
    pub(super) policy: &'a dyn MemoryPolicy,
    pub(super) jobs: &'a [Job],
    /// By slot.
    pub(super) rows: Vec<MemoryRow>,
    pub(super) surroundings: Vec<MemoryRow>,
    pub(super) vocabulary: Arc<Vocabulary>,
}

pub(super) fn read<'a>(
    tx: &mut Tx,
    space: SpaceId,
    policy: &'a dyn MemoryPolicy,
    jobs: &'a [Job],
) -> Result<PolicyInput<'a>> {
    let mut near = Vec::new();
    for slots in jobs.iter().map(Job::slots) {
        near.extend(tx.memories_in(space, slots.start.saturating_sub(LEAD_SLOTS)..slots.end)?);
    }
    near.sort_by_key(|row| row.slot);
    near.dedup_by_key(|row| row.slot);
    let (rows, others): (Vec<_>, Vec<_>) = near.into_iter().partition(|row| {
        let covers = |job: &Job| {
            let task = if job.task == Task::Reread { Task::Extract } else { job.task };
            task == extraction_task(&row.memory) && job.slots().contains(&row.slot)
        };
        jobs.iter().any(covers) && is_read_by(policy, &row.memory)
    });
    let is_around = |memory: &Memory| {
        memory.kind.is_message()
            && memory.trust != Trust::External
            && !memory.is_withheld()
            && memory.session.is_some()
            && rows.iter().any(|row| row.memory.session == memory.session)
    };
    let surroundings = others.into_iter().filter(|row| is_around(&row.memory)).collect();
    let vocabulary = read_vocabulary(tx, space)?;
    let space = tx.space(space)?.ok_or_else(Error::space_gone)?;
    Ok(PolicyInput { space, policy, jobs, rows, surroundings, vocabulary })
}

/// Finishes the jobs. Keeps the proposals that no other worker has dealt with, and whose sources
/// are as the policy read them. Returns the slots of such sources.
pub(super) fn finish(
    tx: &mut Tx,
    given: &PolicyInput,
    proposals: &mut Vec<Proposal>,
) -> Result<HashSet<Slot>> {
    let mut ours = Vec::new();
    for job in given.jobs {
        ours.extend(tx.finish_job(given.space.id, job)?.then(|| job.slots()));
    }
    let is_ours = |slot| ours.iter().any(|slots| slots.contains(&slot));
    proposals.retain(|proposal| proposal.assertion.source_slot().is_some_and(is_ours));

    let shown = given.rows.iter().chain(&given.surroundings);
    let mut changed: HashMap<_, _> = shown.map(|row| (row.slot, &row.memory.text)).collect();
    for row in tx.memories_at(given.space.id, &Vec::from_iter(changed.keys().copied()))? {
        if !row.memory.is_withheld() && changed.get(&row.slot) == Some(&&row.memory.text) {
            changed.remove(&row.slot);
        }
    }
    proposals.retain(|proposal| {
        proposal.assertion.cited().all(|(slot, _)| !changed.contains_key(&slot))
    });
    // A reason may speak of anything that the policy was shown, facts included.
    let since = tx.changes_after(given.space.id, given.space.last_change)?;
    if !changed.is_empty() || since.iter().any(|change| change.action == ChangeAction::Forgotten) {
        proposals.iter_mut().for_each(|proposal| proposal.decision.reason = None);
    }
    let slots = given.rows.iter().map(|row| row.slot);
    Ok(slots.filter(|&slot| is_ours(slot) && !changed.contains_key(&slot)).collect())
}
