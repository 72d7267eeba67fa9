//! Standard output, which carries results and nothing else.

use std::io::{ErrorKind, Write};

use serde::Serialize;

use crate::failure::{Failure, Result, Status};

pub(crate) struct Output {
    json: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.json
    }

    /// Prints a result as JSON, or as `text` makes it for people.
    pub(crate) fn show<T: Serialize>(&self, result: &T, text: impl FnOnce(&T) -> String) -> Result {
        if self.json { print_json(result) } else { print(&text(result)) }
    }
}

pub(crate) fn print_json(result: &impl Serialize) -> Result {
    print(
        &serde_json::to_string(result)
            .map_err(|error| Failure::new(error, "try without --json"))?,
    )
}

/// Ends the text with a line break, unless it is empty.
pub(crate) fn print(text: &str) -> Result {
    let mut out = std::io::stdout().lock();
    let end = if text.is_empty() { "" } else { "\n" };
    write!(out, "{text}{end}").and_then(|()| out.flush()).map_err(|error| {
        let failure =
            Failure::new(format!("can't write the result: {error}"), "the command itself ran");
        let has_left = error.kind() == ErrorKind::BrokenPipe;
        failure.with_status(if has_left { Status::PipeClosed } else { Status::Failed })
    })
}
