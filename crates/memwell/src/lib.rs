//! Long-term memory for AI agents, on SQLite or PostgreSQL, with no LLM.
//!
//! ```
//! use memwell::{Memwell, Model, NewMemory, Options, RecallRequest};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("memwell.db").display().to_string();
//! let mut options = Options::new("models");
//! options.model = Some(Model::None); // Keywords only: nothing to download.
//! let space = Memwell::open(&path, options)?.space("mei".parse()?);
//!
//! space.remember(NewMemory::new("I moved to Tokyo last week."))?;
//! let recalled = space.recall(&RecallRequest::new("Where did I move?"))?;
//! assert_eq!(recalled.hits[0].memory.text, "I moved to Tokyo last week.");
//! assert_eq!(space.facts(&Default::default())?.facts[0].text, "The user lives in Tokyo");
//! # Ok(())
//! # }
//! ```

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
mod llm;
pub mod policy;

mod panics;
mod types;

#[doc(hidden)]
pub mod tuning;

/// The LLM client, with which `memwell-eval` answers and judges. It is no part of the public API.
#[doc(hidden)]
pub mod chat {
    pub use crate::llm::{Answer, Chat, Ending, Question, Schema};
}

use memwell_text as text;

pub use crate::engine::{Dreaming, Memwell, Options, Space};
pub use crate::guard::GuardPolicy;
pub use crate::llm::Endpoint;
pub use crate::types::*;
pub use crate::upkeep::{PartialFile, Worker};
