//! Notes that say the same thing with another value.

use memwell::{Kind, NewMemory, RecallRequest};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

/// A query, then an older and a newer statement.
type Case = (&'static str, &'static str, &'static str);

const UPDATES: [Case; 9] = [
    (
        "Who is the landlord of the Harbour Street flat?",
        "The landlord of the Harbour Street flat is Maria del Carmen Ortega y Ruiz.",
        "The landlord of the Harbour Street flat is Bo.",
    ),
    (
        "What is the book club reading?",
        "The book club is reading Emma.",
        "The book club is reading One Flew over the Cuckoo's Nest.",
    ),
    (
        "Who maintains the billing service?",
        "Priya Raghunathan Iyer maintains the billing service.",
        "Jan van den Berg maintains the billing service.",
    ),
    (
        "Who owns Hartley Farm?",
        "Hartley Farm is owned by Ann Hartley.",
        "Hartley Farm is owned by Green Acres Trust.",
    ),
    ("Where was Noor born?", "Noor was born in Leeds.", "Noor was born in Newcastle upon Tyne."),
    (
        "Where are the spare keys?",
        "The spare keys are in the drawer.",
        "The spare keys are on the shelf.",
    ),
    ("wifi name", "The wifi name is tulip42.", "Update: the wifi name is now otter77."),
    ("專案的負責人是誰？", "專案的負責人是歐陽志明", "專案的負責人是林雅婷"),
    ("小美在哪裡上班？", "小美在國泰人壽總公司上班", "小美在成都銀行上班"),
];

fn note(text: &str) -> NewMemory {
    message(text, |note| note.kind = Kind::Note)
}

fn assert_newer_first(cases: &[Case]) {
    either_way(|memwell| {
        for &(query, old, new) in cases {
            memwell.add([old, new].map(note));
            assert_eq!(memwell.texts(&RecallRequest::new(query))[..2], [new, old], "{query}");
        }
    });
}

fn assert_older_first(cases: &[Case]) {
    for &(query, old, new) in cases {
        either_way(|memwell| {
            memwell.add([old, new].map(note));
            // A fact stands for the note that it was drawn from.
            let best = memwell.recall(&RecallRequest::new(query)).unwrap().hits.remove(0);
            let source = best.fact.map_or(best.memory.id, |fact| fact.sources[0]);
            assert_eq!(memwell.get(source).unwrap().memory.text, old, "{query}");
        });
    }
}

#[test]
fn the_later_value_comes_first_and_the_earlier_next() {
    assert_newer_first(&UPDATES);
}

#[test]
fn a_list_number_is_no_part_of_a_statement() {
    for (first, second) in [("7. ", "212. "), ("(7) ", "(212) "), ("7、", "212、")] {
        either_way(|memwell| {
            for (query, old, new) in UPDATES {
                let [old, new] = [format!("{first}{old}"), format!("{second}{new}")];
                memwell.add([&old, &new].map(NewMemory::new));
                assert_eq!(memwell.best(query), new);
            }
        });
    }
}

on_both_databases! {
    fn versions_are_ordered_by_time_then_by_arrival(database) {
        let memwell = by_keyword(database);
        let version = |(at, room)| said_on(at, &format!("The choir rehearses in {room}."));
        let [a, b, c, d] = [
            ("2026-03-01", "Room 12"),
            ("2026-01-01", "St Mary's Hall"),
            ("2026-03-01", "the Old Corn Exchange"),
            ("2026-02-01", "Studio B"),
        ]
        .map(version);
        memwell.add([&a, &b, &c, &d].map(Clone::clone));
        let mut request = RecallRequest::new("Where does the choir rehearse?");
        request.explain = true;
        assert_eq!(memwell.texts(&request), [c, a, d, b].map(|note| note.text));

        let hits = memwell.recall(&request).unwrap().hits;
        assert!(hits.is_sorted_by(|a, b| a.score > b.score));
        assert!(hits[0].explain.iter().any(|share| share.signal == "newer_duplicate"));
    }
}

#[test]
fn the_last_of_many_versions_comes_first() {
    either_way(|memwell| {
        memwell.add((101..=140).map(|n| note(&format!("The staging server runs build {n}."))));
        assert!(memwell.best("Which build does the staging server run?").contains("140"));
    });
}

#[test]
fn notes_that_differ_in_an_order_number_are_both_found_and_each_by_its_own() {
    either_way(|memwell| {
        for (query, old, new, numbers) in [
            (
                "Which parcel was returned?",
                "Parcel ORD-1001 was returned.",
                "Parcel ORD-1002 was returned.",
                ["ORD-1001", "ORD-1002"],
            ),
            ("哪張訂單已出貨？", "訂單 55021 已出貨", "訂單 55022 已出貨", ["55021", "55022"]),
        ] {
            memwell.add([old, new].map(note));
            assert_eq!(memwell.texts(&RecallRequest::new(query))[..2], [new, old]);
            assert_eq!(numbers.map(|number| memwell.best(number)), [old, new]);
            assert_eq!(memwell.best(&format!("{query} {}?", numbers[0])), old);
        }
    });
}

#[test]
fn the_older_value_is_found_by_name() {
    assert_older_first(&[
        (
            "Does the night bus stop at Elm Road?",
            "The night bus stops at Elm Road.",
            "The night bus stops at Mill Road.",
        ),
        ("小美在台新銀行上班嗎？", "小美在台新銀行上班", "小美在玉山銀行上班"),
    ]);
}

#[test]
fn a_speakers_name_in_a_note_is_its_subject() {
    either_way(|memwell| {
        memwell.add([message("Hello.", |m| m.speaker = Some("Mei".into()))]);
        memwell.add(["Mei parks on level 2.", "Tom parks on level 2."].map(note));
        let mut request = RecallRequest::new("Where does Mei park?");
        request.explain = true;
        let hits = memwell.recall(&request).unwrap().hits;
        let mut shares = hits.iter().flat_map(|hit| &hit.explain);
        assert!(shares.all(|share| share.signal != "newer_duplicate"));
    });
}

#[test]
fn a_question_about_the_past_gets_the_earlier_value() {
    assert_older_first(&[
        ("Where did I live?", "I live in Taipei.", "I live in Tokyo."),
        ("Where did Ana move before?", "Ana moved to Porto.", "Ana moved to Graz."),
        ("What is my previous plate?", "My plate is KX 204.", "My plate is LM 771."),
        ("我以前住在哪裡？", "我住在台北", "我住在東京"),
    ]);
}

#[test]
fn a_word_of_the_past_that_means_something_else_doesnt_look_back() {
    assert_newer_first(&[
        (
            "What did I say my locker code was?",
            "My locker code is 1204.",
            "My locker code is 7731.",
        ),
        (
            "What do I drink before bed?",
            "I drink rooibos at bedtime.",
            "I drink chamomile at bedtime.",
        ),
        (
            "Who was the former site sold to?",
            "The former site was sold to Ito.",
            "The former site was sold to Lund.",
        ),
        ("我之前說過車位是幾號？", "我的車位是 18 號", "我的車位是 42 號"),
    ]);
}

#[test]
fn a_named_time_gets_the_value_that_held_then() {
    either_way(|memwell| {
        memwell.add([
            said_on("2023-02-01", "My desk is on floor 3."),
            said_on("2024-02-01", "My desk is on floor 8."),
            said_on("2025-09-01", "My desk is on floor 5."),
        ]);
        assert_eq!(memwell.best("Where was my desk in March 2025?"), "My desk is on floor 8.");
    });
}

#[test]
fn a_narrower_subject_is_no_new_version() {
    let cases = [
        ("Where does Mei live?", "Mei lives in Taipei.", "Mei's sister lives in Oslo."),
        ("Who runs Atlas?", "Atlas is run by Kim.", "Atlas Mobile is run by Joe."),
        ("小明住在哪裡？", "小明住在台北", "小明的妹妹住在東京"),
    ];
    assert_older_first(&cases);
    assert_newer_first(&cases.map(|(query, plain, narrow)| (query, narrow, plain)));
    assert_newer_first(&[
        ("Who runs Atlas Mobile?", "Atlas is run by Kim.", "Atlas Mobile is run by Joe."),
        ("Where does Mei live?", "Mei lives in Taipei.", "Mei finally lives in Oslo."),
    ]);
}

#[test]
fn a_newer_value_of_another_sort_doesnt_displace_the_answer() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add(small_talk(40).chain(["I play the cello.", "I play tennis."].map(note)));
    assert_eq!(memwell.best("Which instrument do I play?"), "I play the cello.");
}
