#![doc = include_str!("guide.md")]
// Shared code has parts that only an optional feature calls.
#![cfg_attr(
    not(all(feature = "llm", feature = "local-model", feature = "postgres")),
    allow(dead_code, unused_imports)
)]

// The layers, from the top. Each uses only those below it.
mod upkeep;

mod browse;
mod context;
mod recall;

mod checkpoints;
mod items;
mod pages;
mod sessions;

mod ingest;

mod ledger;

mod unit_of_work;

mod engine;

mod store;

mod guard;
mod index;
#[cfg(feature = "llm")]
mod llm;
pub mod policy;

mod panics;
mod types;

/// What `memwell-lab` fits weights with, and `memwell-eval` varies. It is no part of the public API.
#[doc(hidden)]
pub mod tuning {
    pub use crate::guard::wording::{BIAS, Wording, packed, scale};
    pub use crate::guard::wordings;
    pub use crate::recall::tuning::*;
}

/// The LLM client, with which `memwell-eval` answers and judges. It is no part of the public API.
#[cfg(feature = "llm")]
#[doc(hidden)]
pub mod chat {
    pub use crate::llm::{Answer, Chat, Ending, Question, Schema};
}

use memwell_text as text;

pub use crate::engine::{Dreaming, Memwell, Options, Space};
pub use crate::guard::GuardPolicy;
#[cfg(feature = "llm")]
pub use crate::llm::Endpoint;
pub use crate::types::*;
pub use crate::upkeep::{PartialFile, Worker};
