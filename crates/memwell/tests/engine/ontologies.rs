use memwell::{Event, Grounds, NewMemory, Ontology, Operation};
use memwell_testkit::{Database, on_both_databases};
use serde_json::json;

use crate::support::*;

fn ontology(definition: serde_json::Value) -> Ontology {
    serde_json::from_value(definition).unwrap()
}

fn office(strict: bool) -> Ontology {
    ontology(json!({
        "strict": strict,
        "types": {"Person": {}, "Manager": {"parents": ["Person"]}, "Team": {}},
        "relations": {
            "reportsTo": {"domain": ["Person"], "range": ["Person"], "single": true, "aliases": ["匯報給"]},
            "memberOf": {"domain": ["Person"], "range": ["Team"]},
        },
    }))
}

on_both_databases! {
    fn an_ontology_says_which_relations_hold_one_value(database) {
        let memwell = by_keyword(database);
        memwell.state("Mei reports_to Ken from 2020-01-01");
        memwell.state("Mei reports_to Ana from 2022-01-01");
        assert_eq!(memwell.believed().len(), 2);

        memwell.set_ontology(office(false)).unwrap();
        assert_eq!(memwell.believed(), ["Mei reports to Ana"]);
        assert_eq!(memwell.state("Mei 匯報給 Bo").op, Operation::Update);
        assert_eq!(memwell.state("Mei collects stamps").op, Operation::Add);
        assert!(memwell.ontology().unwrap().relations["lives_in"].single);
        assert!(!memwell.named("other").ontology().unwrap().relations.contains_key("reports_to"));
    }

    fn a_strict_ontology_rejects_what_doesnt_fit_and_says_so(database) {
        let memwell = by_keyword(database);
        memwell.set_ontology(office(true)).unwrap();
        memwell.state("Mei member_of Platform");
        let typed = |object_type: &str| {
            let mut fact = fact("Mei reports_to Ken");
            fact.statement.object_type = Some(object_type.into());
            memwell.add_fact(fact)
        };
        for (error, cause) in [
            (memwell.add_fact(fact("Mei lives_in Tokyo")).unwrap_err(), "no relation \"lives_in\""),
            (memwell.add_fact(fact("Mei reports_to Platform")).unwrap_err(), "\"Platform\" is of the type team"),
            (memwell.add_fact(fact("Platform member_of Core")).unwrap_err(), "the subject of member_of"),
            (typed("robot").unwrap_err(), "no type \"robot\""),
            (typed("team").unwrap_err(), "is of the type team"),
            (memwell.set_entity_type("Mei", "robot").unwrap_err(), "no type \"robot\""),
        ] {
            assert!(error.to_string().contains(cause), "{error}");
        }
        typed("manager").unwrap();

        let id = memwell.remember(NewMemory::new("I live in Tokyo.")).unwrap().id.unwrap();
        assert_eq!(memwell.heard(|event| matches!(event, Event::ClaimDropped { reason, .. } if reason.contains("lives_in"))), 1);
        assert_eq!(memwell.why(id).unwrap().steps[0].reason, Grounds::Rejected);
        assert_eq!((memwell.believed().len(), memwell.best("Tokyo")), (2, "I live in Tokyo.".into()));
    }
}

#[test]
fn an_ontology_that_names_what_it_lacks_is_refused() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    for (definition, cause) in [
        (json!({"relations": {"owns": {"range": ["vehicle"]}}}), "the type \"vehicle\""),
        (json!({"relations": {"owns": {"opposite": "rents"}}}), "the relation \"rents\""),
        (json!({"types": {"fooBar": {}, "foo_bar": {}}}), "both named"),
        (json!({"types": {" ": {}}}), "can't name a type"),
    ] {
        let error = memwell.set_ontology(ontology(definition)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let circular = json!({"strict": true, "types": {"a": {"parents": ["b"]}, "b": {"parents": ["a"]}}, "relations": {"r": {"range": ["a"]}}});
    memwell.set_ontology(ontology(circular)).unwrap();
    memwell.state("x r y");
    memwell.state("z r y");
}

#[test]
fn a_fact_is_found_again_when_its_relations_opposite_holds_one_value() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    // A lane is named after whichever of the two has the lower hash, so several are tried.
    for relation in ["left", "quit", "avoids", "sued", "fled", "boycotts"] {
        let definition = json!({"relations": {relation: {"opposite": "works_at"}}});
        memwell.set_ontology(ontology(definition)).unwrap();
        let statement = format!("Ann {relation} Acme");
        let id = memwell.state(&statement).id;
        assert_eq!(memwell.state(&statement).op, Operation::Noop, "{relation}");
        memwell.end_fact(&memwell::EndRequest::new(id)).unwrap();
    }
}
