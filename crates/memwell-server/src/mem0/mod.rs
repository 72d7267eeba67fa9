//! Mem0's two APIs: the hosted one, which its `MemoryClient` calls, and its self-hosted server's.
//!
//! A user is a space, and a memory a message or a note. Mem0's other ids are in its metadata.

mod adding;
mod changing;
mod filters;
mod parameters;
mod python_literal;
mod reading;
mod users;

use axum::http::{Method, StatusCode};
use axum::routing::MethodFilter;
use memwell::{Access, Limits, Metadata};
use memwell_api::Problem;
use serde_json::{Value, json};

use self::parameters::Parameters;
pub(crate) use self::users::Users;
use crate::Result;

/// The source of what is added, and the key in the metadata under which Mem0's own fields stand.
const OWN: &str = "mem0";
pub(crate) const EXPIRY: &str = "expiration_date";
const IDS: [&str; 4] = ["user_id", "agent_id", "app_id", "run_id"];

type Handler = fn(&Users, Parameters) -> Result<Value>;

pub(crate) struct Endpoint {
    pub(crate) method: MethodFilter,
    /// Below `/mem0/`. Each `{name}` in it becomes an argument.
    pub(crate) path: &'static str,
    pub(crate) access: Access,
    handler: Handler,
}

const fn endpoint(
    method: MethodFilter,
    path: &'static str,
    access: Access,
    handler: Handler,
) -> Endpoint {
    Endpoint { method, path, access, handler }
}

/// The hosted API's paths start with its version, and the self-hosted server's have none.
pub(crate) static ENDPOINTS: [Endpoint; 24] = {
    use Access::{Read, Write};
    use MethodFilter as Method;
    [
        endpoint(Method::GET, "v1/ping", Read, ping),
        endpoint(Method::POST, "v3/memories/add", Write, adding::add),
        endpoint(Method::POST, "v3/memories/search", Read, reading::search),
        endpoint(Method::POST, "v3/memories", Read, reading::page),
        endpoint(Method::GET, "v1/memories/{id}", Read, reading::get),
        endpoint(Method::GET, "v1/memories/{id}/history", Read, reading::history),
        endpoint(Method::GET, "v1/event/{id}", Read, reading::event),
        endpoint(Method::GET, "v1/entities", Read, reading::entities),
        endpoint(Method::PUT, "v1/memories/{id}", Write, changing::update),
        endpoint(Method::PUT, "v1/batch", Write, changing::update_batch),
        endpoint(Method::POST, "v1/feedback", Write, changing::feedback),
        endpoint(Method::DELETE, "v1/memories/{id}", Write, changing::delete),
        endpoint(Method::DELETE, "v1/memories", Write, changing::delete_all),
        endpoint(Method::DELETE, "v1/batch", Write, changing::delete_batch),
        endpoint(Method::DELETE, "v2/entities/{type}/{name}", Write, changing::delete_entity),
        endpoint(Method::POST, "memories", Write, adding::add),
        endpoint(Method::POST, "search", Read, reading::search),
        endpoint(Method::GET, "memories", Read, reading::first),
        endpoint(Method::GET, "memories/{id}", Read, get_or_null),
        endpoint(Method::GET, "memories/{id}/history", Read, history_or_empty),
        endpoint(Method::PUT, "memories/{id}", Write, changing::update),
        endpoint(Method::DELETE, "memories/{id}", Write, changing::delete),
        endpoint(Method::DELETE, "memories", Write, changing::delete_all),
        endpoint(Method::POST, "reset", Write, changing::reset),
    ]
};

/// How a path starts, the feature's name, and what Memwell has instead.
const NOT_SERVED: [(&str, &str, &str); 14] = [
    ("v1/exports", "exports", "use `memwell export`"),
    ("v1/summary", "summaries", "use Memwell's /context"),
    ("v2/profiles", "profiles", "read the block `profile`"),
    ("v2/entities", "profiles", "read the block `profile`"),
    ("api/v1/orgs", "projects", "use keys with prefixes, and the server's config file"),
    ("api/v1/webhooks", "webhooks", "follow Memwell's /changes"),
    ("v1/memories", "routes for clients before 2.0", "upgrade mem0ai"),
    ("v2/memories", "routes for clients before 2.0", "upgrade mem0ai"),
    ("configure", "configuration", "use the server's config file"),
    ("generate-instructions", "generated instructions", "use `memwell prompts`"),
    ("auth", "accounts", "use `memwell key`"),
    ("api-keys", "API keys", "use `memwell key`"),
    ("requests", "request log", "read the server's log"),
    ("entities", "self-hosted entities", "use /mem0/v1/entities/"),
];

impl Endpoint {
    pub(crate) fn run(&self, users: &Users, fields: Metadata, limits: Limits) -> Result<Value> {
        let is_hosted = self.path.starts_with('v');
        (self.handler)(users, Parameters::new(fields, is_hosted, limits))
    }
}

/// The answer to a request that no endpoint takes.
pub(crate) fn not_served(method: &Method, path: &str) -> Problem {
    let path = path.trim_start_matches("/mem0").trim_matches('/');
    let route = format!("{method} /{path:.200}");
    match NOT_SERVED.iter().find(|(start, ..)| path.starts_with(start)) {
        Some((_, feature, instead)) => {
            let detail = format!("Memwell doesn't serve Mem0's {feature} ({route})");
            Problem::new(StatusCode::NOT_IMPLEMENTED, "not_found", detail).hint(instead)
        }
        None => {
            let detail = format!("Memwell doesn't serve {route}");
            Problem::new(StatusCode::NOT_FOUND, "not_found", detail)
                .hint("docs/mem0.md lists the routes")
        }
    }
}

/// The client insists on both ids.
fn ping(users: &Users, _: Parameters) -> Result<Value> {
    let project = users.key.as_ref().map_or("local", |key| &key.id);
    Ok(json!({"status": "ok", "org_id": "memwell", "project_id": project, "user_email": project}))
}

fn get_or_null(users: &Users, given: Parameters) -> Result<Value> {
    or_if_missing(reading::get(users, given), Value::Null)
}

fn history_or_empty(users: &Users, given: Parameters) -> Result<Value> {
    or_if_missing(reading::history(users, given), json!([]))
}

fn or_if_missing(result: Result<Value>, instead: Value) -> Result<Value> {
    result.or_else(
        |problem| if problem.status == StatusCode::NOT_FOUND { Ok(instead) } else { Err(problem) },
    )
}

/// Clients show only `detail`, so it gets the hint too.
pub(crate) fn as_mem0s(mut problem: Problem) -> Problem {
    problem.detail.extend(problem.hint.iter().flat_map(|hint| ["; ", hint]));
    match problem.status == StatusCode::UNPROCESSABLE_ENTITY {
        true => problem.with_status(StatusCode::BAD_REQUEST),
        false => problem,
    }
}
