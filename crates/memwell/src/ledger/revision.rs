//! Changes to the ledger within one transaction. Every path that alters facts goes through here.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::reading::{self, Extent};
use super::timeline::{LaneEntry, Timeline};
use super::{Beliefs, LATEST, Lane, Lanes, Ledger, Names, Span};
use crate::guard::keys_of_fact;
use crate::store::NewRow;
use crate::types::{
    Act, Assertion, Clearance, DEFAULT_SOURCE, Merge, Name, NameKey, Slot, Terms, Withdrawal,
    may_close,
};
use crate::unit_of_work::UnitOfWork;
use crate::{
    Asserted, ChangeAction, Grounds, Kind, Memory, MemoryId, Operation, Result, Timestamp,
};

pub(crate) struct Revision {
    pub(crate) ledger: Ledger,
    pub(crate) lanes: Lanes,
    /// When all of it is recorded.
    pub(crate) now: Timestamp,
    next_number: i64,
    /// Worked out when first needed, and dropped by anything but a new assertion.
    entries: Option<HashMap<Lane, Vec<LaneEntry>>>,
    timelines: HashMap<Lane, Timeline>,
    /// Only under a strict ontology.
    types: HashMap<NameKey, String>,
    changed: BTreeSet<i64>,
    changed_merges: BTreeSet<i64>,
    restated: Vec<Slot>,
    /// The archived facts that had ended, before anything was taken back.
    archived_as_ended: Option<Vec<Slot>>,
}

impl Revision {
    /// Reads at least `extent`. A strict ontology needs every entity's type, and the guard's rules on
    /// keys need every spelling of a relation.
    pub(crate) fn open(work: &mut UnitOfWork, extent: Extent) -> Result<Self> {
        let space = work.space.id;
        let mut ledger = match extent {
            Extent::Lanes(statements) if work.options().guard.looks_at_keys() => {
                let subjects: Vec<_> = statements.iter().map(|terms| terms.subject.key).collect();
                reading::read(work.tx, space, Extent::Subjects(&subjects))?
            }
            _ => reading::read(work.tx, space, extent)?,
        };
        let lanes = ledger.lanes(LATEST);
        let mut types = HashMap::default();
        if lanes.vocabulary.ontology.strict {
            if !matches!(extent, Extent::All) {
                ledger = reading::read(work.tx, space, Extent::All)?;
            }
            let beliefs = Beliefs::of(&ledger, LATEST);
            let typed = |key| Some((key, beliefs.type_of(key)?));
            types.extend(beliefs.entity_keys().into_iter().filter_map(typed));
        }
        let (next_number, now) = work.tx.next_assertion(space)?;
        Ok(Self {
            ledger,
            lanes,
            now,
            next_number,
            entries: None,
            timelines: HashMap::default(),
            types,
            changed: BTreeSet::new(),
            changed_merges: BTreeSet::new(),
            restated: Vec::new(),
            archived_as_ended: None,
        })
    }

    /// Holds a statement to the ontology, and notes the types that it gives.
    pub(super) fn fit(&mut self, terms: &mut Terms) -> Result<()> {
        let Lanes { names, vocabulary } = &self.lanes;
        vocabulary.fit(terms, |name| self.types.get(&names.entity(name)).cloned())?;
        for (name, stated) in terms.names().zip([&terms.subject_type, &terms.object_type]) {
            if let Some(stated) = stated {
                self.types.entry(names.entity(name.key)).or_insert_with(|| stated.clone());
            }
        }
        Ok(())
    }

    /// Records an assertion with what it does to its timeline. `grounds` overrides why.
    pub(crate) fn assert(
        &mut self,
        mut assertion: Assertion,
        grounds: Option<Grounds>,
    ) -> Asserted {
        self.stamp(&mut assertion);
        let (lane, value) = self.lanes.place(&assertion.terms);
        let entries = self.entries.get_or_insert_with(|| self.lanes.entries(&self.ledger, LATEST));
        let timeline = (self.timelines.entry(lane))
            .or_insert_with(|| Timeline::new(lane, entries.remove(&lane).unwrap_or_default()));
        timeline.push((Arc::new(assertion.clone()), value));

        let (mut outcome, span) = outcome(&assertion, &timeline.spans);
        if let Some(span) = span.filter(|_| outcome.reason == Grounds::Restated)
            && span.holds_at(self.now.unix_micros())
            && assertion.trust >= span.opener().trust
        {
            self.restated.extend(span.opener().slot.filter(|s| self.ledger.archived.contains(s)));
        }
        outcome.reason = grounds.unwrap_or(outcome.reason);
        assertion.op = outcome.op;
        assertion.grounds = outcome.reason;
        assertion.replaced = outcome.replaced;
        self.keep(assertion);
        outcome
    }

