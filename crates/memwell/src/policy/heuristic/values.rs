//! Whether some words can be the object of a relation.

use super::phrase::Phrase;
use crate::text::{self, Folded, TermKind};
use crate::types::built_in::is_han;

// Folded, with `_` for a space. They tell "I moved to tokyo" from "I moved to Postgres", and
// "I joined Nvidia" from "I joined Toastmasters".
const PLACES: &str = include_str!("places.txt");
const EMPLOYERS: &str = include_str!("employers.txt");

const ENDINGS_OF_PLACES: &str = "市|县|区|镇";
const ENDINGS_OF_ORGANIZATIONS: &str = "inc|corp|ltd|公司|集团|科技|银行|医院|大学|学院";
/// How most Chinese names and nicknames start.
const STARTS_OF_NAMES: &str = "小阿老王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢许蔡曾";
const MOST_WORDS: usize = 4;
const MOST_CHARACTERS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    /// The pattern has no gap, and means this. If that is empty, whatever value there was.
    Fixed(&'static str),
    Person,
    Place,
    KnownPlace,
    Organization,
    KnownOrganization,
    Thing,
    /// One or more.
    Things,
}

impl Value {
    pub(super) fn accepts(self, words: Phrase) -> bool {
        let is_known_place = || is_listed(words, PLACES) || ends_in(words, ENDINGS_OF_PLACES);
        let is_known_organization =
            || is_listed(words, EMPLOYERS) || ends_in(words, ENDINGS_OF_ORGANIZATIONS);
        match self {
            Self::Fixed(_) => words.is_empty(),
            Self::Person => {
                is_capitalised(words) && words.spelling().contains(char::is_lowercase)
                    || is_chinese_name(words)
            }
            Self::Place => is_capitalised(words) || is_known_place(),
            Self::KnownPlace => is_known_place(),
            Self::Organization => is_capitalised(words) || is_known_organization(),
            Self::KnownOrganization => is_known_organization(),
            Self::Thing | Self::Things => is_capitalised(words) || is_bare_noun(words),
        }
    }
}

pub(crate) fn is_known_place(name: &str) -> bool {
    Value::KnownPlace.accepts(Phrase::new(name, &Folded::new(name)))
}

fn is_listed(words: Phrase, list: &str) -> bool {
    let entry = words.text().replace(' ', "_");
    list.split_whitespace().any(|it| it == entry)
}

fn ends_in(words: Phrase, endings: &str) -> bool {
    let mut stem = words;
    stem.eat_end(endings) && (is_capitalised(stem) || stem.text().len() > 3 && is_bare_noun(stem))
}

fn is_capitalised(words: Phrase) -> bool {
    let each: Vec<_> = words.spelling().split(' ').collect();
    let is_capital = |word: &&str| word.starts_with(char::is_uppercase) && *word != "I";
    each.len() <= MOST_WORDS
        && each.first().is_some_and(is_capital)
        && each.iter().all(|word| is_capital(word) || *word == "of")
        && words.text().chars().all(|it| !is_han(it) && !"?:'".contains(it))
}

fn is_chinese_name(words: Phrase) -> bool {
    let text = words.text();
    text.starts_with(|first| STARTS_OF_NAMES.contains(first))
        && (2..=3).contains(&text.chars().count())
        && is_bare_noun(words)
}

/// Without a pronoun, an article or a particle, it needs no conversation to explain it.
fn is_bare_noun(words: Phrase) -> bool {
    let text = words.text();
    // In Chinese, a space parts clauses.
    let most_words = if text.contains(is_han) { 1 } else { MOST_WORDS };
    (1..=most_words).contains(&text.split_whitespace().count())
        && text.chars().filter(|&it| is_han(it)).count() <= MOST_CHARACTERS
        && text.chars().all(|it| it.is_alphanumeric() || " -+#".contains(it))
        && text::terms(&Folded::new(text)).iter().all(|term| term.kind != TermKind::Stop)
}
