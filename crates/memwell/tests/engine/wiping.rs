//! Erased text leaves SQLite's files, even if that has to wait for a reader.

use std::io::Write;
use std::sync::mpsc;

use memwell::*;
use memwell_testkit::Database;

use crate::support::*;

const MARKER: &str = "Zanzibarware";

/// Says when it is first written to, and then takes nothing until it is told to go on.
struct Paused {
    started: mpsc::Sender<()>,
    resumed: mpsc::Receiver<()>,
}

impl Write for Paused {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        _ = self.started.send(());
        _ = self.resumed.recv();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn behind_a_paused_export_the_wipe_stays_due_until_the_next_process() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let id = memwell.say(&format!("The code is {MARKER}."));
    let exporter = by_keyword(&database);
    let (started, has_started) = mpsc::channel();
    let (resume, resumed) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| exporter.export(&mut Paused { started, resumed }).unwrap());
        has_started.recv().unwrap();
        let forgotten = memwell.forget(&ForgetRequest::ids([id])).unwrap();
        assert_eq!((forgotten.erased, forgotten.wipe_due), (1, true));
        memwell.say("Writing goes on.");
        let again = memwell.forget(&ForgetRequest::ids([id])).unwrap_err();
        assert!(again.hint().unwrap().contains("wiped once"));
        drop(resume);
    });
    // Both are still open, as the files are after a process is killed before its wipe.
    assert!(is_on_disk(&database, MARKER));
    let _next = by_keyword(&database);
    assert!(!is_on_disk(&database, MARKER));
    assert_eq!(database.count("memwell_wipes"), 0);
}

#[test]
fn an_overwritten_item_leaves_no_copy() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    for text in [MARKER, "tea"] {
        let value = Metadata::from_iter([("text".to_owned(), text.into())]);
        memwell.put_item(NewItem::new(vec!["likes".into()], "drink", value)).unwrap();
    }
    assert!(!is_on_disk(&database, MARKER));
}
