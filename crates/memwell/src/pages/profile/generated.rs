//! The block as dreaming keeps it. A person's profile stands while the facts that it was written
//! from are the same. Once they aren't, a list of the current ones takes its place.

use foldhash::HashSet;

use super::{LABEL, ProfileText, ProfileUpdate, fit_profiles, line_of, slots_of, topic_of};
use crate::guard::Screen;
use crate::ingest::summary::without_refused;
use crate::ledger::{Beliefs, LATEST};
use crate::store::{Digest, MemoryRow, Task, Tx};
use crate::types::NameKey;
use crate::types::built_in::USER;
use crate::{ChangeAction, Result, Trust};

/// The latest profile that a dream wrote of one person.
struct GeneratedProfile {
    person: NameKey,
    material: Digest,
    row: MemoryRow,
}

impl ProfileUpdate<'_> {
    /// The block `is_scrubbed` if its profile has been erased. Unless a job is to write that anew,
    /// the profile itself was asked to go, and nothing takes its place.
    pub(super) fn generated(&self, tx: &mut Tx, is_scrubbed: bool) -> Result<Option<ProfileText>> {
        let mut people = Vec::new();
        if is_scrubbed {
            if tx.policy_jobs(self.space.id)?.iter().all(|job| job.task != Task::Rebuild) {
                return Ok(None);
            }
            let speakers = tx.speakers_of_facts(self.space.id)?;
            people.extend(speakers.iter().map(String::as_str).chain([USER]).map(NameKey::of));
        }
        let dreamt = self.dreamt(tx)?;
        let subjects: Vec<_> = dreamt.iter().map(|it| it.person).chain(people.clone()).collect();
        let profiles = self.with_beliefs(tx, &subjects, |tx, beliefs| {
            // Two people may have been found to be one. The later profile is then theirs.
            let mut seen = HashSet::default();
            let mut is_new = |person: NameKey| seen.insert(beliefs.lanes.names.entity(person));
            let mut profiles = Vec::new();
            for dreamt in dreamt.into_iter().rev().filter(|dreamt| is_new(dreamt.person)) {
                if self.is_unwanted(tx, &dreamt.row)? {
                    continue;
                }
                profiles.push(match self.stands(beliefs, &dreamt) {
                    true => dreamt.row.into(),
                    false => self.listed(tx, beliefs, dreamt.person)?,
                });
            }
            profiles.reverse();
            for person in people.into_iter().filter(|&person| is_new(person)) {
                profiles.push(self.listed(tx, beliefs, person)?);
            }
            Ok(profiles)
        })?;
        Ok(Some(fit_profiles(profiles, self.limit)))
    }

    /// Oldest first. A retired profile counts too, since its facts may come back.
    fn dreamt(&self, tx: &mut Tx) -> Result<Vec<GeneratedProfile>> {
        let space = self.space.id;
        let mut dreamt = Vec::new();
        for summary in tx.latest_profiles(space)? {
            let fact = tx.sources_of(space, &[summary.slot])?.pop().map(|(_, fact)| fact);
            let person = tx.subjects_at(space, fact.as_slice())?.pop();
            let row = tx.memories_at(space, &[summary.slot])?.pop();
            if let (Some(person), Some(row)) = (person, row) {
                dreamt.push(GeneratedProfile { person, material: summary.material, row });
            }
        }
        Ok(dreamt)
    }

    /// Whether somebody has archived the profile itself.
    fn is_unwanted(&self, tx: &mut Tx, profile: &MemoryRow) -> Result<bool> {
        Ok(profile.memory.archived
            && tx.set_aside(self.space.id)?.get(&profile.slot) == Some(&ChangeAction::Archived))
    }

    /// Facts that are merely new wait for the next dream, so that prompt caches go on hitting.
    fn stands(&self, beliefs: &Beliefs, dreamt: &GeneratedProfile) -> bool {
        let written_at = dreamt.row.memory.created_at.unix_micros();
        let facts = slots_of(&beliefs.profile_of(dreamt.person, self.now, written_at));
        topic_of(self.space, dreamt.person, &facts).material == dreamt.material
    }

    fn listed(&self, tx: &mut Tx, beliefs: &Beliefs, person: NameKey) -> Result<ProfileText> {
        let facts = self.facts_at(tx, &slots_of(&beliefs.profile_of(person, self.now, LATEST)))?;
        let trust = facts.iter().map(|row| row.memory.trust).min().unwrap_or(Trust::Agent);
        let lines: Vec<_> = facts.iter().map(|row| line_of(&row.memory.text)).collect();
        let screen = || Screen::new(&self.options.guard, trust, vec![LABEL.into()]);
        Ok(ProfileText {
            text: without_refused(&lines.join("\n"), screen),
            trust,
            sources: facts.iter().map(|row| row.slot).collect(),
        })
    }
}
