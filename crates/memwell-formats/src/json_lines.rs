//! One JSON object a line, streamed. A bad line spoils no other.

use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use memwell::Limits;
use memwell_text::{Decoded, Encoding, UTF_8, decode};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::fields::{Fields, fields_of};
use crate::json_values::LocatedValue;
use crate::{Error, ErrorDetail, replace_lone_surrogates};

pub(crate) const ONE_A_LINE: &str = r#"write one JSON object a line, such as {"text":"Hello"}"#;

/// Yields each line's number, from 1, and its fields. Blank lines and comments are passed over.
pub struct JsonLines<R> {
    /// `None` once nothing more can be read from it.
    reader: Option<R>,
    limits: Limits,
    number: u64,
    line: Vec<u8>,
}

impl<R: Read> JsonLines<BufReader<Decoded<R>>> {
    /// Reads UTF-8, or UTF-16 with a byte order mark, and yields each line as soon as it has come.
    /// Holds no more than one line within the limits in memory.
    pub fn new(raw: R, limits: Limits) -> Self {
        Self::of_text(BufReader::new(decode(raw, Some(UTF_8))), limits)
    }
}

impl<R: BufRead> JsonLines<R> {
    pub(crate) fn of_text(reader: R, limits: Limits) -> Self {
        Self { reader: Some(reader), limits, number: 0, line: Vec::new() }
    }

    pub(crate) fn values(mut self) -> impl Iterator<Item = LocatedValue> {
        std::iter::from_fn(move || self.next_value())
    }

    fn next_value(&mut self) -> Option<LocatedValue> {
        loop {
            self.number += 1;
            let value = match self.read_line() {
                Ok(true) => {
                    let line = self.line.trim_ascii_end();
                    if line.is_empty() || is_comment(line.trim_ascii_start()) {
                        continue;
                    }
                    let line = line.strip_suffix(b",").unwrap_or(line);
                    (self.limits.check_json(line).map_err(Error::from))
                        .and_then(|_| parse(line, self.limits.json_depth))
                }
                Ok(false) => return None,
                Err(error) => Err(error),
            };
            return Some(LocatedValue { line: self.number, list: None, value });
        }
    }

    /// Whether there was a line.
    fn read_line(&mut self) -> Result<bool, Error> {
        let Some(mut reader) = self.reader.take() else { return Ok(false) };
        let limit = self.limits.request_bytes;
        let is_too_long = !read_line_within(&mut reader, &mut self.line, limit)?;
        if self.line.is_empty() {
            return Ok(false);
        }
        self.reader = Some(reader);
        match is_too_long {
            false => Ok(true),
            true => Err(too_long("line", limit)),
        }
    }
}

impl<R: BufRead> Iterator for JsonLines<R> {
    type Item = (u64, Result<Fields, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_value().map(|LocatedValue { line, value, .. }| (line, value.and_then(fields_of)))
    }
}

/// Says whether the line fits. One that doesn't is passed over, and only its start is kept.
pub(crate) fn read_line_within(
    reader: &mut impl BufRead,
    line: &mut Vec<u8>,
    limit: usize,
) -> Result<bool, Error> {
    line.clear();
    reader
        .take((limit as u64).saturating_add(1))
        .read_until(b'\n', line)
        .map_err(Error::unreadable)?;
    let fits = line.len() <= limit || line.ends_with(b"\n");
    if !fits {
        reader.skip_until(b'\n').map_err(Error::unreadable)?;
    }
    // Where files were joined, each has left its byte order mark at the start of a line.
    if let Some((_, mark_bytes)) = Encoding::for_bom(line).filter(|(it, _)| *it == UTF_8) {
        line.drain(..mark_bytes);
    }
    Ok(fits)
}

pub(crate) fn too_long(what: &str, limit: usize) -> Error {
    Error::new(
        format!("the {what} is over the limit of {limit} bytes"),
        "split it, or raise limits.request_bytes in the config file",
    )
}

pub(crate) fn too_deep(limit: usize) -> Error {
    let cause = format!("the JSON nests deeper than the limit of {limit}");
    Error::new(cause, "flatten it, or raise limits.json_depth in the config file")
}

/// A comment, or the fence of a code block that the text was copied from.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    ["#", "//", "```"].iter().any(|mark| line.starts_with(mark.as_bytes()))
}

pub(crate) fn text_in(bytes: &[u8]) -> Result<&str, Error> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let cause = format!("invalid UTF-8 at byte {}", error.valid_up_to() + 1);
        Error::new(cause, "save the file as UTF-8").with_detail(ErrorDetail::WrongEncoding)
    })?;
    text.find('\0').map_or(Ok(text), |place| {
        let cause = format!("a NUL character at byte {}", place + 1);
        Err(Error::new(cause, "remove it, and check that the file is UTF-8 text"))
    })
}

pub(crate) fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, Error> {
    let text = text_in(bytes)?;
    let value = serde_json::from_str(text).or_else(|error| {
        serde_json::from_slice(&replace_lone_surrogates(mended(text).as_bytes())).map_err(|_| error)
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

/// Removes what JavaScript and Python write and JSON lacks: NaN, and a comma after the last item.
fn mended(text: &str) -> String {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|,[ \t\n]*[\]}]"#).expect("the pattern is a constant")
    });
    let token = |found: &Captures| match &found[0] {
        "NaN" => "null".to_owned(),
        text => text.strip_prefix(',').unwrap_or(text).to_owned(),
    };
    TOKENS.replace_all(text, token).into()
}

/// How deep its arrays and objects nest.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
