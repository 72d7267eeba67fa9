//! Times in Chinese. The text is folded, so the patterns are in Simplified characters.

use std::ops::Range;

use super::calendar::{self, Dates, Unit, in_year};
use super::{Rule, RuleMatch, When};

/// What the names in the patterns stand for.
pub(super) const NAMES: &[(&str, &str)] = &[
    ("<年>", r"((?:19|20)\d\d ?|[一二][〇零一二三四五六七八九]{3}|前|去|今|明)年的?"),
    ("<数>", r"(\d{1,3}|[一二两三四五六七八九十]{1,3}|几) ?"),
    ("<单位>", "个?(天|周|星期|礼拜|月|年)"),
    ("<周>", "(?:周|星期|礼拜)"),
    ("<哪个>", "(上上|下下|上|这|本|下)"),
];

pub(super) const RULES: &[Rule] = &[
    ("<数><单位>多?[以之]?(前|后)", |f| {
        let sign = if f.group(3) == "前" { -1 } else { 1 };
        unit(f.group(2)).about(f.today, sign * number(f.group(1))?).map(When::Once)
    }),
    ("半年[以之]?前", |f| Unit::Month.about(f.today, -6).map(When::Once)),
    ("(?:过去|最近|这) ?<数><单位>", |f| {
        unit(f.group(2)).past(f.today, number(f.group(1))?).map(When::Once)
    }),
    ("(?:<年> ?)?<数>月份?(?: ?<数>[日号]|(初|中|底|上旬|下旬))?", |f| {
        let month = number(f.group(2))?;
        in_year(year(f), f.today, |year| {
            within(calendar::month(year, month)?, f.group(3), f.group(4))
        })
    }),
    ("(?:<年>)?(春|夏|秋|冬)[天季]", |f| {
        let season = "春夏秋冬".find(f.group(2))? / '春'.len_utf8();
        in_year(year(f), f.today, |year| calendar::season(year, season))
    }),
    ("<年>年?(初|底)?", |f| {
        let whole = calendar::year(year(f)?)?;
        match f.group(2) {
            "初" => whole.part(0, 58),
            "底" => whole.part(304, 365),
            _ => Some(whole),
        }
        .map(When::Once)
    }),
    ("<哪个>个?月(?: ?<数>[日号]|(初|中|底))?", |f| {
        let month = Unit::Month.whole(f.today, direction(f.group(1)))?;
        within(month, f.group(2), f.group(3)).map(When::Once)
    }),
    ("<哪个>个?<周>([一二三四五六日天末])?", |f| {
        let week = Unit::Week.whole(f.today, direction(f.group(1)))?;
        match f.group(2) {
            "" => Some(week),
            "末" => week.part(5, 6),
            name => week.part(weekday(name), weekday(name)),
        }
        .map(When::Once)
    }),
    ("<周>([一二三四五六日天])", |f| {
        calendar::weekday(f.today, weekday(f.group(1)) as usize, false).map(When::Once)
    }),
    ("(大前|大后|前|后)天|(昨|今|明)[天日晚早]", |f| {
        let name = [f.group(1), f.group(2)].concat();
        let days = ["大前", "前", "昨", "今", "明", "后", "大后"]
            .iter()
            .position(|known| *known == name)?;
        Unit::Day.whole(f.today, days as i32 - 3).map(When::Once)
    }),
    ("前[几两]天", |f| Unit::Week.past(f.today, 1).map(When::Once)),
    ("最近|前一?阵子|刚刚|刚才|不久前", |_| Some(When::Vague)),
];

/// Words whose second character can also start a time, as in 目前天气 and 加上月租.
const WORDS_BEFORE: &str = "目前 之前 以前 提前 当前 先前 从前 事前 面前 眼前 然后 之后 以后 最后 随后 \
    加上 马上 晚上 早上 网上 线上 以上 路上 身上 一下 以下 剩下 私下 说明 证明 聪明 发明 表明 如今 至今 \
    过去 失去 基本 成本 日本 原本 根本 一周 每周";

/// Whether a match runs across the edge of a word. The script has no spaces to show it.
pub(super) fn splits_a_word(text: &str, span: Range<usize>) -> bool {
    let before = &text[..span.start];
    let from = &text[span.start..];
    let matched = &text[span.clone()];
    let straddles = |word: &str| {
        let (first, second) = word.split_at('前'.len_utf8());
        before.ends_with(first) && from.starts_with(second)
    };
    let counts_times = matched.ends_with(['一', '二', '三', '四', '五', '六'])
        && text[span.end..].starts_with('次');
    !matched.is_ascii() && (counts_times || WORDS_BEFORE.split_whitespace().any(straddles))
}

/// The year of the first group, if it has one.
fn year(found: &RuleMatch) -> Option<i16> {
    let name = found.group(1).trim();
    if let Some(place) = ["前", "去", "今", "明"].iter().position(|known| *known == name) {
        return Some(found.today.year() + place as i16 - 2);
    }
    let spelled =
        || name.chars().try_fold(0, |year, figure| Some(10 * year + digit(figure)? as i16));
    name.parse().ok().or_else(spelled).filter(|&year| year > 0)
}

/// A day of the month, a part of it, or all of it.
fn within(month: Dates, day: &str, part: &str) -> Option<Dates> {
    match part {
        "初" | "上旬" => month.part(0, 9),
        "中" => month.part(10, 19),
        "底" | "下旬" => month.part(20, 30),
        _ if day.is_empty() => Some(month),
        _ => number(day).filter(|&day| day > 0).and_then(|day| month.part(day - 1, day - 1)),
    }
}

/// A number in digits, or up to 99 in characters. "A few" counts as three.
pub(super) fn number(text: &str) -> Option<i32> {
    let last_digit = |text: &str| text.chars().last().and_then(digit);
    match text.split_once('十') {
        Some((tens, ones)) => {
            Some(10 * last_digit(tens).unwrap_or(1) + last_digit(ones).unwrap_or(0))
        }
        None if text == "几" => Some(3),
        None => text.parse().ok().or_else(|| last_digit(text)),
    }
}

fn digit(character: char) -> Option<i32> {
    match character {
        '〇' => Some(0),
        '两' => Some(2),
        _ => "零一二三四五六七八九".chars().position(|known| known == character).map(|n| n as i32),
    }
}

/// Monday is 0.
fn weekday(name: &str) -> i32 {
    number(name).unwrap_or(7) - 1
}

fn direction(word: &str) -> i32 {
    word.matches('下').count() as i32 - word.matches('上').count() as i32
}

fn unit(word: &str) -> Unit {
    match word {
        "天" => Unit::Day,
        "月" => Unit::Month,
        "年" => Unit::Year,
        _ => Unit::Week,
    }
}
