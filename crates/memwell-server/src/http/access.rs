//! Who is calling, and whether they may.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use memwell::{Access, Authenticated, Key, Memwell, SpaceName, Trust, Writer};
use memwell_api::{Problem, WRITER_HEADER};
use percent_encoding::percent_decode;
use sha2::{Digest, Sha256};

use super::Shared;
use crate::Result;

pub(super) struct Caller {
    /// `None` on a store without keys.
    pub(super) key: Option<Key>,
    secret: Option<String>,
    writer: Writer,
    is_parent: bool,
}

impl Caller {
    pub(super) async fn of(shared: &Shared, headers: &HeaderMap) -> Result<Self> {
        let secret = secret_in(headers).map(String::from);
        let store = shared.service.store.clone();
        let sent = secret.clone();
        let look_up = move || Ok(store.authenticate(sent.as_deref())?);
        let found = match shared.token {
            // A private server's parent process can open the database, so it needs no key.
            Some(_) => Authenticated::Keyless,
            None => shared.admission.look_up(shared.timeout, look_up).await?,
        };

        let named = headers
            .get(WRITER_HEADER)
            .map(|name| percent_decode(name.as_bytes()).decode_utf8_lossy());
        match found {
            Authenticated::Key(key)
                if named.as_ref().is_some_and(|name| name != key.name.as_str()) =>
            {
                Err(Problem::refused(format!("this key writes as `{}`", key.name))
                    .hint("name no other writer"))
            }
            Authenticated::Key(key) => {
                Ok(Self { writer: key.name.clone(), key: Some(*key), secret, is_parent: false })
            }
            Authenticated::Keyless if shared.is_loopback => {
                expect_this_machine(headers)?;
                let writer = named.map(|name| name.parse()).transpose()?;
                Ok(Self {
                    key: None,
                    secret,
                    is_parent: shared.token.is_some(),
                    writer: writer.unwrap_or_else(|| shared.service.writer.clone()),
                })
            }
            _ => {
                let detail = if secret.is_some() {
                    "the key is unknown or revoked"
                } else {
                    "this server needs a key"
                };
                Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
                    .hint("send `Authorization: Bearer KEY`, or pass --key; `memwell key create` makes one"))
            }
        }
    }

    /// Checks the key again during a long request. This blocks on the database.
    pub(super) fn expect_unrevoked(&self, store: &Memwell) -> Result<()> {
        match store.authenticate(self.secret.as_deref())? {
            Authenticated::Unknown if !self.is_parent => Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "unauthenticated",
                "the key has been revoked",
            )),
            _ => Ok(()),
        }
    }

    /// The answer doesn't depend on whether the space exists.
    pub(super) fn expect(&self, access: Access, space: Option<&SpaceName>) -> Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        if let Some(space) = space.filter(|space| !key.reaches(space)) {
            return Err(Problem::out_of_reach(space));
        }
        if key.access < access {
            return Err(Problem::refused(format!("this key has the access {}", key.access))
                .hint(format!("use one with the access {access}")));
        }
        Ok(())
    }

    /// The store in this caller's hands.
    pub(super) fn store(&self, shared: &Shared, channel: &str, ceiling: Trust) -> Result<Memwell> {
        let store = &shared.service.store;
        let store = self.key.as_ref().map_or_else(|| store.clone(), |key| store.with_key(key));
        Ok(store.as_writer(self.writer.through(channel)?, ceiling))
    }
}

/// The key in the request. Mem0's clients send it as `Token …` or in `X-API-Key`.
fn secret_in(headers: &HeaderMap) -> Option<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let credentials = text("authorization").and_then(|text| text.split_once(' '));
    let is_known =
        |scheme: &str| ["bearer", "token"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
    let secret = credentials.filter(|(scheme, _)| is_known(scheme)).map(|(_, secret)| secret);
    secret.or_else(|| text("x-api-key")).map(str::trim)
}

/// Stands before every route of a private server.
pub(super) async fn demand_token(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    // Digests are compared, so that the time taken reveals nothing of the token.
    let sent = secret_in(request.headers()).map(Sha256::digest);
    match &shared.token {
        Some(token) if sent != Some(Sha256::digest(token)) => {
            Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", "this server is private")
                .hint("only the program that started it can call it"))
        }
        _ => Ok(next.run(request).await),
    }
}

/// Any web page can make a browser call this port, also under the page's own name if that resolves
/// to this machine.
fn expect_this_machine(headers: &HeaderMap) -> Result<()> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let is_local = host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    });
    let is_own_page =
        |origin: &str| origin.strip_prefix("http://").is_some_and(|o| o.eq_ignore_ascii_case(host));
    let fault = match is_local {
        false => "the Host is not this machine",
        true if !text(header::ORIGIN).is_none_or(is_own_page) => "the Origin is another site",
        true => return Ok(()),
    };
    Err(Problem::refused(format!("{fault}, and the store has no keys"))
        .hint("call it at 127.0.0.1, or make a key with `memwell key create`"))
}
