//! Moving memories to another space, with their versions, their state and the facts drawn from them.
//!
//! No write spans two spaces, so they are copied first and erased afterwards. A move that is
//! interrupted loses nothing, and the same move finishes it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::erasure::erase;
use super::resummarising;
use crate::engine::Engine;
use crate::ingest::admit::{self, Occurrences};
use crate::ingest::document;
use crate::ledger::erasing::assertions_erased_with;
use crate::ledger::{Extent, LATEST, Revision};
use crate::pages::profile;
use crate::store::{ClauseRow, KnownRef, MemoryRow, NewRow, SpaceRow, Tx};
use crate::types::{Assertion, Evidence, Slot, SpaceId};
use crate::unit_of_work::UnitOfWork;
use crate::{
    Cause, ChangeAction, Memory, MemoryId, Moved, NewMemory, Result, Space, SpaceName, Version,
};

/// These leave their jobs to [`Self::work`].
#[doc(hidden)]
impl Space {
    /// Moves memories to another space, with their versions, their state and their facts.
    pub fn move_memories(&self, ids: &[MemoryId], to: &SpaceName) -> Result<Moved> {
        self.move_selection(to, &[], |tx, space| tx.memories_by_id(space, ids))
    }

    /// Moves a session. With its `transcript`, a later import knows even the redacted turns again.
    pub fn move_session(
        &self,
        session: &str,
        transcript: Vec<NewMemory>,
        to: &SpaceName,
    ) -> Result<Moved> {
        self.move_selection(to, &transcript, |tx, space| tx.memories_of_session(space, session))
    }

    /// `transcript` has the turns as they were first given, which the guard may have redacted.
    fn move_selection(
        &self,
        to: &SpaceName,
        transcript: &[NewMemory],
        select: impl Fn(&mut Tx, SpaceId) -> Result<Vec<MemoryRow>>,
    ) -> Result<Moved> {
        let engine = &self.engine.stores_owner_only("move memories")?.with_cause(Cause::Import);
        let Some(source) = engine.find_space(&self.name)?.filter(|_| self.name != *to) else {
            return Ok(Moved { moved: 0 });
        };
        let contents = engine.store.read(|tx| {
            let rows = select(tx, source.id)?;
            let originals = originals_by_id(engine, tx, &source, transcript)?;
            read_source(tx, &source, rows, originals)
        })?;
        if contents.memories.is_empty() {
            return Ok(Moved { moved: 0 });
        }
        let target = engine.space_for_writing(to)?;
        engine.commit(target.id, |work| write_target(work, &contents))?;
        let slots: Vec<_> = contents.memories.iter().map(|moving| moving.slot).collect();
        engine.commit(source.id, |work| {
            let erased = erase(work, &slots, &[])?;
            resummarising::queue(work, &erased, &HashSet::default())
        })?;
        Ok(Moved { moved: slots.len() as u64 })
    }
}

/// A memory on its way.
struct MovingMemory {
    slot: Slot,
    memory: Memory,
    earlier: Vec<Version>,
    /// As it was first given. Its keys in the other space are made from this.
    original: NewMemory,
    /// The policy hasn't read it yet.
    is_unread: bool,
}

struct MovedRows {
    memories: Vec<MovingMemory>,
    assertions: Vec<Arc<Assertion>>,
    facts: Vec<Memory>,
    clauses: Vec<ClauseRow>,
    /// The source space's.
    read_with: Option<String>,
}

fn read_source(
    tx: &mut Tx,
    space: &SpaceRow,
    mut rows: Vec<MemoryRow>,
    mut originals: HashMap<MemoryId, NewMemory>,
) -> Result<MovedRows> {
    rows.retain(|row| row.memory.is_original_text());
    rows.sort_by_key(|row| row.slot);

    let jobs = tx.policy_jobs(space.id)?;
    let unread: HashSet<_> =
        jobs.iter().filter(|job| !job.task.is_summary()).flat_map(|job| job.slots()).collect();
    let mut memories = Vec::new();
    for MemoryRow { slot, memory, .. } in rows {
        let earlier =
            if memory.version > 1 { tx.earlier_versions(space.id, slot)? } else { Vec::new() };
        let original = originals.remove(&memory.id).unwrap_or_else(|| as_given(&memory, &earlier));
        let is_unread = unread.contains(&slot);
        memories.push(MovingMemory { slot, memory, earlier, original, is_unread });
    }

    let slots: Vec<_> = memories.iter().map(|moving| moving.slot).collect();
    let mut assertions = assertions_erased_with(tx, space, &slots)?;
    assertions.retain(|assertion| assertion.stands_at(LATEST));
    let fact_slots: Vec<_> = assertions.iter().filter_map(|assertion| assertion.slot).collect();
    let facts = tx.memories_at(space.id, &fact_slots)?.into_iter().map(|row| row.memory).collect();
    let clauses = tx.clauses_of(space.id, &slots)?;
    Ok(MovedRows { memories, assertions, facts, clauses, read_with: space.read_with.clone() })
}