    /// Records an assertion, and an ending in another lane that is made for it.
    pub(super) fn assert_in_place_of(
        &mut self,
        assertion: Assertion,
        ending: Assertion,
    ) -> Asserted {
        let mut outcome = self.assert(assertion, None);
        if outcome.reason == Grounds::Outranked {
            return outcome;
        }
        let ended = self.assert(Assertion { cause: Some(outcome.step), ..ending }, None);
        if ended.op == Operation::Delete {
            outcome = self.restate(outcome, Grounds::Corrected, ended.id);
        }
        outcome
    }

    /// Makes an outcome an update that replaces a fact.
    pub(super) fn restate(
        &mut self,
        outcome: Asserted,
        reason: Grounds,
        replaced: MemoryId,
    ) -> Asserted {
        let op = Operation::Update;
        let replaced = Some(replaced);
        self.amend(outcome.step, |assertion| {
            assertion.op = op;
            assertion.grounds = reason;
            assertion.replaced = replaced;
        });
        Asserted { op, reason, replaced, ..outcome }
    }

    pub(super) fn keep_dropped(&mut self, mut assertion: Assertion) {
        self.stamp(&mut assertion);
        self.keep(assertion);
    }

    /// From now on these don't count, nor, without a replacement, the endings made for them.
    pub(crate) fn withdraw(
        &mut self,
        ids: &[MemoryId],
        grounds: Grounds,
        replacement: Option<MemoryId>,
    ) {
        let withdrawal = Some(Withdrawal { at: self.now, grounds, replacement });
        let ids: HashSet<_> = ids.iter().collect();
        self.note_ended();
        for held in &mut self.ledger.assertions {
            let cause = held.cause.filter(|_| replacement.is_none());
            let is_named = ids.contains(&held.id) || cause.is_some_and(|id| ids.contains(&id));
            if is_named && held.act != Act::Dropped && held.withdrawal.is_none() {
                Arc::make_mut(held).withdrawal = withdrawal;
                self.changed.insert(held.number);
            }
        }
        self.rearrange();
    }

    /// Call it before an assertion goes. A fact that is reopened then comes out of the archive too.
    pub(super) fn note_ended(&mut self) {
        if self.archived_as_ended.is_none() && !self.ledger.archived.is_empty() {
            let beliefs = Beliefs::of(&self.ledger, LATEST);
            let now = self.now.unix_micros();
            let has_ended =
                |slot: &Slot| beliefs.span_at(*slot).is_some_and(|span| !span.holds_at(now));
            self.archived_as_ended =
                Some(self.ledger.archived.iter().copied().filter(has_ended).collect());
        }
    }

    /// Withdraws those of them that stand. What they had corrected is asserted anew, so that the
    /// past stays as it was believed. Returns each that stood, with what was asserted in its place.
    pub(crate) fn take_back(
        &mut self,
        ids: &[MemoryId],
        grounds: Grounds,
    ) -> Result<HashMap<MemoryId, Vec<MemoryId>>> {
        let named: HashSet<_> = ids.iter().copied().collect();
        let standing =
            self.ledger.assertions.iter().filter(|a| named.contains(&a.id) && a.stands_at(LATEST));
        let standing: Vec<_> = standing.map(|assertion| assertion.id).collect();
        self.withdraw(&standing, grounds, None);
        // Each that is undone, with the one among those that stood which undoes it.
        let mut undone: HashMap<_, _> = standing.iter().map(|&id| (id, id)).collect();
        let mut corrected = Vec::new();
        for old in self.ledger.assertions.iter().rev() {
            let replacement = old.withdrawal.and_then(|withdrawal| withdrawal.replacement);
            let Some(&last) = replacement.and_then(|id| undone.get(&id)) else { continue };
            // A correction of a correction goes back to before both.
            if named.contains(&old.id) {
                undone.insert(old.id, last);
            } else {
                corrected.push((last, Arc::clone(old)));
            }
        }
        let renamed_at = self.times_of_corrections(|id| undone.contains_key(id));
        self.split(|merge| renamed_at.contains(&merge.merged_at));

        let mut copies: HashMap<_, _> = standing.into_iter().map(|id| (id, Vec::new())).collect();
        for (last, old) in corrected.into_iter().rev() {
            let id = MemoryId::random(old.id.space)?;
            self.assert(Assertion { id, withdrawal: None, slot: None, ..(*old).clone() }, None);
            copies.entry(last).or_default().push(id);
        }
        Ok(copies)
    }

