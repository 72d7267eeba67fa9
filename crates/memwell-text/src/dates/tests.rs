use jiff::civil::date;

use super::*;

/// A Wednesday.
const TODAY: Date = date(2026, 3, 11);

#[track_caller]
fn check(texts: &[&str], expected: &str) {
    let show = |mention: &Mention| match mention.when {
        When::Once(Dates { first, last }) if first == last => first.to_string(),
        When::Once(Dates { first, last }) => format!("{first}..{last}"),
        When::Yearly(Dates { first, last }) => format!("yearly {first}..{last}"),
        When::Vague => "vague".into(),
    };
    for text in texts {
        let found: Vec<_> = mentions(&Folded::new(text), TODAY).iter().map(show).collect();
        assert_eq!(found.join(", "), expected, "{text}");
    }
}

#[test]
fn absolute_dates() {
    check(
        &["2025-05-08", "2025/5/8", "on 8 May, 2025", "May 8th 2025", "the 8th of May 2025"],
        "2025-05-08",
    );
    check(
        &["2025年5月8日", "２０２５ 年 5 月 8 號", "二〇二五年五月八日", "去年五月八號"],
        "2025-05-08",
    );
    check(&["in May 2025", "May of 2025", "2025年5月", "去年五月份"], "2025-05-01..2025-05-31");
    check(&["in late May 2025", "the end of May, 2025", "去年五月底"], "2025-05-21..2025-05-31");
    check(&["in 2025", "2025年", "last year", "去年"], "2025-01-01..2025-12-31");
    check(&["in the summer of 2025", "last summer", "去年夏天"], "2025-06-01..2025-08-31");
}

#[test]
fn a_date_without_a_year_is_in_any() {
    check(&["in December", "十二月"], "yearly 2025-12-01..2025-12-31");
    check(&["April 2", "4月2日"], "yearly 2026-04-02..2026-04-02");
    let june = mentions(&Folded::new("in June"), TODAY)[0].when;
    let span = calendar::year(2019).unwrap().period();
    assert!(june.periods_around(span).contains(&calendar::month(2019, 6).unwrap().period()));
}

#[test]
fn relative_dates() {
    check(&["yesterday", "last night", "昨天", "昨晚"], "2026-03-10");
    check(&["the day before yesterday", "2 days ago", "前天", "兩天前"], "2026-03-09");
    check(&["last Friday", "on Friday", "上週五", "上個禮拜五", "星期五"], "2026-03-06");
    check(&["last week", "上星期"], "2026-03-02..2026-03-08");
    check(&["last weekend", "上週末"], "2026-03-07..2026-03-08");
    check(&["two weeks ago", "a couple of weeks back", "兩個星期前"], "2026-02-22..2026-02-28");
    check(&["next month", "下個月"], "2026-04-01..2026-04-30");
    check(&["in the past three months", "過去三個月"], "2025-12-11..2026-03-11");
    check(&["recently", "最近"], "vague");
}

#[test]
fn ranges() {
    check(
        &["between August 11 and August 15 2025", "2025年8月11日到8月15日"],
        "2025-08-11..2025-08-15",
    );
    check(&["from November to February", "十一月到二月"], "yearly 2025-11-01..2026-02-28");
}

#[test]
fn other_words_and_impossible_dates_are_no_times() {
    check(&["I may march on", "port 2025", "2026-02-30", "31 April", "13月", "v1.2.3", "月亮"], "");
    check(&["目前天氣", "我之前年薪多少", "一週三次", "每週二", "加上月租", "說明天氣"], "");
}

#[test]
fn a_query_may_shorten_its_dates() {
    let days = |text| {
        let found = mentions_in_query(&Folded::new(text), TODAY);
        Vec::from_iter(found.iter().filter_map(|mention| mention.when.nearest()))
    };
    let march_3 = [calendar::day(2026, 3, 3).unwrap().period()];
    for text in ["3/3聊了什麼", "on 3/3/26", "what happened on the 3rd?", "3號那天", "3月3號那天"]
    {
        assert_eq!(days(text), march_3, "{text}");
    }
    assert_eq!(days("22/12"), days("12/22"));
    assert_eq!(days("22/12"), days("December 22"));
    assert_eq!(days("3/4聊了什麼"), days("March 4"));
    assert_eq!(days("recap May"), days("in May"));
    assert_eq!(days("last tue"), days("yesterday"));
    for text in [
        "1/2 cup",
        "may I eat it?",
        "open 24/7",
        "on the 3rd floor",
        "3號出口",
        "10.0.0.0/8",
        "40/60",
    ] {
        assert_eq!(days(text), [], "{text}");
    }
}

#[test]
fn a_relative_time_is_explained_only_where_it_is_sure() {
    let explained = |text: &str| {
        let times = relative_times(text, TODAY).into_iter();
        Vec::from_iter(times.map(|(span, dates)| format!("{} = {dates}", &text[span]))).join("; ")
    };
    assert_eq!(
        explained("Yesterday, and last month"),
        "Yesterday = 2026-03-10; last month = 2026-02"
    );
    assert_eq!(explained("上禮拜去的"), "上禮拜 = 2026-03-02 to 2026-03-08");
    for text in [
        "today",
        "on Friday",
        "週五見",
        "done in 3 days",
        "in May 2025",
        "in June",
        "this Monday",
        "a few days ago",
        "my last year of college",
        "the last Friday of every month",
        "Rome in 2019, and next week Paris",
        "last 3 days of the trip",
        "兩年後",
        "十二月前",
        "小明天天",
    ] {
        assert_eq!(explained(text), "", "{text}");
    }
}
