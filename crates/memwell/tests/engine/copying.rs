//! Exports and backups, within a database and between the two.

use std::sync::atomic::{AtomicBool, Ordering};

use memwell::{
    Access, Authenticated, EditRequest, ErrorKind, ForgetRequest, HeldRequest, LogRequest, Memwell,
    NewKey, NewOutcome, RestoreRequest, Role, Space, Status, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

/// Something of every kind. Returns a key's secret.
fn fill(memwell: &Fixture) -> String {
    memwell.add(small_talk(8).chain([with_ref("gone", "The code is 4471."), call("c1", "read")]));
    memwell.add([result("c1", "Zorblatt lives in Lagos."), turn(Role::Assistant, INJECTION)]);
    memwell.remember(said_on("2026-01-01T09:00:00+08:00", "I live in Taipei.")).unwrap();
    let mut edit = EditRequest::new(memwell.say("I moved to Osaka."));
    edit.text = Some("I moved to Tokyo. 我對花生過敏。".into());
    memwell.edit(edit).unwrap();
    memwell.state("Acme located_in Kyoto from 2001-04-01");
    memwell.merge_entities("Acme Inc.", "Acme").unwrap();
    memwell.set_entity_type("Acme", "organization").unwrap();
    ["Short answers.", "Long answers."]
        .iter()
        .for_each(|text| _ = set_block(memwell, "style", text));
    memwell.write_page(skill_file("deploy", "Deploys.", "Run it.")).unwrap();
    memwell.record_outcome(NewOutcome::new("deploy", true)).unwrap();
    let gone =
        everything(memwell).into_iter().find(|memory| memory.reference.as_deref() == Some("gone"));
    memwell.forget(&ForgetRequest::ids(gone.map(|memory| memory.id))).unwrap();
    memwell.dream_now();
    memwell.set_shared(true).unwrap();
    memwell.through("bob", Trust::User).remember(message("Bob's own.", |_| ())).unwrap();
    memwell.named("other").remember(message("Elsewhere.", |_| ())).unwrap();
    let mut key = NewKey::new("ann".parse().unwrap(), Access::Read);
    key.prefixes.push("oth".into());
    memwell.store.create_key(key).unwrap().secret
}

fn exported(store: &Memwell) -> String {
    let mut bytes = Vec::new();
    store.export(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn export_of(space: &Space) -> String {
    let mut bytes = Vec::new();
    space.export(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// What the reads give, which doesn't depend on how an export is written.
fn reads(space: &Space) -> String {
    let mut log = LogRequest::default();
    log.limit = 1000;
    log.all = true;
    let whole = |memory: memwell::Memory| {
        (space.get(memory.id).unwrap().earlier_versions, space.why(memory.id).unwrap())
    };
    let details: Vec<_> = everything(space).into_iter().map(whole).collect();
    let review = (
        space.held(&HeldRequest::default()).unwrap(),
        space.log(&log).unwrap(),
        space.dreams(9).unwrap(),
    );
    format!("{details:?} {review:?} {}", seen(space, "Where is my home?"))
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn a_store_goes_from_one_database_to_the_other_and_back_with_nothing_lost() {
    let first = Database::sqlite();
    let last = Database::sqlite();
    let between = Database::postgres();
    let original = with_model(&first);
    let secret = fill(&original);
    let export = exported(&original.store);

    let mut passed_on = export.clone();
    for database in [&between, &last] {
        let copy = with_model(database);
        copy.import_export(&mut passed_on.as_bytes()).unwrap();
        passed_on = exported(&copy.store);
        assert_eq!(passed_on, export);
        assert_eq!(reads(&copy), reads(&original));
        assert!(matches!(copy.store.authenticate(Some(&secret)).unwrap(), Authenticated::Key(_)));
        let again = message("The code is 4471.", |m| {
            m.reference = Some("gone".into());
            m.trust = Some(Trust::Owner);
        });
        assert_eq!(copy.remember(again).unwrap().status, Status::Blocked);
    }
    assert!(!export.contains(&secret[20..]) && !export.contains("The code is"));
}

on_both_databases! {
    fn an_export_adds_nothing_twice_and_brings_back_nothing_forgotten(database) {
        let memwell = by_keyword(database);
        let id = memwell.say("The code is 4471.");
        let export = export_of(&memwell);
        memwell.forget(&ForgetRequest::ids([id])).unwrap();
        let counts = memwell.import_export(&mut export.as_bytes()).unwrap();
        assert_eq!((counts.stored, counts.duplicate, everything(&memwell)), (0, 1, vec![]));

        let copy = memwell.named("copy");
        let used = memwell.named("used");
        assert_eq!(copy.import_export(&mut export.as_bytes()).unwrap().stored, 1);
        assert_ne!(everything(&copy)[0].id, id);
        used.remember(message("Mine.", |_| ())).unwrap();
        assert_eq!(used.import_export(&mut export.as_bytes()).unwrap_err().kind(), ErrorKind::Conflict);
    }

    fn a_damaged_export_stores_nothing_and_one_saved_on_windows_all(database) {
        let source = Database::sqlite();
        let original = by_keyword(&source);
        original.add(small_talk(3));
        let export = export_of(&original);
        let memwell = by_keyword(database);
        let line = export.lines().nth(2).unwrap();
        for (damaged, cause) in [
            (export[..export.find(line).unwrap() + 30].to_owned(), "line 3: the line is broken or cut off"),
            (export.replace(line, ""), "lines are missing"),
            (export.replace(line, &format!("{line}\n{line}")), "there twice"),
            (export.replace("\"slot\":0", "\"slot\":\"0\""), "`slot` is not of the type"),
            (export.replace("\"slot\":0", "\"slot\":0,\"x) --\":1"), "no column"),
            (export.replace("\"slot\":0", "\"slot\":77"), "isn't stored"),
            (export.replace("\"format_version\":2", "\"format_version\":9"), "no export in a format"),
        ] {
            let error = memwell.import_export(&mut damaged.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause) && memwell.store.spaces().unwrap().is_empty(), "{error}");
        }
        let saved = format!("\u{FEFF}{}", export.replace('\n', "\r\n\r\n"));
        assert!(Memwell::is_export(saved.as_bytes()));
        memwell.import_export(&mut saved.as_bytes()).unwrap();
        assert_eq!(export_of(&memwell), export);
    }

    fn a_backup_is_of_one_moment_while_writers_go_on(database) {
        let memwell = by_keyword(database);
        let is_done = AtomicBool::new(false);
        memwell.add(small_talk(2000));
        let first = memwell.named("a");
        let second = memwell.named("z");
        let paths = [0, 1, 2].map(|n| database.folder().join(format!("backup-{n}.db")));
        let write = || [&first, &second].map(|space| space.remember(message("One more.", |_| ())).unwrap());
        write();
        std::thread::scope(|scope| {
            scope.spawn(|| while !is_done.load(Ordering::Relaxed) { write(); });
            let made = paths.each_ref().map(|path| memwell.store.backup(path));
            is_done.store(true, Ordering::Relaxed);
            made.into_iter().for_each(|copied| assert_eq!(copied.unwrap().spaces, 3));
        });
        for path in &paths {
            let target = Database::sqlite();
            let restored = by_keyword(&target);
            restored.store.restore(&RestoreRequest::new(path)).unwrap();
            // The large space is copied between the two, so without one snapshot `z` would be ahead.
            let [a, _, z] = [0, 1, 2].map(|n| restored.store.spaces().unwrap()[n].memories);
            assert!(a == z || a == z + 1, "{a} and {z}");
        }
        assert_eq!(memwell.store.backup(&paths[0]).unwrap_err().kind(), ErrorKind::Conflict);
    }

    fn a_restore_reaches_other_processes_and_revives_no_key(database) {
        let memwell = by_keyword(database);
        let other = by_keyword(database);
        let secret = fill(&memwell);
        let path = database.folder().join("backup.db");
        let before = export_of(&memwell);
        memwell.store.backup(&path).unwrap();
        memwell.store.revoke_key(&memwell.store.keys().unwrap().keys[0].id).unwrap();
        memwell.named("other").remember(message("Quokkas, later.", |_| ())).unwrap();
        let finds = || seen(&other.named("other"), "quokkas").contains("quokkas, later");
        assert!(finds());

        let mut request = RestoreRequest::new(&path);
        assert_eq!(memwell.store.restore(&request).unwrap_err().kind(), ErrorKind::Conflict);
        request.replace = true;
        memwell.store.restore(&request).unwrap();
        assert!(!finds() && !is_stored(database, "Quokkas"));
        assert_eq!(export_of(&memwell), before);
        assert_eq!(memwell.store.authenticate(Some(&secret)).unwrap(), Authenticated::Unknown);

        let elsewhere = Database::sqlite();
        let later = database.folder().join("later.db");
        let standby = by_keyword(&elsewhere);
        standby.store.restore(&request).unwrap();
        memwell.store.backup(&later).unwrap();
        request.path = later;
        standby.store.restore(&request).unwrap();
        assert_eq!(standby.store.authenticate(Some(&secret)).unwrap(), Authenticated::Unknown);
    }
}
