//! Checkpoints with their parts and writes, by thread: one namespace of one session.

use std::collections::BTreeMap;

use serde_json::json;

use super::driver::{Param, Row, ToParam, params};
use super::{Digest, Tx};
use crate::types::SpaceId;
use crate::{Blob, Checkpoint, CheckpointWrite, Error, Metadata, Result, Trust};

const CONTENTS: [(&str, &str); 3] = [
    ("checkpoints", "id, parent, run, versions, inherits, metadata, state"),
    ("checkpoint_parts", "part, data"),
    ("checkpoint_writes", "id, task, number, path, name, data"),
];
const THREADS: &str =
    "SELECT thread, session, namespace, trust FROM memwell_threads WHERE space = $1";
const OUTLINES: &str = "SELECT thread, id, parent, run, versions, inherits, metadata
    FROM memwell_checkpoints WHERE space = $1";

#[derive(Clone)]
pub(crate) struct Thread {
    pub(crate) key: Digest,
    pub(crate) session: String,
    pub(crate) namespace: String,
    /// The highest of its writers'.
    pub(crate) trust: Trust,
}

/// A checkpoint without its data.
pub(crate) struct CheckpointOutline {
    pub(crate) thread: Digest,
    pub(crate) id: String,
    pub(crate) parent: Option<String>,
    pub(crate) run: Option<String>,
    pub(crate) versions: BTreeMap<String, String>,
    pub(crate) inherits: Vec<String>,
    pub(crate) metadata: Metadata,
}

/// Checkpoints in the order of their ids, and among equal ids in that of their threads.
pub(crate) struct CheckpointRange<'a> {
    pub(crate) session: Option<&'a str>,
    pub(crate) thread: Option<&'a Digest>,
    pub(crate) first_id: &'a [u8],
    pub(crate) last_id: &'a [u8],
    /// Of the checkpoints with `last_id`, those of this thread and the later ones are left out.
    pub(crate) end_thread: &'a [u8],
}

