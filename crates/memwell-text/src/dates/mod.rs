//! The times that a text speaks of, resolved against the day on which it was said.

mod calendar;
mod chinese;
mod english;
mod queries;
mod relative;

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use serde::{Deserialize, Serialize};

use self::calendar::Dates;
pub use self::english::month_named;
pub use self::queries::mentions_in_query;
pub use self::relative::relative_times;
use super::Folded;

/// Days since 1970-01-01.
pub type Day = i32;

pub fn day_of(date: Date) -> Day {
    (date.duration_since(jiff::civil::date(1970, 1, 1)).as_hours() / 24) as Day
}

/// A run of days, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub first: Day,
    pub last: Day,
}

impl Period {
    #[inline]
    pub fn days(self) -> i32 {
        self.last - self.first + 1
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    Once(Dates),
    /// Said without a year: "in June". The dates are those nearest to the day it was said.
    Yearly(Dates),
    /// A time, but none that a calendar shows: "recently".
    Vague,
}

impl When {
    pub fn nearest(self) -> Option<Period> {
        match self {
            Self::Once(dates) | Self::Yearly(dates) => Some(dates.period()),
            Self::Vague => None,
        }
    }

    /// Every period that may be meant, of those in and around `span`.
    pub fn periods_around(self, span: Period) -> Vec<Period> {
        let Self::Yearly(dates) = self else { return self.nearest().into_iter().collect() };
        let years_to = |day: Day| (day - dates.period().first) / 365;
        let years = (years_to(span.first) - 2..=years_to(span.last) + 1).rev().take(100);
        years.filter_map(|years| dates.years_later(years)).map(Dates::period).collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    /// In the folded text.
    pub span: Range<usize>,
    pub when: When,
}

/// A pattern over folded text, and what a match of it means.
type Rule = (&'static str, fn(&RuleMatch) -> Option<When>);

struct RuleMatch<'a> {
    text: &'a str,
    captures: &'a Captures,
    today: Date,
}

impl RuleMatch<'_> {
    /// Empty where the group took no part.
    fn group(&self, number: usize) -> &str {
        self.captures.get_group(number).map_or("", |span| &self.text[span])
    }
}

/// Where two rules match at one place, the earlier wins.
fn rules() -> impl Iterator<Item = &'static Rule> {
    chinese::RULES.iter().chain(english::RULES)
}

fn compile(rules: impl Iterator<Item = &'static Rule>) -> Regex {
    let expand = |(pattern, _): &Rule| {
        let names = english::NAMES.iter().chain(chinese::NAMES);
        let pattern = names
            .fold(english::with_months(pattern), |text, (name, part)| text.replace(name, part));
        pattern.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]")
    };
    Regex::new_many(&rules.map(expand).collect::<Vec<_>>()).expect("the patterns are constants")
}

pub fn mentions(folded: &Folded, today: Date) -> Vec<Mention> {
    static PATTERNS: LazyLock<Regex> = LazyLock::new(|| compile(rules()));
    find(&PATTERNS, |number| rules().nth(number), folded.as_str(), today)
}

/// `rule` gives the rule of each of the patterns.
fn find(
    patterns: &Regex,
    rule: impl Fn(usize) -> Option<&'static Rule>,
    text: &str,
    today: Date,
) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for captures in patterns.captures_iter(text) {
        let Some(matched) = captures.get_match() else { continue };
        if chinese::splits_a_word(text, matched.range()) {
            continue;
        }
        let found = RuleMatch { text, captures: &captures, today };
        let rule = rule(matched.pattern().as_usize());
        let Some(when) = rule.and_then(|(_, meaning)| meaning(&found)) else { continue };
        let mention = Mention { span: matched.range(), when };
        match mentions.last_mut() {
            Some(last) if let Some(range) = range(text, last, &mention) => *last = range,
            _ => mentions.push(mention),
        }
    }
    mentions
}

/// "From March to May", and "between 3 and 9 June" once both ends are dates, as one mention.
fn range(text: &str, from: &Mention, to: &Mention) -> Option<Mention> {
    let joins = match text[from.span.end..to.span.start].trim() {
        "to" | "until" | "through" | "-" | "–" | "~" | "到" | "至" => true,
        "and" => {
            text[..from.span.start].trim_end().ends_with("between")
                || text[from.span.clone()].starts_with("between")
        }
        _ => false,
    };
    let when = match (from.when, to.when) {
        _ if !joins => return None,
        (When::Once(from), When::Once(to)) => When::Once(from.through(to)?),
        (When::Once(from), When::Yearly(to)) => When::Once(from.through(to.first_after(from)?)?),
        (When::Yearly(from), When::Once(to)) => When::Once(from.last_before(to)?.through(to)?),
        (When::Yearly(from), When::Yearly(to)) => {
            When::Yearly(from.through(to.first_after(from)?)?)
        }
        _ => return None,
    };
    Some(Mention { span: from.span.start..to.span.end, when })
}

#[cfg(test)]
mod tests;
