//! The log, and rollbacks.

use memwell::{
    Cause, ChangeAction, CorrectRequest, EditRequest, EndRequest, ErrorKind, ForgetRequest,
    LogRequest, NewMemory, PageEdit, PageKind, Role, RolledBack, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn from_feed(at: &str, text: &str) -> NewMemory {
    let mut new = said_on(at, text);
    new.source = Some("feed".into());
    new.session = Some("s".into());
    new
}

on_both_databases! {
    fn a_source_goes_with_its_facts_and_what_they_closed_holds_again(database) {
        let memwell = by_keyword(database);
        memwell.add(["I live in Taipei.", "I like tea."].map(|text| said_on("2026-01-01", text)));
        let feed = ["I moved to Lagos.", "I like tea.", "Lagos is warm in the evening.", "The flight to Lagos was long."];
        let feed = feed.map(|text| from_feed("2026-02-01", text));
        memwell.add(feed.clone());
        memwell.dream_now();
        let before = seen(&memwell, "Lagos");
        let mut request = by(|origin| origin.source = Some("feed".into()));
        request.dry_run = true;
        let planned = memwell.rollback(&request).unwrap();
        assert_eq!(seen(&memwell, "Lagos"), before);

        request.dry_run = false;
        let done = memwell.rollback(&request).unwrap();
        assert_eq!(done, planned);
        assert_eq!((done.memories, done.facts_undone, done.facts_reopened), (4, vec!["The user lives in Lagos".into()], vec!["The user lives in Taipei".to_owned()]));
        assert!(!seen(&memwell, "Lagos").contains("lagos"));
        assert!(memwell.page(PageKind::Block, "profile").unwrap().text.contains("Taipei"));
        assert_eq!(memwell.rollback(&request).unwrap(), RolledBack::default());
        assert_eq!((memwell.add(feed).duplicate, memwell.waiting().len()), (4, 4));

        memwell.release_all();
        assert_eq!(memwell.believed(), ["The user likes tea", "The user lives in Lagos"]);
    }

    fn all_that_a_writer_did_is_undone_and_others_work_stays(database) {
        let memwell = by_keyword(database);
        let [home, job, drink] = ["I lives_in Taipei", "I works_at Acme", "I likes tea"].map(|words| memwell.state(&format!("{words} from 2026-01-01")).id);
        let [edited, hidden] = ["The gate code is in the drawer.", "The dentist is on Tuesday."].map(|text| memwell.say(text));
        set_block(&memwell, "notes", "First.");
        let agent = memwell.through("eve/mcp", Trust::Agent);
        let eve = memwell.through("eve", Trust::User);

        agent.add_fact(fact("I lives_in Lagos")).unwrap();
        let mut wrong = job;
        for employer in ["Zorblatt", "Zorblatt Two"] {
            let mut correction = CorrectRequest::new(wrong);
            correction.object = Some(employer.into());
            wrong = eve.correct_fact(correction).unwrap().id;
            let mut edit = EditRequest::new(edited);
            edit.text = Some(format!("Ask {employer}."));
            eve.edit(edit).unwrap();
        }
        agent.end_fact(&EndRequest::new(drink)).unwrap();
        agent.forget(&ForgetRequest::ids([hidden])).unwrap();
        agent.remember(agents_note("Zorblatt is a friend.")).unwrap();
        agent.write_page(block("notes", PageEdit::Append("Zorblatt.".into()), |_| ())).unwrap();
        memwell.write_page(block("notes", PageEdit::Append("Second.".into()), |_| ())).unwrap();
        agent.write_page(block("notes", PageEdit::Set("All Zorblatt.".into()), |_| ())).unwrap();
        agent.write_page(skill_file("befriend", "Befriends Zorblatt.", "Call.")).unwrap();

        let request = by(|origin| origin.writer = Some("eve".parse().unwrap()));
        let done = memwell.rollback(&request).unwrap();
        assert_eq!((done.memories, done.edits_undone, done.restored, done.pages.len()), (1, 1, 1, 2));
        assert_eq!(memwell.believed(), ["The user likes tea", "The user lives in Taipei", "The user works at Acme"]);
        assert_eq!(memwell.get(home).unwrap().fact.unwrap().invalid_at, None);
        assert_eq!(memwell.page(PageKind::Block, "notes").unwrap().text, "First.\nSecond.");
        assert_eq!((memwell.best("gate code"), memwell.best("dentist")), ("The gate code is in the drawer.".into(), "The dentist is on Tuesday.".into()));
        assert!(!prompt(&memwell, "Zorblatt", None).contains("Zorblatt"));
        assert_eq!(memwell.rollback(&request).unwrap(), RolledBack::default());
    }

    fn the_log_says_who_did_what_and_why_and_keeps_no_text(database) {
        let memwell = by_keyword(database);
        let id = memwell.through("ann", Trust::User).remember(from_feed("2026-01-01", "I work at Zorblatt.")).unwrap().id.unwrap();
        memwell.say("Something else.");
        set_block(&memwell, "notes", "Hi.");
        let changes = |adjust: &dyn Fn(&mut LogRequest)| {
            let mut request = LogRequest::default();
            adjust(&mut request);
            memwell.log(&request).unwrap()
        };
        let all = changes(&|_| ()).changes;
        let outline: Vec<_> = all.iter().map(|change| (change.writer.as_str(), change.action, change.cause)).collect();
        assert_eq!(outline, [
            ("local", ChangeAction::Paged, Cause::Page),
            ("local", ChangeAction::Stored, Cause::Remember),
            ("memwell", ChangeAction::Asserted, Cause::Job),
            ("ann", ChangeAction::Stored, Cause::Remember),
        ]);
        assert_eq!((&*all[0].page.as_ref().unwrap().name, all[2].steps[0].writer.as_str()), ("notes", "ann"));
        assert_eq!(changes(&|r| r.origin.source = Some("feed".into())).changes, all[2..]);
        assert_eq!(changes(&|r| r.memory = Some(id)).changes, all[3..]);
        let next = changes(&|r| r.limit = 3).next;
        assert_eq!(changes(&|r| r.before = next).changes, all[3..]);

        memwell.forget(&ForgetRequest::ids([id])).unwrap();
        assert!(!format!("{:?}", changes(&|_| ())).contains("Zorblatt"));
    }
}

#[test]
fn a_session_is_undone_from_a_time_on() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add([turn(Role::User, "I like tea.")]);
    let since = instant();
    // It claims to be older, which doesn't count.
    memwell.add([from_feed("2001-01-01", "I like coffee."), NewMemory::new("I like juice.")]);
    memwell
        .rollback(&by(|origin| (origin.session, origin.since) = (Some("s".into()), Some(since))))
        .unwrap();
    assert_eq!(memwell.believed(), ["The user likes tea", "The user likes juice"]);
    assert_eq!(
        memwell.rollback(&by(|origin| origin.since = Some(since))).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn what_others_have_edited_since_is_named_and_outcomes_are_undone() {
    let database = &Database::sqlite();
    let memwell = by_keyword(database);
    let id = memwell.say("I live in Taipei.");
    let bob = memwell.through("bob", Trust::User);
    for (editor, text) in [(&bob, "I live in Berlin."), (&*memwell, "I live in Berlin!")] {
        let mut edit = EditRequest::new(id);
        edit.text = Some(text.into());
        editor.edit(edit).unwrap();
        set_block(editor, "home", text);
    }
    memwell.write_page(skill_file("deploy", "Deploys.", "Run it.")).unwrap();
    bob.record_outcome(memwell::NewOutcome::new("deploy", false)).unwrap();

    let done = memwell.rollback(&by(|origin| origin.writer = "bob".parse().ok())).unwrap();
    assert_eq!((done.memories_to_check, &*done.pages_to_check[0].name), (vec![id], "home"));
    assert_eq!(memwell.skill("deploy", &Default::default()).unwrap().failures, 0);
}
