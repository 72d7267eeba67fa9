//! One question to a chat model, in either protocol.

use std::str::FromStr;
use std::sync::Mutex;

use serde_json::Value;

use super::dialect::{Dialect, Structure};
use super::failure::Failure;
use super::http::{BEARER, Http, Service};
use super::question::{Answer, Question, estimated_tokens};
use super::{Endpoint, anthropic, openai};
use crate::panics::Unpoisoned;
use crate::{Error, ErrorKind, Result, Usage};

const SERVICE: Service =
    Service { noun: "LLM", table: "llm", error_kind: ErrorKind::Policy, reply_bytes: 2 << 20 };

/// The protocol that an LLM's endpoint speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's chat completions, which Ollama, llama.cpp and vLLM serve too.
    OpenAi,
    /// Anthropic's Messages.
    Anthropic,
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "openai" => Ok(Self::OpenAi),
            "anthropic" => Ok(Self::Anthropic),
            // Not quoted, since "API" invites pasting a key.
            _ => Err(Error::invalid("the LLM's API is neither openai nor anthropic")
                .with_hint("Ollama, llama.cpp and vLLM speak openai")),
        }
    }
}

/// A client of one chat model.
pub struct Chat {
    http: Http,
    api: Api,
    model: String,
    dialect: Mutex<Dialect>,
}

impl Chat {
    /// Checks the endpoint's settings, and sends nothing yet.
    pub fn new(endpoint: &Endpoint, api: Api, model: &str) -> Result<Self> {
        let http = match api {
            Api::OpenAi => Http::new(SERVICE, endpoint, "chat/completions", BEARER)?,
            Api::Anthropic => Http::new(SERVICE, endpoint, "v1/messages", anthropic::KEY)?
                .with_header("anthropic-version", anthropic::VERSION),
        };
        Ok(Self { http, api, model: model.into(), dialect: Mutex::new(Dialect::FULL) })
    }

    /// Adds the call and its tokens to `usage` once the model has answered, whatever it said.
    pub fn ask(&self, question: Question, usage: &mut Usage) -> Result<Answer> {
        let mut count = |input: Option<u64>, output: Option<u64>, text: &str| {
            // Some servers report 0 for what they don't count.
            let reported = |tokens: Option<u64>| tokens.filter(|&tokens| tokens > 0);
            *usage += Usage {
                calls: 1,
                input_tokens: reported(input).unwrap_or_else(|| question.estimated_tokens()),
                output_tokens: reported(output).unwrap_or_else(|| estimated_tokens(text)),
                cost: 0.0,
            };
        };
        let body = self.negotiate(question).map_err(|failure| {
            if failure.was_answered() {
                count(None, Some(question.reply_tokens.into()), "");
            }
            self.http.explain(&failure)
        })?;
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let (answer, (input, output)) = match self.api {
            Api::OpenAi => (openai::answer(&reply), openai::tokens(&reply)),
            Api::Anthropic => (anthropic::answer(&reply), anthropic::tokens(&reply)),
        };
        count(input, output, answer.as_ref().map_or("", |answer| &answer.text));
        answer.ok_or_else(|| {
            self.http.error("sent something other than a chat's reply", "check llm.url and llm.api")
        })
    }

    /// Gives up the parameters that the server rejects, and remembers what then worked.
    fn negotiate(&self, question: Question) -> Result<Vec<u8>, Failure> {
        let mut dialect = *self.dialect.lock().unpoisoned();
        loop {
            let result = self.send(question, dialect);
            if let Err(Failure::Rejected(rejection)) = &result
                && let Some(next) = dialect.after(rejection)
            {
                dialect = next;
                continue;
            }
            return result.inspect(|_| *self.dialect.lock().unpoisoned() = dialect);
        }
    }

    fn send(&self, question: Question, dialect: Dialect) -> Result<Vec<u8>, Failure> {
        let mut instructions = question.instructions.to_owned();
        if dialect.structure != Structure::Schema {
            let schema = serde_json::to_string(question.schema);
            let schema = schema.map_err(|error| Failure::Unsent(error.to_string()))?;
            instructions +=
                &format!("\n\nReply with one JSON value that fits this schema:\n{schema}");
        }
        let question = Question { instructions: &instructions, ..question };
        match self.api {
            Api::OpenAi => self.http.post(&openai::request(&self.model, question, dialect)),
            Api::Anthropic => self.http.post(&anthropic::request(&self.model, question, dialect)),
        }
    }
}
