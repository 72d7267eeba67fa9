//! Mem0's filters. Their tests of the user choose spaces, and the rest becomes a predicate.

use std::collections::BTreeSet;

use memwell::Predicate::{self, All, Any, Contains, ContainsIgnoringCase, Eq, Ge, Gt, Le, Lt, Not};
use memwell::{Limits, Metadata};
use memwell_api::{Problem, expect_short};
use serde_json::Value;

use super::parameters::{Parameters, date_of, id_of, time_of};
use super::users::{User, Users};
use super::{EXPIRY, IDS, OWN};
use crate::Result;

const USER: &str = "user_id";
const MOST_VALUES: usize = 20_000;
const MOST_BYTES: usize = 256 << 10;
const MOST_DOTS: usize = 64;
const FIELDS: &str = "AND, OR, NOT, user_id, agent_id, app_id, run_id, created_at, updated_at, \
    timestamp, expiration_date, categories, keywords, memory_ids or metadata";

/// A filter of Mem0's. Its predicate may test the path `user_id`, which no memory has.
pub(super) struct Filter(Predicate);

impl Filter {
    /// All that narrows a request. There must be something.
    pub(super) fn of(given: &mut Parameters) -> Result<Self> {
        let filters: Metadata = given.optional("filters")?.unwrap_or_default();
        let mut beside = given.ids();
        if filters.is_empty() && beside.is_empty() {
            return Err(Problem::invalid("there is no filter")
                .hint("give a user_id, agent_id, app_id or run_id, or `*` as one for all"));
        }
        let metadata = given.optional::<Metadata>("metadata")?.filter(|it| !it.is_empty());
        beside.extend(metadata.map(|metadata| ("metadata".into(), metadata.into())));
        let categories = given.optional::<Vec<String>>("categories")?.filter(|it| !it.is_empty());
        beside.extend(categories.map(|names| ("categories".into(), names.into())));
        expect_small(&[&filters, &beside], given.limits)?;
        let mut parts = Vec::new();
        for (key, value) in filters.iter().chain(&beside) {
            parts.push(entry(key, value, given.is_hosted)?);
        }
        let at = || vec!["at".into()];
        parts.extend(given.time("start_date")?.map(|start| Ge(at(), start.to_string().into())));
        parts.extend(given.time("end_date")?.map(|end| Le(at(), end.to_string().into())));
        let predicate = All(parts);
        predicate.check_size()?;
        Ok(Self(predicate))
    }

    pub(super) fn everything() -> Self {
        Self(All(Vec::new()))
    }

    /// Matches the id exactly: `*` is no wildcard here.
    pub(super) fn of_entity(field: &str, id: String) -> Self {
        Self(Eq(if field == USER { vec![USER.into()] } else { own(field) }, id.into()))
    }

    pub(super) fn unexpired(self) -> Self {
        let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
        Self(All(vec![self.0, Not(Lt(own(EXPIRY), today.to_string().into()).into())]))
    }

    /// The spaces that may have a match, each with what is left to test.
    ///
    /// Of a user who isn't named, only what came from Mem0 counts, since a key's other spaces may be no users.
    /// They are worked out one by one, since each has a copy of the filter.
    pub(super) fn spread(
        &self,
        users: &Users,
    ) -> Result<impl Iterator<Item = (User, Predicate)> + use<'_>> {
        let mut named = BTreeSet::new();
        let candidates = match only_users(&self.0, &mut named) {
            Some(only) => {
                only.into_iter().map(|id| users.named(Some(id))).collect::<Result<_>>()?
            }
            None => users.all()?,
        };
        let tested = move |user: User| {
            let mut parts = vec![for_user(&self.0, &user.id.clone().into())];
            match user.id.as_deref() {
                _ if parts[0] == Any(Vec::new()) => return None,
                Some(id) if named.contains(id) => {}
                Some(id) => parts.push(Eq(own(USER), id.into())),
                None => parts.push(is_there(vec!["metadata".into(), OWN.into()])),
            }
            Some((user, All(parts)))
        };
        Ok(candidates.into_iter().filter_map(tested))
    }
}

