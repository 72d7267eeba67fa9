//! Finds injected instructions and sensitive data in a text, in English and Chinese.
//!
//! Both detectors are pure functions that take time linear in the text, whatever it holds.

mod injection;
mod sensitive;
mod visible;

use std::ops::Range;

pub(super) use self::injection::injections;
pub(crate) use self::injection::wording;
pub use self::injection::wordings;
pub(super) use self::sensitive::sensitive_data;
use crate::Severity;

/// Something that a detector found.
#[derive(Debug)]
pub(super) struct Sign {
    /// A short noun phrase for people, such as "a GitHub token".
    pub(super) what: &'static str,
    pub(super) severity: Severity,
    /// Bytes of the original text, on character boundaries and not empty.
    pub(super) span: Range<usize>,
}

impl Sign {
    fn high(what: &'static str, span: Range<usize>) -> Self {
        Self { what, severity: Severity::High, span }
    }
}

/// Where the needle starts, each time. Several times faster than `str::match_indices`.
fn places_of<'a>(needle: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), needle)
}

/// Ascending and apart. Signs that overlap become one, named after the gravest.
fn merged(mut signs: Vec<Sign>) -> Vec<Sign> {
    signs.sort_by_key(|sign| sign.span.start);
    signs.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
            if next.severity > kept.severity {
                kept.what = next.what;
                kept.severity = next.severity;
            }
        }
        overlaps
    });
    signs
}
