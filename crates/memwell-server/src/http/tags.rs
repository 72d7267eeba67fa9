//! ETags. One is a version and its time, since a page that is erased and made anew starts again at 1.

use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use memwell::{Hold, Timestamp};
use memwell_api::{Manner, Operation, Problem, Route, ops};
use serde::Deserialize;

use crate::Result;
use crate::arguments::Arguments;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
    updated_at: Timestamp,
    held: Option<Hold>,
}

impl Versioned {
    fn of(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map_err(Problem::internal)
    }

    fn tag(&self) -> String {
        format!("{}-{:x}", self.version, self.updated_at.unix_micros())
    }
}

/// A proxy that compresses makes a tag weak, which changes nothing here.
fn bare(tag: &str) -> &str {
    tag.trim().trim_start_matches("W/").trim_matches('"')
}

/// A version by itself will do too.
fn version_in(tag: &str) -> Option<u32> {
    bare(tag).split('-').next()?.parse().ok()
}

/// Turns a write's conditional header into `if_version`, and says whether there was one.
pub(super) fn add_precondition(
    arguments: &mut Arguments,
    route: &Route,
    head: &Parts,
) -> Result<bool> {
    let text = |name| head.headers.get(name).map(|value| value.to_str().unwrap_or_default().trim());
    let version = match (text(header::IF_MATCH), text(header::IF_NONE_MATCH)) {
        _ if [Method::GET, Method::HEAD].contains(&head.method) => return Ok(false),
        (None, None) => return Ok(false),
        _ if route.manner != Manner::Versioned && !route.is::<ops::RunFileCommand>() => {
            return Err(Problem::invalid("this route takes no condition, so nothing was done")
                .hint("leave out If-Match and If-None-Match"));
        }
        (None, Some("*")) => Some(0),
        (Some(tag), None) => version_in(tag),
        _ => None,
    };
    let version = version.ok_or_else(|| {
        Problem::invalid("the condition isn't one that is supported")
            .hint("send If-Match with one ETag, such as \"3\", or If-None-Match: *")
    })?;
    arguments.add("if_version", version.into()).map(|()| true)
}

/// For a write to a page with a whole tag: that tag, and the arguments that name the page.
pub(super) fn page_to_confirm<'a>(
    route: &Route,
    head: &'a Parts,
    arguments: &Arguments,
) -> Option<(&'a str, Arguments)> {
    if !route.may_wait() || route.path() != ops::GetPage::route().path() {
        return None;
    }
    let tag = bare(head.headers.get(header::IF_MATCH)?.to_str().ok()?);
    let names = ["kind", "name"]
        .into_iter()
        .filter_map(|key| Some((key.into(), arguments.0.get(key)?.clone())));
    tag.contains('-').then(|| (tag, Arguments(names.collect())))
}

/// The write itself compares the version, and reports a page that can't be read.
pub(super) fn expect_same_page(tag: &str, now: Result<Vec<u8>>) -> Result<()> {
    let Ok(json) = now else { return Ok(()) };
    let page = Versioned::of(&json)?;
    if version_in(tag) == Some(page.version) && page.held.is_none() && page.tag() != tag {
        return Err(Problem::new(
            StatusCode::PRECONDITION_FAILED,
            "conflict",
            "the page has been made anew",
        )
        .hint("read it again, and give its present ETag"));
    }
    Ok(())
}

pub(super) fn reply(route: &Route, head: &Parts, json: Vec<u8>) -> Result<Response> {
    let kind = [(header::CONTENT_TYPE, "application/json")];
    if route.manner != Manner::Versioned {
        return Ok((kind, json).into_response());
    }
    let tag = Versioned::of(&json)?.tag();
    let known = head.headers.get(header::IF_NONE_MATCH).and_then(|value| value.to_str().ok());
    let is_known = known.is_some_and(|tags| tags.split(',').any(|known| bare(known) == tag));
    let tag = [(header::ETAG, format!("\"{tag}\""))];
    // A memory's counts and its fact's status change without a new version.
    if route.is::<ops::GetPage>() && is_known {
        return Ok((StatusCode::NOT_MODIFIED, tag).into_response());
    }
    Ok((kind, tag, json).into_response())
}
