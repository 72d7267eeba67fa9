//! The engine through its public API, on both databases.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod api_embeddings;
mod checking;
mod erasing;
mod filtering;
mod models;
mod opening;
mod random_operations;
mod recalling;
mod storing;
mod support;
mod updating;
