//! Loose access to another program's JSON: keys in any letter case, and null for what is missing.

use memwell::TimeInput;
use serde_json::Value;

use crate::{DateOrder, Error, fields, sanitize_json};

const MOST_TITLE_BYTES: usize = 300;

/// Null if the text is no JSON.
pub(super) fn json_in(text: &str) -> Value {
    serde_json::from_slice(&sanitize_json(text.as_bytes())).unwrap_or_default()
}

#[derive(Clone, Copy)]
pub(super) struct Json<'a>(pub(super) &'a Value);

impl<'a> Json<'a> {
    pub(super) fn get(self, key: &str) -> Self {
        let in_another_case = || {
            let mut fields = self.0.as_object()?.iter();
            fields.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
        };
        Self(self.0.get(key).or_else(in_another_case).unwrap_or(&Value::Null))
    }

    pub(super) fn has(self, key: &str) -> bool {
        !self.get(key).0.is_null()
    }

    /// The first of these that is a string and not blank.
    pub(super) fn text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().filter_map(|key| self.get(key).0.as_str()).find(|text| !text.trim().is_empty())
    }

    /// The first of these keys that holds a string that is not blank, or else a number.
    pub(super) fn id(self, keys: &[&str]) -> Option<String> {
        let number = || keys.iter().find_map(|key| self.get(key).0.as_number());
        self.text(keys).map(String::from).or_else(|| number().map(ToString::to_string))
    }

    /// A key's string in lower case, or an empty one.
    pub(super) fn word(self, key: &str) -> String {
        self.text(&[key]).unwrap_or_default().trim().to_lowercase()
    }

    pub(super) fn title(self, key: &str) -> Option<Value> {
        self.text(&[key]).map(|title| title[..title.floor_char_boundary(MOST_TITLE_BYTES)].into())
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.0.as_array().into_iter().flatten().map(Self)
    }

    /// Some programs write 0 for a time that they don't know.
    pub(super) fn time(
        self,
        key: &str,
        order: Option<DateOrder>,
    ) -> Result<Option<TimeInput>, Error> {
        let value = self.get(key).0;
        if value.as_f64() == Some(0.0) { Ok(None) } else { fields::time_of(key, value, order) }
    }
}
