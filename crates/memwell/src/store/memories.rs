//! Memories and their earlier versions.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use super::driver::{Param, Row, ToParam, params};
use super::{Digest, SpaceRow, Tx, VectorKey};
use crate::types::{Clearance, Slot, SpaceId};
use crate::{
    Error, Hold, Kind, Memory, MemoryId, Metadata, Result, Role, Timestamp, Trust, Version,
};

pub(super) const SELECT: &str =
    "SELECT slot, vector_key, document_key, space, id, ref, kind, text, at, at_offset, trust,
    role, speaker, session, source, place, tags, metadata, version, created_at, updated_at, state,
    hidden_with, tool_calls, tool_call_id, session_only, expires_at, writer, held, findings, intent,
    cleared_by, is_released FROM memwell_memories WHERE space = $1";
/// Where `id` stands in `SELECT`.
pub(super) const ID_COLUMN: usize = 4;
/// What the person `$2` sees.
pub(super) const VISIBLE: &str = "(held IS NULL OR audience = $2)";

pub(crate) struct MemoryRow {
    pub(crate) slot: Slot,
    pub(crate) vector_key: Option<VectorKey>,
    pub(crate) document_key: Option<Digest>,
    pub(crate) memory: Memory,
}

pub(crate) struct NewRow {
    pub(crate) memory: Memory,
    pub(crate) ref_key: Option<Digest>,
    pub(crate) content_key: Option<Digest>,
    pub(crate) document_key: Option<Digest>,
    pub(crate) is_relayed: bool,
    /// It comes with a file or a transcript, and nobody has chosen to store these very words.
    pub(crate) is_automatic: bool,
    /// It is a copy of something that was forgotten.
    pub(crate) is_forgotten: bool,
    pub(crate) fact: Option<Box<crate::Statement>>,
}

impl From<Memory> for NewRow {
    fn from(memory: Memory) -> Self {
        Self {
            memory,
            ref_key: None,
            content_key: None,
            document_key: None,
            is_relayed: false,
            is_automatic: false,
            is_forgotten: false,
            fact: None,
        }
    }
}

/// What a `ref` already stands for.
#[derive(Clone, Copy)]
pub(crate) enum KnownRef {
    Stored {
        id: MemoryId,
        content_key: Option<Digest>,
        held: Option<Hold>,
        /// The change that stored it.
        created_in: i64,
        /// It is pending, and somebody else's.
        is_anothers: bool,
    },
    Forgotten,
}

impl KnownRef {
    /// The change that stored it, unless it is forgotten.
    pub(crate) fn created_in(self) -> Option<i64> {
        match self {
            Self::Stored { created_in, .. } => Some(created_in),
            Self::Forgotten => None,
        }
    }
}

