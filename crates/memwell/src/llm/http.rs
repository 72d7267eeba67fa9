//! Posting JSON, with time-outs, bounded retries and a cap on the reply.

use std::fmt::Display;
use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use serde::Serialize;
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderValue};

use super::Endpoint;
use super::failure::Failure;
use crate::{Error, ErrorDetail, ErrorKind, Result};

/// Longer time-outs would overflow the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// For all of a request's retries. A longer wait is left to the job's own backoff.
const MOST_WAITING: Duration = Duration::from_secs(30);
const COMPLAINT_BYTES: u64 = 64 << 10;

/// What is behind an endpoint.
pub(super) struct Service {
    pub(super) noun: &'static str,
    /// Its table in the config file.
    pub(super) table: &'static str,
    pub(super) error_kind: ErrorKind,
    pub(super) reply_bytes: u64,
}

/// How a server wants its key.
pub(super) struct KeyHeader {
    pub(super) name: &'static str,
    pub(super) prefix: &'static str,
}

pub(super) const BEARER: KeyHeader = KeyHeader { name: "authorization", prefix: "Bearer " };

pub(super) struct Http {
    agent: Agent,
    url: String,
    host: String,
    headers: HeaderMap,
    timeout: Duration,
    service: Service,
}

impl Http {
    pub(super) fn new(
        service: Service,
        endpoint: &Endpoint,
        route: &str,
        key_header: KeyHeader,
    ) -> Result<Self> {
        let Service { noun, table, .. } = service;
        if endpoint.timeout.is_zero() {
            return Err(Error::invalid(format!("the time-out of the {noun} is 0"))
                .with_hint(format!("raise {table}.timeout_seconds")));
        }
        let mut headers = HeaderMap::new();
        if let Some(key) = &endpoint.key {
            let value = HeaderValue::from_str(&format!("{}{}", key_header.prefix, key.trim()));
            let mut value = value.ok().filter(|_| key.is_ascii()).ok_or_else(|| {
                Error::invalid(format!("the key of the {noun} has a character that no key has"))
                    .with_hint(format!("correct {table}.key, or its variable"))
            })?;
            value.set_sensitive(true);
            headers.insert(key_header.name, value);
        }
        Ok(Self {
            agent: memwell_http::api_config(&endpoint.url).build().into(),
            url: endpoint.url_of(route),
            host: endpoint.host(),
            headers,
            timeout: endpoint.timeout.min(LONGEST_TIMEOUT),
            service,
        })
    }

    pub(super) fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    /// Tries again where the server is busy or the connection broke.
    pub(super) fn post(&self, body: &impl Serialize) -> Result<Vec<u8>, Failure> {
        let mut retries = 0;
        let mut waited = Duration::ZERO;
        loop {
            let failure = match self.post_once(body, self.timeout) {
                Err(failure) if failure.may_pass() && retries < RETRIES => failure,
                result => return result,
            };
            let wait = failure.retry_after().unwrap_or_else(|| backoff(retries));
            retries += 1;
            waited = waited.saturating_add(wait);
            if waited > MOST_WAITING {
                return Err(failure);
            }
            std::thread::sleep(wait);
        }
    }

    pub(super) fn post_once(
        &self,
        body: &impl Serialize,
        within: Duration,
    ) -> Result<Vec<u8>, Failure> {
        let timeout = within.min(self.timeout);
        let body = serde_json::to_vec(body).map_err(|error| Failure::Unsent(error.to_string()))?;
        let mut request = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let request = request.config().timeout_global(Some(timeout)).build();
        let (head, mut body) =
            request.send(&body).map_err(|error| Failure::of(error, timeout))?.into_parts();
        if head.status.is_success() {
            let reply = body.with_config().limit(self.service.reply_bytes).read_to_vec();
            return reply.map_err(|error| match error {
                ureq::Error::BodyExceedsLimit(bytes) => Failure::TooLarge(bytes),
                ureq::Error::Timeout(_) => Failure::TimedOut(timeout),
                _ => Failure::CutOff,
            });
        }
        // The status says enough where the body can't be read.
        let complaint = body.with_config().limit(COMPLAINT_BYTES).read_to_vec().unwrap_or_default();
        let retry_after = head.headers.get("retry-after").and_then(|value| value.to_str().ok());
        let retry_after = retry_after.and_then(|value| wait_for(value, jiff::Timestamp::now()));
        Err(Failure::rejected(head.status.as_u16(), &complaint, retry_after))
    }

    pub(super) fn explain(&self, failure: &Failure) -> Error {
        let (what, hint) = failure.describe(self.service.table);
        self.error(what, hint)
    }

    /// `what` goes on from the server's name: "… sent no vectors".
    pub(super) fn error(&self, what: impl Display, hint: impl Into<String>) -> Error {
        let message = format!("the {} at {} {what}", self.service.noun, self.host);
        let error = Error::new(self.service.error_kind, message).with_hint(hint);
        match error.hint().is_some_and(|hint| hint.ends_with(super::failure::LATER)) {
            true => error.with_detail(ErrorDetail::JobPostponed),
            false => error,
        }
    }
}

/// Doubles, and varies by a quarter so that workers don't return in step.
fn backoff(retries: u32) -> Duration {
    let jitter = f64::from(jiff::Timestamp::now().subsec_microsecond() % 1000) / 4000.0;
    (FIRST_WAIT * (1 << retries)).mul_f64(1.0 + jitter)
}

/// Reads `Retry-After`: seconds, or an HTTP date.
pub(super) fn wait_for(retry_after: &str, now: jiff::Timestamp) -> Option<Duration> {
    if let Ok(seconds) = retry_after.trim().parse::<f64>() {
        return (seconds >= 0.0)
            .then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    let then = DateTimeParser::new().relaxed_weekday(true).parse_timestamp(retry_after).ok()?;
    Some(then.duration_since(now).try_into().unwrap_or(Duration::ZERO))
}
