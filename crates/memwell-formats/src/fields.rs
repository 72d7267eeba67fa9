//! A record's fields, as loosely as files have them.

use std::str::FromStr;

use memwell::TimeInput;
use serde_json::{Map, Value};

use crate::json_parsing::ONE_A_LINE;
use crate::{DateOrder, Error, times};

/// An object's fields, to be taken by name in any letter case. A null counts as absent.
#[derive(Debug)]
pub struct Fields {
    values: Map<String, Value>,
    date_order: Option<DateOrder>,
}

impl Fields {
    /// Fails if two keys differ only in case.
    pub fn new(object: Map<String, Value>) -> Result<Self, Error> {
        let mut fields = Map::new();
        for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
            if fields.insert(key.trim().to_lowercase(), value).is_some() {
                return Err(Error::new(format!("the key {key:?} is there twice"), "keep one"));
            }
        }
        Ok(Self { values: fields, date_order: None })
    }

    pub(crate) fn with_date_order(self, date_order: Option<DateOrder>) -> Self {
        Self { date_order, ..self }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    /// A missing field reads as null.
    pub(crate) fn get(&self, key: &str) -> &Value {
        self.values.get(key).unwrap_or(&Value::Null)
    }

    pub(crate) fn put(&mut self, key: &str, text: &str) {
        self.values.insert(key.into(), text.into());
    }

    /// Takes a time out, in any spelling that an import reads.
    pub(crate) fn time(&mut self, key: &str) -> Result<Option<TimeInput>, Error> {
        time_of(key, &self.take(key), self.date_order)
    }

    /// The keys that haven't been taken.
    pub fn into_unused(self) -> impl Iterator<Item = String> {
        self.values.into_iter().map(|(key, _)| key)
    }

    /// Takes a field out. A missing one reads as null.
    pub fn take(&mut self, key: &str) -> Value {
        self.values.remove(key).unwrap_or_default()
    }

    pub(crate) fn text(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.values.remove(key).map(|value| text_of(key, value)).transpose()
    }

    /// Takes a text out. An empty one counts as absent.
    pub fn label(&mut self, key: &str) -> Result<Option<String>, Error> {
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
    pub fn labels(&mut self, key: &str) -> Result<Vec<String>, Error> {
        match self.values.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take) {
            None => Ok(self.label(key)?.into_iter().collect()),
            Some(items) => {
                self.values.remove(key);
                items.into_iter().map(|item| text_of(key, item)).collect()
            }
        }
    }

    pub(crate) fn object(&mut self, key: &str) -> Result<Map<String, Value>, Error> {
        match self.values.remove(key) {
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

pub(crate) fn fields_of(value: Value) -> Result<Fields, Error> {
    match value {
        Value::Object(object) => Fields::new(object),
        other => Err(Error::new(format!("the record is {}", described(&other)), ONE_A_LINE)),
    }
}

/// The time in the field `key`. Null and an empty string are no time.
pub fn time_of(
    key: &str,
    value: &Value,
    order: Option<DateOrder>,
) -> Result<Option<TimeInput>, Error> {
    let time = match value {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => times::parse(text, order),
        Value::Number(number) => times::parse(&number.to_string(), order),
        other => return Err(wrong_type(key, other, "a string")),
    };
    time.map(Some).map_err(|error| error.within(format!("`{key}`")))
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
