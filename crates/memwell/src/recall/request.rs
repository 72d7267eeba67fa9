//! What comes before a search: checking the request, and finding its space.

use std::borrow::Cow;

use crate::engine::Engine;
use crate::store::{ALL_JOBS, SpaceRow};
use crate::{Error, ErrorDetail, ErrorKind, Event, RecallRequest, Result, SpaceName};

/// What is kept of each end of a long query. Instructions stand first, and questions last.
const END_BYTES: usize = 600;

/// The query as it is searched for, if the request is valid.
pub(super) fn text_of(request: &RecallRequest) -> Result<Cow<'_, str>> {
    let query = request.query.trim();
    if query.is_empty() {
        return Err(Error::invalid("the query is empty")
            .with_hint("give a question or some words, or list the latest memories")
            .with_detail(ErrorDetail::EmptyQuery));
    }
    check_score(request.min_score)?;
    request.filter.check_size()?;
    Ok(ends_of(query, END_BYTES))
}

/// The query without its middle, if it is longer than both ends together.
pub(crate) fn ends_of(query: &str, end_bytes: usize) -> Cow<'_, str> {
    if query.len() <= 2 * end_bytes {
        return query.into();
    }
    let head = &query[..query.floor_char_boundary(end_bytes)];
    let tail = &query[query.ceil_char_boundary(query.len() - end_bytes)..];
    format!("{head} {tail}").into()
}

pub(crate) fn check_score(score: f32) -> Result<()> {
    match (0.0..=1.0).contains(&score) {
        true => Ok(()),
        false => Err(Error::invalid(format!("{score} is not a score"))
            .with_hint("give a number from 0 to 1")),
    }
}

/// The space, if it exists. The observer is told of memories that are still without their vectors.
pub(crate) fn space_of(engine: &Engine, name: &SpaceName) -> Result<Option<SpaceRow>> {
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        let event = match tx.backlog(space.id, ALL_JOBS)? {
            0 => None,
            waiting => Some(match tx.last_embedding_error(space.id)? {
                Some(error) if space.token_center.is_none() => Event::KeywordOnly(
                    Error::new(ErrorKind::Model, error)
                        .with_context("the last attempt to embed failed")
                        .with_hint("try the job again later")
                        .with_detail(ErrorDetail::JobPostponed),
                ),
                _ => Event::AwaitingVectors(waiting),
            }),
        };
        Ok(Some((space, event)))
    })?;
    let Some((space, event)) = found else { return Ok(None) };
    engine.models.agree_with(&space)?;
    if let Some(event) = event.filter(|_| !engine.models.are_switched_off()) {
        engine.notify(event);
    }
    Ok(Some(space))
}
