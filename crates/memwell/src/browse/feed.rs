//! A space's changes in their order, as ids.

use crate::{
    ChangeAction, Error, ErrorKind, Feed, FeedItem, FeedRequest, MemoryId, Result, Space, Timestamp,
};

const MOST_CHANGES: u32 = 1000;
/// A reply ends early after the change that takes it past this.
const MOST_IDS: usize = 10_000;

impl Space {
    /// The changes after a given one, oldest first.
    pub fn feed(&self, request: &FeedRequest) -> Result<Feed> {
        let engine = &self.engine;
        engine.store.read(|tx| {
            let space = tx.space_named(&self.name)?;
            let latest = space.as_ref().map_or(0, |space| space.last_change.unsigned_abs());
            if request.after > latest {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    format!("the space has had only {latest} changes"),
                )
                .with_hint("it has been restored or deleted; follow it again from 0"));
            }
            let mut feed = Feed { changes: Vec::new(), next: request.after };
            let mut count = 0;
            let Some(space) = space.map(|space| space.id) else { return Ok(feed) };
            let limit = request.limit.clamp(1, MOST_CHANGES);
            for logged in tx.next_changes(space, request.after.cast_signed(), limit)? {
                let emptied = logged.action == ChangeAction::Forgotten && logged.erased.is_none();
                let ids = match &logged.erased {
                    Some(numbers) => {
                        numbers.iter().map(|&number| MemoryId { space, number }).collect()
                    }
                    None if emptied => Vec::new(),
                    None => tx.ids_at(space, &Vec::from_iter(logged.each_slot()))?,
                };
                let is_paged = logged.action == ChangeAction::Paged;
                let page = is_paged
                    .then(|| tx.page_of_change(space, logged.number))
                    .transpose()?
                    .flatten();
                feed.next = logged.number.unsigned_abs();
                count += ids.len();
                let at = Timestamp::from_parts(logged.at, 0)?;
                let action = logged.action;
                let cause = logged.cause;
                feed.changes.push(FeedItem {
                    number: feed.next,
                    at,
                    action,
                    cause,
                    ids,
                    emptied,
                    page,
                });
                if count > MOST_IDS {
                    break;
                }
            }
            Ok(feed)
        })
    }
}
