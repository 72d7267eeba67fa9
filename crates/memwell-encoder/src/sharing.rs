//! Short texts from many threads share passes, which spend less time on fetching the weights.
//!
//! Nothing waits while a core is free. What comes meanwhile forms the next pass.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Error;

const MOST_IN_A_PASS: usize = 16;

pub(crate) struct Sharing<T, R> {
    state: Mutex<State<T, R>>,
}

struct State<T, R> {
    free_cores: usize,
    waiting: VecDeque<(T, Sender<Turn<T, R>>)>,
}

enum Turn<T, R> {
    /// Run these items. The first is the receiver's own, and the others are those of the senders.
    Lead(Vec<T>, Vec<Sender<Turn<T, R>>>),
    Done(R),
}

/// Goes to those who wait when it is dropped, so that a failure strands nobody.
struct Core<'a, T, R>(&'a Sharing<T, R>);

impl<T, R> Sharing<T, R> {
    pub(crate) fn new(cores: usize) -> Self {
        Self { state: Mutex::new(State { free_cores: cores, waiting: VecDeque::new() }) }
    }

    /// `pass` gives a result for each of its items, in order.
    pub(crate) fn run(
        &self,
        item: T,
        pass: impl FnOnce(&[T]) -> Result<Vec<R>, Error>,
    ) -> Result<R, Error> {
        let failed = || Error::inference("the pass that this text shared has failed");
        let mut state = self.lock();
        let (items, others) = if state.free_cores > 0 {
            state.free_cores -= 1;
            drop(state);
            (vec![item], Vec::new())
        } else {
            let (sender, turn) = mpsc::channel();
            state.waiting.push_back((item, sender));
            drop(state);
            match turn.recv().map_err(|_| failed())? {
                Turn::Done(result) => return Ok(result),
                Turn::Lead(items, others) => (items, others),
            }
        };
        let core = Core(self);
        let mut results = pass(&items)?.into_iter();
        let own = results.next().ok_or_else(failed);
        for (other, result) in others.iter().zip(results) {
            // Each waits until it gets this.
            _ = other.send(Turn::Done(result));
        }
        drop(core);
        own
    }

    fn lock(&self) -> MutexGuard<'_, State<T, R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T, R> Drop for Core<'_, T, R> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        let count = state.waiting.len().min(MOST_IN_A_PASS);
        if count == 0 {
            state.free_cores += 1;
            return;
        }
        let (items, mut senders): (_, Vec<_>) = state.waiting.drain(..count).unzip();
        _ = senders.remove(0).send(Turn::Lead(items, senders));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_who_wait_share_a_pass_even_after_one_has_failed() {
        let sharing = &Sharing::new(1);
        let sizes = &Mutex::new(Vec::new());
        let double = |items: &[u32]| {
            sizes.lock().unwrap().push(items.len());
            Ok(items.iter().map(|item| 2 * item).collect())
        };
        std::thread::scope(|scope| {
            let mut others = Vec::new();
            let first = sharing.run(0, |_| {
                others.extend((1..=20).map(|n| scope.spawn(move || sharing.run(n, double))));
                while sharing.lock().waiting.len() < 20 {
                    std::thread::yield_now();
                }
                Err(Error::inference("planted"))
            });
            assert!(first.is_err());
            let results = others.into_iter().map(|other| other.join().unwrap().unwrap());
            assert!(results.eq((1..=20).map(|n| 2 * n)));
        });
        assert_eq!(*sizes.lock().unwrap(), [16, 4]);
        assert_eq!(sharing.lock().free_cores, 1);
    }
}
