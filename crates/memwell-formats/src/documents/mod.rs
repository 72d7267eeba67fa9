//! Text, Markdown, HTML and PDF, split into sections by their structure and never by size.

mod detect;
mod headings;
mod html;
mod lines;
mod markdown;
mod panics;
mod pdf;
mod spacing;
#[cfg(test)]
mod tests;

use memwell::{DocumentFormat, Limits, Section};

pub use self::detect::{Detected, detect};
use crate::Error;
use crate::decoding::{Encoding, FileText, read_text};

/// What was read from a document.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ParsedDocument {
    /// The text in reading order. No section is blank or holds a NUL.
    pub sections: Vec<Section>,
    /// What was guessed or left out.
    pub warnings: Vec<String>,
}

/// Reads a whole file. Both it and its text are held to `limits.document_bytes`. `encoding` is that
/// of a text without a byte order mark, in the place of a guess.
pub fn read(
    format: DocumentFormat,
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<ParsedDocument, Error> {
    let limit = limits.document_bytes;
    if bytes.len() > limit {
        return Err(over_limit("the file", limit));
    }
    let split = |decoded: FileText, sections: fn(&str) -> Vec<Section>| ParsedDocument {
        sections: sections(&decoded.text),
        warnings: decoded.warnings,
    };
    let read = match format {
        DocumentFormat::Text => split(read_text(bytes, encoding)?, lines::whole),
        DocumentFormat::Markdown => markdown::read(read_text(bytes, encoding)?),
        DocumentFormat::Html => split(read_text(bytes, encoding)?, html::sections),
        DocumentFormat::Pdf => pdf::read(bytes, limit)?,
        other => return Err(Error::new(format!("{other} has no reader"), "save it as text")),
    };
    match read.sections.iter().map(|section| section.text.len()).sum::<usize>() > limit {
        true => Err(over_limit("the document's text", limit)),
        false => Ok(read),
    }
}

fn over_limit(what: &str, limit: usize) -> Error {
    Error::new(
        format!("{what} is over the limit of {limit} bytes"),
        "split the document, or raise limits.document_bytes in the config file",
    )
}
