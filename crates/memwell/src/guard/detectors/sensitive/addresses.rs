//! E-mail addresses, and passwords in URLs.

use super::run_length;
use super::values::{is_pattern, is_placeholder};
use crate::Severity;
use crate::guard::detectors::{Sign, places_of};

pub(super) fn url_passwords(text: &str) -> Vec<Sign> {
    let password = |at: usize| {
        let start = at + "://".len();
        let is_of_authority = |byte: u8| byte.is_ascii_graphic() && !b"/\"'`,".contains(&byte);
        let authority =
            &text[start..start + run_length(&text.as_bytes()[start..], is_of_authority)];
        let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let start = start + user.len() + 1;
        // In `host:8080?to=mei@example.com`, the `@` is the query's.
        let is_port = password.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('?')
            && password.contains('=');
        let is_secret = password.len() >= 4
            && !is_placeholder(password)
            && !is_pattern(password)
            && !is_port
            && password != user
            && !user.contains(['?', '(', '\\']);
        is_secret.then(|| Sign::high("a password in a URL", start..start + password.len()))
    };
    places_of("://", text).filter_map(password).collect()
}

pub(super) fn emails(text: &str) -> Vec<Sign> {
    let bytes = text.as_bytes();
    let email = |at: usize| {
        let is_of_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._%+-".contains(byte);
        let name = bytes[..at].iter().rev().take_while(is_of_name).count();
        let host = run_length(&bytes[at + 1..], |byte| {
            byte.is_ascii_alphanumeric() || b".-".contains(&byte)
        });
        let host = text[at + 1..at + 1 + host].trim_end_matches(['.', '-']);
        let (_, ending) = host.rsplit_once('.')?;
        let is_domain = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
        let span = at - name..at + 1 + host.len();
        let what = "an e-mail address";
        (name > 0 && is_domain).then_some(Sign { what, severity: Severity::Info, span })
    };
    places_of("@", text).filter_map(email).collect()
}
