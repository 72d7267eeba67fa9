//! Clients of models that run behind HTTP. They know nothing of memories, and their errors quote
//! no key, no request and no reply.

mod anthropic;
mod chat;
mod dialect;
mod embeddings;
mod endpoint;
mod failure;
mod http;
mod openai;
mod question;
mod schema;
#[cfg(test)]
mod tests;

pub use self::chat::{Api, Chat};
pub(crate) use self::embeddings::Embeddings;
pub use self::endpoint::Endpoint;
pub use self::question::{Answer, Ending, Question};
pub use self::schema::Schema;
