//! The block once somebody has edited or locked it. Their own lines stay. A generated line that
//! no longer holds gives way to what holds instead.

use foldhash::{HashMap, HashSet};

use super::quoted::{line_of_clause, text_of};
use super::sentences::{MOST_JOINED, Seam, joined};
use super::{ProfileText, ProfileUpdate, line_of, lines_of};
use crate::ledger::{Beliefs, Span};
use crate::store::{ClauseRow, MemoryRow, PageRow, Tx};
use crate::types::Slot;
use crate::{Grounds, Page, ProfileLine, Result};

/// For each generated line that is out of date, the facts that take its place.
type Replacements = HashMap<String, Vec<Slot>>;

impl ProfileUpdate<'_> {
    pub(super) fn edited(&self, tx: &mut Tx, block: &PageRow) -> Result<Option<ProfileText>> {
        let Page { text, trust, settings, .. } = &block.page;
        let sources = tx.last_page_sources(self.space.id, block.id)?;
        let mut profile = ProfileText { text: text.clone(), trust: *trust, sources };
        let mut replacements = self.of_facts(tx, &profile.sources)?;
        let mut parts_that_stay = HashSet::default();
        replacements.extend(self.of_clauses(tx, &profile.sources, &mut parts_that_stay)?);
        if !text.lines().any(|line| replacements.contains_key(line.trim())) {
            return Ok(None);
        }

        let stays = |line: &&str| !replacements.contains_key(line.trim());
        let mut present: HashSet<&str> = text.lines().filter(stays).map(str::trim).collect();
        let used: usize = text.lines().filter(stays).map(|l| l.chars().count() + 1).sum();
        // Only the owner adds words to a block that is read-only.
        let mut room = if settings.read_only { 0 } else { self.limit.saturating_sub(used) };
        let mut lines = Vec::new();
        for line in text.lines() {
            let Some(successors) = replacements.get(line.trim()) else {
                lines.push(line);
                continue;
            };
            for new in successors {
                let size = new.text.chars().count() + 1;
                let was_there = parts_that_stay.contains(&(line.trim().into(), new.text.clone()));
                if (was_there || size <= room) && present.insert(&new.text) {
                    room = room.saturating_sub(size);
                    lines.push(&new.text);
                    profile.trust = profile.trust.min(new.trust);
                    profile.sources.extend(&new.sources);
                }
            }
        }
        Ok(Some(ProfileText { text: lines.join("\n"), ..profile }))
    }

    /// For each quotation from these sources that no longer holds, the lines of its thread that do.
    fn of_clauses(
        &self,
        tx: &mut Tx,
        sources: &[Slot],
        parts_that_stay: &mut HashSet<(String, String)>,
    ) -> Result<HashMap<String, Vec<ProfileText>>> {
        let rows = tx.clauses_of(self.space.id, sources)?;
        let mut replacements = HashMap::default();
        if rows.is_empty() {
            return Ok(replacements);
        }
        // With room for all, a line is missing only if it has ceased to hold.
        let roomy = Self { limit: usize::MAX, tokens: 8 * self.tokens, ..*self };
        let current = roomy.quoted_lines(tx)?.unwrap_or_default();
        let memories = tx.memories_at(self.space.id, sources)?;
        let mut quoted = Vec::new();
        for row in &rows {
            let source = memories.iter().find(|source| source.slot == row.slot);
            let Some(source) = source.map(|row| &row.memory) else { continue };
            let Some(line) = line_of_clause(row, source) else { continue };
            let thread = current.iter().filter(|it| it.thread == Some(row.thread));
            let own = thread.clone().find(|it| it.line.id == line.id);
            if own.is_none() {
                let as_replaced = ProfileLine { is_replaced: true, ..line.clone() };
                replacements.insert(text_of(&as_replaced), Vec::new());
            }
            if own.is_none_or(|it| it.line.is_replaced) {
                let successors = thread.filter(|it| !it.line.is_replaced).map(|it| ProfileText {
                    text: text_of(&it.line),
                    trust: it.line.trust,
                    sources: vec![it.slot],
                });
                replacements.insert(text_of(&line), successors.collect());
            }
            quoted.push((row, Seam::of(row, &line, source), line));
        }
        quoted.sort_by_key(|(row, ..)| row.position());
        replace_joined_lines(&quoted, &mut replacements, parts_that_stay);
        Ok(replacements)
    }

    /// The same for the lines of facts.
    fn of_facts(&self, tx: &mut Tx, sources: &[Slot]) -> Result<HashMap<String, Vec<ProfileText>>> {
        let space = self.space.id;
        let cited = tx.sources_of(space, sources)?;
        let slots: Vec<_> =
            sources.iter().copied().chain(cited.iter().map(|pair| pair.1)).collect();
        let people = tx.subjects_at(space, &slots)?;
        if people.is_empty() {
            return Ok(HashMap::default());
        }
        let rows = tx.memories_at(space, &slots)?;
        let replacements = self.with_beliefs(tx, &people, |_, beliefs| {
            Ok(self.replacements(beliefs, &rows, &cited))
        })?;
        let line = |MemoryRow { slot, memory, .. }| ProfileText {
            text: line_of(&memory.text),
            trust: memory.trust,
            sources: vec![slot],
        };
        let with_lines = |(old, facts): (String, Vec<Slot>)| {
            Ok((old, self.facts_at(tx, &facts)?.into_iter().map(line).collect()))
        };
        replacements.into_iter().map(with_lines).collect()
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

/// A line of several clauses comes apart when one of them is replaced. Each of the others is noted
/// with that line, since it needs no room.
fn replace_joined_lines(
    quoted: &[(&ClauseRow, Seam, ProfileLine)],
    replacements: &mut HashMap<String, Vec<ProfileText>>,
    parts_that_stay: &mut HashSet<(String, String)>,
) {
    for run in (2..=MOST_JOINED).flat_map(|count| quoted.windows(count)) {
        let parts = Vec::from_iter(run.iter().map(|(_, seam, line)| (line, Some(seam))));
        let Some(whole) = joined(&parts) else { continue };
        for is_replaced in [false, true] {
            let text = |line: &ProfileLine| text_of(&ProfileLine { is_replaced, ..line.clone() });
            if run.iter().any(|(.., line)| replacements.contains_key(&text(line))) {
                let instead = run.iter().flat_map(|(row, _, line)| {
                    let own = ProfileText {
                        text: text(line),
                        trust: line.trust,
                        sources: vec![row.slot],
                    };
                    replacements.get(&own.text).cloned().unwrap_or_else(|| {
                        parts_that_stay.insert((text(&whole), own.text.clone()));
                        vec![own]
                    })
                });
                let instead = instead.collect();
                replacements.insert(text(&whole), instead);
            }
        }
    }
}
