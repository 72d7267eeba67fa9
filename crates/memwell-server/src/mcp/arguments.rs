//! A tool's arguments, and errors that a model can correct its call by.

use memwell::{ErrorDetail, Limits, Missing};
use memwell_api::Problem;
use memwell_formats::sanitize_json;
use rmcp::model::{JsonObject, Tool};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::arguments::expect_no_long_text;

/// What the model is told of a failure.
pub(super) struct Refusal(pub(super) String);

impl From<memwell::Error> for Refusal {
    fn from(error: memwell::Error) -> Self {
        Self(match error.detail().and_then(hint_for_a_model).as_deref().or(error.hint()) {
            Some(hint) => format!("{error}; {hint}"),
            None => error.to_string(),
        })
    }
}

/// A model has only the tools, so any other step is one to ask of the user.
fn hint_for_a_model(detail: &ErrorDetail) -> Option<String> {
    use ErrorDetail::*;
    let ask = |command: &str| format!("ask the user to run `memwell {command}`");
    Some(match detail {
        NotFound { what: Missing::Memory } => {
            "it may have been forgotten; `recall` and `list` give ids".into()
        }
        NotFound { what: Missing::Fact } => "`recall` with the kind fact gives their ids".into(),
        InvalidId => "give one as `recall`, `list` or `context` shows it".into(),
        EmptyQuery => "give a question or some words, or call `list` for the latest".into(),
        Quarantined { id } => ask(&format!("quarantine show {id}")),
        OwnerMustForget { id } => ask(&format!("forget {id}")),
        Withheld => ask("guard scan"),
        Damaged => ask("check"),
        UnnamedWriter => "ask the user to name this writer, with --as or a key".into(),
        _ => return None,
    })
}

pub(super) struct ToolArguments(JsonObject);

impl ToolArguments {
    /// Refuses an argument that the tool doesn't have, since passing it over would do something else
    /// than was asked.
    pub(super) fn of(tool: &Tool, mut given: JsonObject, limits: &Limits) -> Result<Self, Refusal> {
        given.retain(|_, value| !value.is_null());
        for (name, value) in &given {
            expect_no_long_text(name, value, limits).map_err(Problem::into_error)?;
        }
        let known = tool.input_schema.get("properties").and_then(Value::as_object);
        let known: Vec<_> =
            known.into_iter().flat_map(|known| known.keys()).map(String::as_str).collect();
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => {
                let name = format!("{name:.60}");
                Err(Refusal(format!("there is no argument {name:?}; use {}", known.join(", "))))
            }
            None => Ok(Self(given)),
        }
    }

    pub(super) fn optional<T: DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<Option<T>, Refusal> {
        let Some(value) = self.0.remove(name) else { return Ok(None) };
        // Some clients send every value as a string.
        let unquoted = || {
            let json = value.as_str()?.as_bytes();
            Limits::default().check_json(json).ok()?;
            serde_json::from_slice(&sanitize_json(json)).ok()
        };
        let read = T::deserialize(&value).or_else(|error| unquoted().ok_or(error));
        read.map(Some).map_err(|error| Refusal(format!("`{name}`: {:.200}", error.to_string())))
    }

    pub(super) fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Refusal> {
        self.optional(name)?.ok_or_else(|| Refusal(format!("`{name}` is missing")))
    }

    /// Call it once everything that applies has been taken.
    pub(super) fn finish(self, case: &str) -> Result<(), Refusal> {
        let refusal =
            |name| Err(Refusal(format!("`{name}` doesn't apply to {case}; leave it out")));
        self.0.keys().next().map_or(Ok(()), refusal)
    }
}
