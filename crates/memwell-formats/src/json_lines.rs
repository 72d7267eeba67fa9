//! One JSON object a line, streamed. A bad line spoils no other.

use std::io::{BufRead, Read};
use std::str::FromStr;

use memwell::Limits;
use serde_json::{Map, Value};

use crate::Error;

const BOM: &[u8] = "\u{FEFF}".as_bytes();
const ONE_A_LINE: &str = r#"write one JSON object a line, such as {"text":"Hello"}"#;

/// Yields each line's number, from 1, and its fields. Blank lines are passed over.
pub struct JsonLines<R> {
    /// Gone once nothing more can be read from it.
    reader: Option<R>,
    limits: Limits,
    number: u64,
    line: Vec<u8>,
}

impl<R: BufRead> JsonLines<R> {
    /// Holds no more than one line within the limits in memory.
    pub fn new(reader: R, limits: Limits) -> Self {
        Self { reader: Some(reader), limits, number: 0, line: Vec::new() }
    }

    /// Whether there was a line.
    fn read_line(&mut self) -> Result<bool, Error> {
        let Some(mut reader) = self.reader.take() else { return Ok(false) };
        let unreadable = |error| Error::new(error, "the lines from here on were not read");
        let limit = self.limits.request_bytes;
        self.line.clear();
        let mut within_limit = (&mut reader).take((limit as u64).saturating_add(1));
        if within_limit.read_until(b'\n', &mut self.line).map_err(unreadable)? == 0 {
            return Ok(false);
        }
        if self.number == 1 && matches!(self.line[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Error::new("the file is in UTF-16", "save it as UTF-8"));
        }
        let is_too_long = self.line.len() > limit && !self.line.ends_with(b"\n");
        if is_too_long {
            reader.skip_until(b'\n').map_err(unreadable)?;
        }
        self.reader = Some(reader);
        match is_too_long {
            false => Ok(true),
            true => Err(Error::new(
                format!("the line is over the limit of {limit} bytes"),
                "split it, or raise limits.request_bytes in the config file",
            )),
        }
    }
}

impl<R: BufRead> Iterator for JsonLines<R> {
    type Item = (u64, Result<Fields, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.number += 1;
            match self.read_line() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some((self.number, Err(error))),
            }
            // On any line, since files get joined.
            let line = self.line.strip_prefix(BOM).unwrap_or(&self.line).trim_ascii_end();
            if !line.is_empty() {
                return Some((self.number, parse(line, self.limits.json_depth)));
            }
        }
    }
}

fn parse(line: &[u8], max_depth: usize) -> Result<Fields, Error> {
    let line = str::from_utf8(line).map_err(|error| {
        let cause = format!("invalid UTF-8 at byte {}", error.valid_up_to() + 1);
        Error::new(cause, "save the file as UTF-8")
    })?;
    if let Some(place) = line.find('\0') {
        let cause = format!("a NUL character at byte {}", place + 1);
        return Err(Error::new(cause, "remove it, and check that the file is UTF-8 text"));
    }
    let too_deep = || {
        let cause = format!("the JSON nests deeper than the limit of {max_depth}");
        Error::new(cause, "flatten it, or raise limits.json_depth in the config file")
    };
    let value: Value = serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at byte ");
        match cause.starts_with("recursion limit") {
            true => too_deep(),
            false => Error::new(format!("broken JSON: {cause}"), ONE_A_LINE),
        }
    })?;
    match value {
        _ if depth(&value) > max_depth => Err(too_deep()),
        Value::Object(object) => Fields::new(object),
        other => Err(Error::new(format!("the line is {}", described(&other)), ONE_A_LINE)),
    }
}

/// How deep its arrays and objects nest.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn described(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// An object's fields, to be taken by name in any letter case. A null counts as absent.
#[derive(Debug)]
pub struct Fields(Map<String, Value>);

impl Fields {
    /// Fails if two keys differ only in case.
    pub fn new(object: Map<String, Value>) -> Result<Self, Error> {
        let mut fields = Map::new();
        for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
            if fields.insert(key.trim().to_lowercase(), value).is_some() {
                return Err(Error::new(format!("the key {key:?} is there twice"), "keep one"));
            }
        }
        Ok(Self(fields))
    }

    /// The keys that haven't been taken.
    pub fn into_unused(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(key, _)| key)
    }

    /// Null where there is none.
    pub(crate) fn take(&mut self, key: &str) -> Value {
        self.0.remove(key).unwrap_or_default()
    }

    pub(crate) fn text(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.0.remove(key).map(|value| text_of(key, value)).transpose()
    }

    /// An empty one counts as absent.
    pub(crate) fn label(&mut self, key: &str) -> Result<Option<String>, Error> {
        Ok(self.text(key)?.filter(|label| !label.is_empty()))
    }

    pub(crate) fn parsed<T>(&mut self, key: &str) -> Result<Option<T>, Error>
    where
        T: FromStr<Err = memwell::Error>,
    {
        let parsed = self.label(key)?.map(|text| text.trim().parse()).transpose();
        parsed.map_err(|error| Error::from(error).within(format!("`{key}`")))
    }

    /// One label by itself is a list of one.
    pub(crate) fn labels(&mut self, key: &str) -> Result<Vec<String>, Error> {
        match self.0.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take) {
            None => Ok(self.label(key)?.into_iter().collect()),
            Some(items) => {
                self.0.remove(key);
                items.into_iter().map(|item| text_of(key, item)).collect()
            }
        }
    }

    pub(crate) fn object(&mut self, key: &str) -> Result<Map<String, Value>, Error> {
        match self.0.remove(key) {
            None => Ok(Map::new()),
            Some(Value::Object(object)) => Ok(object),
            Some(other) => Err(wrong_type(key, &other, "an object")),
        }
    }
}

/// Ids are often written as whole numbers.
fn text_of(key: &str, value: Value) -> Result<String, Error> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        other => Err(wrong_type(key, &other, "a string")),
    }
}

fn wrong_type(key: &str, found: &Value, wanted: &str) -> Error {
    Error::new(format!("`{key}` is {}", described(found)), format!("make it {wanted}"))
}
