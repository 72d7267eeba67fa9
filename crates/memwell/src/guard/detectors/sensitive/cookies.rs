//! Cookies that log somebody in.

use std::ops::Range;

use super::values::{is_code, is_placeholder, is_random};
use super::words::has_digit;
use super::{lowercase_before, run_length};
use crate::guard::detectors::Sign;

/// What the names of such cookies have in them.
const NAME_PARTS: [&str; 8] =
    ["sess", "sid", "auth", "token", "jwt", "login", "logged", "remember"];
/// These are cookies wherever they stand. A plain `session_id` is as often a log's.
const WELL_KNOWN: [&str; 2] = ["jsessionid", "phpsessid"];

/// The secret values in the list of cookies that this word opens, and where the list ends. What
/// lies before `read` has been looked at.
#[inline]
pub(super) fn after(text: &str, word: &Range<usize>, read: usize) -> Option<(Vec<Sign>, usize)> {
    if word.start < read {
        return None;
    }
    let is = |name: &str| text[word.clone()].eq_ignore_ascii_case(name);
    let is_curls_option = || {
        text[..word.start].ends_with(" -")
            && lowercase_before(text, word.start, 400).contains("curl")
    };
    if is("cookie") || is("cookies") || &text[word.clone()] == "b" && is_curls_option() {
        let gap = run_length(&text.as_bytes()[word.end..], |byte| b"\"'\\:=, ".contains(&byte));
        return Some(in_list(text, word.end + gap));
    }
    WELL_KNOWN.into_iter().any(is).then(|| in_list(text, word.start))
}

/// Reads `name=value; name=value`.
fn in_list(text: &str, mut at: usize) -> (Vec<Sign>, usize) {
    let bytes = text.as_bytes();
    let mut signs = Vec::new();
    loop {
        let is_of_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        let name = &text[at..at + run_length(&bytes[at..], is_of_name)];
        at += name.len();
        if name.is_empty() || bytes.get(at) != Some(&b'=') {
            return (signs, at);
        }
        let start = at + 1;
        let is_of_value = |byte: u8| byte.is_ascii_graphic() && !b";,\"'`\\".contains(&byte);
        at = start + run_length(&bytes[start..], is_of_value);
        let value = text[start..at].trim_end_matches(['.', ')']);
        if is_secret(name, value) {
            signs.push(Sign::high("a session cookie", start..start + value.len()));
        }
        if bytes.get(at) != Some(&b';') {
            return (signs, at);
        }
        at += run_length(&bytes[at..], |byte| matches!(byte, b';' | b' '));
    }
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_for_login = NAME_PARTS.iter().any(|part| name.contains(part));
    let looks_secret = match is_for_login {
        true => value.len() >= 8 && (has_digit(value) || is_random(value)),
        false => value.len() >= 24 && is_random(value),
    };
    looks_secret
        && !is_placeholder(value)
        && (!is_code(value) || value.len() >= 20 && is_random(value))
}
