//! A request's arguments, from its body, its query and its path.

use memwell::{Limits, Metadata, TimeInput};
use memwell_api::Problem;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{EXPIRY, IDS, python_literal};
use crate::Result;

/// What clients send along, and which changes nothing that they rely on.
const WITHOUT_EFFECT: [&str; 11] = [
    "org_id",
    "project_id",
    "version",
    "api_version",
    "output_format",
    "source",
    "rerank",
    "keyword_search",
    "filter_memories",
    "enable_graph",
    "explain",
];

#[derive(Clone)]
pub(super) struct Parameters {
    fields: Metadata,
    pub(super) is_hosted: bool,
    pub(super) limits: Limits,
}

impl Parameters {
    pub(super) fn new(fields: Metadata, is_hosted: bool, limits: Limits) -> Self {
        Self { fields, is_hosted, limits }
    }

    pub(super) fn with(&self, fields: Metadata) -> Self {
        Self { fields, ..*self }
    }

    /// A query has everything as text, and a dict as Python prints it.
    pub(super) fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.fields.remove(name).filter(|value| !value.is_null()) else {
            return Ok(None);
        };
        let written_out =
            || T::deserialize(python_literal::parse(value.as_str()?, &self.limits)?).ok();
        let read = T::deserialize(&value).or_else(|error| written_out().ok_or(error));
        read.map(Some)
            .map_err(|error| Problem::invalid(format!("`{name}`: {:.200}", error.to_string())))
    }

    pub(super) fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Problem::invalid(format!("`{name}` is missing")))
    }

    pub(super) fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.optional(name)?.unwrap_or(false))
    }

    pub(super) fn count(&mut self, name: &str, most: usize) -> Result<Option<usize>> {
        match self.optional(name)? {
            Some(count) if !(1..=most).contains(&count) => {
                Err(Problem::invalid(format!("`{name}` is {count}"))
                    .hint(format!("give 1 to {most}")))
            }
            count => Ok(count),
        }
    }

    pub(super) fn time(&mut self, name: &str) -> Result<Option<TimeInput>> {
        self.optional(name)?.map(|value| time_of(name, &value)).transpose()
    }

    /// A date, or null to clear it.
    pub(super) fn expiry(&mut self) -> Result<Option<Value>> {
        let date = |value: Value| if value.is_null() { Ok(value) } else { date_of(&value) };
        self.fields.remove(EXPIRY).map(date).transpose()
    }

    /// Takes the ids that are given as arguments of their own, and not within `filters`.
    pub(super) fn ids(&mut self) -> Metadata {
        IDS.iter().filter_map(|name| self.fields.remove_entry(*name)).collect()
    }

    /// An argument that is left might have been meant to narrow the request.
    pub(super) fn finish(self) -> Result<()> {
        match self.fields.keys().find(|name| !WITHOUT_EFFECT.contains(&name.as_str())) {
            Some(name) => Err(Problem::invalid(format!("there is no argument `{name:.60}` here"))
                .hint("leave it out, or put it into `filters`")),
            None => Ok(()),
        }
    }
}

pub(super) fn time_of(name: &str, value: &Value) -> Result<TimeInput> {
    memwell_formats::time_of(name, value, None).ok().flatten().ok_or_else(|| {
        Problem::invalid(format!("`{name}`: {:.60} is no time", value.to_string()))
            .hint("give ISO 8601, or Unix seconds")
    })
}

pub(super) fn date_of(value: &Value) -> Result<Value> {
    let time = time_of(EXPIRY, value)?.to_string();
    Ok(time.split('T').next().into())
}

/// Reads an id, which may be a string or a number.
pub(super) fn id_of(name: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(id) if !id.trim().is_empty() => Ok(id.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(Problem::invalid(format!("`{name}` is empty, or no string"))),
    }
}
