//! The little that a scan needs of each memory, kept apart so that a million fit in the cache.

use super::{IndexEntry, Label};
use crate::Kind;

#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    /// Its session's label plus one, or 0.
    session: u32,
    /// The mean number of terms in its passages.
    pub(super) passage_length: u16,
    /// Its kind, if only that can keep it out of the usual view.
    pub(super) plain_kind: Option<Kind>,
}

impl Outline {
    pub(super) fn of(entry: &IndexEntry) -> Self {
        let traits = &entry.traits;
        let is_plain = !(traits.archived || traits.hidden || traits.kind.is_fact())
            && entry.extras().in_session_until.is_none()
            && entry.extras().audience.is_none();
        Self {
            session: entry.session.map_or(0, |label| label + 1),
            passage_length: (traits.length / u32::from(traits.passages.max(1)))
                .try_into()
                .unwrap_or(u16::MAX),
            plain_kind: is_plain.then_some(traits.kind),
        }
    }

    #[inline]
    pub(super) fn session(self) -> Option<Label> {
        self.session.checked_sub(1)
    }
}
