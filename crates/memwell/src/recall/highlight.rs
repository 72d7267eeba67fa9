//! Which words of a hit match the query.

use std::ops::Range;

use super::understand::Query;
use crate::text::{self, Folded, TermKind};

/// The bytes of `text` within `passage` that match the query's terms, in order and apart.
pub(super) fn highlight(text: &str, passage: Range<usize>, query: &Query) -> Vec<Range<usize>> {
    let folded = Folded::new(&text[passage.clone()]);
    let mut terms = text::terms(&folded);
    terms.retain(|term| query.terms.iter().any(|asked| asked.id == term.id));
    // Single characters turn up inside unrelated words, so they show only for want of a pair.
    if terms.iter().any(|term| term.kind == TermKind::Pair) {
        terms.retain(|term| term.kind != TermKind::Character);
    }
    terms.sort_by_key(|term| term.span.start);

    let mut spans: Vec<Range<usize>> = Vec::new();
    for span in terms.iter().map(|term| folded.origin(&term.span)) {
        let span = passage.start + span.start..passage.start + span.end;
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    spans
}
