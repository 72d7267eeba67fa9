//! The binary, as people and scripts use it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod blocks;
mod crashing;
mod endpoints;
mod hooks;
mod mcp;
mod reference;
mod scripting;
mod setup;
mod support;
mod transcripts;
