//! A space's changes in their order, as ids.

use crate::store::Logged;
use crate::{
    ChangeAction, Error, ErrorKind, Feed, FeedItem, FeedRequest, MemoryId, Result, Space, Timestamp,
};

const MOST_CHANGES: u32 = 1000;
/// A reply ends early after the change that takes it past this.
const MOST_IDS: usize = 10_000;

impl Space {
    /// The changes after a given one, oldest first.
    pub fn feed(&self, request: &FeedRequest) -> Result<Feed> {
        self.engine.store.read(|tx| {
            let space = tx.space_named(&self.name)?;
            let latest = space.as_ref().map_or(0, |space| space.last_change.unsigned_abs());
            if request.after > latest {
                let cause = format!("the space has had only {latest} changes");
                return Err(Error::new(ErrorKind::Conflict, cause)
                    .with_hint("it has been restored or deleted; follow it again from 0"));
            }
            let mut feed = Feed { changes: Vec::new(), next: request.after };
            let mut count = 0;
            let Some(space) = space.map(|space| space.id) else { return Ok(feed) };
            let limit = request.limit.clamp(1, MOST_CHANGES);
            for logged in tx.next_changes(space, request.after.cast_signed(), limit)? {
                let Logged { number, action, cause, .. } = logged;
                let emptied = action == ChangeAction::Forgotten && logged.erased.is_none();
                let ids = match &logged.erased {
                    Some(numbers) => {
                        numbers.iter().map(|&number| MemoryId { space, number }).collect()
                    }
                    None if emptied => Vec::new(),
                    None => tx.ids_at(space, &Vec::from_iter(logged.each_slot()))?,
                };
                let is_paged = action == ChangeAction::Paged;
                let page = if is_paged { tx.page_of_change(space, number)? } else { None };
                let number = number.unsigned_abs();
                let at = Timestamp::from_parts(logged.at, 0)?;
                count += ids.len();
                feed.next = number;
                feed.changes.push(FeedItem { number, at, action, cause, ids, emptied, page });
                if count > MOST_IDS {
                    break;
                }
            }
            Ok(feed)
        })
    }
}
