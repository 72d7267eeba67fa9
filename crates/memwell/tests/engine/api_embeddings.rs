use std::time::Duration;

use memwell::{Endpoint, ErrorKind, Event, Model, NewMemory, RecallRequest, ReindexRequest};
use memwell_testkit::{Database, Reply, Request, Server, on_both_databases};
use serde_json::json;

use crate::support::*;

const PUPPY: &str = "My puppy chews the sofa.";
const TAXES: &str = "The taxes are due.";
const TOPICS: [&[&str]; 4] = [&["puppy", "hound", "狗"], &["taxes"], &["volcano"], &["the"]];

/// An axis for each topic, one for any other text, and `shared` on an axis that all texts have.
fn vectors(request: &Request, shared: f32) -> Vec<Vec<f32>> {
    let vector = |text: &String| {
        let topic = TOPICS.iter().position(|words| words.iter().any(|word| text.contains(word)));
        let mut vector = vec![0.0, 0.0, 0.0, 0.0, 0.0, 30.0 * shared];
        vector[topic.unwrap_or(4)] = 30.0;
        vector
    };
    request.inputs().iter().map(vector).collect()
}

fn server() -> Server {
    let server = Server::start();
    server.answer_with(|request| Reply::embeddings(vectors(request, 0.3)));
    server
}

fn model() -> Model {
    "api:topics".parse().unwrap()
}

fn with_api(database: &Database, server: &Server, model: Option<Model>) -> Fixture {
    let mut endpoint = Endpoint::new(&server.url()).unwrap();
    endpoint.key = Some("sk-test".into());
    open(database, |options| (options.model, options.embeddings) = (model, Some(endpoint)))
}

fn reindex(memwell: &Fixture, model: Model) -> memwell::Result<u64> {
    let mut request = ReindexRequest::default();
    request.model = Some(model);
    Ok(memwell.reindex(&request)?.embedded)
}

fn keyword_only(event: &Event) -> bool {
    matches!(event, Event::KeywordOnly(_))
}

on_both_databases! {
    fn a_space_is_recalled_by_an_apis_vectors(database) {
        let server = server();
        let memwell = with_api(database, &server, Some(model()));
        let long = format!("{}A volcano erupted.", "Nothing much happened. ".repeat(60));
        memwell.add([PUPPY, TAXES, &long].map(NewMemory::new).into_iter().chain(small_talk(70)));
        let requests = server.requests();
        let sizes: Vec<_> = requests.iter().map(|request| request.inputs().len()).collect();
        assert_eq!(sizes, [12, 32, 32, 11]);
        assert_eq!((&*requests[0].path, &requests[0].json()["model"]), ("/v1/embeddings", &json!("topics")));
        assert_eq!(requests[0].headers["authorization"], "Bearer sk-test");

        let reopened = with_api(database, &server, None);
        assert_eq!([reopened.best("hound"), reopened.best("狗")], [PUPPY; 2]);
        assert_eq!(reopened.stats().unwrap().model, "api:topics");
    }

    fn reindex_changes_to_an_api_only_once_it_works(database) {
        let server = server();
        by_keyword(database).say(PUPPY);
        let memwell = with_api(database, &server, None);
        assert_eq!(reindex(&memwell, model()).unwrap(), 1);
        server.push(Reply::error(404, "no such model"));
        let error = reindex(&memwell, "api:typo".parse().unwrap()).unwrap_err();
        assert_eq!((error.kind(), memwell.best("hound")), (ErrorKind::Model, PUPPY.into()));
        server.push(Reply::embeddings(vec![vec![0.0; 6]; 12]));
        let error = reindex(&memwell, "api:broken".parse().unwrap()).unwrap_err();
        assert!(error.to_string().contains("the same vector"), "{error}");
    }
}

