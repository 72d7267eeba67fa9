//! Shows the policy what is known of each memory's use.

use foldhash::HashSet;

use super::Dreamer;
use crate::FactStatus;
use crate::ledger::{Beliefs, Span};
use crate::policy::{Dormant, Purpose};
use crate::store::MemoryOutline;
use crate::types::DAY_MICROS;

impl Dreamer<'_> {
    /// A profile is only ever retired by the next.
    pub(super) fn choose_for_archive(&mut self, beliefs: &Beliefs) {
        let profiles = self.summaries.iter().filter(|row| row.purpose == Purpose::Profile);
        let duplicates = self.plan.duplicates.iter().map(|duplicate| duplicate.slot);
        let mut spared: HashSet<_> = profiles.map(|row| row.slot).chain(duplicates).collect();
        spared.extend(&self.plan.retired);
        let options = &self.engine.options;
        let archives = |dormant| options.policy.archives(&dormant, &options.dreaming.archive);
        let is_chosen = |it: &&MemoryOutline| self.dormant(beliefs, it).is_some_and(archives);
        let active = self.outlines.iter().filter(|o| !o.is_archived && !spared.contains(&o.slot));
        self.plan.archived = active.filter(is_chosen).map(|outline| outline.slot).collect();
    }

    /// `None` for what is never archived: an item, which a program counts on, a fact that holds or
    /// is yet to, and the memory of an assertion that no longer opens a fact.
    fn dormant(&self, beliefs: &Beliefs, outline: &MemoryOutline) -> Option<Dormant> {
        let span = beliefs.span_at(outline.slot);
        let now = self.now.unix_micros();
        let is_over = |span: &Span| {
            !matches!(span.status_at(now), FactStatus::Current | FactStatus::Upcoming)
        };
        if outline.kind.is_item() || outline.kind.is_fact() && !span.is_some_and(is_over) {
            return None;
        }
        // What a person has restored starts afresh.
        let days_since = |at: i64| {
            let days = now.saturating_sub(outline.restored_at.unwrap_or(at).max(at)) / DAY_MICROS;
            days.clamp(0, u32::MAX.into()) as u32
        };
        let said = span.into_iter().flat_map(|span| span.supporters());
        let restated = said.clone().map(|member| member.recorded_at.unix_micros());
        // A context that shows a message leaves its fact out, so the message's use counts for both.
        let sources = said.clone().filter_map(|member| self.outline(member.source_slot()?));
        let memories = sources.chain([outline]);
        let recalled = memories.clone().filter_map(|memory| memory.last_recalled_at);
        let used = restated.chain(recalled).fold(outline.updated_at, i64::max);
        let end = span.and_then(|span| span.end).map(|end| end.unix_micros());
        Some(Dormant {
            id: outline.id,
            kind: outline.kind,
            is_derived: outline.kind.is_derived() && said.clone().all(|a| a.evidence.is_some()),
            days_ended: end.filter(|&end| end <= now).map(days_since),
            days_unused: days_since(used),
            recall_count: memories.map(|memory| memory.recall_count).sum(),
        })
    }
}
