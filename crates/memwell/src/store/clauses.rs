//! The clauses that the reader has accepted. A row says where its words stand, and holds none.

use std::ops::Range;
use std::sync::LazyLock;

use super::Tx;
use super::driver::{Row, ToParam, params};
use crate::types::clause::{ClauseAct, Gist, Mark, READ_TOPICS};
use crate::types::{NameKey, Slot, SpaceId, may_close};
use crate::{ProfileTopic, Result, Trust};

/// How many of each topic's latest clauses a profile is chosen from, beside the pinned ones.
const CHOSEN_FROM: usize = 256;
/// How many of each topic's latest clauses a new one may go on from.
pub(crate) const LINKED_TO: usize = 32;
/// How many clauses a recall follows its candidates' threads through, the latest first.
const FOLLOWED: usize = 256;
/// In thousandths. A less sure change stands beside what it might have replaced.
const SURE_TO_REPLACE: u32 = 550;

#[derive(Debug, Clone)]
pub(crate) struct ClauseRow {
    pub(crate) slot: Slot,
    pub(crate) bytes: Range<u32>,
    /// The number of its line's id.
    pub(crate) id: i64,
    pub(crate) said_at: i64,
    /// Whose life it tells of.
    pub(crate) person: NameKey,
    /// Its vector is read only for linking.
    pub(crate) gist: Gist,
    /// In thousandths.
    pub(crate) confidence: u32,
    /// The same for all clauses on one circumstance, such as one job or one medicine.
    pub(crate) thread: i64,
    /// The speaker's relations that it has given a value.
    pub(crate) relations: Vec<String>,
    pub(crate) words_key: i64,
    /// For a plan, the last day that it names.
    pub(crate) due_day: Option<i32>,
    pub(crate) mark: Option<Mark>,
    /// The tag of the model that made its vector.
    pub(crate) reader: String,
    // These are its source's.
    pub(crate) trust: Trust,
    pub(crate) session: Option<String>,
    pub(crate) is_held: bool,
}

impl ClauseRow {
    /// The order in which clauses were said.
    pub(crate) fn position(&self) -> (i64, Slot, u32) {
        (self.said_at, self.slot, self.bytes.start)
    }

    pub(crate) fn is_a_change(&self) -> bool {
        self.gist.act != ClauseAct::States && self.confidence >= SURE_TO_REPLACE
    }

    /// A change or an end replaces what earlier messages said, as far as it is trusted to.
    pub(crate) fn replaces(&self, other: &Self) -> bool {
        self.is_a_change()
            && self.thread == other.thread
            && self.slot != other.slot
            && self.position() > other.position()
            && may_close(self.trust, other.trust)
    }
}

fn select(vector: &str) -> String {
    format!(
        "SELECT c.slot, first_byte, end_byte, c.id, said_at, person_key, topic, act, about,
            {vector} AS vector, confidence, thread, relations, words_key, due_day, mark, reader,
            trust, session, held
        FROM memwell_clauses AS c
            JOIN memwell_memories AS m ON m.space = c.space AND m.slot = c.slot
        WHERE c.space = $1"
    )
}

/// One short scan of the index for each topic, however many clauses there are.
fn latest_of_each_topic(vector: &str, condition: &str, count: usize) -> String {
    let select = select(vector);
    let of_topic = |topic| {
        format!(
            "SELECT * FROM ({select} AND topic = '{topic}' AND {condition}
             ORDER BY said_at DESC, c.slot DESC, first_byte DESC LIMIT {count}) AS latest_{topic}"
        )
    };
    READ_TOPICS.map(of_topic).join(" UNION ALL ")
}

const NO_VECTOR: &str = "CAST(NULL AS BYTEA)";