impl Tx<'_> {
    /// Gives the rows the space's next slots, as a part of its next change.
    pub(crate) fn insert_memories(
        &mut self,
        space: &mut SpaceRow,
        rows: &[&NewRow],
    ) -> Result<Range<Slot>> {
        const SQL: &str = "INSERT INTO memwell_memories (space, slot, id, kind, version, at,
                at_offset, role, speaker, session, trust, writer, source, ref, ref_key, content_key,
                document_key, created_in, created_at, updated_at, place, tags, metadata, text,
                tool_calls, tool_call_id, session_only, expires_at, held, audience, findings, intent,
                cleared_by, is_released)
            VALUES (…)";
        let end = Slot::try_from(space.next_slot as usize + rows.len()).map_err(|_| {
            Error::invalid("the space has had 2^32 memories").with_hint("start another space")
        })?;
        let slots = space.next_slot..end;
        let as_json = |NewRow { memory, .. }: &NewRow| {
            let calls = json(&memory.tool_calls, memory.tool_calls.is_empty())?;
            let findings = json(&memory.findings, memory.findings.is_empty())?;
            let labels = labels(&memory.tags, &memory.metadata)?;
            Ok((labels, json(&memory.place, memory.place.is_none())?, calls, findings))
        };
        let columns: Vec<_> = rows.iter().copied().map(as_json).collect::<Result<_>>()?;
        let mut values = Vec::with_capacity(rows.len());
        for ((row, slot), ((tags, metadata), place, calls, findings)) in
            rows.iter().zip(slots.clone()).zip(&columns)
        {
            let memory = &row.memory;
            values.push([
                space.id.to_param(),
                Param::Integer(slot.into()),
                memory.id.number.to_param(),
                memory.kind.as_str().to_param(),
                memory.version.to_param(),
                memory.at.to_param(),
                Param::Integer(memory.at.offset_seconds().into()),
                memory.role.as_str().to_param(),
                memory.speaker.to_param(),
                memory.session.to_param(),
                memory.trust.as_str().to_param(),
                memory.writer.as_str().to_param(),
                memory.source.to_param(),
                memory.reference.to_param(),
                row.ref_key.to_param(),
                row.content_key.to_param(),
                row.document_key.to_param(),
                Param::Integer(space.next_change()),
                memory.created_at.to_param(),
                memory.updated_at.to_param(),
                place.to_param(),
                tags.to_param(),
                metadata.to_param(),
                memory.text.to_param(),
                calls.to_param(),
                memory.tool_call_id.to_param(),
                memory.session_only.to_param(),
                memory.expires_at.to_param(),
                memory.held.map_or(Param::Null, |hold| Param::Text(hold.as_str())),
                audience(memory).map_or(Param::Null, Param::Text),
                findings.to_param(),
                memory.intent.map_or(Param::Null, |intent| Param::Text(intent.as_str())),
                memory.clearance.policy.to_param(),
                memory.clearance.is_released.to_param(),
            ]);
        }
        self.insert(SQL, &values)?;
        space.next_slot = end;
        for row in rows {
            space.changed_at = space.changed_at.max(row.memory.created_at.unix_micros());
        }
        Ok(slots)
    }

    pub(crate) fn known_refs(
        &mut self,
        space: SpaceId,
        keys: &[Digest],
    ) -> Result<HashMap<Digest, KnownRef>> {
        const STORED: &str = "SELECT ref_key, space, id, content_key, held, created_in,
                CAST(CASE WHEN audience NOT IN ('', $2) THEN 1 ELSE 0 END AS BIGINT)
            FROM memwell_memories WHERE space = $1 AND ref_key IN (…)";
        const FORGOTTEN: &str =
            "SELECT ref_key FROM memwell_tombstones WHERE space = $1 AND ref_key IN (…)";
        let stored = self.for_keys(STORED, &params![space, self.writer.person()], keys, |row| {
            let key = row.take()?;
            let id = read_id(row)?;
            let content_key = row.take()?;
            let held = row.parse_optional()?;
            let (created_in, is_anothers) = row.pair()?;
            Ok((key, KnownRef::Stored { id, content_key, held, created_in, is_anothers }))
        })?;
        let forgotten = self.for_keys(FORGOTTEN, &params![space], keys, |row| {
            Ok((row.take()?, KnownRef::Forgotten))
        })?;
        Ok(stored.into_iter().chain(forgotten).collect())
    }

    /// Those of `ids` that exist in the space, by slot.
    pub(crate) fn memories_by_id(
        &mut self,
        space: SpaceId,
        ids: &[MemoryId],
    ) -> Result<Vec<MemoryRow>> {
        let numbers: Vec<_> =
            ids.iter().filter(|id| id.space == space).map(|id| id.number).collect();
        let sql = format!("{SELECT} AND id IN (…)");
        self.for_keys(&sql, &params![space], &numbers, read).map(by_slot)
    }

    /// Unless it is held from the caller.
    pub(crate) fn visible_memory(
        &mut self,
        space: SpaceId,
        id: MemoryId,
    ) -> Result<Option<MemoryRow>> {
        let row = self.memories_by_id(space, &[id])?.pop();
        Ok(row.filter(|row| row.memory.is_visible_to(self.writer)))
    }

    /// Goes through the whole space, a part at a time, and keeps the rows as `is_wanted` leaves them.
    pub(crate) fn memories_where(
        &mut self,
        space: &SpaceRow,
        mut is_wanted: impl FnMut(&mut Self, &mut MemoryRow) -> Result<bool>,
    ) -> Result<Vec<MemoryRow>> {
        let mut wanted = Vec::new();
        for (_, slots) in crate::types::segments_before(space.next_slot) {
            for mut row in self.memories_in(space.id, slots)? {
                wanted.extend(is_wanted(self, &mut row)?.then_some(row));
            }
        }
        Ok(wanted)
    }

    /// Those of `slots` that hold a memory, by slot.
    pub(crate) fn memories_at(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<MemoryRow>> {
        let sql = format!("{SELECT} AND slot IN (…)");
        self.for_keys(&sql, &params![space], slots, read).map(by_slot)
    }

    pub(crate) fn memories_in(
        &mut self,
        space: SpaceId,
        slots: Range<Slot>,
    ) -> Result<Vec<MemoryRow>> {
        let sql = format!("{SELECT} AND slot >= $2 AND slot < $3 ORDER BY slot");
        self.all(&sql, &params![space, slots.start, slots.end], read)
    }

    pub(crate) fn memories_of_session(
        &mut self,
        space: SpaceId,
        session: &str,
    ) -> Result<Vec<MemoryRow>> {
        self.all(&format!("{SELECT} AND session = $2"), &params![space, session], read).map(by_slot)
    }

    pub(crate) fn last_message(
        &mut self,
        space: SpaceId,
        session: &str,
    ) -> Result<Option<MemoryId>> {
        const SQL: &str = "SELECT space, id FROM memwell_memories
            WHERE space = $1 AND session = $2 AND kind = 'message' ORDER BY at DESC, slot DESC LIMIT 1";
        self.first(SQL, &params![space, session], read_id)
    }

    /// A few of those whose numbers lie in the range.
    pub(crate) fn ids_within(
        &mut self,
        space: SpaceId,
        numbers: RangeInclusive<i64>,
    ) -> Result<Vec<MemoryId>> {
        const SQL: &str = "SELECT space, id FROM memwell_memories
            WHERE space = $1 AND id BETWEEN $2 AND $3 ORDER BY id LIMIT 5";
        self.all(SQL, &params![space, numbers.start(), numbers.end()], read_id)
    }

    /// For a page's memory, whose earlier versions are the page's. It leaves it without vectors.
    pub(crate) fn overwrite_memory(
        &mut self,
        space: SpaceId,
        slot: Slot,
        new: &Memory,
    ) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET version = $3, at = $4, at_offset = $5,
                updated_at = $4, trust = $6, source = $7, place = $8, text = $9, vector_key = NULL,
                state = 'active', writer = $10, cleared_by = $11, is_released = $12
            WHERE space = $1 AND slot = $2";
        let Memory { version, at, trust, source, text, writer, .. } = new;
        let Clearance { policy, is_released: released } = new.clearance;
        let offset = at.offset_seconds();
        let place = json(&new.place, false)?;
        let values = params![
            space, slot, version, at, offset, trust, source, place, text, writer, policy, released
        ];
        self.execute(SQL, &values).map(drop)
    }

    /// Keeps the stored version as an earlier one, and puts `row` in its place.
    pub(crate) fn replace_memory(&mut self, space: SpaceId, row: &MemoryRow) -> Result<()> {
        const KEEP: &str = "INSERT INTO memwell_versions
                (space, slot, version, trust, writer, updated_at, tags, metadata, text)
            SELECT space, slot, version, trust, COALESCE(editor, writer), updated_at, tags, metadata, text
            FROM memwell_memories WHERE space = $1 AND slot = $2";
        const REPLACE: &str = "UPDATE memwell_memories SET version = $3, updated_at = $4,
                vector_key = $5, tags = $6, metadata = $7, text = $8, editor = $9
            WHERE space = $1 AND slot = $2";
        let MemoryRow { slot, vector_key, memory, .. } = row;
        self.execute(KEEP, &params![space, slot])?;
        let (tags, metadata) = labels(&memory.tags, &memory.metadata)?;
        let Memory { version, updated_at, text, .. } = memory;
        let editor = self.writer;
        let values =
            params![space, slot, version, updated_at, vector_key, tags, metadata, text, editor];
        self.execute(REPLACE, &values).map(drop)
    }

    pub(crate) fn earlier_versions(&mut self, space: SpaceId, slot: Slot) -> Result<Vec<Version>> {
        const SQL: &str = "SELECT version, text, tags, metadata, updated_at FROM memwell_versions
            WHERE space = $1 AND slot = $2 ORDER BY version";
        self.all(SQL, &params![space, slot], |row| {
            Ok(Version {
                version: row.take()?,
                text: row.take()?,
                tags: row.json(),
                metadata: row.json(),
                updated_at: row.time()?,
            })
        })
    }

    /// In the document's order.
    pub(crate) fn passages_of(
        &mut self,
        space: SpaceId,
        document: &Digest,
    ) -> Result<Vec<MemoryRow>> {
        let sql = format!("{SELECT} AND document_key = $2");
        let mut rows = self.all(&sql, &params![space, document], read)?;
        rows.sort_by_key(|row| (row.memory.place.as_ref().map(|place| place.number), row.slot));
        Ok(rows)
    }

    pub(crate) fn move_passage(&mut self, space: SpaceId, slot: Slot, to: &Memory) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET place = $3, source = $4
            WHERE space = $1 AND slot = $2";
        let place = json(&to.place, false)?;
        self.execute(SQL, &params![space, slot, place, to.source]).map(drop)
    }

    /// Returns the slots that weren't archived before, ascending.
    pub(crate) fn archive(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<Slot>> {
        const SQL: &str = "UPDATE memwell_memories SET state = 'archived'
            WHERE space = $1 AND state = 'active' AND slot IN (…) RETURNING slot";
        self.for_keys(SQL, &params![space], slots, Row::take).map(ascending)
    }

    /// Archives the slots, because an agent has asked to forget the one named.
    pub(crate) fn hide(&mut self, space: SpaceId, named: Slot, slots: &[Slot]) -> Result<()> {
        const SQL: &str = "UPDATE memwell_memories SET state = 'archived', hidden_with = $2
            WHERE space = $1 AND slot IN (…)";
        self.for_keys(SQL, &params![space, named], slots, |_| Ok(())).map(drop)
    }

    /// Returns the slots that were archived, with those that were hidden with them, ascending.
    pub(crate) fn restore(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<Slot>> {
        let now = super::now_micros();
        let mut restored = Vec::new();
        for column in ["slot", "hidden_with"] {
            let sql = format!(
                "UPDATE memwell_memories SET state = 'active', restored_at = $2, hidden_with = NULL
                 WHERE space = $1 AND state = 'archived' AND {column} IN (…) RETURNING slot"
            );
            restored.extend(self.for_keys(&sql, &params![space, now], slots, Row::take::<Slot>)?);
        }
        Ok(ascending(restored))
    }

    /// Deletes the memories with all their versions.
    pub(crate) fn erase_memories(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const STATEMENTS: [&str; 2] = [
            "DELETE FROM memwell_versions WHERE space = $1 AND slot IN (…)",
            "DELETE FROM memwell_memories WHERE space = $1 AND slot IN (…)",
        ];
        self.has_erased |= !slots.is_empty();
        self.erase_summaries(space, slots)?;
        self.delete_clauses_of(space, slots)?;
        STATEMENTS.iter().try_for_each(|sql| self.execute_for_keys(sql, space, slots))
    }

    pub(crate) fn count_archived_and_hidden(&mut self, space: SpaceId) -> Result<(u64, u64)> {
        const SQL: &str = "SELECT COUNT(*), COUNT(hidden_with) FROM memwell_memories
            WHERE space = $1 AND state = 'archived'";
        Ok(self.first(SQL, &params![space], Row::pair)?.unwrap_or_default())
    }

    pub(crate) fn count_by_kind(&mut self, space: SpaceId) -> Result<BTreeMap<Kind, u64>> {
        let sql = format!(
            "SELECT kind, COUNT(*) FROM memwell_memories WHERE space = $1 AND {VISIBLE} GROUP BY kind"
        );
        let counts = self.all(&sql, &params![space, self.writer.person()], |row| {
            Ok((row.read_or(Kind::Note, Row::parse), row.take::<u64>()?))
        })?;
        let mut totals = BTreeMap::new();
        for (kind, count) in counts {
            *totals.entry(kind).or_default() += count;
        }
        Ok(totals)
    }

    /// How many sessions there are, and how many memories have vectors.
    pub(crate) fn count_sessions_and_embedded(&mut self, space: SpaceId) -> Result<(u64, u64)> {
        let sql = format!(
            "SELECT COUNT(DISTINCT session), COUNT(vector_key)
             FROM memwell_memories WHERE space = $1 AND {VISIBLE}"
        );
        let counts = self.first(&sql, &params![space, self.writer.person()], Row::pair)?;
        Ok(counts.unwrap_or_default())
    }

    /// For each slot that has earlier versions, how many.
    pub(crate) fn count_versions(&mut self, space: SpaceId) -> Result<Vec<(Slot, u32)>> {
        const SQL: &str =
            "SELECT slot, COUNT(*) FROM memwell_versions WHERE space = $1 GROUP BY slot";
        self.all(SQL, &params![space], Row::pair)
    }
}

/// A damaged label is read as the one that gives the memory the least sway.
pub(super) fn read(row: &mut Row) -> Result<MemoryRow> {
    let epoch = Timestamp::from_parts(0, 0)?;
    let slot = row.take()?;
    let vector_key = row.take()?;
    let document_key = row.take()?;
    let memory = Memory {
        id: read_id(row)?,
        reference: row.take()?,
        kind: row.read_or(Kind::Note, Row::parse),
        text: row.take()?,
        at: row.read_or(epoch, |row| {
            let micros = row.take();
            let offset = row.take();
            Timestamp::from_parts(micros?, offset?)
        }),
        trust: row.read_or(Trust::External, Row::parse),
        role: row.read_or(Role::Tool, Row::parse),
        speaker: row.take()?,
        session: row.take()?,
        source: row.take()?,
        place: row.json(),
        tags: row.json(),
        metadata: row.json(),
        version: row.take()?,
        created_at: row.read_or(epoch, Row::time),
        updated_at: row.read_or(epoch, Row::time),
        archived: row.take::<String>()? == "archived",
        hidden: row.take::<Option<Slot>>()?.is_some(),
        tool_calls: row.json(),
        tool_call_id: row.take()?,
        session_only: row.take()?,
        expires_at: row.optional_time()?,
        writer: row.take()?,
        held: row.read_or(Some(Hold::Quarantined), Row::parse_optional),
        findings: row.json(),
        intent: row.read_or(None, Row::parse_optional),
        clearance: Clearance { policy: row.take()?, is_released: row.take()? },
    };
    Ok(MemoryRow { slot, vector_key, document_key, memory })
}

pub(super) fn audience(memory: &Memory) -> Option<&str> {
    memory.held.map(|_| if memory.is_quarantined() { "" } else { memory.writer.person() })
}

pub(super) fn read_id(row: &mut Row) -> Result<MemoryId> {
    Ok(MemoryId { space: row.take()?, number: row.take()? })
}

pub(super) fn by_slot(mut rows: Vec<MemoryRow>) -> Vec<MemoryRow> {
    rows.sort_by_key(|row| row.slot);
    rows.dedup_by_key(|row| row.slot);
    rows
}

/// The tags and the metadata as their columns hold them.
pub(super) fn labels(
    tags: &[String],
    metadata: &Metadata,
) -> Result<(Option<String>, Option<String>)> {
    Ok((json(&tags, tags.is_empty())?, json(metadata, metadata.is_empty())?))
}

pub(super) fn json(value: &impl Serialize, is_empty: bool) -> Result<Option<String>> {
    (!is_empty).then(|| serde_json::to_string(value).map_err(Error::invalid)).transpose()
}

fn ascending(mut slots: Vec<Slot>) -> Vec<Slot> {
    slots.sort_unstable();
    slots
}
