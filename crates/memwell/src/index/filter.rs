use super::{Entry, Index, Labels, Traits};
use crate::types::{MemoryTest, Slot};
use crate::{Error, Filter, Kind, Result, TimeInput, Writer, Zone};

type Test<'a> = dyn Fn(Slot, &Entry) -> bool + Sync + 'a;

/// The memories that a request is about. Each is tested when it is asked about, so that a search
/// needn't go through all.
pub(crate) struct Allowed<'a> {
    index: &'a Index,
    test: Box<Test<'a>>,
    /// Where the outline settles it for most memories, the kinds that are wanted.
    plain_kinds: Option<&'a [Kind]>,
    /// Both ascend.
    only: Option<Vec<Slot>>,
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

    /// Ascending.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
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
        (zone, reader): (&'a Zone, &Writer),
        shows: impl Fn(Slot, &Traits) -> bool + Sync + 'a,
    ) -> Result<Allowed<'a>> {
        filter.check_size()?;
        let micros = |at: crate::Timestamp| at.unix_micros();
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
        let now = micros(crate::Timestamp::now(zone));
        let test = filter.predicate.as_ref().map(|it| MemoryTest::new(it, zone)).transpose()?;
        let test = test.filter(|test| !test.needs_rows);

        let tests_metadata = test.is_some() || !filter.metadata.is_empty();
        let meets_in_metadata = move |entry: &Entry| {
            let metadata = self.metadata_of(entry);
            let metadata = metadata.as_deref();
            test.as_ref().is_none_or(|test| test.is_met_by_metadata(metadata))
                && (filter.metadata.iter())
                    .all(|test| metadata.is_some_and(|it| test.is_met_by(it)))
        };
        let meets = move |entry: &Entry| {
            (filter.kinds.is_empty() || filter.kinds.contains(&entry.traits.kind))
                && entry.traits.in_session_until.is_none_or(|end| session.is_some() && now < end)
                && (entry.audience.is_none() || entry.audience == reader)
                && times.contains(&entry.traits.at)
                && session.is_none_or(|wanted| wanted.is_some() && wanted == entry.filed_under)
                && !(filter.no_session && entry.filed_under.is_some())
                && speaker.is_none_or(|wanted| wanted.is_some() && wanted == entry.speaker)
                && tags.iter().all(|tag| tag.is_some_and(|tag| entry.tags.contains(&tag)))
                && (!tests_metadata || meets_in_metadata(entry))
        };
        let test = Box::new(move |slot, entry: &Entry| meets(entry) && shows(slot, &entry.traits));
        Ok(Allowed {
            index: self,
            test,
            plain_kinds: None,
            only: None,
            except: Vec::new(),
            is_cancelled: Box::new(|| false),
        })
    }
}
