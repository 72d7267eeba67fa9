//! The timeline of one lane: a pure function of its assertions, whatever their order of arrival.

use std::sync::Arc;

use super::{Act, Assertion, Key, may_close};
use crate::model::DAY_MICROS;
use crate::{FactStatus, MemoryId, Timestamp};

/// A change that is told within a year is news, and holds at the telling. An older one may be a
/// story.
const NEWS_MICROS: i64 = 366 * DAY_MICROS;

/// The assertions that compete: in a lane, one value holds at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lane {
    pub(crate) subject: Key,
    pub(crate) relation: Option<Key>,
    /// `None` for a relation with one value at a time.
    pub(crate) object: Option<Key>,
}

/// A fact: a stretch of time in which one value held.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) lane: Lane,
    pub(crate) value: Option<Key>,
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
    pub(crate) fn opened_by(lane: Lane, value: Option<Key>, opener: &Arc<Assertion>) -> Self {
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

    pub(crate) fn status_at(&self, micros: i64) -> FactStatus {
        match self.void {
            Some(status) => status,
            None if self.end.is_some_and(|end| end.unix_micros() <= micros) => FactStatus::Ended,
            None if self.start.is_some_and(|at| at.unix_micros() > micros) => FactStatus::Upcoming,
            None => FactStatus::Current,
        }
    }

    pub(crate) fn holds_at(&self, micros: i64) -> bool {
        self.status_at(micros) == FactStatus::Current
    }
}

/// An assertion with its value in the lane. An ending without one ends any.
pub(crate) type Entry = (Arc<Assertion>, Option<Key>);

pub(crate) struct Timeline {
    lane: Lane,
    entries: Vec<Entry>,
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
    pub(crate) fn new(lane: Lane, entries: Vec<Entry>) -> Self {
        let news: Vec<_> = entries.iter().filter(|(assertion, _)| is_news(assertion)).collect();
        let mut events: Vec<_> = entries.iter().map(|e| (held_before(e, &news), e)).collect();
        events.sort_by_key(|(before, (assertion, _))| position(assertion, *before));
        let spans = Vec::new();
        let latest = None;
        let last_position = None;
        let mut timeline = Self { lane, entries: Vec::new(), spans, latest, last_position };
        events.into_iter().for_each(|(before, entry)| timeline.step(entry, before));
        Self { entries, ..timeline }
    }

    /// The same as making it anew, but quick for what arrives in order.
    pub(crate) fn push(&mut self, entry: Entry) {
        let is_last = self.last_position < Some(position(&entry.0, None));
        if is_last && entry.0.until.is_none() && !is_news(&entry.0) {
            self.step(&entry, None);
            self.entries.push(entry);
        } else {
            self.entries.push(entry);
            *self = Self::new(self.lane, std::mem::take(&mut self.entries));
        }
    }

    fn step(&mut self, (assertion, value): &Entry, before: Option<Timestamp>) {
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
                open.into_iter().for_each(|open| close(open, at, assertion, Some(assertion.id)));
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

fn contradicts(new: &Assertion, value: Option<Key>, old: &Assertion, held: Option<Key>) -> bool {
    let differs = match new.act {
        Act::Ends => value.is_none() || value == held,
        _ => value != held,
    };
    differs && may_close(new.trust, old.trust)
}

fn is_news(assertion: &Assertion) -> bool {
    let age = |from: Timestamp| assertion.said_at.unix_micros() - from.unix_micros();
    assertion.evidence.is_some()
        && assertion.until.is_none()
        && assertion.from.is_some_and(|from| (0..=NEWS_MICROS).contains(&age(from)))
}

/// For an undated assertion that no longer held when it was said, the time before which it did.
///
/// It may say so itself, or later news may: "I live in Taipei", and the next day "I moved to Tokyo
/// last week".
fn held_before((old, held): &Entry, news: &[&Entry]) -> Option<Timestamp> {
    if old.act != Act::Holds || old.from.is_some() {
        return None;
    }
    let told = |assertion: &Assertion| (assertion.said_at.unix_micros(), assertion.number);
    (news.iter())
        .filter(|(new, value)| told(new) > told(old) && contradicts(new, *value, old, *held))
        .map(|(new, _)| new.start())
        .chain(old.until)
        .filter(|end| end.unix_micros() < old.said_at.unix_micros())
        .min_by_key(|end| end.unix_micros())
}
