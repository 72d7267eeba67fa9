//! The engine through its public API, on both databases.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod api_embeddings;
mod checking;
mod compacting;
mod contexts;
mod documents;
mod dreaming;
mod erasing;
mod extracting;
mod facts;
mod files;
mod filtering;
mod forgetting;
mod graph;
mod guard_policies;
mod guarding;
mod hiding;
mod learning;
mod llm_policy;
mod models;
mod ontologies;
mod opening;
mod pages;
mod poisoning;
mod random_operations;
mod recalling;
mod rolling_back;
mod scanning;
mod sessions;
mod sharing;
mod storing;
mod superseding;
mod support;
mod timelines;
mod updating;
