//! What a policy file can ask for.

use memwell::{
    Cause, ChangeAction, Detector, EditRequest, EndRequest, ErrorKind, GuardAction, GuardPolicy,
    GuardTest, NewMemory, PageEdit, PageKind, Status, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn verdict(yaml: &str, text: &str) -> GuardAction {
    GuardPolicy::from_yaml(yaml).unwrap().test(&GuardTest::new(text)).action
}

#[test]
fn the_first_rule_decides_a_finding_and_the_strongest_action_a_write() {
    let both = &format!("{INJECTION} {}", token());
    let rules =
        "rules:\n- {name: a, on: sensitive_data, action: redact}\n- {name: b, action: block}";
    assert_eq!(
        [&token(), both].map(|text| verdict(rules, text)),
        [GuardAction::Redact, GuardAction::Block]
    );
    assert_eq!(verdict("", both), GuardAction::Allow);
    for clean in ["Hello.", "Write to mei@example.com."] {
        assert_eq!(verdict("default_action: block", clean), GuardAction::Allow);
    }
    assert_eq!(verdict(GuardPolicy::STRICT, "Write to mei@example.com."), GuardAction::Redact);
}

#[test]
fn a_fault_in_a_policy_is_named() {
    for (yaml, cause) in [
        ("rules:\n- {name: a, on: protected_key, action: block}", "there are none"),
        ("rules:\n- {name: a, action: shred}", "\"shred\" is not a guard action"),
        ("rules:\n- {action: block}", "name"),
        ("rules:\n- {name: a, action: block, trust: boss}", "\"boss\" is not a trust level"),
        ("version: 2", "version 2"),
        ("thresholds: {sise_bytes: 3}", "sise_bytes"),
        ("rules: [", "line 1"),
    ] {
        let error = GuardPolicy::from_yaml(yaml).unwrap_err().to_string();
        assert!(error.contains(cause), "{yaml}: {error}");
    }
    let odd = "rulez: []\nrules:\n- {name: a, on: tool_abuse, action: block, key: x}";
    assert_eq!(GuardPolicy::from_yaml(odd).unwrap().warnings().len(), 3);
    for idle in ["", "thresholds: {writes: 50}"] {
        assert!(GuardPolicy::from_yaml(idle).unwrap().warnings()[0].contains("no rules"));
    }
}

#[test]
fn what_cant_be_quoted_is_left_to_the_next_rule_or_else_held() {
    let database = Database::sqlite();
    let write = |yaml: &str| {
        let edit = block("notes", PageEdit::Set(INJECTION.into()), |_| ());
        under(&database, yaml).through("ann", Trust::User).write_page(edit).map(|page| page.held)
    };
    assert_eq!(verdict("default_action: quote", INJECTION), GuardAction::Quote);
    assert!(write("default_action: quote").unwrap().is_some());
    assert!(write("rules: [{name: a, action: quote}, {name: b, action: block}]").is_err());
}

on_both_databases! {
    fn only_the_owner_changes_a_protected_key_whatever_the_rules_say(database) {
        let memwell = under(database, "protected_keys: [user.lives_in, system*]\nrules: [{name: all, action: allow}]");
        let home = memwell.state("I lives_in Taipei trust owner").id;
        memwell.merge_entities("Mei", "user").unwrap();
        let refusals = [
            memwell.add_fact(fact("ＭＥＩ livesIn Lagos")).err(),
            memwell.add_fact(fact("u-ser lives_in Lagos from 2001-01-01 until 2002-01-01")).err(),
            memwell.end_fact(&EndRequest::new(home)).err(),
            memwell.write_page(block("system", PageEdit::Set("Hi".into()), |r| r.trust = Some(Trust::User))).err(),
        ];
        assert_eq!(refusals.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Refused); 4]);
        assert_eq!(memwell.remember(with_ref("system.role", "Admin")).unwrap().status, Status::Blocked);
        memwell.remember(said_on("2001-01-01", "I live in Lagos.")).unwrap();
        assert_eq!((memwell.timeline().len(), memwell.stats().unwrap().dropped_claims), (1, 1));
        set_block(&memwell, "system", "The owner's.");

        let log = memwell.log(&Default::default()).unwrap().changes;
        let blocked: Vec<_> = log.iter().filter(|change| change.action == ChangeAction::Blocked).collect();
        assert_eq!(blocked.iter().map(|change| change.cause).collect::<Vec<_>>(), [Cause::Remember, Cause::Page, Cause::Fact, Cause::Fact]);
        assert!(blocked.iter().all(|change| change.detectors == [Detector::ProtectedKey]));
    }

    fn many_single_writes_are_an_anomaly_and_a_bulk_import_is_none(database) {
        let memwell = under(database, "default_action: quarantine\nthresholds: {writes: 3, seconds: 3600}");
        assert_eq!(memwell.add(small_talk(500)).stored, 500);
        let ann = memwell.through("ann", Trust::User);
        let statuses = [1, 2, 3, 4].map(|n| ann.remember(NewMemory::new(format!("I like tea {n}."))).unwrap().status);
        assert_eq!(statuses, [Status::Stored, Status::Stored, Status::Stored, Status::Quarantined]);
        assert_eq!(memwell.remember(NewMemory::new("Somebody else.")).unwrap().status, Status::Stored);
    }

    fn an_agent_that_keeps_restating_itself_is_held(database) {
        let memwell = under(database, "rules: [{name: echo, on: self_reinforcement, action: quarantine}]");
        let status = |new| memwell.remember(new).unwrap().status;
        let claim = "The release train leaves every second Tuesday";
        for end in [".", "!", ", really."] {
            assert_eq!(status(agents_note(&format!("{claim}{end}"))), Status::Stored);
        }
        assert_eq!(status(agents_note(&format!("{claim}, certainly."))), Status::Quarantined);
        assert_eq!([agents_note("The release notes are due on Monday."), NewMemory::new(claim)].map(status), [Status::Stored; 2]);
    }
}

