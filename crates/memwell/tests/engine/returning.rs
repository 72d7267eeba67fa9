//! Forgotten words don't come back by any automatic path, and other words aren't kept out.

use memwell::*;
use memwell_testkit::{Database, on_both_databases};
use proptest::prelude::*;

use crate::support::*;

/// Each with a place for a marker.
const TEXTS: [&str; 10] = [
    "My locker code is {}",
    "{}",
    "I work at {}.",
    "Good morning. The safe in the cellar opens with the word {}, so please keep that to yourself. Thanks!",
    "remind me to call {} tomorrow. also we need milk",
    "Steps for the release:\n- build\n- {}\n- tag the commit and push it to the main branch",
    "我把存摺藏在{}的抽屜裡，不要告訴別人。",
    "昨天跟{}吃飯，他說下個月要搬去高雄，因為公司要他去管新的工廠。",
    "error[E0432]: unresolved import `{}`\n --> src/main.rs:3:5\n  |\n3 | use orders::Basket;",
    "Dr. {} said that the scan shows a small cyst and that we should look at it again in six months",
];

fn said_in(session: &str, role: Role, text: &str) -> NewMemory {
    message(text, |turn| {
        turn.role = role;
        turn.session = Some(session.into());
    })
}

fn import(space: &Space, source: &str, turns: &[NewMemory]) -> Imported {
    let lines = turns.iter().map(|turn| {
        let mut line = turn.clone();
        line.source = Some(source.into());
        ((), line)
    });
    space.import(lines, |(), error| panic!("{error}")).unwrap()
}

fn fork(space: &Space, session: &str, turns: &[NewMemory]) -> Imported {
    let mut turns = turns.to_vec();
    turns.iter_mut().for_each(|turn| turn.session = Some(session.into()));
    space.capture(Capture::Transcript(turns)).unwrap()
}

fn host_summary(space: &Space, session: &str, text: &str) -> String {
    let mut request = CompactRequest::new(session);
    request.keep = Some(0);
    request.summary = Some(text.into());
    let id = space.compact(&request).unwrap().summary.unwrap();
    space.get(id).unwrap().memory.text
}

fn document(location: &str, text: &str) -> NewDocument {
    NewDocument::new(location, DocumentFormat::Markdown, vec![Section::new(text)])
}

fn forget(space: &Space, id: MemoryId) -> Forgotten {
    space.forget(&ForgetRequest::ids([id])).unwrap()
}

fn texts(space: &Space, kind: Kind) -> Vec<String> {
    let of_kind = everything(space).into_iter().filter(|memory| memory.kind == kind);
    let mut texts: Vec<_> = of_kind.map(|memory| memory.text).collect();
    texts.sort();
    texts
}

