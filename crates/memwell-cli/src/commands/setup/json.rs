//! JSON with comments, edited in place.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::entry::malformed;
use crate::failure::Result;

/// Stands for the `\u` of a surrogate while a file is parsed. JavaScript writes half a pair when it
/// cuts a text within an emoji, which the parser would refuse. These are Unicode's noncharacters.
const SURROGATE_MARK: &str = "\u{FDD0}\u{FDEF}";

/// An object that knows where it is, for refusals. Its document's root must outlive it.
#[derive(Clone)]
pub(super) struct Object {
    pub(super) node: CstObject,
    pub(super) place: String,
}

/// A file without a value counts as an empty object.
pub(super) fn parse(text: &str) -> Result<(CstRootNode, Object)> {
    parse_with(text, false)
}

pub(super) fn parse_json5(text: &str) -> Result<(CstRootNode, Object)> {
    parse_with(text, true)
}

fn parse_with(text: &str, is_json5: bool) -> Result<(CstRootNode, Object)> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: is_json5,
        allow_missing_commas: false,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    };
    let root = CstRootNode::parse(&mark_surrogates(text)?, &options).map_err(|error| {
        let line = error.line_display();
        let column = error.column_display();
        malformed(format!("line {line}, column {column}: {}", error.kind()))
    })?;
    let node = (root.object_value_or_create())
        .ok_or_else(|| malformed("the top level is not an object".into()))?;
    Ok((root, Object { node, place: String::new() }))
}

pub(super) fn print(root: &CstRootNode) -> String {
    root.to_string().replace(SURROGATE_MARK, r"\u")
}

fn mark_surrogates(text: &str) -> Result<String> {
    if let Some(at) = text.find(SURROGATE_MARK) {
        return Err(malformed(format!("byte {} starts a noncharacter", at + 1)));
    }
    let mut marked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (start, length) = match escape.as_bytes() {
            [b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => (SURROGATE_MARK, 1),
            [b'\\', ..] => (r"\\", 1),
            _ => (r"\", 0),
        };
        marked.extend([before, start]);
        rest = &escape[length..];
    }
    Ok(marked + rest)
}

impl Object {
    pub(super) fn place_of(&self, key: &str) -> String {
        if self.place.is_empty() { key.into() } else { format!("{}.{key}", self.place) }
    }

    /// Refuses a repeated key, since a host may read the one that wasn't edited.
    pub(super) fn get(&self, key: &str) -> Result<Option<CstObjectProp>> {
        let mut found = self.node.properties();
        found.retain(|property| property.decoded_name().as_deref() == Some(key));
        match found.len() {
            0 | 1 => Ok(found.pop()),
            _ => Err(malformed(format!("`{}` is there more than once", self.place_of(key)))),
        }
    }

    pub(super) fn value(&self, key: &str) -> Result<Option<Value>> {
        Ok(self.get(key)?.and_then(|property| property.value()?.to_serde_value()))
    }

    pub(super) fn object(&self, key: &str) -> Result<Option<Self>> {
        let place = self.place_of(key);
        let Some(property) = self.get(key)? else { return Ok(None) };
        let node = (property.object_value())
            .ok_or_else(|| malformed(format!("`{place}` is not an object")))?;
        Ok(Some(Self { node, place }))
    }

    pub(super) fn object_or_new(&self, key: &str) -> Result<Self> {
        let new = || Self { node: self.node.object_value_or_set(key), place: self.place_of(key) };
        Ok(self.object(key)?.unwrap_or_else(new))
    }

    pub(super) fn array(&self, key: &str) -> Result<Option<CstArray>> {
        let refusal = || malformed(format!("`{}` is not an array", self.place_of(key)));
        self.get(key)?.map(|property| property.array_value().ok_or_else(refusal)).transpose()
    }

    /// The elements of an array of objects; none if there is no such key.
    pub(super) fn objects(&self, key: &str) -> Result<Vec<Self>> {
        let elements = self.array(key)?.map(|array| array.elements()).unwrap_or_default();
        let object = |(index, element): (usize, &CstNode)| {
            let place = format!("{}[{index}]", self.place_of(key));
            let node = (element.as_object())
                .ok_or_else(|| malformed(format!("`{place}` is not an object")))?;
            Ok(Self { node, place })
        };
        elements.iter().enumerate().map(object).collect()
    }

    /// Leaves an equal value as it is written.
    pub(super) fn set(&self, key: &str, value: &Value) -> Result {
        match self.get(key)? {
            Some(_) if self.value(key)?.as_ref() == Some(value) => {}
            Some(property) => property.set_value(input(value)),
            None => _ = self.node.append(key, input(value)),
        }
        Ok(())
    }

    pub(super) fn remove(&self, key: &str) -> Result {
        if let Some(property) = self.get(key)? {
            property.remove();
        }
        Ok(())
    }

    /// Removes an object or array that holds nothing, not even a comment.
    pub(super) fn prune(&self, key: &str) -> Result {
        let is_filler =
            |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
        let container = self.get(key)?.and_then(|property| property.value());
        if container.is_some_and(|container| container.children().iter().all(is_filler)) {
            self.remove(key)?;
        }
        Ok(())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
