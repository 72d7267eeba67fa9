use std::fmt;

use crate::model::named_enum;
use crate::{Detector, Finding, GuardAction};

/// The result of every operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    /// For the log, where the guard has refused a write.
    pub(crate) blocked_by: Vec<Detector>,
}

named_enum! {
    /// The distinctions that a program can act on.
    ErrorKind as "kind of error" {
        /// The request is malformed or past a limit.
        Invalid = "invalid",
        /// The caller isn't trusted enough, or the guard forbids it.
        Refused = "refused",
        /// There is no such memory or space.
        NotFound = "not_found",
        /// The request disagrees with what is stored: a reused `ref`, or a stale version.
        Conflict = "conflict",
        /// A relayed text would bring back words that were forgotten.
        Forgotten = "forgotten",
        /// The database can't be opened, read or written.
        Storage = "storage",
        /// The model can't be fetched, loaded or run.
        Model = "model",
        /// The policy, or the LLM behind it, failed.
        Policy = "policy",
    }
}

impl Error {
    /// The sort of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The next step, for a person.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// A policy's failure. The message is kept with the job, so it must quote no memory.
    pub fn policy(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Policy, message)
    }

    /// An error that has come from elsewhere, such as from a server.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), hint: None, blocked_by: Vec::new() }
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn refused(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub(crate) fn blocked(findings: &[Finding]) -> Self {
        let grave = || findings.iter().filter(|finding| finding.action >= GuardAction::Quarantine);
        let causes: Vec<_> = grave().map(Finding::to_string).collect();
        let hint = match grave().any(|finding| finding.detector == Detector::ProtectedKey) {
            true => "use another key, or ask the owner",
            false => "reword it, or ask the owner; `memwell guard test` explains a verdict",
        };
        let error =
            Self::refused(format!("the guard refuses it: {}", causes.join("; "))).with_hint(hint);
        Self { blocked_by: grave().map(|finding| finding.detector).collect(), ..error }
    }

    pub(crate) fn storage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Storage, message)
    }

    /// The database holds something that Memwell can't have written.
    pub(crate) fn damaged(what: impl fmt::Display) -> Self {
        Self::storage(format!("the store is damaged: {what}"))
            .with_hint("run `memwell check` to see how far it goes")
    }

    pub(crate) fn no_memory(id: crate::MemoryId) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no memory {id} here"))
            .with_hint("it may have been forgotten, or be in another space; see `memwell list`")
    }

    pub(crate) fn no_fact(id: crate::MemoryId) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no fact {id} here"))
            .with_hint("`memwell fact list --all` shows the facts with their ids")
    }

    pub(crate) fn no_entity(name: &str) -> Self {
        Self::new(ErrorKind::NotFound, format!("no fact speaks of {}", quoted(name)))
            .with_hint("`memwell entity list` shows the entities")
    }

    pub(crate) fn out_of_reach(space: &crate::SpaceName) -> Self {
        Self::refused(format!("this key is not for the space {}", quoted(space.as_str())))
            .with_hint("use a key that is")
    }

    pub(crate) fn space_gone() -> Self {
        Self::new(ErrorKind::NotFound, "the space no longer exists")
    }

    /// The same error, with this next step.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn with_context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<memwell_encoder::Error> for Error {
    fn from(error: memwell_encoder::Error) -> Self {
        Self::new(ErrorKind::Model, error)
    }
}

/// Input as an error message quotes it: escaped, and cut short.
pub(crate) fn quoted(input: &str) -> String {
    match input.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &input[..end]),
        None => format!("{input:?}"),
    }
}
