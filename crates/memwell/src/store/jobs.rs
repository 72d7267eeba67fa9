//! Durable jobs. Each covers a run of slots and holds no text.

use std::ops::Range;
use std::time::Duration;

use super::driver::{Param, Row, ToParam, params};
use super::{SpaceRow, Tx, now_micros};
use crate::types::{Slot, SpaceId};
use crate::{Error, JobStats, Result};

const SELECT: &str = "SELECT created_in, first_slot, last_slot, kind, policy, memories, bytes,
    urgency, attempts, retry_at, leased_until FROM memwell_jobs WHERE space = $1";
const THIS_JOB: &str = "space = $1 AND created_in = $2 AND first_slot = $3 AND kind = $4";
/// No lease is this long, so one that seems to be was written under another clock.
const IMPLAUSIBLE_MICROS: i64 = 60_000_000;

/// For `created_in`: the jobs of every change.
pub(crate) const ALL_JOBS: Range<i64> = 0..i64::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Task {
    Embed,
    /// Apart, so that what people wrote can go first.
    EmbedReplies,
    Extract,
    /// Apart, so that no outside text can steer what is drawn from the user's.
    ExtractExternal,
    /// The document that its one passage belongs to.
    Summarise,
    /// The summaries and profiles that have gone with one of their sources.
    Rebuild,
    /// Memories that have been extracted from without the space's reader. It waits for that.
    Reread,
}

const TASKS: [(Task, &str); 7] = [
    (Task::Embed, "embed"),
    (Task::EmbedReplies, "embed_replies"),
    (Task::Extract, "extract"),
    (Task::ExtractExternal, "extract_external"),
    (Task::Summarise, "summarise"),
    (Task::Rebuild, "rebuild"),
    (Task::Reread, "reread"),
];

impl Task {
    pub(crate) fn is_summary(self) -> bool {
        matches!(self, Self::Summarise | Self::Rebuild)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Job {
    /// The change that queued it.
    pub(crate) created_in: i64,
    first_slot: Slot,
    last_slot: Slot,
    pub(crate) task: Task,
    /// The policy that it waits for. Only embedding needs none.
    pub(crate) policy: Option<String>,
    pub(crate) memories: u32,
    pub(crate) bytes: i64,
    urgency: i64,
    pub(crate) attempts: u32,
    retry_at: i64,
    leased_until: i64,
}

impl Job {
    pub(crate) fn new(task: Task, policy: Option<&str>, slot: Slot, bytes: usize) -> Self {
        Self {
            created_in: 0,
            first_slot: slot,
            last_slot: slot,
            task,
            policy: policy.map(String::from),
            memories: 1,
            bytes: bytes as i64,
            urgency: 0,
            attempts: 0,
            retry_at: 0,
            leased_until: 0,
        }
    }

    /// Takes on a job for later slots.
    pub(crate) fn absorb(&mut self, next: &Self) {
        self.last_slot = next.last_slot;
        self.memories += next.memories;
        self.bytes += next.bytes;
        self.urgency = self.urgency.max(next.urgency);
    }

    pub(crate) fn slots(&self) -> Range<Slot> {
        self.first_slot..self.last_slot.saturating_add(1)
    }

    pub(crate) fn with_urgency(self, urgency: i64) -> Self {
        Self { urgency, ..self }
    }

    pub(crate) fn is_due(&self) -> bool {
        self.retry_at <= now_micros()
    }

    pub(crate) fn is_leased(&self) -> bool {
        (1..=IMPLAUSIBLE_MICROS).contains(&self.leased_until.saturating_sub(now_micros()))
    }

    fn key<'a>(&'a self, space: &'a SpaceId) -> [Param<'a>; 4] {
        params![space, self.created_in, self.first_slot, TASKS[self.task as usize].1]
    }
}

impl Tx<'_> {
    /// Queues them as a part of the space's next change.
    pub(crate) fn queue_jobs(&mut self, space: &SpaceRow, jobs: &[Job]) -> Result<()> {
        self.queue_jobs_in(space.id, space.next_change(), jobs)
    }

