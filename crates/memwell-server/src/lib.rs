//! Memwell's servers. They translate between a protocol and the engine, and decide nothing.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

mod arguments;
pub mod http;
pub mod mcp;
mod mem0;

type Result<T, E = memwell_api::Problem> = std::result::Result<T, E>;
