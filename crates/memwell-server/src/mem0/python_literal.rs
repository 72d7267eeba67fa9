//! Mem0's client puts a dict into a query as Python prints it.

use std::str::Chars;

use memwell::Limits;
use memwell_formats::sanitize_json;
use serde_json::Value;

/// JSON is read too.
pub(super) fn parse(text: &str, limits: &Limits) -> Option<Value> {
    let parse_json = |json: &str| {
        limits.check_json(json.as_bytes()).ok()?;
        serde_json::from_slice(&sanitize_json(json.as_bytes())).ok()
    };
    if let Some(value) = parse_json(text) {
        return Some(value);
    }
    let mut json = String::new();
    let mut rest = text;
    while let Some(at) = rest.find(['\'', '"']) {
        json += &with_jsons_words(&rest[..at]);
        let mut inside = rest[at..].chars();
        json += &Value::from(string(&mut inside)?).to_string();
        rest = inside.as_str();
    }
    parse_json(&(json + &with_jsons_words(rest)))
}

fn with_jsons_words(text: &str) -> String {
    text.replace("True", "true").replace("False", "false").replace("None", "null")
}

/// Reads a string, from its opening quote to its closing one.
fn string(chars: &mut Chars) -> Option<String> {
    let quote = chars.next()?;
    let mut text = String::new();
    let coded = |chars: &mut Chars, digits| {
        let code = u32::from_str_radix(&String::from_iter(chars.take(digits)), 16).ok()?;
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    };
    loop {
        text.push(match chars.next()? {
            end if end == quote => return Some(text),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => coded(chars, 2)?,
                'u' => coded(chars, 4)?,
                'U' => coded(chars, 8)?,
                plain @ ('\\' | '\'' | '"') => plain,
                _ => return None,
            },
            plain => plain,
        });
    }
}
