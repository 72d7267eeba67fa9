//! What words such as "last week" meant on the day that they were said.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex_automata::meta::Regex;

use super::calendar::{Dates, Unit};
use super::{When, mentions};
use crate::Folded;

/// In a time's own words, these make it a length, a guess, or one that may lie on either side of its
/// day or count from another: "in 3 days", "a few days ago", "this Monday", 两年后.
const UNSURE: &str = r"^in |^(last|past) [^ ]+ |few|several|couple|^((this|next) )?(mon|tues|wednes|thurs|fri|satur|sun)day$|^(周|星期|礼拜)|[几后]";
/// Before it, these tie it to something else: "my last year of college".
const DETERMINERS: [&str; 7] = ["the", "my", "your", "his", "her", "our", "their"];

/// Each time that surely counts from the day `said`, with its bytes in `text` and its dates in ISO
/// form. "Today" needs no explaining.
pub fn relative_times(text: &str, said: Date) -> Vec<(Range<usize>, String)> {
    static IS_UNSURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(UNSURE).expect("the pattern is a constant"));
    let folded = Folded::new(text);
    let found = mentions(&folded, said);
    let Some(later) = Unit::Year.whole(said, 2).filter(|_| !found.is_empty()) else {
        return Vec::new();
    };
    let on_another_day = mentions(&folded, later.first);
    let mut explained = Vec::new();
    for mention in found {
        let When::Once(dates) = mention.when else { continue };
        // What follows a fixed date may count from there.
        if on_another_day.contains(&mention) {
            break;
        }
        let (before, rest) = folded.as_str().split_at(mention.span.start);
        let (words, after) = rest.split_at(mention.span.len());
        let is_unsure = IS_UNSURE.is_match(words)
            || DETERMINERS.contains(&before.split_whitespace().next_back().unwrap_or_default())
            // As in 小明天天.
            || words.ends_with("明天") && after.starts_with('天');
        let is_today = (dates.first, dates.last) == (said, said);
        if let Some(dates) = written(dates).filter(|_| !is_unsure && !is_today) {
            explained.push((folded.origin(&mention.span), dates));
        }
    }
    explained
}

/// `None` for a long run of days, which is only a guess at "three months ago".
fn written(dates: Dates) -> Option<String> {
    let Dates { first, last } = dates;
    if first == last {
        Some(first.to_string())
    } else if (first, last) == (first.first_of_month(), first.last_of_month()) {
        Some(first.strftime("%Y-%m").to_string())
    } else if (first, last) == (first.first_of_year(), first.last_of_year()) {
        Some(first.year().to_string())
    } else {
        (dates.period().days() <= 7).then(|| format!("{first} to {last}"))
    }
}
