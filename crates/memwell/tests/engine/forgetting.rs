//! Forgetting by source, session, entity and space, and what it says.

use std::sync::{Arc, Barrier};

use memwell::policy::{Batch, Case, Claim, Decision, MemoryPolicy, Meter, Verdict};
use memwell::{
    DocumentFormat, ForgetRequest, ForgetScope, Kind, Model, NewDocument, NewMemory, PageEdit,
    PageKind, RecallRequest, Role, Section, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const MARKER: &str = "Zanzibarware";

fn marked() -> Vec<NewMemory> {
    let line = |text: String| {
        message(text, |m| (m.source, m.session) = (Some("chat.jsonl".into()), Some("s".into())))
    };
    let others = (0..4).map(|n| format!("At {MARKER} the billing system failed again on day {n}."));
    [format!("I work at {MARKER}.")].into_iter().chain(others).map(line).collect()
}

on_both_databases! {
    fn by_any_scope_nothing_is_left_and_nothing_brings_it_back(database) {
        let memwell = with_model(database);
        let reader = with_model(database);
        let scopes = [ForgetScope::Source("chat.jsonl".into()), ForgetScope::Session("s".into()), ForgetScope::Entity(MARKER.to_uppercase()), ForgetScope::All];
        for (number, scope) in scopes.into_iter().enumerate() {
            let [space, read] = [&memwell, &reader].map(|store| store.named(&number.to_string()));
            let import = |lines: Vec<NewMemory>| space.import(lines.into_iter().map(|line| ((), line)), |(), e| panic!("{e}")).unwrap();
            import(vec![said_on("2020-01-01", "I work at Acme.")]);
            import(marked());
            // Enough to pack a segment, and not embedded.
            import((0..1100).map(|n| message(format!("ok {n}"), |m| m.role = Role::Tool)).collect());
            space.dream(&Default::default()).unwrap();
            let kinds: Vec<_> = everything(&read).into_iter().filter(|m| m.text.contains(MARKER)).map(|m| m.kind).collect();
            assert!(kinds.contains(&Kind::Fact) && kinds.contains(&Kind::Summary) && is_stored(database, MARKER));

            let mut request = ForgetRequest::new(scope.clone());
            request.dry_run = true;
            let planned = space.forget(&request).unwrap();
            assert!(planned.examples.iter().any(|memory| memory.kind == Kind::Summary || scope == ForgetScope::All) && is_stored(database, MARKER));
            let done = space.forget(&ForgetRequest::new(scope.clone())).unwrap();
            assert_eq!((done.erased, done.derived), (planned.erased, planned.derived));
            assert_eq!(done.erased, if scope == ForgetScope::All { 1106 } else { 5 });
            assert_eq!(done.out_of_reach.concat().contains("PostgreSQL"), database.location.contains("://"));

            assert_eq!(import(marked()).blocked, 5);
            space.rollback(&by(|origin| origin.source = Some("direct".into()))).unwrap();
            space.release(&Default::default()).unwrap();
            assert!(!is_stored(database, MARKER) && !is_stored(database, "billing"), "{scope:?}");
            assert!(!seen(&read, MARKER).contains("zanzibar"));
            // It compares each segment and vector with the memories that are left.
            assert_eq!(memwell.store.check().unwrap().problems, [""; 0]);
        }
    }

    fn what_has_other_support_is_rebuilt_without_it(database) {
        let memwell = by_keyword(database);
        memwell.add(["I live in Taipei.", "We planted tomatoes in the garden in May.", "The garden needs a new fence before June.", "The tomatoes in the garden ripened early.", "The fence around the garden was painted green."].map(|text| turn(Role::User, text)));
        let said = memwell.remember(turn(Role::User, &format!("I work at {MARKER}, near the garden."))).unwrap().id;
        let sections = (0..8).map(|n| Section::new(format!("Part {n} tells how the {} pump is cleaned. The pump has a filter and a valve.", if n == 0 { MARKER } else { "garden" })));
        memwell.import_document(NewDocument::new("pump.md", DocumentFormat::Markdown, sections.collect())).unwrap();
        memwell.dream_now();
        let purposes = || {
            let mut tags: Vec<_> = everything(&memwell).into_iter().filter(|m| m.kind == Kind::Summary).flat_map(|m| m.tags).collect();
            tags.sort();
            tags
        };
        assert_eq!(purposes(), ["document", "profile", "session"]);

        let passage = everything(&memwell).into_iter().find(|m| m.kind == Kind::Passage && m.text.contains(MARKER));
        let done = memwell.forget(&ForgetRequest::ids(said.into_iter().chain(passage.map(|m| m.id)))).unwrap();
        assert_eq!((done.derived, &*done.pages[0].name), (4, "profile"));
        assert_eq!(purposes(), ["document", "profile", "session"]);
        assert!(memwell.page(PageKind::Block, "profile").unwrap().text.contains("Taipei"));
        assert!(!is_stored(database, MARKER));
        memwell.undo_dream().unwrap();
        assert_eq!(purposes(), ["document"]);
    }

    fn a_memory_that_is_forgotten_while_it_is_extracted_leaves_nothing(database) {
        let policy = Arc::new(Paused(Barrier::new(2)));
        let worker = open(database, |options| (options.model, options.policy, options.wait_for_jobs) = (Some(Model::None), policy.clone(), false));
        worker.add([format!("I works_at {MARKER}"), "Ann likes it".into(), "Bob likes tea".into()].map(|text| turn(Role::User, &text)));
        std::thread::scope(|scope| {
            scope.spawn(|| worker.work().unwrap());
            policy.0.wait();
            by_keyword(database).forget(&ForgetRequest::new(ForgetScope::Entity(MARKER.into()))).unwrap();
            policy.0.wait();
        });
        assert_eq!(worker.believed(), ["Bob likes tea"]);
        assert!(!is_stored(database, MARKER));
    }
}

/// Waits in the middle of its reading. It takes "it" for the marker without citing where that was
/// said, and speaks of the marker in its reasons.
struct Paused(Barrier);

impl MemoryPolicy for Paused {
    fn name(&self) -> &str {
        "paused"
    }

    fn extract(&self, batch: &Batch, _: &mut Meter) -> memwell::Result<Vec<Claim>> {
        self.0.wait();
        self.0.wait();
        let statement = |text: &str| fact(&text.replace(" it", &format!(" {MARKER}"))).statement;
        Ok(batch.memories.iter().map(|m| Claim::new(m.id, &m.text, statement(&m.text))).collect())
    }

    fn reconcile(&self, cases: &[Case], _: &mut Meter) -> memwell::Result<Vec<Decision>> {
        let mut decision = Decision::new(Verdict::Add);
        decision.reason = Some(format!("unlike {MARKER}"));
        Ok(vec![decision; cases.len()])
    }
}

#[test]
fn a_policys_reason_for_another_fact_goes_if_it_spoke_of_what_is_forgotten() {
    let database = Database::sqlite();
    let policy = Arc::new(Paused(Barrier::new(1)));
    let memwell =
        open(&database, |options| (options.model, options.policy) = (Some(Model::None), policy));
    let said = memwell.say(&format!("I works_at {MARKER}"));
    memwell.say("Bob likes tea");
    memwell.forget(&ForgetRequest::ids([said])).unwrap();
    assert_eq!((memwell.believed().len(), is_on_disk(&database, MARKER)), (1, false));
}

#[test]
fn an_entity_goes_by_all_its_names_and_takes_no_longer_word_along() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.state("Ann lives_in Zanzibar");
    memwell.state("Bob likes tea");
    memwell.merge_entities("王安", "Ann").unwrap();
    memwell.add([
        NewMemory::new("昨天跟王安吃飯。"),
        message("The food was good.", |m| m.speaker = Some("Ann".into())),
        web_page(&format!("Ask ann. {INJECTION}")),
        NewMemory::new("The annual plan is done."),
    ]);
    assert_eq!(
        memwell.forget(&ForgetRequest::new(ForgetScope::Entity("王安".into()))).unwrap().erased,
        4
    );
    assert_eq!(everything(&memwell).len(), 2);
    assert!(["zanzibar", "王安", "zorblatt"].iter().all(|name| !is_on_disk(&database, name)));
}