/// Refuses what is far too large for the engine, before each of its values gets a copy of its key.
fn expect_small(filters: &[&Metadata], mut limits: Limits) -> Result<()> {
    limits.json_values = MOST_VALUES;
    let json = serde_json::to_vec(filters).map_err(Problem::internal)?;
    if json.len() > MOST_BYTES || limits.check_json(&json).is_err() {
        let limit =
            format!("{MOST_VALUES} values, {MOST_BYTES} bytes or {} levels", limits.json_depth);
        return Err(Problem::invalid(format!("the filters are over the limit of {limit}"))
            .hint("split them into several requests"));
    }
    Ok(())
}

/// `None` if any user may match. It notes every user who is named.
fn only_users<'a>(test: &'a Predicate, named: &mut BTreeSet<&'a str>) -> Option<BTreeSet<&'a str>> {
    let mut each =
        |parts: &'a [Predicate]| Vec::from_iter(parts.iter().map(|part| only_users(part, named)));
    match test {
        All(parts) => each(parts).into_iter().flatten().reduce(|a, b| &a & &b),
        Any(parts) => each(parts).into_iter().try_fold(BTreeSet::new(), |mut all, some| {
            all.extend(some?);
            Some(all)
        }),
        Eq(path, Value::String(id)) if path == &[USER] => {
            named.insert(id);
            Some([id.as_str()].into())
        }
        _ => None,
    }
}

/// The predicate with its tests of `user_id` evaluated. An empty `All` is true, and an empty `Any` false.
fn for_user(test: &Predicate, user: &Value) -> Predicate {
    let constant = |holds| if holds { All(Vec::new()) } else { Any(Vec::new()) };
    let folded = |parts: &[Predicate], join: fn(_) -> _, decisive| {
        let mut parts: Vec<_> = parts.iter().map(|part| for_user(part, user)).collect();
        parts.retain(|part| *part != join(Vec::new()));
        if parts.contains(&constant(decisive)) { constant(decisive) } else { join(parts) }
    };
    match test {
        All(parts) => folded(parts, All, false),
        Any(parts) => folded(parts, Any, true),
        Not(inner) => match for_user(inner, user) {
            inner if inner == constant(true) || inner == constant(false) => {
                constant(inner == constant(false))
            }
            inner => Not(inner.into()),
        },
        Eq(path, id) if path == &[USER] => constant(id == user),
        other => other.clone(),
    }
}

/// What a field holds, which says how it may be tested.
#[derive(Clone, Copy, PartialEq)]
enum FieldType {
    Id,
    Time,
    Date,
    Text,
    List,
    Anything,
}

fn entry(key: &str, value: &Value, is_hosted: bool) -> Result<Predicate> {
    let path = |field: &str| vec![field.to_owned()];
    let in_metadata = |key: &str| [path("metadata"), path(key)].concat();
    // A dot may be a part of a key, or reach into an object.
    let metadata = |key: &str, value| {
        expect_short("a key of the metadata", key)?;
        if key.matches('.').count() > MOST_DOTS {
            return Err(wrong(key, &format!("has over {MOST_DOTS} dots")).hint("use a shorter key"));
        }
        let nested = path("metadata").into_iter().chain(key.split('.').map(String::from)).collect();
        let flat = field(key, in_metadata(key), FieldType::Anything, value)?;
        flat.check_size()?;
        if !key.contains('.') {
            return Ok(flat);
        }
        let has_flat = is_there(in_metadata(key));
        let nested = All(vec![
            Not(has_flat.clone().into()),
            field(key, nested, FieldType::Anything, value)?,
        ]);
        Ok::<_, Problem>(Any(vec![All(vec![has_flat, flat]), nested]))
    };
    let (field_path, field_type) = match key {
        "AND" | "and" => return each(key, value, is_hosted).map(All),
        "OR" | "or" => return each(key, value, is_hosted).map(Any),
        "NOT" | "not" => return Ok(Not(Any(each(key, value, is_hosted)?).into())),
        "metadata" => {
            let tests = filled(key, value)?.iter().map(|(key, value)| metadata(key, value));
            return tests.collect::<Result<_>>().map(All);
        }
        USER => (path(USER), FieldType::Id),
        _ if IDS.contains(&key) => (own(key), FieldType::Id),
        "memory_ids" => (path("id"), FieldType::Id),
        "actor_id" => (path("speaker"), FieldType::Id),
        "role" => (path("role"), FieldType::Id),
        "created_at" | "timestamp" => (path("at"), FieldType::Time),
        "updated_at" => (path(key), FieldType::Time),
        EXPIRY => (own(key), FieldType::Date),
        "keywords" => (path("text"), FieldType::Text),
        "categories" => (path("tags"), FieldType::List),
        _ => match key
            .strip_prefix("metadata.")
            .or(Some(key).filter(|_| !is_hosted && !key.starts_with('$')))
        {
            Some(key) => return metadata(key, value),
            None => return Err(wrong(key, "is unknown").hint(format!("use {FIELDS}"))),
        },
    };
    field(key, field_path, field_type, value)
}

