//! Copies of a store that is damaged, of a folder that is read-only, and by a process that is killed.

use std::fs;
use std::path::Path;
use std::process::Command;

use memwell_testkit::Database;

use crate::support::*;

fn files_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|e| e.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn filled(count: usize) -> Database {
    let database = Database::sqlite();
    let mut import =
        memwell(&database, &["--model", "none", "--policy", "keep-all", "import", "-"]);
    assert_eq!(run(&mut import, message_lines("diary", count)).status, Some(0));
    database
}

fn places_of(bytes: &[u8], word: &str) -> Vec<usize> {
    (0..bytes.len()).filter(|&at| bytes[at..].starts_with(word.as_bytes())).collect()
}

/// In the first letter of one of the file's copies of the word.
fn flip_a_bit(database: &Database, word: &str, copy: usize) {
    let mut bytes = fs::read(&database.location).unwrap();
    let at = places_of(&bytes, word)[copy];
    bytes[at] ^= 0x80;
    fs::write(&database.location, bytes).unwrap();
}

#[test]
fn one_flipped_bit_in_the_file_is_named_and_stops_no_command() {
    let database = filled(3);
    let id = json(&database, &["remember", "Quokkas smile."])["id"].as_str().unwrap().to_owned();
    flip_a_bit(&database, "Quokkas", 0);

    let checked = run(&mut memwell(&database, &["check"]), "");
    assert_eq!(checked.status, Some(1));
    assert!(checked.out.contains(&format!("{id} is damaged")), "{}", checked.out);
    for args in [&["export", "-o", "export.jsonl"][..], &["backup", "backup.db"]] {
        let ran = run(&mut memwell(&database, args), "");
        assert_eq!(ran.status, Some(0), "{}", ran.err);
        assert!(ran.out.contains("4 memories (1 row is damaged)"), "{}", ran.out);
        assert!(ran.err.starts_with("warning") && ran.err.contains(&id), "{}", ran.err);
    }
    json(&database, &["reindex"]);
    assert_eq!(json(&database, &["recall", "smile"])["hits"][0]["text"], "\u{FFFD}uokkas smile.");
    assert_eq!(json(&database, &["forget", &id, "--yes"])["erased"], 1);
    assert_eq!(json(&database, &["check"])["ok"], true);
}

#[test]
fn a_damaged_index_is_rebuilt_so_that_its_memory_can_be_forgotten() {
    // A session's name is in the file twice: in its row, and in an index.
    for copy in 0..2 {
        let database = filled(1);
        let line = r#"{"text":"Entry","session":"Quokkas"}"#;
        assert_eq!(run(&mut memwell(&database, &["import", "-"]), line).status, Some(0));
        flip_a_bit(&database, "Quokkas", copy);
        let listed = json(&database, &["list"]);
        let ids =
            listed["memories"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
        let forget = Vec::from_iter(["forget", "--yes"].into_iter().chain(ids));

        let first = run(&mut memwell(&database, &forget), "");
        assert!(first.err.contains("an index is damaged, and is being rebuilt"), "{}", first.err);
        assert_eq!(json(&database, &forget)["erased"], 2);
        assert_eq!(json(&database, &["check"])["ok"], true);
        assert_eq!(places_of(&fs::read(&database.location).unwrap(), "okkas"), [0; 0]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_backup_in_a_read_only_folder_is_restored() {
    use std::os::unix::fs::PermissionsExt;
    let source = filled(3);
    let folder = source.folder().join("shelf");
    let backup = folder.join("backup.db").display().to_string();
    json(&source, &["backup", &backup]);
    let set_mode = |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
    set_mode(backup.as_ref(), 0o400).and_then(|()| set_mode(&folder, 0o500)).unwrap();

    let target = Database::sqlite();
    let mut restore = memwell(&target, &["restore", &backup]);
    // Root writes anywhere, unless it gives that right up.
    if tempfile::tempfile_in(&folder).is_ok() {
        let flags = ["--bounding-set=-dac_override", "--inh-caps=-dac_override"];
        restore = isolated(Command::new("setpriv"), &target, &flags);
        restore.args([env!("CARGO_BIN_EXE_memwell"), "restore", &backup]);
    }
    let ran = run(&mut restore, "");
    set_mode(&folder, 0o700).unwrap();
    assert_eq!(ran.out, "Restored 1 space with 3 memories\n", "{}", ran.err);
}

/// Past a limit on the size of files, the kernel kills the process in the middle of a write.
#[cfg(unix)]
fn kill_while_writing(database: &Database, args: &[&str]) {
    let limited = ["-c", r#"ulimit -c 0; ulimit -f 1000; exec "$@""#, "sh"];
    let mut command = isolated(Command::new("/bin/sh"), database, &limited);
    let ran = run(command.arg(env!("CARGO_BIN_EXE_memwell")).args(args), "");
    assert_eq!(ran.status, None, "{}", ran.err);
}

#[cfg(unix)]
#[test]
fn a_killed_export_leaves_no_copy_and_a_killed_backups_goes_with_the_next() {
    let database = filled(4000);
    let folder = database.folder().join("out");
    fs::create_dir(&folder).unwrap();

    kill_while_writing(&database, &["export", "-o", "out/monday.jsonl"]);
    if cfg!(target_os = "linux") {
        assert_eq!(files_in(&folder), [""; 0]);
    }
    kill_while_writing(&database, &["backup", "out/monday.db"]);
    json(&database, &["backup", "out/tuesday.db"]);
    assert_eq!(files_in(&folder), ["tuesday.db"]);

    kill_while_writing(&database, &["backup", "out/wednesday.db"]);
    json(&database, &["export", "-o", "out/wednesday.jsonl"]);
    assert_eq!(files_in(&folder), ["tuesday.db", "wednesday.jsonl"]);
}
