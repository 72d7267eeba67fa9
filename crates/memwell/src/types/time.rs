use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use super::error::quoted;
use super::serde_as_text;
use crate::{Error, Result};

pub(crate) const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;

/// An instant, to the microsecond, with the UTC offset of the place where it happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timestamp {
    instant: jiff::Timestamp,
    offset: Offset,
}

impl Timestamp {
    /// Microseconds since 1970-01-01T00:00:00Z.
    pub fn unix_micros(self) -> i64 {
        self.instant.as_microsecond()
    }

    pub(crate) fn offset_seconds(self) -> i32 {
        self.offset.seconds()
    }

    pub(crate) fn from_parts(micros: i64, offset_seconds: i32) -> Result<Self> {
        let instant = jiff::Timestamp::from_microsecond(micros).map_err(Error::damaged)?;
        Ok(Self { instant, offset: Offset::from_seconds(offset_seconds).map_err(Error::damaged)? })
    }

    pub(crate) fn now(zone: &Zone) -> Self {
        Self::in_zone(jiff::Timestamp::now(), zone)
    }

    /// Now, or just after `micros` if the clock isn't there yet.
    pub(crate) fn now_after(micros: i64, zone: &Zone) -> Self {
        let earliest = jiff::Timestamp::from_microsecond(micros.saturating_add(1));
        Self::in_zone(jiff::Timestamp::now().max(earliest.unwrap_or_default()), zone)
    }

    pub(crate) fn in_utc(self) -> Self {
        Self { offset: Offset::UTC, ..self }
    }

    /// The day on the calendar where it happened.
    pub(crate) fn date(self) -> Date {
        self.offset.to_datetime(self.instant).date()
    }

    /// The day on the zone's calendar.
    pub(crate) fn date_in(self, zone: &Zone) -> Date {
        Self::in_zone(self.instant, zone).date()
    }

    /// When the present day began in the zone.
    pub(crate) fn start_of_today(zone: &Zone) -> Result<Self> {
        TimeInput { date: Self::now(zone).date(), time: None, offset: None }.resolve(zone)
    }

    /// Midnight where it happened, on the day that many days after 1970-01-01.
    pub(crate) fn start_of_day(self, day: i32) -> Option<TimeInput> {
        let days = jiff::Span::new().try_days(day).ok()?;
        let date = jiff::civil::date(1970, 1, 1).checked_add(days).ok()?;
        Some(TimeInput { date, time: Some(Time::MIN), offset: Some(self.offset) })
    }

    fn in_zone(instant: jiff::Timestamp, zone: &Zone) -> Self {
        Self::new(instant, zone.0.to_offset(instant))
    }

    /// RFC 3339 offsets have no seconds, and the store keeps no nanoseconds.
    fn new(instant: jiff::Timestamp, offset: Offset) -> Self {
        Self {
            instant: jiff::Timestamp::from_microsecond(instant.as_microsecond()).unwrap_or(instant),
            offset: Offset::from_seconds(offset.seconds() / 60 * 60).unwrap_or(offset),
        }
    }
}

/// RFC 3339.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.offset.is_zero() {
            write!(f, "{}", self.instant)
        } else {
            write!(f, "{}", self.instant.display_with_offset(self.offset))
        }
    }
}

/// Without an offset, it is in UTC.
impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse::<TimeInput>()?.resolve(&Zone::UTC)
    }
}

serde_as_text!(Timestamp, "format": "date-time");

/// A time as a caller writes it, in ISO 8601: `2026-03-01`, `2026-03-01 09:30` or
/// `2026-03-01T09:30:00+08:00`. Without an offset it is in the space's zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeInput {
    date: Date,
    time: Option<Time>,
    offset: Option<Offset>,
}

impl TimeInput {
    /// The time that a space in this zone would store.
    pub fn resolve(self, zone: &Zone) -> Result<Timestamp> {
        self.at(self.time.unwrap_or(Time::MIN), zone)
    }

    /// As `resolve`, except that a bare date stands for its last instant.
    pub(crate) fn resolve_end(self, zone: &Zone) -> Result<Timestamp> {
        self.at(self.time.unwrap_or(Time::MAX), zone)
    }

    fn at(self, time: Time, zone: &Zone) -> Result<Timestamp> {
        let local = DateTime::from_parts(self.date, time);
        match self.offset {
            Some(offset) => offset.to_timestamp(local).map(|at| Timestamp::new(at, offset)),
            None => zone.0.to_timestamp(local).map(|at| Timestamp::in_zone(at, zone)),
        }
        .map_err(|_| Error::invalid(format!("the time {self} is out of range")))
    }
}

