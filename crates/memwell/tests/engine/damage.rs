//! A store or a model in which some bytes have changed behind Memwell's back.

use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use memwell::{
    EditRequest, ErrorKind, Event, ForgetRequest, ForgetScope, MemoryId, Model, PageKind,
    ReindexRequest, RestoreRequest, Trust,
};
use memwell_testkit::{Database, model_folder, on_both_databases, other_model};

use crate::support::*;

const PUPPY: &str = "My puppy chews the sofa.";
const TAIPEI: &str = "I live in Taipei.";

/// Sets the high bit of a text's byte, which leaves it invalid as UTF-8.
fn flip(database: &Database, table: &str, column: &str, text: &str, at: usize) {
    let mut bytes = text.as_bytes().to_vec();
    bytes[at] ^= 0x80;
    let hex = hex::encode(bytes);
    let value = if database.location.contains("://") {
        // No cast lets an invalid text in, but this function copies bytes as they are.
        database.execute(
            "CREATE OR REPLACE FUNCTION raw_text(bytea) RETURNS text AS 'byteasend' LANGUAGE internal",
        );
        format!("raw_text(decode('{hex}', 'hex'))")
    } else {
        format!("CAST(x'{hex}' AS TEXT)")
    };
    let rows = format!("memwell_{table} WHERE {column} = '{text}'");
    assert!(database.count(&rows) > 0, "{rows}");
    database.execute(&format!(
        "UPDATE memwell_{table} SET {column} = {value} WHERE {column} = '{text}'"
    ));
}

/// Returns the id of a memory that has a fact, tags and metadata.
fn fill(memwell: &Fixture) -> MemoryId {
    memwell.say(PUPPY);
    let labelled = message(TAIPEI, |memory| {
        memory.tags = vec!["home".into()];
        memory.metadata.insert("floor".into(), 3.into());
        memory.source = Some("diary".into());
    });
    memwell.remember(labelled).unwrap().id.unwrap()
}

fn names(memwell: &Fixture, id: MemoryId) -> bool {
    let named = format!("{id} is damaged");
    memwell.store.check().unwrap().problems.iter().any(|problem| problem.contains(&named))
}

fn warnings_about(memwell: &Fixture, what: &str) -> usize {
    memwell.heard(|event| match event {
        Event::Damaged(error) | Event::KeywordOnly(error) => error.to_string().contains(what),
        _ => false,
    })
}

/// Both kinds of copy hold every memory, and recall by meaning. Forgetting `id` leaves each whole.
fn expect_salvaged(database: &Database, id: MemoryId) {
    let memwell = with_model(database);
    assert!(names(&memwell, id), "{:?}", memwell.store.check());
    assert_eq!(memwell.best("dog"), PUPPY);
    memwell.reindex(&ReindexRequest::default()).unwrap();
    assert_eq!(memwell.store.health().unwrap().pending_jobs, 0);
    assert!(names(&memwell, id));

    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("backup.db");
    let mut export = Vec::new();
    assert!(memwell.export(&mut export).unwrap().damaged > 0);
    assert!(memwell.store.backup(&backup).unwrap().damaged > 0);
    assert_eq!(warnings_about(&memwell, &id.to_string()), 2);

    let targets = [Database::sqlite(), Database::sqlite()];
    let [imported, restored] = targets.each_ref().map(with_model);
    imported.import_export(&mut &export[..]).unwrap();
    restored.store.restore(&RestoreRequest::new(backup)).unwrap();
    let rows = database.count("memwell_memories");
    assert_eq!(targets.each_ref().map(|target| target.count("memwell_memories")), [rows; 2]);
    for store in [&imported, &restored, &memwell] {
        store.forget(&ForgetRequest::ids([id])).unwrap();
        assert_eq!(store.best("dog"), PUPPY);
    }
}

