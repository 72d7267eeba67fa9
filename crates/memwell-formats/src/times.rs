//! Times as people and programs spell them.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use memwell::TimeInput;
use memwell_text::month_named;
use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use crate::{Error, ErrorDetail};

const MOST_BYTES: usize = 100;
/// Weekdays, filler words and the endings of ordinals, which add nothing to a date.
const IGNORED_WORDS: [&str; 17] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "at",
    "of",
    "on",
    "the",
    "t",
    "st",
    "nd",
    "rd",
    "th",
    "西元",
];
/// Year 1 of the Republic of China, which Taiwan counts by, was 1912.
const ROC_YEARS: i16 = 1911;

static ASIDES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\([^)]*\)|(?:星期|週|周|禮拜|礼拜)[一二三四五六日天]"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "(?<part>上午|早上|凌晨|中午|下午|晚上)? *(?<hour>[0-9]{1,2})",
        "(?:[:時时點点](?<minute>[0-9]{1,2})?(?:[:分](?<second>[0-9]{1,2})?秒?)?",
        r"(?:[.,](?<fraction>[0-9]{1,9}))? *(?:(?<half>[ap])\.?m\.?)?| ?(?<bare>[ap])\.?m\.?)",
        " *(?<utc>z|utc|gmt)? *(?:(?<sign>[+-])(?<ahead>[0-9]{1,2}):?(?<more>[0-9]{2})?)?"
    ))
});
static TOKENS: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+|[^0-9 ,./年月日號号-]+"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constants")
}

/// The order of a date's numbers, where the date doesn't show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// 03/04/2026 is in April.
    DayFirst,
    /// 03/04/2026 is in March.
    MonthFirst,
    /// 26/03/04 is in March 2026.
    YearFirst,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_ascii_lowercase().as_str() {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            "ymd" => Ok(Self::YearFirst),
            _ => Err(Error::new("it is none of dmy, mdy and ymd", "give one of them")),
        }
    }
}

