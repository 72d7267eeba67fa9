//! The background of a long-running process: it works off jobs, and lets spaces dream.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{dream, jobs};
use crate::engine::{Engine, JobScope};
use crate::panics::catching_panics;
use crate::store::SpaceRow;
use crate::types::SpaceId;
use crate::{DreamRequest, ErrorKind, Event, Memwell, Result, Space, SpaceName, Worked};

const POLL: Duration = Duration::from_millis(500);
/// Between looks at a space where nothing has changed, but a job is waiting.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// Between looks at a space where nothing is waiting, and after a failure.
const REST: Duration = Duration::from_secs(60);

/// A thread that works off jobs and dreams, as [`crate::Options::dreaming`] says. Dropping it
/// stops the thread, once the job in hand is done. It tells the observer what it does.
#[must_use = "the worker stops when this is dropped"]
pub struct Worker {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Memwell {
    /// Starts working off jobs and dreaming in the background, for every space.
    pub fn start_worker(&self) -> Worker {
        Worker::start(self.engine.clone(), None)
    }
}

impl Space {
    /// Starts working off jobs and dreaming in the background, for this space alone.
    pub fn start_worker(&self) -> Worker {
        Worker::start(self.engine.clone(), Some(self.name.clone()))
    }
}

impl Worker {
    pub(crate) fn start(engine: Engine, only: Option<SpaceName>) -> Self {
        let (running, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || watch(&engine, only, &stopped));
        Self { running: Some((running, thread)) }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.running.take() {
            drop(running);
            // An observer's panic has been printed where it happened.
            _ = thread.join();
        }
    }
}

fn watch(engine: &Engine, only: Option<SpaceName>, stopped: &Receiver<()>) {
    let is_stopped = |wait| stopped.recv_timeout(wait) != Err(RecvTimeoutError::Timeout);
    // For each space, the epoch and change that were seen, and when to look again even without others.
    let mut seen = HashMap::<SpaceId, ((i64, i64), Instant)>::new();
    let mut pause = Duration::ZERO;
    while !is_stopped(pause) {
        pause = POLL;
        let spaces = poll(engine, only.as_ref()).unwrap_or_else(|error| {
            engine.notify(Event::WorkerFailed { space: None, error });
            pause = 10 * POLL;
            BTreeMap::new()
        });
        seen.retain(|id, _| spaces.contains_key(id));
        for (id, progress) in spaces {
            if seen.get(&id).is_some_and(|&(old, until)| old == progress && Instant::now() < until)
            {
                continue;
            }
            if is_stopped(Duration::ZERO) {
                return;
            }
            let mut name = None;
            let result = engine.store.read(|tx| tx.space(id)).and_then(|space| {
                name = space.as_ref().map(|space| space.name.clone());
                space.map_or(Ok(REST), |space| {
                    catching_panics(|| run_background_jobs(engine, &space))
                })
            });
            let rest = result.unwrap_or_else(|error| {
                // The database may be back in a moment.
                let rest = if error.kind() == ErrorKind::Storage { 10 * POLL } else { REST };
                engine.notify(Event::WorkerFailed { space: name, error });
                rest
            });
            seen.insert(id, (progress, Instant::now() + rest));
            pause = pause.min(rest);
        }
        if engine.uses.are_due() {
            engine.write_uses();
        }
    }
}

/// Each space's epoch and latest change.
fn poll(engine: &Engine, only: Option<&SpaceName>) -> Result<BTreeMap<SpaceId, (i64, i64)>> {
    engine.store.wipe()?;
    if let Some(name) = only {
        let progress = |space: SpaceRow| (space.id, (space.epoch, space.last_change));
        return Ok(engine.find_space(name)?.map(progress).into_iter().collect());
    }
    let spaces = BTreeMap::from_iter(engine.store.read(|tx| tx.progress())?);
    engine.cache.drop_unless(|space| spaces.contains_key(space));
    Ok(spaces)
}

/// Does a little of a space's work, so that each gets its turn. Returns how long it can wait.
fn run_background_jobs(engine: &Engine, space: &SpaceRow) -> Result<Duration> {
    // Another process may have erased something that this one's index holds.
    engine.cache.follow(&engine.store, space)?;
    if jobs::run_jobs(engine, &space.name, JobScope::Spare)? != Worked::default() {
        return Ok(Duration::ZERO);
    }
    if engine.options.responsive
        && space.token_center.is_some()
        && !engine.models.are_switched_off()
    {
        engine.models.load(&space.model)?;
    }
    let is_due = dream::is_due(engine, space)?;
    if is_due == Some(true) {
        let handle = Space { engine: engine.clone(), name: space.name.clone() };
        match handle.dream(&DreamRequest::default()) {
            Ok(dream) => {
                engine.notify(Event::Dreamt { space: space.name.clone(), dream: dream.into() })
            }
            // Another worker was first.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            Err(error) => return Err(error),
        }
    }
    let has_jobs = engine.store.read(|tx| tx.job_stats(space.id))?.pending > 0;
    // Thousands of spaces may be waiting to be idle for long enough to dream.
    let until_idle = Duration::from_secs(u64::from(engine.options.dreaming.idle_seconds) / 10);
    Ok(match (has_jobs, is_due) {
        (true, _) => LOOK_AGAIN,
        (false, Some(_)) => until_idle.clamp(LOOK_AGAIN, REST),
        (false, None) => REST,
    })
}
