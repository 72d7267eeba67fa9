use memwell::{EditRequest, ErrorKind, ForgetRequest, NewMemory, RecallRequest, Status};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

on_both_databases! {
    fn a_forgotten_memory_is_gone_for_every_reader_and_stays_gone(database) {
        let (memwell, other) = (with_model(database), with_model(database));
        let lines = [with_ref("m1", "My PIN is 4471."), NewMemory::new("The safe opens with 9902.")];
        memwell.add(lines.clone());
        let ids: Vec<_> = everything(&other).iter().map(|memory| memory.id).collect();

        assert_eq!(memwell.forget(&ForgetRequest::ids(ids.clone())).unwrap().erased, 2);
        assert_eq!(other.texts(&RecallRequest::new("PIN 4471")), [""; 0]);
        assert_eq!(other.get(ids[0]).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(database.count("memwell_vectors"), 0);
        assert_eq!(memwell.add(lines.clone()).blocked, 2);
        assert_eq!(memwell.remember(lines[0].clone()).unwrap().status, Status::Blocked);
    }

    fn one_unknown_id_erases_nothing(database) {
        let memwell = by_keyword(database);
        let elsewhere = memwell.named("other").remember(NewMemory::new("Theirs")).unwrap().id.unwrap();
        let own = memwell.say("Ours");
        let error = memwell.forget(&ForgetRequest::ids([own, elsewhere])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert_eq!(database.count("memwell_memories"), 2);
    }

    fn a_twin_keeps_the_vectors_that_they_shared(database) {
        let memwell = with_model(database);
        let [first, _] = [(); 2].map(|()| memwell.say("My puppy chews the sofa."));
        assert_eq!(database.count("memwell_vectors"), 1);
        memwell.forget(&ForgetRequest::ids([first])).unwrap();
        assert_eq!(memwell.texts(&RecallRequest::new("dog")), ["My puppy chews the sofa."]);
    }
}

#[test]
fn forgetting_erases_every_version_from_the_files_bytes() {
    let database = Database::sqlite();
    let (memwell, _still_open) = (by_keyword(&database), by_keyword(&database));
    let secret = message("firstsecret ".repeat(2000), |m| {
        (m.speaker, m.session) = (Some("speakersecret".into()), Some("sessionsecret".into()));
        (m.reference, m.tags) = (Some("refsecret".into()), vec!["tagsecret".into()]);
        m.metadata.insert("k".into(), "metadatasecret".into());
    });
    let id = memwell.remember(secret).unwrap().id.unwrap();
    memwell.add(small_talk(1100));
    let mut edit = EditRequest::new(id);
    edit.text = Some("secondsecret".into());
    memwell.edit(edit).unwrap();
    // By a program of its own: closing a file here would drop SQLite's locks on it.
    let on_disk = || {
        let grep = std::process::Command::new("grep")
            .args(["-rq", "secret"])
            .arg(database.folder())
            .status();
        grep.unwrap().success()
    };

    assert!(on_disk());
    memwell.forget(&ForgetRequest::ids([id])).unwrap();
    assert!(!on_disk());
    assert_eq!(database.count("memwell_segments"), 1);
}
