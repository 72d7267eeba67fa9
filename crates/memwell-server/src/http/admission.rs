//! Bounds on what runs, what waits and how often each key calls. What is over them is refused at once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use memwell::{Key, Limits, Memwell};
use memwell_api::Problem;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Settings;
use crate::Result;

const LOOKUPS: usize = 4;
/// How many times the largest body the requests in hand may take in memory, raw and parsed.
const LARGEST_BODIES: usize = 8;
/// A larger body is parsed on a thread of its own, so that other requests pass meanwhile.
const SMALL_BODY_BYTES: usize = 64 << 10;
const PARSERS: usize = 2;

/// Some of the server's capacity and of the key's share in it, until it is dropped.
#[derive(Default)]
pub(crate) struct Permit(Vec<OwnedSemaphorePermit>);

impl Permit {
    pub(super) fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else {
            for (own, other) in self.0.iter_mut().zip(other.0) {
                own.merge(other);
            }
        }
    }
}

/// How much may be in hand at once.
#[derive(Clone, Copy)]
struct Sizes {
    places: usize,
    quick: usize,
    slow: usize,
    body_bytes: usize,
}

impl Sizes {
    /// One key leaves a quarter to the others, however much it asks for.
    fn for_one_key(self) -> Self {
        let share = |whole: usize| whole - whole.div_ceil(4);
        Self {
            places: share(self.places),
            quick: share(self.quick),
            slow: share(self.slow),
            body_bytes: share(self.body_bytes),
        }
    }
}

/// What is still free of some [`Sizes`].
struct Capacity {
    /// One permit for each request that is running or waiting.
    places: Arc<Semaphore>,
    quick: Arc<Semaphore>,
    /// Slow requests have permits of their own, so that imports and dreams leave room for recalls.
    slow: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
}

impl Capacity {
    fn new(sizes: Sizes) -> Arc<Self> {
        Arc::new(Self {
            places: semaphore(sizes.places),
            quick: semaphore(sizes.quick),
            slow: semaphore(sizes.slow),
            body_bytes: semaphore(sizes.body_bytes),
        })
    }
}

fn semaphore(count: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS)))
}

struct Allowance {
    share: Arc<Capacity>,
    /// How many requests the key had left at `counted_at`.
    requests: f64,
    counted_at: Instant,
}

pub(super) struct Admission {
    capacity: Arc<Capacity>,
    places: usize,
    sizes_for_a_key: Sizes,
    /// Permits for looking up a key or the store's health, which mustn't wait behind work.
    lookups: Arc<Semaphore>,
    parsers: Arc<Semaphore>,
    usual_rate: u32,
    /// Each key's allowance, by its id.
    allowances: Mutex<HashMap<String, Allowance>>,
}

impl Admission {
    pub(super) fn new(settings: &Settings, limits: &Limits) -> Self {
        let sizes = Sizes {
            places: settings.concurrency.saturating_add(settings.queue),
            quick: settings.concurrency,
            slow: settings.concurrency.div_ceil(2),
            body_bytes: limits.request_bytes.saturating_mul(LARGEST_BODIES),
        };
        let capacity = Capacity::new(sizes);
        Self {
            places: capacity.places.available_permits(),
            capacity,
            sizes_for_a_key: sizes.for_one_key(),
            lookups: semaphore(LOOKUPS),
            parsers: semaphore(PARSERS),
            usual_rate: settings.requests_per_second,
            allowances: Mutex::default(),
        }
    }

    /// A place for a request whose key isn't known yet.
    pub(super) fn enter(&self) -> Result<Permit> {
        take(&self.capacity.places, 1).map(|place| Permit(vec![place]))
    }

    pub(super) fn present(&self) -> usize {
        self.places - self.capacity.places.available_permits()
    }

