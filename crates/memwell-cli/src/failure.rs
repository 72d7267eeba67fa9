//! How a command ends when it doesn't succeed.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use console::style;
use memwell::ErrorKind;

use crate::render::harmless;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// The reader of the output has left, which is no fault.
    PipeClosed = 0,
    Failed = 1,
    Usage = 2,
    Conflict = 3,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) status: Status,
    pub(crate) message: String,
    pub(crate) hint: Option<String>,
}

impl Failure {
    pub(crate) fn new(message: impl Display, hint: impl Display) -> Self {
        Self { status: Status::Failed, message: message.to_string(), hint: Some(hint.to_string()) }
    }

    pub(crate) fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub(crate) fn report(self) -> ExitCode {
        if self.status != Status::PipeClosed {
            self.print(style("error").red());
        }
        ExitCode::from(self.status as u8)
    }

    /// Prints to standard error, escaped. Messages quote names and paths, which may hold anything.
    pub(crate) fn print(&self, label: console::StyledObject<&str>) {
        let mut text = format!("{}: {}\n", label.bold().for_stderr(), harmless(&self.message));
        if let Some(hint) = &self.hint {
            text += &format!("  {}: {}\n", style("hint").cyan().for_stderr(), harmless(hint));
        }
        // There is nowhere left to report a failure here.
        _ = std::io::stderr().write_all(text.as_bytes());
    }
}

impl From<memwell::Error> for Failure {
    fn from(error: memwell::Error) -> Self {
        let is_conflict = error.kind() == ErrorKind::Conflict;
        let status = if is_conflict { Status::Conflict } else { Status::Failed };
        Self { status, message: error.to_string(), hint: crate::hints::hint_of(&error) }
    }
}

impl From<memwell_formats::Error> for Failure {
    fn from(error: memwell_formats::Error) -> Self {
        Self { status: Status::Failed, message: error.cause, hint: error.hint }
    }
}
