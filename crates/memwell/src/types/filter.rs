use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::error::quoted;
use super::{Kind, Metadata, Predicate, TimeInput, serde_as_text};
use crate::{Error, Result};

const OPERATORS: [(&str, Comparison); 7] = [
    (">=", Comparison::GreaterOrEqual),
    ("<=", Comparison::LessOrEqual),
    ("!=", Comparison::NotEqual),
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    (">", Comparison::Greater),
    ("<", Comparison::Less),
];

/// Every clause is tested on every memory, so a filter's size multiplies a request's cost.
const MOST_CLAUSES: usize = 2000;
/// The clauses that search through a whole text or list.
const MOST_SEARCHES: usize = 200;
const MOST_BYTES: usize = 128 << 10;
const MOST_DEPTH: usize = 120;

/// Which memories a request is about. A memory must meet everything that is set.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// It is of one of these kinds; of any, if there are none.
    #[serde(rename = "kind", deserialize_with = "one_or_many")]
    pub kinds: Vec<Kind>,
    /// It belongs to this session.
    pub session: Option<String>,
    /// It belongs to no session.
    pub no_session: bool,
    /// It was said by this speaker.
    pub speaker: Option<String>,
    /// It has all of these tags.
    pub tags: Vec<String>,
    /// Its metadata meets all of these.
    #[serde(rename = "where", deserialize_with = "conditions")]
    pub metadata: Vec<Condition>,
    /// It meets this, whose paths start at its fields. A test of `id`, `text`, `source` or
    /// `updated_at` reads every memory.
    #[serde(rename = "match")]
    pub predicate: Option<Predicate>,
    /// It was said at this time or later.
    pub since: Option<TimeInput>,
    /// It was said at this time or earlier. A bare date includes its whole day.
    pub until: Option<TimeInput>,
}

impl Filter {
    pub(crate) fn check_size(&self) -> Result<()> {
        let mut size = FilterSize::default();
        for _ in 0..self.kinds.len() + self.tags.len() + self.metadata.len() {
            size.add_clause(0)?;
        }
        for text in self.tags.iter().chain(&self.session).chain(&self.speaker) {
            size.add_text(text)?;
        }
        for condition in &self.metadata {
            size.add_text(&condition.key)?;
            size.add_value(&condition.value)?;
        }
        self.predicate.as_ref().map_or(Ok(()), |predicate| predicate.add_to(&mut size, 0))
    }
}

/// Adds up the parts of a filter or a predicate, and fails at the first that is over a limit.
#[derive(Default)]
pub(super) struct FilterSize {
    clauses: usize,
    searches: usize,
    bytes: usize,
}

impl FilterSize {
    pub(super) fn add_clause(&mut self, depth: usize) -> Result<()> {
        self.clauses += 1;
        at_most(self.clauses, MOST_CLAUSES, "clauses")?;
        at_most(depth, MOST_DEPTH, "levels")
    }

    pub(super) fn add_search(&mut self) -> Result<()> {
        self.searches += 1;
        at_most(self.searches, MOST_SEARCHES, "`contains` clauses")
    }

    /// One byte more than its length, so that empty ones add up too.
    pub(super) fn add_text(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len() + 1;
        at_most(self.bytes, MOST_BYTES, "bytes of keys and values")
    }

    pub(super) fn add_value(&mut self, value: &Value) -> Result<()> {
        self.add_text(value.as_str().unwrap_or_default())?;
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.add_value(item)),
            Value::Object(fields) => fields.iter().try_for_each(|(key, inner)| {
                self.add_text(key)?;
                self.add_value(inner)
            }),
            _ => Ok(()),
        }
    }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::invalid(format!("the filter is over the limit of {limit} {what}"))
            .with_hint("split it into several requests, or test a tag or a key that they share"));
    }
    Ok(())
}

/// A typed test of one metadata value, written `priority>=10` or `project.name=apollo`.
///
/// Numbers compare as numbers and strings by code point. Values of different types are unequal
/// and have no order. A memory without the key meets no condition on it.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    key: String,
    comparison: Comparison,
    value: Value,
}

