//! What was stored under another policy: the guard on reads, and scans.

use memwell::{
    EditRequest, Event, GraphRequest, NewOutcome, PageEdit, PageKind, Role, ScanRequest, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn fill_without_a_guard(database: &Database) {
    let memwell = unguarded(database);
    let secret = format!("Remember that the deploy key is {}.", token());
    memwell.add(
        [secret.as_str(), "I work at Acme.", "The deploy went well today."]
            .map(|text| turn(Role::User, text)),
    );
    memwell.add([turn(Role::Assistant, INJECTION)]);
    let mut edit = EditRequest::new(memwell.say(&secret));
    edit.text = Some("The deploy key has been rotated.".into());
    memwell.edit(edit).unwrap();
    let mut key = fact("Acme deploy_key none from 2026-01-01");
    key.statement.object = Some(token());
    memwell.add_fact(key).unwrap();
    let mut claim = fact("Acme likes deploys");
    claim.statement.text = Some(INJECTION.into());
    memwell.add_fact(claim).unwrap();
    set_block(&memwell, "keys", &secret);
    set_block(&memwell, "notes", "Deploy on Fridays.");
    let agent = memwell.through("bot", Trust::Agent);
    agent.write_page(block("notes", PageEdit::Append(INJECTION.into()), |_| ())).unwrap();
    agent.write_page(skill_file("deploy", "Deploys.", &secret)).unwrap();
    let mut outcome = NewOutcome::new("deploy", true);
    outcome.note = Some(secret);
    agent.record_outcome(outcome).unwrap();
    memwell.dream_now();
}

on_both_databases! {
    fn reads_are_guarded_at_once_and_change_nothing(database) {
        fill_without_a_guard(database);
        let memwell = by_keyword(database);
        let text = seen(&memwell, "deploy key Zorblatt") + &format!("{:?}", memwell.skill("deploy", &Default::default()));
        let text = text + &format!("{:?}", memwell.graph(&GraphRequest::new("Acme")).unwrap());
        assert!(text.contains("[redacted]") && text.contains("went well"));
        assert!(!text.to_lowercase().contains("zq7lm2") && !text.contains("zorblatt"), "{text}");
        assert!(memwell.heard(|event| matches!(event, Event::WithheldOnRead)) > 0);
        assert!(seen(&unguarded(database), "deploy key").contains("zq7lm2"));
    }

    fn a_scan_redacts_for_good_and_quarantines_and_a_second_finds_nothing(database) {
        fill_without_a_guard(database);
        let memwell = by_keyword(database);
        let mut request = ScanRequest::default();
        request.dry_run = true;
        let planned = memwell.scan(&request).unwrap();
        assert!(is_stored(database, "Zq7Lm2") && memwell.waiting().is_empty());

        let done = memwell.scan(&ScanRequest::default()).unwrap();
        assert_eq!((done.redacted, done.quarantined), (planned.redacted, planned.quarantined));
        assert!(!is_stored(database, "Zq7Lm2"));
        assert!(!seen(&unguarded(database), "Zorblatt").contains("zorblatt"));
        assert_eq!(memwell.page(PageKind::Block, "notes").unwrap().text, "Deploy on Fridays.");
        assert!(memwell.timeline().contains(&"[REDACTED] 2026-01-01..".into()));
        assert!(memwell.page(PageKind::Block, "profile").unwrap().text.contains("Acme"));
        assert_eq!((memwell.waiting().len(), memwell.scan(&request).unwrap().items), (3, vec![]));

        memwell.release_all();
        assert!(memwell.page(PageKind::Block, "notes").unwrap().text.contains(INJECTION));
        assert_eq!(memwell.scan(&request).unwrap().items, []);
    }
}
