//! A request's body, read within the limits on size and time.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use memwell_api::Problem;

use super::Shared;
use super::admission::{Permit, Ticket};
use crate::Result;

const FOR_DRAINING: Duration = Duration::from_secs(5);

pub(super) struct Incoming {
    /// `None` once it has ended.
    stream: Option<BodyDataStream>,
    announced: u64,
}

impl Incoming {
    pub(super) fn new(body: Body) -> Self {
        let announced = body.size_hint().lower();
        Self { stream: (!body.is_end_stream()).then(|| body.into_data_stream()), announced }
    }

    pub(super) async fn next(&mut self, patience: Duration) -> Result<Option<Bytes>> {
        let Some(mut stream) = self.stream.take() else { return Ok(None) };
        let next = tokio::time::timeout(patience, stream.next()).await.map_err(|_| {
            Problem::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body arrives too slowly")
                .hint("send it without pauses")
        })?;
        let broken = |_| {
            Problem::new(StatusCode::BAD_REQUEST, "invalid", "the body broke off")
                .hint("send it again")
        };
        let bytes = next.transpose().map_err(broken)?;
        self.stream = bytes.as_ref().map(|_| stream);
        Ok(bytes)
    }

    /// Reads the whole body, and takes its share of the memory that bodies may use.
    pub(super) async fn whole(
        &mut self,
        shared: &Shared,
        ticket: &Ticket,
    ) -> Result<(Vec<u8>, Permit)> {
        let limit = shared.limits.request_bytes;
        let deadline = tokio::time::Instant::now() + shared.timeout;
        let too_large = || {
            Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "too_large",
                format!("the body is over the limit of {limit} bytes"),
            )
            .hint("split it, or raise limits.request_bytes in the server's config file")
        };
        if self.announced > limit as u64 {
            return Err(too_large());
        }
        let mut whole = Vec::new();
        let mut room = Permit::default();
        while let Some(bytes) = self.next(deadline - tokio::time::Instant::now()).await? {
            if whole.len() + bytes.len() > limit {
                return Err(too_large());
            }
            room.merge(ticket.room_for(bytes.len())?);
            whole.extend_from_slice(&bytes);
        }
        Ok((whole, room))
    }

    /// The whole body as JSON within the limits, with its share of memory for being parsed too.
    pub(super) async fn json(
        &mut self,
        shared: &Shared,
        ticket: &Ticket,
    ) -> Result<(Vec<u8>, Permit)> {
        let limits = shared.limits;
        let (body, mut room) = self.whole(shared, ticket).await?;
        let measure = move |body: Vec<u8>| Ok((limits.check_json(&body)?, body));
        let (parsed_bytes, body) = shared.admission.parse(body, measure).await?;
        // Never more than a key's share has room for.
        room.merge(ticket.room_for(parsed_bytes.min(limits.request_bytes.saturating_mul(4)))?);
        Ok((body, room))
    }
}

/// Most clients send all of a body before they read, and would see a reset and not the refusal.
impl Drop for Incoming {
    fn drop(&mut self) {
        if let (Some(mut stream), Ok(runtime)) =
            (self.stream.take(), tokio::runtime::Handle::try_current())
        {
            let drain = async move { while let Some(Ok(_)) = stream.next().await {} };
            runtime.spawn(tokio::time::timeout(FOR_DRAINING, drain));
        }
    }
}
