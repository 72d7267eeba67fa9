//! Processes that die, crowd each other, or run out of disk.

use std::collections::HashSet;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn stored_refs(database: &Database) -> HashSet<String> {
    let listed = json(database, &["list", "--limit", "1000000"]);
    listed["memories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|m| m["ref"].as_str().unwrap().into())
        .collect()
}

/// Writes in turns of all three kinds until the deadline, when the running one is killed. A reply
/// counts as an acknowledgement even if the kill came right after it.
fn write_until_killed(
    database: &Database,
    round: u64,
    deadline: Instant,
    acknowledged: &mut Vec<String>,
) {
    for turn in round.. {
        let name = format!("r{round}t{turn}");
        let (args, count): (&[&str], _) = match turn % 3 {
            0 => (&["remember", &name, "--ref", &format!("{name}-0")], 1),
            1 => (&["import", "-", "--no-wait"], 40),
            _ => (&["import", "-"], 10),
        };
        let mut child = memwell(database, args).arg("--json").spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(message_lines(&name, count).as_bytes());
        while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(500));
        }
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        if output.stdout.ends_with(b"\n") {
            acknowledged.extend((0..count).map(|n| format!("{name}-{n}")));
        }
        match output.status.code() {
            None => return,
            Some(status) => assert_eq!(status, 0, "{}", String::from_utf8_lossy(&output.stderr)),
        }
    }
}

on_both_databases! {
    fn thirty_kills_lose_no_acknowledged_write_and_the_jobs_resume(database) {
        memwell_testkit::model_cache();
        let mut acknowledged = Vec::new();
        let mut random = 7_u64;
        for round in 0..30 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            // Early rounds are short, so that some kills fall into the store's creation.
            let delay = Duration::from_micros((random >> 33) % (20_000 * (round + 1)));
            write_until_killed(database, round, Instant::now() + delay, &mut acknowledged);
            assert_eq!(json(database, &["check"])["ok"], true);
            // The clock moves past the dead worker's lease, except after the last.
            if round < 29 {
                database.execute("UPDATE memwell_jobs SET leased_until = 0");
            }
        }
        let stored = stored_refs(database);
        assert!(!acknowledged.is_empty(), "every write was killed before its reply");
        let lost: Vec<_> = acknowledged.iter().filter(|name| !stored.contains(*name)).collect();
        assert!(lost.is_empty(), "acknowledged and lost: {lost:?}");

        json(database, &["work"]);
        let stats = json(database, &["stats"]);
        assert_eq!((&stats["jobs"]["pending"], &stats["embedded"]), (&0.into(), &stored.len().into()));
        assert_eq!(json(database, &["check"])["ok"], true);
    }

    fn many_processes_write_at_once_from_the_stores_creation_on(database) {
        std::thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || {
                    for turn in 0..4 {
                        let name = format!("w{writer}t{turn}");
                        json(database, &["remember", "Hello", "--no-wait", "--ref", &name]);
                        let lines = message_lines(&name, 50) + &message_lines("shared", 50);
                        let ran = run(&mut memwell(database, &["import", "--no-wait", "-"]), lines);
                        assert_eq!(ran.status, Some(0), "{}", ran.err);
                    }
                });
            }
        });
        assert_eq!(stored_refs(database).len(), 8 * 4 * 51 + 50);
        assert_eq!(json(database, &["check"])["ok"], true);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let database = &Database::sqlite();
    json(database, &["--model", "none", "remember", "Before the disk filled", "--ref", "first"]);
    let lines = message_lines("bulk", 30_000);
    let script = [
        "-c",
        r#"trap '' XFSZ; ulimit -f 6000; exec "$0" import -"#,
        env!("CARGO_BIN_EXE_memwell"),
    ];
    let ran = run(&mut isolated(Command::new("/bin/sh"), database, &script), &lines);
    assert_eq!(ran.status, Some(1));
    assert!(ran.err.contains("store.db") && ran.err.contains("disk may be full"), "{}", ran.err);

    let kept = stored_refs(database);
    assert!(
        kept.contains("first") && ran.err.contains(&format!("after storing {}", kept.len() - 1))
    );
    assert_eq!(json(database, &["check"])["ok"], true);
    assert_eq!(run(&mut memwell(database, &["import", "-"]), &lines).status, Some(0));
    assert_eq!(json(database, &["stats"])["memories"]["message"], 30_001);
}
