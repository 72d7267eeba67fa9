//! Mem0's two APIs: the hosted one, which its `MemoryClient` calls, and its self-hosted server's.
//!
//! A user is a space, and a memory a message or a note. Mem0's other ids are in its metadata.

mod adding;
mod changing;
mod filters;
mod given;
mod python_literal;
mod reading;
mod users;

use axum::http::{Method, StatusCode};
use memwell::{Access, Limits, Metadata};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use self::given::Given;
pub(crate) use self::users::Users;
use crate::api::{Problem, Result};

/// The source of what is added, and the key in the metadata under which Mem0's own fields stand.
const OWN: &str = "mem0";
pub(crate) const EXPIRY: &str = "expiration_date";
const IDS: [&str; 4] = ["user_id", "agent_id", "app_id", "run_id"];

type Run = fn(&Users, Given) -> Result<Value>;

/// A `{name}` in a path becomes an argument.
const SERVED: [(&str, Access, Run); 24] = {
    use Access::{Read, Write};
    [
        ("GET v1/ping", Read, ping),
        ("POST v3/memories/add", Write, adding::add),
        ("POST v3/memories/search", Read, reading::search),
        ("POST v3/memories", Read, reading::page),
        ("GET v1/memories/{id}", Read, reading::get),
        ("GET v1/memories/{id}/history", Read, reading::history),
        ("GET v1/event/{id}", Read, reading::event),
        ("GET v1/entities", Read, reading::entities),
        ("PUT v1/memories/{id}", Write, changing::update),
        ("PUT v1/batch", Write, changing::update_batch),
        ("POST v1/feedback", Write, changing::feedback),
        ("DELETE v1/memories/{id}", Write, changing::delete),
        ("DELETE v1/memories", Write, changing::delete_all),
        ("DELETE v1/batch", Write, changing::delete_batch),
        ("DELETE v2/entities/{type}/{name}", Write, changing::delete_entity),
        ("POST memories", Write, adding::add),
        ("POST search", Read, reading::search),
        ("GET memories", Read, reading::first),
        ("GET memories/{id}", Read, |users, given| {
            or_if_missing(reading::get(users, given), Value::Null)
        }),
        ("GET memories/{id}/history", Read, |users, given| {
            or_if_missing(reading::history(users, given), json!([]))
        }),
        ("PUT memories/{id}", Write, changing::update),
        ("DELETE memories/{id}", Write, changing::delete),
        ("DELETE memories", Write, changing::delete_all),
        ("POST reset", Write, changing::reset),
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

pub(crate) struct Operation {
    pub(crate) access: Access,
    run: Run,
    is_hosted: bool,
    in_path: Metadata,
}

impl Operation {
    pub(crate) fn of(method: &Method, path: &str) -> Result<Self> {
        let path = path.trim_start_matches("/mem0").trim_matches('/');
        let served = SERVED.iter().find_map(|&(line, access, run)| {
            let pattern = line.strip_prefix(method.as_str())?.strip_prefix(' ')?;
            let is_hosted = pattern.starts_with('v');
            Some(Self { access, run, is_hosted, in_path: arguments_in(path, pattern)? })
        });
        let route = format!("{method} /{path:.200}");
        served.ok_or_else(|| match NOT_SERVED.iter().find(|(start, ..)| path.starts_with(start)) {
            Some((_, feature, instead)) => {
                let detail = format!("Memwell doesn't serve Mem0's {feature} ({route})");
                Problem::new(StatusCode::NOT_IMPLEMENTED, "not_found", detail).hint(instead)
            }
            None => Problem::new(
                StatusCode::NOT_FOUND,
                "not_found",
                format!("Memwell doesn't serve {route}"),
            )
            .hint("docs/mem0.md lists the routes"),
        })
    }

    pub(crate) fn run(self, users: &Users, mut fields: Metadata, limits: Limits) -> Result<Value> {
        fields.extend(self.in_path);
        (self.run)(users, Given::new(fields, self.is_hosted, limits))
    }
}

fn arguments_in(path: &str, pattern: &str) -> Option<Metadata> {
    let mut parts = path.split('/');
    let mut found = Metadata::new();
    for wanted in pattern.split('/') {
        let part = parts.next()?;
        match wanted.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some(name) => {
                found.insert(name.into(), percent_decode_str(part).decode_utf8().ok()?.into())
            }
            None => (part == wanted).then_some(None)?,
        };
    }
    parts.next().is_none().then_some(found)
}

/// The client insists on both ids.
fn ping(users: &Users, _: Given) -> Result<Value> {
    let project = users.key.as_ref().map_or("local", |key| &key.id);
    Ok(json!({"status": "ok", "org_id": "memwell", "project_id": project, "user_email": project}))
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
