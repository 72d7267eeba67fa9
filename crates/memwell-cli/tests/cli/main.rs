//! The binary, as people and scripts use it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod blocks;
mod crashing;
mod endpoints;
mod evaluating;
mod forgetting;
mod hooks;
mod hostile_input;
mod importing;
mod mcp;
mod reference;
mod remote;
mod repositories;
mod salvaging;
mod scripting;
mod setup;
mod support;
mod syncing;
mod terminal;
mod transcripts;