on_both_databases! {
    fn a_random_forgotten_memory_returns_by_no_automatic_path(database) {
        let memwell = by_keyword(database);
        let next_space = spaces(&memwell);
        let turn = (0..TEXTS.len(), any::<bool>(), "Q[a-z]{4}[0-9]{2}x[a-z]{3}");
        for_any(16, (prop::collection::vec(turn, 2..5), any::<prop::sample::Index>()), |(marked, chosen)| {
            let space = next_space();
            let mut turns = vec![said_in("s", Role::User, "ok, thanks")];
            for (text, is_users, marker) in &marked {
                let role = if *is_users { Role::User } else { Role::Assistant };
                turns.push(said_in("s", role, &TEXTS[*text].replace("{}", marker)));
            }
            import(&space, "chat.jsonl", &turns);
            space.dream(&Default::default()).unwrap();
            let chosen = chosen.index(marked.len());
            let marker = &marked[chosen].2;
            let text = turns[chosen + 1].text.clone();
            let is_doomed = |memory: &Memory| memory.kind == Kind::Message && [&*text, "ok, thanks"].contains(&&*memory.text);
            let ids = everything(&space).into_iter().filter(is_doomed).map(|memory| memory.id);
            assert_eq!(space.forget(&ForgetRequest::ids(ids)).unwrap().erased, 2);

            import(&space, "chat.jsonl", &turns);
            import(&space, "chat (copy).jsonl", &turns);
            fork(&space, "fork", &turns);
            for session in ["s", "fork"] {
                let summary = host_summary(&space, session, &format!("We fixed the kiln. The user wrote: \"{text}\". Nothing is open."));
                assert!(summary.starts_with("We fixed the kiln.") && summary.ends_with("Nothing is open."), "{summary}");
            }
            space.capture(Capture::Latest(said_in("later", Role::Assistant, &format!("Earlier: {text}")).into())).unwrap();
            space.import_document(document("notes.md", &format!("# Notes\n\n{}", text.to_uppercase()))).unwrap();
            space.remember(message(&text, |entry| (entry.kind, entry.relayed) = (Kind::Note, true))).unwrap();
            space.dream(&Default::default()).unwrap();
            assert!(!is_stored(database, marker), "{text}");

            let again = space.capture(Capture::Latest(said_in("later", Role::User, "ok, thanks").into())).unwrap();
            assert_eq!(again.stored, 1);
            assert_eq!(space.remember(NewMemory::new(&text)).unwrap().status, Status::Stored);
            assert!(is_stored(database, marker));
        });
    }

    fn a_forgotten_skill_or_block_returns_only_on_purpose(database) {
        let memwell = by_keyword(database);
        let skill = || skill_file("glaze", "Mix the celadon glaze", "Weigh the feldspar from Zanzibarware, then sieve it twice.");
        let relayed = |mut request: PageRequest| {
            request.relayed = true;
            memwell.write_page(request).map_err(|error| error.kind())
        };
        relayed(skill()).unwrap();
        memwell.forget(&ForgetRequest::new(ForgetScope::All)).unwrap();
        assert_eq!(relayed(skill()).unwrap_err(), ErrorKind::Forgotten);
        relayed(skill_file("wedge", "Wedge the clay", "Knead it forty times.")).unwrap();

        set_block(&memwell, "house", "The spare key lies under the Quuxstone by the gate.");
        memwell.forget_page(PageKind::Block, "house").unwrap();
        let copy = block("home", PageEdit::Set("Cat: Mochi\nThe spare key lies under the Quuxstone by the gate.".into()), |_| ());
        assert_eq!(relayed(copy).unwrap_err(), ErrorKind::Forgotten);
        assert!(!is_stored(database, "Zanzibarware") && !is_stored(database, "Quuxstone"));
        assert_eq!(memwell.write_page(skill()).unwrap().version, 1);
    }

    fn a_fact_takes_the_words_that_state_it_and_no_others(database) {
        let memwell = by_keyword(database);
        let said = memwell.remember(said_on("2024-01-01", "The kiln is fixed. I work at Quuxcorp. See you on Friday.")).unwrap();
        let only = memwell.remember(said_on("2024-02-01", "I work at Quuxcorp.")).unwrap();
        memwell.remember(said_on("2025-01-01", "I work at Acme.")).unwrap();
        let mut request = ForgetRequest::ids([said.facts[0].id]);
        request.dry_run = true;
        let planned = memwell.forget(&request).unwrap();
        let shown: Vec<_> = planned.examples.iter().filter(|m| m.kind == Kind::Message).map(|m| (m.id, &*m.text)).collect();
        assert_eq!(shown, [said.id, only.id].map(|id| (id.unwrap(), "I work at Quuxcorp.")));

        let done = forget(&memwell, said.facts[0].id);
        assert_eq!((done.erased, done.statements, done.derived), (1, 2, 0));
        assert_eq!(texts(&memwell, Kind::Message), ["I work at Acme.", "The kiln is fixed. [forgotten] See you on Friday."]);
        assert!(!is_stored(database, "Quuxcorp"));
        assert_eq!(memwell.believed(), ["The user works at Acme"]);
    }

    fn a_sentence_that_states_two_facts_loses_only_the_forgotten_value(database) {
        let memwell = by_keyword(database);
        let said = memwell.remember(NewMemory::new("I work at Quuxcorp and I'm allergic to peanuts.")).unwrap();
        memwell.dream_now();
        forget(&memwell, said.facts.iter().find(|fact| fact.text.contains("Quuxcorp")).unwrap().id);
        assert_eq!(texts(&memwell, Kind::Message), ["I work at [forgotten] and I'm allergic to peanuts."]);
        assert_eq!(memwell.believed(), ["The user is allergic to peanuts"]);
        assert!(prompt(&memwell, "hello", None).contains("peanuts") && !is_stored(database, "Quuxcorp"));
    }
}