#[test]
fn a_score_allows_for_what_all_of_a_models_vectors_share() {
    for shared in [0.3, 2.0] {
        let database = Database::sqlite();
        let server = Server::start();
        server.answer_with(move |request| Reply::embeddings(vectors(request, shared)));
        let memwell = with_api(&database, &server, Some(model()));
        memwell.add([PUPPY, TAXES].map(NewMemory::new).into_iter().chain(small_talk(50)));
        let score = |query| memwell.recall(&RecallRequest::new(query)).unwrap().hits[0].score;
        assert!(score("Who has a hound?") > 0.9);
        assert!(score("Which volcano is active?") < RecallRequest::RELEVANT);
    }
}

#[test]
fn vectors_go_by_their_index() {
    let database = Database::sqlite();
    let server = Server::start();
    server.answer_with(|request| {
        let entries = vectors(request, 0.3).into_iter().enumerate().rev();
        let data: Vec<_> = entries.map(|(n, v)| json!({"index": n, "embedding": v})).collect();
        Reply::new(200, json!({"data": data}))
    });
    let memwell = with_api(&database, &server, Some(model()));
    memwell.add([PUPPY, TAXES].map(NewMemory::new));
    assert_eq!(memwell.best("hound"), PUPPY);
}

#[test]
fn a_faulty_reply_leaves_the_job() {
    let database = Database::sqlite();
    let server = server();
    let memwell = with_api(&database, &server, Some(model()));
    memwell.say(TAXES);
    server.push(Reply::error(401, "sk-test"));
    memwell.say(PUPPY);
    assert_eq!(memwell.heard(|event| matches!(event, Event::WorkPostponed(_))), 1);
    let one = |entry: &str| Reply::new(200, format!(r#"{{"data":[{entry}]}}"#));
    for (reply, expected) in [
        (one(""), "0 vectors for 1 texts"),
        (one(r#"{"index":1,"embedding":[1,0,0,0,0,0]}"#), "numbered wrongly"),
        (one(r#"{"index":0,"embedding":[null,0,0,0,0,0]}"#), "other than vectors"),
        (one(r#"{"index":0,"embedding":[1e99,0,0,0,0,0]}"#), "sent"),
        (one(r#"{"index":0,"embedding":[]}"#), "empty"),
        (one(r#"{"index":0,"embedding":[1,0]}"#), "now gives 2 dimensions, and the space has 6"),
    ] {
        server.push(reply);
        let error = memwell.work().unwrap_err();
        assert!(error.to_string().contains(expected) && error.hint().is_some(), "{error}");
    }
    server.push(Reply::error(429, "Slow down").header("Retry-After", "0"));
    assert_eq!((memwell.work().unwrap().embedded, memwell.best("hound")), (1, PUPPY.into()));
}

#[test]
fn a_query_doesnt_wait_for_a_failing_server() {
    let database = Database::sqlite();
    let server = server();
    let memwell = with_api(&database, &server, Some(model()));
    memwell.say(PUPPY);
    server.requests();
    server.push(Reply::error(503, "Busy").header("Retry-After", "0"));
    assert_eq!((memwell.best("sofa"), memwell.heard(keyword_only)), (PUPPY.into(), 1));
    assert_eq!((server.requests().len(), memwell.best("hound")), (1, PUPPY.into()));

    let without_endpoint = open(&database, |_| ());
    assert_eq!(
        (without_endpoint.best("sofa"), without_endpoint.heard(keyword_only)),
        (PUPPY.into(), 1)
    );

    let stalled = Server::start();
    stalled.answer_with(|_| Reply::hang_up().after(Duration::from_secs(600)));
    let mut endpoint = Endpoint::new(&stalled.url()).unwrap();
    endpoint.timeout = Duration::from_millis(300);
    let impatient = open(&database, |options| options.embeddings = Some(endpoint));
    assert_eq!([impatient.best("sofa"), impatient.best("sofa")], [PUPPY; 2]);
    assert!(impatient.heard(keyword_only) == 2 && stalled.requests().len() <= 1);
}