on_both_databases! {
    fn a_flipped_bit_in_any_text_of_a_memory_is_named_and_the_rest_is_saved(database) {
        for (column, text, at) in [
            ("text", TAIPEI, 3),
            ("source", "diary", 1),
            ("tags", r#"["home"]"#, 3),
            ("metadata", r#"{"floor":3}"#, 0),
        ] {
            let memwell = with_model(database);
            let id = fill(&memwell);
            flip(database, "memories", column, text, at);
            expect_salvaged(database, id);
            assert!(!is_stored(database, "Taipei"), "{column}");
            let mut all = ForgetRequest::new(ForgetScope::All);
            all.no_tombstones = true;
            memwell.forget(&all).unwrap();
        }
    }

    fn a_damaged_fact_version_or_page_is_named_and_can_be_erased(database) {
        let memwell = by_keyword(database);
        let fact = memwell.state("Acme located_in Kyoto").id;
        let mut edit = EditRequest::new(memwell.say("First words"));
        edit.text = Some("Second words".into());
        let edited = memwell.edit(edit).unwrap().id;
        set_block(&memwell, "style", "Short answers.");
        flip(database, "assertions", "object", "Kyoto", 2);
        flip(database, "versions", "text", "First words", 2);
        flip(database, "pages", "text", "Short answers.", 2);
        database.execute("UPDATE memwell_pages SET settings = 'z' || substr(settings, 2)");

        let problems = memwell.store.check().unwrap().problems.join("\n");
        for name in [fact.to_string(), edited.to_string(), "block style".into()] {
            assert!(problems.contains(&name), "{name}: {problems}");
        }
        assert!(prompt(&memwell, "words", None).contains("Sh\u{FFFD}rt answers."));
        assert_eq!(memwell.export(&mut Vec::new()).unwrap().damaged, 3);
        memwell.forget(&ForgetRequest::ids([fact, edited])).unwrap();
        memwell.forget_page(PageKind::Block, "style").unwrap();
    }
}

#[test]
fn a_memory_with_a_damaged_label_time_or_type_is_named_and_the_rest_is_saved() {
    for damage in [
        "kind = 'mussage'",
        "trust = 'usdr'",
        "role = 'urer'",
        "at = at + (1 << 62)",
        r#"tags = '{"home"]'"#,
        "text = CAST(text AS BLOB)",
        "text = 'I' || char(0) || 'live in Taipei.'",
    ] {
        let database = Database::sqlite();
        let id = fill(&with_model(&database));
        database.execute(&format!(
            "UPDATE memwell_memories SET {damage} WHERE source = 'diary' AND kind = 'message'"
        ));
        expect_salvaged(&database, id);
    }
}

#[test]
fn damage_neither_releases_a_memory_nor_raises_its_trust() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let held = memwell.remember(web_page(INJECTION)).unwrap().id.unwrap();
    let outside = memwell.remember(web_page("It rains in Lagos.")).unwrap().id.unwrap();
    flip(&database, "memories", "held", "quarantined", 0);
    flip(&database, "memories", "trust", "external", 0);

    let fresh = by_keyword(&database);
    assert!(!seen(&fresh, "Zorblatt").contains("praise"));
    assert_eq!(fresh.get(outside).unwrap().memory.trust, Trust::External);
    fresh.forget(&ForgetRequest::ids([held, outside])).unwrap();
}

#[test]
fn a_vector_whose_scale_is_damaged_is_named_and_leads_no_recall() {
    let database = Database::sqlite();
    let id = with_model(&database).say("The invoice is due on Friday.");
    // An f32 of 0.5, some hundred times too large.
    database.execute(
        "UPDATE memwell_vectors SET passages = unhex('0000003f' || hex(substr(passages, 5)))",
    );
    let memwell = with_model(&database);
    memwell.say(PUPPY);
    assert_eq!(memwell.best("dog"), PUPPY);
    let problems = memwell.store.check().unwrap().problems;
    assert!(problems[0].contains(&format!("{id} has missing, damaged")), "{problems:?}");
    assert_eq!(memwell.reindex(&ReindexRequest::default()).unwrap().embedded, 1);
}

/// In place, and with the time of the last write set back.
fn flip_a_weight(weights: &Path) {
    let mut file = fs::File::options().read(true).write(true).open(weights).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    let mut byte = [0];
    file.seek(SeekFrom::End(-5_000_001)).and_then(|_| file.read_exact(&mut byte)).unwrap();
    file.seek(SeekFrom::Current(-1)).and_then(|_| file.write_all(&[byte[0] ^ 0x40])).unwrap();
    file.set_modified(modified).unwrap();
}

#[test]
fn a_damaged_model_is_named_and_makes_no_vectors() {
    let place = tempfile::tempdir().unwrap();
    let original = model_folder();
    let cache = place.path().join("cache");
    let preset = cache.join(original.strip_prefix(memwell_testkit::model_cache()).unwrap());
    fs::create_dir_all(&preset).unwrap();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(original.join(name), preset.join(name)).unwrap();
    }
    let other = other_model(place.path());

    for (model, folder) in [
        (Model::English, &preset),
        (Model::Folder(preset.clone()), &preset),
        (Model::Folder(other.clone()), &other),
    ] {
        let database = Database::sqlite();
        let start = || {
            open(&database, |options| {
                options.model = Some(model.clone());
                options.model_cache.clone_from(&cache);
            })
        };
        start().say(PUPPY);
        let weights = folder.join("model.safetensors");
        let named = format!("{} is damaged", weights.display());
        flip_a_weight(&weights);

        let memwell = start();
        assert_eq!(memwell.best("sofa"), PUPPY);
        assert_eq!(warnings_about(&memwell, &named), 1, "{model}");
        memwell.say("The invoice is due on Friday.");
        assert_eq!(database.count("memwell_vectors"), 1);
        assert!(memwell.store.check().unwrap().problems[0].contains(&named));

        flip_a_weight(&weights);
        assert_eq!(start().best("dog"), PUPPY);
    }
}

