use std::path::PathBuf;

use crate::policy::{Api, BatchSize};
use crate::{Endpoint, Error, ErrorDetail, Result};

/// What [`Llm`](super::Llm) asks, and how much it may spend.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LlmSettings {
    /// Where the memories are sent.
    pub endpoint: Endpoint,
    /// What the endpoint speaks; by default OpenAI's protocol.
    pub api: Api,
    /// The model's name there.
    pub model: String,
    /// The tokens, in and out, that one space may use in a day; by default 1,000,000.
    pub daily_tokens: u64,
    /// The longest reply, with any reasoning; by default 4,096. After a reply that was cut off,
    /// the second attempt gets twice as many.
    pub reply_tokens: u32,
    /// How much is read in one call; by default 20 memories and 12 KiB.
    pub batch_size: BatchSize,
    /// The price of a million tokens sent, in any currency; by default 0.
    pub input_price: f64,
    /// The price of a million tokens received.
    pub output_price: f64,
    /// A folder whose files replace the [prompts](super::Llm::PROMPTS) of their names.
    pub prompts: Option<PathBuf>,
}

impl LlmSettings {
    /// The defaults, for a model at an endpoint.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        Self {
            endpoint,
            api: Api::OpenAi,
            model: model.into(),
            daily_tokens: 1_000_000,
            reply_tokens: 4096,
            batch_size: BatchSize::new(20, 12 << 10),
            input_price: 0.0,
            output_price: 0.0,
            prompts: None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_price = |price: f64| price.is_finite() && price >= 0.0;
        let rules = [
            (!self.model.trim().is_empty(), "model", "the name of a model"),
            (self.reply_tokens > 0, "reply_tokens", "at least 1"),
            (self.batch_size.memories > 0, "batch_memories", "at least 1"),
            (self.batch_size.bytes >= 256, "batch_bytes", "at least 256"),
            (is_price(self.input_price), "input_price", "a number from 0 up"),
            (is_price(self.output_price), "output_price", "a number from 0 up"),
        ];
        match rules.iter().find(|(holds, ..)| !holds) {
            Some((_, key, rule)) => Err(Error::invalid(format!("llm.{key} must be {rule}"))
                .with_hint("correct it")
                .with_detail(ErrorDetail::InvalidSetting)),
            None => Ok(()),
        }
    }
}
