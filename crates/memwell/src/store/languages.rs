//! How much of what people write in a space isn't English.

use crate::types::Author;
use crate::{Memory, text};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Languages {
    pub(super) texts: i64,
    /// In thousandths of a text.
    pub(super) not_english: i64,
}

impl Languages {
    /// Counts people's own words, and what agents note of them.
    pub(crate) fn count(&mut self, memory: &Memory) {
        let is_note = memory.kind.is_note() && memory.trust > crate::Trust::External;
        if is_note || memory.is_original_text() && Author::of(memory) != Author::Other {
            self.texts += 1;
            self.not_english += (1000.0 * (1.0 - text::english_share(&memory.text))) as i64;
        }
    }

    /// Whether a tenth isn't English.
    pub(crate) fn need_multilingual(self) -> bool {
        self.texts > 0 && self.not_english >= 100 * self.texts
    }
}
