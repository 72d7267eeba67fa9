//! The child process in which a user's template is rendered.

use std::process::ExitCode;

const ARGUMENT: &str = "--render-template";

pub(crate) fn is_requested() -> bool {
    std::env::args_os().skip(1).eq([ARGUMENT])
}

pub(crate) fn run() -> ExitCode {
    ExitCode::FAILURE
}
