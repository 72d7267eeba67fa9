//! The `llm` policy through the whole pipeline, against a scripted server.

use memwell::policy::Api;
use memwell::{ForgetRequest, Grounds, NewMemory, Operation, Role};
use memwell_testkit::{Database, Reply, Server, on_both_databases};
use serde_json::{Value, json};

use crate::support::*;

fn found(quote: &str, relation: &str, object: &str) -> Value {
    json!({"facts": [{"n": 1, "quote": quote, "subject": "I", "relation": relation, "object": object}]})
}

fn check_update(database: &Database, api: Api, reply: fn(Value) -> Reply) {
    let server = Server::start();
    let memwell = with_llm(database, &server, |settings| {
        settings.api = api;
        settings.input_price = 1.0;
        settings.output_price = 5.0;
    });
    server.push(reply(found("My editor is Vim", "editor", "Vim")));
    memwell.say("My editor is Vim.");
    server.push(reply(found("my editor is Helix", "editor", "Helix")));
    server.push(reply(
        json!({"decisions": [{"claim": 1, "fact": 1, "action": "UPDATE", "reason": "a new editor"}]}),
    ));
    let said = memwell.remember(NewMemory::new("These days my editor is Helix.")).unwrap();

    assert_eq!((said.facts[0].op, memwell.believed().len()), (Operation::Update, 1));
    let why = memwell.why(said.facts[0].replaced.unwrap()).unwrap();
    assert!(why.steps.iter().any(|step| step.explanation.ends_with("a new editor")), "{why:#?}");
    let write = memwell.why(said.id.unwrap()).unwrap().usage;
    let total = memwell.stats().unwrap().llm;
    assert_eq!((write.calls, write.input_tokens, write.output_tokens), (2, 200, 40));
    assert_eq!((total.calls, total.cost, server.requests().len()), (3, 0.0006, 3));
}

#[test]
fn an_update_with_the_same_relation_and_object_replaces_the_sentence() {
    let database = Database::sqlite();
    let server = Server::start();
    let memwell = with_llm(&database, &server, |_| ());
    for dose in ["50 mg", "75 mg"] {
        let mut reply = found(&format!("I take {dose} of losartan"), "takes", "losartan");
        reply["facts"][0]["text"] = json!(format!("The user takes {dose} of losartan"));
        server.push(Reply::openai(reply));
        if dose == "75 mg" {
            let update = json!({"decisions": [{"claim": 1, "fact": 1, "action": "UPDATE"}]});
            server.push(Reply::openai(update));
        }
        memwell.say(&format!("I take {dose} of losartan."));
    }
    assert_eq!(memwell.believed(), ["The user takes 75 mg of losartan"]);
}