fn each(key: &str, value: &Value, is_hosted: bool) -> Result<Vec<Predicate>> {
    let all_of = |part| {
        let entries = filled(key, part)?.iter().map(|(key, value)| entry(key, value, is_hosted));
        entries.collect::<Result<_>>().map(All)
    };
    match value {
        Value::Array(parts) if !parts.is_empty() => parts.iter().map(all_of).collect(),
        _ if key.eq_ignore_ascii_case("NOT") => Ok(vec![all_of(value)?]),
        _ => Err(wrong(key, "needs a list of filters, with at least one")),
    }
}

fn field(key: &str, path: Vec<String>, field_type: FieldType, wanted: &Value) -> Result<Predicate> {
    let value = |value: &Value| match field_type {
        _ if value.is_null() && field_type == FieldType::Anything => Ok(Value::Null),
        FieldType::Id | FieldType::Text | FieldType::List => id_of(key, value).map(Value::from),
        FieldType::Time => time_of(key, value).map(|time| time.to_string().into()),
        FieldType::Date => date_of(value),
        FieldType::Anything => Ok(value.clone()),
    };
    let equal = |wanted: &Value| {
        let test =
            if matches!(field_type, FieldType::Text | FieldType::List) { Contains } else { Eq };
        Ok::<_, Problem>(test(path.clone(), value(wanted)?))
    };
    let among = |list: &Value| {
        let list =
            list.as_array().ok_or_else(|| wrong(key, "needs a list after `in` and `nin`"))?;
        list.iter().map(equal).collect::<Result<_>>().map(Any)
    };
    let has_order = matches!(field_type, FieldType::Time | FieldType::Date | FieldType::Anything);
    let has_parts = matches!(field_type, FieldType::Text | FieldType::List | FieldType::Anything);
    let comparison = |(operator, operand): (&String, &Value)| {
        let test = match operator.as_str() {
            "eq" => return equal(operand),
            "ne" if *operand == "*" => return Ok(Eq(path.clone(), Value::Null)),
            "ne" => return Ok(Not(equal(operand)?.into())),
            "in" => return among(operand),
            "nin" => return Ok(Not(among(operand)?.into())),
            "gt" if has_order => Gt,
            "gte" if has_order => Ge,
            "lt" if has_order => Lt,
            "lte" if has_order => Le,
            "contains" if has_parts => Contains,
            "icontains" if has_parts => ContainsIgnoringCase,
            _ => {
                return Err(wrong(key, &format!("has no operator `{operator:.40}`")).hint(
                    "use eq, ne, in or nin; on times gt, gte, lt or lte; on text contains or icontains; on metadata any",
                ));
            }
        };
        Ok(test(path.clone(), value(operand)?))
    };
    match wanted {
        Value::String(all) if all == "*" && field_type == FieldType::List => {
            Ok(Not(Eq(path, Value::Array(Vec::new())).into()))
        }
        Value::String(all) if all == "*" => Ok(is_there(path)),
        Value::Object(_) => {
            filled(key, wanted)?.iter().map(comparison).collect::<Result<_>>().map(All)
        }
        Value::Array(_) if field_type == FieldType::Anything => {
            Ok(Any(vec![among(wanted)?, equal(wanted)?]))
        }
        Value::Array(_) => among(wanted),
        _ => equal(wanted),
    }
}

/// An empty object would match everything.
fn filled<'a>(key: &str, value: &'a Value) -> Result<&'a Metadata> {
    let object = value.as_object().filter(|object| !object.is_empty());
    object.ok_or_else(|| wrong(key, "needs an object with at least one key"))
}

fn own(field: &str) -> Vec<String> {
    ["metadata", OWN, field].map(String::from).into()
}

fn is_there(path: Vec<String>) -> Predicate {
    Not(Eq(path, Value::Null).into())
}

fn wrong(key: &str, fault: &str) -> Problem {
    Problem::invalid(format!("the filter `{key:.60}` {fault}"))
}
