//! What forgetting leaves behind, so that no automatic path stores the same again.

use std::collections::{BTreeMap, BTreeSet};

use crate::ingest::forgotten;
use crate::ingest::relayed::key_of_note;
use crate::store::{Digest, Fingerprint, MemoryRow, SpaceRow, Tx};
use crate::types::{Body, Slot};
use crate::{Hold, Intent, Memory, PageKind, Result};

/// Gathered before the erasure, while the words are still there.
pub(super) struct Tombstones {
    space: SpaceRow,
    keys: Vec<Digest>,
    fingerprints: Vec<Fingerprint>,
}

impl Tombstones {
    pub(super) fn new(space: &SpaceRow) -> Self {
        Self { space: space.clone(), keys: Vec::new(), fingerprints: Vec::new() }
    }

    pub(super) fn add_refs(&mut self, tx: &mut Tx, slots: &[Slot]) -> Result<()> {
        self.keys.extend(tx.ref_keys(self.space.id, slots)?);
        Ok(())
    }

    /// The words of each of its versions.
    pub(super) fn add_memory(&mut self, tx: &mut Tx, row: &MemoryRow) -> Result<()> {
        let space = &self.space;
        let memory = &row.memory;
        // An entry of a mirror's file is kept out however short it is.
        let may_be_mirrored = match memory.body() {
            // A rollback's note is in Memwell's own words, and pages have tombstones of their own.
            Body::Waiting(Intent::Redo) | Body::Page { .. } => return Ok(()),
            // It shares its sentences with the version that stays.
            _ if memory.held == Some(Hold::Replaced) => return Ok(()),
            Body::Message { .. } => memory.session.is_none(),
            Body::Note { .. } | Body::Waiting(_) | Body::Fact | Body::Summary(_) => true,
            Body::Passage(_) | Body::Item => false,
        };
        let earlier =
            if memory.version > 1 { tx.earlier_versions(space.id, row.slot)? } else { Vec::new() };
        for text in earlier.iter().map(|old| &old.text).chain([&memory.text]) {
            self.keys.extend(may_be_mirrored.then(|| key_of_note(space, text)));
            self.fingerprints.extend(forgotten::fingerprints_of(space, memory, text));
        }
        Ok(())
    }

    /// The turns on either side of each plain turn among `rows`.
    pub(super) fn add_neighbours(&mut self, tx: &mut Tx, rows: &[MemoryRow]) -> Result<()> {
        // Facts may have been stored between two turns.
        const REACH: Slot = 4;
        let near = |slot: Slot| slot.saturating_sub(REACH)..=slot.saturating_add(REACH);
        let plain: Vec<_> =
            rows.iter().filter(|row| forgotten::needs_neighbours(&row.memory)).collect();
        let slots: BTreeSet<_> = plain.iter().flat_map(|row| near(row.slot)).collect();
        let around = tx.memories_at(self.space.id, &Vec::from_iter(slots))?.into_iter();
        let around: BTreeMap<_, _> = around.map(|row| (row.slot, row.memory)).collect();
        for MemoryRow { slot, memory, .. } in plain {
            let is_a_turn = |(at, other): &(&Slot, &Memory)| {
                *at != slot && other.kind.is_message() && other.session == memory.session
            };
            let before = around.range(*near(*slot).start()..=*slot).rfind(is_a_turn);
            let after = around.range(*slot..=*near(*slot).end()).find(is_a_turn);
            let beside = |(_, other)| forgotten::fingerprint_beside(&self.space, memory, other);
            self.fingerprints.extend(before.into_iter().chain(after).map(beside));
        }
        Ok(())
    }

    /// The words of every version of whatever has this name.
    pub(super) fn add_page(&mut self, tx: &mut Tx, kind: PageKind, name: &str) -> Result<()> {
        for latest in tx.pages_named(self.space.id, kind, name)? {
            // Generated lines are those of their sources, which may stay.
            let rows = tx.page_versions(self.space.id, latest.id)?;
            for page in rows.iter().map(|row| &row.page).filter(|page| !page.generated) {
                self.fingerprints.extend(forgotten::fingerprints_of_page(&self.space, &page.text));
            }
        }
        Ok(())
    }

    pub(super) fn add_statement(&mut self, words: &str) {
        self.fingerprints.extend(forgotten::fingerprints_of_statement(&self.space, words));
    }

    /// Without the fingerprints, so that only the same lines of the same source are kept out.
    pub(super) fn of_refs_only(self) -> Self {
        Self { fingerprints: Vec::new(), ..self }
    }

    pub(super) fn leave(self, tx: &mut Tx) -> Result<()> {
        tx.insert_tombstones(self.space.id, self.keys)?;
        tx.insert_fingerprints(self.space.id, self.fingerprints)
    }
}
