use memwell::{EditRequest, RecallRequest, ReindexRequest};
use memwell_testkit::on_both_databases;

use crate::support::*;

on_both_databases! {
    fn check_finds_damage_to_what_is_derived_and_reindex_repairs_it(database) {
        let memwell = with_model(database);
        // Few distinct texts, so that filling a segment is quick.
        memwell.add((0..1030).map(|n| said_on("2026-01-01", ["Tea", "Rain", "Jazz"][n % 3])));
        assert_eq!(database.count("memwell_segments"), 2);
        let healthy = memwell.recall(&RecallRequest::new("music")).unwrap();
        for (damage, problem) in [
            ("UPDATE memwell_segments SET data = (SELECT salt FROM memwell_spaces)", "segment 0 differs"),
            ("UPDATE memwell_vectors SET passages = vector_key", "damaged or outdated vectors"),
            ("DELETE FROM memwell_vectors", "damaged or outdated vectors"),
            ("UPDATE memwell_memories SET vector_key = NULL WHERE slot = 1029", "neither vectors nor a job"),
        ] {
            database.execute(damage);
            let fresh = with_model(database);
            let checked = fresh.store.check().unwrap();
            assert!(!checked.ok && checked.problems[0].contains(problem), "{:?}", checked.problems);
            assert_eq!(fresh.best("jazz"), "Jazz");
            fresh.reindex(&ReindexRequest::default()).unwrap();
            assert_eq!(memwell.recall(&RecallRequest::new("music")).unwrap(), healthy);
        }
    }

    fn check_finds_what_is_derived_without_evidence(database) {
        let memwell = by_keyword(database);
        memwell.say("I live in Taipei.");
        memwell.dream(&Default::default()).unwrap();
        for (table, damage, problem) in [
            ("memwell_assertions", "UPDATE memwell_assertions SET quote = 'Tokyo'", "quotes words"),
            ("memwell_assertions", "UPDATE memwell_assertions SET trust = 'owner'", "trusted more"),
            ("memwell_assertions", "UPDATE memwell_assertions SET source_slot = 9", "lost its source"),
            ("memwell_assertions", "UPDATE memwell_assertions SET slot = NULL", "has no memory"),
            ("memwell_sources", "DELETE FROM memwell_sources", "derived from nothing"),
        ] {
            database.execute(&format!("CREATE TABLE kept AS SELECT * FROM {table}; {damage}"));
            let problems = memwell.store.check().unwrap().problems;
            assert!(problems[0].contains(problem), "{problems:?}");
            database.execute(&format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM kept; DROP TABLE kept"));
        }
    }

    fn check_finds_what_has_been_lost(database) {
        let memwell = by_keyword(database);
        let mut edit = EditRequest::new(memwell.say("One"));
        edit.text = Some("Two".into());
        memwell.edit(edit).unwrap();
        for (table, problem) in [
            ("memwell_memories", "1 memories that were stored are missing"),
            ("memwell_versions", "wrong number of earlier versions"),
            ("memwell_changes", "the change log doesn't run from 1 to 2"),
        ] {
            database.execute(&format!("CREATE TABLE kept AS SELECT * FROM {table}; DELETE FROM {table}"));
            let problems = memwell.store.check().unwrap().problems;
            assert!(problems[0].contains(problem), "{problems:?}");
            database.execute(&format!("INSERT INTO {table} SELECT * FROM kept; DROP TABLE kept"));
        }
    }
}