enum DateError {
    Unknown,
    Ambiguous(&'static str),
}

pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Result<TimeInput, Error> {
    let text = text.trim();
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let iso = if is_number && text.matches('.').count() < 2 {
        of_number(text).ok_or(DateError::Unknown)
    } else if let Ok(time) = text.parse() {
        return Ok(time);
    } else if text.len() > MOST_BYTES {
        Err(DateError::Unknown)
    } else {
        of_words(&text.nfkc().collect::<String>().to_lowercase(), order)
    };
    let shown: String = text.chars().take(60).collect();
    iso.and_then(|iso| iso.parse().map_err(|_| DateError::Unknown)).map_err(|error| match error {
        DateError::Unknown => Error::new(
            format!("{shown:?} is not a known date or time"),
            "write it as 2026-03-01, 2026-03-01 09:30 or 2026-03-01T09:30:00+08:00",
        ),
        DateError::Ambiguous(orders) => Error::new(
            format!("{shown:?} is ambiguous: it doesn't show which number is the day"),
            "write dates as 2026-03-01",
        )
        .with_detail(ErrorDetail::AmbiguousDate { orders }),
    })
}

/// A number as an ISO time. Its length tells the unit, since no history starts before 1973.
fn of_number(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let per_second = match whole.len() {
        5 => return of_spreadsheet_days(text.parse().ok()?),
        8 if fraction.is_empty() => return Some(whole.into()),
        // As milliseconds, these would all be in 1976.
        12 if whole.starts_with("20") && fraction.is_empty() => {
            return Some(format!("{}T{}", &whole[..8], &whole[8..]));
        }
        14 => return Some(format!("{}T{}", &whole[..8], &whole[8..])),
        9 | 10 => 9,
        12 | 13 => 6,
        15 | 16 => 3,
        18 | 19 => 0,
        _ => return None,
    };
    let nanoseconds = format!("{whole}{fraction:0<per_second$.per_second$}").parse().ok()?;
    Some(jiff::Timestamp::from_nanosecond(nanoseconds).ok()?.to_string())
}

fn of_spreadsheet_days(days: f64) -> Option<String> {
    let since = jiff::SignedDuration::from_secs((days * 86_400.0).round() as i64);
    let time = jiff::civil::date(1899, 12, 30).to_datetime(Time::MIN).checked_add(since).ok()?;
    let shown = if days.fract() == 0.0 { time.date().to_string() } else { time.to_string() };
    (1970..2100).contains(&time.year()).then_some(shown)
}

fn of_words(text: &str, order: Option<DateOrder>) -> Result<String, DateError> {
    let text = ASIDES.replace_all(text, " ");
    let Some(clock) = CLOCK.captures(&text) else { return Ok(date_of(&text, order)?.to_string()) };
    let time = time_of(&clock).ok_or(DateError::Unknown)?;
    let date = date_of(&CLOCK.replace(&text, " "), order)?;
    // The night's twelfth hour is the next day's first.
    let is_midnight =
        clock.name("part").is_some_and(|it| it.as_str() == "晚上") && &clock["hour"] == "12";
    let date = if is_midnight { date.tomorrow().map_err(|_| DateError::Unknown)? } else { date };
    Ok(format!("{date}T{time}"))
}

fn time_of(clock: &Captures) -> Option<String> {
    let part = |name| clock.name(name).map(|found| found.as_str());
    let number = |name| part(name).and_then(|digits| digits.parse::<i8>().ok()).unwrap_or(0);
    let hour = match (part("half").or(part("bare")).or(part("part")), number("hour")) {
        (Some("a"), 13..) => return None,
        (Some("a" | "上午" | "早上" | "凌晨" | "晚上"), 12) => 0,
        (Some("p" | "下午" | "晚上"), hour @ 1..12) | (Some("中午"), hour @ 1..3) => {
            hour + 12
        }
        (_, hour) => hour,
    };
    let nanoseconds = format!("{:0<9}", part("fraction").unwrap_or_default()).parse().ok()?;
    let time = Time::new(hour, number("minute"), number("second"), nanoseconds).ok()?;
    Some(match (part("sign"), part("utc")) {
        (Some(sign), _) => format!("{time}{sign}{:02}:{:02}", number("ahead"), number("more")),
        (None, Some(_)) => format!("{time}Z"),
        (None, None) => time.to_string(),
    })
}

fn date_of(text: &str, order: Option<DateOrder>) -> Result<Date, DateError> {
    let mut numbers = Vec::new();
    let mut month = None;
    let mut is_roc = false;
    for token in TOKENS.find_iter(text).map(|found| found.as_str()) {
        let names = |word: &&str| *word == token || token.len() >= 3 && word.starts_with(token);
        if let Ok(number) = token.parse::<i16>() {
            numbers.push((number, token.len()));
        } else if let (None, Some(number)) = (month, month_named(token)) {
            month = Some(number as i16);
        } else if matches!(token, "民國" | "民国") {
            is_roc = true;
        } else if !IGNORED_WORDS.iter().any(names) {
            return Err(DateError::Unknown);
        }
    }
    let recent = |year: i16| year + if year < 70 { 2000 } else { 1900 };
    let (year, month, day) = match (month, &numbers[..], order) {
        (Some(month), &[(year, 4), (day, ..=2)] | &[(day, ..=2), (year, 4)], _) => {
            (year, month, day)
        }
        (Some(month), &[(year, 2), (day, ..=2)], Some(DateOrder::YearFirst))
        | (Some(month), &[(day, ..=2), (year, 2)], _) => (recent(year), month, day),
        (None, &[(year, digits @ ..=3), (month, _), (day, ..=2)], _) if is_roc || digits == 3 => {
            (year + ROC_YEARS, month, day)
        }
        (None, &[(year, 4), (month, _), (day, ..=2)], _) => (year, month, day),
        (None, &[(first, _), (second, _), (year, 4)], _) => match order {
            Some(DateOrder::MonthFirst) => (year, first, second),
            Some(DateOrder::DayFirst) => (year, second, first),
            _ if second > 12 => (year, first, second),
            // Nobody who writes dots puts the month first.
            _ if first > 12 || first == second || text.contains('.') => (year, second, first),
            _ => return Err(DateError::Ambiguous("dmy or mdy")),
        },
        (None, &[(first, ..=2), (second, ..=2), (third, ..=2)], _) => match order {
            Some(DateOrder::YearFirst) => (recent(first), second, third),
            Some(DateOrder::MonthFirst) => (recent(third), first, second),
            Some(DateOrder::DayFirst) => (recent(third), second, first),
            None => return Err(DateError::Ambiguous("dmy, mdy or ymd")),
        },
        _ => return Err(DateError::Unknown),
    };
    let date = || Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().ok_or(DateError::Unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(order: Option<&str>, expected: &str, spellings: &[&str]) {
        for spelling in spellings {
            let parsed = parse(spelling, order.map(|order| order.parse().unwrap()));
            assert_eq!(parsed, Ok(expected.parse().unwrap()), "{spelling}");
        }
    }

    #[test]
    fn common_spellings_mean_the_same() {
        let dates = [
            "2026/3/1",
            "2026.03.01",
            "2026-3-1",
            "20260301",
            "2026年3月1日",
            "２０２６年３月１號",
            "民國115年3月1日",
            "115/03/01",
            "1 March 2026",
            "Sunday, March 1st, 2026",
            "01-Mar-26",
            "Mar. 1, 2026",
            "01.03.2026",
            "46082",
            "2026年3月1日 星期日",
            "2026/3/1（日）",
        ];
        check(None, "2026-03-01", &dates);
        let local = [
            "2026/3/1 21:30",
            "1 Mar 2026 at 9:30 pm",
            "2026年3月1日 下午9:30:00",
            "2026/03/01T21:30",
            "2026年3月1日晚上9點30分",
            "Sun Mar 1 21:30:00 2026",
            "46082.895833333",
            "9:30\u{202F}P.M., March 1, 2026",
            "20260301213000",
            "202603012130",
        ];
        check(None, "2026-03-02T00:30", &["2026/3/1 晚上12:30", "2026/3/2 凌晨12:30"]);
        check(None, "2026-03-01T21:30", &local);
        let utc = [
            "1772357400",
            "1772357400000",
            "1772357400.0",
            "1772357400000000",
            "Sun, 01 Mar 2026 09:30:00 GMT",
            "2026-03-01 09:30:00 UTC",
            "2026-03-01 09:30:00 +0000",
        ];
        check(None, "2026-03-01T09:30:00Z", &utc);
        check(None, "2026-03-01T09:30:00.25Z", &["1772357400.25", "1772357400250"]);
        let taipei =
            ["Sun Mar 01 2026 00:00:00 GMT+0800 (台北標準時間)", "1 March 2026 12am UTC+8"];
        check(None, "2026-03-01T00:00+08:00", &taipei);
    }

    #[test]
    fn only_a_date_that_could_be_two_needs_an_order() {
        check(None, "2026-04-13", &["13/04/2026", "4/13/2026"]);
        check(Some("dmy"), "2026-04-03", &["03/04/2026", "3/4/26"]);
        check(Some("mdy"), "2026-03-04", &["03/04/2026", "03.04.2026", "2026/3/4"]);
        check(Some("ymd"), "2026-03-04", &["26/03/04"]);
        for text in ["03/04/2026", "3-4-2026 9:30", "26/03/04"] {
            let detail = parse(text, None).unwrap_err().detail;
            assert!(matches!(detail, Some(ErrorDetail::AmbiguousDate { .. })), "{text}");
        }
        assert!(parse("13/04/2026", Some(DateOrder::MonthFirst)).is_err());
    }

    #[test]
    fn a_day_in_a_zone_is_the_same_once_it_is_written_down() {
        for text in ["2026-03-01[Asia/Taipei]", "1850-03-01[Europe/Paris]", "23300330[-20]"] {
            let day = parse(text, None).unwrap();
            assert_eq!(parse(&day.to_string(), None), Ok(day));
        }
    }

    #[test]
    fn what_is_lost_or_unclear_is_refused() {
        let unclear = [
            "",
            ".",
            "0",
            "2026",
            "soon",
            "3月1日",
            "2026/2/30",
            "1.77236E+12",
            "2026/3/1 25:00",
            "2026/3/1 9:30 CST",
            "March April 2026",
            "99999",
            "2026-03-01T22:00+02:30:30",
            "9:30",
        ];
        for text in unclear {
            assert!(parse(text, None).is_err(), "{text}");
        }
    }
}
