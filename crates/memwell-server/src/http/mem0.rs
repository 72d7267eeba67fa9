//! Serves Mem0's API under `/mem0`.

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{RawPathParams, Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, on};
use memwell::{Access, Trust};
use serde_json::Value;

use super::Shared;
use super::admission::{blocking, within};
use super::answering::{admitted, query_of};
use super::body::Incoming;
use crate::Result;
use crate::arguments::Arguments;
use crate::mem0::{self, Endpoint, Users};

type PathArguments = Result<RawPathParams, RawPathParamsRejection>;

pub(super) fn router() -> Router<Arc<Shared>> {
    let handler = |endpoint: Option<&'static Endpoint>| {
        async move |State(shared): State<Arc<Shared>>, path: PathArguments, request: Request| {
            respond(answer(&shared, endpoint, path, request).await)
        }
    };
    let mut router = Router::new();
    for endpoint in &mem0::ENDPOINTS {
        // Mem0's clients differ in whether a path ends with a slash.
        for end in ["", "/"] {
            let path = format!("/mem0/{}{end}", endpoint.path);
            router = router.route(&path, on(endpoint.method, handler(Some(endpoint))));
        }
    }
    router.method_not_allowed_fallback(handler(None)).route("/mem0/{*path}", any(handler(None)))
}

async fn answer(
    shared: &Shared,
    endpoint: Option<&'static Endpoint>,
    path: PathArguments,
    request: Request,
) -> Result<Value> {
    let (head, body) = request.into_parts();
    let mut body = Incoming::new(body);
    let (caller, ticket) = admitted(shared, &head).await?;
    let (Some(endpoint), Ok(path)) = (endpoint, path) else {
        return Err(mem0::not_served(&head.method, head.uri.path()));
    };
    caller.expect(endpoint.access, None)?;
    let (json, room) = body.json(shared, &ticket).await?;
    let mut arguments = shared.admission.parse(json, |json| Arguments::of_body(&json)).await?;
    // A null expiry clears the date.
    arguments.0.retain(|name, value| !value.is_null() || name == mem0::EXPIRY);
    query_of(&head).try_for_each(|(name, text)| arguments.add(&name, text.into()))?;
    arguments.0.extend(path.iter().map(|(name, text)| (name.into(), text.into())));

    let store = ticket.bind(&caller.store(shared, "mem0", Trust::Owner)?.waiting_for_jobs(true));
    let users = Users::new(store, caller.key);
    let limits = shared.limits;
    let is_write = endpoint.access > Access::Read;
    let turn = ticket.turn(is_write, shared.timeout).await?;
    let work = blocking((turn, room), move || endpoint.run(&users, arguments.0, limits));
    // What was added is searchable on return, and no time limit cuts that short.
    if is_write { work.await } else { within(shared.timeout, work).await }
}

/// Mem0's clients read an error's `detail` only from plain JSON.
fn respond(answer: Result<Value>) -> Response {
    let kind = [(header::CONTENT_TYPE, "application/json")];
    match answer {
        Ok(json) => (kind, json.to_string()).into_response(),
        Err(problem) => (kind, mem0::as_mem0s(problem)).into_response(),
    }
}
