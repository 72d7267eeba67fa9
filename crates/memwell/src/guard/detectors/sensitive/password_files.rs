//! Lines of PostgreSQL's password file, in which nothing but its place marks the password.

use super::run_length;
use super::values::is_literal_password;
use crate::guard::detectors::{Sign, places_of};

const LONGEST_FIELD: usize = 128;

/// The passwords of a `.pgpass` file's lines: `host:port:database:user:password`.
pub(super) fn pgpass(text: &str) -> Vec<Sign> {
    places_of(":", text).filter_map(|colon| after_host(text, colon)).collect()
}

fn after_host(text: &str, colon: usize) -> Option<Sign> {
    let bytes = text.as_bytes();
    let is_of_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.*".contains(&byte);
    let mut at = colon + 1;
    let mut next_field = || {
        let rest = &bytes[at..bytes.len().min(at + LONGEST_FIELD)];
        let field = &text[at..at + run_length(rest, is_of_name)];
        at += field.len() + 1;
        (!field.is_empty() && bytes.get(at - 1) == Some(&b':')).then_some(field)
    };
    let port = next_field()?;
    let is_port = port.parse::<u16>().is_ok_and(|port| port >= 1024);
    if !is_port && port != "*" {
        return None;
    }
    let _database = next_field()?;
    let _user = next_field()?;

    let lead = bytes[..colon].iter().rev().take(LONGEST_FIELD);
    let start = colon - lead.take_while(|&&byte| is_of_name(byte)).count();
    let host = &text[start..colon];
    // A line that grep has found starts with a path and a number too.
    let is_host = matches!(host, "localhost" | "*")
        || host.matches('.').count() >= 2
        || !host.is_empty() && port.contains("543");
    if !is_host || text[..start].ends_with([':', '/']) {
        return None;
    }
    let is_of_password = |byte: u8| byte.is_ascii_graphic() && !b"\"'`".contains(&byte);
    let rest = &bytes[at..bytes.len().min(at + LONGEST_FIELD)];
    let password = text[at..at + run_length(rest, is_of_password)].trim_end_matches('\\');
    let has_more_fields = password.matches(':').count() > password.matches("\\:").count();
    (is_literal_password(password) && !has_more_fields)
        .then(|| Sign::high("a password", at..at + password.len()))
}
