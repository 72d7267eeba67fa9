use std::sync::{LockResult, PoisonError};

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
