//! Calls a server's operations over HTTP.

use std::io::{self, Read, Write};
use std::time::Duration;

use http::{Request, Response, Uri, header};
use memwell::{Copied, Error, ErrorKind, Imported, NewMemory, Result, SpaceName, Writer};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use ureq::{Agent, AsSendBody, Body, SendBody};

use crate::ops;
use crate::problem::Problem;
use crate::route::{Manner, Operation, Route};
use crate::shapes::ImportReport;

/// Where a store without keys is told the writer's name, percent-encoded.
pub const WRITER_HEADER: &str = "memwell-writer";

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
        let config = memwell_http::api_config(&uri);
        let url = url.trim_end_matches('/').into();
        Ok(Self { agent: config.build().into(), url, key, writer: None, waits: true })
    }

    pub(crate) fn call<O: Operation>(
        &self,
        space: Option<&SpaceName>,
        request: &O,
    ) -> Result<O::Reply> {
        let reply = self.call_route(O::route(), space, json!(request))?;
        serde_json::from_value(reply).map_err(|error| self.unexpected_reply(error))
    }

    /// Follows a paged route to its end, and joins the pages' lists.
    fn call_route(
        &self,
        route: &Route,
        space: Option<&SpaceName>,
        mut arguments: Value,
    ) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            let mut reply: Map<String, Value> = self.read(self.ask(route, space, &arguments)?)?;
            let next = reply.get("next").filter(|next| next.is_string()).cloned();
            let list = reply.values_mut().find_map(Value::as_array_mut);
            if let Some(list) = list.filter(|_| route.manner == Manner::Paged) {
                items.append(list);
                if let Some(next) = next {
                    arguments["cursor"] = next;
                    continue;
                }
                *list = items;
            }
            return Ok(reply.into());
        }
    }

    pub(crate) fn import<P>(
        &self,
        space: &SpaceName,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        dry_run: bool,
        mut on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        let route = ops::Import::route();
        let arguments = json!(ops::Import { source: None, dry_run });
        // A refusal that comes while the stream is being sent looks like a broken pipe, so an empty
        // import goes first.
        let (url, _) =
            Self { waits: false, ..self.clone() }.address(route, Some(space), &arguments);
        self.checked(self.send(route, &url, "")?)?;

        let (url, _) = self.address(route, Some(space), &arguments);
        let mut places = Vec::new();
        let lines = memories.into_iter().map(|(place, memory)| {
            places.push(Some(place));
            format!("{}\n", json!(memory))
        });
        let mut lines = LineStream { lines, line: io::Cursor::default() };
        let response =
            self.checked(self.send(route, &url, SendBody::from_reader(&mut lines))?)?;
        let report: ImportReport = self.read(response)?;
        for skipped in report.problems {
            let place =
                places.get_mut((skipped.line as usize).wrapping_sub(1)).and_then(Option::take);
            if let Some(place) = place {
                on_skip(place, skipped.problem.into_error());
            }
        }
        Ok(report.counts)
    }

    pub(crate) fn export(&self, space: &SpaceName, out: &mut dyn Write) -> Result<Copied> {
        let failure = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Storage, format!("the export broke off: {cause}"))
                .with_hint("export it again")
        };
        let body =
            self.ask(ops::Export::route(), Some(space), &json!({}))?.into_body().into_reader();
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
        let mut path = route.path();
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
            .map_or_else(|_| self.unexpected_reply(status), Problem::into_error))
    }

    fn read<T: DeserializeOwned>(&self, response: Response<Body>) -> Result<T> {
        serde_json::from_reader(io::BufReader::new(response.into_body().into_reader()))
            .map_err(|e| self.unexpected_reply(e))
    }

    fn unexpected_reply(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorKind::Storage,
            format!("{} didn't answer as Memwell does: {cause}", self.url),
        )
        .with_hint("check --url, and that the server isn't much newer than this command")
    }
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Reads an iterator's lines as one stream.
struct LineStream<I> {
    lines: I,
    line: io::Cursor<String>,
}

impl<I: Iterator<Item = String>> Read for LineStream<I> {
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
