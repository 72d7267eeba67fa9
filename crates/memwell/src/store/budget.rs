//! What one request may still ask of the database.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::driver::Cell;
use crate::text::JsonSize;
use crate::{Error, Result};

/// It binds a request only until its first commit. What follows one, such as wiping erased text
/// from the files, must not be cut short.
pub(crate) struct RequestBudget {
    is_cancelled: Arc<AtomicBool>,
    /// The most that one query of a read may load.
    read_bytes: usize,
    has_committed: AtomicBool,
}

impl RequestBudget {
    pub(crate) fn new(is_cancelled: Arc<AtomicBool>, read_bytes: usize) -> Self {
        Self { is_cancelled, read_bytes, has_committed: AtomicBool::new(false) }
    }

    pub(super) fn note_commit(&self) {
        self.has_committed.store(true, Ordering::Relaxed);
    }

    pub(super) fn binds(&self) -> bool {
        !self.has_committed.load(Ordering::Relaxed)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) && self.binds()
    }

    pub(super) fn expect_not_cancelled(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::storage("the request was cancelled, and has changed nothing")
                .with_hint("send it again"));
        }
        Ok(())
    }

    pub(super) fn expect_room_for(&self, loaded_bytes: usize) -> Result<()> {
        if loaded_bytes > self.read_bytes {
            let limit = self.read_bytes;
            let cause = format!("the request reads over {limit} bytes at once");
            return Err(Error::over_limit(cause, "ask for less", "read_bytes", limit));
        }
        Ok(())
    }
}

/// About what a cell takes in memory on its way into a reply.
pub(super) fn loaded_bytes(cell: &Cell) -> usize {
    let content = match cell {
        Cell::Text(text) if text.starts_with(['{', '[']) => {
            JsonSize::of(text.as_bytes()).parsed_bytes() + escape_bytes(text)
        }
        Cell::Text(text) => text.len() + escape_bytes(text),
        Cell::Bytes(bytes) => bytes.len(),
        _ => 0,
    };
    size_of::<Cell>() + content
}

/// JSON spells a control character with up to six bytes.
fn escape_bytes(text: &str) -> usize {
    5 * text.bytes().filter(|&byte| byte < b' ').count()
}
