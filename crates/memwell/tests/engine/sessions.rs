//! Turns with tool calls, a session's own notes, and capture.

use memwell::{
    Capture, ClearRequest, ContextRequest, ErrorKind, ForgetRequest, Kind, NewMemory,
    RecallRequest, Role, SessionRequest, Space,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn note(text: &str, lifetime: Option<&str>) -> NewMemory {
    let mut note = turn(Role::User, text);
    note.kind = Kind::Note;
    note.session_only = true;
    note.lifetime = lifetime.map(|lifetime| lifetime.parse().unwrap());
    note
}

fn texts(space: &Space) -> Vec<String> {
    let session = space.session(&SessionRequest::new("s")).unwrap();
    session.turns.into_iter().map(|turn| turn.text).collect()
}

on_both_databases! {
    fn a_note_stays_in_its_session_until_it_is_promoted(database) {
        let memwell = by_keyword(database);
        let id = memwell.remember(note("I live in Lisbon.", Some("7d"))).unwrap().id.unwrap();
        let shown_in = |session: &str| {
            let mut recall = RecallRequest::new("Lisbon");
            let mut context = ContextRequest::new(500);
            recall.filter.session = Some(session.into());
            context.session = Some(session.into());
            context.query = Some("Lisbon".into());
            (memwell.texts(&recall).len(), memwell.context(&context).unwrap().text.contains("Lisbon"))
        };
        assert_eq!((shown_in("s"), shown_in("other")), ((1, true), (0, false)));
        assert_eq!((memwell.best("Lisbon"), memwell.believed()), (String::new(), vec![]));

        assert_eq!(memwell.promote(id).unwrap().expires_at, None);
        assert_eq!(shown_in("other"), (0, true));
        assert_eq!(memwell.believed(), ["The user lives in Lisbon"]);
    }

    fn an_expired_note_is_seen_by_no_read_and_then_erased(database) {
        let memwell = by_keyword(database);
        memwell.remember(turn(Role::User, "Hello")).unwrap();
        let id = memwell.remember(note("The code is pangolin", Some("1ms"))).unwrap().id.unwrap();
        std::thread::sleep(std::time::Duration::from_millis(2));
        let mut request = RecallRequest::new("pangolin");
        request.filter.session = Some("s".into());
        assert_eq!(memwell.texts(&request), [""; 0]);
        assert_eq!(memwell.session(&SessionRequest::new("s")).unwrap().notes, []);
        assert_eq!(memwell.get(id).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(memwell.promote(id).unwrap_err().kind(), ErrorKind::NotFound);
        memwell.work().unwrap();
        assert_eq!(database.count("memwell_memories"), 1);
        assert!(!is_on_disk(database, "pangolin"));
    }

    fn a_cleared_result_leaves_a_stub_whose_id_fetches_it(database) {
        let memwell = by_keyword(database);
        let long = |word: &str| format!("{word} {}", "line of output\n".repeat(50));
        for (id, tool) in [("a", "read"), ("b", "plan"), ("c", "read"), ("d", "read")] {
            let text = if id == "c" { "ok".into() } else { long(&format!("ocelot{id}")) };
            memwell.add([call(id, tool), result(id, &text)]);
        }
        let mut request = ClearRequest::new("s");
        request.keep = 1;
        request.except_tools = vec!["plan".into()];
        let cleared = memwell.clear_tool_results(&request).unwrap();
        assert!(cleared.turns == 1 && cleared.tokens < cleared.tokens_before, "{cleared:?}");
        assert_eq!(memwell.clear_tool_results(&request).unwrap().turns, 0);

        let turns = memwell.session(&SessionRequest::new("s")).unwrap().turns;
        assert_eq!((turns.len(), turns[1].tool_call_id.as_deref()), (8, Some("a")));
        let id = turns[1].text.rsplit(' ').next().unwrap().trim_end_matches(".]");
        assert_eq!(memwell.get(id.parse().unwrap()).unwrap().memory.text, long("ocelota"));
        assert_eq!(memwell.best("ocelota"), long("ocelota"));
        assert_eq!(turns[3].text, long("ocelotb"));
    }

    fn a_captured_turn_is_stored_once_however_it_is_reported(database) {
        let memwell = by_keyword(database);
        let said = [(Role::User, "ok"), (Role::Assistant, "Done."), (Role::User, "ok"), (Role::Assistant, "Bye.")];
        let turns = || said.map(|(role, text)| turn(role, text));
        for reported in turns().into_iter().take(3).flat_map(|turn| [turn.clone(), turn]) {
            memwell.capture(Capture::Latest(reported.into())).unwrap();
        }
        let flush = || memwell.capture(Capture::Transcript(turns().into())).unwrap();
        assert_eq!([flush(), flush()].map(|counts| (counts.stored, counts.duplicate)), [(1, 3), (0, 4)]);
        assert_eq!(texts(&memwell), ["ok", "Done.", "ok", "Bye."]);

        let last = memwell.session(&SessionRequest::new("s")).unwrap().turns[3].id;
        memwell.forget(&ForgetRequest::ids([last])).unwrap();
        assert_eq!((flush().blocked, texts(&memwell).len()), (1, 3));
    }
}

#[test]
fn what_memwell_put_into_a_prompt_never_comes_back_as_input() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    set_block(&memwell, "story", "I live in Atlantis.");
    let prompt =
        format!("{}\n\nI work at Acme.", memwell.context(&ContextRequest::new(500)).unwrap().text);
    memwell.capture(Capture::Latest(turn(Role::User, &prompt).into())).unwrap();
    assert_eq!(texts(&memwell), ["I work at Acme."]);
    memwell.say(&prompt);
    assert_eq!(memwell.believed(), ["The user works at Acme"]);
}

#[test]
fn tool_use_and_lifetimes_are_refused_where_they_make_no_sense() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let changed = |mut memory: NewMemory, change: fn(&mut NewMemory)| {
        change(&mut memory);
        memwell.remember(memory).unwrap_err().to_string()
    };
    assert!(changed(call("a", "run"), |m| m.role = Role::User).contains("assistant's"));
    assert!(changed(result("a", "x"), |m| m.kind = Kind::Note).contains("tool's result"));
    assert!(changed(note("x", None), |m| m.session = None).contains("with a session"));
    assert!(changed(note("x", Some("2h")), |m| m.session_only = false).contains("lifetime"));
    for lifetime in ["", "0s", "-1h", "soon", "1 month", "99999999d"] {
        assert!(lifetime.parse::<memwell::Lifetime>().is_err(), "{lifetime}");
    }
}
