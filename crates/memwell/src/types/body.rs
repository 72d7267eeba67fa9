//! What a memory is, with the parts that only its kind has.
//!
//! The engine never compares kinds. It matches on [`Body`] without a wildcard, or asks one of the
//! questions here, so the compiler finds every place that a new kind touches.

use super::purpose::Purpose;
use super::{Intent, Kind, Memory, PageKind, Place, Role};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Body<'a> {
    /// A turn of a conversation.
    Message {
        role: Role,
    },
    /// `heading` is the one that it stood under in its file.
    Note {
        heading: Option<&'a str>,
    },
    /// A note that stands for a fact, an edit or an undone change, until the owner releases it.
    Waiting(Intent),
    /// A part of a document.
    Passage(Option<&'a Place>),
    /// The latest text of a file or a skill, which is how those are recalled.
    Page {
        kind: PageKind,
        name: &'a str,
    },
    Fact,
    Summary(Option<Purpose>),
    Item,
}

impl Memory {
    pub(crate) fn body(&self) -> Body<'_> {
        match self.kind {
            Kind::Message => Body::Message { role: self.role },
            Kind::Note => match self.intent {
                Some(intent) => Body::Waiting(intent),
                None => {
                    Body::Note { heading: self.metadata.get("heading").and_then(|it| it.as_str()) }
                }
            },
            Kind::Passage => match self.page() {
                Some((kind, name)) => Body::Page { kind, name },
                None => Body::Passage(self.place.as_deref()),
            },
            Kind::Fact => Body::Fact,
            Kind::Summary => Body::Summary(self.tags.iter().find_map(|tag| tag.parse().ok())),
            Kind::Item => Body::Item,
        }
    }

    /// The page that it stands for, if it stands for one.
    pub(crate) fn page(&self) -> Option<(PageKind, &str)> {
        // No document's passage has this role.
        let place = self.place.as_ref().filter(|_| self.role == Role::System)?;
        Some((place.document.split_once(':')?.0.parse().ok()?, &self.source))
    }

    /// Somebody said or wrote it, as against what Memwell derives or keeps for a page or a program.
    pub(crate) fn is_original_text(&self) -> bool {
        match self.body() {
            Body::Message { .. } | Body::Note { .. } | Body::Passage(_) => true,
            Body::Waiting(_) | Body::Page { .. } | Body::Fact | Body::Summary(_) | Body::Item => {
                false
            }
        }
    }

    /// Its text is a copy of one in the ledger or among the pages, and changes only with that.
    pub(crate) fn is_copy(&self) -> bool {
        match self.body() {
            Body::Fact | Body::Page { .. } => true,
            Body::Message { .. }
            | Body::Note { .. }
            | Body::Waiting(_)
            | Body::Passage(_)
            | Body::Summary(_)
            | Body::Item => false,
        }
    }

    /// It is an assistant's turn.
    pub(crate) fn is_reply(&self) -> bool {
        self.kind.is_message() && self.role == Role::Assistant
    }
}

/// For rows and index entries, which have a kind but no body.
impl Kind {
    /// Memwell made it, and nobody said it in these words.
    pub(crate) fn is_derived(self) -> bool {
        match self {
            Self::Fact | Self::Summary => true,
            Self::Message | Self::Note | Self::Passage | Self::Item => false,
        }
    }

    /// It is written with `remember`, and is what a session's summary is made from.
    pub(crate) fn is_said(self) -> bool {
        match self {
            Self::Message | Self::Note => true,
            Self::Passage | Self::Fact | Self::Summary | Self::Item => false,
        }
    }

    /// It has a place among a session's turns.
    pub(crate) fn is_message(self) -> bool {
        match self {
            Self::Message => true,
            Self::Note | Self::Passage | Self::Fact | Self::Summary | Self::Item => false,
        }
    }

    /// It may come back in a memory file, and may belong to its session alone.
    pub(crate) fn is_note(self) -> bool {
        match self {
            Self::Note => true,
            Self::Message | Self::Passage | Self::Fact | Self::Summary | Self::Item => false,
        }
    }

    /// Its "I" is a document's author.
    pub(crate) fn is_passage(self) -> bool {
        match self {
            Self::Passage => true,
            Self::Message | Self::Note | Self::Fact | Self::Summary | Self::Item => false,
        }
    }

    /// The ledger decides whether it is current.
    pub(crate) fn is_fact(self) -> bool {
        match self {
            Self::Fact => true,
            Self::Message | Self::Note | Self::Passage | Self::Summary | Self::Item => false,
        }
    }

    /// It names its sources, and is erased with any of them.
    pub(crate) fn is_summary(self) -> bool {
        match self {
            Self::Summary => true,
            Self::Message | Self::Note | Self::Passage | Self::Fact | Self::Item => false,
        }
    }

    /// A program counts on reading it back under its key.
    pub(crate) fn is_item(self) -> bool {
        match self {
            Self::Item => true,
            Self::Message | Self::Note | Self::Passage | Self::Fact | Self::Summary => false,
        }
    }
}
