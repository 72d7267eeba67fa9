//! Private keys in PEM and PGP armour.

use super::run_length;
use crate::Severity;
use crate::guard::detectors::{Sign, places_of};

const OPENER: &str = "-----BEGIN ";
const FENCE: &str = "-----";
const LONGEST_LABEL: usize = 48;
/// Shorter runs of Base64 may be words.
const SHORTEST_LINE: usize = 16;

/// From the first line to the last, or to the end of the key where it is cut off.
pub(super) fn private_keys(text: &str) -> Vec<Sign> {
    let starts: Vec<usize> = places_of(OPENER, text).collect();
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    let key = |(&start, limit): (&usize, usize)| {
        let span = start..start + key_length(&text[start..limit])?;
        Some(Sign { what: "a private key", severity: Severity::Critical, span })
    };
    starts.iter().zip(limits).filter_map(key).collect()
}

fn key_length(block: &str) -> Option<usize> {
    let (label, body) = block[OPENER.len()..].split_once(FENCE)?;
    if label.len() > LONGEST_LABEL || !label.contains("PRIVATE KEY") {
        return None;
    }
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let footer = format!("-----END {label}{FENCE}");
    let header_length = block.len() - body.len();
    if let Some((inside, _)) = body.split_once(&footer) {
        let has_key = inside.as_bytes().split(|&byte| !is_base64(byte)).any(|line| line.len() >= 8);
        return has_key.then_some(header_length + inside.len() + footer.len());
    }
    let mut at = 0;
    let mut end = None;
    loop {
        at += run_length(&body.as_bytes()[at..], |byte| byte.is_ascii_whitespace());
        let rest = &body[at..];
        let length = run_length(rest.as_bytes(), is_base64);
        if ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|it| rest.starts_with(it))
        {
            at += run_length(rest.as_bytes(), |byte| byte != b'\n');
        } else if length >= SHORTEST_LINE {
            at += length;
            end = Some(at);
        } else {
            let is_last_line = length > 0 && !rest[length..].starts_with([' ', ',', '\'']);
            return end.map(|end| header_length + if is_last_line { at + length } else { end });
        }
    }
}
