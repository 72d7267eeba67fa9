//! An LLM that answers and judges.

use memwell::chat::{Answer, Chat, Ending, Question, Schema};
use memwell::policy::{Llm, LlmSettings};
use memwell::{Error, Result, Usage};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

/// The one field of a reply.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// `answer`: a text.
    Answer,
    /// `correct`: true or false.
    Correct,
    /// `met`: `fully`, `partly` or `no`.
    Met,
    /// `events`: a list of numbers.
    Events,
}

impl Field {
    fn form(self) -> &'static [(&'static str, Schema); 1] {
        match self {
            Self::Answer => &[("answer", Schema::Text)],
            Self::Correct => &[("correct", Schema::Boolean)],
            Self::Met => &[("met", Schema::OneOf(&["fully", "partly", "no"]))],
            Self::Events => &[("events", Schema::List(&Schema::Integer))],
        }
    }
}

/// An LLM that is asked outside any space, and so outside any daily budget.
pub(super) struct LlmClient {
    chat: Chat,
    settings: LlmSettings,
}

impl LlmClient {
    /// Checks the settings as the policy does. It sends nothing yet.
    pub(super) fn new(settings: LlmSettings) -> Result<Self> {
        let mut without_prompts = settings.clone();
        without_prompts.prompts = None;
        Llm::new(without_prompts)?;
        Ok(Self { chat: Chat::new(&settings.endpoint, settings.api, &settings.model)?, settings })
    }

    /// `data` goes as JSON in a message of its own, so that no text in it can pose as an
    /// instruction. A reply that is refused, cut off or without the field is an error.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        instructions: &str,
        data: &Value,
        field: Field,
        usage: &mut Usage,
    ) -> Result<T> {
        let LlmSettings { reply_tokens, input_price, output_price, .. } = self.settings;
        let form @ [(name, _)] = field.form();
        let data = &data.to_string();
        let question = Question { instructions, data, schema: &Schema::Object(form), reply_tokens };
        let mut used = Usage::default();
        let answer = self.chat.ask(question, &mut used);
        used.cost = (used.input_tokens as f64 * input_price
            + used.output_tokens as f64 * output_price)
            / 1e6;
        *usage += used;
        let Answer { text, ending } = answer?;
        let (message, hint) = match ending {
            Ending::Refused => ("the LLM refused to answer", "try another model"),
            Ending::Truncated => {
                ("the LLM's reply was cut off", "raise llm.reply_tokens or the model's context")
            }
            Ending::Finished => match read(&text, name) {
                Some(value) => return Ok(value),
                None => (
                    "the LLM's reply was not the JSON that was asked for",
                    "use a larger model, or a server with structured output",
                ),
            },
        };
        Err(Error::policy(message).with_hint(hint))
    }
}

/// From the last object that has the field, since reasoning and drafts come first.
fn read<T: DeserializeOwned>(reply: &str, name: &str) -> Option<T> {
    /// Each start may read the rest of the reply.
    const MOST_STARTS: usize = 64;
    let field_at = |start: usize| {
        let mut object: Value = Deserializer::from_str(&reply[start..]).into_iter().next()?.ok()?;
        object.get_mut(name).map(Value::take)
    };
    // An answer may hold any number of braces, as code does.
    let whole = reply.trim_start().starts_with('{') && serde_json::from_str::<Value>(reply).is_ok();
    let reasoning = if whole { 0 } else { reply.find("</think>").unwrap_or(0) };
    let starts = reply[reasoning..].match_indices('{').take(if whole { 1 } else { MOST_STARTS });
    serde_json::from_value(starts.filter_map(|(at, _)| field_at(reasoning + at)).last()?).ok()
}
