//! Tests of JSON values, joined by logic.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::quoted;
use super::filter::{FilterSize, order};
use super::{Memory, Metadata, TimeInput, Zone};
use crate::{Error, Result};

const TIMES: [&str; 3] = ["at", "created_at", "updated_at"];
const OTHER_FIELDS: [&str; 10] =
    ["id", "kind", "text", "role", "speaker", "session", "source", "trust", "tags", "metadata"];

/// A test, such as `{"any": [{"eq": [["metadata", "city"], "Taipei"]}, {"contains": [["tags"], "trip"]}]}`.
///
/// Each comparison has a path of keys, and a value. What is missing counts as null. Numbers compare
/// as numbers and strings by code point. Values of different types are unequal and have no order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Predicate {
    /// Every one holds. With none, it is true.
    All(Vec<Predicate>),
    /// At least one holds. With none, it is false.
    Any(Vec<Predicate>),
    /// It doesn't hold.
    Not(Box<Predicate>),
    /// Equal.
    Eq(Vec<String>, Value),
    /// Less.
    Lt(Vec<String>, Value),
    /// Less or equal.
    Le(Vec<String>, Value),
    /// Greater.
    Gt(Vec<String>, Value),
    /// Greater or equal.
    Ge(Vec<String>, Value),
    /// A list has the value, or a string has it as a part.
    Contains(Vec<String>, Value),
    /// The same, in any letter case.
    ContainsIgnoringCase(Vec<String>, Value),
    /// One of these strings, which counts as one clause however many they are. It has no JSON form.
    #[doc(hidden)]
    #[serde(skip)]
    Among(Vec<String>, Arc<BTreeSet<String>>),
}

/// Written out, since many tools can't follow a schema that refers to itself.
impl JsonSchema for Predicate {
    fn schema_name() -> Cow<'static, str> {
        "Predicate".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "minProperties": 1,
            "maxProperties": 1,
            "description": "`all` or `any` with a list of predicates, `not` with one, or `eq`, `lt`, \
                `le`, `gt`, `ge`, `contains` or `contains_ignoring_case` with a path of keys and a value",
            "examples": [{"not": {"eq": [["metadata", "city"], "Taipei"]}}],
        })
    }
}

type Look<'a, 'v> = &'a dyn Fn(&[String]) -> Option<&'v Value>;
/// By path, so that a long text is put into lower case once and not for each clause.
type LowerCased<'p> = HashMap<&'p [String], Value>;

impl Predicate {
    /// Holds it to the limits on a filter's size, as every operation that takes one does.
    pub fn check_size(&self) -> Result<()> {
        self.add_to(&mut FilterSize::default(), 0)
    }

    pub(super) fn add_to(&self, size: &mut FilterSize, depth: usize) -> Result<()> {
        size.add_clause(depth)?;
        match self {
            Self::All(parts) | Self::Any(parts) => {
                return parts.iter().try_for_each(|part| part.add_to(size, depth + 1));
            }
            Self::Not(inner) => return inner.add_to(size, depth + 1),
            Self::Among(..) => {}
            Self::Contains(_, value) | Self::ContainsIgnoringCase(_, value) => {
                size.add_search()?;
                size.add_value(value)?;
            }
            Self::Eq(_, value)
            | Self::Lt(_, value)
            | Self::Le(_, value)
            | Self::Gt(_, value)
            | Self::Ge(_, value) => size.add_value(value)?,
        }
        self.path().unwrap_or_default().iter().try_for_each(|key| size.add_text(key))
    }

    /// With paths that start in this object.
    pub(crate) fn is_met_by(&self, object: &Metadata) -> bool {
        self.holds(&|path| within(object, path), &mut LowerCased::new())
    }

