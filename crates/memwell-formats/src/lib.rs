//! Readers and writers of other formats. They parse and render, and never store.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

pub mod archives;
pub mod claude_code;
pub mod decoding;
pub mod diagrams;
pub mod documents;
mod fields;
pub mod folders;
mod json_lines;
mod json_values;
pub mod listings;
pub mod memory_files;
mod message_lines;
pub mod ontology;
mod query_lines;
pub mod records;
mod surrogates;
mod tables;
mod times;

use std::fmt;

pub use crate::fields::{Fields, time_of};
pub use crate::json_lines::{JsonLines, depth};
pub use crate::message_lines::{message_of, tool_calls_of};
pub use crate::query_lines::{context_query_of, query_of};
pub use crate::surrogates::replace_lone_surrogates;
pub use crate::times::DateOrder;

/// Why a file, or a record in it, can't be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub cause: String,
    /// The next step.
    pub hint: Option<String>,
}

impl Error {
    fn new(cause: impl fmt::Display, hint: impl Into<String>) -> Self {
        Self { cause: cause.to_string(), hint: Some(hint.into()) }
    }

    fn within(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

impl From<memwell::Error> for Error {
    fn from(error: memwell::Error) -> Self {
        Self { cause: error.to_string(), hint: error.hint().map(String::from) }
    }
}

impl From<Error> for memwell::Error {
    fn from(error: Error) -> Self {
        let converted = Self::new(memwell::ErrorKind::Invalid, &error);
        match &error.hint {
            Some(hint) => converted.with_hint(hint),
            None => converted,
        }
    }
}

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
