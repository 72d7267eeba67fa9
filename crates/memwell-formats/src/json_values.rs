//! JSON of any length and layout, a value at a time. A list is never held whole.
//!
//! This only finds where each value ends, so that a broken one spoils no other.

use std::io::{self, BufRead};

use memwell::Limits;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::Error;
use crate::json_parsing::{LocatedValue, is_comment, parse, too_deep};
use crate::lines::too_long;

/// The keys under which a dump wraps its records.
pub(crate) const WRAPPERS: [&str; 3] = ["results", "memories", "conversations"];
/// At this multiple of the limit, nothing more is read.
const HOPELESS_DEPTH: usize = 16;

pub(crate) struct JsonValues<R> {
    reader: R,
    limits: Limits,
    line: u64,
    /// How many lists have begun at the top.
    lists: u32,
    is_in_list: bool,
    /// The start of the object that the present list stands in. It comes last, with the list empty.
    wrapper: Option<Vec<u8>>,
    has_ended: bool,
}

/// Whether a text that starts so has values that span lines, or lines that may be of any length.
pub(crate) fn needs_scanning(start: &[u8]) -> bool {
    let before: usize = (start.split_inclusive(|&byte| byte == b'\n'))
        .take_while(|line| !line.trim_ascii_start().starts_with(b"{") && !opens_a_list(line))
        .map(<[u8]>::len)
        .sum();
    let start = start[before..].trim_ascii();
    let mut values = Deserializer::from_slice(start).into_iter::<IgnoredAny>();
    let spans_lines = match values.next() {
        Some(Ok(_)) => start[..values.byte_offset()].contains(&b'\n'),
        Some(Err(error)) if error.is_eof() => start.contains(&b'\n'),
        _ => start.starts_with(b"{\n"),
    };
    spans_lines || opens_a_list(start) || wrapper_length(start).is_some()
}

fn opens_a_list(text: &[u8]) -> bool {
    let inside = text.trim_ascii_start().strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    inside.is_some_and(|inside| inside.first().is_none_or(|byte| b"{[]/#".contains(byte)))
}

/// The length of a wrapper up to and with its `[`, as in `{"count":2,"results":[`.
fn wrapper_length(start: &[u8]) -> Option<usize> {
    fn scalar(text: &[u8]) -> Option<(Value, &[u8])> {
        let mut values = Deserializer::from_slice(text).into_iter::<Value>();
        let value = values.next()?.ok().filter(|value| !value.is_object() && !value.is_array())?;
        Some((value, text[values.byte_offset()..].trim_ascii_start()))
    }
    let mut rest = start.strip_prefix(b"{")?;
    loop {
        let (key, after) = scalar(rest)?;
        let key = key.as_str()?.to_lowercase();
        let value = after.strip_prefix(b":")?;
        if let Some(inside) = value.trim_ascii_start().strip_prefix(b"[") {
            return WRAPPERS.contains(&&*key).then_some(start.len() - inside.len());
        }
        rest = scalar(value).filter(|_| key != "text" && key != "content")?.1.strip_prefix(b",")?;
    }
}

impl<R: BufRead> JsonValues<R> {
    pub(crate) fn new(reader: R, limits: Limits) -> Self {
        Self {
            reader,
            limits,
            line: 1,
            lists: 0,
            is_in_list: false,
            wrapper: None,
            has_ended: false,
        }
    }

