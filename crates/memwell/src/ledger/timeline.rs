//! The timeline of one lane: a pure function of its assertions, whatever their order of arrival.

use std::sync::Arc;

use crate::types::{Act, Assertion, DAY_MICROS, NameKey, may_close};
use crate::{FactStatus, MemoryId, Timestamp};

/// "I moved last week" overrides an earlier "I live in Taipei" that gave no date. This applies to
/// changes within the past year, since an older one may be part of a story.
const RECENT_MICROS: i64 = 366 * DAY_MICROS;

/// The assertions that compete: in a lane, one value holds at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lane {
    pub(crate) subject: NameKey,
    pub(crate) relation: Option<NameKey>,
    /// `None` for a relation with one value at a time.
    pub(crate) object: Option<NameKey>,
}

/// A fact: a stretch of time in which one value held.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) lane: Lane,
    pub(crate) value: Option<NameKey>,
    /// The assertion that opens it, then those that repeat it.
    pub(crate) members: Vec<Arc<Assertion>>,
    pub(crate) start: Option<Timestamp>,
    pub(crate) end: Option<Timestamp>,
    /// The assertion that gave it its end, or that overrules it.
    pub(crate) closer: Option<Arc<Assertion>>,
    /// An assertion of the fact that took its place.
    pub(crate) successor: Option<MemoryId>,
    /// Why it holds at no time at all.
    pub(crate) void: Option<FactStatus>,
}

impl Span {
    pub(crate) fn opened_by(lane: Lane, value: Option<NameKey>, opener: &Arc<Assertion>) -> Self {
        Self {
            lane,
            value,
            members: vec![Arc::clone(opener)],
            start: Some(opener.start()),
            end: opener.until,
            closer: None,
            successor: None,
            void: None,
        }
    }

    #[inline]
    pub(crate) fn opener(&self) -> &Assertion {
        &self.members[0]
    }

    pub(crate) fn has(&self, id: MemoryId) -> bool {
        self.members.iter().rev().any(|member| member.id == id)
    }

    pub(crate) fn is_closed_by(&self, id: MemoryId) -> bool {
        self.void.is_none() && self.closer.as_ref().is_some_and(|closer| closer.id == id)
    }

    /// A less trusted repeat is no support: it would lower the fact's trust.
    pub(crate) fn supporters(&self) -> impl Iterator<Item = &Arc<Assertion>> + Clone {
        self.members.iter().filter(|member| member.trust >= self.opener().trust)
    }

    #[inline]
    pub(crate) fn status_at(&self, micros: i64) -> FactStatus {
        match self.void {
            Some(status) => status,
            None if self.end.is_some_and(|end| end.unix_micros() <= micros) => FactStatus::Ended,
            None if self.start.is_some_and(|at| at.unix_micros() > micros) => FactStatus::Upcoming,
            None => FactStatus::Current,
        }
    }

    #[inline]
    pub(crate) fn holds_at(&self, micros: i64) -> bool {
        self.status_at(micros) == FactStatus::Current
    }
}

/// An assertion with its value in the lane. An ending without one ends any.
pub(crate) type LaneEntry = (Arc<Assertion>, Option<NameKey>);

pub(crate) struct Timeline {
    lane: Lane,
    entries: Vec<LaneEntry>,
    /// In order of time.
    pub(crate) spans: Vec<Span>,
    /// The last span that isn't overruled.
    latest: Option<usize>,
    last_position: Option<Position>,
}

/// By time, then by when it was said, and only then by arrival. What is known only to have held
/// before a time comes ahead of what starts there.
type Position = (i64, bool, i64, i64);

impl Timeline {
    pub(crate) fn new(lane: Lane, entries: Vec<LaneEntry>) -> Self {
        let recent_changes: Vec<_> =
            entries.iter().filter(|(assertion, _)| is_recent_change(assertion)).collect();
        let mut events: Vec<_> =
            entries.iter().map(|e| (held_before(e, &recent_changes), e)).collect();
        events.sort_by_key(|(before, (assertion, _))| position(assertion, *before));
        let mut timeline =
            Self { lane, entries: vec![], spans: vec![], latest: None, last_position: None };
        for (before, entry) in events {
            timeline.step(entry, before);
        }
        Self { entries, ..timeline }
    }

