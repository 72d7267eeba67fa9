//! Moving memories to another space, with their versions, their state and the facts drawn from them.
//!
//! No write spans two spaces, so they are copied first and erased afterwards. A move that is
//! interrupted loses nothing, and the same move finishes it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::engine::Engine;
use crate::facts::{Assertion, Evidence, LATEST};
use crate::model::{Slot, SpaceId};
use crate::policy::{KeepAll, MemoryPolicy};
use crate::store::{KnownRef, MemoryRow, NewRow, SpaceRow, Subjects, Tx};
use crate::write::admit::{self, Occurrences};
use crate::write::{self, Revision, document, embed, rebuild, record};
use crate::{
    ChangeAction, Kind, Memory, MemoryId, Moved, NewMemory, Result, SpaceName, Version, pages,
};

pub(crate) enum Selection<'a> {
    Ids(&'a [MemoryId]),
    /// `transcript` has the turns as they were first given, which the guard may have redacted.
    Session {
        session: &'a str,
        transcript: Vec<NewMemory>,
    },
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

struct Contents {
    memories: Vec<MovingMemory>,
    assertions: Vec<Arc<Assertion>>,
    facts: Vec<Memory>,
}

pub(crate) fn move_to(
    engine: &Engine,
    from: &SpaceName,
    to: &SpaceName,
    selection: Selection,
) -> Result<Moved> {
    let Some(source) = engine.find_space(from)?.filter(|_| from != to) else {
        return Ok(Moved { moved: 0 });
    };
    let contents = engine.store.read(|tx| read_source(engine, tx, &source, &selection))?;
    if contents.memories.is_empty() {
        return Ok(Moved { moved: 0 });
    }
    let target = engine.space_for_writing(to)?;
    engine.store.write(target.id, |tx, target| write_target(engine, tx, target, &contents))?;
    let slots: Vec<_> = contents.memories.iter().map(|moving| moving.slot).collect();
    engine.store.write(source.id, |tx, source| {
        let erased = write::erase(tx, source, &slots, &[])?;
        rebuild::queue(tx, source, &*engine.options.policy, &erased, &HashSet::default())
    })?;
    Ok(Moved { moved: slots.len() as u64 })
}

fn read_source(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    selection: &Selection,
) -> Result<Contents> {
    let (mut rows, mut originals) = match selection {
        Selection::Ids(ids) => (tx.memories_by_id(space.id, ids)?, HashMap::default()),
        Selection::Session { session, transcript } => (
            tx.memories_of_session(space.id, session)?,
            originals_by_id(engine, tx, space, transcript)?,
        ),
    };
    rows.retain(|MemoryRow { memory, .. }| {
        let is_text = matches!(memory.kind, Kind::Message | Kind::Note | Kind::Passage);
        is_text && memory.intent.is_none() && pages::page_of(memory).is_none()
    });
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
    let mut assertions = write::doomed_assertions(tx, space, &slots, &[])?;
    assertions.retain(|assertion| assertion.stands_at(LATEST));
    let fact_slots: Vec<_> = assertions.iter().filter_map(|assertion| assertion.slot).collect();
    let facts = tx.memories_at(space.id, &fact_slots)?.into_iter().map(|row| row.memory).collect();
    Ok(Contents { memories, assertions, facts })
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

fn write_target(
    engine: &Engine,
    tx: &mut Tx,
    space: &mut SpaceRow,
    contents: &Contents,
) -> Result<()> {
    let arrivals = arrivals(engine, tx, space, &contents.memories)?;
    let mut new_slots = HashMap::default();
    for run in arrivals.chunk_by(|(a, _), (b, _)| a.is_unread == b.is_unread) {
        // Reading a memory again would bring back facts that were forgotten, undone or corrected.
        let policy: &dyn MemoryPolicy =
            if run[0].0.is_unread { &*engine.options.policy } else { &KeepAll };
        new_slots.extend(run.iter().map(|(moving, _)| moving.slot).zip(space.next_slot..));
        record::insert(tx, space, policy, &Vec::from_iter(run.iter().map(|(_, row)| row)))?;
    }
    for (moving, row) in arrivals.iter().filter(|(it, _)| !it.earlier.is_empty()) {
        replay_edits(tx, space, new_slots[&moving.slot], moving, row)?;
    }
    let documents: Vec<_> = arrivals.iter().filter_map(|(_, row)| row.document_key).collect();
    rebuild::queue_documents(tx, space, &*engine.options.policy, documents.into_iter())?;

    // A turn that has proved not to be the user's brings no facts.
    for (moving, row) in &arrivals {
        if row.memory.trust < moving.memory.trust {
            new_slots.remove(&moving.slot);
        }
    }
    copy_assertions(tx, space, contents, &new_slots)?;
    let memories = arrivals.iter().map(|(moving, _)| &moving.memory);
    archive_again(tx, space, memories.chain(&contents.facts))
}

/// The first version of each memory that the space lacks, under the keys that an import would give
/// it there. What the space has forgotten stays out.
fn arrivals<'a>(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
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
    tx: &mut Tx,
    space: &mut SpaceRow,
    slot: Slot,
    moving: &MovingMemory,
    first: &NewRow,
) -> Result<()> {
    let latest = Memory { trust: first.memory.trust, ..moving.memory.clone() };
    let between = moving.earlier.iter().skip(1).map(|version| in_version(&latest, version));
    for memory in between.chain([latest.clone()]) {
        let row = MemoryRow { slot, vector_key: None, document_key: first.document_key, memory };
        tx.replace_memory(space.id, &row)?;
    }
    embed::queue(tx, space, [(slot, &latest)])?;
    tx.log(space, ChangeAction::Edited, &[slot])
}

/// Those that rest on the memories in `new_slots`, and the endings that were made for them.
fn copy_assertions(
    tx: &mut Tx,
    space: &mut SpaceRow,
    contents: &Contents,
    new_slots: &HashMap<Slot, Slot>,
) -> Result<()> {
    if contents.assertions.is_empty() || new_slots.is_empty() {
        return Ok(());
    }
    let space_id = space.id;
    let leaving: HashSet<_> = contents.memories.iter().map(|it| it.slot).collect();
    let cited = |(slot, id): (Slot, MemoryId)| Some((*new_slots.get(&slot)?, id_in(space_id, id)));
    let mut revision = Revision::open(tx, space_id, Subjects::All)?;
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
    revision.commit(tx, space)
}

/// Archives or hides the copies of those of the memories that were archived or hidden.
fn archive_again<'a>(
    tx: &mut Tx,
    space: &mut SpaceRow,
    memories: impl Iterator<Item = &'a Memory>,
) -> Result<()> {
    let is_hidden: HashMap<_, _> = memories
        .filter(|memory| memory.archived)
        .map(|memory| (id_in(space.id, memory.id), memory.hidden))
        .collect();
    let rows = tx.memories_by_id(space.id, &Vec::from_iter(is_hidden.keys().copied()))?;
    let mut hidden = Vec::new();
    let mut archived = Vec::new();
    for MemoryRow { slot, memory, .. } in rows {
        if is_hidden[&memory.id] {
            tx.hide(space.id, slot, &[slot])?;
            hidden.push(slot);
        } else {
            archived.push(slot);
        }
    }
    let archived = tx.archive(space.id, &archived)?;
    for (action, slots) in [(ChangeAction::Hidden, hidden), (ChangeAction::Archived, archived)] {
        if !slots.is_empty() {
            tx.log(space, action, &slots)?;
        }
    }
    Ok(())
}
