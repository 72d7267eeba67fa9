//! What each release has written still opens, whole. `scripts/freeze_release.py` made the files,
//! which never change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memwell::*;
use memwell_testkit::on_both_databases;

use crate::support::*;

const FORMAT: &str = "format-1";
const ADDED_COLUMNS: [&str; 7] = [
    "changed_at",
    "relation_key",
    "object_key",
    "is_model_named",
    "read_with",
    "own_texts",
    "not_english",
];

fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases").join(FORMAT).join(name)
}

/// An export's rows, without the columns in `added`.
fn rows_of(export: &str, added: &[&str]) -> BTreeSet<String> {
    let row = |line: &str| {
        let mut record: Metadata = serde_json::from_str(line).unwrap();
        record.retain(|column, _| !added.contains(&column.as_str()));
        record.contains_key("table").then(|| serde_json::to_string(&record).unwrap())
    };
    export.lines().filter_map(row).collect()
}

/// Every row is there as it was, and still means what it meant.
fn assert_whole(memwell: &Fixture) {
    let mut export = Vec::new();
    memwell.store.export(&mut export).unwrap();
    let now = rows_of(&String::from_utf8(export).unwrap(), &ADDED_COLUMNS);
    let then = rows_of(&std::fs::read_to_string(frozen("export.jsonl")).unwrap(), &[]);
    assert_eq!(now.symmetric_difference(&then).collect::<Vec<_>>(), [&""; 0]);
    assert_eq!(memwell.store.check().unwrap().problems, [""; 0]);

    assert_eq!(
        memwell.messages("Who has the spare key?")[0],
        "The spare key is with the neighbour."
    );
    assert_eq!(
        memwell.named("log").recall(&RecallRequest::new("Entry 77")).unwrap().hits[0].memory.text,
        "Entry 77"
    );
    let believed = memwell.believed().join("; ");
    assert!(
        believed.contains("Tokyo") && believed.contains("peanuts") && !believed.contains("Taipei")
    );
    assert!(prompt(memwell, "hello", None).contains("Cat: Mochi\nDog: Taro"));
    assert_eq!(memwell.page_history(PageKind::Block, "house").unwrap().pages.len(), 2);
    let item = memwell.item(&ItemRequest::new(vec!["likes".into()], "food")).unwrap().unwrap();
    assert_eq!(item.value["text"], "pizza");
    assert_eq!(
        memwell.named("team").held(&HeldRequest::default()).unwrap().memories[0].held,
        Some(Hold::Pending)
    );
    assert_eq!(memwell.store.keys().unwrap().keys.len(), 1);

    let forgotten = message("This line was forgotten.", |line| {
        line.reference = Some("1".into());
        line.source = Some("forgotten".into());
    });
    assert_eq!(memwell.add([forgotten]).forgotten, 1);
    memwell.work().unwrap();
    assert!(memwell.believed().contains(&"The user works at Acme".into()));
    // That has had the reader go through what was stored.
    let profile = memwell.profile().unwrap();
    assert!(
        profile.lines.iter().any(|line| !line.is_fact && line.text.contains("peanuts")),
        "{profile:?}"
    );

    // A new statement finds the released ones that it competes with or repeats.
    assert!(memwell.state("I lives_in Osaka").replaced.is_some());
    assert_eq!(memwell.state("I allergic_to peanuts").op, Operation::Noop);
}

on_both_databases! {
    fn a_released_store_is_migrated_whole(database) {
        database.fill_from(&frozen("store.db"));
        assert_eq!(database.empty_tables(), [""; 0]);
        assert!(database.has_column("memwell_memories", "agent"));
        assert_whole(&with_model(database));
        assert!(!database.has_column("memwell_memories", "agent"));
    }

    fn a_released_export_is_imported_whole(database) {
        let memwell = with_model(database);
        let export = std::fs::read(frozen("export.jsonl")).unwrap();
        memwell.import_export(&mut &export[..]).unwrap();
        assert_whole(&memwell);
    }

    fn a_released_store_is_restored_whole_and_left_as_it_is(database) {
        let memwell = with_model(database);
        let backup = database.folder().join("backup.db");
        std::fs::copy(frozen("store.db"), &backup).unwrap();
        memwell.store.restore(&RestoreRequest::new(&backup)).unwrap();
        assert!(std::fs::read(backup).unwrap() == std::fs::read(frozen("store.db")).unwrap());
        assert_whole(&memwell);
    }
}
