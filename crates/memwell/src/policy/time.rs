use crate::text::{self, Folded};
use crate::{TimeInput, Timestamp};

/// The start of the first time that `words` speak of, counted from when they were `said`.
pub(super) fn start_of_time_in(words: &str, said: Timestamp) -> Option<TimeInput> {
    let mentions = text::mentions(&Folded::new(words), said.date());
    said.start_of_day(mentions.iter().find_map(|mention| mention.when.nearest())?.first)
}
