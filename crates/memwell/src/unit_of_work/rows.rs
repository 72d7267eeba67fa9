//! Storing and erasing memories' rows, with their jobs and their entries in the log.

use std::ops::Range;

use super::UnitOfWork;
use crate::engine::embed::readable_share;
use crate::store::{MemoryRow, NewRow};
use crate::types::Slot;
use crate::{ChangeAction, Detector, Event, GuardAction, Memory, Result};

impl UnitOfWork<'_, '_> {
    /// Stores screened rows, to be embedded and read by the policy.
    pub(crate) fn insert(&mut self, rows: &[&NewRow]) -> Result<Range<Slot>> {
        self.queue_extraction((self.space.next_slot..).zip(rows.iter().map(|row| &row.memory)))?;
        self.insert_unread(rows)
    }

    /// As `insert`, for rows that the policy isn't to read.
    pub(crate) fn insert_unread(&mut self, rows: &[&NewRow]) -> Result<Range<Slot>> {
        let model = &self.space.model;
        let is_unreadable = |row: &&NewRow| readable_share(&row.memory.text, model) < 0.5;
        let stays = model.has_vectors() && !self.engine.models.may_replace(model);
        if stays && !self.space.script_noticed && rows.iter().any(is_unreadable) {
            self.space.script_noticed = true;
            self.notify(Event::UnreadableScript);
        }
        if let Some(languages) = &mut self.space.languages {
            rows.iter().for_each(|row| languages.count(&row.memory));
        }
        let slots = self.insert_unlogged(rows)?;
        self.log(ChangeAction::Stored, &Vec::from_iter(slots.clone()))?;
        self.log_findings(slots.clone().zip(rows.iter().map(|row| &row.memory)))?;
        Ok(slots)
    }

    /// Stores rows that Memwell has made, to be embedded. The caller logs them in its next change.
    pub(crate) fn insert_unlogged(&mut self, rows: &[&NewRow]) -> Result<Range<Slot>> {
        let slots = self.tx.insert_memories(self.space, rows)?;
        self.queue_embedding(slots.clone().zip(rows.iter().map(|row| &row.memory)))?;
        Ok(slots)
    }

    /// Erases the rows with their versions and vectors, but nothing that was derived from them.
    pub(crate) fn erase_rows(&mut self, rows: &[MemoryRow]) -> Result<()> {
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        let vectors: Vec<_> = rows.iter().filter_map(|row| row.vector_key).collect();
        self.tx.erase_memories(self.space.id, &slots)?;
        self.tx.release_vectors(self.space.id, &vectors)?;
        self.tx.log_erasure(self.space, rows)
    }

    /// Logs what the guard has done to these. The slots ascend.
    pub(crate) fn log_findings<'m>(
        &mut self,
        memories: impl Iterator<Item = (Slot, &'m Memory)> + Clone,
    ) -> Result<()> {
        for action in [ChangeAction::Redacted, ChangeAction::Held] {
            let acted_on = memories.clone().filter(|(_, m)| detectors(m, action).next().is_some());
            let slots: Vec<_> = acted_on.clone().map(|(slot, _)| slot).collect();
            if !slots.is_empty() {
                let detectors = acted_on.flat_map(|(_, memory)| detectors(memory, action));
                self.tx.log_with(self.space, action, &slots, detectors)?;
            }
        }
        Ok(())
    }

    /// Logs that the guard has kept these out, while the rest of the work goes on.
    pub(crate) fn log_blocked(&mut self, blocked: &[&Memory]) -> Result<()> {
        if blocked.is_empty() {
            return Ok(());
        }
        let detectors = blocked.iter().flat_map(|memory| detectors(memory, ChangeAction::Blocked));
        self.tx.log_with(self.space, ChangeAction::Blocked, &[], detectors)
    }
}

pub(crate) fn is_blocked(memory: &Memory) -> bool {
    memory.findings.iter().any(|finding| finding.action == GuardAction::Block)
}

fn detectors(memory: &Memory, step: ChangeAction) -> impl Iterator<Item = Detector> {
    let is_of_step = move |action| match step {
        ChangeAction::Redacted => action == GuardAction::Redact,
        _ => action >= GuardAction::Quarantine,
    };
    memory.findings.iter().filter(move |f| is_of_step(f.action)).map(|f| f.detector)
}
