//! The block once somebody has edited or locked it. Their own lines stay. A generated line whose
//! fact no longer holds gives way to what holds instead.

use foldhash::{HashMap, HashSet};

use super::{Profile, ProfileUpdate, line_of, lines_of};
use crate::ledger::{Beliefs, Span};
use crate::store::{MemoryRow, PageRow, Tx};
use crate::types::Slot;
use crate::{Grounds, Result};

/// For each generated line that is out of date, the facts that take its place.
type Replacements = HashMap<String, Vec<Slot>>;

impl ProfileUpdate<'_> {
    pub(super) fn edited(&self, tx: &mut Tx, block: &PageRow) -> Result<Option<Profile>> {
        let space = self.space.id;
        let sources = tx.last_page_sources(space, block.id)?;
        let cited = tx.sources_of(space, &sources)?;
        let slots: Vec<_> =
            sources.iter().copied().chain(cited.iter().map(|pair| pair.1)).collect();
        let people = tx.subjects_at(space, &slots)?;
        if people.is_empty() {
            return Ok(None);
        }
        let rows = tx.memories_at(space, &slots)?;
        let replacements = self.with_beliefs(tx, &people, |_, beliefs| {
            Ok(self.replacements(beliefs, &rows, &cited))
        })?;

        let page = &block.page;
        if !page.text.lines().any(|line| replacements.contains_key(line.trim())) {
            return Ok(None);
        }
        let stays = |line: &&str| !replacements.contains_key(line.trim());
        let mut present: HashSet<String> =
            page.text.lines().filter(stays).map(|line| line.trim().into()).collect();
        let used: usize = page.text.lines().filter(stays).map(|l| l.chars().count() + 1).sum();
        // Only the owner adds words to a block that is read-only.
        let mut room = if page.settings.read_only { 0 } else { self.limit.saturating_sub(used) };
        let mut profile = Profile { text: String::new(), trust: page.trust, sources };
        let mut lines = Vec::new();
        for line in page.text.lines() {
            let Some(facts) = replacements.get(line.trim()) else {
                lines.push(line.to_owned());
                continue;
            };
            for MemoryRow { slot, memory, .. } in self.facts_at(tx, facts)? {
                let line = line_of(&memory.text);
                if let Some(left) = room.checked_sub(line.chars().count() + 1)
                    && present.insert(line.clone())
                {
                    room = left;
                    lines.push(line);
                    profile.trust = profile.trust.min(memory.trust);
                    profile.sources.push(slot);
                }
            }
        }
        Ok(Some(Profile { text: lines.join("\n"), ..profile }))
    }

    /// `rows` are the profiles and facts that the block rests on, and `cited` pairs the two.
    fn replacements(
        &self,
        beliefs: &Beliefs,
        rows: &[MemoryRow],
        cited: &[(Slot, Slot)],
    ) -> Replacements {
        let mut replacements = Replacements::default();
        let mut outdated = HashMap::default();
        let mut fact_lines = HashSet::default();
        for MemoryRow { slot, memory, .. } in rows.iter().filter(|r| r.memory.kind.is_fact()) {
            let line = line_of(&memory.text);
            if let Some(span) = beliefs.span(memory.id)
                && !beliefs.suits_a_profile(span, self.now)
            {
                let successors = self.successors(beliefs, span);
                replacements.insert(line.clone(), successors.clone());
                outdated.insert(*slot, successors);
            }
            fact_lines.insert(line);
        }
        // Nothing tells which sentence of a model's prose rests on which fact, so all of it goes.
        for summary in rows.iter().filter(|row| row.memory.kind.is_summary()) {
            let facts = cited.iter().filter(|pair| pair.0 == summary.slot).map(|pair| pair.1);
            if !facts.clone().any(|fact| outdated.contains_key(&fact)) {
                continue;
            }
            let current: Vec<_> =
                facts.flat_map(|fact| outdated.get(&fact).cloned().unwrap_or(vec![fact])).collect();
            let text = &summary.memory.text;
            let prose = lines_of(text, self.limit).flat_map(str::lines).map(str::trim);
            for line in prose.filter(|line| !fact_lines.contains(*line)) {
                replacements.insert(line.into(), current.clone());
            }
        }
        replacements
    }

    /// What holds since, what it had corrected, and what its source says after an edit.
    fn successors(&self, beliefs: &Beliefs, span: &Span) -> Vec<Slot> {
        let fact = span.opener();
        let corrected = fact.replaced.and_then(|id| beliefs.span(id));
        let lanes = [span].into_iter().chain(corrected);
        let held = lanes.filter_map(|span| beliefs.holding_after(span, self.now));
        let is_edited = fact.is_withdrawn_for(Grounds::SourceEdited);
        let source = fact.source_slot().filter(|_| is_edited);
        held.chain(source.into_iter().flat_map(|source| beliefs.drawn_from(source)))
            .filter(|new| new.lane.subject == span.lane.subject)
            .filter(|new| beliefs.suits_a_profile(new, self.now))
            .filter_map(|new| new.opener().slot)
            .collect()
    }
}
