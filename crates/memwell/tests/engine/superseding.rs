//! Recall of what is true now, and of what was true then.

use memwell::{Hit, Kind, NewMemory, RecallRequest, Trust, UndoRequest, Viewpoint};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn hits(memwell: &Fixture, query: &str, viewpoint: Viewpoint, kinds: &[Kind]) -> Vec<Hit> {
    let mut request = RecallRequest::new(query);
    request.viewpoint = viewpoint;
    request.filter.kinds = kinds.into();
    memwell.recall(&request).unwrap().hits
}

fn check_move(
    memwell: &Fixture,
    said: [(Option<&str>, &str); 2],
    query: &str,
    [old, new]: [&str; 2],
) {
    memwell.add(small_talk(40));
    for (at, text) in said {
        memwell.remember(message(text, |m| m.at = at.map(|at| at.parse().unwrap()))).unwrap();
    }
    for kinds in [&[][..], &[Kind::Message], &[Kind::Fact]] {
        let now = hits(memwell, query, Viewpoint::default(), kinds);
        assert!(now[0].memory.text.contains(new), "{kinds:?}: {now:#?}");
        assert!(now.iter().all(|hit| hit.superseded == hit.memory.text.contains(old)), "{now:#?}");
        let then = hits(memwell, query, as_of("2026-02-01"), kinds);
        assert!(then[0].memory.text.contains(old) && !then[0].superseded, "{kinds:?}: {then:#?}");
        assert!(then.iter().all(|hit| !hit.memory.text.contains(new)));
    }
}

on_both_databases! {
    fn a_move_gives_the_new_home_and_as_of_the_old(database) {
        let said = [(Some("2026-01-05"), "I live in Taipei"), (Some("2026-03-10"), "I moved to Tokyo last week")];
        check_move(&with_model(database), said, "where do I live?", ["Taipei", "Tokyo"]);
    }

    fn so_does_a_move_told_in_chinese(database) {
        let said = [(Some("2026-01-05"), "我住在台北"), (Some("2026-03-10"), "我上週搬到東京了")];
        check_move(&with_model(database), said, "我住在哪裡？", ["台北", "東京"]);
    }

    fn so_does_a_move_told_a_moment_after_the_old_home(database) {
        let said = [(None, "I live in Taipei"), (None, "I moved to Tokyo last week")];
        check_move(&by_keyword(database), said, "where do I live?", ["Taipei", "Tokyo"]);
    }

    fn the_new_employer_comes_first_and_the_old_is_there_on_request(database) {
        let memwell = with_model(database);
        memwell.remember(said_on("2024-01-05", "I work at Acme, and my work there is the best work.")).unwrap();
        let current = memwell.remember(said_on("2026-03-10", "I started working at Globex.")).unwrap().facts[0].id;
        let now = hits(&memwell, "Where do I work?", Viewpoint::default(), &[]);
        assert_eq!((now.len(), now[0].memory.id, now[2].superseded_by), (3, current, Some(current)));

        let ever = hits(&memwell, "Where do I work?", all(), &[Kind::Fact]);
        let statuses: Vec<_> = ever.iter().map(|hit| hit.fact.as_ref().unwrap().status.as_str()).collect();
        assert_eq!(statuses, ["current", "ended"]);
    }

    fn known_at_hides_what_was_stored_later(database) {
        let memwell = by_keyword(database);
        memwell.remember(said_on("2026-01-05", "I live in Taipei")).unwrap();
        let before = instant();
        memwell.remember(said_on("2026-03-10", "I live in Tokyo")).unwrap();
        let then = hits(&memwell, "where do I live?", known_at(before), &[]);
        assert_eq!(then.len(), 2);
        assert!(then.iter().all(|hit| hit.memory.text.contains("Taipei") && !hit.superseded));
    }
}

#[test]
fn last_week_is_counted_from_the_message_and_not_from_the_import() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add([said_on("2019-03-13T09:00:00+09:00", "I moved to Tokyo last week.")]);
    assert_eq!(
        memwell.facts_at(all())[0].valid_at.unwrap().to_string(),
        "2019-03-04T00:00:00+09:00"
    );
}

#[test]
fn a_superseded_message_stays_first_for_the_past_and_for_its_other_topics() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let old = "I live in Taipei. The spare key is under the blue flowerpot.";
    memwell.add([said_on("2026-01-05", old), said_on("2026-03-10", "I moved to Tokyo last week.")]);
    for query in [
        "Where is the spare key?",
        "Taipei",
        "Where did I live before?",
        "Where did I live in January?",
    ] {
        assert_eq!(memwell.messages(query)[0], old, "{query}");
        assert!(!memwell.best(query).contains("Tokyo"), "{query}");
    }
    let mut hits = memwell.texts(&RecallRequest::new("Do I still live in Taipei?"));
    hits[..2].sort();
    assert_eq!(hits[..3], ["I moved to Tokyo last week.", "The user lives in Tokyo", old]);
}

