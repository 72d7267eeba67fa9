//! Memwell's servers. They translate between a protocol and the engine, and decide nothing.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

mod api;
pub mod client;
pub mod http;
pub mod mcp;
mod mem0;