impl Tx<'_> {
    pub(crate) fn thread(&mut self, space: SpaceId, key: &Digest) -> Result<Option<Thread>> {
        self.first(&format!("{THREADS} AND thread = $2"), &params![space, key], read_thread)
    }

    pub(crate) fn threads_of(
        &mut self,
        space: SpaceId,
        sessions: &[String],
    ) -> Result<Vec<Thread>> {
        let sql = format!("{THREADS} AND session IN (…)");
        self.for_keys(&sql, &params![space], sessions, read_thread)
    }

    pub(crate) fn threads_of_runs(
        &mut self,
        space: SpaceId,
        runs: &[String],
    ) -> Result<Vec<Thread>> {
        let sql = format!(
            "{THREADS} AND thread IN (SELECT thread FROM memwell_checkpoints
                WHERE space = $1 AND run IS NOT NULL AND run IN (…))"
        );
        self.for_keys(&sql, &params![space], runs, read_thread)
    }

    pub(crate) fn save_thread(&mut self, space: SpaceId, thread: &Thread) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_threads (space, thread, session, namespace, trust)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (space, thread) DO UPDATE SET trust = $5";
        let Thread { key, session, namespace, trust } = thread;
        self.execute(SQL, &params![space, key, session, namespace, trust]).map(drop)
    }

    pub(crate) fn save_checkpoint(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        new: &Checkpoint,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_checkpoints
                (space, thread, id, parent, run, versions, inherits, metadata, state)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (space, thread, id) DO UPDATE
            SET parent = $4, run = $5, versions = $6, inherits = $7, metadata = $8, state = $9";
        let Checkpoint { parent, run, state: Blob(state), .. } = new;
        let versions = json!(new.versions).to_string();
        let inherits = json!(new.inherits).to_string();
        let metadata = json!(new.metadata).to_string();
        let id = new.id.as_bytes();
        let values = params![space, thread, id, parent, run, versions, inherits, metadata, state];
        self.execute(SQL, &values).map(drop)
    }

    pub(crate) fn save_part(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        part: &Digest,
        data: &Blob,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_checkpoint_parts (space, thread, part, data)
            VALUES ($1, $2, $3, $4) ON CONFLICT (space, thread, part) DO UPDATE SET data = $4";
        self.execute(SQL, &params![space, thread, part, data.0]).map(drop)
    }

    pub(crate) fn save_write(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        checkpoint: &str,
        write: &CheckpointWrite,
    ) -> Result<()> {
        let otherwise =
            if write.index < 0 { "UPDATE SET path = $6, name = $7, data = $8" } else { "NOTHING" };
        let sql = format!(
            "INSERT INTO memwell_checkpoint_writes (space, thread, id, task, number, path, name, data)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (space, thread, id, task, number) DO {otherwise}"
        );
        let CheckpointWrite { task, path, index, name, data } = write;
        let id = checkpoint.as_bytes();
        self.execute(&sql, &params![space, thread, id, task, index, path, name, data.0]).map(drop)
    }

    /// The latest first, of those with ids from `first` that come before `end`: an id and a thread.
    pub(crate) fn checkpoint_outlines(
        &mut self,
        space: SpaceId,
        range: CheckpointRange,
        limit: u32,
    ) -> Result<Vec<CheckpointOutline>> {
        let (scope, key) = match (range.thread, range.session) {
            (Some(thread), _) => ("AND thread = $6", Some(thread.to_param())),
            (None, Some(session)) => (
                "AND thread IN (SELECT thread FROM memwell_threads WHERE space = $1 AND session = $6)",
                Some(Param::Text(session)),
            ),
            (None, None) => ("", None),
        };
        let sql = format!(
            "{OUTLINES} AND id >= $2 AND id <= $3 AND (id < $3 OR thread < $4) {scope}
             ORDER BY id DESC, thread DESC LIMIT $5"
        );
        let values = params![space, range.first_id, range.last_id, range.end_thread, limit];
        self.all(&sql, &[&values, key.as_slice()].concat(), read_outline)
    }

    /// The latest first.
    pub(crate) fn checkpoints_in(
        &mut self,
        space: SpaceId,
        thread: &Digest,
    ) -> Result<Vec<CheckpointOutline>> {
        let sql = format!("{OUTLINES} AND thread = $2 ORDER BY id DESC");
        self.all(&sql, &params![space, thread], read_outline)
    }

    pub(crate) fn checkpoint_state(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        id: &str,
    ) -> Result<Blob> {
        const SQL: &str =
            "SELECT state FROM memwell_checkpoints WHERE space = $1 AND thread = $2 AND id = $3";
        self.value(SQL, &params![space, thread, id.as_bytes()]).map(Blob)
    }

    pub(crate) fn parts(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        parts: &[Digest],
    ) -> Result<Vec<(Digest, Blob)>> {
        const SQL: &str = "SELECT part, data FROM memwell_checkpoint_parts
            WHERE space = $1 AND thread = $2 AND part IN (…)";
        self.for_keys(SQL, &params![space, thread], parts, |row| {
            Ok((row.take()?, Blob(row.take()?)))
        })
    }

    pub(crate) fn part_keys(&mut self, space: SpaceId, thread: &Digest) -> Result<Vec<Digest>> {
        const SQL: &str =
            "SELECT part FROM memwell_checkpoint_parts WHERE space = $1 AND thread = $2";
        self.all(SQL, &params![space, thread], Row::take)
    }

    pub(crate) fn writes_after(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        id: &str,
    ) -> Result<Vec<CheckpointWrite>> {
        const SQL: &str = "SELECT task, path, number, name, data FROM memwell_checkpoint_writes
            WHERE space = $1 AND thread = $2 AND id = $3";
        let mut writes = self.all(SQL, &params![space, thread, id.as_bytes()], |row| {
            let (task, path) = row.pair()?;
            let index = row.take()?;
            Ok(CheckpointWrite { task, path, index, name: row.take()?, data: Blob(row.take()?) })
        })?;
        writes.sort_by(|a, b| (&a.path, &a.task, a.index).cmp(&(&b.path, &b.task, b.index)));
        Ok(writes)
    }

    /// With their writes, and these parts.
    pub(crate) fn erase_checkpoints(
        &mut self,
        space: SpaceId,
        thread: &Digest,
        ids: &[Vec<u8>],
        parts: &[Digest],
    ) -> Result<()> {
        let sql = |table, key| {
            format!("DELETE FROM memwell_{table} WHERE space = $1 AND thread = $2 AND {key} IN (…)")
        };
        let scope = params![space, thread];
        self.has_erased = true;
        self.for_keys(&sql("checkpoints", "id"), &scope, ids, |_| Ok(()))?;
        self.for_keys(&sql("checkpoint_writes", "id"), &scope, ids, |_| Ok(()))?;
        self.for_keys(&sql("checkpoint_parts", "part"), &scope, parts, |_| Ok(())).map(drop)
    }

    /// Returns how many checkpoints it had.
    pub(crate) fn erase_thread(&mut self, space: SpaceId, thread: &Digest) -> Result<u64> {
        self.has_erased = true;
        let mut erase = |table| {
            let sql = format!("DELETE FROM memwell_{table} WHERE space = $1 AND thread = $2");
            self.execute(&sql, &params![space, thread])
        };
        for table in ["threads", "checkpoint_parts", "checkpoint_writes"] {
            erase(table)?;
        }
        erase("checkpoints")
    }

    /// What the target has already stays.
    pub(crate) fn copy_thread(&mut self, space: SpaceId, from: &Digest, to: &Digest) -> Result<()> {
        CONTENTS.iter().try_for_each(|(table, columns)| {
            let sql = format!(
                "INSERT INTO memwell_{table} (space, thread, {columns}) SELECT space, $3, {columns}
                 FROM memwell_{table} WHERE space = $1 AND thread = $2 ON CONFLICT DO NOTHING"
            );
            self.execute(&sql, &params![space, from, to]).map(drop)
        })
    }

    pub(crate) fn count_checkpoints(&mut self, space: SpaceId) -> Result<u64> {
        self.value("SELECT COUNT(*) FROM memwell_checkpoints WHERE space = $1", &params![space])
    }

    pub(crate) fn has_threads(&mut self, space: SpaceId) -> Result<bool> {
        Ok(self.first(&format!("{THREADS} LIMIT 1"), &params![space], read_thread)?.is_some())
    }

    /// Checkpoints, parts and writes that no erasure of a session would find.
    pub(crate) fn count_threadless(&mut self, space: SpaceId) -> Result<u64> {
        let count = |(table, _): &(&str, &str)| {
            let sql = format!(
                "SELECT COUNT(*) FROM memwell_{table} AS own WHERE space = $1 AND NOT EXISTS
                    (SELECT 1 FROM memwell_threads WHERE space = $1 AND thread = own.thread)"
            );
            self.value::<u64>(&sql, &params![space])
        };
        CONTENTS.iter().map(count).sum()
    }
}

fn read_thread(row: &mut Row) -> Result<Thread> {
    Ok(Thread {
        key: row.take()?,
        session: row.take()?,
        namespace: row.take()?,
        trust: row.parse()?,
    })
}

fn read_outline(row: &mut Row) -> Result<CheckpointOutline> {
    Ok(CheckpointOutline {
        thread: row.take()?,
        id: String::from_utf8(row.take()?).map_err(Error::damaged)?,
        parent: row.take()?,
        run: row.take()?,
        versions: row.required_json()?,
        inherits: row.required_json()?,
        metadata: row.required_json()?,
    })
}
