use memwell::{Error, Memwell, Options};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn refusal(database: &Database) -> Error {
    Memwell::open(&database.location, Options::new("unused")).err().expect("a refusal")
}

fn refused_untouched(database: &Database) -> String {
    let before = std::fs::read(&database.location).ok();
    let error = refusal(database);
    assert!(before == std::fs::read(&database.location).ok(), "the file has changed");
    error.to_string()
}

on_both_databases! {
    fn a_store_from_a_newer_version_is_refused_untouched(database) {
        by_keyword(database).say("From the future");
        database.execute("INSERT INTO memwell_migrations VALUES (99, 0)");
        assert!(refused_untouched(database).contains("format version 99"));
        database.execute("DELETE FROM memwell_migrations WHERE version = 99");
        assert_eq!(by_keyword(database).best("future"), "From the future");
    }
}

#[test]
fn a_file_that_is_no_store_is_refused_untouched() {
    let database = Database::sqlite();
    database.execute("CREATE TABLE recipes (name TEXT)");
    assert!(refused_untouched(&database).ends_with("store.db is not a Memwell store"));
    for content in ["x", "Dear diary\n", &"{\"text\":\"hi\"}\n".repeat(1000)] {
        std::fs::write(&database.location, content).unwrap();
        assert!(refused_untouched(&database).ends_with("store.db is not a Memwell store"));
    }
}

#[cfg(unix)]
#[test]
fn the_files_are_private_to_their_owner() {
    use std::os::unix::fs::PermissionsExt;
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.say("Private");
    let files = std::fs::read_dir(database.folder()).unwrap();
    let modes: Vec<_> =
        files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777).collect();
    assert_eq!(modes, [0o600; 3]);
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn a_refused_login_doesnt_repeat_the_password() {
    let mut database = Database::postgres();
    let server = database.location.rsplit(['@']).next().unwrap().trim_start_matches("postgres://");
    database.location = format!("postgres://stranger:hunter2@{server}");
    let error = refusal(&database).to_string();
    assert!(
        error.starts_with("can't connect to PostgreSQL") && !error.contains("hunter2"),
        "{error}"
    );
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn a_database_that_cant_hold_every_text_is_refused() {
    let mut database = Database::postgres();
    database.execute("DROP DATABASE IF EXISTS memwell_latin");
    database.execute("CREATE DATABASE memwell_latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0");
    database.location += "&dbname=memwell_latin";
    assert_eq!(refusal(&database).to_string(), "the database is in LATIN1, not UTF-8");
}

#[test]
fn an_unknown_form_of_location_is_refused_without_being_repeated() {
    for location in ["", "mysql://me:hunter2@host/db"] {
        let error = Memwell::open(location, Options::new("unused")).err().unwrap();
        assert_eq!(error.to_string(), "the database is named in a form that isn't known");
    }
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn lost_connections_to_postgres_are_replaced() {
    let mut database = Database::postgres();
    database.location += "&application_name=reconnecting";
    let memwell = by_keyword(&database);
    memwell.say("Before");
    database.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
         WHERE application_name = 'reconnecting' AND pid <> pg_backend_pid()",
    );
    memwell.say("After");
    assert_eq!(everything(&memwell).len(), 2);
}

#[test]
fn an_error_keeps_the_databases_own_as_its_source() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.say("Before");
    database.execute("ALTER TABLE memwell_memories RENAME TO elsewhere");
    let error = memwell.list(&Default::default()).unwrap_err();
    database.execute("ALTER TABLE elsewhere RENAME TO memwell_memories");
    let source = std::error::Error::source(&error).unwrap();
    assert!(source.is::<rusqlite::Error>(), "{source:?}");
}
