use memwell::{Filter, Kind, ListRequest, RecallRequest};
use memwell_testkit::on_both_databases;

use crate::support::*;

fn filter(json: serde_json::Value) -> Filter {
    serde_json::from_value(json).unwrap()
}

on_both_databases! {
    fn comparisons_are_typed_and_applied_before_the_cut_to_k(database) {
        let memwell = by_keyword(database);
        let task = |text: &str, priority: serde_json::Value| {
            message(text, |m| _ = m.metadata.insert("priority".into(), priority))
        };
        memwell.add([task("A task of sorts, among other things", 10.into()), task("task", "90".into())]);
        memwell.add((0..500).map(|_| task("task task", 9.into())));
        let mut request = RecallRequest::new("task");
        request.k = 1;
        request.filter.metadata = vec!["priority>=10".parse().unwrap()];
        assert_eq!(memwell.texts(&request), ["A task of sorts, among other things"]);
    }

    fn each_filter_narrows_recall_and_list_alike(database) {
        use serde_json::json;
        let memwell = with_model(database);
        let mut memories = ["2026-03-01T00:00", "2026-03-02T23:59", "2026-03-03T00:00"]
            .into_iter().zip(["tea a", "tea b", "tea c"]).map(|(at, text)| said_on(at, text)).collect::<Vec<_>>();
        memories[0].kind = Kind::Note;
        memories[0].tags = vec!["x".into(), "y".into()];
        memories[1].session = Some("s1".into());
        memories[1].tags = vec!["x".into()];
        memories[2].session = Some("s1".into());
        memories[2].speaker = Some("Mei".into());
        memwell.add(memories);

        for (json, expected) in [
            (json!({}), "abc"),
            (json!({"kind": ["note", "fact"]}), "a"),
            (json!({"session": "s1"}), "bc"),
            (json!({"session": "S1"}), ""),
            (json!({"speaker": "Mei"}), "c"),
            (json!({"speaker": "Nobody"}), ""),
            (json!({"tags": ["x"]}), "ab"),
            (json!({"tags": ["x", "y"]}), "a"),
            (json!({"since": "2026-03-02"}), "bc"),
            (json!({"until": "2026-03-02"}), "ab"),
            (json!({"session": "s1", "tags": ["x"]}), "b"),
            (json!({"match": {"eq": [["role"], "user"]}}), "abc"),
            (json!({"match": {"all": [{"eq": [["role"], "user"]}, {"eq": [["kind"], "note"]}]}}), "a"),
            (json!({"match": {"not": {"eq": [["trust"], "user"]}}}), ""),
            (json!({"match": {"eq": [["speaker"], null]}}), "ab"),
            (json!({"match": {"contains": [["session"], "1"]}}), "bc"),
            (json!({"match": {"eq": [["tags"], ["x", "y"]]}}), "a"),
            (json!({"match": {"eq": [["at"], "2026-03-02"]}}), "b"),
            (json!({"match": {"lt": [["created_at"], "2020-01-01"]}}), ""),
            (json!({"match": {"any": [{"contains": [["text"], "c"]}, {"eq": [["kind"], "note"]}]}}), "ac"),
        ] {
            let mut recall = RecallRequest::new("tea");
            let mut list = ListRequest::default();
            recall.filter = filter(json.clone());
            list.filter = filter(json.clone());
            let listed = memwell.list(&list).unwrap().memories.into_iter().map(|memory| memory.text);
            for mut texts in [memwell.texts(&recall), listed.collect()] {
                texts.sort();
                assert_eq!(texts.concat().replace("tea ", ""), expected, "{json}");
            }
        }
    }

    fn pages_of_a_list_hold_each_memory_once_while_others_arrive(database) {
        let memwell = by_keyword(database);
        memwell.add(small_talk(45).chain([said_on("1960-01-01", "Long ago"), said_on("1961-01-01", "Later")]));
        let all = everything(&memwell);
        let mut paged = Vec::new();
        let mut request = ListRequest::default();
        request.limit = 23;
        loop {
            let page = memwell.list(&request).unwrap();
            paged.extend(page.memories);
            memwell.say("Meanwhile");
            request.cursor = page.next;
            if request.cursor.is_none() {
                break;
            }
        }
        assert_eq!(paged, all);
        assert_eq!(all[46].text, "Long ago");
    }
}
