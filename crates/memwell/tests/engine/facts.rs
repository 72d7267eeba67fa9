//! Facts that are stated directly.

use memwell::{
    CorrectRequest, EndRequest, ErrorKind, FactStatus, FactsRequest, Grounds, MemoryId, Operation,
    Trust, UndoRequest,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn ending(id: MemoryId, at: &str) -> EndRequest {
    let mut request = EndRequest::new(id);
    request.at = Some(at.parse().unwrap());
    request
}

fn correction(id: MemoryId, object: &str) -> CorrectRequest {
    let mut request = CorrectRequest::new(id);
    request.object = Some(object.into());
    request
}

on_both_databases! {
    fn a_new_value_ends_the_last_and_a_return_is_a_third_interval(database) {
        let memwell = by_keyword(database);
        let stated = ["Taipei from 2020-01-01", "Tokyo from 2022-01-01", "Taipei from 2024-01-01"]
            .map(|home| memwell.state(&format!("Mei lives_in {home}")));
        assert_eq!(stated.each_ref().map(|s| s.op), [Operation::Add, Operation::Update, Operation::Update]);
        assert_eq!(stated[1].replaced, Some(stated[0].id));
        assert_eq!(
            memwell.timeline(),
            ["Taipei 2020-01-01..2022-01-01", "Tokyo 2022-01-01..2024-01-01", "Taipei 2024-01-01.."]
        );
        let history = memwell.fact_history(stated[1].id).unwrap().facts;
        assert_eq!(history[0].superseded_by, Some(stated[1].id));
        assert_eq!((history[0].expired_at, history[2].expired_at), (Some(history[1].created_at), None));
        assert_eq!(memwell.facts_at(as_of("2022-01-01"))[0].id, stated[1].id);
        assert_eq!(memwell.facts_at(as_of("2019-12-31")), []);
    }

    fn stating_a_fact_again_is_a_noop_that_adds_a_source(database) {
        let memwell = by_keyword(database);
        let first = memwell.state("Mei lives_in New_York");
        let again = memwell.state("mei livesIn new-york");
        assert_eq!((again.id, again.op, again.reason), (first.id, Operation::Noop, Grounds::Restated));
        let said = memwell.remember(message("I live in New York.", |m| m.speaker = Some("Mei".into())));
        let facts = memwell.facts_at(all());
        assert_eq!(facts.len(), 1);
        assert_eq!(facts[0].sources, [first.id, again.step, said.unwrap().id.unwrap()]);
        assert_eq!(memwell.get(again.step).unwrap().memory.id, first.id);

        let operations = memwell.stats().unwrap().operations;
        assert_eq!((operations[&Operation::Noop].count, operations[&Operation::Add].share), (2, 1.0 / 3.0));
    }

    fn unrelated_facts_dont_retire_each_other(database) {
        let memwell = by_keyword(database);
        let statements = [
            "Mei lives_in Taipei", "Ken lives_in Osaka", "Mei works_at Acme", "Mei likes tea",
            "Mei likes jazz", "Mei dislikes rain", "Mei visited Paris", "Mei visited Rome",
        ];
        assert_eq!(statements.map(|words| memwell.state(words).op), [Operation::Add; 8]);
        assert_eq!(memwell.believed().len(), 8);
        assert_eq!(memwell.state("Mei dislikes jazz").reason, Grounds::Opposite);
        assert!(!memwell.believed().contains(&"Mei likes jazz".into()));
    }

    fn a_closure_has_its_reason_on_record_and_can_be_undone(database) {
        let memwell = by_keyword(database);
        let taipei = memwell.state("Mei lives_in Taipei from 2020-01-01");
        let tokyo = memwell.state("Mei lives_in Tokyo from 2022-01-01");
        let steps = memwell.why(taipei.id).unwrap().steps;
        assert_eq!(steps.iter().map(|step| step.reason).collect::<Vec<_>>(), [Grounds::New, Grounds::OneValue]);

        memwell.undo_fact(&UndoRequest::new(tokyo.id)).unwrap();
        assert_eq!(memwell.timeline(), ["Taipei 2020-01-01..", "Tokyo 2022-01-01.. withdrawn"]);
        let ended = memwell.end_fact(&ending(taipei.id, "2023-01-01")).unwrap();
        assert_eq!((ended.id, ended.op, memwell.believed().len()), (taipei.id, Operation::Delete, 0));
        memwell.undo_fact(&UndoRequest::new(ended.step)).unwrap();
        assert_eq!(memwell.believed(), ["Mei lives in Taipei"]);
        assert_eq!(memwell.undo_fact(&UndoRequest::new(ended.step)).unwrap_err().kind(), ErrorKind::Conflict);
    }

    fn a_correction_rewrites_the_past_but_not_what_was_believed(database) {
        let memwell = by_keyword(database);
        let wrong = memwell.state("Mei lives_in Taipai from 2020-01-01");
        memwell.end_fact(&ending(wrong.id, "2021-01-01")).unwrap();
        let before = instant();
        let right = memwell.correct_fact(correction(wrong.id, "Taipei")).unwrap();
        assert_eq!((right.op, right.replaced), (Operation::Update, Some(wrong.id)));
        assert_eq!(memwell.timeline(), ["Taipai 2020-01-01.. withdrawn", "Taipei 2020-01-01..2021-01-01"]);

        let mut then = as_of("2020-06-01");
        assert_eq!(memwell.facts_at(then)[0].text, "Mei lives in Taipei");
        then.known_at = Some(before);
        assert_eq!(memwell.facts_at(then)[0].text, "Mei lives in Taipai");

        memwell.undo_fact(&UndoRequest::new(right.id)).unwrap();
        assert!(memwell.timeline().contains(&"Taipai 2020-01-01..2021-01-01".into()));
    }

    fn less_trust_closes_nothing_and_repeating_raises_none(database) {
        let memwell = by_keyword(database);
        let home = memwell.state("Mei lives_in Taipei from 2020-01-01");
        let planted = memwell.state("Mei lives_in Mordor from 2021-01-01 trust external");
        assert_eq!((planted.op, planted.reason), (Operation::Noop, Grounds::Outranked));
        memwell.state("Mei lives_in Taipei from 2020-02-01 until 2020-03-01 trust external");
        assert_eq!(memwell.timeline(), ["Taipei 2020-01-01..", "Mordor 2021-01-01..2021-01-01 overruled"]);
        assert_eq!(memwell.facts_at(all())[0].sources, [home.id]);
        let mut end = EndRequest::new(home.id);
        end.trust = Some(Trust::External);
        assert!(memwell.end_fact(&end).unwrap_err().to_string().contains("external can't change"));

        assert_eq!(memwell.state("Mei lives_in Tokyo trust agent").op, Operation::Update);
        assert_eq!(memwell.state("Mei lives_in Tokyo trust agent").op, Operation::Noop);
        assert_eq!(memwell.facts_at(Default::default())[0].trust, Trust::Agent);
        assert_eq!(memwell.state("Mei lives_in Tokyo trust owner").reason, Grounds::MoreTrusted);
        assert_eq!(memwell.state("Mei lives_in Osaka trust agent").reason, Grounds::Outranked);
    }

    fn writers_at_once_make_one_timeline(database) {
        let writers = [(); 4].map(|()| by_keyword(database));
        std::thread::scope(|scope| {
            for (writer, first) in writers.iter().zip(2000..) {
                scope.spawn(move || {
                    for year in (first..2020).step_by(4) {
                        writer.state(&format!("Mei lives_in City{year} from {year}-01-01"));
                    }
                });
            }
        });
        let end = |year| if year < 2019 { format!("{}-01-01", year + 1) } else { String::new() };
        let expected = (2000..2020).map(|year| format!("City{year} {year}-01-01..{}", end(year)));
        assert_eq!(writers[0].timeline(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn dates_may_be_bounded_in_the_future_or_only_an_end() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.state("Mei works_at Globex from 2015-01-01");
    memwell.state("Mei works_at Acme until 2015-01-01");
    memwell.state("Mei works_at Hooli until 2010-01-01");
    memwell.state("Mei works_at Initech from 2999-01-01");
    assert_eq!(
        memwell.timeline(),
        [
            "Hooli ..2010-01-01",
            "Acme 2010-01-01..2015-01-01",
            "Globex 2015-01-01..2999-01-01",
            "Initech 2999-01-01.."
        ]
    );
    let statuses = memwell.facts_at(all()).into_iter().map(|fact| fact.status).collect::<Vec<_>>();
    assert_eq!(
        statuses,
        [FactStatus::Ended, FactStatus::Ended, FactStatus::Current, FactStatus::Upcoming]
    );
}

#[test]
fn a_list_is_narrowed_by_any_spelling() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    ["I lives_in Taipei", "I likes tea", "Ken lives_in Osaka"]
        .iter()
        .for_each(|words| _ = memwell.state(words));
    let mut request = FactsRequest::default();
    request.subject = Some("我".into());
    request.relation = Some("Lives In".into());
    let facts = memwell.facts(&request).unwrap().facts;
    assert_eq!(
        facts.iter().map(|fact| &fact.text[..]).collect::<Vec<_>>(),
        ["The user lives in Taipei"]
    );
}

#[test]
fn a_bad_request_names_its_cause_and_changes_nothing() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let id = memwell.state("Mei lives_in Taipei from 2020-01-01 until 2022-01-01").id;
    let message = memwell.say("Hello");
    let changes = memwell.stats().unwrap().changes;
    let add = |words: &str| memwell.add_fact(fact(words)).unwrap_err();
    for (error, cause) in [
        (add("Mei lives_in _"), "the object is empty"),
        (add("Mei ... Tokyo"), "the relation is empty"),
        (add("Mei likes a\0b"), "NUL character"),
        (add(&format!("{} likes tea", "x".repeat(2000))), "the subject has 2000 bytes"),
        (add("Mei likes tea from 2020-01-01 until 2019-01-01"), "isn't after its start"),
        (memwell.end_fact(&ending(id, "2019-01-01")).unwrap_err(), "only holds from"),
        (memwell.end_fact(&EndRequest::new(id)).unwrap_err(), "has ended already"),
        (memwell.end_fact(&EndRequest::new(message)).unwrap_err(), "there is no fact"),
        (memwell.named("other").end_fact(&EndRequest::new(id)).unwrap_err(), "there is no fact"),
        (memwell.named("other").fact_history(id).unwrap_err(), "there is no fact"),
        (memwell.correct_fact(CorrectRequest::new(id)).unwrap_err(), "changes nothing"),
        (memwell.edit(memwell::EditRequest::new(id)).unwrap_err(), "can't be edited"),
    ] {
        assert!(error.to_string().contains(cause) && error.hint().is_some(), "{error}");
    }
    assert_eq!(memwell.stats().unwrap().changes, changes);
}
