//! Memwell's operations as one typed table, [`ops`]. The server's routes, the OpenAPI file, the
//! HTTP client and the command line's back end all come from it.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

mod backend;
mod client;
mod openapi;
pub mod ops;
mod problem;
mod route;
mod shapes;

pub use crate::backend::{Space, Store};
pub use crate::client::{Client, WRITER_HEADER};
pub use crate::openapi::openapi;
pub use crate::problem::Problem;
pub use crate::route::{Call, JSON_IN_A_QUERY, Manner, Operation, Route};
pub use crate::shapes::{ImportReport, LineProblem, expect_short};
