//! Tells a secret from a placeholder, a word or a piece of code.

use super::words::{has_digit, is_made_of_words};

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
        || value.contains("{{")
        || matches!(value, "%s" | "%v" | "%q" | "…")
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')))
        || is_masked(value)
        || PLACEHOLDERS.contains(&&*lower)
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
}

/// A regular expression, or a reference to one of its groups.
pub(super) fn is_pattern(value: &str) -> bool {
    let parts =
        ["[^", ".*", ".+", "(?", "]+", "]*", "]{", r"\w", r"\S", r"\d", r"\(", "a-z", "0-9]"];
    parts.iter().any(|part| value.contains(part))
        || matches!(value.as_bytes(), [b'\\', b'0'..=b'9'])
}

/// Where only a password can stand, as after `user:`, it is one unless it stands for one.
pub(super) fn is_literal_password(value: &str) -> bool {
    let is_constants_name = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    value.len() >= 4
        && !is_constants_name
        && !is_placeholder(value)
        && !is_pattern(value)
        && !is_location(value)
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Programmers number their names with a digit or two, and people their passwords with more.
pub(super) fn has_long_number(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 2)
}

/// A variable of several words, such as `newPassword2` or `hashed_v2`.
pub(super) fn is_identifier(value: &str) -> bool {
    let value = value.trim_start_matches(['$', '@', '&', '*', '_']);
    is_name(value)
        && value.starts_with(|first: char| first.is_ascii_lowercase() || value.contains('_'))
        && value.contains(|c: char| c == '_' || c.is_ascii_uppercase())
        && !has_long_number(value)
        && is_made_of_words(value)
}

/// A field of an object, such as `tokens.refresh2` or `form?.pw1`.
pub(super) fn is_member(value: &str) -> bool {
    let names = value.trim_start_matches(['$', '@', '&', '*']).split('.');
    let mut names = names.map(|name| name.trim_end_matches(['?', '!']));
    let is_plain = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        is_name(name) && (!has_digit(stem) && !is_random(stem) || is_made_of_words(name))
    };
    value.contains('.') && !has_long_number(value) && names.all(is_plain)
}

/// A date, a version, a range or another figure with signs in it.
pub(super) fn is_figure(value: &str) -> bool {
    let is_date =
        matches!(value.as_bytes(), [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', ..]);
    let digits = value.strip_prefix('v').unwrap_or(value);
    let is_of_figure = |c: char| c.is_ascii_digit() || ".,/:%~".contains(c);
    is_date || digits.chars().all(is_of_figure) && digits.contains(|c: char| !c.is_ascii_digit())
}

/// A call, an index, a path, a URL or a field, where a value isn't in quotes.
pub(super) fn is_code(value: &str) -> bool {
    // As in `&args[1]` and `!isEmpty`, or a YAML tag.
    let operand = value.trim_start_matches(['&', '*', '!']);
    let is_plain = |name: &str| !has_digit(name) && is_name(name) && is_made_of_words(name);
    if operand.len() < value.len() && is_plain(operand)
        || is_plain(&value.replacen('$', "_", 1)) && value.contains('$')
    {
        return true;
    }
    let head = operand.split(['(', '[', '<', '{']).next().unwrap_or(operand);
    let is_path =
        head.trim_end_matches('!').split(['.', ':']).filter(|it| !it.is_empty()).all(is_name);
    let is_field = head.contains('.')
        && !head.ends_with(|last: char| last.is_ascii_digit())
        && head.len() < 40;
    is_location(value)
        || value.starts_with(['&', '*', ':', '=', '>', '(', '-', '\\']) && !has_digit(value)
        || value.contains("::")
        || value.contains("->")
        || is_path && (head.len() < operand.len() || is_field)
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
