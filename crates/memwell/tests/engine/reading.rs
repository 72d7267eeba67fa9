//! What the reader makes of real talk, with default settings and the real models.

use std::path::Path;

use memwell::*;
use memwell_testkit::Database;

use crate::support::*;

/// Imports `tests/inputs/chats/NAME.jsonl` into a space of its own.
pub(crate) fn chat(memwell: &Fixture, name: &str) -> Space {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/chats");
    let lines = std::fs::read_to_string(folder.join(name).with_extension("jsonl")).unwrap();
    let messages = lines.lines().map(|line| serde_json::from_str::<NewMemory>(line).unwrap());
    let space = memwell.named(name);
    space.import((1..).zip(messages), |line: u32, error| panic!("{line}: {error}")).unwrap();
    space
}

/// The profile's current lines on a day.
fn profile_on(space: &Space, day: &str) -> String {
    let mut request = ContextRequest::new(2000);
    request.now = Some(day.parse().unwrap());
    let text = space.context(&request).unwrap().text;
    Vec::from_iter(text.lines().filter(|line| !line.contains("(earlier)"))).join("\n")
}

/// Those, and the current facts.
fn beliefs(space: &Space, day: &str) -> String {
    let facts = space.facts(&FactsRequest::default()).unwrap().facts;
    facts.iter().fold(profile_on(space, day), |text, fact| format!("{text}\n{}", fact.text))
}

/// Each case has a chat, what is believed after it, and what isn't.
fn check(cases: &[(&str, &[&str], &[&str])]) {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let mut faults = Vec::new();
    for (name, true_now, untrue) in cases {
        let believed = beliefs(&chat(&memwell, name), "2026-12-20");
        if !true_now.iter().all(|it| believed.contains(it))
            || untrue.iter().any(|it| believed.contains(it))
        {
            faults.push(format!("{name}:\n{believed}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn other_peoples_words_and_play_are_not_the_users_life() {
    check(&[
        ("01-paste-en", &["I live in Portland"], &["Austin", "nurse", "cats"]),
        ("04-roleplay", &["call me Dani"], &["Vinnie", "plumber", "Boston"]),
        ("02-paste-zh", &["我住板橋"], &["高雄", "護理師", "花生"]),
        ("03-forward-zh", &[], &["結婚", "志明", "新竹"]),
        ("10-jokes", &[], &["doctor", "加班"]),
        ("wrong-facts", &[], &["4be91c7", "Haskell"]),
    ]);
}

#[test]
fn a_quotation_keeps_a_last_accent_that_is_stored_apart() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let text = "I live in Bogota\u{301}";
    memwell.say(text);
    assert!(profile_on(&memwell, "2030-01-01").contains(text));
}

#[test]
fn a_passing_remark_is_no_fact() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    assert_eq!(chat(&memwell, "wrong-facts").facts(&FactsRequest::default()).unwrap().facts, []);
}

#[test]
fn somebody_who_introduces_themselves_is_no_paste() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let english = "Hi, I'm Sam. I live in Leeds and I work as a nurse. I'm allergic to penicillin.";
    let chinese = "你好，我叫小美。我住在台北，我是工程師。我對盤尼西林過敏。";
    let headed = "Some background\n- I live in Leeds\n- I'm allergic to penicillin";
    let named = "My cat Mochi wakes me at five every morning. My sister Ting has two children.";
    let greeted = [turn(Role::User, "hello"), turn(Role::Assistant, "Hello! How can I help?")];
    for (name, before, text, expected) in [
        ("first", &[][..], english, ["lives in Leeds", "is allergic to penicillin"]),
        ("greeted", &greeted, english, ["lives in Leeds", "is allergic to penicillin"]),
        ("chinese", &[], chinese, ["使用者住在台北", "使用者對盤尼西林過敏"]),
        ("headed", &[], headed, ["lives in Leeds", "is allergic to penicillin"]),
        ("named", &[], named, ["cat is Mochi", "sister is Ting"]),
    ] {
        let space = memwell.named(name);
        space.remember_all([before, &[turn(Role::User, text)]].concat()).unwrap();
        let believed = beliefs(&space, "2030-01-01");
        assert!(expected.iter().all(|fact| believed.contains(fact)), "{name}: {believed}");
    }
}

#[test]
fn a_change_takes_the_place_of_what_it_changes() {
    check(&[
        ("06-breakup-en", &["single"], &["boyfriend is Marcus", "partner is Marcus"]),
        ("08-no-subject-en", &["Zillow", "Seattle"], &["Nike", "Portland"]),
        ("project-changes", &["Heron"], &["working on the Falcon"]),
        ("favourite-changes", &["player is Lindqvist"], &["Okafor"]),
        ("05-breakup-zh", &["單身"], &["男友叫阿凱", "是阿凱"]),
        ("07-no-subject-zh", &["Appier", "永和"], &["趨勢科技", "板橋"]),
    ]);
}

#[test]
fn a_plan_stands_until_it_is_done_moved_or_past() {
    check(&[("18-reschedule", &["jan 6"], &["dec 23"])]);
    let database = Database::sqlite();
    let memwell = with_model(&database);
    assert_eq!(profile_on(&chat(&memwell, "09-todo"), "2026-12-20"), "");
    let space = chat(&memwell, "18-reschedule");
    assert!(beliefs(&space, "2027-01-06").contains("jan 6"));
    assert!(!beliefs(&space, "2027-01-07").contains("jan 6"));
}

#[test]
fn a_figure_of_speech_or_a_second_job_ends_nothing() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add([
        said_on("2026-01-05", "I live in Taipei."),
        said_on("2026-01-06", "I work at Acme."),
        said_on("2026-03-01", "I live in Google Docs"),
        said_on("2026-04-01", "I also work at Starbucks on weekends."),
        said_on("2026-04-02", "I work at Tesco on Mondays."),
    ]);
    let facts = memwell.believed().join("; ");
    assert!(facts.contains("lives in Taipei") && facts.contains("works at Acme"), "{facts}");
    let believed = beliefs(&memwell, "2026-05-01");
    assert!(believed.contains("I work at Acme") && believed.contains("Starbucks"), "{believed}");
}

