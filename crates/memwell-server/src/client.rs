//! Calls a server's routes by their names, for the command line.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use memwell::{
    Error, ErrorKind, Imported, MemoryId, NewMemory, Result, SpaceName, SpaceSummary, Writer,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use ureq::http::{Request, Response, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body, SendBody};

use crate::api::shapes::{ImportReport, Located, Spaces};
use crate::api::{Manner, Problem, Route, WRITER_HEADER};

/// A refusal with 429 has done nothing, so the request is made again so many times.
const RETRIES: usize = 3;

/// A server, as one caller sees it. Clones share the connections.
#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    key: Option<String>,
    /// The name to write under, where the store has no keys.
    pub writer: Option<Writer>,
    /// Whether a write waits for all of its jobs, or for none.
    pub waits: bool,
}

impl Client {
    /// Connects at the first call.
    pub fn new(url: &str, key: Option<String>) -> Result<Self> {
        let is_plain = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.query().is_none()
                && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
        };
        let uri = url.parse().ok().filter(is_plain).ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "the server's URL is not of a form that is known")
                .with_hint("write it as http://127.0.0.1:7470, and give a key with --key")
        })?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost"
            || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds much faster"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(10)));
        let url = url.trim_end_matches('/').into();
        Ok(Self { agent: config.build().into(), url, key, writer: None, waits: true })
    }

    /// The space of this name.
    pub fn space(&self, name: SpaceName) -> RemoteSpace {
        RemoteSpace { client: self.clone(), name }
    }

    /// `arguments` is a JSON object. A list that comes in pages is returned whole.
    pub fn call<T: DeserializeOwned>(&self, route: &str, arguments: Value) -> Result<T> {
        self.call_in(route, None, arguments)
    }

    fn call_in<T: DeserializeOwned>(
        &self,
        name: &str,
        space: Option<&SpaceName>,
        mut arguments: Value,
    ) -> Result<T> {
        let route = route(name)?;
        let mut earlier = Vec::new();
        loop {
            let mut reply: Value = self.read(self.ask(route, space, &arguments)?)?;
            if let Manner::Paged(list, _) = route.manner {
                earlier.append(reply[list].as_array_mut().unwrap_or(&mut Vec::new()));
                if reply["next"].is_string() {
                    arguments["cursor"] = reply["next"].take();
                    continue;
                }
                reply[list] = earlier.into();
            }
            return serde_json::from_value(reply).map_err(|error| self.strange(error));
        }
    }

    /// The spaces that the key reaches.
    pub fn spaces(&self) -> Result<Vec<SpaceSummary>> {
        self.call("spaces", json!({})).map(|Spaces { spaces }| spaces)
    }

    /// A whole id with its space. A short one is looked for in `spaces`.
    pub fn locate(&self, id: &str, spaces: &[SpaceName]) -> Result<(MemoryId, SpaceName)> {
        let found = self.call("locate", json!({"id": id, "spaces": spaces}));
        found.map(|Located { id, space }| (id, space))
    }

    fn import<P>(
        &self,
        (space, dry_run): (&SpaceName, bool),
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        mut on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        // A refusal may come while the stream is being sent, and would then look like a broken pipe.
        let route = route("import")?;
        let (url, _) = self.address(route, Some(space), &json!({}));
        let url = if dry_run { format!("{url}&dry_run=true") } else { url };
        let without_waiting = url.replace("wait=true", "wait=false");
        self.checked(self.send(route, &without_waiting, "")?)?;

        let mut places = Vec::new();
        let lines = memories.into_iter().map(|(place, memory)| {
            places.push(Some(place));
            format!("{}\n", json!(memory))
        });
        let mut lines = Joined { lines, line: io::Cursor::default() };
        let response =
            self.checked(self.send(route, &url, SendBody::from_reader(&mut lines))?)?;
        let report: ImportReport = self.read(response)?;
        for skipped in report.problems {
            let place =
                places.get_mut((skipped.line as usize).wrapping_sub(1)).and_then(Option::take);
            place
                .into_iter()
                .for_each(|place| on_skip(place, skipped.problem.clone().into_error()));
        }
        Ok(report.counts)
    }

    fn export(&self, space: &SpaceName, out: &mut dyn Write) -> Result<memwell::Copied> {
        let failure = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Storage, format!("the export broke off: {cause}"))
                .with_hint("export it again")
        };
        let body = self.ask(route("export")?, Some(space), &json!({}))?.into_body().into_reader();
        let mut last = String::new();
        for line in io::BufRead::lines(io::BufReader::new(body)) {
            last = line
                .and_then(|line| writeln!(out, "{line}").map(|()| line))
                .map_err(|e| failure(&e))?;
        }
        out.flush().map_err(|error| failure(&error))?;
        let end = serde_json::from_str::<Value>(&last).map(|mut line| line["end_of_export"].take());
        end.and_then(serde_json::from_value).map_err(|_| failure(&"its last line is missing"))
    }

    fn ask(
        &self,
        route: &Route,
        space: Option<&SpaceName>,
        arguments: &Value,
    ) -> Result<Response<Body>> {
        let (url, rest) = self.address(route, space, arguments);
        let send = || match route.takes_json() {
            true => self.send(route, &url, Value::from(rest.clone()).to_string()),
            false => self.send(route, &url, ()),
        };
        let mut response = send()?;
        for _ in 0..RETRIES {
            if response.status() == 429 {
                std::thread::sleep(Duration::from_secs(1));
                response = send()?;
            }
        }
        self.checked(response)
    }

    /// The URL, and the arguments that are left for the body.
    fn address(
        &self,
        route: &Route,
        space: Option<&SpaceName>,
        arguments: &Value,
    ) -> (String, Map<String, Value>) {
        let mut rest = arguments.as_object().cloned().unwrap_or_default();
        rest.retain(|_, value| !value.is_null());
        rest.extend(space.map(|space| ("space".into(), space.as_str().into())));
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let mut path = route.path.clone();
        for name in route.path_parameters() {
            let text = rest.remove(name).map(|value| plain(&value)).unwrap_or_default();
            path = path.replace(&format!("{{{name}}}"), &encoded(&text));
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        if route.may_wait() {
            query.append_pair("wait", &self.waits.to_string());
        }
        for (name, value) in rest.iter().filter(|_| !route.takes_json()) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            query.extend_pairs(values.iter().map(|value| (name, plain(value))));
        }
        (format!("{}{path}?{}", self.url, query.finish()), rest)
    }

    fn send(&self, route: &Route, url: &str, body: impl AsSendBody) -> Result<Response<Body>> {
        let kind = if route.manner == Manner::Import {
            "application/x-ndjson"
        } else {
            "application/json"
        };
        let mut request =
            Request::builder().method(&route.method).uri(url).header(header::CONTENT_TYPE, kind);
        if let Some(key) = &self.key {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", key.trim()));
        }
        if let Some(writer) = &self.writer {
            request = request.header(WRITER_HEADER, encoded(writer.as_str()));
        }
        let request = request.body(body).map_err(|error| {
            Error::new(ErrorKind::Invalid, format!("the request can't be made: {error}"))
                .with_hint("check the key")
        })?;
        self.agent.run(request).map_err(|error| {
            Error::new(ErrorKind::Storage, format!("can't reach {}: {error}", self.url))
                .with_hint("check --url, and that `memwell serve` is running")
        })
    }

    fn checked(&self, response: Response<Body>) -> Result<Response<Body>> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(self
            .read::<Problem>(response)
            .map_or_else(|_| self.strange(status), Problem::into_error))
    }

    fn read<T: DeserializeOwned>(&self, response: Response<Body>) -> Result<T> {
        serde_json::from_reader(io::BufReader::new(response.into_body().into_reader()))
            .map_err(|e| self.strange(e))
    }

    fn strange(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorKind::Storage,
            format!("{} didn't answer as Memwell does: {cause}", self.url),
        )
        .with_hint("check --url, and that the server isn't much newer than this command")
    }
}

/// A space on a server.
#[derive(Clone)]
pub struct RemoteSpace {
    client: Client,
    /// Its name.
    pub name: SpaceName,
}

impl RemoteSpace {
    /// As [`Client::call`], for a route within a space.
    pub fn call<T: DeserializeOwned>(&self, route: &str, arguments: Value) -> Result<T> {
        self.client.call_in(route, Some(&self.name), arguments)
    }

    /// As `Space::import`, or `Space::preview_import`, in one request.
    pub fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        is_dry_run: bool,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        self.client.import((&self.name, is_dry_run), memories, on_skip)
    }

    /// As `Space::export`.
    pub fn export(&self, out: &mut dyn Write) -> Result<memwell::Copied> {
        self.client.export(&self.name, out)
    }
}

fn route(name: &str) -> Result<&'static Route> {
    Route::named(name)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("there is no route {name}")))
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Lines as one stream.
struct Joined<I> {
    lines: I,
    line: io::Cursor<String>,
}

impl<I: Iterator<Item = String>> Read for Joined<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.line.read(buffer)?;
        while filled < buffer.len() {
            let Some(line) = self.lines.next() else { break };
            self.line = io::Cursor::new(line);
            filled += self.line.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
