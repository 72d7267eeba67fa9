//! What is derived follows its sources.
