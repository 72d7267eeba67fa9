use std::collections::HashSet;

use memwell::{EditRequest, ErrorKind, Event, Kind, NewMemory, RecallRequest, Role, Status, Trust};
use memwell_testkit::{Database, on_both_databases};
use serde_json::json;

use crate::support::*;

on_both_databases! {
    fn a_failing_model_loses_nothing_and_its_job_is_shown_and_retried(database) {
        let offline = open(database, |_| ());
        offline.say("My puppy chews the sofa.");
        assert_eq!(offline.heard(|event| matches!(event, Event::WorkPostponed(_))), 1);
        assert_eq!(offline.best("sofa"), "My puppy chews the sofa.");
        assert_eq!(offline.heard(|event| matches!(event, Event::KeywordOnly(_))), 1);
        let jobs = offline.stats().unwrap().jobs;
        // Embedding has failed, and reading waits for the model too.
        assert_eq!((jobs.pending, jobs.failed), (2, 1));
        assert!(jobs.last_error.unwrap().contains("all-MiniLM-L6-v2"));
        assert_eq!(offline.work().unwrap_err().kind(), ErrorKind::Model);

        let online = with_model(database);
        assert_eq!(online.work().unwrap().embedded, 1);
        assert_eq!(online.stats().unwrap().jobs.pending, 0);
        assert_eq!(online.best("dog"), "My puppy chews the sofa.");
    }

    fn a_write_takes_on_jobs_that_others_have_left(database) {
        open(database, |options| options.wait_for_jobs = false).say("Left for later.");
        let memwell = with_model(database);
        memwell.say("And now.");
        assert_eq!(memwell.stats().unwrap().embedded, 2);
    }

    fn an_import_leaves_a_backlog_alone_unless_it_repeats_it(database) {
        let backlog = || (0..1000).map(|n| NewMemory::new(["Tea", "Rain"][n % 2]));
        open(database, |options| options.wait_for_jobs = false).add(backlog());
        let memwell = with_model(database);
        memwell.add([NewMemory::new("My puppy chews the sofa.")]);
        assert!(memwell.stats().unwrap().jobs.pending > 0);
        assert_eq!(memwell.best("dog"), "My puppy chews the sofa.");
        memwell.add(backlog());
        assert_eq!(memwell.stats().unwrap().embedded, 1001);
    }

    fn parallel_adds_of_one_ref_store_it_once(database) {
        let replies: Vec<_> = std::thread::scope(|scope| {
            let add = || by_keyword(database).remember(with_ref("m1", "Once only.")).unwrap();
            [(); 8].map(|()| scope.spawn(add)).map(|thread| thread.join().unwrap()).into()
        });
        assert_eq!(replies.iter().filter(|reply| reply.status == Status::Stored).count(), 1);
        assert_eq!(replies.iter().map(|reply| reply.id.unwrap()).collect::<HashSet<_>>().len(), 1);
        assert_eq!(everything(&by_keyword(database)).len(), 1);
    }

    fn a_read_sees_every_write_acknowledged_before_it(database) {
        let writer = by_keyword(database);
        let reader = by_keyword(database);
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let writer = &writer;
                let reader = &reader;
                scope.spawn(move || {
                    for text in (0..15).map(|n| format!("note{thread}x{n}")) {
                        writer.say(&text);
                        assert_eq!(reader.best(&text), text);
                    }
                });
            }
        });
    }

    fn importing_again_adds_nothing_and_two_real_oks_stay_two(database) {
        let memwell = by_keyword(database);
        let turns = |texts: &[&str]| memwell.add(texts.iter().map(|&text| NewMemory::new(text)));
        assert_eq!(turns(&["ok", "Shall we?", "ok"]).stored, 3);
        let again = turns(&["ok", "Shall we?", "ok", "ok"]);
        assert_eq!((again.stored, again.duplicate), (1, 3));
        assert_ne!(memwell.say("ok"), memwell.say("ok"));
    }

    fn a_ref_with_other_content_is_a_conflict_within_its_source_only(database) {
        let memwell = by_keyword(database);
        memwell.remember(with_ref("m1", "First.")).unwrap();
        let mut other = with_ref("m1", "Second.");
        assert_eq!(memwell.remember(other.clone()).unwrap_err().kind(), ErrorKind::Conflict);

        let mut skipped = Vec::new();
        let lines = [(1, other.clone()), (2, with_ref("m2", "A")), (3, with_ref("m2", "B"))];
        let imported = memwell.import(lines, |line, error| skipped.push((line, error.kind()))).unwrap();
        assert_eq!((imported.stored, imported.skipped), (1, 2));
        assert_eq!(skipped, [(1, ErrorKind::Conflict), (3, ErrorKind::Conflict)]);

        other.source = Some("elsewhere".into());
        assert_eq!(memwell.remember(other).unwrap().status, Status::Stored);
    }

    fn spaces_are_apart_and_their_names_compare_exactly(database) {
        let memwell = by_keyword(database);
        let names = ["john_doe", "john-doe", "John_Doe", "john_doe ", "john%", "'; DROP TABLE x; --"];
        let say = |name| memwell.named(name).remember(with_ref("m1", &format!("secret of {name}")));
        let ids = names.map(|name| say(name).unwrap().id.unwrap());
        for (name, own) in names.into_iter().zip(ids) {
            let space = memwell.named(name);
            let hits = space.recall(&RecallRequest::new("secret")).unwrap().hits;
            assert_eq!(hits.iter().map(|hit| hit.memory.id).collect::<Vec<_>>(), [own]);
            assert!(ids.iter().all(|&id| space.get(id).is_ok() == (id == own)));
            assert_eq!(memwell.store.space_of(own).unwrap().name().as_str(), name);
        }
    }

    fn a_memory_comes_back_as_it_was_given(database) {
        let new = message("  It's $1 or ?2 (…)\r\n\t記憶 🙂 ", |m| {
            m.kind = Kind::Note;
            m.role = Role::System;
            m.trust = Some(Trust::Owner);
            m.reference = Some("r".into());
            m.session = Some("s".into());
            m.speaker = Some("美".into());
            m.source = Some("diary".into());
            m.at = Some("1969-07-20T16:17:40.5-04:00".parse().unwrap());
            m.tags = vec!["b".into(), "a".into()];
            m.metadata = json!({"n": 0.1, "nul": "\0", "in": [u64::MAX]}).as_object().unwrap().clone();
        });
        let id = by_keyword(database).remember(new.clone()).unwrap().id.unwrap();
        let got = by_keyword(database).get(id).unwrap().memory;
        assert_eq!(got.at.to_string(), "1969-07-20T16:17:40.5-04:00");
        assert_eq!((got.kind, got.role, got.trust), (Kind::Note, Role::System, Trust::Owner));
        assert_eq!((got.text, got.tags, got.metadata), (new.text, new.tags, new.metadata));
        assert_eq!(
            [got.reference, got.session, got.speaker, Some(got.source)],
            [new.reference, new.session, new.speaker, new.source]
        );
    }

    fn the_role_caps_the_trust(database) {
        let memwell = by_keyword(database);
        for (role, asked, expected) in [
            (Role::User, None, Trust::User),
            (Role::User, Some(Trust::External), Trust::External),
            (Role::Assistant, Some(Trust::Owner), Trust::Agent),
            (Role::Tool, Some(Trust::Owner), Trust::External),
        ] {
            let id = memwell.remember(message("Hi", |m| (m.role, m.trust) = (role, asked))).unwrap().id;
            assert_eq!(memwell.get(id.unwrap()).unwrap().memory.trust, expected);
        }
    }

    fn a_time_without_an_offset_is_in_the_spaces_zone(database) {
        let memwell = open(database, |options| options.zone = "Asia/Taipei".parse().unwrap());
        memwell.remember(said_on("2026-03-01 09:30", "Before")).unwrap();
        memwell.set_zone("America/New_York".parse().unwrap()).unwrap();
        memwell.remember(said_on("2026-07-01 09:30", "After")).unwrap();
        let times: Vec<_> = everything(&memwell).iter().map(|memory| memory.at.to_string()).collect();
        assert_eq!(times, ["2026-07-01T09:30:00-04:00", "2026-03-01T09:30:00+08:00"]);
    }

    fn bad_input_is_refused_with_its_cause_and_makes_no_space(database) {
        let memwell = by_keyword(database);
        let nested = (0..64).fold(json!(1), |inner, _| json!([inner]));
        for (new, cause) in [
            (NewMemory::new(" \n"), "the text is empty"),
            (NewMemory::new("a\0b"), "NUL character at byte 2"),
            (NewMemory::new("x".repeat((1 << 20) + 1)), "over the limit of 1048576"),
            (message("a", |m| m.speaker = Some("\0".into())), "the speaker has a NUL"),
            (message("a", |m| m.tags = vec!["t".repeat(1025)]), "the tag has 1025 bytes"),
            (message("a", |m| m.kind = Kind::Fact), "a fact can't be written directly"),
            (message("a", |m| _ = m.metadata.insert("k".into(), nested)), "deeper than the limit of 64"),
            (message("a", |m| _ = m.metadata.insert("k".into(), "v".repeat(70_000).into())), "limit of 65536"),
        ] {
            let error = memwell.remember(new).unwrap_err();
            assert!(error.to_string().contains(cause) && error.hint().is_some(), "{error}");
        }
        assert_eq!(memwell.store.spaces().unwrap(), []);
    }

    fn an_edit_is_a_new_version_under_the_same_id(database) {
        let memwell = with_model(database);
        let id = memwell.remember(with_ref("m1", "I play the violin.")).unwrap().id.unwrap();
        let edit = |text: &str, if_version| {
            let mut request = EditRequest::new(id);
            request.text = Some(text.into());
            request.if_version = if_version;
            memwell.edit(request).map(|memory| memory.version).map_err(|error| error.kind())
        };
        assert_eq!(memwell.best("violin"), "I play the violin.");
        assert_eq!(edit("I grow tomatoes.", Some(1)), Ok(2));
        assert_eq!(edit("I grow tomatoes.", None), Ok(2));
        assert_eq!(edit("Stale.", Some(1)), Err(ErrorKind::Conflict));
        assert_eq!(edit("", None), Err(ErrorKind::Invalid));
        memwell.say("I sing in a choir.");

        assert_eq!(memwell.best("vegetables"), "I grow tomatoes.");
        assert_eq!(memwell.best("violin"), "I sing in a choir.");
        let request = RecallRequest::new("vegetables");
        assert_eq!(memwell.recall(&request).unwrap(), with_model(database).recall(&request).unwrap());
        assert_eq!(memwell.get(id).unwrap().earlier_versions[0].text, "I play the violin.");
        let retry = memwell.remember(with_ref("m1", "I play the violin.")).unwrap();
        assert_eq!((retry.id, retry.status), (Some(id), Status::Duplicate));
    }
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn postgres_learns_how_its_tables_grow_during_an_import() {
    let database = Database::postgres();
    let memwell = by_keyword(&database);
    database.execute("ALTER TABLE memwell_memories SET (autovacuum_enabled = off)");
    memwell.add(small_talk(14_000));

    let known = "pg_class WHERE oid = 'memwell_memories'::regclass AND reltuples >= 7000";
    assert_eq!(database.count(known), 1);
    let sampled = "pg_stats WHERE schemaname = current_schema() AND tablename = 'memwell_memories'";
    assert_eq!(database.count(&format!("{sampled} AND attname = 'ref_key'")), 1);
    assert_eq!(database.count(&format!("{sampled} AND attname = 'text'")), 0);
}
