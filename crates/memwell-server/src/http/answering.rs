//! The steps of a request: admit, authenticate, authorise, read, run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use memwell::{Access, SpaceName, Trust};
use memwell_api::{Call, Manner, Operation, Problem, Route, ops};

use super::access::Caller;
use super::admission::{Permit, Ticket, blocking, within};
use super::body::Incoming;
use super::telemetry::Subject;
use super::{Shared, streaming, tags};
use crate::Result;
use crate::arguments::Arguments;
use crate::mcp::{Scope, messages};

const LONGEST_POLL_SECONDS: u64 = 25;
const BETWEEN_POLLS: Duration = Duration::from_millis(250);
/// How many copies of a message are made while it is parsed as MCP.
const MCP_COPIES: usize = 4;

pub(super) async fn answer(
    shared: Arc<Shared>,
    route: &'static Route,
    path: Result<RawPathParams, RawPathParamsRejection>,
    request: Request,
) -> Result<Response> {
    let (head, body) = request.into_parts();
    let mut body = Incoming::new(body);
    let (caller, mut ticket) = admitted(&shared, &head).await?;
    let path = path.map_err(|_| {
        Problem::invalid("the path is not UTF-8").hint("percent-encode it as UTF-8")
    })?;
    let space =
        path.iter().find(|(name, _)| *name == "space").map(|(_, name)| name.parse()).transpose()?;
    Subject::note_space(&head, space.as_ref());
    caller.expect(route.access, space.as_ref())?;

    let mut arguments = Arguments::default();
    let mut room = Permit::default();
    if route.manner != Manner::Import {
        let json;
        (json, room) = body.json(&shared, &ticket).await?;
        arguments = shared.admission.parse(json, |json| Arguments::of_body(&json)).await?;
        arguments.0.retain(|_, value| !value.is_null());
    }
    let waits = add_from_url(&mut arguments, route, &path, &head)?;
    let is_conditional = tags::add_precondition(&mut arguments, route, &head)?;
    arguments.check(route)?;
    arguments.check_lengths(route, &shared.limits)?;

    let store = caller.store(&shared, "http", Trust::Owner)?;
    let is_long = [Manner::Import, Manner::Export, Manner::Slow].contains(&route.manner);
    let store = if is_long { store } else { ticket.bind(&store) };
    // A worker does what follows a bulk write.
    let waits = waits.or([Manner::Import, Manner::Slow].contains(&route.manner).then_some(false));
    let store = waits.map_or(store.clone(), |waits| store.waiting_for_jobs(waits));
    let call = Call { store, space: space.unwrap_or_default(), key: caller.key.clone() };
    if let Some((tag, page)) = tags::page_to_confirm(route, &head, &arguments) {
        let read = ops::GetPage::route();
        let now = run(&shared, &ticket, read, call.clone(), page, Permit::default()).await;
        tags::expect_same_page(tag, now)?;
    }
    let json = match route.manner {
        Manner::Import => {
            streaming::import(&shared, &ticket, caller, call, arguments, body).await?
        }
        Manner::Export => return streaming::export(&shared, &ticket, call).await,
        Manner::Feed => follow(&shared, &mut ticket, route, &head, call, arguments).await?,
        _ => run(&shared, &ticket, route, call, arguments, room).await.map_err(|problem| {
            let is_stale = is_conditional && problem.status == StatusCode::CONFLICT;
            if is_stale { problem.with_status(StatusCode::PRECONDITION_FAILED) } else { problem }
        })?,
    };
    tags::reply(route, &head, json)
}

pub(super) async fn admitted(shared: &Shared, head: &Parts) -> Result<(Caller, Ticket)> {
    let place = shared.admission.enter()?;
    let caller = Caller::of(shared, &head.headers).await?;
    Subject::note_key(head, caller.key.as_ref());
    let ticket = shared.admission.admit(place, caller.key.as_ref())?;
    Ok((caller, ticket))
}

pub(super) fn query_of(head: &Parts) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes())
}

