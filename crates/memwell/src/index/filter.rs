//! Which memories a request is about.

use std::sync::OnceLock;

use serde_json::Value;

use super::{Index, IndexEntry, Labels, Traits};
use crate::types::{MemoryTest, Slot};
use crate::{Error, Filter, Kind, Result, TimeInput, Timestamp, Writer, Zone};

/// The fields of a memory that the index has. A predicate on any other has to read the rows.
pub(crate) const INDEXED_FIELDS: [&str; 9] =
    ["kind", "role", "trust", "speaker", "session", "tags", "metadata", "at", "created_at"];
/// Those of them that have only a few values.
const ENUMERATED_FIELDS: [&str; 3] = ["kind", "role", "trust"];
/// Room for the values of each, of which `Kind` has the most.
const MOST_VALUES: usize = 12;

type Test<'a> = dyn Fn(Slot, &IndexEntry) -> bool + Sync + 'a;

/// The memories that a request is about. Each is tested when it is asked about, so that a search
/// needn't go through all.
pub(crate) struct Allowed<'a> {
    index: &'a Index,
    test: Box<Test<'a>>,
    /// Where the outline settles it for most memories, the kinds that are wanted.
    plain_kinds: Option<&'a [Kind]>,
    /// If there are these, no others are allowed. They ascend.
    only: Option<Vec<Slot>>,
    /// These aren't allowed. They ascend.
    except: Vec<Slot>,
    is_cancelled: Box<dyn Fn() -> bool + Sync + 'a>,
}

impl<'a> Allowed<'a> {
    #[inline]
    pub(crate) fn has(&self, slot: Slot) -> bool {
        let Some(outline) = self.index.outlines.get(slot as usize) else { return false };
        self.only.as_ref().is_none_or(|only| only.binary_search(&slot).is_ok())
            && self.except.binary_search(&slot).is_err()
            && match self.plain_kinds.zip(outline.plain_kind) {
                Some((kinds, kind)) => kinds.is_empty() || kinds.contains(&kind),
                None => {
                    !(self.is_cancelled)()
                        && self.index.entry(slot).is_some_and(|entry| (self.test)(slot, entry))
                }
            }
    }

    /// The allowed memories, by slot.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Slot, &IndexEntry)> {
        self.index.entries().filter(|(slot, _)| self.has(*slot))
    }

    pub(crate) fn keep_only(&mut self, mut slots: Vec<Slot>) {
        slots.retain(|&slot| self.has(slot));
        slots.sort_unstable();
        self.only = Some(slots);
    }

    /// Once this holds, no more memories are tested, so the caller must discard its result.
    pub(crate) fn stop_when(&mut self, is_cancelled: impl Fn() -> bool + Sync + 'a) {
        self.is_cancelled = Box::new(is_cancelled);
    }

    pub(crate) fn leave_out(&mut self, slots: &[Slot]) {
        self.except.extend(slots);
        self.except.sort_unstable();
    }

    /// For a caller whose `shows` picks every memory that is no fact, and neither archived nor hidden.
    pub(crate) fn showing_the_usual(mut self, filter: &'a Filter) -> Self {
        let Filter {
            kinds,
            session: None,
            no_session: false,
            speaker: None,
            tags,
            metadata,
            predicate: None,
            since: None,
            until: None,
        } = filter
        else {
            return self;
        };
        self.plain_kinds = (tags.is_empty() && metadata.is_empty()).then_some(kinds);
        self
    }
}

