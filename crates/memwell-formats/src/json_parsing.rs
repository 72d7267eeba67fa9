//! Parses one JSON value as other programs write it, within the limit on depth.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::lines::text_in;
use crate::{Error, sanitize_json};

pub(crate) const ONE_A_LINE: &str = r#"write one JSON object a line, such as {"text":"Hello"}"#;

/// A value of a file, or why it can't be parsed, with where it stands.
pub(crate) struct LocatedValue {
    pub(crate) line: u64,
    /// The list that it stands in, from 1.
    pub(crate) list: Option<u32>,
    pub(crate) value: Result<Value, Error>,
}

pub(crate) fn too_deep(limit: usize) -> Error {
    let cause = format!("the JSON nests deeper than the limit of {limit}");
    Error::new(cause, "flatten it, or raise limits.json_depth in the config file")
}

/// A comment, or the fence of a code block that the text was copied from.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    ["#", "//", "```"].iter().any(|mark| line.starts_with(mark.as_bytes()))
}

pub(crate) fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, Error> {
    let text = text_in(bytes)?;
    let value = serde_json::from_str(text).or_else(|error| {
        serde_json::from_slice(&sanitize_json(mended(text).as_bytes())).map_err(|_| error)
    });
    let value = value.map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at byte ");
        match cause.starts_with("recursion limit") {
            true => too_deep(max_depth),
            false if error.line() > 1 => {
                Error::new(format!("broken JSON: {cause} of this record"), "correct it")
            }
            false => Error::new(format!("broken JSON: {cause}"), ONE_A_LINE),
        }
    })?;
    if depth(&value) > max_depth { Err(too_deep(max_depth)) } else { Ok(value) }
}

/// Mends what JavaScript and Python write and JSON lacks: NaN, Infinity, and a trailing comma.
fn mended(text: &str) -> String {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity|,[ \t\n]*[\]}]"#)
            .expect("the pattern is a constant")
    });
    let token = |found: &Captures| match &found[0] {
        "NaN" | "Infinity" | "-Infinity" => "null".to_owned(),
        text => text.strip_prefix(',').unwrap_or(text).to_owned(),
    };
    TOKENS.replace_all(text, token).into()
}

/// How deep a value's arrays and objects nest.
fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