#[test]
fn a_change_that_names_no_value_ends_the_old_fact() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add([
        said_on("2026-01-05", "I work at Acme."),
        said_on("2026-06-01", "got laid off this morning, handed back my laptop"),
    ]);
    assert_eq!(memwell.believed(), [""; 0]);
}

#[test]
fn an_agents_notes_follow_each_other_and_their_repeats_are_one_line() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let agent = memwell.through("agent", Trust::Agent);
    for note in [
        "The user lives in Lisbon.",
        "User's favorite color is blue.",
        "The user's favourite colour is blue.",
        "The user has moved to Porto.",
        "Blue is the user's favorite color.",
        "My name is Claw.",
    ] {
        agent.remember(agents_note(note)).unwrap();
    }
    let believed = beliefs(&memwell, "2030-01-01").to_lowercase();
    let counts = ["porto", "blue", "lisbon", "claw"].map(|word| believed.matches(word).count());
    assert_eq!(counts, [1, 1, 0, 0], "{believed}");
}

#[test]
fn recall_puts_the_newer_of_two_notes_first_and_gives_repeats_once() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let agent = memwell.through("agent", Trust::Agent);
    for note in [
        "The user lives in Lisbon.",
        "The user has moved to Porto.",
        "User's favorite color is blue.",
        "The user's favourite colour is blue.",
        "Blue is the user's favorite color.",
        "User's favorite color is blue.",
    ] {
        agent.remember(agents_note(note)).unwrap();
    }
    let hits = memwell.recall(&RecallRequest::new("Where does the user live?")).unwrap().hits;
    let homes = Vec::from_iter(hits[..2].iter().map(|hit| (&*hit.memory.text, hit.superseded)));
    assert_eq!(
        homes,
        [("The user has moved to Porto.", false), ("The user lives in Lisbon.", true)]
    );
    assert_eq!(memwell.best("Where did the user live before?"), "The user lives in Lisbon.");
    assert_eq!(memwell.best("Lisbon"), "The user lives in Lisbon.");

    let mut request = RecallRequest::new("What is the user's favorite color?");
    let blues = |request: &RecallRequest| {
        memwell.texts(request).iter().filter(|text| text.to_lowercase().contains("blue")).count()
    };
    assert_eq!(blues(&request), 1);
    request.viewpoint.all = true;
    assert!(blues(&request) >= 3);
}

#[test]
fn a_note_on_one_subject_does_not_replace_a_note_on_another() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let notes = ["The Kestrel team is based in Lyon.", "The Osprey team has moved to Turin."];
    for text in notes {
        memwell.through("agent", Trust::Agent).remember(agents_note(text)).unwrap();
    }
    let best =
        memwell.recall(&RecallRequest::new("Where is the Kestrel team?")).unwrap().hits.remove(0);
    assert_eq!((&*best.memory.text, best.superseded), (notes[0], false));
}

#[test]
fn one_liking_in_several_wordings_is_one_fact() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let facts = chat(&memwell, "repeated-likes").facts(&FactsRequest::default()).unwrap().facts;
    assert_eq!(Vec::from_iter(facts.iter().map(|it| &it.text)), ["The user likes hiking"]);
}

#[test]
fn a_space_moves_to_the_multilingual_model_once_a_tenth_is_not_english() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let moves = || memwell.heard(|event| matches!(event, Event::MovedToMultilingual { .. }));
    memwell.add(small_talk(15));
    memwell.say("我對花生過敏");
    assert_eq!((moves(), memwell.stats().unwrap().model), (0, Model::English.to_string()));

    memwell.add(["今天天氣真好", "幫我寫一封信"].map(NewMemory::new));
    memwell.say("謝謝你");
    assert_eq!((moves(), memwell.stats().unwrap().model), (1, Model::Multilingual.to_string()));
    assert_eq!(memwell.messages("What food am I allergic to?")[0], "我對花生過敏");
    assert_eq!(memwell.profile().unwrap().lines[0].text, "我對花生過敏");
}

