//! Errors, with their next step, their particulars and their source.

use std::fmt;
use std::sync::Arc;

use super::{ErrorDetail, Missing, named_enum};
use crate::{Detector, Finding, GuardAction};

/// The result of every operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    detail: Option<Box<ErrorDetail>>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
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

    /// The next step, for a person. It names no command or flag, since those are a front end's.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The particulars, where there are any.
    pub fn detail(&self) -> Option<&ErrorDetail> {
        self.detail.as_deref()
    }

    /// What the guard has found, if this is its refusal.
    pub(crate) fn refused_findings(&self) -> &[Finding] {
        if let Some(ErrorDetail::Blocked { findings }) = self.detail() { findings } else { &[] }
    }

    /// A policy's failure. The message is kept with the job, so it must quote no memory.
    pub fn policy(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Policy, message)
    }

    /// An error that has come from elsewhere, such as from a server.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), hint: None, detail: None, source: None }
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
            false => "reword it, or ask the owner",
        };
        Self::refused(format!("the guard refuses it: {}", causes.join("; ")))
            .with_hint(hint)
            .with_detail(ErrorDetail::Blocked { findings: grave().cloned().collect() })
    }

    pub(crate) fn storage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Storage, message)
    }

    /// The database holds something that Memwell can't have written.
    pub(crate) fn damaged(what: impl fmt::Display) -> Self {
        Self::storage(format!("the store is damaged: {what}"))
            .with_hint("check the store to see how far it goes")
            .with_detail(ErrorDetail::Damaged)
    }

    pub(crate) fn no_memory(id: crate::MemoryId) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no memory {id} here"))
            .with_hint("it may have been forgotten, or be in another space; list the memories")
            .with_detail(Missing::Memory)
    }

    pub(crate) fn no_fact(id: crate::MemoryId) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no fact {id} here"))
            .with_hint("the list of all facts shows their ids")
            .with_detail(Missing::Fact)
    }

    pub(crate) fn no_entity(name: &str) -> Self {
        Self::new(ErrorKind::NotFound, format!("no fact speaks of {}", quoted(name)))
            .with_hint("list the entities to see which there are")
            .with_detail(Missing::Entity)
    }

    pub(crate) fn out_of_reach(space: &crate::SpaceName) -> Self {
        Self::refused(format!("this key is not for the space {}", quoted(space.as_str())))
            .with_hint("use a key that is")
    }

    #[cfg(not(all(feature = "llm", feature = "local-model", feature = "postgres")))]
    pub(crate) fn without_feature(kind: ErrorKind, feature: &str) -> Self {
        Self::new(kind, format!("Memwell was built without the Cargo feature `{feature}`"))
            .with_hint("turn it on for the crate memwell")
    }

    pub(crate) fn space_gone() -> Self {
        Self::new(ErrorKind::NotFound, "the space no longer exists")
    }

    /// The same error, with this next step.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The same error, with these particulars.
    pub fn with_detail(self, detail: impl Into<ErrorDetail>) -> Self {
        Self { detail: Some(Box::new(detail.into())), ..self }
    }

    /// The same error, which another library's has caused.
    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// `setting` is the field of `Limits`, and `remedy` the way to get below it.
    pub(crate) fn over_limit(
        cause: impl fmt::Display,
        remedy: &str,
        setting: &str,
        limit: usize,
    ) -> Self {
        Self::invalid(cause)
            .with_hint(format!("{remedy}, or raise limits.{setting}"))
            .with_detail(ErrorDetail::OverLimit { setting: setting.into(), limit })
    }

    /// The same error, with `context` before its message.
    pub fn with_context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}

/// Input as an error message quotes it: escaped, and cut short.
pub(crate) fn quoted(input: &str) -> String {
    match input.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &input[..end]),
        None => format!("{input:?}"),
    }
}
