//! Erasing checkpoints, and keeping what the others are rebuilt from.

use std::collections::{HashMap, HashSet};

use super::{check_writer, part_key};
use crate::store::{CheckpointOutline, Digest, SpaceRow, Thread, Tx};
use crate::types::error::quoted;
use crate::types::validate_label;
use crate::unit_of_work::UnitOfWork;
use crate::{CheckpointScope, Error, ErrorKind, Forgotten, Result, Space, Trust};

impl Space {
    /// Erases checkpoints with their writes, and the parts that no other has.
    pub fn forget_checkpoints(&self, scope: &CheckpointScope) -> Result<Forgotten> {
        let engine = &self.engine;
        use CheckpointScope::*;
        let (Sessions(ids) | Runs(ids) | OlderIn(ids)) = scope;
        let asker = engine.trust(None, Trust::Owner);
        ids.iter().try_for_each(|id| validate_label("id", id))?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Forgotten::default()) };
        let checkpoints = engine.write(space.id, |work| {
            let (threads, runs) = match scope {
                Sessions(_) => return erase_sessions(work, ids, asker),
                Runs(_) => (work.tx.threads_of_runs(work.space.id, ids)?, Some(&ids[..])),
                OlderIn(_) => (work.tx.threads_of(work.space.id, ids)?, None),
            };
            let erase = |thread: &Thread| {
                check_writer(work.space, asker, thread)
                    .and_then(|()| prune(work.tx, work.space, thread, runs))
            };
            threads.iter().map(erase).sum()
        })?;
        let wipe_due = engine.await_wipe()?;
        Ok(Forgotten { checkpoints, wipe_due, ..Forgotten::default() })
    }
}

/// Returns how many checkpoints have gone.
pub(crate) fn erase_sessions(work: &mut UnitOfWork, ids: &[String], asker: Trust) -> Result<u64> {
    let UnitOfWork { tx, space, .. } = work;
    let threads = tx.threads_of(space.id, ids)?;
    let erase = |thread: &Thread| {
        check_writer(space, asker, thread).and_then(|()| tx.erase_thread(space.id, &thread.key))
    };
    threads.iter().map(erase).sum()
}

/// Erases the checkpoints of `runs`, or else all that the latest doesn't need.
fn prune(tx: &mut Tx, space: &SpaceRow, thread: &Thread, runs: Option<&[String]>) -> Result<u64> {
    let all = tx.checkpoints_in(space.id, &thread.key)?;
    let is_of = |runs: &[String], it: &CheckpointOutline| {
        it.run.as_ref().is_some_and(|run| runs.contains(run))
    };
    let stays = |&(age, it): &(usize, _)| runs.map_or(age == 0, |runs| !is_of(runs, it));
    let named: Vec<_> = all.iter().enumerate().filter(stays).map(|(_, it)| it).collect();
    let mut parts = HashSet::from_iter(tx.part_keys(space.id, &thread.key)?);
    let needed = with_ancestors(space, &all, &named, &parts);
    if runs.is_some() && needed.len() > named.len() {
        let session = quoted(&thread.session);
        let cause =
            format!("later checkpoints of {session} are rebuilt from these, so none was erased");
        return Err(Error::new(ErrorKind::Conflict, cause)
            .with_hint("erase the later runs too, or the session"));
    }
    if needed.is_empty() && runs.is_some() {
        return tx.erase_thread(space.id, &thread.key);
    }
    let (kept, gone): (Vec<_>, Vec<_>) = all.iter().partition(|it| needed.contains(&*it.id));
    for (name, version) in kept.iter().flat_map(|it| &it.versions) {
        parts.remove(&part_key(space, name, version));
    }
    let ids: Vec<_> = gone.iter().map(|it| it.id.clone().into_bytes()).collect();
    tx.erase_checkpoints(space.id, &thread.key, &ids, &Vec::from_iter(parts))?;
    Ok(ids.len() as u64)
}

/// The ids of those named, and for each part that they inherit, of their ancestors back to one that has it.
fn with_ancestors<'a>(
    space: &SpaceRow,
    all: &'a [CheckpointOutline],
    named: &[&'a CheckpointOutline],
    stored: &HashSet<Digest>,
) -> HashSet<&'a str> {
    let by_id: HashMap<_, _> = all.iter().map(|it| (&*it.id, it)).collect();
    let parent_of = |it: &CheckpointOutline| by_id.get(it.parent.as_deref()?).copied();
    let mut walked = HashSet::new();
    for (heir, part) in named.iter().flat_map(|it| it.inherits.iter().map(move |part| (it, part))) {
        let lacks = |it: &&CheckpointOutline| {
            let version = it.versions.get(part);
            version.is_none_or(|version| !stored.contains(&part_key(space, part, version)))
        };
        let mut next = parent_of(heir);
        while let Some(ancestor) = next.filter(|it| walked.insert((&*it.id, part))) {
            next = Some(ancestor).filter(lacks).and_then(parent_of);
        }
    }
    named.iter().map(|it| &*it.id).chain(walked.into_iter().map(|(id, _)| id)).collect()
}
