//! Holding jobs while they run, so that no other worker takes them, and noting their failures.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::engine::Engine;
use crate::panics::catching_panics;
use crate::store::{Job, Tx};
use crate::types::SpaceId;
use crate::unit_of_work::UnitOfWork;
use crate::{Error, Event, Result};

/// Short, so that little time is lost with a worker. One that is alive keeps renewing it.
pub(super) const LEASE: Duration = Duration::from_secs(10);

/// Renews the jobs' leases for as long as `job` takes. Its error or panic is noted on them.
pub(super) fn holding<T>(
    engine: &Engine,
    space: SpaceId,
    jobs: &[Job],
    job: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (working, stopped) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        scope.spawn(move || {
            while stopped.recv_timeout(LEASE / 3) == Err(RecvTimeoutError::Timeout) {
                let renewed = engine.write(space, |work| {
                    jobs.iter().try_for_each(|job| work.tx.lease_job(space, job, LEASE))
                });
                if let Err(error) = renewed {
                    engine.notify(Event::WorkPostponed(error));
                }
            }
        });
        let _working = working;
        catching_panics(job)
    });
    result.map_err(|error| fail(engine, space, jobs, error))
}

/// Notes the error on the jobs, and hands it on.
fn fail(engine: &Engine, space: SpaceId, jobs: &[Job], error: Error) -> Error {
    let note = |work: &mut UnitOfWork| {
        let backoff = |job: &Job| Duration::from_secs(5 << job.attempts.min(9));
        jobs.iter()
            .try_for_each(|job| work.tx.fail_job(space, job, &error.to_string(), backoff(job)))
    };
    match engine.write(space, note) {
        Ok(()) => error,
        Err(storage) => storage.with_context(error),
    }
}

/// Returns those that aren't finished, once no other worker holds them.
pub(super) fn lease(engine: &Engine, space: SpaceId, jobs: &[Job]) -> Result<Vec<Job>> {
    let free = |tx: &mut Tx| -> Result<Option<Vec<Job>>> {
        let left = jobs.iter().filter_map(|job| tx.job(space, job).transpose());
        Ok(Some(left.collect::<Result<Vec<_>>>()?).filter(|left| !left.iter().any(Job::is_leased)))
    };
    loop {
        while engine.store.read(free)?.is_none() {
            std::thread::sleep(Duration::from_millis(100));
        }
        let leased = engine.write(space, |work| {
            let left = free(work.tx)?;
            left.iter().flatten().try_for_each(|job| work.tx.lease_job(space, job, LEASE))?;
            Ok(left)
        })?;
        if let Some(leased) = leased {
            return Ok(leased);
        }
    }
}
