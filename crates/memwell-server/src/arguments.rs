//! A request's arguments, gathered from its path, its query and its body into one object.

use axum::http::StatusCode;
use memwell::Limits;
use memwell_api::{JSON_IN_A_QUERY, Problem, Route, ops};
use memwell_formats::sanitize_json;
use serde_json::{Map, Value};

use crate::Result;

#[derive(Clone, Default)]
pub(crate) struct Arguments(pub(crate) Map<String, Value>);

impl Arguments {
    /// An empty body is an empty object. Check its size with `Limits::check_json` first.
    pub(crate) fn of_body(body: &[u8]) -> Result<Self> {
        if body.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        match serde_json::from_slice(&sanitize_json(body)) {
            Ok(Value::Object(fields)) => Ok(Self(fields)),
            Ok(_) => Err(Problem::invalid("the body is not a JSON object").hint("wrap it in {…}")),
            Err(error) => Err(Problem::new(
                StatusCode::BAD_REQUEST,
                "invalid",
                format!("broken JSON: {error}"),
            )
            .hint("send one JSON object, in UTF-8")),
        }
    }

    /// A value from the path or the query, which gets the type that the route's schema gives it.
    pub(crate) fn add_text(&mut self, route: &Route, name: &str, text: &str) -> Result<()> {
        let types = route.fields().get(name).map_or(&Value::Null, |field| &field["type"]);
        let is = |wanted: &str| {
            types == wanted || types.as_array().is_some_and(|all| all.iter().any(|t| t == wanted))
        };
        if is("array") {
            let items = self.0.entry(name).or_insert_with(|| Value::Array(Vec::new()));
            if let Some(items) = items.as_array_mut() {
                items.push(text.into());
            }
            return Ok(());
        }
        let is_literal =
            ["integer", "number", "boolean"].into_iter().any(is) || name == JSON_IN_A_QUERY;
        let literal = is_literal
            .then(|| serde_json::from_slice::<Value>(&sanitize_json(text.as_bytes())).ok())
            .flatten();
        self.add(name, literal.filter(|value| !value.is_null()).unwrap_or_else(|| text.into()))
    }

    pub(crate) fn add(&mut self, name: &str, value: Value) -> Result<()> {
        match self.0.insert(name.into(), value.clone()) {
            Some(other) if other != value => {
                Err(Problem::invalid(format!("`{name:.60}` is given twice")).hint("give it once"))
            }
            _ => Ok(()),
        }
    }

    /// No name, summary or description can be longer than a text, and the guard would read all of
    /// one before anything refused it.
    pub(crate) fn check_lengths(&self, route: &Route, limits: &Limits) -> Result<()> {
        if takes_long_texts(route) {
            return Ok(());
        }
        self.0.iter().try_for_each(|(name, value)| expect_no_long_text(name, value, limits))
    }

    /// Refuses an argument that the route doesn't have, since passing over a filter would do something
    /// else than was asked.
    pub(crate) fn check(&self, route: &Route) -> Result<()> {
        let fields = route.fields();
        // A message line has its own, more lenient reader.
        let is_known = |name: &&String| fields.contains_key(*name) || route.is::<ops::Remember>();
        if let Some(name) = self.0.keys().find(|name| !is_known(name)) {
            let is_own = |field: &&String| route.path_parameters().all(|other| other != *field);
            let known: Vec<_> = fields.keys().filter(is_own).map(String::as_str).collect();
            let hint = if known.is_empty() {
                "it takes none".into()
            } else {
                format!("use {}", known.join(", "))
            };
            return Err(Problem::invalid(format!("there is no argument `{name:.60}`")).hint(hint));
        }
        // PostgreSQL can't compare a text with a NUL. The engine cleans captured turns and chat
        // messages of it, and an item's value is stored as JSON, which escapes it.
        let is_cleaned = |name: &str| {
            name == "messages"
                || route.is::<ops::CaptureTurns>()
                || route.is::<ops::PutItem>() && name == "value"
        };
        match self.0.iter().find(|(name, value)| !is_cleaned(name) && has_nul(value)) {
            Some((name, _)) => {
                Err(Problem::invalid(format!("`{name:.60}` holds a NUL character"))
                    .hint("remove it"))
            }
            None => Ok(()),
        }
    }
}

/// Whether the operation cuts a long text, splits it, stores it unread, or measures it first.
fn takes_long_texts(route: &Route) -> bool {
    route.is::<ops::Remember>()
        || route.is::<ops::RememberAll>()
        || route.is::<ops::RememberMessages>()
        || route.is::<ops::CaptureTurns>()
        || route.is::<ops::ImportDocument>()
        || route.is::<ops::PutCheckpoint>()
        || route.is::<ops::PutCheckpointWrites>()
        || route.is::<ops::GetSkill>()
}

/// A query may be of any length, since only its ends count.
pub(crate) fn expect_no_long_text(name: &str, value: &Value, limits: &Limits) -> Result<()> {
    let limit = limits.text_bytes.max(Limits::default().text_bytes);
    if name != "query" && longest_text(value) > limit {
        return Err(Problem::invalid(format!(
            "`{name:.60}` has a text over the limit of {limit} bytes"
        ))
        .hint("split it, or raise limits.text_bytes in the config file"));
    }
    Ok(())
}

fn longest_text(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(longest_text).max().unwrap_or(0),
        Value::Object(fields) => fields.values().map(longest_text).max().unwrap_or(0),
        _ => 0,
    }
}

fn has_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(has_nul),
        Value::Object(fields) => {
            fields.iter().any(|(key, value)| key.contains('\0') || has_nul(value))
        }
        _ => false,
    }
}
