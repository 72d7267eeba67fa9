//! Correcting a fact's value without changing what else it says.

use std::ops::Range;

use crate::types::built_in::{article, is_han};
use crate::types::{Name, Terms};

/// The fact's sentence with `value` in the place of its object. `None` if it doesn't spell that out.
pub(crate) fn with_value(terms: &Terms, value: &str) -> Option<String> {
    let text = &terms.text;
    let old = &terms.object.as_ref()?.spelling;
    // The subject comes first, and may have the same words, as in "Paris Hilton lives in Paris".
    let subject = places_of(&terms.subject.spelling, text).into_iter().next().unwrap_or_default();
    let is_apart = |place: &Range<usize>| place.start >= subject.end || place.end <= subject.start;
    let place = places_of(old, text).into_iter().rfind(is_apart)?;
    let before = &text[..place.start];
    let value = value.trim();
    let stem = [" a ", " an "].iter().find_map(|article| before.strip_suffix(article));
    let before = stem.map_or(before.into(), |stem| format!("{stem} {}", article(value)));
    Some(format!("{before}{value}{}", &text[place.end..]))
}

/// Where `name` stands as whole words, whatever the case of its ASCII letters.
fn places_of(name: &str, text: &str) -> Vec<Range<usize>> {
    let is_letter = |character: char| character.is_alphanumeric() && !is_han(character);
    let is_whole = |place: &Range<usize>| {
        let runs_back = name.starts_with(is_letter) && text[..place.start].ends_with(is_letter);
        let runs_on = name.ends_with(is_letter) && text[place.end..].starts_with(is_letter);
        !runs_back && !runs_on
    };
    let lower = text.to_ascii_lowercase();
    let wanted = name.to_ascii_lowercase();
    lower.match_indices(&wanted).map(|(at, _)| at..at + name.len()).filter(is_whole).collect()
}

/// Whether `new` looks like the name `old` spelt better or more fully, as Anna or Ana Silva for Ana.
pub(crate) fn is_respelling(old: &Name, new: &Name) -> bool {
    let old: Vec<_> = old.spelling.split_whitespace().collect();
    let new: Vec<_> = new.spelling.split_whitespace().collect();
    let is_name =
        |word: &&str| !word.starts_with(char::is_lowercase) && !word.contains(char::is_numeric);
    let are_alike = |(a, b): (&&str, &&str)| a == b || is_name(a) && is_name(b) && is_typo(a, b);
    old.iter().chain(&new).any(is_name) && old.iter().zip(&new).all(are_alike)
}

/// Whether two words differ in one spot, by up to two letters and at most half of the longer.
fn is_typo(a: &str, b: &str) -> bool {
    let a: Vec<char> = a.chars().collect();
    let b: Vec<char> = b.chars().collect();
    let start = a.iter().zip(&b).take_while(|(x, y)| x == y).count();
    let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = ends.take_while(|(x, y)| x == y).count();
    let length = a.len().max(b.len());
    let differing = length - start - end;
    let is_swap = differing == 2 && a.len() == b.len() && a[start] == b[start + 1];
    // A short name is only a letter or two from many others.
    let allowed = if is_swap || length > 5 { 2 } else { 1 };
    differing <= allowed.min(length / 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FactType;

    fn name(spelling: &str) -> Name {
        spelling.to_owned().into()
    }

    #[test]
    fn only_the_value_changes() {
        for (subject, text, old, new, expected) in [
            ("Paris", "Paris lives in Paris", "Paris", "Rome", Some("Paris lives in Rome")),
            (
                "Mei",
                "Mei is a nurse at night",
                "nurse",
                "editor",
                Some("Mei is an editor at night"),
            ),
            ("Mei", "Mei puts Tea in a teapot", "tea", "mate", Some("Mei puts mate in a teapot")),
            ("user", "使用者的姊姊是小美", "小美", "小梅", Some("使用者的姊姊是小梅")),
            ("Mei", "Mei can't digest milk", "lactose", "gluten", None),
        ] {
            let terms = Terms {
                subject: name(subject),
                relation: None,
                object: Some(name(old)),
                text: text.into(),
                subject_type: None,
                object_type: None,
                fact_type: FactType::Semantic,
            };
            assert_eq!(with_value(&terms, new).as_deref(), expected);
        }
    }

    #[test]
    fn another_name_is_no_respelling() {
        for (old, new, expected) in [
            ("Ana", "Anna", true),
            ("Jhon Smith", "John Smith", true),
            ("Ana", "Ana Silva", true),
            ("小美", "小梅", true),
            ("Ana", "Maria", false),
            ("Mark", "Mike", false),
            ("Team A", "Team B", false),
            ("Room 121", "Room 122", false),
            ("cats", "bats", false),
        ] {
            assert_eq!(is_respelling(&name(old), &name(new)), expected, "{old} {new}");
        }
    }
}
