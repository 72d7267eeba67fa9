//! Logs, metrics and the health check. None has a memory's text, a query or a secret, and only the
//! logs name spaces.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use memwell::{Event, Health, Key, SpaceName};
use memwell_api::Problem;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::json;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use super::Shared;
use crate::Result;

const FOR_HEALTH: Duration = Duration::from_secs(3);

/// Logs to standard error, a line of JSON each. Libraries' own lines may quote a request, and are left out.
pub fn start_logging(with_requests: bool) {
    let requests = if with_requests { Level::INFO } else { Level::WARN };
    let own =
        Targets::new().with_target("memwell_server", Level::INFO).with_target("request", requests);
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    // Whoever read the log may be gone, and saying so there would panic.
    let lines = lines.log_internal_errors(false);
    let subscriber =
        tracing_subscriber::registry().with(lines.with_writer(std::io::stderr)).with(own);
    // It fails only if logging has been started.
    _ = tracing::subscriber::set_global_default(subscriber);
}

/// Logs an event of the engine's; set it as `Options::observer`.
pub fn log_event(event: &Event) {
    match event {
        Event::Downloading { model, done, total, .. } if done == total => {
            tracing::info!(model, "downloaded")
        }
        Event::Dreamt { space, dream, .. } => {
            let changes = dream.items.len();
            let failures = dream.failures.len();
            tracing::info!(space = space.as_str(), changes, failures, "dreamt");
        }
        Event::WorkerFailed { space, error, .. } => {
            tracing::warn!(space = space.as_ref().map(SpaceName::as_str), %error, "a worker failed");
        }
        Event::WorkPostponed(error) => {
            tracing::warn!(%error, "a job failed, and will be tried again")
        }
        Event::KeywordOnly(error) => tracing::warn!(%error, "a recall went by keyword only"),
        Event::EffortUnmet(error) => tracing::warn!(%error, "a recall's effort was not met"),
        Event::UseNotRecorded(error) => tracing::warn!(%error, "recalls were not counted"),
        Event::SummaryPicked(error) => tracing::warn!(%error, "the policy failed at a compaction"),
        _ => {}
    }
}

/// Whose request it is, as far as that has become known.
#[derive(Clone, Default)]
pub(super) struct Subject {
    key: Arc<OnceLock<String>>,
    space: Arc<OnceLock<String>>,
}

impl Subject {
    pub(super) fn note_key(head: &Parts, key: Option<&Key>) {
        if let Some((subject, key)) = head.extensions.get::<Self>().zip(key) {
            subject.key.get_or_init(|| key.id.clone());
        }
    }

    pub(super) fn note_space(head: &Parts, space: Option<&SpaceName>) {
        if let Some((subject, space)) = head.extensions.get::<Self>().zip(space) {
            subject.space.get_or_init(|| space.as_str().into());
        }
    }
}

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 2.5, 12));
        Self { requests: Family::default(), durations: Family::new_with_constructor(histogram) }
    }
}

pub(super) async fn observe(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let subject = Subject::default();
    let method = request.method().clone();
    let path = request.extensions().get::<MatchedPath>().cloned();
    request.extensions_mut().insert(subject.clone());
    let mut response = next.run(request).await;
    response.headers_mut().extend([
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);

    // A caller mustn't be able to make up labels.
    let is_known = ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&method.as_str());
    let route = path
        .filter(|_| is_known)
        .map_or("other".into(), |path| format!("{method} {}", path.as_str()));
    let status = response.status().as_u16();
    let seconds = start.elapsed().as_secs_f64();
    shared
        .metrics
        .requests
        .get_or_create(&vec![("route", route.clone()), ("status", status.to_string())])
        .inc();
    shared.metrics.durations.get_or_create(&vec![("route", route.clone())]).observe(seconds);

    let key = subject.key.get().map(String::as_str);
    let space = subject.space.get().map(String::as_str);
    let ms = (seconds * 1e4).round() / 10.0;
    let problem = response.extensions().get::<Problem>();
    let code = problem.map(|problem| problem.code.as_str());
    match problem.filter(|_| status >= 500) {
        // Only the server's own failures are logged in words, since the others quote the request.
        Some(Problem { detail, .. }) => {
            tracing::error!(target: "request", route, status, ms, key, space, code, error = detail, "request");
        }
        None => tracing::info!(target: "request", route, status, ms, key, space, code, "request"),
    }
    response
}

async fn look(shared: &Shared) -> Result<Health> {
    let store = shared.service.store.clone();
    shared.admission.look_up(FOR_HEALTH, move || Ok(store.health()?)).await
}

/// Failing jobs leave it at 200: every server would be as bad, and all of them still answer.
pub(super) async fn health(State(shared): State<Arc<Shared>>) -> Response {
    let (status, body) = match look(&shared).await {
        Ok(Health { pending_jobs, failed_jobs, .. }) => {
            let status = if failed_jobs == 0 { "ok" } else { "degraded" };
            (
                StatusCode::OK,
                json!({"status": status, "pending_jobs": pending_jobs, "failed_jobs": failed_jobs}),
            )
        }
        Err(problem) => {
            tracing::error!(error = problem.detail, "the health check failed");
            (StatusCode::SERVICE_UNAVAILABLE, json!({"status": "unavailable"}))
        }
    };
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

pub(super) async fn metrics(State(shared): State<Arc<Shared>>) -> Result<Response> {
    let health = look(&shared).await.ok();
    let mut registry = Registry::with_prefix("memwell");
    registry.register(
        "http_requests",
        "Requests that were answered",
        shared.metrics.requests.clone(),
    );
    registry.register(
        "http_request_duration_seconds",
        "Until the reply started",
        shared.metrics.durations.clone(),
    );
    let gauges = [
        (
            "http_requests_open",
            "Requests that are running or waiting",
            Some(shared.admission.present() as u64),
        ),
        ("database_up", "Whether the database answers", Some(u64::from(health.is_some()))),
        ("jobs_pending", "Jobs in the store that are not finished", health.map(|h| h.pending_jobs)),
        ("jobs_failed", "Jobs whose latest attempt failed", health.map(|h| h.failed_jobs)),
        ("index_cache_bytes", "The indexes in this server's memory", health.map(|h| h.index_bytes)),
    ];
    for (name, help, value) in gauges {
        value
            .into_iter()
            .for_each(|value| registry.register(name, help, ConstGauge::new(value.cast_signed())));
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(Problem::internal)?;
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}