fn originals_by_id(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    transcript: &[NewMemory],
) -> Result<HashMap<MemoryId, NewMemory>> {
    let mut occurrences = Occurrences::default();
    let mut by_key = HashMap::default();
    for turn in transcript {
        // A turn that isn't fit to be stored never was.
        let Ok(Some(turn)) = admit::admit_if_any(engine, turn.clone()) else { continue };
        let row = admit::stamp(turn.clone(), space, engine.writer(), Some(&mut occurrences))?;
        by_key.extend(row.ref_key.map(|key| (key, turn)));
    }
    let known = tx.known_refs(space.id, &Vec::from_iter(by_key.keys().copied()))?;
    let stored = |(key, turn)| match known.get(&key)? {
        KnownRef::Stored { id, .. } => Some((*id, turn)),
        KnownRef::Forgotten => None,
    };
    Ok(by_key.into_iter().filter_map(stored).collect())
}

fn as_given(memory: &Memory, earlier: &[Version]) -> NewMemory {
    NewMemory {
        kind: memory.kind,
        reference: memory.reference.clone(),
        session: memory.session.clone(),
        role: memory.role,
        source: Some(memory.source.clone()),
        tool_calls: memory.tool_calls.clone(),
        tool_call_id: memory.tool_call_id.clone(),
        relayed: true,
        ..NewMemory::new(earlier.first().map_or(&memory.text, |first| &first.text))
    }
}

fn write_target(work: &mut UnitOfWork, contents: &MovedRows) -> Result<()> {
    let arrivals = arrivals(work, &contents.memories)?;
    let mut new_slots = HashMap::default();
    for run in arrivals.chunk_by(|(a, _), (b, _)| a.is_unread == b.is_unread) {
        let rows = Vec::from_iter(run.iter().map(|(_, row)| row));
        // Reading a memory again would bring back facts that were forgotten, undone or corrected.
        let slots =
            if run[0].0.is_unread { work.insert(&rows)? } else { work.insert_unread(&rows)? };
        new_slots.extend(run.iter().map(|(moving, _)| moving.slot).zip(slots));
    }
    for (moving, row) in arrivals.iter().filter(|(it, _)| !it.earlier.is_empty()) {
        replay_edits(work, new_slots[&moving.slot], moving, row)?;
    }
    resummarising::queue_documents(work, arrivals.iter().filter_map(|(_, row)| row.document_key))?;

    // A turn that has proved not to be the user's brings no facts.
    for (moving, row) in &arrivals {
        if row.memory.trust < moving.memory.trust {
            new_slots.remove(&moving.slot);
        }
    }
    copy_assertions(work, contents, &new_slots)?;
    copy_clauses(work, contents, &new_slots)?;
    let memories = arrivals.iter().map(|(moving, _)| &moving.memory);
    archive_again(work, memories.chain(&contents.facts))
}

/// The first version of each memory that the space lacks, under the keys that an import would give
/// it there. What the space has forgotten stays out.
fn arrivals<'a>(
    UnitOfWork { engine, tx, space, .. }: &mut UnitOfWork,
    memories: &'a [MovingMemory],
) -> Result<Vec<(&'a MovingMemory, NewRow)>> {
    let mut occurrences = Occurrences::default();
    let mut passages = HashMap::<_, u32>::default();
    let mut arrivals = Vec::new();
    for moving in memories {
        let MovingMemory { memory, original, earlier, .. } = moving;
        let mut row =
            admit::stamp(original.clone(), space, engine.writer(), Some(&mut occurrences))?;
        if let Some(place) = &memory.place {
            let key = document::key_of_location(space, &place.document);
            let occurrence = passages.entry((key, &original.text)).or_default();
            *occurrence += 1;
            row.ref_key = Some(document::key_of_passage(space, &key, &original.text, *occurrence));
            row.document_key = Some(key);
        }
        row.memory = Memory { id: id_in(space.id, memory.id), ..memory.clone() };
        if let Some(trust) = original.trust.filter(|&trust| trust < memory.trust) {
            row.memory.trust = trust;
            row.memory.speaker.clone_from(&original.speaker);
            row.memory.clearance.policy = 0;
        }
        if let Some(first) = earlier.first() {
            row.memory = in_version(&row.memory, first);
        }
        arrivals.push((moving, row));
    }

    let ids: Vec<_> = arrivals.iter().map(|(_, row)| row.memory.id).collect();
    let copied = tx.memories_by_id(space.id, &ids)?;
    let copied: HashSet<_> = copied.into_iter().map(|row| row.memory.id).collect();
    let keys: Vec<_> = arrivals.iter().filter_map(|(_, row)| row.ref_key).collect();
    let known = tx.known_refs(space.id, &keys)?;
    let mut taken = HashSet::default();
    arrivals.retain_mut(|(moving, row)| {
        if copied.contains(&row.memory.id) {
            return false;
        }
        match row.ref_key.and_then(|key| known.get(&key)) {
            Some(KnownRef::Forgotten) => false,
            Some(KnownRef::Stored { .. }) if moving.earlier.is_empty() => false,
            // The space has the same words, but not the edits of them.
            Some(KnownRef::Stored { .. }) => {
                row.ref_key = None;
                true
            }
            None => {
                row.ref_key.take_if(|key| !taken.insert(*key));
                true
            }
        }
    });
    Ok(arrivals)
}

