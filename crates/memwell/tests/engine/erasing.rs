use memwell::{
    CorrectRequest, DreamRequest, EditRequest, EndRequest, ErrorKind, ForgetRequest, NewMemory,
    RecallRequest, Status,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

on_both_databases! {
    fn a_forgotten_memory_is_gone_for_every_reader_and_stays_gone(database) {
        let memwell = with_model(database);
        let other = with_model(database);
        let lines = [with_ref("m1", "My PIN is 4471."), NewMemory::new("The safe opens with 9902.")];
        memwell.add(lines.clone());
        let ids: Vec<_> = everything(&other).iter().map(|memory| memory.id).collect();

        assert_eq!(memwell.forget(&ForgetRequest::ids(ids.clone())).unwrap().erased, 2);
        assert_eq!(other.texts(&RecallRequest::new("PIN 4471")), [""; 0]);
        assert_eq!(other.get(ids[0]).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(database.count("memwell_vectors"), 0);
        assert_eq!(memwell.add(lines.clone()).blocked, 2);
        assert_eq!(memwell.remember(lines[0].clone()).unwrap().status, Status::Blocked);
    }

    fn one_unknown_id_erases_nothing(database) {
        let memwell = by_keyword(database);
        let elsewhere = memwell.named("other").remember(NewMemory::new("Theirs")).unwrap().id.unwrap();
        let own = memwell.say("Ours");
        let error = memwell.forget(&ForgetRequest::ids([own, elsewhere])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert_eq!(database.count("memwell_memories"), 2);
    }

    fn a_fact_goes_with_its_last_source_and_its_predecessor_holds_again(database) {
        let memwell = by_keyword(database);
        let reader = by_keyword(database);
        let said = [("2026-01-01", "Taipei"), ("2026-02-01", "Tokyo"), ("2026-03-01", "Tokyo")];
        let [_, first, second] = said.map(|(at, city)| {
            memwell.remember(said_on(at, &format!("I live in {city}."))).unwrap().id.unwrap()
        });
        assert!(reader.best("Where do I live?").contains("Tokyo"));

        let forgotten = memwell.forget(&ForgetRequest::ids([first])).unwrap();
        assert_eq!((forgotten.erased, forgotten.derived), (1, 1));
        assert_eq!(memwell.timeline(), ["Taipei 2026-01-01..2026-03-01", "Tokyo 2026-03-01.."]);
        assert!(reader.best("Where do I live?").contains("Tokyo"));

        memwell.forget(&ForgetRequest::ids([second])).unwrap();
        assert_eq!(memwell.timeline(), ["Taipei 2026-01-01.."]);
        assert_eq!(reader.texts(&RecallRequest::new("Tokyo")), [""; 0]);
    }

    fn an_ending_lasts_as_long_as_any_source_of_its_fact(database) {
        let memwell = by_keyword(database);
        let [first, second] = ["2026-01-01", "2026-02-01"].map(|at| memwell.remember(said_on(at, "I like tea.")).unwrap());
        memwell.end_fact(&EndRequest::new(first.facts[0].id)).unwrap();
        memwell.forget(&ForgetRequest::ids(first.id)).unwrap();
        assert_eq!((memwell.believed().len(), memwell.timeline().len()), (0, 1));
        memwell.forget(&ForgetRequest::ids(second.id)).unwrap();
        assert_eq!(database.count("memwell_assertions"), 0);
    }

    fn forgetting_a_fact_takes_its_repeats_and_may_leave_what_was_said(database) {
        let memwell = by_keyword(database);
        let stated = memwell.state("I likes tea");
        memwell.say("I like tea.");
        let mut request = ForgetRequest::ids([stated.id]);
        request.keep_sources = true;
        assert_eq!(memwell.forget(&request).unwrap().erased, 1);
        assert_eq!(database.count("memwell_assertions"), 0);
        assert_eq!(memwell.texts(&RecallRequest::new("tea")), ["I like tea."]);
    }

    fn a_twin_keeps_the_vectors_that_they_shared(database) {
        let memwell = with_model(database);
        let [first, _] = [(); 2].map(|()| memwell.say("My puppy chews the sofa."));
        assert_eq!(database.count("memwell_vectors"), 1);
        memwell.forget(&ForgetRequest::ids([first])).unwrap();
        assert_eq!(memwell.texts(&RecallRequest::new("dog")), ["My puppy chews the sofa."]);
    }
}

#[test]
fn forgetting_erases_every_version_from_the_files_bytes() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let _still_open = by_keyword(&database);
    let secret = message("firstsecret ".repeat(2000), |m| {
        m.speaker = Some("speakersecret".into());
        m.session = Some("sessionsecret".into());
        m.reference = Some("refsecret".into());
        m.tags = vec!["tagsecret".into()];
        m.metadata.insert("k".into(), "metadatasecret".into());
    });
    let id = memwell.remember(secret).unwrap().id.unwrap();
    memwell.add(small_talk(1100));
    let mut edit = EditRequest::new(id);
    edit.text = Some("secondsecret".into());
    memwell.edit(edit).unwrap();
    let on_disk = || is_on_disk(&database, "secret");

    assert!(on_disk());
    memwell.forget(&ForgetRequest::ids([id])).unwrap();
    assert!(!on_disk());
    assert_eq!(database.count("memwell_segments"), 1);
}

#[test]
fn forgetting_erases_all_that_was_derived_from_the_files_bytes() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let in_session = |text: &str| message(text, |m| m.session = Some("s".into()));
    let said =
        memwell.remember(in_session("I work at Zanzibarware, on their billing system.")).unwrap();
    memwell
        .add((0..6).map(|n| in_session(&format!("The billing system failed again on day {n}."))));
    memwell.merge_entities("Zanzibarware Labs", "Zanzibarware").unwrap();
    memwell.set_entity_type("Zanzibarware", "company").unwrap();
    let dream = memwell.dream(&DreamRequest::default()).unwrap();
    assert_eq!(
        dream.items.iter().filter(|item| item.text.as_ref().unwrap().contains("Zanzibar")).count(),
        2
    );
    memwell.end_fact(&EndRequest::new(said.facts[0].id)).unwrap();

    assert!(is_on_disk(&database, "zanzibar"));
    assert_eq!(memwell.forget(&ForgetRequest::ids(said.id)).unwrap().derived, 3);
    assert!(!is_on_disk(&database, "zanzibar"));
    let texts =
        memwell.dreams(1).unwrap().dreams.remove(0).items.into_iter().filter_map(|item| item.text);
    assert!(texts.map(|text| text.contains("billing system failed")).eq([true]));
}

#[test]
fn a_fact_whose_date_was_corrected_still_goes_with_its_source() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let said = [(); 2].map(|()| {
        memwell.remember(NewMemory::new("Remember that my locker code is zebra4521.")).unwrap()
    });
    let mut correction = CorrectRequest::new(said[0].facts[0].id);
    correction.from = Some("2020-01-01".parse().unwrap());
    let why = memwell.why(memwell.correct_fact(correction).unwrap().id).unwrap();
    let sources: Vec<_> = said.iter().filter_map(|said| said.id).collect();
    assert_eq!((&why.facts[0].sources, why.steps.len()), (&sources, 4));
    memwell.forget(&ForgetRequest::ids(sources)).unwrap();
    assert!(!is_on_disk(&database, "zebra"));
}

#[test]
fn erasing_one_name_of_an_entity_leaves_the_others_one() {
    for erased in 0..3 {
        let database = Database::sqlite();
        let memwell = by_keyword(&database);
        let names = ["Bobby", "Robert", "Smith"];
        let facts = names.map(|name| memwell.state(&format!("{name} likes {}", &name[..1])));
        memwell.merge_entities("Bobby", "Robert").unwrap();
        memwell.merge_entities("Robert", "Smith").unwrap();
        memwell.forget(&ForgetRequest::ids([facts[erased].id])).unwrap();
        let person = memwell.entities().unwrap().entities.remove(0);
        assert_eq!(
            (person.facts, person.aliases.len(), is_on_disk(&database, names[erased])),
            (2, 1, false)
        );
    }
}
