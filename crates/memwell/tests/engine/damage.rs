//! Stores that are damaged.
