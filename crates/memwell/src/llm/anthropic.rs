//! The bodies of Anthropic's Messages.

use serde::Serialize;
use serde_json::{Value, json};

use super::dialect::{Dialect, Structure};
use super::http::KeyHeader;
use super::{Answer, Ending, Question, Schema};

pub(super) const VERSION: &str = "2023-06-01";
pub(super) const KEY: KeyHeader = KeyHeader { name: "x-api-key", prefix: "" };
const TOOL: &str = "reply";

#[derive(Serialize)]
pub(super) struct Request<'a> {
    #[serde(flatten)]
    parameters: Value,
    #[serde(flatten)]
    form: Option<Form<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Form<'a> {
    OutputConfig { format: Format<'a> },
    Tools([Tool<'a>; 1]),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Format<'a> {
    schema: &'a Schema,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Schema,
}

pub(super) fn request<'a>(model: &str, question: Question<'a>, dialect: Dialect) -> Request<'a> {
    let Question { instructions, data, schema, reply_tokens } = question;
    let mut parameters = json!({
        "model": model,
        "max_tokens": reply_tokens,
        "system": instructions,
        "messages": [{"role": "user", "content": data}],
    });
    if dialect.takes_temperature {
        parameters["temperature"] = 0.into();
    }
    let form = match dialect.structure {
        Structure::Schema => Some(Form::OutputConfig { format: Format { schema } }),
        Structure::Json => {
            parameters["tool_choice"] = json!({"type": "tool", "name": TOOL});
            let description = "Takes your whole reply.";
            Some(Form::Tools([Tool { name: TOOL, description, input_schema: schema }]))
        }
        Structure::None => None,
    };
    Request { parameters, form }
}

pub(super) fn answer(reply: &Value) -> Option<Answer> {
    let blocks = reply["content"].as_array()?;
    let text = match blocks.iter().find(|block| block["type"] == "tool_use") {
        Some(call) => call["input"].to_string(),
        None => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
    };
    let ending = match reply["stop_reason"].as_str() {
        Some("refusal") => Ending::Refused,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::Truncated,
        _ => Ending::Finished,
    };
    Some(Answer { text, ending })
}

/// In, and out. Cached input is reported apart from the rest.
pub(super) fn tokens(reply: &Value) -> (Option<u64>, Option<u64>) {
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let counts = inputs.iter().filter_map(|name| reply["usage"][name].as_u64());
    (counts.reduce(u64::saturating_add), reply["usage"]["output_tokens"].as_u64())
}