impl Index {
    /// The memories that the reader sees, the filter meets and `shows` picks.
    pub(crate) fn allowed<'a>(
        &'a self,
        filter: &'a Filter,
        zone: &Zone,
        reader: &Writer,
        shows: impl Fn(Slot, &Traits) -> bool + Sync + 'a,
    ) -> Result<Allowed<'a>> {
        filter.check_size()?;
        let micros = |at: Timestamp| at.unix_micros();
        let since = filter.since.map(|at| at.resolve(zone)).transpose()?.map_or(i64::MIN, micros);
        let until = filter.until.map(|at| TimeInput::resolve_end(at, zone)).transpose()?;
        let times = since..=until.map_or(i64::MAX, micros);
        if times.is_empty() {
            return Err(Error::invalid("`since` is later than `until`").with_hint("swap them"));
        }
        // A name that no memory has is `Some(None)`, which nothing meets.
        let find = |labels: &Labels, name: &Option<String>| name.as_ref().map(|n| labels.find(n));
        let session = find(&self.session_names, &filter.session);
        let speaker = find(&self.speakers, &filter.speaker);
        let tags: Vec<_> = filter.tags.iter().map(|tag| self.tags.find(tag)).collect();
        let reader = self.audiences.find(reader.person());
        let now = micros(Timestamp::now(zone));
        let test = filter.predicate.as_ref().map(|it| MemoryTest::new(it, zone)).transpose()?;
        let test = test.filter(|test| test.reads_only(&INDEXED_FIELDS));
        let meets_predicate = test.map(|test| self.entry_test(test));
        let meets_conditions = |entry: &IndexEntry| {
            let metadata = self.metadata_of(entry);
            metadata.is_some_and(|it| filter.metadata.iter().all(|test| test.is_met_by(&it)))
        };
        let meets = move |entry: &IndexEntry| {
            let extras = entry.extras();
            (filter.kinds.is_empty() || filter.kinds.contains(&entry.traits.kind))
                && extras.in_session_until.is_none_or(|end| session.is_some() && now < end)
                && (extras.audience.is_none() || extras.audience == reader)
                && times.contains(&entry.traits.at)
                && session.is_none_or(|wanted| wanted.is_some() && wanted == entry.filed_under())
                && !(filter.no_session && entry.filed_under().is_some())
                && speaker.is_none_or(|wanted| wanted.is_some() && wanted == entry.speaker)
                && tags.iter().all(|tag| tag.is_some_and(|tag| extras.tags.contains(&tag)))
                && (filter.metadata.is_empty() || meets_conditions(entry))
                && meets_predicate.as_ref().is_none_or(|meets| meets(entry))
        };
        let test =
            Box::new(move |slot, entry: &IndexEntry| meets(entry) && shows(slot, &entry.traits));
        Ok(Allowed {
            index: self,
            test,
            plain_kinds: None,
            only: None,
            except: Vec::new(),
            is_cancelled: Box::new(|| false),
        })
    }

    /// `test` must read only `INDEXED_FIELDS`.
    fn entry_test(&self, test: MemoryTest) -> impl Fn(&IndexEntry) -> bool + Sync {
        let reads_metadata = test.reads_metadata();
        let is_enumerated = test.reads_only(&ENUMERATED_FIELDS);
        let verdicts = vec![OnceLock::new(); if is_enumerated { MOST_VALUES.pow(3) } else { 0 }];
        move |entry| {
            let evaluate = || {
                let metadata = if reads_metadata { self.metadata_of(entry) } else { None };
                test.is_met_by_fields(metadata.as_deref(), |name| self.field_of(entry, name))
            };
            if !is_enumerated {
                return evaluate();
            }
            // Memories that agree in the three fields share one verdict.
            let Traits { kind, role, trust, .. } = entry.traits;
            let place =
                (kind as usize * MOST_VALUES + role as usize) * MOST_VALUES + trust as usize;
            *verdicts[place].get_or_init(evaluate)
        }
    }

    fn field_of(&self, entry: &IndexEntry, name: &str) -> Value {
        match name {
            "kind" => entry.traits.kind.as_str().into(),
            "role" => entry.traits.role.as_str().into(),
            "trust" => entry.traits.trust.as_str().into(),
            "speaker" => entry.speaker.map(|label| self.speakers.name(label)).into(),
            "session" => entry.filed_under().map(|label| self.session_names.name(label)).into(),
            "tags" => entry.extras().tags.iter().map(|&label| self.tags.name(label)).collect(),
            "at" => entry.traits.at.into(),
            "created_at" => entry.traits.created_at.into(),
            _ => Value::Null,
        }
    }
}
