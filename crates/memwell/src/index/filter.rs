use super::{Entry, Index, Labels, Traits};
use crate::model::{MemoryTest, Slot};
use crate::{Error, Filter, Result, TimeInput, Writer, Zone};

impl Index {
    /// For each slot, whether it holds a memory that the reader sees, the filter meets and `shows` picks.
    pub(crate) fn allowed(
        &self,
        filter: &Filter,
        (zone, reader): (&Zone, &Writer),
        shows: impl Fn(Slot, &Traits) -> bool,
    ) -> Result<Vec<bool>> {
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

        let meets = |entry: &Entry| {
            (filter.kinds.is_empty() || filter.kinds.contains(&entry.traits.kind))
                && entry.traits.in_session_until.is_none_or(|end| session.is_some() && now < end)
                && (entry.audience.is_none() || entry.audience == reader)
                && times.contains(&entry.traits.at)
                && session.is_none_or(|wanted| wanted.is_some() && wanted == entry.filed_under)
                && !(filter.no_session && entry.filed_under.is_some())
                && speaker.is_none_or(|wanted| wanted.is_some() && wanted == entry.speaker)
                && tags.iter().all(|tag| tag.is_some_and(|tag| entry.tags.contains(&tag)))
                && test.as_ref().is_none_or(|test| test.is_met_by_metadata(entry.metadata()))
                && (filter.metadata.iter())
                    .all(|test| entry.metadata().is_some_and(|metadata| test.is_met_by(metadata)))
        };
        let is_allowed = |(slot, entry): (Slot, &Option<Entry>)| {
            entry.as_ref().is_some_and(|entry| meets(entry) && shows(slot, &entry.traits))
        };
        Ok((0..).zip(&self.entries).map(is_allowed).collect())
    }
}