#[test]
fn a_statement_that_is_true_again_is_not_marked() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let said = [("2020-01-01", "Taipei"), ("2022-01-01", "Tokyo"), ("2024-01-01", "Taipei")];
    memwell.add(said.map(|(at, city)| said_on(at, &format!("I live in {city}."))));
    let found = hits(&memwell, "where do I live?", Viewpoint::default(), &[Kind::Message]);
    let marked: Vec<_> = found.iter().map(|hit| (&hit.memory.text[10..], hit.superseded)).collect();
    assert_eq!(marked, [("Taipei.", false), ("Taipei.", false), ("Tokyo.", true)]);
}

#[test]
fn a_denial_ranks_above_what_it_ends_and_a_stale_profile_is_marked() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add([said_on("2026-01-05", "I'm allergic to peanuts.")]);
    memwell.dream(&Default::default()).unwrap();
    memwell.add([said_on(
        "2026-03-10",
        "Good news from the clinic today. I'm no longer allergic to peanuts.",
    )]);
    let found = hits(&memwell, "What am I allergic to?", Viewpoint::default(), &[]);
    assert_eq!(found.iter().map(|hit| hit.superseded).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_question_about_the_past_gets_the_facts_of_then() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    for home in [
        "Paris from 2010-01-01",
        "Taipei from 2020-01-01",
        "Tokyo from 2024-01-01",
        "Lima from 2090-01-01",
    ] {
        memwell.state(&format!("Mei lives_in {home}"));
    }
    for (query, cities) in [
        ("Where does Mei live?", &["Tokyo"][..]),
        ("Where did Mei live in 2021?", &["Taipei", "Tokyo"]),
        ("Where will Mei live in 2091?", &["Lima", "Tokyo"]),
        ("Where did Mei live in 2025?", &["Tokyo"]),
    ] {
        let found = hits(&memwell, query, Viewpoint::default(), &[]).into_iter();
        assert_eq!(
            found.map(|hit| hit.fact.unwrap().object.unwrap()).collect::<Vec<_>>(),
            cities,
            "{query}"
        );
    }
    let before = hits(&memwell, "Where did Mei live before?", Viewpoint::default(), &[]);
    assert_eq!(before.iter().map(|hit| hit.superseded).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn a_later_move_wins_however_roughly_it_is_dated() {
    for (first, then) in [
        ("I moved to Taipei last week.", "I moved to Tokyo this month."),
        ("I live in Taipei.", "I moved to Tokyo this year."),
        ("I live in Taipei.", "I moved to Tokyo three months ago."),
        ("我住在台北", "我三個月前搬到Tokyo了"),
    ] {
        let database = Database::sqlite();
        let memwell = by_keyword(&database);
        memwell.add([said_on("2025-12-21", first), said_on("2025-12-24", then)]);
        assert!(memwell.believed()[0].contains("Tokyo"), "{then}: {:?}", memwell.timeline());
    }
}

#[test]
fn what_was_undone_overruled_or_said_by_an_outsider_isnt_the_answer() {
    let cases: [fn(&Fixture); 4] = [
        |memwell| {
            let said = memwell.remember(NewMemory::new("I live in Oslo.")).unwrap();
            memwell.dream(&Default::default()).unwrap();
            memwell.undo_fact(&UndoRequest::new(said.facts[0].id)).unwrap();
        },
        |memwell| {
            memwell.state("I lives_in Taipei trust owner");
            memwell.say("I live in Oslo.");
        },
        |memwell| {
            _ = memwell
                .remember(message("I live in Oslo.", |m| m.trust = Some(Trust::External)))
                .unwrap()
        },
        |memwell| _ = memwell.say("My sister Anna lives in Oslo."),
    ];
    for (number, case) in cases.into_iter().enumerate() {
        let database = Database::sqlite();
        let memwell = with_model(&database);
        memwell.remember(said_on("2026-01-01", "I live in Taipei.")).unwrap();
        case(&memwell);
        let found = hits(&memwell, "where do I live?", Viewpoint::default(), &[]);
        assert!(found[0].memory.text.contains("Taipei"), "{number}: {found:#?}");
        assert!(
            number > 1
                || found.iter().all(|hit| hit.superseded == hit.memory.text.contains("Oslo"))
        );
    }
}

#[test]
fn a_word_for_the_tense_doesnt_make_a_chinese_question_irrelevant() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add([said_on("2026-01-05", "我住在台北"), said_on("2026-03-10", "我上週搬到東京了")]);
    for (query, city) in [
        ("我現在住在哪裡", "東京"),
        ("我現在住哪裡", "東京"),
        ("我目前住哪", "東京"),
        ("我以前住在哪裡", "台北"),
    ] {
        let best = hits(&memwell, query, Viewpoint::default(), &[]).remove(0);
        assert!(
            best.memory.text.contains(city) && best.score > RecallRequest::RELEVANT,
            "{query}: {best:?}"
        );
    }
}
