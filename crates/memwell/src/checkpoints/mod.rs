//! Checkpoints are opaque: never screened, indexed or recalled, and so no change of the space's.

mod erasing;

use std::collections::HashMap;

pub(crate) use self::erasing::erase_sessions;
use crate::store::{CheckpointOutline, CheckpointRange, Digest, SpaceRow, Thread, Tx};
use crate::types::error::quoted;
use crate::types::{validate_depth, validate_label, without_nul};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Blob, Checkpoint, CheckpointPart, CheckpointWrite, CheckpointWrites, Checkpoints,
    CheckpointsRequest, Error, Predicate, Result, Space, Trust,
};

const MOST_AT_ONCE: usize = 100;
/// A page ends early past this. Checkpoints share their parts, so a hundred may repeat a large one.
const PAGE_BYTES: usize = 16 << 20;
/// No UTF-8 has this byte, so it is greater than every id.
const AFTER_ALL: &[u8] = &[u8::MAX];

impl Space {
    /// Stores a checkpoint, in the place of any with its id.
    pub fn put_checkpoint(&self, new: &Checkpoint) -> Result<()> {
        let engine = &self.engine;
        validate(&new.session, &new.namespace, &new.id, &new.writes)?;
        new.parent.iter().try_for_each(|id| validate_label("parent", id))?;
        new.run.iter().try_for_each(|id| validate_label("run", id))?;
        validate_depth(&new.metadata, &engine.options.limits)?;
        engine.write(engine.space_for_writing(&self.name)?.id, |work| {
            let thread = open(work, &new.session, &new.namespace)?;
            work.tx.save_checkpoint(work.space.id, &thread, new)?;
            for CheckpointPart { name, version, data } in &new.parts {
                let part = part_key(work.space, name, version);
                work.tx.save_part(work.space.id, &thread, &part, data)?;
            }
            new.writes
                .iter()
                .try_for_each(|write| work.tx.save_write(work.space.id, &thread, &new.id, write))
        })
    }

    /// Stores what a task has written after a checkpoint.
    pub fn put_checkpoint_writes(&self, new: &CheckpointWrites) -> Result<()> {
        let engine = &self.engine;
        validate(&new.session, &new.namespace, &new.checkpoint, &new.writes)?;
        engine.write(engine.space_for_writing(&self.name)?.id, |work| {
            let thread = open(work, &new.session, &new.namespace)?;
            new.writes.iter().try_for_each(|write| {
                work.tx.save_write(work.space.id, &thread, &new.checkpoint, write)
            })
        })
    }

    /// Gives the session `to` all the checkpoints of `from`.
    pub fn copy_checkpoints(&self, from: &str, to: &str) -> Result<()> {
        let engine = &self.engine;
        [from, to].iter().try_for_each(|session| validate_label("session", session))?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(()) };
        engine.write(space.id, |work| {
            for source in work.tx.threads_of(work.space.id, &[from.into()])? {
                let target = open(work, to, &source.namespace)?;
                work.tx.copy_thread(work.space.id, &source.key, &target)?;
            }
            Ok(())
        })
    }

    /// A page of checkpoints, with their parts and writes.
    pub fn checkpoints(&self, request: &CheckpointsRequest) -> Result<Checkpoints> {
        let CheckpointsRequest { session, namespace, id, before, predicate, .. } = request;
        session.iter().try_for_each(|session| validate_label("session", session))?;
        predicate.as_ref().map_or(Ok(()), Predicate::check_size)?;
        // A cursor is a thread and an id.
        let cursor = request.cursor.as_ref().map(|Blob(bytes)| {
            let (thread, id) = bytes.split_at_checked(size_of::<Digest>()).ok_or_else(|| {
                Error::invalid("that is not a cursor")
                    .with_hint("use the `next` of an earlier reply")
            })?;
            Ok::<_, Error>((id.to_vec(), thread.to_vec()))
        });
        let ends = [
            before.as_ref().map(|id| (id.clone().into_bytes(), Vec::new())),
            id.as_ref()
                .map(|id| (id.clone().into_bytes(), AFTER_ALL.repeat(size_of::<Digest>() + 1))),
            cursor.transpose()?,
        ];
        let mut end = ends.into_iter().flatten().min().unwrap_or((AFTER_ALL.into(), Vec::new()));
        let first = id.as_deref().unwrap_or_default();
        let limit = request.limit.min(MOST_AT_ONCE);
        self.engine.store.read(|tx| {
            let mut found = Checkpoints::default();
            let Some(space) = tx.space_named(&self.name)?.filter(|_| limit > 0) else {
                return Ok(found);
            };
            let thread =
                session.as_ref().zip(namespace.as_ref()).map(|(s, n)| thread_key(&space, s, n));
            let batch = if predicate.is_some() { MOST_AT_ONCE } else { limit };
            let mut page_bytes = 0;
            loop {
                let (last_id, end_thread) = &end;
                let range = CheckpointRange {
                    session: session.as_deref(),
                    thread: thread.as_ref(),
                    first_id: first.as_bytes(),
                    last_id,
                    end_thread,
                };
                let outlines = tx.checkpoint_outlines(space.id, range, batch as u32)?;
                let is_last = outlines.len() < batch;
                for outline in outlines {
                    end = (outline.id.clone().into_bytes(), outline.thread.into());
                    if predicate.as_ref().is_some_and(|test| !test.is_met_by(&outline.metadata)) {
                        continue;
                    }
                    let thread = tx.thread(space.id, &outline.thread)?;
                    let thread =
                        thread.ok_or_else(|| Error::damaged("a checkpoint has no session"))?;
                    if namespace.as_ref().is_none_or(|wanted| *wanted == thread.namespace) {
                        let checkpoint = whole(tx, &space, thread, outline)?;
                        page_bytes += bytes_of(&checkpoint);
                        found.checkpoints.push(checkpoint);
                    }
                    if found.checkpoints.len() == limit || page_bytes > PAGE_BYTES {
                        found.next = Some(Blob([&*end.1, &end.0].concat()));
                        return Ok(found);
                    }
                }
                if is_last {
                    return Ok(found);
                }
            }
        })
    }
}

