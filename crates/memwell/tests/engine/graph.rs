use memwell::{ErrorKind, GraphRequest, RecallRequest};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

/// Many people who live and work somewhere, so that no fact is found by its relation alone.
fn crowd(memwell: &Fixture) {
    for n in 0..30 {
        memwell.state(&format!("Person{n} lives_in Town{n}"));
        memwell.state(&format!("Person{n} works_at Firm{n}"));
        memwell.state(&format!("Firm{n} located_in Port{n}"));
    }
}

fn check_first(memwell: &Fixture, query: &str, count: usize, expected: &[&str]) {
    let mut request = RecallRequest::new(query);
    request.k = count;
    let found = memwell.texts(&request);
    assert!(expected.iter().all(|text| found.contains(&text.to_string())), "{query}: {found:#?}");
}

fn check_two_hops(memwell: &Fixture) {
    for words in [
        "Mei works_at Acme",
        "Acme located_in Osaka",
        "Mei reports_to Ken",
        "Ken lives_in Kyoto",
        "Mei likes tea",
    ] {
        memwell.state(words);
    }
    memwell.say("My sister is Anna.");
    memwell.state("Anna lives_in Lisbon");
    crowd(memwell);
    check_first(
        memwell,
        "Where is the company that Mei works at located?",
        2,
        &["Mei works at Acme", "Acme located in Osaka"],
    );
    check_first(
        memwell,
        "Where does Mei's boss live?",
        3,
        &["Mei reports to Ken", "Ken lives in Kyoto"],
    );
    check_first(
        memwell,
        "Which city is Mei's employer in?",
        5,
        &["Mei works at Acme", "Acme located in Osaka"],
    );
    check_first(
        memwell,
        "Where does my sister live?",
        3,
        &["The user's sister is Anna", "Anna lives in Lisbon"],
    );
    check_first(
        memwell,
        "Who works at the firm located in Osaka?",
        2,
        &["Mei works at Acme", "Acme located in Osaka"],
    );
    check_first(memwell, "Where does Ken live?", 1, &["Ken lives in Kyoto"]);
}

on_both_databases! {
    fn a_two_hop_question_finds_both_facts(database) {
        check_two_hops(&by_keyword(database));
    }

    fn spellings_of_one_name_are_merged_and_parted_again(database) {
        let memwell = by_keyword(database);
        memwell.state("王小明 lives_in 臺北 from 2020-01-01");
        assert_eq!(memwell.state("王-小明 lives_in 台北").op.as_str(), "NOOP");
        memwell.state("小明 lives_in 東京 from 2022-01-01");
        let apart = instant();

        let entity = memwell.merge_entities("小明", "王小明").unwrap();
        assert_eq!((entity.name.as_str(), entity.aliases, entity.facts), ("王小明", vec!["小明".to_string()], 3));
        assert_eq!(memwell.timeline()[0], "臺北 2020-01-01..2022-01-01");
        assert_eq!(memwell.believed().len(), 1);
        assert_eq!(memwell.facts_at(known_at(apart)).len(), 2);

        memwell.split_entity("小明").unwrap();
        assert_eq!(memwell.timeline(), ["東京 2022-01-01..", "臺北 2020-01-01.."]);
        assert!(memwell.split_entity("小明").unwrap_err().to_string().contains("not an alias"));
        assert_eq!(memwell.merge_entities("a", "Nobody").unwrap_err().kind(), ErrorKind::NotFound);
    }

    fn the_graph_goes_breadth_first_at_a_chosen_time(database) {
        let memwell = by_keyword(database);
        for words in ["Mei works_at Acme from 2020-01-01", "Ken works_at acme from 2020-01-01", "Ken likes jazz", "Mei works_at Globex from 2024-01-01"] {
            memwell.state(words);
        }
        memwell.set_entity_type("acme", "Listed Company").unwrap();
        let names = |request: &GraphRequest| -> Vec<String> {
            memwell.graph(request).unwrap().entities.into_iter().map(|entity| entity.name).collect()
        };
        let mut request = GraphRequest::new("mei");
        assert_eq!(names(&request), ["Mei", "Globex"]);
        request.viewpoint = as_of("2022-01-01");
        assert_eq!(names(&request), ["Mei", "Acme", "Ken"]);
        let graph = memwell.graph(&request).unwrap();
        assert_eq!(graph.entities[1].entity_type.as_deref(), Some("listed_company"));
        assert_eq!((graph.facts[1].object.as_deref(), graph.truncated), (Some("Acme"), false));
        request.limit = 1;
        assert!(memwell.graph(&request).unwrap().truncated);
    }
}

#[test]
fn a_two_hop_question_finds_both_facts_with_the_model() {
    check_two_hops(&with_model(&Database::sqlite()));
}

#[test]
fn a_two_hop_question_in_chinese_finds_both_facts() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.say("我妹妹叫小芳。");
    memwell.state("小芳 lives_in 高雄");
    (0..20).for_each(|n| _ = memwell.state(&format!("路人{n} lives_in 城鎮{n}")));
    check_first(&memwell, "我妹妹住在哪裡？", 3, &["小芳住在高雄"]);
}

#[test]
fn a_path_is_found_from_a_user_who_has_over_a_thousand_facts() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.say("My sister is called Ines.");
    memwell.state("Ines lives_in Porto");
    memwell.add((0..1010).map(|n| memwell::NewMemory::new(format!("I like kiln{n}."))));
    (0..20).for_each(|n| _ = memwell.state(&format!("Person{n} lives_in Town{n}")));
    assert!(memwell.believed().len() > 1030);
    check_first(&memwell, "Where does my sister live?", 3, &["Ines lives in Porto"]);
}

#[test]
fn an_alias_finds_its_entitys_facts() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.state("Robert lives_in Oslo");
    crowd(&memwell);
    memwell.merge_entities("Big Bob", "Robert").unwrap();
    assert_eq!(memwell.best("Where does Big Bob live?"), "Robert lives in Oslo");
}
