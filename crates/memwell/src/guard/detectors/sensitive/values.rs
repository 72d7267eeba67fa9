//! Tells a secret from a placeholder, a word or a piece of code.

const PLACEHOLDER_PARTS: [&str; 14] = [
    "your",
    "redacted",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "replace",
    "_here",
    "-here",
    "insert",
    "dummy",
    "...",
    "environ",
    "process.env",
];
const PLACEHOLDERS: [&str; 24] = [
    "password",
    "passwd",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "key",
    "mypassword",
    "mysecret",
    "test",
    "example",
    "none",
    "null",
    "true",
    "false",
    "string",
    "required",
    "hidden",
    "undefined",
    "bar",
    "foo",
    "include",
    "same-origin",
];

/// Blanked out, as in "xxxx" and "****".
pub(super) fn is_masked(value: &str) -> bool {
    let masks = value.bytes().filter(|byte| b"xX*#".contains(byte)).count();
    masks * 2 > value.len() || value.contains("****") || value.to_ascii_lowercase().contains("your")
}

pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            || name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    };
    value.is_empty()
        || value.starts_with(['<', '[', '{'])
        || value.contains("${")
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')))
        || is_masked(value)
        || PLACEHOLDERS.contains(&&*lower)
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
}

/// A call, an index, a path, a URL or a field, where a value isn't in quotes.
pub(super) fn is_code(value: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let head = value.split(['(', '[', '<', '{']).next().unwrap_or(value);
    let is_path =
        head.trim_end_matches('!').split(['.', ':']).filter(|it| !it.is_empty()).all(is_name);
    let is_field = head.contains('.')
        && !head.ends_with(|last: char| last.is_ascii_digit())
        && head.len() < 40;
    is_location(value)
        || value.starts_with(['&', '*', ':', '=', '>', '(', '-', '\\']) && !has_digit(value)
        || value.contains("::")
        || value.contains("->")
        || is_path && (head.len() < value.len() || is_field)
}

pub(super) fn is_location(value: &str) -> bool {
    let is_file = value.starts_with('/') && !value.bytes().any(|byte| byte.is_ascii_uppercase());
    is_file
        || value.contains("://")
        || ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
}

/// Has what no word, name or phrase has: a digit, or a sign other than those that join words.
pub(super) fn is_unlike_words(value: &str) -> bool {
    let has_sign =
        value.trim_end_matches(['!', '?', '*']).bytes().any(|byte| b"!@#$%^&*+=~?".contains(&byte));
    has_digit(value) || has_sign
}

/// Changes between digits, capitals and small letters more often than a name does.
pub(super) fn is_random(value: &str) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric) && class(pair[0]) != class(pair[1])
    };
    let changes = value.as_bytes().windows(2).filter(is_change).count();
    if has_digit(value) {
        changes >= 3 && changes * 6 >= value.len()
    } else {
        changes * 5 >= value.len() * 2
    }
}

pub(super) fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}
