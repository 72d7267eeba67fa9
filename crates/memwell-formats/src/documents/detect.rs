//! Tells what a file holds.

use std::io::Read;
use std::path::Path;

use memwell::DocumentFormat::{self, Html, Markdown, Pdf, Text};
use serde::de::IgnoredAny;

use crate::decoding::{Encoding, UTF_8, decode, read_text};
use crate::records::{has_header, opens_with_tabbed_header};

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detected {
    /// JSON or JSON Lines, or an attempt at that.
    Json,
    /// CSV or TSV.
    Table,
    /// A document for [`read`](super::read).
    Document(DocumentFormat),
    /// Nothing that can be imported.
    Unknown,
}

/// Tells a file's format from its name (None for standard input) and its first 8 KiB or so.
pub fn detect(name: Option<&Path>, start: &[u8], encoding: Option<&'static Encoding>) -> Detected {
    // A PDF is binary, but some tools save it with a byte order mark.
    let mut unmarked = Vec::new();
    let is_read = decode(start, Some(UTF_8)).read_to_end(&mut unmarked).is_ok();
    if is_read && unmarked.trim_ascii_start().starts_with(b"%PDF-") {
        return Detected::Document(Pdf);
    }
    let text = read_text(start, encoding).ok().map(|file| file.text);
    let text = text.as_deref().map(str::trim_start);
    if text.is_some_and(opens_as_html) {
        return Detected::Document(Html);
    }
    if text.is_some_and(opens_with_json_object) {
        return Detected::Json;
    }
    let Some(name) = name else {
        return if text.is_some_and(has_header) { Detected::Table } else { Detected::Json };
    };
    let extension = name.extension().map(|end| end.to_string_lossy().to_ascii_lowercase());
    match extension.as_deref() {
        Some("jsonl" | "ndjson" | "json" | "af") => Detected::Json,
        Some("csv" | "tsv" | "tab") => Detected::Table,
        // Excel saves "Unicode text" so.
        Some("txt") if text.is_some_and(opens_with_tabbed_header) => Detected::Table,
        Some("md" | "markdown" | "mdx") => Detected::Document(Markdown),
        Some("txt" | "text" | "rst" | "log") => Detected::Document(Text),
        Some("html" | "htm" | "xhtml") => Detected::Document(Html),
        Some("pdf") => Detected::Document(Pdf),
        None if text.is_some_and(|text| text.starts_with(['[', '{']) && is_json(text)) => {
            Detected::Json
        }
        None if text.is_some_and(|text| is_prose(name, start, text)) => Detected::Document(Text),
        _ => Detected::Unknown,
    }
}

/// Only a whole page counts, since Markdown may well open with a `<div>` or a comment.
fn opens_as_html(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut rest = text.as_str();
    while let Some((_, after)) = [("<?xml", "?>"), ("<!--", "-->")]
        .iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start();
    }
    let mut words = rest.split(|c: char| c.is_ascii_whitespace() || c == '>');
    match words.next() {
        Some("<!doctype") => words.find(|word| !word.is_empty()) == Some("html"),
        first => matches!(first, Some("<html" | "<head")),
    }
}

/// The object may be broken, or cut off where the sample ends.
fn opens_with_json_object(text: &str) -> bool {
    let line = text.lines().next().unwrap_or_default().trim_end();
    let has_key = |inside: &str| inside.trim_start().starts_with(['"', '}']);
    let is_cut_off = || serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof());
    line.strip_prefix('{').is_some_and(has_key) && (line.ends_with('}') || is_cut_off())
}

fn is_json(start: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(start).map_or_else(|error| error.is_eof(), |_| true)
}

/// Scripts, settings such as `.env`, and padded binary files also lack an extension.
fn is_prose(name: &Path, start: &[u8], text: &str) -> bool {
    let is_hidden = name.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_padded = start.windows(4).any(|bytes| bytes == [0; 4]);
    !(is_hidden || is_padded || text.starts_with("#!"))
}
