use memwell::{ErrorKind, Event, Model, NewMemory, RecallRequest, ReindexRequest, Role, Worked};
use memwell_testkit::{Database, on_both_databases, other_model};

use crate::support::*;

const PUPPY: &str = "My puppy chews the sofa.";

fn reindex(memwell: &Fixture, model: Model) -> memwell::Result<Worked> {
    let mut request = ReindexRequest::default();
    request.model = Some(model);
    memwell.reindex(&request)
}

on_both_databases! {
    fn a_text_is_embedded_once_and_a_tools_result_never(database) {
        let memwell = open(database, |options| {
            options.model_cache = memwell_testkit::model_cache();
            options.wait_for_jobs = false;
        });
        memwell.say(PUPPY);
        memwell.work().unwrap();
        memwell.add([PUPPY, "Another", "Another"].map(NewMemory::new));
        memwell.add([message("200 OK from the server", |m| m.role = Role::Tool)]);
        let worked = memwell.work().unwrap();
        assert_eq!((worked.embedded, worked.cached), (3, 2));
        assert_eq!(memwell.best("200 OK"), "200 OK from the server");
    }

    fn only_reindex_changes_the_model(database) {
        let other = Model::Folder(other_model(database.folder()));
        by_keyword(database).say(PUPPY);
        let memwell = with_model(database);
        assert_eq!(memwell.best("dog"), "");
        assert_eq!(reindex(&memwell, Model::English).unwrap().embedded, 1);
        assert_eq!(memwell.best("dog"), PUPPY);

        let mismatched = open(database, |options| options.model = Some(other.clone()));
        let error = mismatched.remember(NewMemory::new("Mixed")).unwrap_err();
        assert!(error.hint().unwrap().contains("reindex"), "{error}");
 assert!(matches!(error.detail(), Some(memwell::ErrorDetail::OtherModel { .. })), "{error}");
        assert!(mismatched.recall(&RecallRequest::new("dog")).is_err());

        let worked = reindex(&memwell, other.clone()).unwrap();
        assert_eq!((worked.embedded, worked.cached), (1, 0));
        assert_eq!((mismatched.best("dog"), memwell.best("dog")), (PUPPY.into(), PUPPY.into()));
        assert_eq!(memwell.named("new").stats().unwrap().model, other.to_string());

        reindex(&memwell, Model::None).unwrap();
        assert_eq!((database.count("memwell_vectors"), memwell.best("puppy")), (0, PUPPY.into()));
    }

    fn a_model_that_cant_be_loaded_replaces_no_vectors(database) {
        let memwell = with_model(database);
        memwell.say(PUPPY);
        let offline = open(database, |_| ());
        for model in [Model::Multilingual, Model::Folder(database.folder().into())] {
            assert_eq!(reindex(&offline, model).unwrap_err().kind(), ErrorKind::Model);
        }
        assert_eq!(memwell.best("dog"), PUPPY);
    }
}

#[test]
fn without_its_model_a_space_is_recalled_by_keyword() {
    let database = Database::sqlite();
    with_model(&database).say(PUPPY);
    for (memwell, notices) in [(open(&database, |_| ()), 1), (by_keyword(&database), 0)] {
        assert_eq!(memwell.best("sofa"), PUPPY);
        assert_eq!(memwell.heard(|event| matches!(event, Event::KeywordOnly(_))), notices);
    }
}

#[test]
fn a_folder_with_a_presets_weights_stands_in_for_it() {
    let database = Database::sqlite();
    with_model(&database).say(PUPPY);
    let folder = Model::Folder(memwell_testkit::model_folder());
    assert_eq!(open(&database, |options| options.model = Some(folder)).best("dog"), PUPPY);
}

#[test]
fn a_script_that_the_model_cant_read_is_told_of_once() {
    let database = Database::sqlite();
    let notices = ["Café, naïve 🙂", "我對花生過敏", "Привет"].map(|text| {
        let memwell = with_english_model(&database);
        memwell.say(text);
        memwell.heard(|event| matches!(event, Event::UnreadableScript))
    });
    assert_eq!(notices, [0, 1, 0]);
}

#[test]
fn the_multilingual_model_answers_in_one_language_about_another() {
    let database = Database::sqlite();
    let memwell = open(&database, |options| {
        options.model = Some(Model::Multilingual);
        options.model_cache = memwell_testkit::model_cache();
    });
    let texts = [
        "我對花生過敏。",
        "我家的貓叫麻糬。",
        "I ride my bicycle to the office.",
        "My sister lives in Paris.",
    ];
    memwell.add(texts.map(NewMemory::new));
    let queries =
        ["What food am I allergic to?", "What is my cat called?", "我怎麼去上班？", "誰住在法國？"];
    assert_eq!(queries.map(|query| memwell.messages(query).remove(0)), texts);
    assert_eq!(memwell.heard(|event| matches!(event, Event::UnreadableScript)), 0);
}