fn whole(
    tx: &mut Tx,
    space: &SpaceRow,
    thread: Thread,
    outline: CheckpointOutline,
) -> Result<Checkpoint> {
    let CheckpointOutline { thread: key, id, parent, run, versions, inherits, metadata } = outline;
    let keys: Vec<_> =
        versions.iter().map(|(name, version)| part_key(space, name, version)).collect();
    let mut stored = HashMap::<_, _>::from_iter(tx.parts(space.id, &key, &keys)?);
    let parts = versions.clone().into_iter().zip(&keys);
    let parts = parts.filter_map(|((name, version), key)| {
        Some(CheckpointPart { name, version, data: stored.remove(key)? })
    });
    Ok(Checkpoint {
        session: thread.session,
        namespace: thread.namespace,
        state: tx.checkpoint_state(space.id, &key, &id)?,
        parts: parts.collect(),
        writes: tx.writes_after(space.id, &key, &id)?,
        id,
        parent,
        run,
        metadata,
        versions,
        inherits,
    })
}

fn bytes_of(checkpoint: &Checkpoint) -> usize {
    let parts = checkpoint.parts.iter().map(|part| part.data.0.len());
    let writes =
        checkpoint.writes.iter().map(|CheckpointWrite { task, path, name, data, .. }| {
            size_of::<CheckpointWrite>() + task.len() + path.len() + name.len() + data.0.len()
        });
    checkpoint.namespace.len() + checkpoint.state.0.len() + parts.chain(writes).sum::<usize>()
}

fn validate(session: &str, namespace: &str, id: &str, writes: &[CheckpointWrite]) -> Result<()> {
    validate_label("session", session)?;
    without_nul("namespace", namespace)?;
    validate_label("checkpoint's id", id)?;
    writes.iter().try_for_each(|write| {
        validate_label("task", &write.task)?;
        [&write.path, &write.name].iter().try_for_each(|label| without_nul("write", label))
    })
}

/// The thread, which the caller may write to.
fn open(work: &mut UnitOfWork, session: &str, namespace: &str) -> Result<Digest> {
    let UnitOfWork { engine, tx, space, .. } = work;
    let key = thread_key(space, session, namespace);
    let trust = engine.trust(None, Trust::User);
    let old = tx.thread(space.id, &key)?;
    let new = Thread { key, session: session.into(), namespace: namespace.into(), trust };
    check_writer(space, engine.trust(None, Trust::Owner), old.as_ref().unwrap_or(&new))?;
    if old.is_none_or(|old| old.trust < trust) {
        tx.save_thread(space.id, &new)?;
    }
    Ok(key)
}

/// An agent resumes from a checkpoint unseen, so nobody with less trust may have a say in it.
fn check_writer(space: &SpaceRow, writer: Trust, thread: &Thread) -> Result<()> {
    screening::unless_shared(space, writer, "change checkpoints")?;
    let least = thread.trust.max(Trust::Agent);
    if writer < least {
        let session = quoted(&thread.session);
        return Err(Error::refused(format!("the checkpoints of {session} take the trust {least}"))
            .with_hint("use a key that has it, or another session"));
    }
    Ok(())
}

fn thread_key(space: &SpaceRow, session: &str, namespace: &str) -> Digest {
    space.digest(&["thread", session, namespace].map(str::as_bytes))
}

fn part_key(space: &SpaceRow, name: &str, version: &str) -> Digest {
    space.digest(&["part", name, version].map(str::as_bytes))
}