#[test]
fn an_everyday_sentence_is_kept_out_only_as_the_same_turn() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let at = |time: &str| message("Yes, go ahead.", |turn| turn.at = Some(time.parse().unwrap()));
    import(&memwell, "chat.jsonl", &[at("2026-03-01T09:30:00Z")]);
    memwell.forget(&ForgetRequest::new(ForgetScope::Source("chat.jsonl".into()))).unwrap();
    assert_eq!(fork(&memwell, "fork", &[at("2026-03-01T09:29:58Z")]).forgotten, 1);
    assert_eq!(fork(&memwell, "later", &[at("2026-03-01T10:00:00Z")]).stored, 1);
}

#[test]
fn a_forgotten_session_leaves_later_work_in_the_same_files_whole() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let work = |id: &str| {
        let arguments = r#"{"command":"cargo test --workspace","path":"/home/mei/src/shop/crates/api/src/routes/orders.rs"}"#;
        let mut call = turn(Role::Assistant, "");
        call.tool_calls.push(ToolCall::new(id, "Bash", arguments));
        [turn(Role::User, "Can you run the tests again?"), call, result(id, "test result: ok")]
    };
    fork(&memwell, "s", &work("first"));
    memwell.forget(&ForgetRequest::new(ForgetScope::Session("s".into()))).unwrap();
    assert_eq!(fork(&memwell, "fork", &work("first")[1..]).forgotten, 2);
    assert_eq!(fork(&memwell, "next", &work("second")).stored, 3);
    assert!(!format!("{:?}", everything(&memwell)).contains("[forgotten]"));
}

#[test]
fn a_quotation_is_cut_from_a_tools_arguments_and_a_code_from_a_paraphrase() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    forget(&memwell, memwell.say("My locker code is xk7q2zv9"));
    let mut call = turn(Role::Assistant, "");
    call.tool_calls.push(ToolCall::new(
        "1",
        "Write",
        r#"{"text":"todo\nMy locker code is xk7q2zv9"}"#,
    ));
    fork(&memwell, "s", &[call]);
    assert_eq!(everything(&memwell)[0].tool_calls[0].arguments, r#"{"text":"todo\n[forgotten]"}"#);
    let summary =
        host_summary(&memwell, "s", "The user's locker code is xk7q2zv9. The kiln is fixed.");
    assert_eq!(summary, "The user's locker [forgotten]. The kiln is fixed.");
}

#[test]
fn much_forgetting_is_looked_up_and_not_read_whole() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add((0..300).map(|n| NewMemory::new(format!("Parcel {n:05} went to Kaohsiung."))));
    memwell.forget(&ForgetRequest::new(ForgetScope::All)).unwrap();
    let capture = |text| memwell.capture(Capture::Latest(turn(Role::User, text).into())).unwrap();
    assert_eq!(capture("Parcel 00123 went to Kaohsiung.").forgotten, 1);
    assert_eq!(capture("Parcel 00999 went to Kaohsiung.").stored, 1);
}

#[test]
fn what_stays_and_what_an_agent_forgets_is_not_kept_out() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let garden = [
        "We planted tomatoes in the garden in May.",
        "The garden needs a new fence before June.",
        "The tomatoes in the garden ripened early.",
        "The fence around the garden was painted green.",
        "The garden shed was bought from Zanzibarware.",
    ];
    let turns = garden.map(|text| turn(Role::User, text));
    memwell.add(turns.clone());
    memwell.dream_now();
    let shed = everything(&memwell).into_iter().find(|memory| memory.text == garden[4]).unwrap();
    forget(&memwell, shed.id);
    assert_eq!(fork(&memwell, "fork", &turns).stored, 4);

    let agent = memwell.through("bot", Trust::Agent);
    let note = agent.remember(agents_note("I am allergic to peanuts.")).unwrap();
    assert_eq!(forget(&agent, note.id.unwrap()).erased, 1);
    assert_eq!(fork(&memwell, "new", &[turn(Role::User, "I am allergic to peanuts.")]).stored, 1);
}

#[test]
fn a_fact_that_an_agent_hides_takes_its_message_out_of_recall_too() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let said = memwell.remember(NewMemory::new("I work at Quuxcorp.")).unwrap();
    assert_eq!(forget(&memwell.through("bot", Trust::Agent), said.facts[0].id).hidden, 1);
    assert_eq!(memwell.best("Quuxcorp"), "");
    memwell.unarchive(&[said.facts[0].id]).unwrap();
    assert_eq!(memwell.messages("Quuxcorp"), ["I work at Quuxcorp."]);
}

