//! Which speakers a query names.

use std::ops::Range;

use crate::index::{Label, Labels};
use crate::text::{self, Folded, TermKind, is_unspaced};

const DETERMINERS: [&str; 9] = ["the", "a", "an", "my", "your", "his", "our", "their", "which"];

/// Each mention's speaker and span in the folded query. Where mentions overlap the longest counts,
/// so that "Anna Lee" doesn't name Anna Wu too.
pub(super) fn named_in(
    query: &str,
    folded: &Folded,
    speakers: &Labels,
) -> Vec<(Label, Range<usize>)> {
    let mut found = Vec::new();
    for (name, label) in speakers.iter() {
        let name = Folded::new(name);
        for form in forms(name.as_str()) {
            let spans = folded.as_str().match_indices(form).map(|(at, _)| at..at + form.len());
            found.extend(spans.filter(|span| is_name(query, folded, span)).map(|s| (label, s)));
        }
    }
    let is_within_another = |span: &Range<usize>| {
        found.iter().any(|(_, other)| other.len() > span.len() && text::overlap(other, span))
    };
    found.iter().filter(|(_, span)| !is_within_another(span)).cloned().collect()
}

/// Whose words the query is about: the first that it names, as in "what did Ann tell Bo?". Nobody's,
/// where the name fits two or another is joined to it.
pub(super) fn subject(folded: &Folded, named: &[(Label, Range<usize>)]) -> Option<Label> {
    const JOINING: [&str; 9] = ["and", "or", "&", ",", "和", "跟", "与", "或", "、"];
    let (first, span) = named.iter().min_by_key(|(_, span)| span.start)?;
    let is_beside = |other: &Range<usize>| {
        let between = folded.as_str().get(span.end..other.start);
        between.is_none_or(|words| JOINING.contains(&words.trim_start_matches("'s").trim()))
    };
    named.iter().all(|(label, other)| label == first || !is_beside(other)).then_some(*first)
}

/// The whole name, each of its words, and a Chinese or Korean given name.
fn forms(name: &str) -> impl Iterator<Item = &str> {
    let given = name.chars().count() == 3 && name.chars().all(is_unspaced);
    let given = name.char_indices().nth(1).filter(|_| given).map(|(start, _)| &name[start..]);
    let words =
        name.split(|c: char| !c.is_alphanumeric()).filter(|w| w.contains(char::is_alphabetic));
    words.chain([name.trim()]).chain(given).filter(|form| form.chars().nth(1).is_some())
}

fn is_name(query: &str, folded: &Folded, span: &Range<usize>) -> bool {
    let text = folded.as_str();
    let before = &text[..span.start];
    let name = &text[span.clone()];
    let after = &text[span.end..];
    let in_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    if before.ends_with(in_word) && name.starts_with(in_word)
        || after.starts_with(in_word) && name.ends_with(in_word)
    {
        return false;
    }
    // "the bill" isn't Bill.
    let has_capital = query[folded.origin(span)].starts_with(char::is_uppercase);
    let word_before = before.split_whitespace().next_back().unwrap_or_default();
    if !has_capital && name.starts_with(in_word) && DETERMINERS.contains(&word_before) {
        return false;
    }
    // "Will" is a name only where a verb wouldn't have a capital.
    let is_everyday_word = text::terms(&Folded::new(name)).iter().all(|t| t.kind == TermKind::Stop);
    !is_everyday_word || has_capital && (!before.is_empty() || after.starts_with("'s"))
}