    pub(crate) fn queue_jobs_in(
        &mut self,
        space: SpaceId,
        change: i64,
        jobs: &[Job],
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_jobs
            (space, created_in, first_slot, last_slot, kind, policy, memories, bytes, urgency)
            VALUES (…) ON CONFLICT DO NOTHING";
        self.has_queued_jobs |= !jobs.is_empty();
        let mut rows = Vec::new();
        for Job { first_slot, last_slot, task, policy, memories, bytes, urgency, .. } in jobs {
            let task = TASKS[*task as usize].1;
            rows.push(params![
                space, change, first_slot, last_slot, task, policy, memories, bytes, urgency
            ]);
        }
        self.insert(SQL, &rows)
    }

    /// The most urgent embedding job that no one holds and that is due, among those of `created_in`.
    pub(crate) fn next_embedding_job(
        &mut self,
        space: SpaceId,
        created_in: Range<i64>,
        heed_backoff: bool,
    ) -> Result<Option<Job>> {
        let sql = format!(
            "{SELECT} AND policy IS NULL AND created_in >= $2 AND created_in < $3
             AND (leased_until <= $4 OR leased_until > $5) AND retry_at <= $6
             ORDER BY urgency DESC, created_in DESC, first_slot DESC LIMIT 1"
        );
        let now = now_micros();
        let implausible = now + IMPLAUSIBLE_MICROS;
        let due = if heed_backoff { now } else { i64::MAX };
        let values = params![space, created_in.start, created_in.end, now, implausible, due];
        self.first(&sql, &values, read)
    }

    pub(crate) fn embedding_jobs(&mut self, space: SpaceId) -> Result<Vec<Job>> {
        self.all(&format!("{SELECT} AND policy IS NULL"), &params![space], read)
    }

    /// From `first` on, ascending. A change that drew facts comes with one that stored their sources.
    pub(crate) fn changes_with_embedding_jobs(
        &mut self,
        space: SpaceId,
        first: i64,
    ) -> Result<Vec<(i64, Option<i64>)>> {
        const SQL: &str = "SELECT j.created_in,
                (SELECT (SELECT m.created_in FROM memwell_memories m
                         WHERE m.space = $1 AND m.slot = a.source_slot)
                 FROM memwell_assertions a WHERE a.space = $1 AND a.created_in = j.created_in LIMIT 1)
            FROM (SELECT DISTINCT created_in FROM memwell_jobs
                  WHERE space = $1 AND policy IS NULL AND created_in >= $2) AS j
            ORDER BY j.created_in";
        self.all(SQL, &params![space, first], Row::pair)
    }

    /// Oldest first, so that facts are reconciled in the order in which they were told.
    pub(crate) fn policy_jobs(&mut self, space: SpaceId) -> Result<Vec<Job>> {
        let mut jobs =
            self.all(&format!("{SELECT} AND policy IS NOT NULL"), &params![space], read)?;
        jobs.sort_by_key(|job| (job.created_in, job.task.is_summary(), job.first_slot));
        Ok(jobs)
    }

    /// The job as it is now, unless it is finished.
    pub(crate) fn job(&mut self, space: SpaceId, job: &Job) -> Result<Option<Job>> {
        self.first(&format!("{SELECT} AND {THIS_JOB}"), &job.key(&space), read)
    }

    pub(crate) fn lease_job(&mut self, space: SpaceId, job: &Job, lease: Duration) -> Result<()> {
        let sql = format!("UPDATE memwell_jobs SET leased_until = $5 WHERE {THIS_JOB}");
        self.execute(&sql, &[&job.key(&space)[..], &params![after(lease)]].concat()).map(drop)
    }

    pub(crate) fn fail_job(
        &mut self,
        space: SpaceId,
        job: &Job,
        error: &str,
        backoff: Duration,
    ) -> Result<()> {
        let sql = format!(
            "UPDATE memwell_jobs SET attempts = attempts + 1, leased_until = 0, retry_at = $5,
             error = $6 WHERE {THIS_JOB}"
        );
        let retry_at = after(backoff);
        let error = error.replace('\0', "");
        self.execute(&sql, &[&job.key(&space)[..], &params![retry_at, error]].concat()).map(drop)
    }

