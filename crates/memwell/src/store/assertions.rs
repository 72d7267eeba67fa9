//! Assertions, from which the ledger works out the facts.

use std::sync::Arc;

use super::driver::{Param, Row, ToParam, params};
use super::{SpaceRow, Tx};
use crate::types::{Act, Assertion, Evidence, Name, NameKey, Slot, SpaceId, Terms, Withdrawal};
use crate::{Error, MemoryId, Operation, Result, Timestamp};

const COLUMNS: &str = "space, number, id, act, subject, relation, object, text, subject_type,
    object_type, fact_type, valid_at, valid_offset, until_at, until_offset, said_at, said_offset,
    recorded_at, trust, source_slot, source_id, quote, policy, context, op, reason, note, target, cause, merges,
    replaced, withdrawn_at, withdrawn_reason, replacement, slot, writer, is_released, is_held";

const ACTS: [(Act, &str); 3] =
    [(Act::Holds, "holds"), (Act::Ends, "ends"), (Act::Dropped, "dropped")];

impl Tx<'_> {
    pub(crate) fn assertions(&mut self, space: SpaceId) -> Result<Vec<Arc<Assertion>>> {
        self.all(&select("ORDER BY number"), &params![space], read)
    }

    /// Those that were made or altered after the change `after`.
    pub(crate) fn assertions_changed_after(
        &mut self,
        space: SpaceId,
        after: i64,
    ) -> Result<Vec<Arc<Assertion>>> {
        self.all(&select("AND changed_in > $2"), &params![space, after], read)
    }

    pub(crate) fn assertions_by_id(
        &mut self,
        space: SpaceId,
        ids: &[MemoryId],
    ) -> Result<Vec<Arc<Assertion>>> {
        let numbers: Vec<_> = ids.iter().map(|id| id.number).collect();
        self.for_keys(&select("AND id IN (…)"), &params![space], &numbers, read)
    }

    /// Those that were drawn from the memory at `source`, and the endings that were made for them.
    pub(crate) fn assertions_resting_on(
        &mut self,
        space: SpaceId,
        source: Slot,
    ) -> Result<Vec<Arc<Assertion>>> {
        let mut drawn = self.all(&select("AND source_slot = $2"), &params![space, source], read)?;
        let ids: Vec<_> = drawn.iter().map(|assertion| assertion.id.number).collect();
        drawn.extend(self.for_keys(&select("AND cause IN (…)"), &params![space], &ids, read)?);
        Ok(drawn)
    }

    pub(crate) fn assertions_of_subjects(
        &mut self,
        space: SpaceId,
        subjects: &[NameKey],
    ) -> Result<Vec<Arc<Assertion>>> {
        self.for_keys(&select("AND subject_key IN (…)"), &params![space], subjects, read)
    }

    pub(crate) fn assertions_with_objects(
        &mut self,
        space: SpaceId,
        subject: NameKey,
        objects: &[NameKey],
    ) -> Result<Vec<Arc<Assertion>>> {
        let sql = select("AND subject_key = $2 AND object_key IN (…)");
        self.for_keys(&sql, &params![space, subject], objects, read)
    }

    pub(crate) fn assertions_with_relations(
        &mut self,
        space: SpaceId,
        subject: NameKey,
        relations: &[NameKey],
    ) -> Result<Vec<Arc<Assertion>>> {
        let sql = select("AND subject_key = $2 AND relation_key IN (…)");
        self.for_keys(&sql, &params![space, subject], relations, read)
    }

    /// The last few that have opened a fact of this subject and relation.
    pub(crate) fn latest_openers(
        &mut self,
        space: SpaceId,
        subject: NameKey,
        relation: NameKey,
        limit: u32,
    ) -> Result<Vec<Arc<Assertion>>> {
        let sql = select(
            "AND subject_key = $2 AND relation_key = $3 AND slot IS NOT NULL
            ORDER BY number DESC LIMIT $4",
        );
        self.all(&sql, &params![space, subject, relation, limit], read)
    }

    /// The slots of the archived facts: all of them, or those among `slots`.
    pub(crate) fn archived_facts(
        &mut self,
        space: SpaceId,
        slots: Option<&[Slot]>,
    ) -> Result<Vec<Slot>> {
        const SQL: &str = "SELECT slot FROM memwell_memories
            WHERE space = $1 AND state = 'archived' AND kind = 'fact'";
        match slots {
            Some(slots) => {
                self.for_keys(&format!("{SQL} AND slot IN (…)"), &params![space], slots, Row::take)
            }
            None => self.all(SQL, &params![space], Row::take),
        }
    }

    /// Assertions of format 1 come without these keys, which SQL can't work out.
    pub(crate) fn fill_lane_keys(&mut self, space: SpaceId) -> Result<()> {
        const UPDATE: &str = "UPDATE memwell_assertions SET relation_key = $3, object_key = $4
            WHERE space = $1 AND number = $2";
        const SELECT: &str = "SELECT number, relation, object, text FROM memwell_assertions
            WHERE space = $1 AND object_key IS NULL";
        let keys = self.all(SELECT, &params![space], |row| {
            let number: i64 = row.take()?;
            let relation = row.take::<Option<String>>()?.map(Name::from);
            let object = row.take::<Option<String>>()?.map(Name::from);
            let terms = Terms { relation, object, text: row.take()?, ..Terms::empty() };
            Ok((number, terms.object_key(), terms.relation.map(|name| name.key)))
        })?;
        for (number, object, relation) in keys {
            self.execute(UPDATE, &params![space, number, relation, object])?;
        }
        Ok(())
    }

    /// The subjects of the assertion `id`, and of those drawn from `source`.
    pub(crate) fn subjects_around(
        &mut self,
        id: MemoryId,
        source: Option<Slot>,
    ) -> Result<Vec<NameKey>> {
        const SQL: &str = "SELECT subject_key FROM memwell_assertions WHERE space = $1 AND id = $2
            UNION SELECT subject_key FROM memwell_assertions WHERE space = $1 AND source_slot = $3";
        self.all(SQL, &params![id.space, id.number, source], Row::take)
    }

    /// The subjects of the facts whose memories are at `slots`. One may come more than once.
    pub(crate) fn subjects_at(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<NameKey>> {
        const SQL: &str = "SELECT subject_key FROM memwell_assertions WHERE space = $1
            AND id IN (SELECT id FROM memwell_memories WHERE space = $1 AND slot IN (…))";
        self.for_keys(SQL, &params![space], slots, Row::take)
    }

    /// The subjects of what was drawn from the memories at `slots`. One may come more than once.
    pub(crate) fn subjects_drawn_from(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<NameKey>> {
        const SQL: &str =
            "SELECT subject_key FROM memwell_assertions WHERE space = $1 AND source_slot IN (…)";
        self.for_keys(SQL, &params![space], slots, Row::take)
    }

    /// The number and time of recording for the next assertion. Neither ever goes back, whatever
    /// the writers' clocks say.
    pub(crate) fn next_assertion(&mut self, space: SpaceId) -> Result<(i64, Timestamp)> {
        const SQL: &str = "SELECT COALESCE(a.number, 0), COALESCE(a.recorded_at, 0),
                COALESCE(s.changed_at, 0)
            FROM memwell_spaces s LEFT JOIN memwell_assertions a ON a.space = s.id
                AND a.number = (SELECT MAX(number) FROM memwell_assertions WHERE space = $1)
            WHERE s.id = $1";
        let last =
            self.first(SQL, &params![space], |row| Ok((row.take()?, row.take()?, row.take()?)))?;
        let (number, recorded_at, changed_at): (i64, i64, i64) = last.unwrap_or_default();
        let earliest = recorded_at.max(changed_at).saturating_add(1);
        let now = super::now_micros().max(earliest).min(i64::MAX - 1);
        Ok((number + 1, Timestamp::from_parts(now, 0)?))
    }

    /// Stores new assertions and the new state of old ones, as a part of the space's next change.
    pub(crate) fn save_assertions(&mut self, space: &SpaceRow, all: &[&Assertion]) -> Result<()> {
        let sql = format!(
            "INSERT INTO memwell_assertions ({COLUMNS}, subject_key, relation_key, object_key,
                created_in, changed_in) VALUES (…)
             ON CONFLICT (space, number) DO UPDATE SET text = excluded.text, note = excluded.note,
                source_slot = excluded.source_slot, source_id = excluded.source_id,
                context = excluded.context, quote = excluded.quote,
                withdrawn_at = excluded.withdrawn_at, withdrawn_reason = excluded.withdrawn_reason,
                replacement = excluded.replacement, target = excluded.target, slot = excluded.slot,
                is_held = excluded.is_held, object_key = excluded.object_key,
                changed_in = excluded.changed_in"
        );
        let contexts: Vec<_> = all.iter().map(|assertion| context_of(assertion)).collect();
        let rows: Vec<_> =
            all.iter().zip(&contexts).map(|(a, context)| write(space, a, context)).collect();
        self.insert(&sql, &rows)
    }

    /// The first few that a change made, or was the last to alter, without those that are held.
    pub(crate) fn assertions_of_change(
        &mut self,
        space: SpaceId,
        change: i64,
        limit: u32,
    ) -> Result<Vec<Arc<Assertion>>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM memwell_assertions WHERE space = $1 AND created_in = $2
                AND is_held IS NULL
             UNION SELECT {COLUMNS} FROM memwell_assertions WHERE space = $1 AND changed_in = $2
                AND is_held IS NULL
             ORDER BY number LIMIT $3"
        );
        self.all(&sql, &params![space, change, limit], read)
    }

    pub(crate) fn erase_assertions(&mut self, space: SpaceId, numbers: &[i64]) -> Result<()> {
        const SQL: &str = "DELETE FROM memwell_assertions WHERE space = $1 AND number IN (…)";
        self.has_erased |= !numbers.is_empty();
        self.execute_for_keys(SQL, space, numbers)
    }

    pub(crate) fn count_operations(&mut self, space: SpaceId) -> Result<Vec<(Operation, u64)>> {
        const SQL: &str = "SELECT op, COUNT(*) FROM memwell_assertions
            WHERE space = $1 AND act <> 'dropped' AND cause IS NULL AND merges IS NULL
                AND is_held IS NULL GROUP BY op";
        self.all(SQL, &params![space], |row| Ok((row.parse()?, row.take()?)))
    }

    pub(crate) fn count_dropped_claims(&mut self, space: SpaceId) -> Result<u64> {
        const SQL: &str =
            "SELECT COUNT(*) FROM memwell_assertions WHERE space = $1 AND act = 'dropped'";
        self.value(SQL, &params![space])
    }
}

