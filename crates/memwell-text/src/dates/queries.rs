//! Short forms of dates. In a message they are too often something else, such as a rating or a
//! house number, so only a query is read for them.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex_automata::meta::Regex;

use super::calendar::{self, Unit, in_year};
use super::{Mention, Rule, RuleMatch, When, chinese, compile, english, find, mentions};
use crate::{Folded, overlap};

const RULES: &[Rule] = &[
    (r"(\bon )?\b(\d{1,2})/(\d{1,2})(?:/(?:20)?(\d\d))?\b(/| ?[a-z杯匙碗的]|)", in_figures),
    (r"\b(?:on|since) the (\d{1,2})(?:st|nd|rd|th)\b( [a-z]|)", |f| {
        // Not "on the 3rd floor".
        f.group(2).is_empty().then(|| day_of_month(f, f.group(1).parse().ok()?))?
    }),
    ("<数>号(?:那天|当天|[早晚]上|[上中下]午|我|聊|说|有|发生|做)", |f| {
        day_of_month(f, chinese::number(f.group(1))?)
    }),
    (r"\b(last|this|next|on) (mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b", |f| {
        english::named_weekday(f, f.group(1), f.group(2))
    }),
    // As verbs, these seldom end a query.
    (r"\b(march|may)[?.! ]*$", |f| {
        let month = english::month_named(f.group(1))?;
        in_year(None, f.today, |year| calendar::month(year, month))
    }),
];

/// As [`mentions`], with the short forms too.
pub fn mentions_in_query(folded: &Folded, today: Date) -> Vec<Mention> {
    static PATTERNS: LazyLock<Regex> = LazyLock::new(|| compile(RULES.iter()));
    let mut all = mentions(folded, today);
    let mut short = find(&PATTERNS, |number| RULES.get(number), folded.as_str(), today);
    short.retain(|new| all.iter().all(|old| !overlap(&old.span, &new.span)));
    all.append(&mut short);
    all
}

/// The month comes first, unless it can't.
fn in_figures(found: &RuleMatch) -> Option<When> {
    let first: i32 = found.group(2).parse().ok()?;
    let second: i32 = found.group(3).parse().ok()?;
    let year = found.group(4).parse().ok().map(|year: i16| 2000 + year);
    let is_of_something = !found.group(5).is_empty();
    let is_a_fraction =
        first < second && second <= 4 && is_of_something || (first, second) == (24, 7);
    let is_surely_a_date = year.is_some() || !found.group(1).is_empty();
    (found.group(5) != "/" && (is_surely_a_date || !is_a_fraction)).then_some(())?;
    let (month, day) = if first > 12 { (second, first) } else { (first, second) };
    in_year(year, found.today, |year| calendar::day(year, month, day))
}

/// The last such day, up to today.
fn day_of_month(found: &RuleMatch, day: i32) -> Option<When> {
    let months_back = i32::from(day > found.today.day().into());
    let month = Unit::Month.whole(found.today, -months_back).filter(|_| day > 0)?;
    month.part(day - 1, day - 1).map(When::Once)
}