    /// Says whether it was still there.
    pub(crate) fn finish_job(&mut self, space: SpaceId, job: &Job) -> Result<bool> {
        let sql = format!("DELETE FROM memwell_jobs WHERE {THIS_JOB}");
        Ok(self.execute(&sql, &job.key(&space))? > 0)
    }

    pub(crate) fn delete_embedding_jobs(&mut self, space: SpaceId) -> Result<()> {
        let sql = "DELETE FROM memwell_jobs WHERE space = $1 AND policy IS NULL";
        self.execute(sql, &params![space]).map(drop)
    }

    pub(crate) fn delete_rereading_jobs(&mut self, space: SpaceId) -> Result<()> {
        let sql = "DELETE FROM memwell_jobs WHERE space = $1 AND kind = 'reread'";
        self.execute(sql, &params![space]).map(drop)
    }

    /// Gives a policy the jobs that wait for others.
    pub(crate) fn hand_over_jobs(&mut self, space: SpaceId, policy: &str) -> Result<()> {
        const SQL: &str = "UPDATE memwell_jobs SET policy = $2, attempts = 0, retry_at = 0,
            error = NULL WHERE space = $1 AND policy <> $2";
        self.execute(SQL, &params![space, policy]).map(drop)
    }

    /// How many memories the embedding jobs of `created_in` cover.
    pub(crate) fn backlog(&mut self, space: SpaceId, created_in: Range<i64>) -> Result<u64> {
        const SQL: &str = "SELECT CAST(COALESCE(SUM(memories), 0) AS BIGINT) FROM memwell_jobs
            WHERE space = $1 AND policy IS NULL AND created_in >= $2 AND created_in < $3";
        self.value(SQL, &params![space, created_in.start, created_in.end])
    }

    pub(crate) fn last_embedding_error(&mut self, space: SpaceId) -> Result<Option<String>> {
        self.last_error(space, "policy IS NULL")
    }

    pub(crate) fn job_stats(&mut self, space: SpaceId) -> Result<JobStats> {
        const COUNTS: &str = "SELECT COUNT(*), COUNT(error) FROM memwell_jobs WHERE space = $1";
        const POLICIES: &str = "SELECT policy, COUNT(*) FROM memwell_jobs
            WHERE space = $1 AND policy IS NOT NULL GROUP BY policy";
        let (pending, failed) = self.first(COUNTS, &params![space], Row::pair)?.unwrap_or_default();
        let by_policy = self.all(POLICIES, &params![space], Row::pair)?.into_iter().collect();
        let last_error = self.last_error(space, "1 = 1")?;
        Ok(JobStats { pending, failed, last_error, by_policy })
    }

    /// How many there are in all spaces, and how many of those have failed.
    pub(crate) fn count_all_jobs(&mut self) -> Result<(u64, u64)> {
        const SQL: &str = "SELECT COUNT(*), COUNT(error) FROM memwell_jobs";
        Ok(self.first(SQL, &[], Row::pair)?.unwrap_or_default())
    }

    fn last_error(&mut self, space: SpaceId, condition: &str) -> Result<Option<String>> {
        let sql = format!(
            "SELECT error FROM memwell_jobs WHERE space = $1 AND error IS NOT NULL AND {condition}
             ORDER BY retry_at DESC LIMIT 1"
        );
        self.first(&sql, &params![space], Row::take)
    }
}

fn after(delay: Duration) -> i64 {
    now_micros() + delay.as_micros() as i64
}

fn read(row: &mut Row) -> Result<Job> {
    let task = |code: String| TASKS.iter().find(|(_, known)| *known == code).map(|(task, _)| *task);
    Ok(Job {
        created_in: row.take()?,
        first_slot: row.take()?,
        last_slot: row.take()?,
        task: task(row.take()?).ok_or_else(|| Error::damaged("a job is unreadable"))?,
        policy: row.take()?,
        memories: row.take()?,
        bytes: row.take()?,
        urgency: row.take()?,
        attempts: row.take()?,
        retry_at: row.take()?,
        leased_until: row.take()?,
    })
}
