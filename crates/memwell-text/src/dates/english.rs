//! Times in English, and dates in figures.

use super::calendar::{self, Dates, Unit, in_year};
use super::{Rule, RuleMatch, When};

const MONTHS: &str =
    "january|february|march|april|may|june|july|august|september|october|november|december";

/// The number of the month, from 1, whose name in lower case is this word or starts with it.
pub fn month_named(word: &str) -> Option<i32> {
    let mut months = (1..).zip(MONTHS.split('|'));
    months.find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(number, _)| number)
}

/// Spells out the names in a pattern that stand for months.
pub(super) fn with_months(pattern: &str) -> String {
    let abbreviations = Vec::from_iter(MONTHS.split('|').map(|name| &name[..3])).join("|");
    // "May" and "march" are other words too often to count by themselves.
    let sure = MONTHS.replace("march|", "").replace("may|", "");
    pattern
        .replace("<month>", &format!("({MONTHS}|sept|{abbreviations})"))
        .replace("<sure month>", &format!("({sure})"))
}

/// What the other names in the patterns stand for.
pub(super) const NAMES: &[(&str, &str)] = &[
    ("<day>", r"(\d{1,2})(?:st|nd|rd|th)?\b"),
    ("<year>", r"((?:19|20)\d\d)\b"),
    ("<season>", "(spring|summer|autumn|fall|winter)"),
    ("<weekday>", "(monday|tuesday|wednesday|thursday|friday|saturday|sunday)"),
    ("<unit>", r"(day|weekend|week|month|year)s?\b"),
    (
        "<count>",
        r"(\d{1,3}|a couple of|a couple|couple of|a few|few|several|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)",
    ),
    (
        "<part>",
        "(early|mid|late|beginning of|start of|middle of|end of|(?:first|second|third|last) (?:week|weekend|half) of)",
    ),
];

pub(super) const RULES: &[Rule] = &[
    (r"\b((?:19|20)\d\d)[-/.](\d{1,2})[-/.](\d{1,2})", |f| date(f, 1, f.group(2).parse().ok()?, 3)),
    (r"\b<day> (?:of )?<month>\b(?:\.?,? ?<year>)?", |f| date(f, 3, month_named(f.group(2))?, 1)),
    (r"\b(?:(?:in|during|since|from|between|of) )?<month>\.? (?:the )?<day>(?:,? ?<year>)?", |f| {
        date(f, 3, month_named(f.group(1))?, 2)
    }),
    (r"\b(?:in |during )?(?:<part>[ -])?<month>\.?,? (?:of )?<year>", month_or_part),
    (r"\b(?:in |during )?<part>[ -]<month>\b()", month_or_part),
    (r"\b(last|this|next) <month>\b", |f| {
        relative_year(f, |year| calendar::month(year, month_named(f.group(2))?))
    }),
    (r"\b(?:in|during|since|from|between|of)() <month>\b(?:,? <year>)?", month_or_part),
    (r"\b()<sure month>\b()", month_or_part),
    (r"\b(last|this|next) <season>\b", |f| {
        relative_year(f, |year| calendar::season(year, season(f.group(2))?))
    }),
    (r"\b<season>,? (?:of )?<year>", named_season),
    (r"\b(?:in|during|over) (?:the )?<season>\b(?:,? (?:of )?<year>)?", named_season),
    (r"\b(?:in|during|since|from|of|early|late|year) <year>", |f| {
        calendar::year(f.group(1).parse().ok()?).map(When::Once)
    }),
    (r"\b(?:the )?day before yesterday\b", |f| days_away(f, -2)),
    (r"\b(?:the )?day after tomorrow\b", |f| days_away(f, 2)),
    (r"\b(?:yesterday|last night)\b", |f| days_away(f, -1)),
    (r"\b(?:today|tonight|this (?:morning|afternoon|evening))\b", |f| days_away(f, 0)),
    (r"\btomorrow\b", |f| days_away(f, 1)),
    (r"\b<count> <unit> (?:ago|back)\b", |f| counted(f, |unit, count| unit.about(f.today, -count))),
    (r"\bin <count> <unit>", |f| counted(f, |unit, count| unit.about(f.today, count))),
    (r"\b(?:past|last) <count> <unit>", |f| counted(f, |unit, count| unit.past(f.today, count))),
    (r"\b(?:the past|(?:in|over) the last)() <unit>", |f| {
        counted(f, |unit, _| unit.past(f.today, 1))
    }),
    (r"\b(last|this past|this|next) <weekday>\b", |f| named_weekday(f, f.group(1), f.group(2))),
    (r"\b(last|this past|this|next) (weekend|week|month|year)\b", |f| {
        let whole = unit(f.group(2)).whole(f.today, direction(f.group(1)))?;
        Some(When::Once(if f.group(2) == "weekend" { whole.part(5, 6)? } else { whole }))
    }),
    (r"\b<weekday>\b", |f| named_weekday(f, "last", f.group(1))),
    (r"\b(?:recently|lately|the other day|ago|for <count> <unit>)\b", |_| Some(When::Vague)),
];