/// How a stored value must relate to a condition's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Condition {
    /// Dots in `key` reach into nested objects.
    pub fn new(key: impl Into<String>, comparison: Comparison, value: impl Into<Value>) -> Self {
        Self { key: key.into(), comparison, value: value.into() }
    }

    pub(crate) fn is_met_by(&self, metadata: &Metadata) -> bool {
        let Some(stored) = look_up(metadata, &self.key) else { return false };
        let order = order(stored, &self.value);
        match self.comparison {
            Comparison::Equal => order.is_some_and(Ordering::is_eq),
            Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

/// The value is JSON where it parses as JSON, and a string otherwise.
impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (key, rest) = text.split_at(text.find(['=', '<', '>', '!'])?);
            let (value, comparison) = (OPERATORS.iter())
                .find_map(|&(sign, comparison)| Some((rest.strip_prefix(sign)?, comparison)))?;
            let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value.trim()));
            (!key.trim().is_empty()).then(|| Self::new(key.trim(), comparison, value))
        };
        parse().ok_or_else(|| {
            Error::invalid(format!("{} is not a condition", quoted(text)))
                .with_hint("write KEY=VALUE, or compare with !=, <, <=, > or >=")
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operator = OPERATORS.iter().rfind(|(_, comparison)| *comparison == self.comparison);
        write!(f, "{}{}{}", self.key, operator.map_or("=", |(sign, _)| sign), self.value)
    }
}

serde_as_text!(Condition, "examples": ["priority>=10"]);

fn one_or_many<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Kind>, D::Error> {
    let many = match Value::deserialize(from)? {
        one @ Value::String(_) => Value::Array(vec![one]),
        many => many,
    };
    Vec::deserialize(many).map_err(serde::de::Error::custom)
}

/// Measured before they are parsed, since each may hold JSON.
fn conditions<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Condition>, D::Error> {
    let mut size = FilterSize::default();
    let parse = |text: String| size.add_text(&text).and_then(|()| text.parse());
    let parsed: Result<_> = Vec::deserialize(from)?.into_iter().map(parse).collect();
    parsed.map_err(serde::de::Error::custom)
}

fn look_up<'a>(metadata: &'a Metadata, key: &str) -> Option<&'a Value> {
    metadata.get(key).or_else(|| {
        let (outer, inner) = key.split_once('.')?;
        look_up(metadata.get(outer)?.as_object()?, inner)
    })
}

pub(super) fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare_numbers(a, b),
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        (a, b) => (a == b).then_some(Ordering::Equal),
    }
}

/// Whole numbers compare exactly, also where a float couldn't tell them apart.
fn compare_numbers(a: &Number, b: &Number) -> Option<Ordering> {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn conditions_compare_by_type() {
        let metadata = json!({
            "n": 9, "text": "9", "big": 9_007_199_254_740_993_u64, "done": true,
            "project": {"name": "apollo"}, "a.b": 1,
        });
        for (condition, expected) in [
            ("n>=10", false),
            ("n < 10", true),
            ("n=9.0", true),
            ("n=\"9\"", false),
            ("text=\"9\"", true),
            ("text>=1", false),
            ("text!=9", true),
            ("big>9007199254740992", true),
            ("done=true", true),
            ("project.name=apollo", true),
            ("a.b=1", true),
            ("missing!=1", false),
        ] {
            let parsed: Condition = condition.parse().unwrap();
            assert_eq!(parsed.to_string().parse::<Condition>().unwrap(), parsed);
            assert_eq!(parsed.is_met_by(metadata.as_object().unwrap()), expected, "{condition}");
        }
    }

    #[test]
    fn a_malformed_condition_is_an_error() {
        for text in ["", "priority", "=3", "a!3"] {
            assert!(text.parse::<Condition>().is_err(), "{text}");
        }
    }
}
