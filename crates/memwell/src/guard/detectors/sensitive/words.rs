//! Tells ordinary words, and phrases and names made of them, from what a secret is made of.

use crate::text::{count_tokens, vocabulary};

const LONGEST_WORD: usize = 24;

/// The tokenizer's vocabulary serves as a dictionary: a common word is one token.
pub(super) fn is_common_word(word: &str) -> bool {
    word.len() <= LONGEST_WORD
        && is_alphabetic(word)
        && count_tokens(&format!(" {}", word.to_ascii_lowercase())) == 1
}

/// Such as "to" and "the", which search passes over.
pub(super) fn is_function_word(word: &str) -> bool {
    word.len() > 1 && is_alphabetic(word) && vocabulary(word).is_empty()
}

pub(super) fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn has_letter(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_alphabetic())
}

fn is_alphabetic(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Common words make up most of it, as they do of `oauth2AccessToken`.
pub(super) fn is_made_of_words(value: &str) -> bool {
    let words = words_in(value).filter(|word| word.len() >= 3 && is_common_word(word));
    let in_words: usize = words.map(str::len).sum();
    in_words * 3 >= value.bytes().filter(u8::is_ascii_alphanumeric).count() * 2
}

/// The runs of letters, cut before each capital that follows a small letter.
fn words_in(value: &str) -> impl Iterator<Item = &str> {
    let runs = value.split(|c: char| !c.is_ascii_alphabetic());
    let pieces = runs.flat_map(|run| {
        run.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    pieces.filter_map(|piece| str::from_utf8(piece).ok())
}

/// Words, numbers and short codes with hyphens or slashes between them, such as "30-minute",
/// "project-x2" and "S3/Glacier".
pub(super) fn is_phrase(value: &str) -> bool {
    let parts = || value.split(['-', '/']);
    let is_word = |part: &str| part.len() >= 3 && is_alphabetic(part) && is_in_one_case(part);
    let is_part = |part: &str| {
        let part = part.trim_end_matches(['%', '+', '!', '°']);
        let name = part.trim_matches(|c: char| c.is_ascii_digit() || c == '.');
        let digits = part.len() - name.len();
        let is_short_code = part.len() <= 3 && part.bytes().all(|b| b.is_ascii_alphanumeric());
        is_short_code
            || digits <= 4 && (name.is_empty() || is_alphabetic(name) && is_in_one_case(name))
            || is_made_of_words(part) && !part.contains(|c: char| c.is_ascii_punctuation())
    };
    // Only a known word tells a phrase from a key that is written in groups.
    let is_known = |part: &str| is_word(part) && (is_common_word(part) || part.len() >= 7);
    parts().count() > 1 && parts().all(is_part) && parts().any(is_known)
}

/// After its first letter.
fn is_in_one_case(word: &str) -> bool {
    let rest = || word.bytes().skip(1);
    rest().all(|byte| byte.is_ascii_lowercase()) || rest().all(|byte| byte.is_ascii_uppercase())
}

/// Whether words say something of a password, as "end-to-end-encrypted", "too short" and
/// "12-character" do, where a passphrase only lists things.
pub(super) fn describes(value: &str) -> bool {
    const ADJECTIVE_ENDINGS: [&str; 9] =
        ["ed", "ing", "able", "ible", "ive", "ant", "al", "ic", "less"];
    let parts: Vec<_> = value.split(['-', '/', ' ']).collect();
    let [first, .., last] = parts[..] else {
        return is_common_word(value) && ADJECTIVE_ENDINGS.iter().any(|it| value.ends_with(it));
    };
    let is_adjective = last.len() > 5
        && is_alphabetic(last)
        && ADJECTIVE_ENDINGS.iter().any(|ending| last.ends_with(ending));
    let is_measure = first.starts_with(|c: char| c.is_ascii_digit())
        && (parts.len() == 2 || !first.contains(char::is_alphabetic))
        && is_common_word(last);
    // As in "v2-only".
    let is_compound = parts.len() == 2 && has_digit(first) && is_common_word(last);
    let is_numbered = has_digit(last);
    is_adjective
        || is_measure
        || is_compound
        || !is_numbered && parts.iter().any(|part| is_function_word(part))
}
