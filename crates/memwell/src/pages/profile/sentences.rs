//! Clauses that follow each other in a message stand in one line, as they were said.

use crate::store::ClauseRow;
use crate::{Memory, ProfileLine};

/// The most clauses of one line.
pub(super) const MOST_JOINED: usize = 3;

/// Where a quotation stands in its message.
#[derive(Clone)]
pub(super) struct Seam {
    start: usize,
    /// The punctuation and space after its words.
    gap: String,
}

impl Seam {
    /// `line` is the clause's.
    pub(super) fn of(row: &ClauseRow, line: &ProfileLine, source: &Memory) -> Self {
        let start = row.bytes.start as usize;
        let after = &source.text[row.bytes.end as usize..];
        let next = source.text.len() - after.trim_start().len();
        Self { start, gap: source.text[start + line.text.len()..next].into() }
    }

    /// A line has single spaces, and must stay word for word what was said.
    fn is_within_a_line(&self) -> bool {
        !self.gap.strip_suffix(' ').unwrap_or(&self.gap).contains(char::is_whitespace)
    }
}

/// One line for these, if each goes on where the one before ends.
pub(super) fn joined(parts: &[(&ProfileLine, Option<&Seam>)]) -> Option<ProfileLine> {
    let ((first, _), _) = parts.split_first()?;
    let mut whole = (*first).clone();
    for pair in parts.windows(2) {
        let [(before, Some(seam)), (line, Some(next))] = pair else { return None };
        let goes_on = (line.source, line.is_replaced) == (first.source, first.is_replaced)
            && next.start == seam.start + before.text.len() + seam.gap.len()
            && seam.is_within_a_line();
        if !goes_on {
            return None;
        }
        whole.text += &seam.gap;
        whole.text += &line.text;
    }
    Some(whole)
}

/// The lines, with as many of them joined as can be.
pub(super) fn join_all(mut parts: &[(&ProfileLine, Option<&Seam>)]) -> Vec<ProfileLine> {
    let mut lines = Vec::new();
    while let Some((count, line)) =
        (1..=MOST_JOINED).rev().find_map(|count| Some((count, joined(parts.get(..count)?)?)))
    {
        lines.push(line);
        parts = &parts[count..];
    }
    lines
}
