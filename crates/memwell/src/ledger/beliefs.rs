//! The facts as they were believed at one time.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::timeline::{LaneEntry, Timeline};
use super::{LATEST, Lane, Lanes, Ledger, Span};
use crate::types::{Act, Assertion, NameKey, Slot};
use crate::{FactStatus, Grounds, MemoryId, Result, TimeInput, Timestamp, Viewpoint, Zone};

/// A viewpoint in microseconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) as_of: i64,
    pub(crate) known_at: i64,
    pub(crate) all: bool,
    /// The caller named a time. Archived facts then count too, or the past would have gaps.
    pub(crate) is_named: bool,
}

impl Moment {
    /// What holds at `now`, by all that is known.
    pub(crate) fn at(now: Timestamp) -> Self {
        Self { as_of: now.unix_micros(), known_at: LATEST, all: false, is_named: false }
    }

    pub(crate) fn of(viewpoint: &Viewpoint, now: Timestamp, zone: &Zone) -> Result<Self> {
        let micros = |at: TimeInput| at.resolve_end(zone).map(Timestamp::unix_micros);
        let as_of = viewpoint.as_of.map(micros).transpose()?;
        let known_at = viewpoint.known_at.map(micros).transpose()?;
        Ok(Self {
            as_of: as_of.or(known_at).unwrap_or(now.unix_micros()),
            known_at: known_at.unwrap_or(LATEST),
            all: viewpoint.all,
            is_named: as_of.or(known_at).is_some(),
        })
    }
}

/// Every list of facts here is in the order in which they were opened.
#[derive(Clone)]
pub(crate) struct Beliefs {
    pub(crate) ledger: Ledger,
    pub(crate) lanes: Lanes,
    known_at: i64,
    by_lane: HashMap<Lane, LaneFacts>,
    spans: Vec<Arc<Span>>,
    by_assertion: HashMap<MemoryId, Arc<Span>>,
    by_slot: HashMap<Slot, Arc<Span>>,
    /// A fact stands here once for each of its assertions that the memory is the source of.
    by_source: HashMap<Slot, Vec<Arc<Span>>>,
    /// Without the withdrawn ones.
    by_entity: HashMap<NameKey, Vec<Arc<Span>>>,
    /// Made when the facts are first listed.
    listed: OnceLock<BTreeMap<ListKey, Arc<Span>>>,
    /// The types that were set by hand, by entity.
    set_types: HashMap<NameKey, String>,
    /// For each duplicate whose sources another fact has taken over, how many assertions do so.
    merged: HashMap<MemoryId, usize>,
    /// The size of the assertions' words.
    pub(super) text_bytes: usize,
}

#[derive(Clone, Default)]
struct LaneFacts {
    /// Those that don't count included.
    entries: Vec<LaneEntry>,
    spans: Vec<Arc<Span>>,
}

/// The subject in lower case, the relation, the start, when it was said, and the opener's number.
type ListKey = (String, Option<String>, Option<i64>, i64, i64);

impl Beliefs {
    pub(crate) fn of(ledger: &Ledger, known_at: i64) -> Self {
        let lanes = ledger.lanes(known_at);
        let set_types =
            ledger.types.iter().map(|(name, set)| (lanes.names.entity(name.key), set.clone()));
        let mut beliefs = Self {
            ledger: Ledger { assertions: Vec::new(), ..ledger.clone() },
            set_types: set_types.collect(),
            lanes,
            known_at,
            by_lane: HashMap::default(),
            spans: Vec::new(),
            by_assertion: HashMap::default(),
            by_slot: HashMap::default(),
            by_source: HashMap::default(),
            by_entity: HashMap::default(),
            listed: OnceLock::new(),
            merged: HashMap::default(),
            text_bytes: 0,
        };
        beliefs.update(ledger.assertions.clone());
        beliefs
    }

    /// What was believed at an earlier time, or else these.
    pub(crate) fn as_known_at(self: Arc<Self>, known_at: i64) -> Arc<Self> {
        if known_at == self.known_at { self } else { Self::of(&self.ledger, known_at).into() }
    }

