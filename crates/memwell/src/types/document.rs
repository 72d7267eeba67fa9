//! Documents, on their way to being passages.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Metadata, TimeInput, Trust, named_enum};

named_enum! {
    /// What a document was read from.
    DocumentFormat as "document format" {
        /// Plain text.
        Text = "text",
        /// Markdown.
        Markdown = "markdown",
        /// A web page.
        Html = "html",
        /// PDF.
        Pdf = "pdf",
    }
}

/// A document to store as passages.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewDocument {
    /// What identifies it, such as its full path. Importing it again replaces its passages.
    pub location: String,
    /// The short name that its passages cite; by default, the location.
    pub source: Option<String>,
    /// What it was read from.
    pub format: DocumentFormat,
    /// Its text in reading order.
    pub sections: Vec<Section>,
    /// When it was written; by default, now.
    pub at: Option<TimeInput>,
    /// By default `User`, which is right for documents that the person keeps and relies on.
    pub trust: Option<Trust>,
    /// The user wrote it, so its "I" is the user. Otherwise that holds only for a file named `USER.md`.
    #[serde(default)]
    pub mine: bool,
    /// Replace the stored passages even if they are more trusted.
    #[serde(default)]
    pub force: bool,
    /// Only count what would be stored.
    #[serde(default)]
    pub dry_run: bool,
    /// Labels for each of its passages.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Values for each of its passages.
    #[serde(default)]
    pub metadata: Metadata,
}

impl NewDocument {
    /// A document whose author isn't known.
    pub fn new(
        location: impl Into<String>,
        format: DocumentFormat,
        sections: Vec<Section>,
    ) -> Self {
        Self {
            location: location.into(),
            source: None,
            format,
            sections,
            at: None,
            trust: None,
            mine: false,
            force: false,
            dry_run: false,
            tags: Vec::new(),
            metadata: Metadata::new(),
        }
    }
}

/// The text under one heading or on one page. A long one is split into several passages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Section {
    /// Kept word for word. An empty line parts two paragraphs.
    pub text: String,
    /// The headings that it stands under, outermost first.
    #[serde(default)]
    pub headings: Vec<String>,
    /// Its page, from 1.
    pub page: Option<u32>,
    /// The line that it starts on, from 1, where its lines are the file's own.
    pub line: Option<u32>,
}

impl Section {
    /// A section without a place.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Where a passage stands in its document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// The document's location.
    pub document: String,
    /// What the document was read from.
    pub format: DocumentFormat,
    /// Its number among the document's passages, from 1.
    pub number: u32,
    /// The headings that it stands under, outermost first.
    pub headings: Vec<String>,
    /// Its page, from 1.
    pub page: Option<u32>,
    /// Its first and last line, from 1.
    pub lines: Option<(u32, u32)>,
}

/// The place within the document, such as `Setup › Linux, lines 10–24`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = (!self.headings.is_empty()).then(|| self.headings.join(" › "));
        let page = self.page.map(|page| format!("page {page}"));
        let lines = self.lines.map(|(first, last)| match first == last {
            true => format!("line {first}"),
            false => format!("lines {first}–{last}"),
        });
        let within = page.or(lines).unwrap_or_else(|| format!("passage {}", self.number));
        f.write_str(&headings.into_iter().chain([within]).collect::<Vec<_>>().join(", "))
    }
}
