//! A text as its reader takes it: escapes decoded, full-width forms narrowed, and invisible
//! characters gone. Case stays, since secrets depend on it.

use std::ops::Range;

use crate::text::is_invisible;

pub(super) struct Visible {
    text: String,
    /// In ascending order. Between two edits, the texts are alike.
    edits: Vec<Edit>,
}

struct Edit {
    visible: Range<usize>,
    original: Range<usize>,
}

impl Visible {
    pub(super) fn new(original: &str) -> Self {
        let mut text = String::with_capacity(original.len());
        let mut edits = Vec::new();
        let mut at = 0;
        let mut copied = 0;
        while let Some(skipped) = next_to_change(&original.as_bytes()[at..]) {
            at += skipped;
            let rest = &original[at..];
            let Some(first) = rest.chars().next() else { break };
            let (character, length) = unescaped(rest).unwrap_or((first, first.len_utf8()));
            let shown = (!is_invisible(character)).then(|| narrowed(character));
            if shown != Some(first) || length != first.len_utf8() {
                text.push_str(&original[copied..at]);
                let start = text.len();
                text.extend(shown);
                copied = at + length;
                edits.push(Edit { visible: start..text.len(), original: at..copied });
            }
            at += length;
        }
        text.push_str(&original[copied..]);
        Self { text, edits }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// The bytes of the original that a span, which isn't empty, came from.
    pub(super) fn origin(&self, span: &Range<usize>) -> Range<usize> {
        // What was dropped at either edge stays outside.
        let before_start = self.edits.partition_point(|edit| edit.visible.end <= span.start);
        let before_end = self.edits.partition_point(|edit| edit.visible.start < span.end);
        let moved = |at: usize, edits: usize| match self.edits[..edits].last() {
            Some(edit) => edit.original.end + (at - edit.visible.end),
            None => at,
        };
        moved(span.start, before_start)..moved(span.end, before_end)
    }
}

/// Where the next escape or character outside ASCII may start.
fn next_to_change(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 32;
    let may_change = |byte: &u8| (*byte == b'\\') | (*byte == b'&') | (*byte >= 0xC0);
    // Without an early exit, a block is tested by vector instructions.
    let is_plain =
        |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, byte| any | may_change(byte));
    let plain = bytes.as_chunks().0.iter().take_while(is_plain).count() * BLOCK;
    bytes[plain..].iter().position(may_change).map(|at| plain + at)
}

/// The character that a JSON escape or an HTML reference at the start stands for, and its length.
fn unescaped(text: &str) -> Option<(char, usize)> {
    let numbered = |digits, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    match text.as_bytes() {
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b'r', ..] => Some(('\r', 2)),
        [b'\\', b't', ..] => Some(('\t', 2)),
        [b'\\', quoted @ (b'"' | b'/'), ..] => Some((char::from(*quoted), 2)),
        [b'\\', b'u', ..] => Some((numbered(text.get(2..6)?, 16)?, 6)),
        [b'&', ..] => {
            let end = text.bytes().take(10).position(|byte| byte == b';')?;
            let character = match &text[1..end] {
                "lt" => '<',
                "gt" => '>',
                "quot" => '"',
                "nbsp" => ' ',
                name if let Some(digits) = name.strip_prefix("#x") => numbered(digits, 16)?,
                name => numbered(name.strip_prefix('#')?, 10)?,
            };
            Some((character, end + 1))
        }
        _ => None,
    }
}

fn narrowed(character: char) -> char {
    match character {
        // Chinese prose has these next to a value, of which they are never part.
        '，' | '；' | '（' | '）' => character,
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{3000}' => ' ',
        '\u{2010}' | '\u{2011}' => '-',
        '‘' | '’' => '\'',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_leads_back_to_the_original() {
        for (original, shown, source) in [
            ("a \u{200B}b\u{200B}c\u{200B} d", "bc", "b\u{200B}c"),
            ("卡１２號", "12", "１２"),
            (r"x\n\u8c93\ty", "貓", r"\u8c93"),
            ("&lt;&#105;&#x66;&gt; &bogus;", "if", "&#105;&#x66;"),
        ] {
            let visible = Visible::new(original);
            let start = visible.as_str().find(shown).unwrap();
            assert_eq!(&original[visible.origin(&(start..start + shown.len()))], source);
        }
    }
}