    fn holds<'p>(&'p self, look: Look, lower_cased: &mut LowerCased<'p>) -> bool {
        let found = |path: &[String]| look(path).unwrap_or(&Value::Null);
        let ordered = |path: &[String], value: &Value| {
            order(found(path), value).filter(|_| value.is_number() || value.is_string())
        };
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(look, lower_cased)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(look, lower_cased)),
            Self::Not(inner) => !inner.holds(look, lower_cased),
            Self::Eq(path, value) => is_same(found(path), value),
            Self::Lt(path, value) => ordered(path, value).is_some_and(|it| it.is_lt()),
            Self::Le(path, value) => ordered(path, value).is_some_and(|it| it.is_le()),
            Self::Gt(path, value) => ordered(path, value).is_some_and(|it| it.is_gt()),
            Self::Ge(path, value) => ordered(path, value).is_some_and(|it| it.is_ge()),
            Self::Contains(path, value) => contains(found(path), value),
            Self::ContainsIgnoringCase(path, value) => {
                let whole = lower_cased.entry(path).or_insert_with(|| in_lower_case(found(path)));
                contains(whole, &in_lower_case(value))
            }
            Self::Among(path, texts) => found(path).as_str().is_some_and(|it| texts.contains(it)),
        }
    }

    fn path(&self) -> Option<&[String]> {
        match self {
            Self::All(_) | Self::Any(_) | Self::Not(_) => None,
            Self::Eq(path, _)
            | Self::Lt(path, _)
            | Self::Le(path, _)
            | Self::Gt(path, _)
            | Self::Ge(path, _)
            | Self::Contains(path, _)
            | Self::ContainsIgnoringCase(path, _)
            | Self::Among(path, _) => Some(path),
        }
    }
}

/// A predicate whose paths start at a memory's fields.
pub(crate) struct MemoryTest {
    predicate: Predicate,
    /// The fields that it looks at.
    fields: BTreeSet<String>,
}

impl MemoryTest {
    pub(crate) fn new(predicate: &Predicate, zone: &Zone) -> Result<Self> {
        predicate.check_size()?;
        let mut fields = BTreeSet::new();
        Ok(Self { predicate: resolved(predicate, zone, &mut fields)?, fields })
    }

    pub(crate) fn reads_only(&self, fields: &[&str]) -> bool {
        self.fields.iter().all(|field| fields.contains(&field.as_str()))
    }

    pub(crate) fn reads_metadata(&self) -> bool {
        self.fields.contains("metadata")
    }

    pub(crate) fn is_met_by(&self, memory: &Memory) -> bool {
        self.is_met_by_fields(Some(&memory.metadata), |name| field_of(memory, name))
    }

    /// `field` gives any field but the metadata by its name, with times in microseconds.
    pub(crate) fn is_met_by_fields(
        &self,
        metadata: Option<&Metadata>,
        field: impl Fn(&str) -> Value,
    ) -> bool {
        // A field is copied once at most, however many clauses test it.
        let values = [const { OnceCell::new() }; OTHER_FIELDS.len() + TIMES.len()];
        let look = |path: &[String]| {
            let name = path[0].as_str();
            if name == "metadata" {
                return within(metadata?, &path[1..]);
            }
            let place = OTHER_FIELDS.iter().chain(&TIMES).position(|field| *field == name)?;
            Some(values[place].get_or_init(|| field(name)))
        };
        self.predicate.holds(&look, &mut LowerCased::new())
    }
}

fn field_of(memory: &Memory, name: &str) -> Value {
    match name {
        "id" => memory.id.to_string().into(),
        "kind" => memory.kind.as_str().into(),
        "text" => memory.text.clone().into(),
        "role" => memory.role.as_str().into(),
        "speaker" => memory.speaker.clone().into(),
        "session" => memory.session.clone().into(),
        "source" => memory.source.clone().into(),
        "trust" => memory.trust.as_str().into(),
        "tags" => memory.tags.clone().into(),
        "at" => memory.at.unix_micros().into(),
        "created_at" => memory.created_at.unix_micros().into(),
        _ => memory.updated_at.unix_micros().into(),
    }
}

