//! Calendar arithmetic that both languages share. Weeks start on Monday.

use jiff::Span;
use jiff::civil::Date;

use super::{Period, When, day_of};

/// A run of dates, both ends included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dates {
    pub(super) first: Date,
    pub(super) last: Date,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn add(self, date: Date, count: i32) -> Option<Date> {
        let span = match self {
            Self::Day => Span::new().try_days(count),
            Self::Week => Span::new().try_weeks(count),
            Self::Month => Span::new().try_months(count),
            Self::Year => Span::new().try_years(count),
        };
        date.checked_add(span.ok()?).ok()
    }

    /// The whole day, week, month or year that is `count` of them from the one of `today`.
    pub(super) fn whole(self, today: Date, count: i32) -> Option<Dates> {
        let date = self.add(today, count)?;
        Some(match self {
            Self::Day => Dates { first: date, last: date },
            Self::Week => {
                let first =
                    Self::Day.add(date, -i32::from(date.weekday().to_monday_zero_offset()))?;
                Dates { first, last: Self::Day.add(first, 6)? }
            }
            Self::Month => Dates { first: date.first_of_month(), last: date.last_of_month() },
            Self::Year => Dates { first: date.first_of_year(), last: date.last_of_year() },
        })
    }

    /// "Two weeks ago", with the slack that people mean by it.
    pub(super) fn about(self, today: Date, count: i32) -> Option<Dates> {
        let slack = match self {
            Self::Day => 0,
            Self::Week => 3,
            Self::Month => 15,
            Self::Year => 180,
        };
        let date = self.add(today, count)?;
        Some(Dates { first: Self::Day.add(date, -slack)?, last: Self::Day.add(date, slack)? })
    }

    /// "The past two weeks".
    pub(super) fn past(self, today: Date, count: i32) -> Option<Dates> {
        Some(Dates { first: self.add(today, -count)?, last: today })
    }
}

impl Dates {
    pub(super) fn period(self) -> Period {
        Period { first: day_of(self.first), last: day_of(self.last) }
    }

    /// The days from `first` to `last`, counted from 0, as far as there are any.
    pub(super) fn part(self, first: i32, last: i32) -> Option<Self> {
        let day = |offset| Unit::Day.add(self.first, offset);
        let first = day(first)?;
        let last = day(last)?.min(self.last);
        (first <= last).then_some(Self { first, last })
    }

    pub(super) fn through(self, end: Self) -> Option<Self> {
        (self.first <= end.last).then_some(Self { first: self.first, last: end.last })
    }

    pub(super) fn years_later(self, years: i32) -> Option<Self> {
        Some(Self {
            first: Unit::Year.add(self.first, years)?,
            last: Unit::Year.add(self.last, years)?,
        })
    }

    /// The same dates in the first year in which they don't end before `other` starts.
    pub(super) fn first_after(self, other: Self) -> Option<Self> {
        let dates = self.years_later((other.first.year() - self.last.year()).into())?;
        dates.years_later((dates.last < other.first).into())
    }

    /// The same dates in the last year in which they don't start after `other` ends.
    pub(super) fn last_before(self, other: Self) -> Option<Self> {
        let dates = self.years_later((other.last.year() - self.first.year()).into())?;
        dates.years_later(-i32::from(dates.first > other.last))
    }
}

pub(super) fn day(year: i16, month: i32, day: i32) -> Option<Dates> {
    Unit::Day.whole(Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?, 0)
}

pub(super) fn month(year: i16, month: i32) -> Option<Dates> {
    Unit::Month.whole(day(year, month, 1)?.first, 0)
}

pub(super) fn year(year: i16) -> Option<Dates> {
    Unit::Year.whole(day(year, 1, 1)?.first, 0)
}

/// Spring is 0. The seasons are the northern hemisphere's, and winter starts in its year.
pub(super) fn season(year: i16, season: usize) -> Option<Dates> {
    let start = month(year, 3 + 3 * season as i32)?;
    start.through(Unit::Month.whole(start.first, 2)?)
}

/// The dates in `year`, or in every year if there is none.
pub(super) fn in_year(
    year: Option<i16>,
    today: Date,
    dates: impl Fn(i16) -> Option<Dates>,
) -> Option<When> {
    if let Some(year) = year {
        return dates(year).map(When::Once);
    }
    // People speak of the past more often than of the future.
    let distance = |dates: &Dates| {
        let Period { first, last } = dates.period();
        let today = day_of(today);
        (today - last).max(2 * (first - today))
    };
    let near = (today.year() - 3..=today.year() + 1).filter_map(dates);
    near.min_by_key(distance).map(When::Yearly)
}

/// The nearest `weekday` (Monday is 0) before today, or after it.
pub(super) fn weekday(today: Date, weekday: usize, after: bool) -> Option<Dates> {
    let ahead = (weekday as i32 - i32::from(today.weekday().to_monday_zero_offset())).rem_euclid(7);
    Unit::Day.whole(today, if after { (ahead + 6) % 7 + 1 } else { ahead - 7 })
}