#[test]
fn a_restore_leaves_the_backup_as_it_is_and_sees_a_stores_unfinished_log() {
    let source = Database::sqlite();
    let target = Database::sqlite();
    let running = by_keyword(&source);
    running.say(PUPPY);
    let folder = source.folder().join("100% ?#");
    let backup = folder.join("backup.db");
    running.store.backup(&backup).unwrap();
    let bytes = fs::read(&backup).unwrap();

    let memwell = by_keyword(&target);
    memwell.store.restore(&RestoreRequest::new(&backup)).unwrap();
    assert!(fs::read(&backup).unwrap() == bytes);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);

    running.say(TAIPEI);
    let mut request = RestoreRequest::new(&source.location);
    request.replace = true;
    memwell.store.restore(&request).unwrap();
    assert_eq!(memwell.messages("Taipei"), [TAIPEI]);
}

#[test]
fn a_backup_of_an_earlier_format_is_restored_without_being_migrated() {
    let backup = Database::sqlite();
    backup.execute(include_str!("../../src/store/migrations/1.sql"));
    backup.execute(
        "PRAGMA journal_mode = WAL; INSERT INTO memwell_migrations VALUES (1, 0);
         INSERT INTO memwell_spaces
            VALUES (7, 'mei', 'UTC', randomblob(16), 0, 0, 0, 'none', '', 0, NULL, 0, 1, 0)",
    );
    let bytes = fs::read(&backup.location).unwrap();

    let target = Database::sqlite();
    let memwell = by_keyword(&target);
    memwell.store.restore(&RestoreRequest::new(&backup.location)).unwrap();
    let space = memwell.store.spaces().unwrap().remove(0);
    assert!(space.name.as_str() == "mei" && space.shared);
    assert!(fs::read(&backup.location).unwrap() == bytes);
}

on_both_databases! {
    fn a_space_is_deleted_only_by_somebody_who_may_erase_all_that_is_in_it(database) {
        let memwell = by_keyword(database);
        let through = |trust| memwell.through("ann", trust);
        let is_refused = |trust| through(trust).delete().is_err_and(|e| e.kind() == ErrorKind::Refused);

        through(Trust::Agent).remember(agents_note("Quokkas smile.")).unwrap();
        assert!(is_refused(Trust::External));
        assert_eq!(through(Trust::Agent).delete().unwrap().erased, 1);

        set_block(&through(Trust::User), "style", "Quokkas only.");
        assert!(is_refused(Trust::Agent));
        through(Trust::User).delete().unwrap();

        memwell.say("Quokkas hop.");
        memwell.set_shared(true).unwrap();
        assert!(is_refused(Trust::User));
        memwell.set_shared(false).unwrap();
        set_block(&memwell, "rules", "No quokkas.");
        assert!(is_refused(Trust::User));
        assert_eq!(memwell.best("hop"), "Quokkas hop.");

        memwell.delete().unwrap();
        assert!(memwell.store.spaces().unwrap().is_empty() && !is_stored(database, "quokkas"));
    }
}
