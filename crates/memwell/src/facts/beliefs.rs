//! The facts as they were believed at one time.

use foldhash::{HashMap, HashSet};

use super::{Act, Key, LATEST, Lane, Lanes, Ledger, Name, Span, Timeline};
use crate::model::Slot;
use crate::{
    Entity, Fact, FactStatus, Grounds, MemoryId, Result, TimeInput, Timestamp, Viewpoint, Zone,
};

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

pub(crate) struct Beliefs {
    pub(crate) lanes: Lanes,
    /// In the order in which they were opened.
    pub(crate) spans: Vec<Span>,
    /// These five hold places in `spans`.
    by_assertion: HashMap<MemoryId, usize>,
    by_slot: HashMap<Slot, usize>,
    by_source: HashMap<Slot, Vec<usize>>,
    by_entity: HashMap<Key, Vec<usize>>,
    by_lane: HashMap<Lane, Vec<usize>>,
    /// By entity.
    pub(crate) types: HashMap<Key, String>,
    archived: HashSet<Slot>,
    set_aside: HashSet<Slot>,
    /// The duplicates whose sources another fact has taken over.
    merged: HashSet<MemoryId>,
}

impl Beliefs {
    pub(crate) fn of(ledger: &Ledger, known_at: i64) -> Self {
        let lanes = ledger.lanes(known_at);
        let entries = lanes.entries(ledger, known_at).into_iter();
        let mut spans: Vec<_> =
            entries.flat_map(|(lane, e)| Timeline::new(lane, e).spans).collect();
        spans.extend(withdrawn(ledger, &lanes, known_at));
        spans.sort_by_key(|span| span.opener().number);
        let standing = ledger.assertions.iter().filter(|assertion| assertion.stands_at(known_at));

        let mut beliefs = Self {
            by_assertion: HashMap::default(),
            by_slot: HashMap::default(),
            by_source: HashMap::default(),
            by_entity: HashMap::default(),
            by_lane: HashMap::default(),
            types: HashMap::default(),
            archived: ledger.archived.clone(),
            set_aside: ledger.set_aside.clone(),
            merged: standing.filter_map(|assertion| assertion.merges).collect(),
            spans: Vec::new(),
            lanes,
        };
        spans.iter().enumerate().for_each(|(place, span)| beliefs.file(place, span));
        beliefs.spans = spans;
        for (name, set) in &ledger.types {
            beliefs.types.insert(beliefs.lanes.names.entity(name.key), set.clone());
        }
        beliefs
    }

    fn file(&mut self, place: usize, span: &Span) {
        self.by_slot.extend(span.opener().slot.map(|slot| (slot, place)));
        for member in &span.members {
            self.by_assertion.insert(member.id, place);
            if let Some(slot) = member.source_slot() {
                self.by_source.entry(slot).or_default().push(place);
            }
        }
        if span.void == Some(FactStatus::Withdrawn) {
            return;
        }
        self.by_lane.entry(span.lane).or_default().push(place);
        let terms = &span.opener().terms;
        for (name, stated) in terms.names().zip([&terms.subject_type, &terms.object_type]) {
            let entity = self.lanes.names.entity(name.key);
            let places = self.by_entity.entry(entity).or_default();
            places.extend((places.last() != Some(&place)).then_some(place));
            // The first type that was given, unless a later one narrows it.
            if let Some(stated) = stated
                && self.types.get(&entity).is_none_or(|old| self.lanes.vocabulary.is_a(stated, old))
            {
                self.types.insert(entity, stated.clone());
            }
        }
    }

    /// The fact that an assertion opens or repeats.
    pub(crate) fn span(&self, assertion: MemoryId) -> Option<&Span> {
        self.by_assertion.get(&assertion).map(|&place| &self.spans[place])
    }

    pub(crate) fn span_at(&self, slot: Slot) -> Option<&Span> {
        self.by_slot.get(&slot).map(|&place| &self.spans[place])
    }

    pub(crate) fn drawn_from(&self, source: Slot) -> impl Iterator<Item = &Span> {
        self.by_source.get(&source).into_iter().flatten().map(|&place| &self.spans[place])
    }

    /// The facts whose subject or object goes by this name.
    pub(crate) fn about(&self, name: Key) -> impl Iterator<Item = &Span> {
        let places = self.by_entity.get(&self.lanes.names.entity(name));
        places.into_iter().flatten().map(|&place| &self.spans[place])
    }

    pub(crate) fn in_lane(&self, lane: Lane) -> impl DoubleEndedIterator<Item = &Span> {
        self.by_lane.get(&lane).into_iter().flatten().map(|&place| &self.spans[place])
    }

    /// The entities of its subject and its object.
    pub(crate) fn ends_of(&self, span: &Span) -> (Key, Option<Key>) {
        let object = span.opener().terms.object.as_ref();
        (span.lane.subject, object.map(|object| self.lanes.names.entity(object.key)))
    }

    pub(crate) fn successor(&self, span: &Span) -> Option<&Span> {
        self.span(span.successor?)
    }