    /// The same as making it anew, but quick for what arrives in order.
    pub(crate) fn push(&mut self, entry: LaneEntry) {
        let is_last = self.last_position < Some(position(&entry.0, None));
        if is_last && entry.0.until.is_none() && !is_recent_change(&entry.0) {
            self.step(&entry, None);
            self.entries.push(entry);
        } else {
            self.entries.push(entry);
            *self = Self::new(self.lane, std::mem::take(&mut self.entries));
        }
    }

    fn step(&mut self, (assertion, value): &LaneEntry, before: Option<Timestamp>) {
        self.last_position = Some(position(assertion, before));
        let at = before.unwrap_or(assertion.start());
        let mut next = Span::opened_by(self.lane, *value, assertion);
        if before.is_some() {
            // It began at some time after the last value, if there was one.
            let end = |place: usize| {
                self.spans[place].end.filter(|end| end.unix_micros() < at.unix_micros())
            };
            next.start = self.latest.map(|place| end(place).unwrap_or(at));
        }
        let latest = self.latest.map(|place| &mut self.spans[place]);
        match (assertion.act, latest.filter(|span| span.holds_at(at.unix_micros()))) {
            (Act::Ends, Some(open))
                if contradicts(assertion, *value, open.opener(), open.value) =>
            {
                close(open, at, assertion, assertion.cause);
            }
            (Act::Ends | Act::Dropped, _) => {}
            (_, Some(open)) if open.value == *value && assertion.trust <= open.opener().trust => {
                repeat(open, assertion);
            }
            (_, Some(open)) if !may_close(assertion.trust, open.opener().trust) => {
                next.end = Some(at);
                next.void = Some(FactStatus::Overruled);
                next.closer = Some(Arc::clone(&open.members[0]));
                self.spans.push(next);
            }
            (_, open) => {
                if let Some(open) = open {
                    close(open, at, assertion, Some(assertion.id));
                }
                self.latest = Some(self.spans.len());
                self.spans.push(next);
            }
        }
    }
}

fn position(assertion: &Assertion, before: Option<Timestamp>) -> Position {
    let at = before.unwrap_or(assertion.start());
    (at.unix_micros(), before.is_none(), assertion.said_at.unix_micros(), assertion.number)
}

fn close(span: &mut Span, at: Timestamp, closer: &Arc<Assertion>, successor: Option<MemoryId>) {
    span.end = Some(at);
    span.closer = Some(Arc::clone(closer));
    span.successor = successor;
}

/// Of several ends that are given, the latest counts.
fn repeat(span: &mut Span, assertion: &Arc<Assertion>) {
    span.members.push(Arc::clone(assertion));
    if let Some(until) = assertion.until
        && may_close(assertion.trust, span.opener().trust)
        && span.end.is_none_or(|end| end.unix_micros() < until.unix_micros())
    {
        close(span, until, assertion, None);
    }
}

fn contradicts(
    new: &Assertion,
    value: Option<NameKey>,
    old: &Assertion,
    held: Option<NameKey>,
) -> bool {
    let differs = match new.act {
        Act::Ends => value.is_none() || value == held,
        _ => value != held,
    };
    differs && may_close(new.trust, old.trust)
}

fn is_recent_change(assertion: &Assertion) -> bool {
    let age = |from: Timestamp| assertion.said_at.unix_micros() - from.unix_micros();
    assertion.evidence.is_some()
        && assertion.until.is_none()
        && assertion.from.is_some_and(|from| (0..=RECENT_MICROS).contains(&age(from)))
}

/// For an undated assertion that no longer held when it was said, the time before which it did.
///
/// It may say so itself, or a later report of a change may: "I live in Taipei", and the next day "I moved to Tokyo
/// last week".
fn held_before((old, held): &LaneEntry, recent_changes: &[&LaneEntry]) -> Option<Timestamp> {
    if old.act != Act::Holds || old.from.is_some() {
        return None;
    }
    let said_order = |assertion: &Assertion| (assertion.said_at.unix_micros(), assertion.number);
    (recent_changes.iter())
        .filter(|(new, value)| {
            said_order(new) > said_order(old) && contradicts(new, *value, old, *held)
        })
        .map(|(new, _)| new.start())
        .chain(old.until)
        .filter(|end| end.unix_micros() < old.said_at.unix_micros())
        .min_by_key(|end| end.unix_micros())
}