#[test]
fn it_names_the_pages_that_somebody_copied_the_words_into() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let said = memwell.say("The spare key lies under the third stone by the gate.");
    set_block(&memwell, "house", "Note: the spare key lies under the third stone!");
    set_block(&memwell, "house", "Nothing now.");
    set_block(&memwell, "other", "The key of the song is A minor.");
    let done = memwell.forget(&ForgetRequest::ids([said])).unwrap();
    assert_eq!(done.still_in.iter().map(|page| &page.name).collect::<Vec<_>>(), ["house"]);

    let waiting = block("house", PageEdit::Append(format!("The third stone. {INJECTION}")), |r| {
        r.trust = Some(Trust::Agent)
    });
    memwell.write_page(waiting).unwrap();
    memwell.forget_page(PageKind::Block, "house").unwrap();
    assert!(!is_on_disk(&database, "third stone"));
}

#[test]
fn without_tombstones_a_space_goes_whole_and_can_be_filled_again() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let import = || {
        memwell
            .named(MARKER)
            .import(marked().into_iter().map(|line| ((), line)), |(), _| ())
            .unwrap()
            .stored
    };
    import();
    memwell.named(MARKER).recall(&RecallRequest::new("billing")).unwrap();
    memwell.say("Another space's.");
    let mut request = ForgetRequest::new(ForgetScope::All);
    request.no_tombstones = true;
    memwell.named(MARKER).forget(&request).unwrap();
    assert_eq!((is_on_disk(&database, MARKER), memwell.store.spaces().unwrap().len()), (false, 1));
    assert_eq!(import(), 5);
}

#[test]
fn rows_that_have_moved_between_pages_of_the_file_leave_no_copy() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let line = |n: usize| {
        let mark = if n.is_multiple_of(3) { "kept" } else { "doomed" };
        message(format!("{mark} {}", "lorem ".repeat(n * 7 % 90)), |m| {
            m.source = Some(mark.into());
            m.session = Some(format!("{} {mark}", n * 7919 % 3001));
        })
    };
    memwell.add((0..3000).map(line));
    let ids: Vec<_> = everything(&memwell).iter().map(|memory| memory.id).collect();
    memwell.archive(&ids).unwrap();
    memwell.unarchive(&ids).unwrap();
    memwell.forget(&ForgetRequest::new(ForgetScope::Source("doomed".into()))).unwrap();
    assert_eq!(["kept", "doomed"].map(|mark| is_on_disk(&database, mark)), [true, false]);
}

#[test]
fn forgetting_a_fact_without_its_sources_names_the_words_that_stay() {
    let database = &Database::sqlite();
    let memwell = by_keyword(database);
    let said = memwell.remember(message("I work at Quuxcorp.", |_| ())).unwrap();
    let mut request = ForgetRequest::ids([said.facts[0].id]);
    request.keep_sources = true;
    let forgotten = memwell.forget(&request).unwrap();
    assert!(forgotten.out_of_reach[0].contains(&said.id.unwrap().to_string()));
}
