//! Durable jobs. Each covers a run of slots and holds no text.

use std::ops::Range;
use std::time::Duration;

use super::driver::{Param, Row, ToParam, params};
use super::{SpaceRow, Tx, now_micros};
use crate::model::{Slot, SpaceId};
use crate::{JobStats, Result};

const SELECT: &str = "SELECT created_in, first_slot, last_slot, memories, attempts
    FROM memwell_jobs WHERE space = $1 AND kind = 'embed'";
const THIS_JOB: &str = "space = $1 AND created_in = $2 AND first_slot = $3 AND kind = 'embed'";

/// For `created_in`: the jobs of every change.
pub(crate) const ALL_JOBS: Range<i64> = 0..i64::MAX;

#[derive(Debug, Clone)]
pub(crate) struct Job {
    /// The change that queued it.
    created_in: i64,
    first_slot: Slot,
    last_slot: Slot,
    pub(crate) memories: u32,
    pub(crate) attempts: u32,
}

impl Job {
    pub(crate) fn slots(&self) -> Range<Slot> {
        self.first_slot..self.last_slot.saturating_add(1)
    }
}

impl Tx<'_> {
    /// Queues a job for each group of ascending slots, as a part of the space's next change.
    pub(crate) fn queue_jobs(&mut self, space: &SpaceRow, groups: &[Vec<Slot>]) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_jobs
            (space, created_in, first_slot, last_slot, kind, memories) VALUES (…)";
        let mut rows = Vec::new();
        for group in groups {
            let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
            let (change, count) = (space.last_change + 1, group.len() as i64);
            rows.push([
                space.id.to_param(),
                Param::Integer(change),
                first.to_param(),
                last.to_param(),
                "embed".to_param(),
                Param::Integer(count),
            ]);
        }
        self.insert(SQL, &rows)
    }

    /// The newest job that no one holds and that is due, among those of `created_in`.
    pub(crate) fn next_job(
        &mut self,
        space: SpaceId,
        created_in: Range<i64>,
        heed_backoff: bool,
    ) -> Result<Option<Job>> {
        // No lease is this long, so one that seems to be was written under another clock.
        const IMPLAUSIBLE_MICROS: i64 = 60_000_000;
        let sql = format!(
            "{SELECT} AND created_in >= $2 AND created_in < $3
             AND (leased_until <= $4 OR leased_until > $5) AND retry_at <= $6
             ORDER BY created_in DESC, first_slot DESC LIMIT 1"
        );
        let now = now_micros();
        let (implausible, due) =
            (now + IMPLAUSIBLE_MICROS, if heed_backoff { now } else { i64::MAX });
        self.first(
            &sql,
            &params![space, created_in.start, created_in.end, now, implausible, due],
            read,
        )
    }

    pub(crate) fn jobs(&mut self, space: SpaceId, created_in: Range<i64>) -> Result<Vec<Job>> {
        let sql = format!("{SELECT} AND created_in >= $2 AND created_in < $3");
        self.all(&sql, &params![space, created_in.start, created_in.end], read)
    }

    pub(crate) fn lease_job(&mut self, space: SpaceId, job: &Job, lease: Duration) -> Result<()> {
        let sql = format!("UPDATE memwell_jobs SET leased_until = $4 WHERE {THIS_JOB}");
        let until = after(lease);
        self.execute(&sql, &params![space, job.created_in, job.first_slot, until]).map(drop)
    }

    pub(crate) fn fail_job(
        &mut self,
        space: SpaceId,
        job: &Job,
        error: &str,
        backoff: Duration,
    ) -> Result<()> {
        let sql = format!(
            "UPDATE memwell_jobs SET attempts = attempts + 1, leased_until = 0, retry_at = $4,
             error = $5 WHERE {THIS_JOB}"
        );
        let retry_at = after(backoff);
        self.execute(&sql, &params![space, job.created_in, job.first_slot, retry_at, error])
            .map(drop)
    }

    pub(crate) fn finish_job(&mut self, space: SpaceId, job: &Job) -> Result<()> {
        let sql = format!("DELETE FROM memwell_jobs WHERE {THIS_JOB}");
        self.execute(&sql, &params![space, job.created_in, job.first_slot]).map(drop)
    }

    pub(crate) fn delete_jobs(&mut self, space: SpaceId) -> Result<()> {
        let sql = "DELETE FROM memwell_jobs WHERE space = $1 AND kind = 'embed'";
        self.execute(sql, &params![space]).map(drop)
    }

    /// How many memories the jobs of `created_in` cover.
    pub(crate) fn backlog(&mut self, space: SpaceId, created_in: Range<i64>) -> Result<u64> {
        const SQL: &str = "SELECT CAST(COALESCE(SUM(memories), 0) AS BIGINT) FROM memwell_jobs
            WHERE space = $1 AND kind = 'embed' AND created_in >= $2 AND created_in < $3";
        self.value(SQL, &params![space, created_in.start, created_in.end])
    }

    pub(crate) fn job_stats(&mut self, space: SpaceId) -> Result<JobStats> {
        const COUNTS: &str = "SELECT COUNT(*), COUNT(error) FROM memwell_jobs WHERE space = $1";
        const ERROR: &str = "SELECT error FROM memwell_jobs WHERE space = $1 AND error IS NOT NULL
            ORDER BY retry_at DESC LIMIT 1";
        let counts = self.first(COUNTS, &params![space], |row| Ok((row.take()?, row.take()?)))?;
        let (pending, failed) = counts.unwrap_or_default();
        Ok(JobStats { pending, failed, last_error: self.first(ERROR, &params![space], Row::take)? })
    }
}

fn after(delay: Duration) -> i64 {
    now_micros() + delay.as_micros() as i64
}

fn read(row: &mut Row) -> Result<Job> {
    Ok(Job {
        created_in: row.take()?,
        first_slot: row.take()?,
        last_slot: row.take()?,
        memories: row.take()?,
        attempts: row.take()?,
    })
}