    /// Counts the request against its key's rate and share. A key may use a second's worth at once.
    pub(super) fn admit(&self, mut place: Permit, key: Option<&Key>) -> Result<Ticket> {
        let mut capacities = vec![Arc::clone(&self.capacity)];
        if let Some(key) = key {
            let share = self.count(key)?;
            place.0.push(take(&share.places, 1)?);
            // First, so that a request that waits for its key's share holds nothing of the others'.
            capacities.insert(0, share);
        }
        Ok(Ticket { capacities, place, is_cancelled: Arc::default() })
    }

    fn count(&self, key: &Key) -> Result<Arc<Capacity>> {
        let rate = key.rate.unwrap_or(self.usual_rate);
        let most = f64::from(rate);
        let mut allowances = self.allowances.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let allowance = allowances.entry(key.id.clone()).or_insert_with(|| Allowance {
            share: Capacity::new(self.sizes_for_a_key),
            requests: most,
            counted_at: now,
        });
        if rate > 0 {
            let earned = (now - allowance.counted_at).as_secs_f64() * most;
            allowance.requests = most.min(allowance.requests + earned);
            allowance.counted_at = now;
            if allowance.requests < 1.0 {
                let detail = format!("this key is over its limit of {rate} requests a second");
                return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
                    .hint("slow down, or write in batches"));
            }
            allowance.requests -= 1.0;
        }
        Ok(Arc::clone(&allowance.share))
    }

    pub(super) async fn parse<T: Send + 'static>(
        &self,
        body: Vec<u8>,
        parse: impl FnOnce(Vec<u8>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if body.len() <= SMALL_BODY_BYTES {
            return parse(body);
        }
        let turn = Arc::clone(&self.parsers).acquire_owned().await.map_err(Problem::internal)?;
        blocking(turn, move || parse(body)).await
    }

    pub(super) async fn look_up<T: Send + 'static>(
        &self,
        limit: Duration,
        look: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let look_up = async {
            let turn =
                Arc::clone(&self.lookups).acquire_owned().await.map_err(Problem::internal)?;
            blocking(turn, look).await
        };
        tokio::time::timeout(limit, look_up).await.unwrap_or_else(|_| {
            Err(Problem::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "storage",
                "the database doesn't answer",
            ))
        })
    }
}

/// An admitted request. Dropping it, as a timeout or a caller's leaving does, cancels its work.
pub(super) struct Ticket {
    /// Its key's share, if it has a key, and the server's capacity.
    capacities: Vec<Arc<Capacity>>,
    place: Permit,
    is_cancelled: Arc<AtomicBool>,
}

impl Ticket {
    /// The store, with work that ends when this request does.
    pub(super) fn bind(&self, store: &Memwell) -> Memwell {
        store.for_request(Arc::clone(&self.is_cancelled))
    }

    pub(super) fn room_for(&self, bytes: usize) -> Result<Permit> {
        let bytes = u32::try_from(bytes).map_err(|_| overloaded())?;
        let permits = self.capacities.iter().map(|capacity| take(&capacity.body_bytes, bytes));
        permits.collect::<Result<_>>().map(Permit)
    }

    /// A request that has waited this long is shed, with nothing done.
    pub(super) async fn turn(&self, is_slow: bool, patience: Duration) -> Result<Permit> {
        let turn = async {
            let mut permits = Vec::new();
            for capacity in &self.capacities {
                let turns = if is_slow { &capacity.slow } else { &capacity.quick };
                permits.push(Arc::clone(turns).acquire_owned().await.ok()?);
            }
            Some(Permit(permits))
        };
        tokio::time::timeout(patience, turn).await.ok().flatten().ok_or_else(overloaded)
    }

    /// Gives up its place for a while. It fails if there is none afterwards.
    pub(super) async fn step_out(&mut self, pause: Duration) -> Result<()> {
        self.place = Permit::default();
        tokio::time::sleep(pause).await;
        let places = self.capacities.iter().map(|capacity| take(&capacity.places, 1));
        self.place = Permit(places.collect::<Result<_>>()?);
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

fn take(free: &Arc<Semaphore>, count: u32) -> Result<OwnedSemaphorePermit> {
    Arc::clone(free).try_acquire_many_owned(count).map_err(|_| overloaded())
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