fn select(condition: &str) -> String {
    format!("SELECT {COLUMNS} FROM memwell_assertions WHERE space = $1 {condition}")
}

fn context_of(assertion: &Assertion) -> Option<String> {
    let pairs: Vec<_> = assertion.cited().skip(1).map(|(slot, id)| (slot, id.number)).collect();
    (!pairs.is_empty()).then(|| serde_json::json!(pairs).to_string())
}

fn write<'a>(
    space: &SpaceRow,
    assertion: &'a Assertion,
    context: &'a Option<String>,
) -> [Param<'a>; 43] {
    let number = |value: Option<i64>| value.map_or(Param::Null, Param::Integer);
    let text = |value: Option<&'a str>| value.map_or(Param::Null, Param::Text);
    let name = |name: &'a Option<Name>| text(name.as_ref().map(|name| name.spelling.as_str()));
    let id = |id: Option<MemoryId>| number(id.map(|id| id.number));
    let offset = |at: Option<Timestamp>| number(at.map(|at| at.offset_seconds().into()));
    let Assertion { terms, from, until, said_at, withdrawal, .. } = assertion;
    let evidence = assertion.evidence.as_ref();
    [
        Param::Integer(space.id.0),
        assertion.number.to_param(),
        assertion.id.number.to_param(),
        ACTS[assertion.act as usize].1.to_param(),
        terms.subject.spelling.to_param(),
        name(&terms.relation),
        name(&terms.object),
        terms.text.to_param(),
        terms.subject_type.to_param(),
        terms.object_type.to_param(),
        terms.fact_type.as_str().to_param(),
        from.to_param(),
        offset(*from),
        until.to_param(),
        offset(*until),
        said_at.to_param(),
        offset(Some(*said_at)),
        assertion.recorded_at.to_param(),
        assertion.trust.as_str().to_param(),
        number(evidence.map(|evidence| evidence.slot.into())),
        id(evidence.map(|evidence| evidence.source)),
        text(evidence.map(|evidence| evidence.quote.as_str())),
        text(evidence.map(|evidence| evidence.policy.as_str())),
        context.to_param(),
        assertion.op.as_str().to_param(),
        assertion.grounds.as_str().to_param(),
        assertion.note.to_param(),
        id(assertion.target),
        id(assertion.cause),
        id(assertion.merges),
        id(assertion.replaced),
        number(withdrawal.map(|withdrawal| withdrawal.at.unix_micros())),
        text(withdrawal.map(|withdrawal| withdrawal.grounds.as_str())),
        id(withdrawal.and_then(|withdrawal| withdrawal.replacement)),
        assertion.slot.to_param(),
        assertion.writer.as_str().to_param(),
        assertion.is_released.to_param(),
        number(assertion.is_held.then_some(1)),
        terms.subject.key.to_param(),
        number(terms.relation.as_ref().map(|name| name.key.0)),
        Param::Integer(terms.object_key().0),
        Param::Integer(space.next_change()),
        Param::Integer(space.next_change()),
    ]
}

