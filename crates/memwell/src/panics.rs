//! Keeping one thread's panic from spreading.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LockResult, PoisonError};

use crate::{Error, Result};

/// For locks whose contents are whole between any two statements, so that one thread's panic
/// needn't spread to the others.
pub(crate) trait Unpoisoned<T> {
    fn unpoisoned(self) -> T;
}

impl<T> Unpoisoned<T> for LockResult<T> {
    fn unpoisoned(self) -> T {
        self.unwrap_or_else(PoisonError::into_inner)
    }
}

/// Turns a panic into an error. An open transaction is rolled back on the way.
pub(crate) fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // The error is stored with the job, and a panic's own message may quote a memory.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::policy("the policy or the model panicked")
            .with_hint("standard error has the panic's message; the work will be tried again"))
    })
}
