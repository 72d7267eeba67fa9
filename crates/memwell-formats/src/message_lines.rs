//! Memwell's own format: one message a line.

use memwell::{NewMemory, Role, ToolCall};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Fields};

const TIME_KEYS: [&str; 5] = ["at", "timestamp", "created_at", "time", "date"];

/// Takes a message's fields out of a line.
pub fn message_of(fields: &mut Fields) -> Result<NewMemory, Error> {
    let text = match (fields.text("text")?, fields.text("content")?) {
        (Some(text), Some(content)) if text != content => {
            return Err(Error::new("`text` and `content` differ", "give only one of them"));
        }
        (text, content) => text.or(content),
    };
    let missing = || Error::new("there is no `text`", "give each line a `text` or a `content`");
    let tool_calls = tool_calls_of(&fields.take("tool_calls"))?;
    let text = text.or_else(|| (!tool_calls.is_empty()).then(String::new));
    let mut message = NewMemory::new(text.ok_or_else(missing)?);
    message.tool_calls = tool_calls;
    message.tool_call_id = fields.label("tool_call_id")?;
    message.reference = fields.label("ref")?;
    message.session = fields.label("session")?;
    message.speaker = fields.label("speaker")?;
    message.source = fields.label("source")?;
    message.at =
        TIME_KEYS.iter().find(|key| fields.has(key)).map_or(Ok(None), |key| fields.time(key))?;
    message.trust = fields.parsed("trust")?;
    message.role = fields.label("role")?.map_or(Ok(message.role), |role| role_of(&role))?;
    message.kind = fields.parsed("kind")?.unwrap_or(message.kind);
    message.tags = fields.labels("tags")?;
    message.metadata = fields.object("metadata")?;
    message.lifetime = fields.parsed("lifetime")?;
    message.session_only = flag(fields, "session_only")?;
    message.attachment = flag(fields, "attachment")?;
    message.relayed = flag(fields, "relayed")?;
    message.fact = serde_json::from_value(fields.take("fact")).map_err(|error| {
        Error::new(
            format!("`fact`: {error}"),
            r#"write {"subject":"Mei","relation":"likes","object":"tea"}"#,
        )
    })?;
    Ok(message)
}

/// A role, by its own name or by one that another program gives it.
pub(crate) fn role_of(name: &str) -> Result<Role, Error> {
    // A Chinese keyboard may type letters in full width.
    let name: String = name.trim().nfkc().collect();
    match name.to_lowercase().as_str() {
        "human" | "使用者" | "用戶" | "用户" => Ok(Role::User),
        "ai" | "bot" | "model" | "gpt" | "助理" | "助手" => Ok(Role::Assistant),
        "developer" | "系統" | "系统" => Ok(Role::System),
        "function" | "工具" => Ok(Role::Tool),
        _ => name.parse().map_err(|error: memwell::Error| Error::from(error).within("`role`")),
    }
}

fn flag(fields: &mut Fields, key: &'static str) -> Result<bool, Error> {
    match fields.take(key) {
        Value::Null => Ok(false),
        Value::Bool(is_so) => Ok(is_so),
        _ => Err(Error::new(format!("`{key}` is neither true nor false"), "make it one of them")),
    }
}

/// A list of `{id, name, arguments}`, or of OpenAI's `{id, function: {name, arguments}}`.
pub fn tool_calls_of(calls: &Value) -> Result<Vec<ToolCall>, Error> {
    let call = |call: &Value| {
        let function = call.get("function").unwrap_or(call);
        let arguments = match function.get("arguments").or(function.get("input")) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) | None => String::new(),
            Some(json) => json.to_string(),
        };
        let id =
            call["id"].as_str().map(String::from).or(call["id"].as_i64().map(|n| n.to_string()));
        Some(ToolCall::new(id?, function["name"].as_str()?, arguments))
    };
    let calls = match calls {
        Value::Null => Some(Vec::new()),
        calls => calls.as_array().and_then(|calls| calls.iter().map(call).collect()),
    };
    calls.ok_or_else(|| {
        Error::new(
            "`tool_calls` is malformed",
            r#"write [{"id":"c1","name":"run","arguments":{}}]"#,
        )
    })
}

#[cfg(test)]
mod tests {
    use memwell::Limits;

    use super::*;
    use crate::JsonLines;

    fn read(bytes: &[u8]) -> Vec<(u64, Result<NewMemory, Error>)> {
        let mut limits = Limits::default();
        limits.request_bytes = 1000;
        let lines = JsonLines::new(bytes, limits);
        lines.map(|(number, line)| (number, line.and_then(|mut f| message_of(&mut f)))).collect()
    }

    #[test]
    fn a_file_as_other_programs_save_it_reads_like_a_clean_one() {
        let clean = br#"{"ref":"7","role":"assistant","text":"Hi","tags":["a"]}"#;
        let saved = "\u{FEFF}\r\n  \r\n{\"Ref\":7,\"ROLE\":\"Assistant\",\"content\":\"Hi\",\
                     \"tags\":\"a\",\"speaker\":null,\"at\":\"\"}\r\n\r\n";
        let expected = read(clean).remove(0).1.unwrap();
        assert_eq!(expected.role, Role::Assistant);
        assert_eq!(read(saved.as_bytes()), [(3, Ok(expected))]);
    }

    #[test]
    fn a_bad_line_names_its_cause_and_spoils_no_other() {
        let nested =
            |n| format!(r#"{{"text":"a","metadata":{{"a":{}{}}}}}"#, "[".repeat(n), "]".repeat(n));
        let deep = nested(63);
        let deeper = nested(400);
        let long = "x".repeat(1001);
        let cases: [(&[u8], &str); 14] = [
            (b"{\"text\":\"caf\xE9\"}", "invalid UTF-8 at byte 13"),
            (b"{\"text\":\"a\0\"}", "a NUL character at byte 11"),
            (br#"{"text":"cut"#, "broken JSON: EOF while parsing a string at byte 12"),
            (b"[1]", "the record is an array"),
            (b"{}", "there is no `text`"),
            (br#"{"text":["a"]}"#, "`text` is an array"),
            (br#"{"text":"a","content":"b"}"#, "`text` and `content` differ"),
            (br#"{"text":"a","Text":"b"}"#, "is there twice"),
            (br#"{"text":"a","at":"soon"}"#, "`at`: \"soon\" is not a known date"),
            (br#"{"text":"a","role":"boss"}"#, "`role`: \"boss\" is not a role"),
            (br#"{"text":"a","metadata":3}"#, "`metadata` is a number"),
            (deep.as_bytes(), "deeper than the limit of 64"),
            (deeper.as_bytes(), "deeper than the limit of 64"),
            (long.as_bytes(), "over the limit of 1000 bytes"),
        ];
        for (line, cause) in cases {
            let good = &br#"{"text":"fine"}"#[..];
            let lines = read(&[good, line, good].join(&b'\n'));
            let [(1, Ok(_)), (2, Err(error)), (3, Ok(_))] = &lines[..] else { panic!("{lines:?}") };
            assert!(error.cause.contains(cause), "{error}");
        }
    }

    #[test]
    fn utf16_reads_like_utf8() {
        let text = "\u{FEFF}{\"text\":\"台北\"}\r\n";
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&bytes), [(1, Ok(NewMemory::new("台北")))]);
    }
}
