//! Bounds on what runs, what waits and how often each key calls. What is over them is refused at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use memwell::{Key, Limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Settings;
use crate::api::{Problem, Result};

const GLANCES: usize = 4;
/// How many of the largest requests fit in memory at once.
const LARGEST_BODIES: usize = 8;

pub(super) type Permit = OwnedSemaphorePermit;

pub(super) struct Admission {
    /// For all that are running or waiting.
    places: Arc<Semaphore>,
    capacity: usize,
    quick: Arc<Semaphore>,
    /// Apart, so that imports and dreams leave room for recalls.
    slow: Arc<Semaphore>,
    /// For looking up a key or the store's health, which mustn't wait behind work.
    glances: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    usual_rate: u32,
    /// For each key, how many requests it has left, and when that was so.
    allowances: Mutex<HashMap<String, (f64, Instant)>>,
}

impl Admission {
    pub(super) fn new(settings: &Settings, limits: &Limits) -> Self {
        let semaphore =
            |count: usize| Arc::new(Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS)));
        let places = semaphore(settings.concurrency.saturating_add(settings.queue));
        Self {
            capacity: places.available_permits(),
            places,
            quick: semaphore(settings.concurrency),
            slow: semaphore(settings.concurrency.div_ceil(2)),
            glances: semaphore(GLANCES),
            body_bytes: semaphore(limits.request_bytes.saturating_mul(LARGEST_BODIES)),
            usual_rate: settings.requests_per_second,
            allowances: Mutex::default(),
        }
    }

    pub(super) fn enter(&self) -> Result<Permit> {
        Arc::clone(&self.places).try_acquire_owned().map_err(|_| overloaded())
    }

    pub(super) fn present(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    pub(super) fn room_for(&self, bytes: usize) -> Result<Permit> {
        let bytes = u32::try_from(bytes).map_err(|_| overloaded())?;
        Arc::clone(&self.body_bytes).try_acquire_many_owned(bytes).map_err(|_| overloaded())
    }

    /// A key may use a second's worth at once.
    pub(super) fn count(&self, key: Option<&Key>) -> Result<()> {
        let rate = key.and_then(|key| key.rate).unwrap_or(self.usual_rate);
        let Some(key) = key.filter(|_| rate > 0) else { return Ok(()) };
        let (most, now) = (f64::from(rate), Instant::now());
        let mut allowances = self.allowances.lock().unwrap_or_else(PoisonError::into_inner);
        let (left, since) = allowances.entry(key.id.clone()).or_insert((most, now));
        (*left, *since) = (most.min(*left + (now - *since).as_secs_f64() * most), now);
        if *left < 1.0 {
            let detail = format!("this key is over its limit of {rate} requests a second");
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
                .hint("slow down, or write in batches"));
        }
        *left -= 1.0;
        Ok(())
    }

    /// A request that has waited this long is shed, with nothing done.
    pub(super) async fn turn(&self, is_slow: bool, patience: Duration) -> Result<Permit> {
        let turn = Arc::clone(if is_slow { &self.slow } else { &self.quick }).acquire_owned();
        tokio::time::timeout(patience, turn).await.ok().and_then(Result::ok).ok_or_else(overloaded)
    }

    pub(super) async fn glance<T: Send + 'static>(
        &self,
        limit: Duration,
        look: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let glance = async {
            let turn =
                Arc::clone(&self.glances).acquire_owned().await.map_err(Problem::internal)?;
            blocking(turn, look).await
        };
        tokio::time::timeout(limit, glance).await.unwrap_or_else(|_| {
            Err(Problem::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "storage",
                "the database doesn't answer",
            ))
        })
    }
}

/// The work keeps `held` until it ends, even if its caller has given up.
pub(super) async fn blocking<T: Send + 'static>(
    held: impl Send + 'static,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(move || (work(), drop(held)).0).await;
    // A panic's own message may quote a memory.
    done.map_err(|_| Problem::internal("the work ended unexpectedly"))?
}

pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        let detail = format!("the request has taken over {} seconds", limit.as_secs());
        Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "timeout", detail)
            .hint("a write may still take effect; one with a `ref` or a version is safe to repeat"))
    })
}

fn overloaded() -> Problem {
    Problem::new(
        StatusCode::TOO_MANY_REQUESTS,
        "overloaded",
        "the server is overloaded, and did nothing",
    )
    .hint("try again in a moment")
}
