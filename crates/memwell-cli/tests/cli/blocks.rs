//! Processes that edit the same blocks.

use std::collections::BTreeSet;

use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const WRITERS: usize = 8;
const APPENDS: usize = 50;
const EDITS: usize = 5;

fn lines_of(database: &Database, label: &str) -> (Vec<String>, u64) {
    let block = json(database, &["block", "get", label]);
    (
        block["value"].as_str().unwrap().lines().map(String::from).collect(),
        block["version"].as_u64().unwrap(),
    )
}

/// Reads, adds a line, and writes the whole back until that meets no conflict. Returns how many it met.
fn add_by_rewriting(database: &Database, line: &str) -> usize {
    let attempt = || {
        let (mut lines, version) = lines_of(database, "list");
        lines.push(line.into());
        let args =
            ["block", "set", "list", &lines.join("\n"), "--if-version", &version.to_string()];
        let ran = run(&mut memwell(database, &args), "");
        assert!(matches!(ran.status, Some(0 | 3)), "{}", ran.err);
        ran.status == Some(0)
    };
    (0..).take_while(|_| !attempt()).count()
}

on_both_databases! {
    fn eight_processes_append_and_make_checked_edits_and_lose_nothing(database) {
        json(database, &["block", "set", "list", ""]);
        let write = |writer: usize| {
            let mut conflicts = 0;
            for n in 0..APPENDS {
                json(database, &["block", "append", "log", &format!("{writer}-{n}")]);
                if n % (APPENDS / EDITS) == 0 {
                    conflicts += add_by_rewriting(database, &format!("{writer}-{n}"));
                }
            }
            conflicts
        };
        let conflicts: usize = std::thread::scope(|scope| {
            let writers: Vec<_> = (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
            writers.into_iter().map(|writer| writer.join().unwrap()).sum()
        });

        assert!(conflicts > 0, "the writers never met");
        for (label, each, first_version) in [("log", APPENDS, 0), ("list", EDITS, 1)] {
            let (lines, version) = lines_of(database, label);
            assert_eq!([lines.len(), BTreeSet::from_iter(&lines).len()], [WRITERS * each; 2]);
            assert_eq!(version as usize, first_version + WRITERS * each);
        }
        assert_eq!(json(database, &["check"])["ok"], true);
    }
}
