//! Requests whose cost is a product of two sizes, requests that are cancelled, and panics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use memwell::policy::{Batch, Claim, Dormant, Heuristic, MemoryPolicy, Meter};
use memwell::{
    Checkpoint, CheckpointsRequest, ContextRequest, ErrorKind, Event, Filter, ForgetRequest,
    ForgetScope, ItemsRequest, ListRequest, Model, NewMemory, Ontology, Predicate, RecallRequest,
    Space,
};
use memwell_testkit::{Database, on_both_databases};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::*;

fn parsed<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn any_of(count: usize, clause: Value) -> Predicate {
    parsed(json!({"any": vec![clause; count]}))
}

/// What each operation that takes a predicate makes of it.
fn outcomes_with(space: &Space, predicate: &Predicate) -> [memwell::Result<()>; 6] {
    let mut filter = Filter::default();
    filter.predicate = Some(predicate.clone());
    let mut recall = RecallRequest::new("kiln");
    recall.filter = filter.clone();
    let mut list = ListRequest::default();
    list.filter = filter.clone();
    let mut context = ContextRequest::new(500);
    context.query = Some("kiln".into());
    context.filter = filter;
    let mut items: ItemsRequest = parsed(json!({}));
    items.predicate = Some(predicate.clone());
    let mut checkpoints: CheckpointsRequest = parsed(json!({}));
    checkpoints.predicate = Some(predicate.clone());
    [
        space.recall(&recall).map(drop),
        space.list(&list).map(drop),
        space.context(&context).map(drop),
        space.items(&items).map(drop),
        space.checkpoints(&checkpoints).map(drop),
        space.forget(&ForgetRequest::new(ForgetScope::Match(predicate.clone()))).map(drop),
    ]
}

#[track_caller]
fn assert_refused<T>(outcome: memwell::Result<T>, cause: &str) {
    let error = outcome.err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
}

fn eventually(holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it never came to hold");
}

#[test]
fn every_operation_holds_a_predicate_to_the_limits() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.say("The kiln is hot.");
    let equal = json!({"eq": [["metadata", "n"], 1]});
    let search = json!({"contains_ignoring_case": [["text"], "glaze"]});
    for within in [any_of(1999, equal.clone()), any_of(200, search.clone())] {
        assert!(outcomes_with(&memwell, &within).iter().all(Result::is_ok));
    }
    let deep = (0..121).fold(Predicate::Any(Vec::new()), |inner, _| Predicate::Not(inner.into()));
    for (over, cause) in [
        (any_of(2000, equal), "2000 clauses"),
        (any_of(201, search), "200 `contains` clauses"),
        (parsed(json!({"eq": [["text"], "x".repeat(200_000)]})), "131072 bytes"),
        (parsed(json!({"eq": [["tags"], vec![0; 200_000]]})), "131072 bytes"),
        (deep, "120 levels"),
    ] {
        for outcome in outcomes_with(&memwell, &over) {
            assert_refused(outcome, cause);
        }
    }
    assert_eq!(everything(&memwell).len(), 1);
}

#[test]
fn a_filters_lists_and_a_contexts_spaces_are_limited() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    for (field, item) in [("tags", "kiln"), ("kind", "note"), ("where", "n=1")] {
        assert_refused(memwell.list(&parsed(json!({field: vec![item; 2001]}))), "2000 clauses");
    }
    let context = parsed(json!({"budget": 100, "also": vec!["team"; 101]}));
    assert_refused(memwell.context(&context), "100 spaces");
    let patterns = json!({"patterns": vec![json!({"suffix": []}); 101]});
    assert_refused(memwell.namespaces(&parsed(patterns)), "100 patterns");
}

#[test]
fn a_skill_grows_only_so_far_with_its_arguments() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let front = "---\nname: echo\ndescription: Repeats.\nparameters: v\n---\n";
    let text = format!("{front}{}", "{{v}}".repeat(1000));
    let page =
        memwell::PageRequest::new(memwell::PageKind::Skill, "echo", memwell::PageEdit::Set(text));
    memwell.write_page(page).unwrap();
    let fetch = |bytes| memwell.skill("echo", &[("v".into(), "x".repeat(bytes))].into());
    assert_eq!(fetch(4000).unwrap().body.len(), 4_000_000);
    assert_refused(fetch(5000), "over the limit of 4194304 bytes");
}

#[test]
fn a_page_of_checkpoints_that_share_a_large_part_ends_early() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    for id in 0..8 {
        let part = json!({"name": "history", "version": "1", "data": "AAAA".repeat(2 << 20)});
        let parts = Vec::from_iter((id == 0).then_some(part));
        let checkpoint: Checkpoint = parsed(json!({
            "session": "s", "id": id.to_string(), "state": "", "versions": {"history": "1"}, "parts": parts,
        }));
        memwell.put_checkpoint(&checkpoint).unwrap();
    }
    let mut request: CheckpointsRequest = parsed(json!({"limit": 100}));
    let mut pages = Vec::new();
    loop {
        let page = memwell.checkpoints(&request).unwrap();
        pages.push(page.checkpoints.iter().map(|it| it.id.as_str()).collect::<String>());
        request.cursor = page.next;
        if request.cursor.is_none() {
            break;
        }
    }
    assert_eq!(pages, ["765", "432", "10"]);
}