    /// Lets those of them that a rollback has withdrawn count again, as if it never had.
    pub(crate) fn reinstate(&mut self, ids: &[MemoryId]) {
        self.note_ended();
        for assertion in self.ledger.assertions.iter_mut().filter(|a| ids.contains(&a.id)) {
            if assertion.is_withdrawn_for(Grounds::RolledBack) {
                Arc::make_mut(assertion).withdrawal = None;
                self.changed.insert(assertion.number);
            }
        }
        let renamed_at = self.times_of_corrections(|id| ids.contains(id));
        for merge in self.ledger.merges.iter_mut().filter(|m| renamed_at.contains(&m.merged_at)) {
            merge.undone_at = None;
            self.changed_merges.insert(merge.number);
        }
        self.rearrange();
    }

    /// A merge of the same instant is a part of the correction.
    fn times_of_corrections(&self, is_wanted: impl Fn(&MemoryId) -> bool) -> HashSet<i64> {
        let corrections = self.ledger.assertions.iter().filter(|a| a.grounds == Grounds::Corrected);
        corrections.filter(|a| is_wanted(&a.id)).map(|a| a.recorded_at.unix_micros()).collect()
    }

    /// Holds these assertions, or lets them count again. Returns the slots of their memories.
    pub(crate) fn set_held(&mut self, ids: &HashSet<MemoryId>, is_held: bool) -> Vec<Slot> {
        self.note_ended();
        let mut slots = Vec::new();
        for assertion in self.ledger.assertions.iter_mut().filter(|a| ids.contains(&a.id)) {
            if assertion.is_held != is_held {
                Arc::make_mut(assertion).is_held = is_held;
                self.changed.insert(assertion.number);
                slots.extend(assertion.slot);
            }
        }
        self.rearrange();
        slots
    }

    /// What the guard's patterns know a statement by: each spelling under which it would compete.
    pub(crate) fn keys_of(&self, terms: &Terms) -> Vec<String> {
        let Lanes { names, vocabulary } = &self.lanes;
        let subject = names.entity(terms.subject.key);
        let relation = vocabulary.relation_of(terms);
        let rivals =
            self.ledger.assertions.iter().map(|assertion| &assertion.terms).filter(|other| {
                names.entity(other.subject.key) == subject
                    && vocabulary.relation_of(other) == relation
            });
        let mut keys = BTreeSet::new();
        for rival in rivals.chain([terms]) {
            let subjects = names.aliases(subject).map(|(_, alias)| alias);
            let subjects =
                subjects.chain([&*rival.subject.spelling, names.spelling(&rival.subject)]);
            let relation = rival.relation.as_ref().map(|name| &*name.spelling);
            keys.extend(keys_of_fact(subjects, relation));
        }
        Vec::from_iter(keys)
    }

    /// Whether the statement's subject has had a value for its relation, other than this one.
    pub(super) fn has_other_value(&self, terms: &Terms) -> bool {
        let place = self.lanes.place(terms);
        self.ledger.assertions.iter().filter(|a| a.stands_at(LATEST)).any(|assertion| {
            let other = self.lanes.place(&assertion.terms);
            (other.0.subject, other.0.relation) == (place.0.subject, place.0.relation)
                && other != place
        })
    }

    pub(crate) fn amend(&mut self, id: MemoryId, change: impl FnOnce(&mut Assertion)) {
        if let Some(held) = self.ledger.assertions.iter_mut().rfind(|held| held.id == id) {
            change(Arc::make_mut(held));
            self.changed.insert(held.number);
        }
    }

    /// Returns the merge's number, which no other has ever had.
    pub(crate) fn merge(&mut self, alias: Name, entity: Name) -> i64 {
        let merged_at = self.now.unix_micros();
        let number = self.ledger.merges.last().map_or(0, |last| last.number + 1).max(merged_at);
        self.ledger.merges.push(Merge { number, alias, entity, merged_at, undone_at: None });
        self.changed_merges.insert(number);
        self.rearrange();
        number
    }

    /// Undoes the standing merges that `wanted` picks, and says whether there were any.
    pub(crate) fn split(&mut self, wanted: impl Fn(&Merge) -> bool) -> bool {
        let before = self.changed_merges.len();
        for merge in self.ledger.merges.iter_mut().filter(|m| m.undone_at.is_none() && wanted(m)) {
            merge.undone_at = Some(self.now.unix_micros());
            self.changed_merges.insert(merge.number);
        }
        self.rearrange();
        self.changed_merges.len() > before
    }

    fn rearrange(&mut self) {
        self.entries = None;
        self.timelines.clear();
        self.lanes.names = Names::at(&self.ledger.merges, LATEST);
    }

    fn stamp(&mut self, assertion: &mut Assertion) {
        assertion.number = self.next_number;
        assertion.recorded_at = self.now;
        self.next_number += 1;
    }

    fn keep(&mut self, assertion: Assertion) {
        self.changed.insert(assertion.number);
        self.ledger.put(Arc::new(assertion));
    }