    /// Takes in new assertions and the new state of old ones, and works out their lanes again.
    pub(super) fn update(&mut self, mut changed: Vec<Arc<Assertion>>) {
        changed.sort_by_key(|assertion| assertion.number);
        let mut touched = HashSet::default();
        for assertion in changed {
            if let Some(old) = self.ledger.put(Arc::clone(&assertion)) {
                touched.extend(self.remove_assertion(&old));
            }
            touched.extend(self.add_assertion(assertion));
        }
        let mut outdated = Vec::new();
        let mut fresh = Vec::new();
        for lane in touched {
            let facts = self.by_lane.entry(lane).or_default();
            let spans = spans_of(lane, &facts.entries, self.known_at);
            fresh.extend_from_slice(&spans);
            outdated.extend(std::mem::replace(&mut facts.spans, spans));
        }
        outdated.iter().for_each(|span| self.remove_from_indexes(span));
        // In order, so that each goes to the end of its lists where it can.
        fresh.sort_by_key(|span| span.opener().number);
        fresh.iter().for_each(|span| self.add_to_indexes(span));
    }

    /// Returns its lane, if it is in one.
    fn add_assertion(&mut self, assertion: Arc<Assertion>) -> Option<Lane> {
        self.text_bytes += text_bytes(&assertion);
        if let Some(duplicate) = assertion.merges.filter(|_| assertion.stands_at(self.known_at)) {
            *self.merged.entry(duplicate).or_default() += 1;
        }
        if assertion.act == Act::Dropped {
            return None;
        }
        let (lane, value) = self.lanes.place(&assertion.terms);
        push_sparingly(&mut self.by_lane.entry(lane).or_default().entries, (assertion, value));
        Some(lane)
    }

    fn remove_assertion(&mut self, assertion: &Assertion) -> Option<Lane> {
        self.text_bytes -= text_bytes(assertion);
        if let Some(duplicate) = assertion.merges.filter(|_| assertion.stands_at(self.known_at)) {
            *self.merged.entry(duplicate).or_default() -= 1;
        }
        let lane = self.lanes.place(&assertion.terms).0;
        self.by_lane.get_mut(&lane)?.entries.retain(|(held, _)| held.number != assertion.number);
        Some(lane)
    }

    fn add_to_indexes(&mut self, span: &Arc<Span>) {
        insert_in_order(&mut self.spans, span);
        self.by_slot.extend(span.opener().slot.map(|slot| (slot, Arc::clone(span))));
        for member in &span.members {
            self.by_assertion.insert(member.id, Arc::clone(span));
            if let Some(slot) = member.source_slot() {
                insert_in_order(self.by_source.entry(slot).or_default(), span);
            }
        }
        for entity in self.entities_of(span) {
            insert_in_order(self.by_entity.entry(entity).or_default(), span);
        }
        if let Some(listed) = self.listed.get_mut() {
            listed.insert(list_key(&self.lanes, span), Arc::clone(span));
        }
    }

    fn remove_from_indexes(&mut self, span: &Span) {
        remove_in_order(&mut self.spans, span);
        if let Some(slot) = span.opener().slot {
            self.by_slot.remove(&slot);
        }
        for member in &span.members {
            self.by_assertion.remove(&member.id);
            if let Some(slot) = member.source_slot() {
                remove_in_order(self.by_source.entry(slot).or_default(), span);
            }
        }
        for entity in self.entities_of(span) {
            remove_in_order(self.by_entity.entry(entity).or_default(), span);
        }
        if let Some(listed) = self.listed.get_mut() {
            listed.remove(&list_key(&self.lanes, span));
        }
    }

    /// Those that the fact is filed under.
    fn entities_of(&self, span: &Span) -> impl Iterator<Item = NameKey> + use<> {
        let (subject, object) = self.ends_of(span);
        let is_filed = span.void != Some(FactStatus::Withdrawn);
        let other = object.filter(|&object| object != subject);
        [subject].into_iter().chain(other).filter(move |_| is_filed)
    }

    pub(crate) fn spans(&self) -> impl DoubleEndedIterator<Item = &Span> + Clone {
        self.spans.iter().map(Arc::as_ref)
    }