#[test]
fn an_ontology_is_limited_in_its_names() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let with = |name: String, aliases: usize| -> Ontology {
        parsed(json!({"relations": {name: {"aliases": vec!["another_name"; aliases]}}}))
    };
    assert_refused(memwell.set_ontology(with("r".repeat(1025), 1)), "1024 bytes");
    assert_refused(memwell.set_ontology(with("r".into(), 200_000)), "2097152 bytes");
    assert!(memwell.set_ontology(with("r".into(), 1000)).unwrap().relations.contains_key("r"));
}

on_both_databases! {
    fn a_request_reads_only_so_much_at_once(database) {
        let memwell = open(database, |options| {
            options.model = Some(Model::None);
            options.limits.read_bytes = 100_000;
        });
        memwell
            .add((0..30).map(|n| NewMemory::new(format!("Kiln {n}. {}", "Clay. ".repeat(1000)))));
        let request = || memwell.store.for_request(Arc::default()).space(Default::default());
        let list = |limit: usize| parsed(json!({"limit": limit}));

        assert_refused(request().list(&list(30)), "reads over 100000 bytes");
        // Loading the index reads more, and isn't held to it.
        assert_eq!(request().list(&list(10)).unwrap().memories.len(), 10);
        assert_eq!(memwell.list(&list(30)).unwrap().memories.len(), 30);
    }
}

#[test]
fn an_id_that_is_given_many_times_counts_once() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let id = memwell.say("The kiln is hot.");
    let mut request = ForgetRequest::ids(vec![id; 1000]);
    request.dry_run = true;
    assert_eq!(memwell.forget(&request).unwrap().erased, 1);
}

on_both_databases! {
    fn a_cancelled_request_stops_and_changes_nothing_unless_it_has_committed(database) {
        let memwell = by_keyword(database);
        let id = memwell.say("The kiln is hot.");
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let request =
            || memwell.store.for_request(Arc::clone(&is_cancelled)).space(Default::default());
        let writer = request();
        writer.remember(NewMemory::new("The glaze is dry.")).unwrap();
        let reader = request();
        assert_eq!(everything(&reader).len(), 2);

        is_cancelled.store(true, Ordering::Relaxed);
        let outcomes = outcomes_with(&reader, &Predicate::All(Vec::new()));
        assert!(
            outcomes.iter().all(|it| it.as_ref().unwrap_err().to_string().contains("cancelled"))
        );
        assert!(reader.remember(NewMemory::new("Never stored.")).is_err());
        assert_eq!(everything(&memwell).len(), 2);
        assert_eq!(writer.forget(&ForgetRequest::ids([id])).unwrap().erased, 1);
    }
}

#[test]
fn only_so_many_facts_are_drawn_from_one_memory_and_that_is_told() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let text: String = (0..260).map(|n| format!("I like kiln{n}. ")).collect();
    memwell.say(&text);
    assert_eq!(memwell.believed().len(), 250);
    assert_eq!(memwell.heard(|event| matches!(event, Event::ClaimDropped { .. })), 1);
    assert_eq!(memwell.messages("kiln259"), [text]);
}

/// Panics at a memory about a volcano, and whenever a dream asks what to archive.
struct Panicking;

impl MemoryPolicy for Panicking {
    fn name(&self) -> &str {
        "panicking"
    }

    fn extract(&self, batch: &Batch, meter: &mut Meter) -> memwell::Result<Vec<Claim>> {
        for memory in &batch.memories {
            assert!(!memory.text.contains("volcano"), "can't read {:?}", memory.text);
        }
        Heuristic.extract(batch, meter)
    }

    fn archives(&self, _: &Dormant, _: &memwell::policy::ArchiveRules) -> bool {
        panic!("can't decide")
    }
}

fn with_panicking_policy(database: &Database, dream_after_turns: u32) -> Fixture {
    open(database, |options| {
        options.model = Some(Model::None);
        options.policy = Arc::new(Panicking);
        options.wait_for_jobs = false;
        options.dreaming.after_turns = dream_after_turns;
    })
}

fn has_a_fact(space: &Space) -> bool {
    !space.facts(&Default::default()).unwrap().facts.is_empty()
}

#[test]
fn a_policys_panic_fails_its_job_visibly_and_the_worker_goes_on() {
    let database = Database::sqlite();
    let memwell = with_panicking_policy(&database, 0);
    let _worker = memwell.store.start_worker();
    memwell.say("We climbed the volcano.");
    eventually(|| memwell.store.health().unwrap().failed_jobs == 1);
    let jobs = json!(memwell.jobs().unwrap()).to_string();
    assert!(jobs.contains("panicked") && !jobs.contains("volcano"), "{jobs}");

    let other = memwell.named("other");
    other.remember(NewMemory::new("I live in Tokyo.")).unwrap();
    eventually(|| has_a_fact(&other));
}

#[test]
fn a_panic_in_a_dream_is_reported_and_the_worker_goes_on() {
    let database = Database::sqlite();
    let memwell = with_panicking_policy(&database, 1);
    let _worker = memwell.store.start_worker();
    memwell.say("The kiln is hot.");
    let is_the_panic = |event: &Event| matches!(event, Event::WorkerFailed { error, .. } if error.to_string().contains("panicked"));
    eventually(|| memwell.heard(is_the_panic) > 0);

    let other = memwell.named("other");
    other.remember(NewMemory::new("I live in Tokyo.")).unwrap();
    eventually(|| has_a_fact(&other));
}