on_both_databases! {
    fn an_update_is_decided_and_paid_for_over_openais_protocol(database) {
        check_update(database, Api::OpenAi, Reply::openai);
    }

    fn and_over_anthropics(database) {
        check_update(database, Api::Anthropic, Reply::anthropic);
    }

    fn a_small_models_reply_gets_one_repair_and_then_is_a_visible_failed_job(database) {
        let server = Server::start();
        let memwell = with_llm(database, &server, |_| ());
        server.push(Reply::openai("Sure, happy to help!")).push(Reply::openai("As I said, tea."));
        memwell.say("I like tea.");
        let stats = memwell.stats().unwrap();
        assert_eq!((stats.jobs.failed, stats.llm.calls, memwell.best("tea")), (1, 2, "I like tea.".into()));
        assert!(!stats.jobs.last_error.unwrap().contains("tea"));

        let bare = &found("I like tea", "likes", "tea")["facts"];
        server.push(Reply::openai(format!("<think>Hm, [1].</think>\n```json\n{bare}\n```")));
        assert_eq!((memwell.work().unwrap().facts, memwell.jobs().unwrap().pending), (1, 0));
    }

    fn a_batch_costs_at_most_two_calls_and_the_days_budget_stops_the_rest(database) {
        let server = Server::start();
        server.answer_with(|_| Reply::new(200, json!({
            "choices": [{"message": {"content": "{\"facts\": []}"}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 20_000, "completion_tokens": 0},
        })));
        let memwell = with_llm(database, &server, |settings| settings.daily_tokens = 40_000);
        memwell.add(small_talk(100));
        let stats = memwell.stats().unwrap();
        assert_eq!((server.requests().len(), stats.llm_today.input_tokens, stats.jobs.pending), (2, 40_000, 3));
        assert!(stats.jobs.last_error.unwrap().contains("budget"));
    }
}

#[test]
fn an_invented_fact_is_dropped_on_record_and_leaves_no_words_behind() {
    let database = Database::sqlite();
    let server = Server::start();
    let memwell = with_llm(&database, &server, |_| ());
    for quote in ["I own a Ferrari", "Nice weather"] {
        server.push(Reply::openai(found(quote, "owns", "Ferrari")));
        let id = memwell.say("Nice weather today.");
        assert_eq!(memwell.why(id).unwrap().steps[0].reason, Grounds::NoEvidence);
    }
    assert!(!is_on_disk(&database, "Ferrari"));
}

#[test]
fn a_dream_uses_the_model_and_goes_on_where_it_fails() {
    let database = Database::sqlite();
    let server = Server::start();
    let plain = by_keyword(&database);
    plain.add(small_talk(40));
    let memwell = with_llm(&database, &server, |_| ());
    server
        .push(Reply::openai(json!({"summary": "Orders and the weather were fine."})))
        .push(Reply::error(400, "no"));
    server.answer_with(|_| Reply::error(400, "no"));
    let dream = memwell.dream(&Default::default()).unwrap();
    assert_eq!(
        (dream.items.len(), dream.failures.len(), dream.usage.calls),
        (1, 1, 1),
        "{dream:#?}"
    );
    assert_eq!(memwell.why(dream.items[0].id.unwrap()).unwrap().sources.len(), 20);
    assert_eq!(plain.dream(&Default::default()).unwrap().items.len(), 1);
}

#[test]
fn words_from_another_turn_are_cited_and_the_assistants_make_no_fact() {
    let database = Database::sqlite();
    let server = Server::start();
    let memwell = with_llm(&database, &server, |_| ());
    let turn = |role, text: &str| {
        memwell.remember(message(text, |m| (m.role, m.session) = (role, Some("s".into())))).unwrap()
    };
    turn(Role::Assistant, "Are you living in Moscow?");
    server.push(Reply::openai(found("ok thanks", "lives_in", "Moscow")));
    assert_eq!(turn(Role::User, "ok thanks").facts, []);

    server.push(Reply::openai(json!({"facts": []})));
    let named = turn(Role::User, "Do you know Zanzibarville?").id.unwrap();
    server.push(Reply::openai(found("I live there", "lives_in", "Zanzibarville")));
    let said = turn(Role::User, "I live there.").id.unwrap();
    assert_eq!(memwell.facts_at(all())[0].sources, [said, named]);
    memwell.forget(&ForgetRequest::ids([named])).unwrap();
    assert!(!is_on_disk(&database, "Zanzibar"));
}

#[test]
fn an_update_that_arrives_late_ends_where_the_newer_fact_begins() {
    let database = Database::sqlite();
    let server = Server::start();
    let memwell = with_llm(&database, &server, |_| ());
    server.push(Reply::openai(found("My editor is Helix", "editor", "Helix")));
    memwell.add([said_on("2026-06-01", "My editor is Helix.")]);
    server.push(Reply::openai(found("My editor is Vim", "editor", "Vim")));
    server.push(Reply::openai(json!({"decisions": [{"claim": 1, "fact": 1, "action": "UPDATE"}]})));
    memwell.add([said_on("2025-01-01", "My editor is Vim.")]);
    assert_eq!(memwell.timeline(), ["Vim 2025-01-01..2026-06-01", "Helix 2026-06-01.."]);
}