#[test]
fn a_name_that_is_also_a_word_takes_only_its_uses_as_a_name() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.state("Will lives_in Zanzibar");
    let staying = ["Will the voucher last?", "it will expire"];
    memwell.add(
        ["I had lunch with Will.", "Will's car broke down."]
            .into_iter()
            .chain(staying)
            .map(NewMemory::new),
    );
    let done = memwell.forget(&ForgetRequest::new(ForgetScope::Entity("will".into()))).unwrap();
    assert_eq!(
        (done.erased, texts(&memwell, Kind::Message)),
        (3, staying.map(String::from).to_vec())
    );
    assert!(done.out_of_reach[0].contains("ordinary word, in 2"));
}

#[test]
fn it_names_the_turns_that_repeat_the_words() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let say = |role, text| memwell.remember(turn(role, text)).unwrap().id.unwrap();
    let said = say(Role::User, "The spare key lies under the third stone.");
    let echo = say(Role::Assistant, "Noted: the spare key lies under the third stone.");
    say(Role::User, "The key of the song is A minor.");
    assert_eq!(forget(&memwell, said).repeated_in, [echo]);
}

#[test]
fn plain_sentences_stay_out_of_a_copy_and_a_summary_but_can_be_said_again() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let plain = [
        "She has cancer.",
        "我懷孕了",
        "Fix the lint errors.",
        "I want you to fix the failing test",
        "幫我跑一下測試",
        "run cargo fmt and clippy",
    ];
    let turns = plain.map(|text| turn(Role::User, text));
    import(&memwell, "chat.jsonl", &turns);
    memwell.forget(&ForgetRequest::new(ForgetScope::Session("s".into()))).unwrap();
    assert_eq!(import(&memwell, "copy.jsonl", &turns).forgotten, 6);
    assert_eq!(fork(&memwell, "fork", &turns).forgotten, 6);

    let anew = plain.map(String::from).into_iter().chain(["改完之後幫我跑一下測試再提交".into()]);
    for text in anew {
        memwell.capture(Capture::Latest(said_in("new", Role::User, &text).into())).unwrap();
        assert_eq!(everything(&memwell)[0].text, text);
    }
    let summary =
        host_summary(&memwell, "new", "She has cancer. 使用者說：我懷孕了。The kiln is fixed.");
    assert_eq!(summary, "[forgotten]. 使用者說：[forgotten]。The kiln is fixed.");
}

#[test]
fn a_summary_that_quotes_only_the_middle_of_a_sentence_loses_it() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.remember(turn(Role::User, "Fix the kiln.")).unwrap();
    let said = "My landlord Gregor Haas keeps the spare key in the blue shed behind the bakery on Elm Street.";
    forget(&memwell, memwell.say(said));
    let quoting = "Done. The user's landlord Gregor Haas keeps the spare key in the blue shed behind the bakery.";
    assert_eq!(host_summary(&memwell, "s", quoting), "Done. [forgotten].");
}

#[test]
fn a_fact_takes_only_its_own_clause_and_what_ended_it() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let next_space = spaces(&memwell);
    for (said, value, left) in [
        (
            "i work at Hooli. i'm allergic to peanuts. call mum",
            "Hooli",
            "[forgotten] i'm allergic to peanuts. call mum",
        ),
        ("我在台積電工作，下週三要去看牙醫", "台積電", "[forgotten]下週三要去看牙醫"),
    ] {
        let space = next_space();
        let facts = space.remember(NewMemory::new(said)).unwrap().facts;
        forget(&space, facts.iter().find(|fact| fact.text.contains(value)).unwrap().id);
        assert_eq!(texts(&space, Kind::Message), [left]);
        assert_eq!(space.facts(&Default::default()).unwrap().facts.len(), facts.len() - 1);
    }
    let job = memwell.remember(said_on("2024-01-01", "I work at Quuxcorp.")).unwrap().facts[0].id;
    memwell.remember(said_on("2025-01-01", "I no longer work at Quuxcorp.")).unwrap();
    forget(&memwell, job);
    assert!(!is_stored(&database, "Quuxcorp"));
}
