//! Who has written to a space.

use std::collections::BTreeSet;

use super::Tx;
use super::driver::{Row, ToParam, params};
use crate::types::SpaceId;
use crate::{Result, Timestamp, Trust};

impl Tx<'_> {
    /// The trusts of all that the space holds, in any version, held and hidden things included.
    pub(crate) fn trusts_in(&mut self, space: SpaceId) -> Result<BTreeSet<Trust>> {
        let selects = ["memories", "versions", "assertions", "pages", "threads"]
            .map(|table| format!("SELECT trust FROM memwell_{table} WHERE space = $1"));
        let trusts = self.all(&selects.join(" UNION "), &params![space], Row::parse)?;
        Ok(BTreeSet::from_iter(trusts))
    }

    /// When somebody first stored a memory through the channel, be it forgotten since.
    pub(crate) fn first_stored_through(
        &mut self,
        space: SpaceId,
        channel: &str,
    ) -> Result<Option<Timestamp>> {
        const SQL: &str = "SELECT at FROM memwell_changes
            WHERE space = $1 AND action = 'stored' AND writer LIKE $2 ORDER BY number LIMIT 1";
        let writers = format!("%/{channel}");
        self.first(SQL, &params![space, writers], Row::time)
    }
}
