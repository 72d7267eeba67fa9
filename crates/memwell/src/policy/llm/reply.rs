//! Finds the JSON in what a model wrote. Small models wrap it in reasoning, fences and prose.

use serde_json::{Deserializer, Map, Value};

use crate::llm::Schema;

/// The reply to any request for a summary.
pub(super) const SUMMARY: Schema = Schema::Object(&[("summary", Schema::Text)]);

const REASONING_TAGS: [&str; 4] = ["think", "thinking", "thought", "reasoning"];
/// Each false start may read the rest of the reply.
const MAX_FALSE_STARTS: usize = 64;
/// How deep the answer may lie in wrappers, such as a tool call or the schema's own frame.
const MAX_WRAPPERS: usize = 2;

/// One entry of a list. A field that is missing or of no usable type reads as `None`.
pub(super) struct Item(Map<String, Value>);

impl Item {
    pub(super) fn text(&self, name: &str) -> Option<String> {
        let text = match self.field(name)? {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        (!["", "null", "n/a"].iter().any(|none| text.eq_ignore_ascii_case(none))).then_some(text)
    }

    /// The entry that a field gives the number of, counted from 1.
    pub(super) fn place(&self, name: &str) -> Option<usize> {
        let text = self.text(name)?;
        text.trim_start_matches('#').trim_end_matches(".0").parse::<usize>().ok()?.checked_sub(1)
    }

    pub(super) fn is_true(&self, name: &str) -> bool {
        let says_yes = |word: String| ["true", "yes", "1"].contains(&word.to_lowercase().as_str());
        self.field(name) == Some(&Value::Bool(true)) || self.text(name).is_some_and(says_yes)
    }

    fn field(&self, name: &str) -> Option<&Value> {
        let (_, value) = self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(if let Some([only]) = value.as_array().map(Vec::as_slice) { only } else { value })
    }
}

/// What `read` makes of the entries of the list `name`. An entry that it can't read is left out,
/// but a list of only such entries is unreadable.
pub(super) fn list<T>(
    reply: &str,
    name: &str,
    read: impl Fn(&Item) -> Option<T>,
) -> Option<Vec<T>> {
    let read_all = |entries: Vec<Value>| {
        let is_empty = entries.is_empty();
        let items = entries.into_iter().filter_map(|entry| match entry {
            Value::Object(fields) => read(&Item(fields)),
            _ => None,
        });
        Some(items.collect::<Vec<_>>()).filter(|items| is_empty || !items.is_empty())
    };
    let text = without_wrapping(reply)?;
    let Scan { values, has_broken_json } = scan(text);
    let named = values.iter().filter_map(|value| entries_of(find(value, name, MAX_WRAPPERS)?));
    // The last is the answer, after any drafts. An empty one may be a remark on the format.
    match named.filter_map(read_all).max_by_key(|items| !items.is_empty()) {
        Some(items) if !items.is_empty() || !has_broken_json => return Some(items),
        // The pieces of a broken list would pass for all of it.
        _ if has_broken_json => return None,
        _ => {}
    }
    let entries: Vec<_> = values.into_iter().flat_map(unnamed_entries).collect();
    let is_empty_list = serde_json::from_str::<[(); 0]>(text).is_ok();
    read_all(entries).filter(|items| is_empty_list || !items.is_empty())
}

/// The text of the field `name`, or the whole reply if that is prose.
pub(super) fn prose(reply: &str, name: &str) -> Option<String> {
    let text = without_wrapping(reply)?;
    let Scan { values, has_broken_json } = scan(text);
    let named = values.iter().rev().find_map(|value| find(value, name, MAX_WRAPPERS)?.as_str());
    let is_prose = !text.is_empty() && !has_broken_json && !values.iter().any(Value::is_object);
    named.or(is_prose.then_some(text)).map(|text| text.trim().into())
}

/// A reply without reasoning and an outer code fence. `None` if the reasoning never ends.
fn without_wrapping(reply: &str) -> Option<&str> {
    let mut text = reply.trim();
    // In a reply that is all JSON, a tag is part of a quotation.
    if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return Some(text);
    }
    for tag in REASONING_TAGS {
        // The opening tag may have been a part of the prompt's template.
        match text.split_once(&format!("</{tag}>")) {
            Some((_, rest)) => text = rest.trim(),
            None if text.starts_with(&format!("<{tag}>")) => return None,
            None => {}
        }
    }
    let fenced = || Some(text.strip_prefix("```")?.strip_suffix("```")?.split_once('\n')?.1.trim());
    Some(fenced().unwrap_or(text))
}

struct Scan {
    /// The outermost objects and arrays.
    values: Vec<Value>,
    /// Something began as an object does, and wasn't one.
    has_broken_json: bool,
}

