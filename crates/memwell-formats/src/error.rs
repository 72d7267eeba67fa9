//! Why a file can't be read.

use std::{fmt, io};

/// Why a file, or a record in it, can't be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    /// What is wrong.
    pub cause: String,
    /// The next step.
    pub hint: Option<String>,
    /// Set where an option of the reader's would help, which a front end can name in its own way.
    pub detail: Option<ErrorDetail>,
}

/// A cause that an option of the reader's can remove.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorDetail {
    /// The bytes aren't text in the encoding that they were read as.
    WrongEncoding,
    /// No heading of a table is known to stand for the text.
    NoTextColumn,
    /// A column was asked for by a field or a heading that doesn't exist.
    UnknownColumn,
    /// A date doesn't show which number is the day.
    AmbiguousDate {
        /// The orders that it could be in, such as "dmy or mdy".
        orders: &'static str,
    },
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display, hint: impl Into<String>) -> Self {
        Self { cause: cause.to_string(), hint: Some(hint.into()), detail: None }
    }

    /// An error of this crate's that has passed through a stream comes out as it went in.
    pub(crate) fn unreadable(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(error, "nothing from here on was read"))
    }

    pub(crate) fn with_detail(self, detail: ErrorDetail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }
}

impl From<memwell::Error> for Error {
    fn from(error: memwell::Error) -> Self {
        Self { cause: error.to_string(), hint: error.hint().map(String::from), detail: None }
    }
}

impl From<Error> for memwell::Error {
    fn from(error: Error) -> Self {
        let converted = Self::new(memwell::ErrorKind::Invalid, &error);
        match &error.hint {
            Some(hint) => converted.with_hint(hint),
            None => converted,
        }
    }
}