/// With its paths checked, and its times as numbers. A bare date stands for its whole day.
fn resolved(
    predicate: &Predicate,
    zone: &Zone,
    fields: &mut BTreeSet<String>,
) -> Result<Predicate> {
    use Predicate::*;
    let mut each = |parts: &[Predicate]| -> Result<Vec<_>> {
        parts.iter().map(|part| resolved(part, zone, fields)).collect()
    };
    let path = match predicate {
        All(parts) => return each(parts).map(All),
        Any(parts) => return each(parts).map(Any),
        Not(inner) => return Ok(Not(resolved(inner, zone, fields)?.into())),
        comparison => comparison.path().unwrap_or_default(),
    };
    let field = path.first().map_or("", String::as_str);
    let is_known = TIMES.contains(&field) || OTHER_FIELDS.contains(&field);
    if !is_known || (field == "metadata") != (path.len() > 1) {
        let fields = [&OTHER_FIELDS[..], &TIMES].concat().join(", ");
        return Err(Error::invalid(format!("a memory has nothing at {}", quoted(&path.join("."))))
            .with_hint(format!("give one of {fields}, with keys after metadata alone")));
    }
    fields.insert(field.into());
    let span = |value: &Value| -> Result<[Value; 2]> {
        let time: TimeInput = value.as_str().map_or(value.to_string(), String::from).parse()?;
        Ok([time.resolve(zone)?, time.resolve_end(zone)?].map(|at| at.unix_micros().into()))
    };
    let path = path.to_vec();
    Ok(match predicate {
        _ if !TIMES.contains(&field) => predicate.clone(),
        Eq(_, value) if !value.is_null() => {
            let [start, end] = span(value)?;
            All(vec![Ge(path.clone(), start), Le(path, end)])
        }
        Lt(_, value) => Lt(path, span(value)?[0].take()),
        Ge(_, value) => Ge(path, span(value)?[0].take()),
        Le(_, value) => Le(path, span(value)?[1].take()),
        Gt(_, value) => Gt(path, span(value)?[1].take()),
        other => other.clone(),
    })
}

fn within<'v>(object: &'v Metadata, path: &[String]) -> Option<&'v Value> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(object.get(first)?, |value, key| value.get(key))
}

/// 1 and 1.0 are the same, at any depth.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => order(a, b).is_some_and(|it| it.is_eq()),
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(part),
        (Value::Array(items), _) => items.iter().any(|item| is_same(item, part)),
        _ => false,
    }
}

fn in_lower_case(value: &Value) -> Value {
    match value {
        Value::String(text) => text.to_lowercase().into(),
        Value::Array(items) => items.iter().map(in_lower_case).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Timestamp;

    fn holds(predicate: Value) -> Result<bool> {
        let at = Timestamp::from_parts(1_772_357_400_000_000, 0)?;
        let mut memory = Memory::said_at(at, "Tea in Taipei");
        memory.tags = vec!["Trip".into()];
        memory.metadata = serde_json::from_value(json!({"n": 9, "a.b": {"c": [1, "x"]}})).unwrap();
        let test = MemoryTest::new(&serde_json::from_value(predicate).unwrap(), &Zone::UTC)?;
        Ok(test.is_met_by(&memory))
    }

    #[test]
    fn values_compare_by_type_and_a_date_is_its_whole_day() {
        for (predicate, expected) in [
            (json!({"ge": [["metadata", "n"], 10]}), false),
            (json!({"lt": [["metadata", "n"], "10"]}), false),
            (json!({"eq": [["metadata", "a.b", "c"], [1.0, "x"]]}), true),
            (json!({"eq": [["metadata", "missing"], null]}), true),
            (json!({"ge": [["metadata", "missing"], null]}), false),
            (json!({"contains": [["tags"], "trip"]}), false),
            (json!({"contains_ignoring_case": [["tags"], "trip"]}), true),
            (json!({"not": {"contains": [["text"], "Taipei"]}}), false),
            (json!({"any": []}), false),
            (
                json!({"all": [{"eq": [["at"], "2026-03-01"]}, {"le": [["at"], "2026-03-01"]}]}),
                true,
            ),
            (json!({"gt": [["at"], "2026-03-01"]}), false),
            (json!({"gt": [["at"], "2026-03-01T17:00:00+08:00"]}), true),
        ] {
            assert_eq!(holds(predicate.clone()).unwrap(), expected, "{predicate}");
        }
    }

    #[test]
    fn an_unknown_field_or_time_is_an_error() {
        let paths =
            [json!([]), json!(["txet"]), json!(["metadata"]), json!(["text", "a"]), json!(["at"])];
        assert!(paths.iter().all(|path| holds(json!({"not": {"eq": [path, "soon"]}})).is_err()));
    }
}
