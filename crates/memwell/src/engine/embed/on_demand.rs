//! Something that takes seconds to get, and that a recall can do without.

use std::sync::{Arc, Mutex, TryLockError};
use std::time::{Duration, Instant};

use crate::panics::Unpoisoned;
use crate::{Error, ErrorKind, Result};

/// So that a batch of queries doesn't wait for an unreachable server once for each.
const RETRY_AFTER: Duration = Duration::from_secs(60);

type Attempt<T> = Option<(Instant, Result<Arc<T>>)>;

pub(super) struct OnDemand<T: ?Sized>(Arc<Mutex<Attempt<T>>>);

impl<T: ?Sized> Default for OnDemand<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: ?Sized> Clone for OnDemand<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized + Send + Sync + 'static> OnDemand<T> {
    /// Waits for whoever is making it.
    pub(super) fn get(&self, make: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        let mut attempt = self.0.lock().unpoisoned();
        attempt.take_if(|(when, result)| result.is_err() && when.elapsed() > RETRY_AFTER);
        let attempt_now = || {
            let result = make();
            (Instant::now(), result)
        };
        attempt.get_or_insert_with(attempt_now).1.clone()
    }

    pub(super) fn is_ready(&self) -> bool {
        matches!(self.0.try_lock().as_deref(), Ok(Some((_, Ok(_)))))
    }

    /// Has a thread make it, and fails until that is done.
    pub(super) fn get_later(
        &self,
        what: &str,
        make: impl FnOnce() -> Result<Arc<T>> + Send + 'static,
    ) -> Result<Arc<T>> {
        let not_yet = || {
            Error::new(ErrorKind::Model, format!("{what} isn't ready yet"))
                .with_hint("it is on its way")
        };
        let last = match self.0.try_lock() {
            Ok(attempt) => attempt.clone(),
            Err(TryLockError::Poisoned(attempt)) => attempt.into_inner().clone(),
            Err(TryLockError::WouldBlock) => return Err(not_yet()),
        };
        if last.as_ref().is_none_or(|(when, it)| it.is_err() && when.elapsed() > RETRY_AFTER) {
            let cell = self.clone();
            // The cell keeps a failure, and the next call tells of it.
            std::thread::spawn(move || cell.get(make).is_ok());
        }
        last.map_or_else(|| Err(not_yet()), |(_, result)| result)
    }
}
