//! Summaries of sessions, and profiles. Nothing `external` goes into either.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Dreamer;
use crate::facts::built_in::USER;
use crate::facts::{Beliefs, Key, Span};
use crate::model::Slot;
use crate::policy::Purpose;
use crate::store::{Digest, MemoryRow, SummaryRow};
use crate::write::screen;
use crate::write::summary::{self, Topic};
use crate::{FactType, Kind, Result, Trust};

/// A shorter session is its own summary.
const FEWEST_MESSAGES: usize = 4;
/// So that the first dream over years of history doesn't spend a day's budget.
const MOST_CALLS: u64 = 50;
const MOST_FAILURES: usize = 3;
const PROFILE_FACTS: usize = 60;

impl Dreamer<'_> {
    /// The latest sessions first.
    pub(super) fn summarise_sessions(&mut self) -> Result<()> {
        let mut sessions = HashMap::<&str, Vec<(Slot, u32)>>::default();
        for outline in &self.outlines {
            let is_said =
                matches!(outline.kind, Kind::Message | Kind::Note) && !outline.is_withheld;
            if let Some(session) =
                outline.session.as_deref().filter(|_| is_said && outline.trust > Trust::External)
            {
                sessions.entry(session).or_default().push((outline.slot, outline.version));
            }
        }
        let mut sessions: Vec<_> =
            sessions.into_iter().map(|(name, said)| (name.to_owned(), said)).collect();
        sessions.sort_by_key(|(_, said)| Reverse(said.last().copied()));

        let latest = self.latest_summaries();
        for (name, said) in sessions.into_iter().filter(|(_, said)| said.len() >= FEWEST_MESSAGES) {
            let topic = Topic::new(&self.space, Purpose::Session, &name, said.iter().copied());
            let old = latest.get(&topic.key).copied();
            let is_undreamt =
                self.rebuilds_before.is_some_and(|end| said[FEWEST_MESSAGES - 1].0 >= end);
            if is_undreamt || old.is_some_and(|(_, material)| material == topic.material) {
                continue;
            }
            if self.is_spent() {
                self.plan.sessions_left += 1;
                continue;
            }
            let mut rows = self.rows(said.iter().map(|(slot, _)| *slot))?;
            self.leave_out_copies(&name, &mut rows)?;
            rows.sort_by_key(|row| (row.memory.at.unix_micros(), row.slot));
            self.redraft((topic, &name), &rows, old.map(|(slot, _)| slot));
        }
        Ok(())
    }

    /// An assistant's turn that repeats a tool's result would carry it into the summary.
    fn leave_out_copies(&self, session: &str, rows: &mut Vec<MemoryRow>) -> Result<()> {
        let outside = self.outlines.iter().filter(|outline| {
            outline.trust == Trust::External && outline.session.as_deref() == Some(session)
        });
        let outside = self.rows(outside.map(|outline| outline.slot))?;
        let mut original = screen::original_of(outside.iter().rev().map(|row| &row.memory.text));
        rows.retain(|row| {
            row.memory.trust > Trust::Agent || !original.is_copied_in(&row.memory.text)
        });
        Ok(())
    }

    /// One for the space's person, and one for each speaker who has told of themselves.
    pub(super) fn keep_profiles(&mut self, beliefs: &Beliefs) -> Result<()> {
        let (names, now) = (&beliefs.lanes.names, self.now.unix_micros());
        let merged: HashSet<_> =
            self.plan.duplicates.iter().map(|duplicate| duplicate.id).collect();
        let repeats: HashSet<_> = self
            .ledger
            .assertions
            .iter()
            .filter(|a| a.stands_at(now))
            .filter_map(|a| a.merges)
            .collect();
        let mut by_subject = BTreeMap::<Key, Vec<&Span>>::new();
        for span in beliefs.spans.iter().filter(|span| span.holds_at(now)) {
            let fact = span.opener();
            let is_duplicate = merged.contains(&fact.id)
                || beliefs.is_archived(span) && repeats.contains(&fact.id);
            let outline = fact.slot.and_then(|slot| self.outline(slot));
            if fact.trust > Trust::External
                && outline.is_some_and(|o| !o.is_withheld)
                && !is_duplicate
            {
                by_subject.entry(span.lane.subject).or_default().push(span);
            }
        }
        let speakers = self.engine.store.read(|tx| tx.speakers_of_facts(self.space.id))?;
        let people: HashSet<_> = speakers
            .iter()
            .map(String::as_str)
            .chain([USER])
            .map(|name| names.entity(Key::of(name)))
            .collect();
        by_subject.retain(|subject, _| people.contains(subject));

        let (latest, mut wanted) = (self.latest_summaries(), HashSet::default());
        for (subject, mut spans) in by_subject {
            spans.sort_by_key(|span| importance(beliefs, span));
            let slots: Vec<_> =
                spans.iter().take(PROFILE_FACTS).filter_map(|s| s.opener().slot).collect();
            let material = slots.iter().map(|&slot| (slot, 1));
            let topic = Topic::new(&self.space, Purpose::Profile, subject.0.to_string(), material);
            let old = latest.get(&topic.key).copied();
            wanted.insert(topic.key);
            if old
                .is_none_or(|(slot, material)| material != topic.material || self.is_retired(slot))
            {
                let mut rows = self.rows(slots.iter().copied())?;
                rows.sort_by_key(|row| slots.iter().position(|&slot| slot == row.slot));
                let name = names.spelling(&spans[0].opener().terms.subject);
                self.redraft((topic, name), &rows, old.map(|(slot, _)| slot));
            }
        }
        let is_unwanted =
            |row: &&SummaryRow| row.purpose == Purpose::Profile && !wanted.contains(&row.topic);
        let unwanted = self.summaries.iter().filter(is_unwanted).map(|row| row.slot);
        let unwanted: Vec<_> = unwanted.filter(|&slot| !self.is_retired(slot)).collect();
        self.plan.retired.extend(unwanted);
        Ok(())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.plan.usage.calls >= MOST_CALLS || self.plan.failures.len() >= MOST_FAILURES
    }

    /// For each topic, its latest summary's slot and material.
    fn latest_summaries(&self) -> HashMap<Digest, (Slot, Digest)> {
        self.summaries.iter().map(|row| (row.topic, (row.slot, row.material))).collect()
    }

    fn is_retired(&self, slot: Slot) -> bool {
        self.outline(slot).is_none_or(|outline| outline.is_archived)
    }

    fn rows(&self, slots: impl Iterator<Item = Slot>) -> Result<Vec<MemoryRow>> {
        self.engine.store.read(|tx| tx.memories_at(self.space.id, &slots.collect::<Vec<_>>()))
    }

    /// The old summary stays if the policy fails.
    fn redraft(&mut self, topic: (Topic, &str), rows: &[MemoryRow], old: Option<Slot>) {
        if self.rebuilds_before.is_some() && old.is_some_and(|slot| !self.is_retired(slot)) {
            return;
        }
        let (engine, what) = (self.engine, format!("summing up a {}", topic.0.purpose));
        let draft = self.ask(&what, |meter| {
            summary::draft(engine, &*engine.options.policy, topic, rows, meter)
        });
        let Some(draft) = draft else { return };
        self.plan.drafts.extend(draft);
        self.plan.retired.extend(old.filter(|&slot| !self.is_retired(slot)));
    }
}

/// Who they are comes first, then how they want things done, and tastes and events last.
fn importance(beliefs: &Beliefs, span: &Span) -> impl Ord + use<> {
    let fact = span.opener();
    let relation =
        fact.terms.relation.as_ref().and_then(|r| beliefs.lanes.vocabulary.relation(r.key));
    let rank = match (fact.terms.fact_type, relation) {
        (FactType::Episodic, _) => 4,
        (FactType::Procedural, _) => 1,
        (_, Some(known)) if known.single => 0,
        (_, Some(known)) if known.opposite.is_some() => 3,
        _ => 2,
    };
    let times_said = span.supporters().filter(|member| member.merges.is_none()).take(3).count();
    (rank, Reverse(times_said), Reverse(fact.said_at.unix_micros()), fact.number)
}
