//! Where a gap in the layout isn't a space in the text.

/// Whether both neighbours are Chinese or Japanese, which put no spaces between words.
pub(super) fn joins_without_space(before: &str, after: &str) -> bool {
    before.ends_with(is_unspaced) && after.starts_with(is_unspaced)
}

fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{2E80}'..='\u{312F}'
        | '\u{3400}'..='\u{9FFF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FE30}'..='\u{FE4F}'
        | '\u{FF00}'..='\u{FF9F}'
        | '\u{20000}'..='\u{3FFFF}')
}
