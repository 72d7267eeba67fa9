//! How a request fails, and how that is told.

use std::io::ErrorKind;
use std::time::Duration;

use serde_json::Value;
use ureq::Timeout;

pub(super) enum Failure {
    /// No connection was made, for this reason.
    Unsent(String),
    /// The connection closed before any reply.
    Dropped,
    TimedOut(Duration),
    /// A reply began, and didn't end.
    CutOff,
    TooLarge(u64),
    Rejected(Rejection),
}

pub(super) struct Rejection {
    pub(super) status: u16,
    /// In lower case. It is searched and never shown: servers quote the request and the key.
    complaint: String,
    retry_after: Option<Duration>,
}

impl Rejection {
    pub(super) fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.complaint.contains(phrase))
    }

    pub(super) fn is_about_length(&self) -> bool {
        self.status == 413
            || self.mentions(&["context length", "context_length", "context size"])
            || self.mentions(&["context window", "too long", "too large", "maximum allowed"])
    }

    pub(super) fn is_about_credit(&self) -> bool {
        self.status == 402 || self.mentions(&["insufficient_quota", "credit balance"])
    }

    fn describe(&self, table: &str) -> (String, String) {
        let to_fit = match table {
            "llm" => "enlarge the model's context, or lower llm.batch_bytes or llm.reply_tokens",
            _ => "give the model a context and a batch of at least 1,024 tokens",
        };
        let asks_to_wait;
        let (what, hint) = match (self.status, self.retry_after) {
            (300..=399, _) => ("redirects elsewhere", format!("set {table}.url to the final URL")),
            (401 | 403, _) => ("wants a valid key", format!("check {table}.key, or its variable")),
            (404, _) => {
                ("knows no such route or model", format!("check {table}.url and the model's name"))
            }
            _ if self.is_about_credit() => {
                ("says that the account has no credit", format!("add some; {LATER}"))
            }
            (_, Some(wait)) if !wait.is_zero() => {
                asks_to_wait = format!("asks for a wait of {} s", wait.as_secs());
                (asks_to_wait.as_str(), LATER.into())
            }
            (429, _) => ("limits the rate of requests", LATER.into()),
            _ if self.is_about_length() => ("finds the request too long", to_fit.into()),
            (408 | 500.., _) => ("is failing or overloaded", LATER.into()),
            _ => (
                "rejects the request",
                format!(
                    "check the model's name and the [{table}] settings, and see the server's log"
                ),
            ),
        };
        (format!("{what} (HTTP {})", self.status), hint)
    }
}

pub(super) const LATER: &str = "try the job again later";

impl Failure {
    pub(super) fn of(error: ureq::Error, timeout: Duration) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let unsent = |cause: &str| Self::Unsent(cause.into());
        match error {
            ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
                unsent("it doesn't respond")
            }
            ureq::Error::Timeout(_) => Self::TimedOut(timeout),
            ureq::Error::Io(error) => match error.kind() {
                BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => Self::Dropped,
                _ => Self::Unsent(error.to_string()),
            },
            ureq::Error::Rustls(error) => Self::Unsent(error.to_string()),
            ureq::Error::HostNotFound => unsent("the host is unknown"),
            ureq::Error::ConnectProxyFailed(_) => unsent("the proxy refuses"),
            // The others may quote the URL or a header.
            _ => unsent("no HTTP connection came about"),
        }
    }

    pub(super) fn rejected(status: u16, body: &[u8], retry_after: Option<Duration>) -> Self {
        // Beside the error, a body may echo the request with the name of every parameter.
        let error = serde_json::from_slice(body).ok().and_then(|mut body: Value| {
            ["error", "message"].iter().find_map(|name| body.get_mut(name).map(Value::take))
        });
        let complaint =
            error.map_or_else(|| String::from_utf8_lossy(body).into(), |e| e.to_string());
        Self::Rejected(Rejection { status, complaint: complaint.to_lowercase(), retry_after })
    }

    /// The same request may succeed in a moment. One that timed out isn't among these, since the
    /// server may still be working on it, and charging for it.
    pub(super) fn may_pass(&self) -> bool {
        match self {
            Self::Dropped => true,
            Self::Rejected(rejection) => {
                matches!(rejection.status, 408 | 429 | 500 | 502..=504 | 529)
                    && !rejection.is_about_credit()
            }
            _ => false,
        }
    }

    /// The model has done its work, though the result is lost.
    pub(super) fn was_answered(&self) -> bool {
        matches!(self, Self::CutOff | Self::TooLarge(_))
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        if let Self::Rejected(rejection) = self { rejection.retry_after } else { None }
    }

    /// What the server did, and the next step.
    pub(super) fn describe(&self, table: &str) -> (String, String) {
        match self {
            Self::Unsent(cause) => (
                format!("can't be reached: {cause}"),
                format!("start the server, or correct {table}.url; {LATER}"),
            ),
            Self::Dropped | Self::CutOff => ("closed the connection".into(), LATER.into()),
            Self::TimedOut(timeout) => (
                format!("didn't answer within {timeout:?}"),
                format!("for a slow server, raise {table}.timeout_seconds; {LATER}"),
            ),
            Self::TooLarge(bytes) => (
                format!("sent a reply of more than {} MiB", bytes >> 20),
                format!("check {table}.url"),
            ),
            Self::Rejected(rejection) => rejection.describe(table),
        }
    }
}
