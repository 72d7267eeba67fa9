//! How much of a space a dream looks at.
//!
//! In a large space, a dream after a few new memories looks only at those, their sessions and the
//! latest facts. Once a day, and after any change to what was there before, it looks at everything.
//! Only such a full pass archives, since what is archived goes by whole days.

use std::collections::BTreeSet;

use super::Dreamer;
use crate::ingest::summary::Topic;
use crate::policy::Purpose;
use crate::store::{DreamRow, FullPass, Logged, Tx};
use crate::types::{DAY_MICROS, Slot};
use crate::{Cause, ChangeAction, DreamRequest, Result};

/// Below this many memories, a full pass takes only milliseconds.
const LARGE_SPACE: Slot = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Everything,
    /// What has been stored since the last dream. `has_facts` says whether the ledger has changed.
    New {
        has_facts: bool,
    },
}

impl Dreamer<'_> {
    /// Settles the scope, and reads the outlines and summaries that are in it.
    pub(super) fn read_scope(&mut self, tx: &mut Tx, may_be_partial: bool) -> Result<()> {
        let space = self.space.id;
        let last = self.last_dream.as_ref().filter(|last| may_be_partial && self.builds_on(last));
        let changes =
            last.map(|last| tx.changes_after(space, last.report.last_change)).transpose()?;
        let Some((last, changes)) = last.zip(changes.filter(|all| all.iter().all(only_adds)))
        else {
            self.outlines = tx.outlines(space)?;
            self.summaries = tx.summaries(space)?;
            return Ok(());
        };
        let has_facts = changes.iter().any(|change| change.action == ChangeAction::Asserted);
        self.scope = Scope::New { has_facts };

        let new = tx.outlines_from(space, last.next_slot)?.into_iter();
        let sessions: BTreeSet<_> =
            new.filter(|it| it.kind.is_said()).filter_map(|it| it.session).collect();
        let topic = |session| Topic::new(&self.space, Purpose::Session, session, []).key;
        self.summaries = tx.summaries_of(space, &Vec::from_iter(sessions.iter().map(topic)))?;
        self.summaries.extend(tx.profiles(space)?);
        self.summaries.sort_by_key(|row| row.slot);
        self.outlines = tx.outlines_of_sessions(space, &Vec::from_iter(sessions))?;
        self.outlines.extend(
            tx.outlines_at(space, &Vec::from_iter(self.summaries.iter().map(|row| row.slot)))?,
        );
        self.outlines.sort_by_key(|outline| outline.slot);
        self.outlines.dedup_by_key(|outline| outline.slot);
        Ok(())
    }

    /// The last full pass, counting this dream. One for a time of the caller's choosing is none.
    pub(super) fn full_pass(&self, request: &DreamRequest) -> Option<FullPass> {
        match self.scope {
            Scope::Everything if request.now.is_some() => None,
            Scope::Everything => {
                Some(FullPass { at: self.now.unix_micros(), archive_days: self.archive_days() })
            }
            Scope::New { .. } => self.last_dream.as_ref()?.report.full_pass,
        }
    }

    /// Whether that dream has left nothing to do but a few new memories.
    fn builds_on(&self, last: &DreamRow) -> bool {
        let report = &last.report;
        let is_recent = |pass: FullPass| {
            self.now.unix_micros() - pass.at < DAY_MICROS
                && pass.archive_days == self.archive_days()
        };
        let new_memories = self.space.next_slot.saturating_sub(last.next_slot);
        last.next_slot >= LARGE_SPACE
            && new_memories < last.next_slot / 4
            && report.full_pass.is_some_and(is_recent)
            && report.policy == self.engine.options.policy.name()
            && report.failures.is_empty()
            && report.sessions_left == 0
            && report.learnt_until == last.next_slot
            && last.undone_at.is_none()
    }

    fn archive_days(&self) -> [u32; 3] {
        let rules = &self.engine.options.dreaming.archive;
        [rules.ended_days, rules.unused_days, rules.said_days]
    }
}

/// Whether the change leaves alone all that earlier summaries and profiles were made from.
fn only_adds(change: &Logged) -> bool {
    use ChangeAction::{Archived, Asserted, Blocked, Embedded, Paged, Shortened, Stored};
    match (change.action, change.cause) {
        (Stored | Embedded | Asserted | Paged | Shortened | Blocked, _) => true,
        // Nothing is derived from an item, a page, or a note that expires.
        (_, Cause::Item | Cause::Page | Cause::Expiry) => true,
        (ChangeAction::Redacted, Cause::Remember | Cause::Import | Cause::Capture) => true,
        (action, cause) => action == Archived && cause == Cause::Dream,
    }
}
