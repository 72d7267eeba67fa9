//! Imports and exports, whose bodies have no limit and are never held whole.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use memwell::Memwell;
use memwell_api::{Call, ImportReport, LineProblem, Problem, ops};
use memwell_formats::{JsonLines, message_of};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::Shared;
use super::access::Caller;
use super::admission::{Ticket, blocking};
use super::body::Incoming;
use crate::Result;
use crate::arguments::Arguments;

const MOST_PROBLEMS: usize = 1000;
const MOST_UNKNOWN_KEYS: usize = 20;
const CHUNK_BYTES: usize = 64 << 10;

pub(super) async fn import(
    shared: &Shared,
    ticket: &Ticket,
    caller: Caller,
    call: Call,
    arguments: Arguments,
    body: Incoming,
) -> Result<Vec<u8>> {
    let given = serde_json::Value::from(arguments.0);
    let ops::Import { source, dry_run } =
        serde_path_to_error::deserialize(given).map_err(Problem::malformed)?;
    let limits = shared.limits;
    let patience = shared.timeout;
    let runtime = Handle::current();
    let space = call.store.space(call.space);
    let store = call.store;
    let mut reader =
        BodyReader { body, runtime, patience, caller, store, bytes: Bytes::new(), failure: None };
    blocking(ticket.turn(true, patience).await?, move || {
        let report = RefCell::new(ImportReport::default());
        let mut unreadable = 0;
        let note = |line, problem| {
            let problems = &mut report.borrow_mut().problems;
            problems
                .extend((problems.len() < MOST_PROBLEMS).then_some(LineProblem { line, problem }));
        };
        let mut buffered = BufReader::with_capacity(CHUNK_BYTES, &mut reader);
        // A failure to read is kept by the reader, and reported below.
        if buffered.fill_buf().is_ok_and(Memwell::is_export) {
            return Err(Problem::invalid("this is an export, which brings its own trust and ids")
                .hint(
                    "import it with `memwell --db … import`, where the database can be reached",
                ));
        }
        let lines = JsonLines::new(buffered, limits);
        let messages = lines.filter_map(|(line, fields)| {
            let message = fields.and_then(|mut fields| {
                let mut message = message_of(&mut fields)?;
                message.source = message.source.or(source.clone());
                let unknown = &mut report.borrow_mut().unknown_keys;
                let room = MOST_UNKNOWN_KEYS.saturating_sub(unknown.len());
                unknown.extend(fields.into_unused().take(room).map(|key| format!("{key:.60}")));
                Ok(message)
            });
            unreadable += u64::from(message.is_err());
            message.map(|message| (line, message)).map_err(|error| note(line, error.into())).ok()
        });
        let on_skip = |line, error: memwell::Error| note(line, error.into());
        let mut counts = match dry_run {
            true => space.preview_import(messages, on_skip)?,
            false => space.import(messages, on_skip)?,
        };
        if let Some(failure) = reader.failure {
            return Err(
                failure.hint("the lines before are stored; send all again, which repeats nothing")
            );
        }
        counts.skipped += unreadable;
        let mut report = ImportReport { counts, ..report.into_inner() };
        report.problems.sort_by_key(|problem| problem.line);
        serde_json::to_vec(&report).map_err(Problem::internal)
    })
    .await
}

struct BodyReader {
    body: Incoming,
    runtime: Handle,
    patience: Duration,
    caller: Caller,
    store: Memwell,
    bytes: Bytes,
    failure: Option<Problem>,
}

impl Read for BodyReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.bytes.is_empty() && self.failure.is_none() {
            let next = self.runtime.block_on(self.body.next(self.patience));
            match next.and_then(|next| self.caller.expect_unrevoked(&self.store).map(|()| next)) {
                Ok(Some(bytes)) => self.bytes = bytes,
                Ok(None) => return Ok(0),
                Err(problem) => {
                    return Err(io::Error::other(self.failure.insert(problem).detail.clone()));
                }
            }
        }
        let part = self.bytes.split_to(self.bytes.len().min(buffer.len()));
        buffer[..part.len()].copy_from_slice(&part);
        Ok(part.len())
    }
}

/// A failure after the first bytes breaks the connection, and leaves the export without its last line.
pub(super) async fn export(shared: &Shared, ticket: &Ticket, call: Call) -> Result<Response> {
    let (sender, mut chunks) = mpsc::channel(4);
    let turn = ticket.turn(true, shared.timeout).await?;
    let patience = shared.timeout;
    std::thread::spawn(move || {
        let mut out =
            BufWriter::with_capacity(CHUNK_BYTES, BodyWriter { sender: sender.clone(), patience });
        if let Err(error) = call.store.space(call.space).export(&mut out) {
            drop(out.into_parts());
            // If nobody reads any more, the missing last line shows that the export failed.
            _ = sender.try_send(Err(error));
        }
        drop(turn);
    });
    let first =
        chunks.recv().await.ok_or_else(|| Problem::internal("the export ended unexpectedly"))??;
    let rest = stream::poll_fn(move |context| chunks.poll_recv(context));
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(rest));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}

struct BodyWriter {
    sender: mpsc::Sender<memwell::Result<Bytes>>,
    patience: Duration,
}

impl Write for BodyWriter {
    /// Gives up in time, since the export holds a snapshot open.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = std::time::Instant::now();
        loop {
            match self.sender.try_reserve() {
                Ok(place) => {
                    place.send(Ok(Bytes::copy_from_slice(bytes)));
                    return Ok(bytes.len());
                }
                Err(mpsc::error::TrySendError::Full(())) if start.elapsed() < self.patience => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(_) => return Err(io::Error::other("the client has stopped reading")),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
