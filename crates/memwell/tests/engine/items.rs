//! Items among a space's other memories, and predicates.

use memwell::*;
use memwell_testkit::on_both_databases;
use serde_json::{Value, json};

use crate::support::*;

fn from<T: serde::de::DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn put(space: &Space, key: &str, value: Value) -> Result<Remembered> {
    space.put_item(NewItem::new(vec!["a".into()], key, from(value)))
}

fn get(space: &Space, key: &str) -> Option<Value> {
    let item = space.item(&ItemRequest::new(vec!["a".into()], key)).unwrap();
    item.map(|item| item.value.into())
}

on_both_databases! {
    fn an_item_is_recalled_but_never_read_for_facts_or_edited(database) {
        let memwell = open(database, |options| options.model = Some(Model::None));
        let value = json!({"said": "I live in Taipei.", "nul": "a\0b", "big": u64::MAX});
        let id = put(&memwell, "k", value.clone()).unwrap().id.unwrap();
        memwell.dream(&DreamRequest::default()).unwrap();
        assert_eq!(get(&memwell, "k"), Some(value));
        assert_eq!(memwell.recall(&RecallRequest::new("Taipei")).unwrap().hits[0].memory.id, id);
        assert!(memwell.facts(&Default::default()).unwrap().facts.is_empty());
        assert_eq!(memwell.edit(EditRequest::new(id)).unwrap_err().kind(), ErrorKind::Invalid);
        memwell.forget(&ForgetRequest::new(ForgetScope::Entity("Taipei".into()))).unwrap();
        assert_eq!(get(&memwell, "k"), None);
    }

    fn a_rollback_holds_an_item_and_in_a_shared_space_only_the_owner_writes_one(database) {
        let memwell = by_keyword(database);
        put(&memwell, "k", json!({"n": 1})).unwrap();
        memwell.rollback(&from(json!({"source": "a"}))).unwrap();
        assert_eq!(get(&memwell, "k"), None);
        assert!(memwell.namespaces(&Default::default()).unwrap().namespaces.is_empty());
        put(&memwell, "k", json!({"n": 2})).unwrap();
        memwell.set_shared(true).unwrap();
        assert_eq!(put(&memwell, "k", json!({"n": 3})).unwrap_err().kind(), ErrorKind::Refused);
        assert_eq!(get(&memwell, "k"), Some(json!({"n": 2})));
    }

    fn a_predicate_chooses_what_is_listed_recalled_and_forgotten(database) {
        let memwell = by_keyword(database);
        let note = |n: u32| message(format!("tea {n}"), |new| new.metadata = from(json!({"n": n})));
        memwell.add((0..30).map(note));
        let test: Predicate = from(json!({"any": [{"lt": [["metadata", "n"], 2]}, {"contains": [["text"], "29"]}]}));
        let mut list = ListRequest::default();
        let mut recall = RecallRequest::new("tea");
        list.filter.predicate = Some(test.clone());
        list.limit = 1;
        recall.filter.predicate = Some(test.clone());
        assert_eq!(memwell.list(&list).unwrap().total, 3);
        assert_eq!(memwell.recall(&recall).unwrap().hits.len(), 3);
        assert_eq!(memwell.forget(&ForgetRequest::new(ForgetScope::Match(test))).unwrap().erased, 3);
        assert_eq!(memwell.list(&ListRequest::default()).unwrap().total, 27);
    }
}