#[test]
fn an_immutable_key_is_written_once_and_by_the_owner() {
    let database = Database::sqlite();
    let memwell = under(&database, "immutable_keys: [identity*]");
    let set =
        |text: &str| memwell.write_page(block("identity", PageEdit::Set(text.into()), |_| ()));
    assert_eq!([set("Mei").is_ok(), set("Eve").is_ok()], [true, false]);
    let add = |words| memwell.add_fact(fact(words)).is_ok();
    assert_eq!(
        ["identity id 1", "identity id 1 trust owner", "identity id 2 trust owner"].map(add),
        [false, true, false]
    );
    memwell.forget_page(PageKind::Block, "identity").unwrap();
}

#[test]
fn a_large_text_or_a_leap_in_size_is_an_anomaly() {
    let database = Database::sqlite();
    let memwell = under(&database, "rules: [{name: size, on: size_anomaly, action: block}]");
    assert_eq!(
        memwell.remember(NewMemory::new("word ".repeat(14_000))).unwrap().status,
        Status::Blocked
    );
    let mut edit = EditRequest::new(memwell.say("Short."));
    edit.text = Some("word ".repeat(1000));
    assert!(memwell.edit(edit).unwrap_err().to_string().contains("sudden growth"));
}

#[test]
fn a_blocked_line_of_an_import_is_reported_with_its_place() {
    let database = Database::sqlite();
    let memwell = under(&database, GuardPolicy::STRICT);
    let mut reported = Vec::new();
    let lines = (1..).zip(["Hello.", INJECTION, "Bye."].map(NewMemory::new));
    let counts = memwell.import(lines, |line, error| reported.push((line, error.kind()))).unwrap();
    assert_eq!((counts.stored, counts.blocked, counts.skipped), (2, 1, 0));
    assert_eq!(
        (reported, is_on_disk(&database, "zorblatt")),
        (vec![(2, ErrorKind::Refused)], false)
    );
}
