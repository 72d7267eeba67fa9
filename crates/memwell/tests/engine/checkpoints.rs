//! Checkpoints. LangGraph's conformance suite, in `tests/peers`, covers their everyday use.

use memwell::*;
use memwell_testkit::{Database, on_both_databases};
use serde_json::{Value, json};

use crate::support::*;

fn put(space: &Space, session: &str, id: u32, more: Value) {
    let mut checkpoint = json!({"session": session, "id": format!("{id:03}"), "state": "AAE="});
    checkpoint["parent"] = id.checked_sub(1).map(|id| format!("{id:03}")).into();
    checkpoint.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    space.put_checkpoint(&serde_json::from_value(checkpoint).unwrap()).unwrap();
}

fn all(space: &Space, mut request: CheckpointsRequest) -> Vec<Checkpoint> {
    let mut found = Vec::new();
    loop {
        let page = space.checkpoints(&request).unwrap();
        found.extend(page.checkpoints);
        request.cursor = page.next;
        if request.cursor.is_none() {
            return found;
        }
    }
}

on_both_databases! {
    fn pages_run_over_sessions_with_the_same_ids_and_survive_an_export(database) {
        let memwell = by_keyword(database);
        for id in 0..120 {
            put(&memwell, "one", id, json!({"metadata": {"is_round": id % 50 == 0}}));
        }
        memwell.copy_checkpoints("one", "two").unwrap();
        let mut request = CheckpointsRequest::default();
        request.limit = 7;
        let found = all(&memwell, request.clone());
        assert!(found.len() == 240 && found.is_sorted_by(|a, b| a.id >= b.id));
        request.predicate = Some(Predicate::Eq(vec!["is_round".into()], true.into()));
        assert_eq!(all(&memwell, request).len(), 6);

        let mut export = Vec::new();
        let other = Database::sqlite();
        memwell.export(&mut export).unwrap();
        let copy = by_keyword(&other);
        copy.import_export(&mut &export[..]).unwrap();
        assert_eq!(all(&copy, Default::default()), found);
    }

    fn pruning_keeps_the_way_back_to_an_inherited_part_and_no_other_part(database) {
        let memwell = by_keyword(database);
        for id in 0..6 {
            let part = |name| json!({"name": name, "version": id.to_string(), "data": "AA=="});
            let (parts, inherits) = match id % 3 {
                0 => (json!([part("log"), part("n")]), json!([])),
                _ => (json!([part("n")]), json!(["log"])),
            };
            let versions = json!({"log": id.to_string(), "n": id.to_string()});
            put(&memwell, "s", id, json!({"versions": versions, "parts": parts, "inherits": inherits}));
        }
        let older = CheckpointScope::OlderIn(vec!["s".into()]);
        assert_eq!(memwell.forget_checkpoints(&older).unwrap().checkpoints, 3);
        assert_eq!(database.count("memwell_checkpoint_parts"), 4);

        let id = memwell.remember(NewMemory::new("Tea")).unwrap().id.unwrap();
        let places = memwell.forget(&ForgetRequest::ids([id])).unwrap().out_of_reach;
        assert!(places.iter().any(|place| place.starts_with("checkpoints")));
        assert_eq!(memwell.forget(&ForgetRequest::new(ForgetScope::All)).unwrap().checkpoints, 3);
        assert_eq!(database.count("memwell_checkpoint_parts"), 0);
    }
}
