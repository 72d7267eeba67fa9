//! Whether a context holds what its question needs, with default settings and the real models.

use memwell::*;
use memwell_testkit::Database;

use crate::reading::chat;
use crate::support::*;

/// A Monday.
const NOW: &str = "2026-12-28T20:00:00+08:00";

fn ask(space: &Space, query: &str, budget: usize, layers: &[Layer]) -> Context {
    let mut request = ContextRequest::new(budget);
    request.query = Some(query.into());
    request.now = Some(NOW.parse().unwrap());
    request.layers = layers.into();
    space.context(&request).unwrap()
}

fn recalled(space: &Space, query: &str) -> String {
    ask(space, query, 1000, &[Layer::Recall]).text
}

/// One session on a day, in which the user and the assistant take turns.
fn conversation(day: &str, texts: &[&str]) -> Vec<NewMemory> {
    let turn = |(text, role): (&&str, Role)| {
        let mut turn = said_on(day, text);
        turn.role = role;
        turn.session = Some(day.into());
        turn
    };
    texts.iter().zip([Role::User, Role::Assistant].into_iter().cycle()).map(turn).collect()
}

fn small_talk() -> Vec<NewMemory> {
    let subjects =
        ["tides", "sourdough", "chess openings", "comets", "origami", "glaciers", "jazz", "ferns"];
    let session = |(day, subject): (u32, &str)| {
        let question = format!("Tell me something about {subject}.");
        let answer = format!("People have studied {subject} for centuries.");
        conversation(&format!("2026-11-{day:02}"), &[&question, &answer, "Thanks!", "Any time."])
    };
    (1..).zip(subjects).flat_map(session).collect()
}

#[test]
fn an_everyday_question_gets_its_evidence() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    for (name, query, evidence) in [
        ("13-month-zh", "九月發生了哪些事", &["拿到offer", "跟阿凱分了"][..]),
        ("14-boyfriend-zh", "我現在有男朋友嗎", &["跟阿凱分了"]),
        ("15-boss", "who is my boss", &["Wen"]),
        ("16-steak", "find me a good steak place", &["no more meat"]),
        ("17-where-zh", "我現在住哪", &["我住板橋"]),
    ] {
        let space = chat(&memwell, name);
        for text in [recalled(&space, query), ask(&space, query, 1000, &[]).text] {
            assert!(evidence.iter().all(|it| text.matches(it).count() == 1), "{query}: {text}");
        }
        assert_eq!(recalled(&space, "How do volcanoes form?"), "", "{name}");
    }
}

#[test]
fn a_named_day_wins_over_stray_words() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    for (name, query, evidence) in [
        ("11-date-zh", "12/22聊了什麼", "年終"),
        ("12-date-en", "what did we talk about last tuesday", "bonus"),
    ] {
        let space = chat(&memwell, name);
        let mut request = RecallRequest::new(query);
        request.now = Some(NOW.parse().unwrap());
        assert!(space.recall(&request).unwrap().hits[0].memory.text.contains(evidence), "{query}");
        assert!(recalled(&space, query).contains(evidence), "{query}");
    }
}

#[test]
fn a_decision_comes_with_its_conclusion_and_a_detail_with_little_else() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let conclusion = "Agreed: five minutes, and never for signed-in visitors.";
    memwell.add(small_talk());
    memwell.add(conversation(
        "2026-11-20",
        &[
            "How long should the catalogue pages stay in the cache?",
            "An hour would take the most load off the database.",
            "Prices change more often than that.",
            "Then a shorter time is safer.",
            "Let's say five minutes.",
            conclusion,
        ],
    ));
    memwell.add(conversation("2026-11-21", &["My locker number at the pool is 418.", "Noted."]));
    let decision = recalled(&memwell, "What did we decide about caching the catalogue, and why?");
    assert!(decision.contains(conclusion) && decision.contains("Prices change"), "{decision}");
    let detail = ask(&memwell, "What is my locker number?", 4000, &[Layer::Recall]);
    assert!(detail.text.contains("418") && detail.items.len() <= 4, "{}", detail.text);
}

#[test]
fn a_set_is_gathered_and_says_when_it_does_not_fit() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add(small_talk());
    for day in 1..=20 {
        let text = format!("I spent ${} on a taxi.", 10 + day);
        memwell.add(conversation(&format!("2026-12-{day:02}"), &[&text, "Got it."]));
    }
    let query = "How much have I spent on taxis in total?";
    let [whole, cut] = [2000, 250].map(|budget| ask(&memwell, query, budget, &[Layer::Recall]));
    assert_eq!(whole.text.matches("on a taxi").count(), 20, "{}", whole.text);
    assert!(!whole.text.contains("no room"));
    let report = &cut.layers[&Layer::Recall];
    assert!(cut.text.contains(&format!("no room for {} more", report.left_out)), "{}", cut.text);
    assert_eq!(report.shown + report.left_out, whole.items.len() + whole.left_out.len());
}

#[test]
fn a_score_does_not_depend_on_k() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    for month in 1..=4 {
        let moved = |mut turn: NewMemory| {
            turn.text += &" Really.".repeat(month);
            turn
        };
        memwell.add(small_talk().into_iter().map(moved));
    }
    let best = |k| {
        let mut request = RecallRequest::new("Did we discuss icebergs?");
        request.k = k;
        memwell.recall(&request).unwrap().hits[0].score
    };
    assert_eq!(best(1), best(120));
}

#[test]
fn a_relative_date_is_explained_and_today_stands_after_the_prefix() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    set_block(&memwell, "persona", "Be brief.");
    memwell.add([said_on("2026-03-11", "The boiler was serviced last week.")]);
    let context = ask(&memwell, "When was the boiler serviced?", 1000, &[]);
    let rest = &context.text[context.resident_bytes..];
    assert!(rest.contains("Today is Monday, 2026-12-28."), "{rest}");
    assert!(rest.contains("(last week = 2026-03-02 to 2026-03-08): The boiler"), "{rest}");
}

#[test]
fn a_summary_does_not_repeat_the_messages_beside_it() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let said = "We decided to tile the porch with slate from Penrhyn.";
    let mut turns = vec![said];
    turns.extend(["That is one option among several.", "Go on, then."].repeat(6));
    memwell.add(conversation("2026-03-11", &turns));
    memwell.dream(&DreamRequest::default()).unwrap();
    let is_its_summary = |it: &Memory| it.kind == Kind::Summary && it.text.contains("Penrhyn");
    assert!(everything(&memwell).iter().any(is_its_summary));
    let text = recalled(&memwell, "Which slate did we choose for the porch?");
    assert_eq!(text.matches("Penrhyn").count(), 1, "{text}");
}

#[test]
fn the_same_words_are_no_repeat_where_they_mean_something_else() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let trip = [
        "Let's plan the Tokyo trip.",
        "Shall I book the hotel in Tokyo?",
        "yes",
        "Shall I add insurance for the trip?",
        "yes",
    ];
    memwell.add(conversation("2026-01-05", &trip));
    for (day, word) in [("01", "tulip"), ("02", "walrus"), ("03", "tulip"), ("04", "tulip")] {
        memwell
            .add([said_on(&format!("2026-{day}-10"), &format!("The gate's code word is {word}."))]);
    }
    let decided = recalled(&memwell, "What did we decide about the Tokyo trip?");
    assert_eq!(decided.matches(": yes").count(), 2, "{decided}");
    let word = recalled(&memwell, "What's the gate's code word?");
    assert!(word.rfind("tulip") > word.rfind("walrus"), "{word}");
}