    pub(crate) fn type_of(&self, name: Key) -> Option<String> {
        self.types.get(&self.lanes.names.entity(name)).cloned()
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
        // An edited message no longer says what its old words did.
        let is_said = |span: &&Span| !span.opener().is_withdrawn_for(Grounds::SourceEdited);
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
        self.set_aside.contains(&slot)
            || self.span_at(slot).is_some_and(|span| self.has_only_sources_set_aside(span))
    }

    pub(crate) fn has_only_sources_set_aside(&self, span: &Span) -> bool {
        let is_set_aside = |(slot, _)| self.set_aside.contains(&slot);
        !self.set_aside.is_empty() && span.supporters().all(|said| said.cited().any(is_set_aside))
    }

    fn has_archived_memory(&self, span: &Span) -> bool {
        span.opener().slot.is_some_and(|slot| self.archived.contains(&slot))
    }

    /// Whether the fact is passed over although it may hold. Age alone is no reason for that.
    fn is_put_away(&self, span: &Span) -> bool {
        let fact = span.opener();
        fact.slot.is_some_and(|slot| self.is_set_aside_at(slot))
            || self.merged.contains(&fact.id) && self.has_archived_memory(span)
    }

    pub(crate) fn is_archived(&self, span: &Span) -> bool {
        let is_closed = span.end.is_some() || span.void.is_some();
        self.is_put_away(span) || is_closed && self.has_archived_memory(span)
    }

    /// Whether the fact holds, and is offered to those who name no time.
    pub(crate) fn is_current(&self, span: &Span, now: i64) -> bool {
        span.holds_at(now) && !self.is_put_away(span)
    }

    pub(crate) fn shows(&self, span: &Span, moment: Moment) -> bool {
        moment.all || span.holds_at(moment.as_of) && (moment.is_named || !self.is_put_away(span))
    }

    pub(crate) fn fact(&self, span: &Span, as_of: i64) -> Fact {
        let opener = span.opener();
        let Lanes { names, vocabulary } = &self.lanes;
        let terms = &opener.terms;
        let relation = |name: &Name| {
            vocabulary.relation(name.key).map_or(name, |known| &known.name).spelling.clone()
        };
        let recorded = span.members.iter().map(|member| member.recorded_at);
        let created_at = recorded.min_by_key(|at| at.unix_micros()).unwrap_or(opener.recorded_at);
        let closed_at = span.closer.as_ref().map(|closer| {
            std::cmp::max_by_key(closer.recorded_at, created_at, |at| at.unix_micros())
        });
        let sources = span.supporters().flat_map(|member| {
            member.cited().map(|(_, id)| id).chain(member.evidence.is_none().then_some(member.id))
        });
        let mut seen = HashSet::default();
        Fact {
            id: opener.id,
            text: terms.text.clone(),
            subject: names.spelling(&terms.subject).into(),
            relation: terms.relation.as_ref().map(relation),
            object: terms.object.as_ref().map(|object| names.spelling(object).into()),
            fact_type: terms.fact_type,
            status: span.status_at(as_of),
            valid_at: span.start,
            invalid_at: span.end,
            created_at,
            expired_at: match span.void {
                Some(FactStatus::Withdrawn) => opener.withdrawal.map(|withdrawal| withdrawal.at),
                _ => closed_at,
            },
            superseded_by: self.successor(span).map(|successor| successor.opener().id),
            trust: opener.trust,
            sources: sources.filter(|id| seen.insert(*id)).collect(),
            archived: self.is_archived(span),
        }
    }

    pub(crate) fn entity(&self, name: Key) -> Option<Entity> {
        let names = &self.lanes.names;
        let key = names.entity(name);
        let mut written = self.about(key).flat_map(|span| span.opener().terms.names());
        let first = written.find(|name| names.entity(name.key) == key)?;
        let mut aliases: Vec<String> = names.aliases(key).map(|(_, name)| name.into()).collect();
        aliases.sort();
        Some(Entity {
            name: names.spelling(first).into(),
            entity_type: self.type_of(key),
            aliases,
            facts: self.about(key).count() as u64,
        })
    }

    /// Those with the most facts first.
    pub(crate) fn entities(&self) -> Vec<Entity> {
        let mut all: Vec<_> = self.by_entity.keys().filter_map(|&key| self.entity(key)).collect();
        all.sort_by(|a, b| b.facts.cmp(&a.facts).then_with(|| a.name.cmp(&b.name)));
        all
    }
}

/// The facts that were believed once, and have been corrected or undone.
fn withdrawn(ledger: &Ledger, lanes: &Lanes, known_at: i64) -> impl Iterator<Item = Span> {
    let were_facts =
        ledger.assertions.iter().filter(|a| a.act == Act::Holds && a.slot.is_some() && !a.is_held);
    were_facts.filter_map(move |opener| {
        let withdrawal = opener.withdrawal.filter(|w| w.at.unix_micros() <= known_at)?;
        let (lane, value) = lanes.place(&opener.terms);
        let void = Some(FactStatus::Withdrawn);
        let successor = withdrawal.replacement;
        Some(Span { void, successor, ..Span::opened_by(lane, value, opener) })
    })
}
