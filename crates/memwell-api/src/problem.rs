//! Errors, as RFC 9457 has them.

use std::fmt::Display;

use axum_core::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use memwell::ErrorKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The refusal of a space that a key doesn't reach, which is the same whether or not it exists.
pub(crate) fn out_of_reach(space: &memwell::SpaceName) -> memwell::Error {
    let cause = format!("this key is not for the space {:?}", space.as_str());
    memwell::Error::new(ErrorKind::Refused, cause)
        .with_hint("name one of its spaces, or use another key")
}

/// Why a request failed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The HTTP status.
    pub status: u16,
    /// The status in words.
    title: String,
    /// For programs: `invalid`, `refused`, `not_found`, `conflict`, `forgotten`, `storage`, `model`,
    /// `policy`, `unauthenticated`, `too_large`, `rate_limited`, `overloaded`, `timeout` or `internal`.
    pub code: String,
    /// The cause, for a person.
    pub detail: String,
    /// The next step, for a person.
    pub hint: Option<String>,
    /// The particulars, for programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<memwell::ErrorDetail>>,
}

impl Problem {
    /// A problem with no hint.
    pub fn new(status: StatusCode, code: &str, detail: impl Display) -> Self {
        Self {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default().into(),
            code: code.into(),
            detail: detail.to_string(),
            hint: None,
            data: None,
        }
    }

    /// The same problem, with this next step.
    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// The same problem, under another status.
    pub fn with_status(self, status: StatusCode) -> Self {
        Self { hint: self.hint, data: self.data, ..Self::new(status, &self.code, self.detail) }
    }

    /// An argument is wrong.
    pub fn invalid(detail: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    }

    /// The caller may not do this.
    pub fn refused(detail: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "refused", detail)
    }

    /// A key doesn't reach the space.
    pub fn out_of_reach(space: &memwell::SpaceName) -> Self {
        out_of_reach(space).into()
    }

    /// A fault in Memwell.
    pub fn internal(detail: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
            .hint("this is a fault in Memwell; please report it")
    }

    /// The arguments don't fit the request's type.
    pub fn malformed(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        // The parser quotes what it was given, which may be megabytes.
        let cause = error.to_string();
        Self::invalid(&cause[..cause.floor_char_boundary(500)]).hint("/openapi.json has each field")
    }

    /// The engine's error, of the nearest kind where the server's code is none of the engine's.
    pub fn into_error(self) -> memwell::Error {
        let nearest = match self.status {
            401 | 403 => ErrorKind::Refused,
            408 | 429 | 500.. => ErrorKind::Storage,
            _ => ErrorKind::Invalid,
        };
        let mut error = memwell::Error::new(self.code.parse().unwrap_or(nearest), self.detail);
        if let Some(detail) = self.data {
            error = error.with_detail(*detail);
        }
        self.hint.into_iter().fold(error, memwell::Error::with_hint)
    }
}

impl From<memwell::Error> for Problem {
    fn from(error: memwell::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Refused => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict | ErrorKind::Forgotten => StatusCode::CONFLICT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self {
            hint: error.hint().map(String::from),
            data: error.detail().cloned().map(Box::new),
            ..Self::new(status, error.kind().as_str(), &error)
        }
    }
}

impl From<memwell_formats::Error> for Problem {
    fn from(error: memwell_formats::Error) -> Self {
        Self { hint: error.hint, ..Self::invalid(error.cause) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (status, kind, serde_json::json!(self).to_string()).into_response();
        let advice = match self.status {
            401 => Some((header::WWW_AUTHENTICATE, "Bearer")),
            429 | 503 => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        // For the log.
        response.extensions_mut().insert(self);
        response
    }
}