fn scan(mut text: &str) -> Scan {
    let mut found = Scan { values: Vec::new(), has_broken_json: false };
    let mut false_starts = 0;
    while let Some(start) = text.find(['{', '[']) {
        let mut stream = Deserializer::from_str(&text[start..]).into_iter();
        if let Some(Ok(value)) = stream.next() {
            found.values.push(value);
            text = &text[start + stream.byte_offset()..];
            continue;
        }
        text = &text[start + 1..];
        false_starts += 1;
        found.has_broken_json |= text.trim_start().starts_with(['"', '\'', '{']);
        if false_starts > MAX_FALSE_STARTS {
            found.has_broken_json = true;
            break;
        }
    }
    found
}

fn find<'a>(value: &'a Value, name: &str, wrappers: usize) -> Option<&'a Value> {
    let fields = value.as_object()?;
    let here = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, v)| v);
    let deeper = wrappers.checked_sub(1);
    here.or_else(|| fields.values().find_map(|inner| find(inner, name, deeper?)))
}

fn entries_of(list: &Value) -> Option<Vec<Value>> {
    match list {
        Value::Array(entries) => Some(entries.clone()),
        Value::Null => Some(Vec::new()),
        Value::String(encoded) => serde_json::from_str(encoded).ok(),
        // The schema with the entries filled in, or one entry without its list.
        Value::Object(fields) => {
            let filled_in = fields.get("items").and_then(Value::as_array);
            Some(filled_in.cloned().unwrap_or_else(|| vec![list.clone()]))
        }
        _ => None,
    }
}

/// Those of a bare list or a list under another name, or one entry by itself.
fn unnamed_entries(value: Value) -> Vec<Value> {
    let renamed = value.as_object().filter(|fields| fields.len() == 1);
    let list = renamed.and_then(|fields| fields.values().next()).unwrap_or(&value);
    list.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quotes(reply: &str) -> Option<String> {
        list(&reply.replace('\'', "\""), "facts", |item| item.text("quote"))
            .map(|all| all.join(" "))
    }

    #[test]
    fn a_list_is_found_in_any_usual_wrapping() {
        for reply in [
            "{'facts':[{'quote':'a'},{'quote':'b'}]}",
            "<think>Perhaps {'facts':[{'quote':'x'}]}, or {'</think>{'facts':[{'quote':'a b'}]}",
            "No opening tag: [{'quote':'x'}]</think>\n[{'quote':'a b'}]",
            "```json\n{'facts':[{'quote':'a b'}]}\n```",
            "Sure [1], {here}:\n```\n{'Facts':[{'Quote':'a b'}]}\n```\nElse it is {'facts':[]}.",
            "[{'quote':'a'},{'quote':['b']}]",
            "{'quote':'a'}\n{'quote':'b'}",
            "{'memories':[{'quote':'a b'}]}",
            "{'facts':{'quote':'a b'}}",
            r"{'facts':'[{\'quote\':\'a b\'}]'}",
            "{'name':'reply','arguments':{'facts':[{'quote':'a b'}]}}",
            "{'type':'object','properties':{'facts':[{'quote':'a b'}]}}",
            "{'properties':{'facts':{'type':'array','items':[{'quote':'a b'}]}}}",
            "{'properties':{'facts':{'type':'array'}}} gives {'facts':[{'quote':'a b'}]}",
            "{'facts':[{'quote':'a'},7,'x',null,{'quote':{}},{},{'quote':'b'}]}",
        ] {
            assert_eq!(quotes(reply).as_deref(), Some("a b"), "{reply}");
        }
        assert_eq!(quotes("{'facts':[{'quote':'</think>'}]}").unwrap(), "</think>");
    }

    #[test]
    fn an_empty_list_differs_from_an_unreadable_one() {
        for reply in ["{'facts':[]}", "[]", "```json\n[ ]\n```", "None: {'facts':null}"] {
            assert_eq!(quotes(reply).as_deref(), Some(""), "{reply}");
        }
        for reply in [
            "",
            "{}",
            "I can help with that!\n- [ ] first",
            "<think>{'facts':[{'quote':'a'}]}",
            "{'facts':[{'quote':'a'},{'quote':'b",
            "[{'quote':'a'},{'quote':b}]",
            "{'facts':['a','b']}",
            "{'type':'object','properties':{'facts':{'type':'array','items':{'quote':{}}}}}",
            &"[".repeat(100_000),
        ] {
            assert_eq!(quotes(reply), None, "{reply:.80}");
        }
    }

    #[test]
    fn a_text_is_a_field_or_plain_prose() {
        for (reply, expected) in [
            (r#"Here: {"summary":" Tea [1]. "}"#, Some("Tea [1].")),
            ("<think>Hm</think> Tea [1].", Some("Tea [1].")),
            (r#"{"summary":"Te"#, None),
            (r#"{"properties":{"summary":{"type":"string"}}}"#, None),
            ("", None),
        ] {
            assert_eq!(prose(reply, "summary").as_deref(), expected, "{reply}");
        }
    }
}
