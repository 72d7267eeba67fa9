use std::time::Duration;

use memwell_testkit::{Reply, Server};
use serde_json::{Value, json};

use super::*;
use crate::{Error, ErrorKind, Result, Usage};

const KEY: &str = "sk-secret";
const QUESTION: Question = Question {
    instructions: "Do it.",
    data: r#"{"text":"secret 秘密"}"#,
    schema: &Schema::Object(&[("z", Schema::Text), ("a", Schema::List(&Schema::Integer))]),
    reply_tokens: 50,
};
const BOTH: [Api; 2] = [Api::OpenAi, Api::Anthropic];

struct Client {
    server: Server,
    api: Api,
    chat: Chat,
    usage: Usage,
}

impl Client {
    fn new(api: Api) -> Self {
        Self::with_timeout(api, Duration::MAX)
    }

    fn with_timeout(api: Api, timeout: Duration) -> Self {
        let server = Server::start();
        let mut endpoint = Endpoint::new(&server.url()).unwrap();
        endpoint.key = Some(KEY.into());
        endpoint.timeout = timeout;
        let chat = Chat::new(&endpoint, api, "small").unwrap();
        Self { server, api, chat, usage: Usage::default() }
    }

    fn fine(&self) -> Reply {
        if self.api == Api::OpenAi { Reply::openai("fine") } else { Reply::anthropic("fine") }
    }

    fn ask(&mut self, replies: impl IntoIterator<Item = Reply>) -> Result<Answer> {
        replies.into_iter().for_each(|reply| _ = self.server.push(reply));
        self.chat.ask(QUESTION, &mut self.usage)
    }

    fn error(&mut self, replies: impl IntoIterator<Item = Reply>, expected: &str) -> Error {
        let error = self.ask(replies).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(!format!("{error:?}").contains("secret"), "{error:?}");
        assert_eq!((error.kind(), error.hint().is_some()), (ErrorKind::Policy, true));
        error
    }

    fn bodies(&self) -> Vec<Value> {
        self.server.requests().iter().map(|request| request.json()).collect()
    }

    fn used(&self) -> [u64; 3] {
        [self.usage.calls, self.usage.input_tokens, self.usage.output_tokens]
    }
}

fn schema() -> Value {
    let properties =
        json!({"z": {"type": "string"}, "a": {"type": "array", "items": {"type": "integer"}}});
    json!({"type": "object", "properties": properties, "required": ["z", "a"], "additionalProperties": false})
}

fn busy(status: u16, retry_after: &str) -> Reply {
    Reply::error(status, "secret").header("Retry-After", retry_after)
}