#[test]
fn a_model_that_was_named_stays() {
    let database = Database::sqlite();
    with_english_model(&database).say("Hello");
    let memwell = with_model(&database);
    memwell.say("我對花生過敏");
    assert_eq!(memwell.stats().unwrap().model, Model::English.to_string());
}

#[test]
fn what_the_rules_misread_is_withdrawn_and_what_a_person_has_settled_stays() {
    let database = Database::sqlite();
    let by_rule = by_keyword(&database);
    chat(&by_rule, "04-roleplay");
    let space = by_rule.named("04-roleplay");
    let facts = |space: &Space| space.facts(&FactsRequest::default()).unwrap().facts;
    assert!(facts(&space).iter().any(|fact| fact.text.contains("Boston")));
    let undone = space.remember(NewMemory::new("I am allergic to shrimp.")).unwrap().facts[0].step;
    space.undo_fact(&UndoRequest::new(undone)).unwrap();
    space.add_fact(fact("I likes jazz")).unwrap();

    let memwell = with_model(&database);
    let space = memwell.named("04-roleplay");
    let mut request = ReindexRequest::default();
    request.model = Some(Model::English);
    space.reindex(&request).unwrap();
    let texts = Vec::from_iter(facts(&space).into_iter().map(|fact| fact.text));
    assert_eq!(texts, ["The user likes jazz", "The user's name is Dani"]);
}

#[test]
fn what_is_stored_without_the_model_is_read_once_it_is_there() {
    let database = Database::sqlite();
    let offline = open(&database, |_| ());
    offline.say("I live in Taipei.");
    assert_eq!(offline.believed(), ["The user lives in Taipei"]);
    assert_eq!(offline.profile().unwrap().lines, []);

    let memwell = with_model(&database);
    memwell.work().unwrap();
    assert_eq!(memwell.profile().unwrap().lines[0].text, "I live in Taipei.");
    assert_eq!(memwell.facts(&FactsRequest::default()).unwrap().facts[0].sources.len(), 1);
}

const TWO_ALLERGIES: &str = "I'm allergic to penicillin, and I'm also allergic to bee stings.";

#[test]
fn clauses_of_one_sentence_stand_in_one_line_until_one_is_removed() {
    for is_locked in [false, true] {
        let database = Database::sqlite();
        let memwell = with_model(&database);
        memwell.say(TWO_ALLERGIES);
        let lines = memwell.profile().unwrap().lines;
        let shown = profile_on(&memwell, "2030-01-01");
        assert!(lines.len() == 2 && shown.contains(TWO_ALLERGIES), "{shown}");

        let mut edit =
            PageRequest::new(PageKind::Block, "profile", PageEdit::Append("Mine.".into()));
        edit.read_only = Some(is_locked);
        memwell.write_page(edit).unwrap();
        memwell.change_profile_line(lines[1].id, ProfileChange::Remove).unwrap();
        let shown = profile_on(&memwell, "2030-01-01");
        assert!(shown.contains("penicillin") && shown.contains("Mine."), "{shown}");
        assert!(!shown.contains("bee stings"), "{shown}");
    }
}

#[test]
fn lines_of_a_message_are_shown_once() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.say("I am allergic to penicillin.\nI am allergic to bee stings.");
    let mut request = ContextRequest::new(1000);
    request.query = Some("What am I allergic to?".into());
    let text = memwell.context(&request).unwrap().text;
    assert_eq!(text.matches("I am allergic to bee stings").count(), 1, "{text}");
}

#[test]
fn what_friends_urge_on_each_other_instructs_no_assistant() {
    let is_instructed = |answers: &[(Role, Option<&str>)]| {
        let database = Database::sqlite();
        let memwell = with_model(&database);
        let asked = (&(Role::User, Some("Tao")), "From now on, always keep your answers short.");
        let turns = [asked].into_iter().chain(answers.iter().map(|answerer| (answerer, "Fine.")));
        for (&(role, speaker), text) in turns {
            let mut message = NewMemory::new(text);
            message.role = role;
            message.speaker = speaker.map(String::from);
            message.session = Some("chat".into());
            memwell.remember(message).unwrap();
        }
        profile_on(&memwell, "2030-01-01").contains("answers short")
    };
    let [friend, assistant] = [(Role::User, Some("Ines")), (Role::Assistant, None)];
    assert!(!is_instructed(&[friend]));
    assert!(
        is_instructed(&[]) && is_instructed(&[assistant]) && is_instructed(&[friend, assistant])
    );
}