fn id_in(space: SpaceId, id: MemoryId) -> MemoryId {
    MemoryId { space, ..id }
}

fn in_version(memory: &Memory, version: &Version) -> Memory {
    Memory {
        version: version.version,
        text: version.text.clone(),
        tags: version.tags.clone(),
        metadata: version.metadata.clone(),
        updated_at: version.updated_at,
        ..memory.clone()
    }
}

fn replay_edits(
    work: &mut UnitOfWork,
    slot: Slot,
    moving: &MovingMemory,
    first: &NewRow,
) -> Result<()> {
    let latest = Memory { trust: first.memory.trust, ..moving.memory.clone() };
    let between = moving.earlier.iter().skip(1).map(|version| in_version(&latest, version));
    for memory in between.chain([latest.clone()]) {
        let row = MemoryRow { slot, vector_key: None, document_key: first.document_key, memory };
        work.tx.replace_memory(work.space.id, &row)?;
    }
    work.queue_embedding([(slot, &latest)])?;
    work.log(ChangeAction::Edited, &[slot])
}

fn copy_clauses(
    work: &mut UnitOfWork,
    contents: &MovedRows,
    new_slots: &HashMap<Slot, Slot>,
) -> Result<()> {
    let copy =
        |row: &ClauseRow| Some(ClauseRow { slot: *new_slots.get(&row.slot)?, ..row.clone() });
    work.tx
        .insert_clauses(work.space.id, &Vec::from_iter(contents.clauses.iter().filter_map(copy)))?;
    if !contents.clauses.is_empty() {
        profile::create_block(work)?;
    }
    if contents.read_with != work.space.read_with {
        work.space.read_with = None;
    }
    work.tx.save_space(work.space)
}

/// Those that rest on the memories in `new_slots`, and the endings that were made for them.
fn copy_assertions(
    work: &mut UnitOfWork,
    contents: &MovedRows,
    new_slots: &HashMap<Slot, Slot>,
) -> Result<()> {
    if contents.assertions.is_empty() || new_slots.is_empty() {
        return Ok(());
    }
    let space_id = work.space.id;
    let leaving: HashSet<_> = contents.memories.iter().map(|it| it.slot).collect();
    let cited = |(slot, id): (Slot, MemoryId)| Some((*new_slots.get(&slot)?, id_in(space_id, id)));
    let mut revision = Revision::open(work, Extent::All)?;
    let mut copied = HashSet::default();
    for old in &contents.assertions {
        let is_left_out = |slot| leaving.contains(&slot) && !new_slots.contains_key(&slot);
        if old.source_slot().is_some_and(is_left_out) {
            continue;
        }
        let evidence = old.evidence.as_ref().and_then(|evidence| {
            let (slot, source) = cited((evidence.slot, evidence.source))?;
            let context = evidence.context.iter().copied().filter_map(cited).collect();
            Some(Evidence { slot, source, context, ..evidence.clone() })
        });
        let link = |id: Option<MemoryId>| {
            id.filter(|id| copied.contains(id)).map(|id| id_in(space_id, id))
        };
        let copy = Assertion {
            id: id_in(space_id, old.id),
            evidence,
            target: link(old.target),
            cause: link(old.cause),
            merges: link(old.merges),
            slot: None,
            ..Assertion::clone(old)
        };
        revision.assert(copy, None);
        copied.insert(old.id);
    }
    revision.commit(work)
}

/// Archives or hides the copies of those of the memories that were archived or hidden.
fn archive_again<'a>(
    work: &mut UnitOfWork,
    memories: impl Iterator<Item = &'a Memory>,
) -> Result<()> {
    let is_hidden: HashMap<_, _> = memories
        .filter(|memory| memory.archived)
        .map(|memory| (id_in(work.space.id, memory.id), memory.hidden))
        .collect();
    let rows = work.tx.memories_by_id(work.space.id, &Vec::from_iter(is_hidden.keys().copied()))?;
    let mut hidden = Vec::new();
    let mut archived = Vec::new();
    for MemoryRow { slot, memory, .. } in rows {
        if is_hidden[&memory.id] {
            work.tx.hide(work.space.id, slot, &[slot])?;
            hidden.push(slot);
        } else {
            archived.push(slot);
        }
    }
    let archived = work.tx.archive(work.space.id, &archived)?;
    work.log_any(ChangeAction::Hidden, &hidden)?;
    work.log_any(ChangeAction::Archived, &archived)
}
