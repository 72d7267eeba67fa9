//! How many of a space's memories date from each day.

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::recall::snapshot;
use crate::{DayCount, Filter, Growth, Kind, Result, Space, Timestamp};

type Days = BTreeMap<Date, BTreeMap<Kind, u64>>;

impl Space {
    /// How many memories date from each day. Archived ones count, and forgotten ones don't.
    pub fn growth(&self) -> Result<Growth> {
        let engine = &self.engine;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Growth::default()) };
        snapshot::read(engine, &space, |snapshot| {
            let index = &snapshot.index;
            let beliefs = snapshot.beliefs;
            let everything = Filter::default();
            let reader = engine.writer();
            let counted = index.allowed(&everything, &space.zone, reader, |slot, traits| {
                !traits.kind.is_fact() || beliefs.span_at(slot).is_some_and(|it| it.void.is_none())
            })?;
            let mut said = Days::new();
            let mut stored = Days::new();
            for (_, entry) in counted.entries() {
                let traits = &entry.traits;
                for (days, at) in [(&mut said, traits.at), (&mut stored, traits.created_at)] {
                    let date = Timestamp::from_parts(at, 0)?.date_in(&space.zone);
                    *days.entry(date).or_default().entry(traits.kind).or_default() += 1;
                }
            }
            Ok(Growth { said: listed(said), stored: listed(stored) })
        })
    }
}

fn listed(days: Days) -> Vec<DayCount> {
    days.into_iter().map(|(date, memories)| DayCount { date: date.to_string(), memories }).collect()
}