/// Returns what `?wait` says.
fn add_from_url(
    arguments: &mut Arguments,
    route: &Route,
    path: &RawPathParams,
    head: &Parts,
) -> Result<Option<bool>> {
    let mut waits = None;
    for (name, text) in query_of(head) {
        if name == "wait" && route.may_wait() {
            let neither = |_| {
                Problem::invalid("`wait` is neither true nor false").hint("make it one of them")
            };
            waits = Some(text.parse().map_err(neither)?);
        } else {
            arguments.add_text(route, &name, &text)?;
        }
    }
    let mut own = path.iter().filter(|(name, _)| *name != "space");
    own.try_for_each(|(name, text)| arguments.add_text(route, name, text)).map(|()| waits)
}

async fn run(
    shared: &Shared,
    ticket: &Ticket,
    route: &'static Route,
    call: Call,
    arguments: Arguments,
    room: Permit,
) -> Result<Vec<u8>> {
    let is_slow = route.manner == Manner::Slow;
    let turn = ticket.turn(is_slow, shared.timeout).await?;
    let work = blocking((turn, room), move || route.serve(call, arguments.0));
    if is_slow { work.await } else { within(shared.timeout, work).await }
}

/// Asks the database again and again, since the change may come through another server.
async fn follow(
    shared: &Shared,
    ticket: &mut Ticket,
    route: &'static Route,
    head: &Parts,
    call: Call,
    mut arguments: Arguments,
) -> Result<Vec<u8>> {
    let timeout = arguments.0.remove("timeout").unwrap_or(0.into());
    let seconds = timeout.as_u64().ok_or_else(|| {
        Problem::invalid("`timeout` is not a whole number of seconds").hint("give 0 to 25")
    })?;
    let end = Instant::now() + Duration::from_secs(seconds.min(LONGEST_POLL_SECONDS));
    loop {
        let json =
            run(shared, ticket, route, call.clone(), arguments.clone(), Permit::default()).await?;
        let feed: memwell::Feed = serde_json::from_slice(&json).map_err(Problem::internal)?;
        if !feed.changes.is_empty() || Instant::now() >= end || shared.stopping.is_cancelled() {
            return Ok(json);
        }
        if ticket.step_out(BETWEEN_POLLS).await.is_err() {
            return Ok(json);
        }
        // The key may have been revoked meanwhile.
        Caller::of(shared, &head.headers).await?;
    }
}

/// Each request stands by itself, so any server can answer it.
pub(super) async fn mcp(State(shared): State<Arc<Shared>>, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let mut body = Incoming::new(body);
    let (caller, ticket) = admitted(&shared, &head).await?;
    let only = caller.key.as_ref().filter(|key| key.spaces.len() == 1).map(|key| &key.spaces[0]);
    let mut space: SpaceName = only.unwrap_or(&shared.service.space).clone();
    let mut context = shared.service.context.clone();
    for (name, text) in query_of(&head) {
        match &*name {
            "space" => space = text.parse()?,
            "also" => context.also.push(text.parse()?),
            "agent" => context.agent = Some(text.into()),
            _ => {
                return Err(Problem::invalid(format!("there is no argument `{name:.60}`"))
                    .hint("use space, also, agent"));
            }
        }
    }
    Subject::note_space(&head, Some(&space));
    [&space]
        .into_iter()
        .chain(&context.also)
        .try_for_each(|name| caller.expect(Access::Read, Some(name)))?;
    let (bytes, mut room) = body.whole(&shared, &ticket).await?;
    room.merge(ticket.room_for(bytes.len() * MCP_COPIES)?);
    let mut message = String::new();
    if head.method == Method::POST {
        let limits = shared.limits;
        let check = move |bytes: Vec<u8>| {
            let json = messages::mended(&bytes);
            Ok(messages::parse(&json, limits).map(drop).map(|()| json))
        };
        message = match shared.admission.parse(bytes, check).await? {
            Ok(json) => json,
            Err(malformed) => {
                let kind = [(header::CONTENT_TYPE, "application/json")];
                let answer = malformed.answer().to_string();
                return Ok((StatusCode::BAD_REQUEST, kind, answer).into_response());
            }
        };
    }
    let scope = Scope {
        store: ticket.bind(&caller.store(&shared, "mcp", Trust::Agent)?),
        space,
        personal: None,
        context,
    };
    let turn = ticket.turn(false, shared.timeout).await?;
    let answer = crate::mcp::answer_over_http(
        scope,
        Arc::new(turn),
        Request::from_parts(head, message.into()),
    );
    within(shared.timeout, async { Ok(answer.await) }).await
}
