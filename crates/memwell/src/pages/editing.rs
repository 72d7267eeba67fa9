//! Edits of a part of a text.

use crate::types::error::quoted;
use crate::{Error, PageAction, PageEdit, PageKind, Result};

const MOST_LINES_NAMED: usize = 10;

/// The text after an edit that gives its own words. `None` for any other, and for one that needs a
/// page where there is none.
pub(super) fn apply(
    kind: PageKind,
    text: Option<&str>,
    edit: &PageEdit,
) -> Option<Result<(PageAction, String)>> {
    Some(match edit {
        PageEdit::Set(new) => Ok((PageAction::Set, new.clone())),
        PageEdit::Append(more) => {
            Ok((PageAction::Appended, append(text.unwrap_or_default(), more)))
        }
        PageEdit::Replace { old, new } => {
            replace(text?, old, new).map(|text| (PageAction::Replaced, text))
        }
        PageEdit::Insert { after_line, text: more } => {
            insert(text?, *after_line, more).map(|text| {
                let end = if kind == PageKind::File && !text.ends_with('\n') { "\n" } else { "" };
                (PageAction::Inserted, text + end)
            })
        }
        PageEdit::Delete => text.map(|_| Ok((PageAction::Deleted, String::new())))?,
        PageEdit::Keep | PageEdit::Revert(_) | PageEdit::Accept => return None,
    })
}

pub(super) fn new_words(edit: &mut PageEdit) -> Option<&mut String> {
    match edit {
        PageEdit::Set(text)
        | PageEdit::Append(text)
        | PageEdit::Insert { text, .. }
        | PageEdit::Replace { new: text, .. } => Some(text),
        _ => None,
    }
}

fn append(text: &str, more: &str) -> String {
    let is_open = !text.is_empty() && !text.ends_with('\n') && !more.starts_with('\n');
    [text, if is_open && !more.is_empty() { "\n" } else { "" }, more].concat()
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    let Some(first_character) = old.chars().next() else {
        return Err(Error::invalid("the text to replace is empty").with_hint("insert instead"));
    };
    // Matches may overlap, as "aa" does in "aaa".
    let next = |&at: &usize| {
        let from = at + first_character.len_utf8();
        Some(from + text[from..].find(old)?)
    };
    let places: Vec<_> =
        std::iter::successors(text.find(old), next).take(MOST_LINES_NAMED).collect();
    match places[..] {
        [_] => Ok(text.replacen(old, new, 1)),
        [] => Err(Error::invalid(format!("nothing was replaced: {} isn't there", quoted(old)))
            .with_hint("read it again, and give the text exactly as it stands")),
        _ => {
            let lines: Vec<_> = places.iter().map(|&at| line_of(text, at).to_string()).collect();
            let old = quoted(old);
            let lines = lines.join(", ");
            Err(Error::invalid(format!("nothing was replaced: {old} stands in lines {lines}"))
                .with_hint("add some of the text around it, so that it is unique"))
        }
    }
}

/// From 1.
pub(super) fn line_of(text: &str, byte: usize) -> usize {
    text[..byte].matches('\n').count() + 1
}

fn insert(text: &str, after_line: usize, more: &str) -> Result<String> {
    let mut lines: Vec<_> = text.split_terminator('\n').collect();
    if after_line > lines.len() {
        return Err(Error::invalid(format!("there is no line {after_line} to insert after"))
            .with_hint(format!("give one from 0 to {}", lines.len())));
    }
    lines.insert(after_line, more.trim_end_matches('\n'));
    let joined = lines.join("\n");
    let end = if text.ends_with('\n') && !joined.ends_with('\n') { "\n" } else { "" };
    Ok(joined + end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_keep_lines_apart() {
        assert_eq!(["", "a", "a\n"].map(|text| append(text, "b")), ["b", "a\nb", "a\nb"]);
        assert_eq!(insert("a\nb\n", 1, "x\n").unwrap(), "a\nx\nb\n");
        assert_eq!(insert("a", 1, "x").unwrap(), "a\nx");
        assert_eq!(insert("", 0, "x").unwrap(), "x");
        assert!(insert("a\n", 2, "x").is_err());
    }

    #[test]
    fn only_a_unique_text_is_replaced() {
        assert_eq!(replace("住在台北", "台北", "東京").unwrap(), "住在東京");
        assert!(replace("a\nb\na", "a", "").unwrap_err().to_string().ends_with("lines 1, 3"));
        assert!(replace("哈哈哈", "哈哈", "").is_err() && replace("a", "", "b").is_err());
    }
}