    /// By subject, relation and time, from the start or after a fact.
    pub(super) fn listed_after(
        &self,
        last: Option<&Span>,
    ) -> impl Iterator<Item = &Span> + use<'_> {
        let keyed = |span: &Arc<Span>| (list_key(&self.lanes, span), Arc::clone(span));
        let listed = self.listed.get_or_init(|| self.spans.iter().map(keyed).collect());
        let start =
            last.map_or(Bound::Unbounded, |last| Bound::Excluded(list_key(&self.lanes, last)));
        listed.range((start, Bound::Unbounded)).map(|(_, span)| &**span)
    }

    /// The fact that an assertion opens or repeats.
    pub(crate) fn span(&self, assertion: MemoryId) -> Option<&Span> {
        self.by_assertion.get(&assertion).map(Arc::as_ref)
    }

    #[inline]
    pub(crate) fn span_at(&self, slot: Slot) -> Option<&Span> {
        self.by_slot.get(&slot).map(Arc::as_ref)
    }

    pub(crate) fn drawn_from(&self, source: Slot) -> impl Iterator<Item = &Span> {
        self.by_source.get(&source).into_iter().flatten().map(Arc::as_ref)
    }

    /// The facts whose subject or object goes by this name.
    pub(crate) fn about(&self, name: NameKey) -> impl DoubleEndedIterator<Item = &Span> {
        let spans = self.by_entity.get(&self.lanes.names.entity(name));
        spans.into_iter().flatten().map(Arc::as_ref)
    }

    /// Without the withdrawn ones.
    pub(crate) fn in_lane(&self, lane: Lane) -> impl DoubleEndedIterator<Item = &Span> {
        let spans = self.by_lane.get(&lane).into_iter().flat_map(|facts| &facts.spans);
        spans.map(Arc::as_ref).filter(|span| span.void != Some(FactStatus::Withdrawn))
    }

    /// Every entity that a fact speaks of, or that has been given a type.
    pub(super) fn entity_keys(&self) -> HashSet<NameKey> {
        self.by_entity.keys().chain(self.set_types.keys()).copied().collect()
    }

    /// The one that was set by hand, or else the first that was given, unless a later one narrows it.
    pub(crate) fn type_of(&self, name: NameKey) -> Option<String> {
        let entity = self.lanes.names.entity(name);
        if let Some(set) = self.set_types.get(&entity) {
            return Some(set.clone());
        }
        let mut found: Option<&String> = None;
        for terms in self.about(entity).map(|span| &span.opener().terms) {
            for (name, stated) in terms.names().zip([&terms.subject_type, &terms.object_type]) {
                if let Some(stated) = stated
                    && self.lanes.names.entity(name.key) == entity
                    && found.is_none_or(|old| self.lanes.vocabulary.is_a(stated, old))
                {
                    found = Some(stated);
                }
            }
        }
        found.cloned()
    }

    /// The entities of its subject and its object.
    pub(crate) fn ends_of(&self, span: &Span) -> (NameKey, Option<NameKey>) {
        let object = span.opener().terms.object.as_ref();
        (span.lane.subject, object.map(|object| self.lanes.names.entity(object.key)))
    }

    pub(crate) fn successor(&self, span: &Span) -> Option<&Span> {
        self.span(span.successor?)
    }

    /// What holds in the fact's lane, or else in the lane of what took its place.
    pub(crate) fn holding_after<'a>(&'a self, span: &'a Span, as_of: i64) -> Option<&'a Span> {
        const MOST_LANES: usize = 8;
        let line = std::iter::successors(Some(span), |span| self.successor(span));
        line.take(MOST_LANES).find_map(|span| self.in_lane(span.lane).rfind(|s| s.holds_at(as_of)))
    }

    /// Each fact that the memory at `slot` states and that no longer holds, with the one that
    /// holds instead.
    pub(crate) fn outdated_in(
        &self,
        slot: Slot,
        as_of: i64,
    ) -> impl Iterator<Item = (&Span, Option<&Span>)> {
        // An edited message no longer says what its old words did, and a misread one never did.
        let is_said = |span: &&Span| {
            ![Grounds::SourceEdited, Grounds::Misread]
                .iter()
                .any(|&it| span.opener().is_withdrawn_for(it))
        };
        let is_over = move |span: &&Span| {
            !matches!(span.status_at(as_of), FactStatus::Current | FactStatus::Upcoming)
        };
        let stated = self.drawn_from(slot).filter(is_said).chain(self.span_at(slot));
        stated
            .filter(is_over)
            .map(move |span| (span, self.holding_after(span, as_of)))
            // After Taipei, Tokyo and Taipei again, the first statement is true once more.
            .filter(|(old, now)| {
                now.is_none_or(|now| (now.lane, now.value) != (old.lane, old.value))
            })
    }

    /// Whether somebody has archived or hidden the memory at `slot`, or for a fact all its sources.
    pub(crate) fn is_set_aside_at(&self, slot: Slot) -> bool {
        self.ledger.set_aside.contains(&slot)
            || self.span_at(slot).is_some_and(|span| self.has_only_sources_set_aside(span))
    }

    pub(crate) fn has_only_sources_set_aside(&self, span: &Span) -> bool {
        let is_set_aside = |(slot, _)| self.ledger.set_aside.contains(&slot);
        !self.ledger.set_aside.is_empty()
            && span.supporters().all(|said| said.cited().any(is_set_aside))
    }

    fn has_archived_memory(&self, span: &Span) -> bool {
        span.opener().slot.is_some_and(|slot| self.ledger.archived.contains(&slot))
    }

    /// Whether the fact is passed over although it may hold. Age alone is no reason for that.
    fn is_set_aside(&self, span: &Span) -> bool {
        let fact = span.opener();
        fact.slot.is_some_and(|slot| self.is_set_aside_at(slot))
            || self.merged.get(&fact.id).is_some_and(|&count| count > 0)
                && self.has_archived_memory(span)
    }

    pub(crate) fn is_archived(&self, span: &Span) -> bool {
        let is_closed = span.end.is_some() || span.void.is_some();
        self.is_set_aside(span) || is_closed && self.has_archived_memory(span)
    }

    /// Whether the fact holds, and is offered to those who name no time.
    pub(crate) fn is_current(&self, span: &Span, now: i64) -> bool {
        span.holds_at(now) && !self.is_set_aside(span)
    }

    pub(crate) fn shows(&self, span: &Span, moment: Moment) -> bool {
        moment.all || span.holds_at(moment.as_of) && (moment.is_named || !self.is_set_aside(span))
    }
}