impl Tx<'_> {
    /// The latest of each topic and all that are marked, in the order in which they were said.
    pub(crate) fn clauses_for_profile(&mut self, space: SpaceId) -> Result<Vec<ClauseRow>> {
        static SQL: LazyLock<String> = LazyLock::new(|| {
            let latest = latest_of_each_topic(NO_VECTOR, "mark IS NULL", CHOSEN_FROM);
            format!("{latest} UNION ALL {} AND mark IS NOT NULL", select(NO_VECTOR))
        });
        self.all(&SQL, &params![space], read).map(in_order)
    }

    /// With their vectors, in the order in which they were said.
    pub(crate) fn clauses_to_link_to(
        &mut self,
        space: SpaceId,
        reader: &str,
    ) -> Result<Vec<ClauseRow>> {
        static SQL: LazyLock<String> =
            LazyLock::new(|| latest_of_each_topic("vector", "reader = $2", LINKED_TO));
        self.all(&SQL, &params![space, reader], read).map(in_order)
    }

    /// With their vectors, in the order in which they were said.
    pub(crate) fn clauses_of(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<ClauseRow>> {
        let sql = format!("{} AND c.slot IN (…)", select("vector"));
        self.for_keys(&sql, &params![space], slots, read).map(in_order)
    }

    /// Without their vectors, in the order in which they were said.
    pub(crate) fn clauses_in(&mut self, space: SpaceId, slots: &[Slot]) -> Result<Vec<ClauseRow>> {
        static SQL: LazyLock<String> =
            LazyLock::new(|| format!("{} AND c.slot IN (…)", select(NO_VECTOR)));
        self.for_keys(&SQL, &params![space], slots, read).map(in_order)
    }

    /// The memories with the latest clauses of each topic, about `count` in all.
    pub(crate) fn latest_statements(
        &mut self,
        space: SpaceId,
        topics: &[ProfileTopic],
        times: Range<i64>,
        count: usize,
    ) -> Result<Vec<Slot>> {
        if topics.is_empty() {
            return Ok(Vec::new());
        }
        let of_topic = |topic| {
            format!(
                "SELECT slot FROM (SELECT slot FROM memwell_clauses
                    WHERE space = $1 AND topic = '{topic}' AND said_at >= $2 AND said_at < $3
                    ORDER BY said_at DESC, slot DESC LIMIT {}) AS latest_{topic}",
                (count / topics.len()).max(16)
            )
        };
        let sql = Vec::from_iter(topics.iter().map(of_topic)).join(" UNION ALL ");
        self.all(&sql, &params![space, times.start, times.end], |row| row.take())
    }

    /// The threads in which the memories have a clause, in the order in which they were said.
    pub(crate) fn threads_through(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<ClauseRow>> {
        static SQL: LazyLock<String> = LazyLock::new(|| {
            format!(
                "{} AND thread IN (SELECT thread FROM memwell_clauses WHERE space = $1 AND slot IN (…))
                 ORDER BY +said_at DESC LIMIT {FOLLOWED}",
                select(NO_VECTOR)
            )
        });
        self.for_keys(&SQL, &params![space], slots, read).map(in_order)
    }

    pub(crate) fn clause(&mut self, space: SpaceId, id: i64) -> Result<Option<ClauseRow>> {
        self.first(&format!("{} AND c.id = $2", select("vector")), &params![space, id], read)
    }

    pub(crate) fn insert_clauses(&mut self, space: SpaceId, rows: &[ClauseRow]) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_clauses (space, slot, first_byte, end_byte, id,
                said_at, person_key, topic, act, about, confidence, thread, relations, words_key,
                due_day, mark, reader, vector)
            VALUES (…) ON CONFLICT DO NOTHING";
        let words = |row: &ClauseRow| {
            let Gist { topic, act, about, .. } = row.gist;
            let labels = [topic.as_str(), act.as_str(), about.as_str()];
            (labels, row.relations.join(" "), row.mark.map(Mark::as_str))
        };
        let words: Vec<_> = rows.iter().map(words).collect();
        let mut values = Vec::new();
        for (row, ([topic, act, about], relations, mark)) in rows.iter().zip(&words) {
            values.push(params![
                space,
                row.slot,
                row.bytes.start,
                row.bytes.end,
                row.id,
                row.said_at,
                row.person,
                topic,
                act,
                about,
                row.confidence,
                row.thread,
                relations,
                row.words_key,
                row.due_day,
                mark,
                row.reader,
                row.gist.vector,
            ]);
        }
        self.insert(SQL, &values)
    }

    pub(crate) fn mark_clauses(
        &mut self,
        space: SpaceId,
        ids: &[i64],
        mark: Option<Mark>,
    ) -> Result<()> {
        const SQL: &str = "UPDATE memwell_clauses SET mark = $2 WHERE space = $1 AND id IN (…)";
        let mark = mark.map(Mark::as_str);
        self.for_keys(SQL, &params![space, mark], ids, |_| Ok(())).map(drop)
    }

    pub(crate) fn delete_clauses_of(&mut self, space: SpaceId, slots: &[Slot]) -> Result<()> {
        const SQL: &str = "DELETE FROM memwell_clauses WHERE space = $1 AND slot IN (…)";
        self.execute_for_keys(SQL, space, slots)
    }
}

fn in_order(mut rows: Vec<ClauseRow>) -> Vec<ClauseRow> {
    rows.sort_unstable_by_key(ClauseRow::position);
    rows
}

fn read(row: &mut Row) -> Result<ClauseRow> {
    Ok(ClauseRow {
        slot: row.take()?,
        bytes: row.take()?..row.take()?,
        id: row.take()?,
        said_at: row.take()?,
        person: row.take()?,
        gist: Gist {
            topic: row.parse()?,
            act: row.parse()?,
            about: row.parse()?,
            vector: row.take::<Option<_>>()?.unwrap_or_default(),
        },
        confidence: row.take()?,
        thread: row.take()?,
        relations: row.take::<String>()?.split_whitespace().map(String::from).collect(),
        words_key: row.take()?,
        due_day: row.take()?,
        mark: row.parse_optional()?,
        reader: row.take()?,
        trust: row.read_or(Trust::External, Row::parse),
        session: row.take()?,
        is_held: row.take::<Option<String>>()?.is_some(),
    })
}
