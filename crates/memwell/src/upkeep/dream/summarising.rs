//! Summaries of sessions, and profiles. Nothing `external` goes into either.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::Dreamer;
use crate::ingest::summary::{self, IfHeld, Topic};
use crate::ledger::{Beliefs, LATEST};
use crate::pages::profile::{self, ProfileText, ProfileView};
use crate::policy::{Purpose, Summary};
use crate::store::{Digest, MemoryRow, SummaryRow};
use crate::types::built_in::USER;
use crate::types::{NameKey, Slot};
use crate::unit_of_work::screening;
use crate::{Result, Trust};

/// A shorter session is its own summary.
const FEWEST_MESSAGES: usize = 4;
/// So that the first dream over years of history doesn't spend a day's budget.
const MOST_CALLS: u64 = 50;
const MOST_FAILURES: usize = 3;

impl Dreamer<'_> {
    /// The latest sessions first.
    pub(super) fn summarise_sessions(&mut self) -> Result<()> {
        let mut sessions = HashMap::<&str, Vec<(Slot, u32)>>::default();
        for outline in &self.outlines {
            let is_said = outline.kind.is_said()
                && !outline.is_withheld
                && !self.set_aside.contains(&outline.slot);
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
            self.redraft(topic, &name, &rows, old.map(|(slot, _)| slot));
        }
        Ok(())
    }

    /// An assistant's turn that repeats a tool's result would carry it into the summary.
    fn leave_out_copies(&self, session: &str, rows: &mut Vec<MemoryRow>) -> Result<()> {
        let outside = self.outlines.iter().filter(|outline| {
            outline.trust == Trust::External && outline.session.as_deref() == Some(session)
        });
        let outside = self.rows(outside.map(|outline| outline.slot))?;
        let mut original = screening::original_of(outside.iter().rev().map(|row| &row.memory.text));
        rows.retain(|row| {
            row.memory.trust > Trust::Agent || !original.is_copied_in(&row.memory.text)
        });
        Ok(())
    }

    pub(super) fn keep_profiles(&mut self, beliefs: &Beliefs) -> Result<()> {
        let view = ProfileView { beliefs: Some(beliefs), now: Some(self.now), most_tokens: None };
        let options = &self.engine.options;
        let quoted =
            self.engine.store.read(|tx| profile::quotations(tx, &self.space, options, view))?;
        let wanted = match quoted {
            Some(quoted) => self.keep_quotations(quoted)?,
            None => self.keep_profiles_of_facts(beliefs)?,
        };
        let is_unwanted =
            |row: &&SummaryRow| row.purpose == Purpose::Profile && !wanted.contains(&row.topic);
        let unwanted = self.summaries.iter().filter(is_unwanted).map(|row| row.slot);
        let unwanted: Vec<_> = unwanted.filter(|&slot| !self.is_retired(slot)).collect();
        self.plan.retired.extend(unwanted);
        Ok(())
    }

    /// A copy of the block as it stands. Returns its topic.
    fn keep_quotations(&mut self, quoted: ProfileText) -> Result<HashSet<Digest>> {
        if quoted.text.is_empty() {
            return Ok(HashSet::default());
        }
        let material = self.space.digest(&[quoted.text.as_bytes()]);
        let topic = Topic { material, ..profile::topic_of(&self.space, NameKey::of(USER), &[]) };
        let old = self.latest_summaries().remove(&topic.key).filter(|old| !self.is_retired(old.0));
        if old.is_none_or(|(_, old_material)| old_material != material) {
            let rows = self.rows(quoted.sources.into_iter())?;
            let text = Summary::new(quoted.text, rows.iter().map(|row| row.memory.id).collect());
            let draft =
                summary::admit(self.engine, topic, USER, &rows, text, IfHeld::LeaveSentencesOut);
            // It fails if the guard leaves nothing of it, or its sources have just gone.
            self.plan.drafts.extend(draft.ok());
            self.plan.retired.extend(old.map(|(slot, _)| slot));
        }
        Ok(HashSet::from_iter([topic.key]))
    }

    /// One for the space's person, and one for each speaker who has told of themselves. Returns
    /// their topics.
    fn keep_profiles_of_facts(&mut self, beliefs: &Beliefs) -> Result<HashSet<Digest>> {
        let names = &beliefs.lanes.names;
        let now = self.now.unix_micros();
        let merged: HashSet<_> =
            self.plan.duplicates.iter().map(|duplicate| duplicate.id).collect();
        let speakers = self.engine.store.read(|tx| tx.speakers_of_facts(self.space.id))?;
        let people = speakers.iter().map(String::as_str).chain([USER]);
        let people: BTreeSet<_> = people.map(|name| names.entity(NameKey::of(name))).collect();

        let latest = self.latest_summaries();
        let mut wanted = HashSet::default();
        for person in people {
            let mut spans = beliefs.profile_of(person, now, LATEST);
            spans.retain(|span| !merged.contains(&span.opener().id));
            let slots = profile::slots_of(&spans);
            if slots.is_empty() {
                continue;
            }
            let topic = profile::topic_of(&self.space, person, &slots);
            let old = latest.get(&topic.key).copied();
            wanted.insert(topic.key);
            if old
                .is_none_or(|(slot, material)| material != topic.material || self.is_retired(slot))
            {
                let mut rows = self.rows(slots.iter().copied())?;
                rows.sort_by_key(|row| slots.iter().position(|&slot| slot == row.slot));
                let name = names.spelling(&spans[0].opener().terms.subject);
                self.redraft(topic, name, &rows, old.map(|(slot, _)| slot));
            }
        }
        Ok(wanted)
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
    fn redraft(&mut self, topic: Topic, title: &str, rows: &[MemoryRow], old: Option<Slot>) {
        if self.rebuilds_before.is_some() && old.is_some_and(|slot| !self.is_retired(slot)) {
            return;
        }
        let engine = self.engine;
        let what = format!("summing up a {}", topic.purpose);
        let draft = self.ask(&what, |meter| {
            summary::draft(engine, &*engine.options.policy, topic, title, rows, meter)
        });
        let Some(draft) = draft else { return };
        self.plan.drafts.extend(draft);
        self.plan.retired.extend(old.filter(|&slot| !self.is_retired(slot)));
    }
}