    fn find(&mut self) -> io::Result<Option<LocatedValue>> {
        loop {
            let rest = self.reader.fill_buf()?;
            let line = self.line;
            let value = match *rest {
                [] if self.is_in_list => Err(self.cut_off()),
                [] => return Ok(None),
                [b' ' | b'\t' | b'\n' | b'\r' | b',' | b';', ..] => {
                    self.advance(1)?;
                    continue;
                }
                [b'[', ..] if !self.is_in_list => {
                    self.is_in_list = true;
                    self.lists += 1;
                    self.advance(1)?;
                    continue;
                }
                [b']', ..] if self.is_in_list => {
                    self.is_in_list = false;
                    let Some(wrapper) = self.wrapper.take() else {
                        self.advance(1)?;
                        continue;
                    };
                    self.scan(wrapper, 2)?
                }
                [b'{', ..]
                    if !self.is_in_list
                        && let Some(length) = wrapper_length(rest) =>
                {
                    self.wrapper = Some(rest[..length].to_vec());
                    self.is_in_list = true;
                    self.lists += 1;
                    self.advance(length)?;
                    continue;
                }
                [b'{' | b'[' | b'"', ..] => self.scan(Vec::new(), 0)?,
                [first, ..] => {
                    let is_comment = is_comment(rest) || first == b'/';
                    let is_in_list = self.is_in_list && !is_comment;
                    self.skip_to(|byte| byte == b'\n' || is_in_list && b",]".contains(&byte))?;
                    if is_comment {
                        continue;
                    }
                    Err(Error::new("this is no JSON object", "remove it"))
                }
            };
            let list = self.is_in_list.then_some(self.lists);
            return Ok(Some(LocatedValue { line, list, value }));
        }
    }

    /// Reads on to the end of the value whose start is in `bytes`.
    fn scan(&mut self, mut bytes: Vec<u8>, mut depth: usize) -> io::Result<Result<Value, Error>> {
        let Limits { request_bytes, json_depth, .. } = self.limits;
        let mut is_in_string = false;
        let mut is_escaped = false;
        let mut length = bytes.len();
        loop {
            let rest = self.reader.fill_buf()?;
            if rest.is_empty() {
                return Ok(Err(self.cut_off()));
            }
            let end = rest.iter().position(|&byte| {
                match (is_in_string, byte) {
                    // No string holds a line break, so its quote is missing.
                    (true, b'\n') if !self.is_in_list => return true,
                    (true, _) if is_escaped => is_escaped = false,
                    (true, b'\\') => is_escaped = true,
                    (true, b'\n') | (_, b'"') => is_in_string = !is_in_string,
                    (false, b'{' | b'[') => depth += 1,
                    (false, b'}' | b']') => depth = depth.saturating_sub(1),
                    _ => {}
                }
                depth == 0 && !is_in_string
            });
            let part = &rest[..end.map_or(rest.len(), |end| end + 1)];
            length += part.len();
            if length <= request_bytes {
                bytes.extend_from_slice(part);
            }
            let count = part.len();
            self.advance(count)?;
            if depth > json_depth.saturating_mul(HOPELESS_DEPTH) {
                self.has_ended = true;
                return Ok(Err(too_deep(json_depth)));
            }
            if end.is_some() && length > request_bytes {
                return Ok(Err(too_long("record", request_bytes)));
            }
            if end.is_some() {
                return Ok(parse(&bytes, json_depth));
            }
        }
    }

    fn skip_to(&mut self, is_end: impl Fn(u8) -> bool) -> io::Result<()> {
        loop {
            let rest = self.reader.fill_buf()?;
            let count = rest.iter().position(|&byte| is_end(byte)).unwrap_or(rest.len());
            if count == 0 {
                return Ok(());
            }
            self.advance(count)?;
        }
    }

    fn advance(&mut self, count: usize) -> io::Result<()> {
        let passed = &self.reader.fill_buf()?[..count];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.reader.consume(count);
        Ok(())
    }

    fn cut_off(&mut self) -> Error {
        self.has_ended = true;
        Error::new(
            "the file ends in the middle of its JSON, or a bracket or a quote is missing from here on",
            "correct it, or download or copy it again",
        )
    }
}

impl<R: BufRead> Iterator for JsonValues<R> {
    type Item = LocatedValue;

    fn next(&mut self) -> Option<LocatedValue> {
        if self.has_ended {
            return None;
        }
        self.find().unwrap_or_else(|error| {
            self.has_ended = true;
            Some(LocatedValue { line: self.line, list: None, value: Err(Error::unreadable(error)) })
        })
    }
}
