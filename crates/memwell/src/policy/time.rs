//! The times that a claim's words speak of.

use crate::text::{self, Folded, Period};
use crate::{TimeInput, Timestamp};

/// The start of the first time that `words` speak of, counted from when they were `said`.
pub(super) fn start_of_time_in(words: &str, said: Timestamp) -> Option<TimeInput> {
    let mentions = text::mentions(&Folded::new(words), said.date());
    said.start_of_day(mentions.iter().find_map(|mention| mention.when.nearest())?.first)
}

/// When something that has already happened did so, going by the first time in `words`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Onset {
    /// They name no time that was over when they were said.
    Unknown,
    At(TimeInput),
    /// They name a time to come, so it hasn't happened.
    Ahead,
}

pub(super) fn onset_in(words: &str, said: Timestamp) -> Onset {
    let folded = Folded::new(words);
    let today = text::day_of(said.date());
    let mentions = text::mentions(&folded, said.date());
    let Some(mention) = mentions.iter().find(|it| it.when.nearest().is_some()) else {
        return Onset::Unknown;
    };
    // Without a year, "in June" is the last June that has begun.
    let periods = mention.when.periods_around(Period { first: today, last: today });
    let begun = periods.into_iter().filter(|period| period.first <= today);
    let Some(period) = begun.max_by_key(|period| period.first) else { return Onset::Ahead };
    // "Two years ago" has slack on both sides.
    let spelling = &folded.as_str()[mention.span.clone()];
    let is_rough = ["ago", "back", "前"].iter().any(|ending| spelling.ends_with(ending));
    let day = if is_rough { period.first.midpoint(period.last) } else { period.first };
    // The start of "today" or "this month" would put it before what was said earlier in that time.
    let is_running = period.last >= today && !is_rough && !spelling.starts_with("since");
    said.start_of_day(day).filter(|_| day < today && !is_running).map_or(Onset::Unknown, Onset::At)
}