fn read(row: &mut Row) -> Result<Arc<Assertion>> {
    let space = row.take()?;
    let id = |row: &mut Row| {
        Ok::<_, Error>(row.take::<Option<_>>()?.map(|number| MemoryId { space, number }))
    };
    let name = |row: &mut Row| Ok::<_, Error>(row.take::<Option<String>>()?.map(Name::from));
    let time = |row: &mut Row| match (row.take()?, row.take()?) {
        (Some(micros), Some(offset)) => Timestamp::from_parts(micros, offset).map(Some),
        _ => Ok(None),
    };
    let with_ids = |cited: Vec<(Slot, i64)>| {
        cited.into_iter().map(|(slot, number)| (slot, MemoryId { space, number })).collect()
    };
    let act = |code: String| ACTS.iter().find(|(_, known)| *known == code).map(|(act, _)| *act);
    Ok(Arc::new(Assertion {
        number: row.take()?,
        id: MemoryId { space, number: row.take()? },
        act: act(row.take()?).ok_or_else(|| Error::damaged("an assertion is unreadable"))?,
        terms: Terms {
            subject: row.take::<String>()?.into(),
            relation: name(row)?,
            object: name(row)?,
            text: row.take()?,
            subject_type: row.take()?,
            object_type: row.take()?,
            fact_type: row.parse()?,
        },
        from: time(row)?,
        until: time(row)?,
        said_at: Timestamp::from_parts(row.take()?, row.take()?)?,
        recorded_at: row.time()?,
        trust: row.parse()?,
        evidence: match (row.take()?, id(row)?, row.take()?, row.take()?, row.json()) {
            (Some(slot), Some(source), Some(quote), Some(policy), cited) => {
                Some(Evidence { slot, source, quote, policy, context: with_ids(cited) })
            }
            _ => None,
        },
        op: row.parse()?,
        grounds: row.parse()?,
        note: row.take()?,
        target: id(row)?,
        cause: id(row)?,
        merges: id(row)?,
        replaced: id(row)?,
        withdrawal: match (row.take()?, row.take::<Option<String>>()?, id(row)?) {
            (Some(at), Some(grounds), replacement) => Some(Withdrawal {
                at: Timestamp::from_parts(at, 0)?,
                grounds: grounds.parse().map_err(Error::damaged)?,
                replacement,
            }),
            _ => None,
        },
        slot: row.take()?,
        writer: row.take()?,
        is_released: row.take()?,
        is_held: row.take::<Option<i64>>()?.is_some(),
    }))
}
