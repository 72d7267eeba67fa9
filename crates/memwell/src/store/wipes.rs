//! Wiping erased text from SQLite's files.
//!
//! A deleted row stays in the write-ahead log, and in the main file too for as long as some reader
//! has an older snapshot. So a transaction that erases also records that a wipe is due, and the
//! record stays until some process has emptied the log.

use std::time::{Duration, Instant};

use super::driver::{Access, Row, ToParam, params};
use super::{Store, Tx};
use crate::Result;
use crate::types::random_bytes;

/// How long a caller who has asked for an erasure waits for readers to finish.
const PATIENCE: Duration = Duration::from_secs(2);
/// Other writers have their turn between two attempts.
const PAUSE: Duration = Duration::from_millis(100);

impl Store {
    /// Makes one attempt at the wipes that are due. Returns whether none is left.
    pub(crate) fn wipe(&self) -> Result<bool> {
        if self.keeps_dead_rows() {
            return Ok(true);
        }
        let due: Vec<i64> =
            self.read(|tx| tx.all("SELECT id FROM memwell_wipes", &[], Row::take))?;
        if due.is_empty() {
            return Ok(true);
        }
        if !self.empty_log()? {
            return Ok(false);
        }
        // A key that may only read can still finish a wipe.
        Self { key: None, ..self.clone() }.transact(Access::Write, |tx| {
            tx.for_keys("DELETE FROM memwell_wipes WHERE id IN (…)", &[], &due, |_| Ok(()))
        })?;
        Ok(true)
    }

    /// As `wipe`, but gives other readers a moment to finish.
    pub(crate) fn wipe_after_waiting(&self) -> Result<bool> {
        let deadline = Instant::now() + PATIENCE;
        while !self.wipe()? {
            if Instant::now() > deadline {
                return Ok(false);
            }
            std::thread::sleep(PAUSE);
        }
        Ok(true)
    }

    /// Moves all that is committed into the main file. Returns false if a reader is in the way.
    pub(crate) fn empty_log(&self) -> Result<bool> {
        let _turn = self.pool.turn_to_write();
        let (loan, mut driver) = self.pool.lend(|_| Ok(()))?;
        let is_empty = driver.empty_log()?;
        loan.give_back(driver);
        Ok(is_empty)
    }
}

impl Tx<'_> {
    pub(super) fn record_wipe(&mut self) -> Result<()> {
        let id = i64::from_le_bytes(random_bytes()?);
        self.execute("INSERT INTO memwell_wipes (id) VALUES ($1)", &params![id]).map(drop)
    }
}
