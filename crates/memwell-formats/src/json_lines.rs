//! One JSON object a line, streamed. A bad line spoils no other.

use std::io::{BufRead, BufReader, Read};

use memwell::Limits;
use memwell_text::{Decoded, UTF_8, decode};

use crate::Error;
use crate::fields::{Fields, fields_of};
use crate::json_parsing::{LocatedValue, is_comment, parse};
use crate::lines::{read_line_within, too_long};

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
        let fits = read_line_within(&mut reader, &mut self.line, limit)?;
        if self.line.is_empty() {
            return Ok(false);
        }
        self.reader = Some(reader);
        if fits { Ok(true) } else { Err(too_long("line", limit)) }
    }
}

impl<R: BufRead> Iterator for JsonLines<R> {
    type Item = (u64, Result<Fields, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_value().map(|LocatedValue { line, value, .. }| (line, value.and_then(fields_of)))
    }
}
