//! What a chat model is asked and what it answers, in either protocol.

use super::Schema;

/// One request to a chat model.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The system prompt.
    pub instructions: &'a str,
    /// What the instructions are applied to.
    pub data: &'a str,
    /// The form that the reply must have.
    pub schema: &'a Schema,
    /// The most tokens that the reply may take.
    pub reply_tokens: u32,
}

impl Question<'_> {
    pub(crate) fn estimated_tokens(&self) -> u64 {
        estimated_tokens(self.instructions) + estimated_tokens(self.data)
    }
}

/// A chat model's reply.
#[derive(Debug, PartialEq)]
pub struct Answer {
    /// What the model wrote, which may not fit the schema.
    pub text: String,
    /// Why it stopped.
    pub ending: Ending,
}

/// Why a chat model stopped writing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The reply is whole.
    Finished,
    /// It ran out of tokens.
    Truncated,
    /// It declined to answer.
    Refused,
}

/// Four ASCII characters make a token, and any other makes one by itself.
pub(super) fn estimated_tokens(text: &str) -> u64 {
    text.chars().map(|character| if character.is_ascii() { 1 } else { 4 }).sum::<u64>().div_ceil(4)
}
