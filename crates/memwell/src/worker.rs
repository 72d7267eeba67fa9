//! The background of a long-running process: it works off jobs, and lets spaces dream.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::engine::Engine;
use crate::model::SpaceId;
use crate::store::SpaceRow;
use crate::write::{self, Scope};
use crate::{DreamRequest, ErrorKind, Event, Result, SpaceName, Worked, dream};

const POLL: Duration = Duration::from_millis(500);
/// Between looks at a space where nothing has changed, but a job or a dream is waiting.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// Between looks at a space where nothing is waiting, and after a failure.
const REST: Duration = Duration::from_secs(60);

/// A thread that works off jobs and dreams, as [`crate::Options::dreaming`] says. Dropping it
/// stops the thread, once the job in hand is done. It tells the observer what it does.
#[must_use = "the worker stops when this is dropped"]
pub struct Worker {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Worker {
    pub(crate) fn start(engine: Engine, only: Option<SpaceName>) -> Self {
        let (running, stopped) = mpsc::channel();
        Self {
            running: Some((running, std::thread::spawn(move || watch(&engine, only, &stopped)))),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.running.take() {
            drop(running);
            // A policy's panic has been printed where it happened.
            _ = thread.join();
        }
    }
}

fn watch(engine: &Engine, only: Option<SpaceName>, stopped: &Receiver<()>) {
    let is_stopped = |wait| stopped.recv_timeout(wait) != Err(RecvTimeoutError::Timeout);
    // For each space, the change that was seen, and when to look again even without another.
    let mut seen = HashMap::<SpaceId, (i64, Instant)>::new();
    let mut pause = Duration::ZERO;
    while !is_stopped(pause) {
        pause = POLL;
        let spaces = engine.store.read(|tx| match &only {
            Some(name) => tx.space_named(name).map(Vec::from_iter),
            None => tx.spaces(),
        });
        let spaces = spaces.unwrap_or_else(|error| {
            engine.tell(Event::WorkerFailed { space: None, error });
            pause = 10 * POLL;
            Vec::new()
        });
        for space in spaces.into_iter().take_while(|_| !is_stopped(Duration::ZERO)) {
            let is_resting = |&(change, until): &(i64, Instant)| {
                change >= space.last_change && Instant::now() < until
            };
            if seen.get(&space.id).is_some_and(is_resting) {
                continue;
            }
            let rest = tend(engine, &space).unwrap_or_else(|error| {
                engine.tell(Event::WorkerFailed { space: Some(space.name), error });
                REST
            });
            seen.insert(space.id, (space.last_change, Instant::now() + rest));
            pause = pause.min(rest);
        }
        if engine.uses.are_due() {
            engine.write_uses();
        }
    }
}

/// Does a little of a space's work, so that each gets its turn. Returns how long it can wait.
fn tend(engine: &Engine, space: &SpaceRow) -> Result<Duration> {
    // Another process may have erased something that this one's index holds.
    engine.indexes.follow(&engine.store, space)?;
    if write::work(engine, &space.name, Scope::Spare)? != Worked::default() {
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
        match dream::dream(engine, &space.name, &DreamRequest::default()) {
            Ok(dream) => {
                engine.tell(Event::Dreamt { space: space.name.clone(), dream: dream.into() })
            }
            // Another worker was first.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            Err(error) => return Err(error),
        }
    }
    let has_jobs = engine.store.read(|tx| tx.job_stats(space.id))?.pending > 0;
    Ok(if has_jobs || is_due.is_some() { LOOK_AGAIN } else { REST })
}