impl FromStr for TimeInput {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            Error::invalid(format!("{} is not a known date or time", quoted(text)))
                .with_hint("write it as 2026-03-01, 2026-03-01 09:30 or 2026-03-01T09:30:00+08:00")
        };
        let pieces = Pieces::parse(text.trim()).map_err(|_| unknown())?;
        let date = pieces.date();
        let time = pieces.time();
        let mut offset = pieces.to_numeric_offset();
        if let (None, Some(zone)) = (offset, pieces.to_time_zone().map_err(|_| unknown())?) {
            let local = DateTime::from_parts(date, time.unwrap_or(Time::MIN));
            let exact = zone.to_offset(zone.to_timestamp(local).map_err(|_| unknown())?);
            // Before time zones an offset had seconds, which can't be written down again.
            offset = Offset::from_seconds(exact.seconds() / 60 * 60).ok();
        }
        let is_odd =
            |offset: Offset| offset.seconds().abs() >= 24 * 3600 || offset.seconds() % 60 != 0;
        if date.year() < 1 || offset.is_some_and(is_odd) {
            return Err(unknown());
        }
        Ok(Self { date, time, offset })
    }
}

impl fmt::Display for TimeInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = Pieces::from(self.date);
        if let Some(time) = self.time {
            pieces = pieces.with_time(time);
        }
        match self.offset {
            // An offset would bring a time of day with it.
            Some(offset) if self.time.is_none() => write!(f, "{pieces}[{offset}]"),
            Some(offset) => write!(f, "{}", pieces.with_offset(offset)),
            None => write!(f, "{pieces}"),
        }
    }
}

impl From<Timestamp> for TimeInput {
    fn from(at: Timestamp) -> Self {
        let local = at.offset.to_datetime(at.instant);
        Self { date: local.date(), time: Some(local.time()), offset: Some(at.offset) }
    }
}

serde_as_text!(TimeInput, "examples": ["2026-03-01", "2026-03-01T09:30:00+08:00"]);

/// A time zone: an IANA name such as `Asia/Taipei`, or a fixed offset such as `+08:00`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Zone(TimeZone);

impl Zone {
    /// Coordinated Universal Time.
    pub const UTC: Self = Self(TimeZone::UTC);
}

/// UTC.
impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).ok();
        let has_a_name =
            |zone: &TimeZone| zone.iana_name().is_some() || zone.to_fixed_offset().is_ok();
        parsed.filter(has_a_name).map(Self).ok_or_else(|| {
            Error::invalid(format!("{} is not a known time zone", quoted(name)))
                .with_hint("use a name such as Asia/Taipei, or an offset such as +08:00")
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.0.iana_name() {
            return f.write_str(name);
        }
        let minutes = self.0.to_offset(jiff::Timestamp::UNIX_EPOCH).seconds() / 60;
        let sign = if minutes < 0 { '-' } else { '+' };
        write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
    }
}

serde_as_text!(Zone, "examples": ["Asia/Taipei", "+08:00"]);

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(text: &str) -> Result<String> {
        let input: TimeInput = text.parse()?;
        assert_eq!(input.to_string().parse::<TimeInput>()?, input);
        Ok(input.resolve(&"Asia/Taipei".parse()?)?.to_string())
    }

    #[test]
    fn a_time_keeps_its_offset_or_takes_the_zones() {
        for (text, expected) in [
            ("2026-03-01", "2026-03-01T00:00:00+08:00"),
            (" 2026-03-01 09:30 ", "2026-03-01T09:30:00+08:00"),
            ("2026-03-01T09:30:00Z", "2026-03-01T09:30:00Z"),
            ("2026-03-01T09:30:00.123456789-05:00", "2026-03-01T09:30:00.123456-05:00"),
            ("2026-03-01T09:30[Asia/Tokyo]", "2026-03-01T09:30:00+09:00"),
        ] {
            assert_eq!(resolved(text).unwrap(), expected);
        }
    }

    #[test]
    fn an_unknown_or_impossible_time_is_refused() {
        for text in ["", "soon", "2026-02-30", "03/04/2026", "-000001-01-01", "9999-12-31T23:59Z"] {
            assert!(resolved(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_zone_reads_back() {
        for name in ["UTC", "Asia/Taipei", "+08:00", "-03:30"] {
            assert_eq!(name.parse::<Zone>().unwrap().to_string(), name);
        }
        assert!("Mars/Olympus".parse::<Zone>().is_err());
    }
}
