//! Secrets and personal numbers.
//!
//! Each finder looks a bounded way from where it is called, or the scan skips what it has read.

mod addresses;
mod candidate;
mod checksums;
mod commands;
mod cookies;
mod key_blocks;
mod labelled;
mod numbers;
mod password_files;
#[cfg(test)]
mod tests;
mod tokens;
mod values;
mod words;

use super::visible::Visible;
use super::{Sign, merged};
use crate::Severity;

/// The secret values alone, ascending and apart.
pub(in crate::guard) fn sensitive_data(original: &str) -> Vec<Sign> {
    let visible = Visible::new(original);
    let text = visible.as_str();
    let mut signs = key_blocks::private_keys(text);
    signs.extend(at_words(text));
    signs.extend(labelled::after_chinese_labels(text));
    signs.extend(addresses::url_passwords(text));
    signs.extend(commands::passwords(text));
    signs.extend(password_files::pgpass(text));
    let mut signs = merged(signs);
    // The end of a password and the host after it look like an e-mail address.
    let mut emails = addresses::emails(text);
    emails.retain(|email| {
        let next = signs.partition_point(|sign| sign.span.end <= email.span.start);
        signs.get(next).is_none_or(|sign| sign.span.start >= email.span.end)
    });
    signs.extend(emails);
    for sign in &mut signs {
        sign.span = visible.origin(&sign.span);
    }
    merged(signs)
}

/// What starts at a run of ASCII letters and digits, or is announced by one.
fn at_words(text: &str) -> Vec<Sign> {
    let bytes = text.as_bytes();
    let mut signs = Vec::new();
    let mut at = 0;
    let mut read_for_cookies = 0;
    while let Some(skipped) = bytes[at..].iter().position(u8::is_ascii_alphanumeric) {
        let start = at + skipped;
        at = start + run_length(&bytes[start..], |byte| byte.is_ascii_alphanumeric());
        let word = start..at;
        if let Some(sign) = tokens::token(text, start).or_else(|| numbers::number(text, &word)) {
            // A phone number may be only the start of something graver.
            if sign.severity > Severity::Info {
                at = at.max(sign.span.end);
            }
            signs.push(sign);
        } else if let Some(sign) = labelled::after_label(text, &word) {
            // A token's own name says more than its label does.
            signs.extend(tokens::token(text, sign.span.start));
            at = sign.span.end;
            signs.push(sign);
        } else if let Some((cookies, end)) = cookies::after(text, &word, read_for_cookies) {
            signs.extend(cookies);
            read_for_cookies = end;
        }
    }
    signs
}

/// How many of the first bytes pass the test.
fn run_length(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| test(byte)).count()
}

/// Up to `length` bytes before a place, in lower case.
fn lowercase_before(text: &str, at: usize, length: usize) -> String {
    text[text.ceil_char_boundary(at.saturating_sub(length))..at].to_ascii_lowercase()
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