fn date(found: &RuleMatch, year_group: usize, month: i32, day_group: usize) -> Option<When> {
    let day = found.group(day_group).parse().ok()?;
    in_year(found.group(year_group).parse().ok(), found.today, |year| {
        calendar::day(year, month, day)
    })
}

/// The groups are the part, the month and the year.
fn month_or_part(found: &RuleMatch) -> Option<When> {
    let (first, last) = match found.group(1) {
        "" => (0, 30),
        "first half of" => (0, 14),
        "second half of" | "last half of" => (15, 30),
        part if part.starts_with("first") => (0, 6),
        part if part.starts_with("second") => (7, 13),
        part if part.starts_with("third") => (14, 20),
        part if part.starts_with("last") => (22, 30),
        "mid" | "middle of" => (10, 19),
        "late" | "end of" => (20, 30),
        _ => (0, 9),
    };
    let month = month_named(found.group(2))?;
    let dates = |year| calendar::month(year, month)?.part(first, last);
    in_year(found.group(3).parse().ok(), found.today, dates)
}

fn named_season(found: &RuleMatch) -> Option<When> {
    let season = season(found.group(1))?;
    in_year(found.group(2).parse().ok(), found.today, |year| calendar::season(year, season))
}

/// The last June that is over, the next that hasn't begun, or this year's.
fn relative_year(found: &RuleMatch, dates: impl Fn(i16) -> Option<Dates>) -> Option<When> {
    let today = found.today;
    let mut near = (today.year() - 2..=today.year() + 1).filter_map(&dates);
    match found.group(1) {
        "last" => near.rfind(|dates| dates.last < today),
        "next" => near.find(|dates| dates.first > today),
        _ => near.find(|dates| (dates.first..=dates.last).contains(&today)).or(dates(today.year())),
    }
    .map(When::Once)
}

pub(super) fn named_weekday(found: &RuleMatch, which: &str, name: &str) -> Option<When> {
    let weekday = position(name, &["mon", "tue", "wed", "thu", "fri", "sat", "sun"])?;
    match direction(which) {
        0 => Unit::Week.whole(found.today, 0)?.part(weekday as i32, weekday as i32),
        direction => calendar::weekday(found.today, weekday, direction > 0),
    }
    .map(When::Once)
}

fn days_away(found: &RuleMatch, days: i32) -> Option<When> {
    Unit::Day.whole(found.today, days).map(When::Once)
}

/// The groups are the count and the unit.
fn counted(found: &RuleMatch, dates: impl Fn(Unit, i32) -> Option<Dates>) -> Option<When> {
    const NUMBERS: [&str; 12] = [
        "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
        "twelve",
    ];
    let count = match found.group(1) {
        "" | "a" | "an" => 1,
        "a few" | "few" | "several" => 3,
        couple if couple.contains("couple") => 2,
        number => number.parse().ok().or_else(|| Some(position(number, &NUMBERS)? as i32 + 1))?,
    };
    dates(unit(found.group(2)), count).map(When::Once)
}

fn direction(word: &str) -> i32 {
    match word {
        "this" => 0,
        "next" => 1,
        _ => -1,
    }
}

fn unit(word: &str) -> Unit {
    match word {
        "day" => Unit::Day,
        "month" => Unit::Month,
        "year" => Unit::Year,
        _ => Unit::Week,
    }
}

fn season(name: &str) -> Option<usize> {
    let name = if name == "fall" { "autumn" } else { name };
    position(name, &["spring", "summer", "autumn", "winter"])
}

fn position(word: &str, beginnings: &[&str]) -> Option<usize> {
    beginnings.iter().position(|beginning| word.starts_with(beginning))
}
