//! Threads for inference.
//!
//! The matrix library splits each product over the rayon pool that it is called from. Whole
//! passes parallelise better, and a query must not queue behind a batch, so each task runs on a
//! lane: a pool of one thread, kept for reuse.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

#[derive(Default)]
pub(crate) struct Lanes {
    idle: Mutex<Vec<ThreadPool>>,
    is_yielding: bool,
}

impl Lanes {
    /// Their threads have a lower priority.
    pub(crate) fn yielding() -> Self {
        Self { is_yielding: true, ..Self::default() }
    }

    /// Applies `task` to every item, on as many cores as there are items, keeping their order.
    pub(crate) fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        task: impl Fn(&T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let lanes = self.take(items.len())?;
        let next = AtomicUsize::new(0);
        let done = Mutex::new(Vec::with_capacity(items.len()));
        let work = || {
            loop {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(position) else { break };
                let result = task(item);
                done.lock().unwrap_or_else(PoisonError::into_inner).push((position, result));
            }
        };
        run_on_each(&lanes, &work);
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(lanes);

        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_by_key(|(position, _)| *position);
        done.into_iter().map(|(_, result)| result).collect()
    }

    fn take(&self, tasks: usize) -> Result<Vec<ThreadPool>, Error> {
        let count = match tasks {
            0 | 1 => tasks,
            _ => tasks.min(cores()),
        };
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let start = || {
            let mut builder = ThreadPoolBuilder::new().num_threads(1);
            if self.is_yielding {
                builder = builder.start_handler(|_| lower_priority());
            }
            builder.thread_name(|_| "memwell-encoder".into()).build().map_err(Error::inference)
        };
        (0..count).map(|_| idle.pop().map_or_else(start, Ok)).collect()
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Elsewhere, the call would slow the whole process.
fn lower_priority() {
    // Where a sandbox refuses, the thread keeps its share.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

fn run_on_each(lanes: &[ThreadPool], work: &(impl Fn() + Sync)) {
    if let Some((first, others)) = lanes.split_first() {
        first.in_place_scope(|scope| {
            scope.spawn(|_| work());
            run_on_each(others, work);
        });
    }
}
