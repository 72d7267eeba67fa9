//! Readers and writers of other formats. They parse and render, and never store.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

pub mod archives;
pub mod claude_code;
pub mod decoding;
pub mod diagrams;
pub mod documents;
mod error;
mod fields;
pub mod folders;
mod json_lines;
mod json_parsing;
mod json_sanitizing;
mod json_values;
mod lines;
pub mod listings;
pub mod memory_files;
mod message_lines;
pub mod ontology;
mod query_lines;
pub mod records;
mod times;

pub use crate::error::{Error, ErrorDetail};
pub use crate::fields::{Fields, time_of};
pub use crate::json_lines::JsonLines;
pub use crate::json_sanitizing::sanitize_json;
pub use crate::message_lines::{message_of, tool_calls_of};
pub use crate::query_lines::{context_query_of, query_of};
pub use crate::times::DateOrder;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: 1000,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
