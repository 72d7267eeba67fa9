//! The binary, as people and scripts use it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod crashing;
mod endpoints;
mod reference;
mod scripting;
mod setup;
mod support;
mod transcripts;
