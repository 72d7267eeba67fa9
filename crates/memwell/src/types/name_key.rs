//! When two spellings are one name.

use xxhash_rust::xxh3::xxh3_64;

use crate::text::Folded;

/// The hash of a name without its case, width, spacing and punctuation.
///
/// Assertions are stored under their subject's, so a change here or in folding takes a migration.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NameKey(pub(crate) i64);

impl NameKey {
    pub(crate) fn of(name: &str) -> Self {
        Self::of_folded(Folded::new(name).as_str())
    }

    pub(crate) fn of_folded(name: &str) -> Self {
        let name = name.trim();
        let tells_apart = |&(place, character): &(usize, char)| {
            let before = &name[..place];
            let after = &name[place + character.len_utf8()..];
            let signs_a_number = after.starts_with(char::is_numeric)
                && (before.ends_with(char::is_numeric) || place == 0 && character == '-');
            !is_separator(character) || signs_a_number
        };
        let kept: String = name.char_indices().filter(tells_apart).map(|(_, c)| c).collect();
        Self(xxh3_64(if kept.is_empty() { name } else { &kept }.as_bytes()).cast_signed())
    }
}

/// Not `+` or `#`, which tell C from C++ and C#.
fn is_separator(character: char) -> bool {
    if character.is_ascii_alphanumeric() {
        return false;
    }
    character.is_whitespace() || "-_.,;:!?'\"()·・‧。、「」『』《》〈〉“”–—".contains(character)
}

/// `livesIn`, `Lives in` and `LIVES_IN` as `lives_in`.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        let starts_word =
            is_separator(previous) || previous.is_lowercase() && character.is_uppercase();
        if !is_separator(character) {
            if starts_word && !snake.is_empty() {
                snake.push('_');
            }
            snake.extend(character.to_lowercase());
        }
        previous = character;
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_name_share_a_key_and_other_names_dont() {
        for (a, b, same) in [
            ("New York", "new-york", true),
            ("Acme, Inc.", "ＡＣＭＥ Inc", true),
            ("臺北", "台北", true),
            ("王 小明", "王小明", true),
            ("C++", "C#", false),
            ("3.5", "35", false),
            ("-5", "5", false),
            ("?", "!", false),
        ] {
            assert_eq!(NameKey::of(a) == NameKey::of(b), same, "{a} {b}");
        }
    }

    #[test]
    fn a_relation_has_one_spelling() {
        for name in ["livesIn", " Lives  in", "LIVES_IN", "lives-in"] {
            assert_eq!(snake_case(name), "lives_in");
        }
    }
}
