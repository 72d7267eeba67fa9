//! The largest input that is accepted, and the checks against it.

use serde::Deserialize;
use serde_json::Value;

use super::{Error, Metadata, Result};
use crate::text::JsonSize;

const MAX_LABEL_BYTES: usize = 1024;
/// The JSON parser stops at 128, and what is stored must be readable inside a reply.
const MAX_JSON_DEPTH: usize = 120;

/// The largest input that is accepted.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// A memory's text.
    pub text_bytes: usize,
    /// A memory's tags and metadata together, as JSON.
    pub metadata_bytes: usize,
    /// A document's file, and its text.
    pub document_bytes: usize,
    /// One line of an import or a batch.
    pub request_bytes: usize,
    /// How deep JSON may nest, up to 120.
    pub json_depth: usize,
    /// How many keys and values one request or line of JSON may have. An object counts as ten.
    pub json_values: usize,
    /// How much a request to a server may read from the database at once.
    pub read_bytes: usize,
    /// How many times its own size a zip or gzip file may unpack to.
    pub expansion_ratio: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            text_bytes: 1 << 20,
            metadata_bytes: 64 << 10,
            document_bytes: 64 << 20,
            request_bytes: 32 << 20,
            json_depth: 64,
            json_values: 1_000_000,
            read_bytes: 96 << 20,
            expansion_ratio: 250,
        }
    }
}

impl Limits {
    /// Holds JSON to [`Self::json_depth`] and [`Self::json_values`] before it is parsed, since small
    /// values take up to 80 times their text. Returns about how many bytes it will take.
    pub fn check_json(&self, json: &[u8]) -> Result<usize> {
        let Self { json_depth, json_values, .. } = *self;
        let size = JsonSize::of(json);
        if size.depth > json_depth {
            let cause = format!("the JSON nests deeper than the limit of {json_depth}");
            return Err(Error::over_limit(cause, "flatten it", "json_depth", json_depth));
        }
        if size.values > json_values {
            let cause = format!("the JSON has more values than the limit of {json_values}");
            return Err(Error::over_limit(cause, "split it", "json_values", json_values));
        }
        Ok(size.parsed_bytes())
    }
}

pub(crate) fn validate_content(
    text: &str,
    tags: &[String],
    metadata: &Metadata,
    limits: &Limits,
) -> Result<()> {
    check_size("the text", text.len(), limits.text_bytes, "text_bytes")?;
    without_nul("text", text)?;
    if text.trim().is_empty() {
        return Err(Error::invalid("the text is empty").with_hint("give something to remember"));
    }
    validate_labels(tags, metadata, limits)
}

pub(crate) fn validate_labels(tags: &[String], metadata: &Metadata, limits: &Limits) -> Result<()> {
    tags.iter().try_for_each(|tag| validate_label("tag", tag))?;
    validate_depth(metadata, limits)?;
    if tags.is_empty() && metadata.is_empty() {
        return Ok(());
    }
    let bytes = serde_json::to_vec(&(tags, metadata)).map_err(Error::invalid)?.len();
    check_size("the metadata with the tags", bytes, limits.metadata_bytes, "metadata_bytes")
}

pub(crate) fn validate_depth(metadata: &Metadata, limits: &Limits) -> Result<()> {
    let depth = limits.json_depth.min(MAX_JSON_DEPTH);
    if metadata.values().any(|value| nests_deeper(value, depth.saturating_sub(1))) {
        let cause = format!("the metadata nests deeper than the limit of {depth}");
        return Err(Error::over_limit(cause, "flatten it", "json_depth", depth));
    }
    Ok(())
}

pub(crate) fn validate_label(field: &str, label: &str) -> Result<()> {
    without_nul(field, label)?;
    if label.is_empty() || label.len() > MAX_LABEL_BYTES {
        return Err(Error::invalid(format!("the {field} has {} bytes", label.len()))
            .with_hint(format!("give it 1 to {MAX_LABEL_BYTES}")));
    }
    Ok(())
}

pub(crate) fn check_size(what: &str, bytes: usize, limit: usize, setting: &str) -> Result<()> {
    if bytes > limit {
        let cause = format!("{what} has {bytes} bytes, over the limit of {limit}");
        return Err(Error::over_limit(cause, "split it", setting, limit));
    }
    Ok(())
}

/// PostgreSQL can't store one, and both databases must take the same input.
pub(crate) fn without_nul(field: &str, text: &str) -> Result<()> {
    text.find('\0').map_or(Ok(()), |place| {
        Err(Error::invalid(format!("the {field} has a NUL character at byte {}", place + 1))
            .with_hint("remove it; only text can be stored"))
    })
}

fn nests_deeper(value: &Value, allowed: usize) -> bool {
    let deeper = |inner| nests_deeper(inner, allowed - 1);
    match value {
        Value::Array(items) => allowed == 0 || items.iter().any(deeper),
        Value::Object(fields) => allowed == 0 || fields.values().any(deeper),
        _ => false,
    }
}
