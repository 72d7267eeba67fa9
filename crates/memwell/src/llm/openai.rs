//! The bodies of OpenAI's chat completions.

use serde::Serialize;
use serde_json::{Value, json};

use super::dialect::{Dialect, Structure};
use super::{Answer, Ending, Question, Schema};

#[derive(Serialize)]
pub(super) struct Request<'a> {
    #[serde(flatten)]
    parameters: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<Format<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum Format<'a> {
    JsonSchema { name: &'a str, strict: bool, schema: &'a Schema },
    JsonObject,
}

pub(super) fn request<'a>(model: &str, question: Question<'a>, dialect: Dialect) -> Request<'a> {
    let Question { instructions, data, schema, reply_tokens } = question;
    let limit =
        if dialect.wants_max_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
    let messages =
        json!([{"role": "system", "content": instructions}, {"role": "user", "content": data}]);
    let mut parameters = json!({"model": model, "messages": messages, limit: reply_tokens});
    if dialect.takes_temperature {
        parameters["temperature"] = 0.into();
    }
    let response_format = match dialect.structure {
        Structure::Schema => Some(Format::JsonSchema { name: "reply", strict: true, schema }),
        Structure::Json => Some(Format::JsonObject),
        Structure::None => None,
    };
    Request { parameters, response_format }
}

pub(super) fn answer(reply: &Value) -> Option<Answer> {
    let choice = &reply["choices"][0];
    let message = choice.get("message")?;
    let text = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().into(),
    };
    let ending = match choice["finish_reason"].as_str() {
        _ if message["refusal"].as_str().is_some_and(|why| !why.is_empty()) => Ending::Refused,
        Some("content_filter") => Ending::Refused,
        Some("length") => Ending::Truncated,
        _ => Ending::Finished,
    };
    Some(Answer { text, ending })
}

/// In, and out.
pub(super) fn tokens(reply: &Value) -> (Option<u64>, Option<u64>) {
    (reply["usage"]["prompt_tokens"].as_u64(), reply["usage"]["completion_tokens"].as_u64())
}