#[test]
fn a_request_to_openai() {
    let mut client = Client::new(Api::OpenAi);
    assert_eq!(client.ask([client.fine()]).unwrap().text, "fine");
    let request = client.server.requests().remove(0);
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let expected = json!({
        "model": "small",
        "max_tokens": 50,
        "temperature": 0,
        "messages": [
            {"role": "system", "content": "Do it."},
            {"role": "user", "content": QUESTION.data},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": true, "schema": schema()},
        },
    });
    assert_eq!(request.json(), expected);
    assert!(request.body.find(r#""z":"#) < request.body.find(r#""a":"#));
    assert_eq!(client.used(), [1, 100, 20]);
}

#[test]
fn a_request_to_anthropic() {
    let mut client = Client::new(Api::Anthropic);
    assert_eq!(client.ask([client.fine()]).unwrap().text, "fine");
    let request = client.server.requests().remove(0);
    assert_eq!(request.path, "/v1/messages");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let expected = json!({
        "model": "small",
        "max_tokens": 50,
        "temperature": 0,
        "system": "Do it.",
        "messages": [{"role": "user", "content": QUESTION.data}],
        "output_config": {"format": {"type": "json_schema", "schema": schema()}},
    });
    assert_eq!(request.json(), expected);
    assert_eq!(client.used(), [1, 100, 20]);
}

#[test]
fn rejected_parameters_are_given_up_and_stay_so() {
    let mut client = Client::new(Api::OpenAi);
    let rejections = [
        Reply::error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        Reply::error(400, "'temperature' does not support 0 with this model."),
        Reply::new(422, "Invalid request"),
        Reply::error(405, "json_object response format is not supported"),
    ];
    client.ask(rejections.into_iter().chain([client.fine()])).unwrap();
    client.ask([client.fine()]).unwrap();
    let bodies = client.bodies();
    assert_eq!(bodies[3]["response_format"], json!({"type": "json_object"}));
    let names: Vec<_> = bodies[4].as_object().unwrap().keys().collect();
    assert_eq!(names, ["max_completion_tokens", "messages", "model"]);
    assert!(bodies[4]["messages"][0]["content"].as_str().unwrap().contains("additionalProperties"));
    assert_eq!((bodies.len(), &bodies[5], client.usage.calls), (6, &bodies[4], 2));
}

#[test]
fn anthropic_falls_back_to_a_forced_tool() {
    let mut client = Client::new(Api::Anthropic);
    let rejection = Reply::error(400, "output_config: Extra inputs are not permitted");
    let answer = client.ask([rejection, Reply::anthropic_tool(json!({"z": "x"}))]).unwrap();
    assert_eq!(answer, Answer { text: r#"{"z":"x"}"#.into(), ending: Ending::Finished });
    let body = client.bodies().remove(1);
    assert_eq!(body["tool_choice"], json!({"type": "tool", "name": body["tools"][0]["name"]}));
    assert_eq!((&body["tools"][0]["input_schema"], body.get("output_config")), (&schema(), None));
}

#[test]
fn a_fallback_that_didnt_help_is_forgotten() {
    let mut client = Client::new(Api::OpenAi);
    client.error(vec![Reply::error(400, "secret"); 3], "rejects the request (HTTP 400)");
    client.ask([client.fine()]).unwrap();
    let bodies = client.bodies();
    assert_eq!(bodies[0], bodies[3]);
}

#[test]
fn a_busy_server_is_tried_again_a_few_times() {
    for api in BOTH {
        let mut client = Client::new(api);
        let past = "Sun, 06 Nov 1994 08:49:37 GMT";
        client.ask([Reply::hang_up(), busy(429, "0"), busy(529, past), client.fine()]).unwrap();
        assert_eq!((client.bodies().len(), client.usage.calls), (4, 1));
        client.error(vec![busy(503, "0"); 4], "overloaded (HTTP 503)");
        assert_eq!((client.bodies().len(), client.usage.calls), (4, 1));
    }
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let now = "2026-03-01T09:30:00Z".parse().unwrap();
    let seconds = |value| http::wait_for(value, now).map(|wait| wait.as_secs());
    let values = ["7", "Sun, 01 Mar 2026 09:30:12 GMT", "Sun, 01 Mar 2026 09:00:00 GMT", "1e99"];
    assert_eq!(values.map(seconds), [7, 12, 0, u64::MAX].map(Some));
    assert_eq!(["soon", "-1", "NaN", ""].map(seconds), [None; 4]);
}

#[test]
fn what_waiting_wont_mend_fails_at_once_and_quotes_nothing() {
    let elsewhere = Server::start();
    for api in BOTH {
        let mut client = Client::new(api);
        for (reply, expected) in [
            (busy(429, "3600"), "asks for a wait of 3600 s"),
            (busy(503, "Thu, 01 Jan 2099 00:00:00 GMT"), "asks for a wait"),
            (Reply::error(429, "secret: insufficient_quota"), "no credit"),
            (Reply::error(401, "Incorrect API key: sk-secret"), "wants a valid key"),
            (Reply::error(404, "secret"), "no such route or model"),
            (Reply::error(400, "secret exceeds the available context size"), "too long"),
            (Reply::new(307, "").header("Location", &elsewhere.url()), "redirects"),
            (Reply::new(302, "").header("Location", &elsewhere.url()), "redirects"),
        ] {
            client.error([reply], expected);
            assert_eq!((client.bodies().len(), client.usage.calls), (1, 0), "{expected}");
        }
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_slow_server_times_out_and_isnt_asked_again() {
    let mut client = Client::with_timeout(Api::OpenAi, Duration::from_millis(300));
    client.ask([client.fine().after(Duration::from_secs(600)), client.fine()]).unwrap_err();
    assert!(client.bodies().len() <= 1);
}

#[test]
fn an_answer_that_is_of_no_use_still_counts() {
    for api in BOTH {
        let mut client = Client::new(api);
        client.error([Reply::new(200, "<html>secret</html>")], "something other than");
        client.error([Reply::new(200, "x".repeat(3 << 20))], "more than 2 MiB");
        assert_eq!(client.used(), [2, 18, 50]);
    }
}

#[test]
fn truncation_and_refusal_are_told_apart() {
    let refusal = json!({"choices": [{"message": {"content": null, "refusal": "No."}}]});
    for (api, reply, ending) in [
        (Api::OpenAi, Reply::openai_ending("{", "length"), Ending::Truncated),
        (Api::OpenAi, Reply::openai_ending("", "content_filter"), Ending::Refused),
        (Api::OpenAi, Reply::new(200, refusal), Ending::Refused),
        (Api::Anthropic, Reply::anthropic_ending("{", "max_tokens"), Ending::Truncated),
        (Api::Anthropic, Reply::anthropic_ending("", "refusal"), Ending::Refused),
    ] {
        assert_eq!(Client::new(api).ask([reply]).unwrap().ending, ending);
    }
}

#[test]
fn tokens_that_arent_reported_are_estimated() {
    let mut client = Client::new(Api::OpenAi);
    let reply = json!({"choices": [{"message": {"content": [{"text": "Twelve bytes"}]}}]});
    client.ask([Reply::new(200, reply)]).unwrap();
    assert_eq!(client.used(), [1, 9, 3]);
}

#[test]
fn a_key_that_cant_be_sent_is_not_quoted() {
    let mut endpoint = Endpoint::new("https://llm.test").unwrap();
    endpoint.key = Some("sk-\nsecret".into());
    let error = Chat::new(&endpoint, Api::OpenAi, "small").err().unwrap();
    assert!(!format!("{error:?}").contains("secret"));
}