    /// Gives every fact that lacks one its memory, stores it all, and logs the change.
    pub(crate) fn commit(mut self, work: &mut UnitOfWork) -> Result<()> {
        let beliefs = Beliefs::of(&self.ledger, LATEST);
        let facts = beliefs.spans().filter(|span| span.void.is_none()).map(Span::opener);
        let new: Vec<_> = facts.filter(|opener| opener.slot.is_none()).collect();
        let cited: Vec<_> = new.iter().filter_map(|opener| opener.source_slot()).collect();
        let sources = work.tx.memories_at(work.space.id, &cited)?.into_iter();
        let sources: HashMap<_, _> = sources.map(|row| (row.slot, row.memory)).collect();
        let source_of = |opener: &Assertion| sources.get(&opener.source_slot()?);
        let rows: Vec<NewRow> = new.iter().map(|a| memory_of(a, source_of(a)).into()).collect();

        let slots = work.insert_unlogged(&Vec::from_iter(&rows))?;
        for (slot, opener) in slots.clone().zip(new) {
            self.keep(Assertion { slot: Some(slot), ..opener.clone() });
        }
        let all = self.ledger.assertions.iter().map(Arc::as_ref);
        let changed: Vec<_> = all.filter(|a| self.changed.contains(&a.number)).collect();
        work.tx.save_assertions(work.space, &changed)?;
        for merge in self.ledger.merges.iter().filter(|m| self.changed_merges.contains(&m.number)) {
            work.tx.save_merge(work.space.id, merge)?;
        }
        work.log(ChangeAction::Asserted, &slots.collect::<Vec<_>>())?;

        let mut reopened = self.archived_as_ended.unwrap_or_default();
        reopened.retain(|&slot| {
            beliefs.span_at(slot).is_some_and(|span| span.holds_at(self.now.unix_micros()))
        });
        let reopened = work.tx.memories_at(work.space.id, &reopened)?.into_iter();
        self.restated.extend(reopened.filter(|row| !row.memory.hidden).map(|row| row.slot));
        let restored = work.tx.restore(work.space.id, &self.restated)?;
        work.log_any(ChangeAction::Restored, &restored)
    }
}

/// What an assertion has done to a timeline that now holds it, and to which fact.
fn outcome<'a>(assertion: &Assertion, spans: &'a [Span]) -> (Asserted, Option<&'a Span>) {
    let id = assertion.id;
    let own = spans.iter().rfind(|span| assertion.act == Act::Holds && span.has(id));
    let closed = spans.iter().rfind(|span| span.is_closed_by(id));
    let (op, reason) = match (own, closed) {
        (None, Some(_)) => (Operation::Delete, Grounds::Ended),
        (None, None) => (Operation::Noop, why_nothing_ended(assertion, spans)),
        (Some(own), _) if own.void.is_some() => (Operation::Noop, Grounds::Outranked),
        (Some(own), _) if own.is_closed_by(id) => (Operation::Update, Grounds::EndGiven),
        (Some(own), _) if own.members.len() > 1 => (Operation::Noop, Grounds::Restated),
        (Some(own), Some(old)) if own.value == old.value => {
            (Operation::Update, Grounds::MoreTrusted)
        }
        (Some(own), Some(_)) if own.lane.object.is_some() => (Operation::Update, Grounds::Opposite),
        (Some(_), Some(_)) => (Operation::Update, Grounds::OneValue),
        (Some(own), None) if own.closer.is_some() => (Operation::Add, Grounds::Backdated),
        (Some(_), None) => (Operation::Add, Grounds::New),
    };
    let span = own.or(closed);
    let fact = span.map_or(assertion, Span::opener);
    let replaced = closed.filter(|old| own.is_some() && !old.has(id)).map(|old| old.opener().id);
    let text = fact.terms.text.clone();
    (Asserted { id: fact.id, op, reason, text, replaced, step: id, findings: Vec::new() }, span)
}

fn why_nothing_ended(ending: &Assertion, spans: &[Span]) -> Grounds {
    let open = spans.iter().rfind(|span| span.holds_at(ending.start().unix_micros()));
    match open.is_some_and(|span| !may_close(ending.trust, span.opener().trust)) {
        true => Grounds::Outranked,
        false => Grounds::NothingToEnd,
    }
}

fn memory_of(opener: &Assertion, source: Option<&Memory>) -> Memory {
    let text = opener.terms.text.clone();
    Memory {
        speaker: source.and_then(|source| source.speaker.clone()),
        session: source.and_then(|source| source.session.clone()),
        source: source.map_or(DEFAULT_SOURCE, |source| &source.source).into(),
        writer: opener.writer.clone(),
        clearance: Clearance { policy: 0, is_released: opener.is_released },
        created_at: opener.recorded_at,
        updated_at: opener.recorded_at,
        ..Memory::plain(opener.id, Kind::Fact, text, opener.said_at, opener.trust)
    }
}