/// A lane's timeline, and the facts that were believed once and have been corrected or undone.
fn spans_of(lane: Lane, entries: &[LaneEntry], known_at: i64) -> Vec<Arc<Span>> {
    let standing = entries.iter().filter(|(assertion, _)| assertion.stands_at(known_at));
    let withdrawn = entries.iter().filter_map(|(opener, value)| {
        let was_a_fact = opener.act == Act::Holds && opener.slot.is_some() && !opener.is_held;
        let withdrawal =
            opener.withdrawal.filter(|it| was_a_fact && it.at.unix_micros() <= known_at)?;
        let span = Span::opened_by(lane, *value, opener);
        Some(Span { void: Some(FactStatus::Withdrawn), successor: withdrawal.replacement, ..span })
    });
    let timeline = Timeline::new(lane, standing.cloned().collect());
    let mut spans: Vec<_> = timeline.spans.into_iter().chain(withdrawn).map(Arc::new).collect();
    spans.sort_by_key(|span| span.opener().number);
    spans.shrink_to_fit();
    spans
}

fn list_key(lanes: &Lanes, span: &Span) -> ListKey {
    let fact = span.opener();
    (
        lanes.names.spelling(&fact.terms.subject).to_lowercase(),
        lanes.relation_name(&fact.terms),
        span.start.map(Timestamp::unix_micros),
        fact.said_at.unix_micros(),
        fact.number,
    )
}

fn insert_in_order(spans: &mut Vec<Arc<Span>>, span: &Arc<Span>) {
    let number = span.opener().number;
    match spans.last().is_none_or(|last| last.opener().number <= number) {
        true => push_sparingly(spans, Arc::clone(span)),
        false => {
            spans.insert(spans.partition_point(|it| it.opener().number < number), Arc::clone(span))
        }
    }
}

fn remove_in_order(spans: &mut Vec<Arc<Span>>, span: &Span) {
    if let Ok(place) = spans.binary_search_by_key(&span.opener().number, |it| it.opener().number) {
        spans.remove(place);
    }
}

/// Most of these lists never get a second item, and a first push would make room for four.
fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.is_empty() {
        list.reserve_exact(1);
    }
    list.push(item);
}

fn text_bytes(Assertion { terms, evidence, note, .. }: &Assertion) -> usize {
    let names: usize = terms.names().map(|name| name.spelling.len()).sum();
    let quote = evidence.as_ref().map_or(0, |evidence| evidence.quote.len());
    names + terms.text.len() + quote + note.as_ref().map_or(0, String::len)
}
