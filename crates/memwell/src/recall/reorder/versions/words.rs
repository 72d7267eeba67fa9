//! A statement as a row of words, each with a rough class. In Chinese, each character is a word.

use std::sync::LazyLock;

use crate::text::{self, Folded, Term, TermId, TermKind, is_unspaced};

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const LINKS: [&str; 4] = ["of", "and", "s", "的"];
/// Other function characters are as often parts of names: 成都, 那霸.
const FUNCTION_CHARACTERS: [&str; 3] = ["是", "在", "了"];
/// In Simplified form. Lower-case words that end in -ly are taken for adverbs too.
const ASIDES: &str = "new update updated correction changed instead today yesterday tonight still \
    already always often sometimes never longer anymore actually currently apparently finally \
    现在 目前 如今 最近 已经 其实 更新 更正 改 新 不再 不 没";

pub(super) struct ClassifiedWord {
    pub(super) id: TermId,
    pub(super) class: WordClass,
    pub(super) is_character: bool,
    /// A comma, colon or semicolon stands before it.
    pub(super) follows_pause: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WordClass {
    /// Begins with a digit, or with a capital within the sentence.
    Name,
    Content,
    /// Says when, how or whether something holds, and not what.
    Aside,
    Article,
    /// Joins the parts of a noun phrase.
    Link,
    Function,
}

impl ClassifiedWord {
    pub(super) fn is_content(&self) -> bool {
        matches!(self.class, WordClass::Name | WordClass::Content)
    }
}

/// The number of a list's item, if it has one, and the words after it.
pub(super) fn words(original: &str, folded: &Folded) -> (Option<TermId>, Vec<ClassifiedWord>) {
    let text = folded.as_str();
    let mut terms = text::terms(folded);
    terms.retain(|term| is_single_word(term, text));
    let number = starts_with_list_number(text).then(|| terms.remove(0).id);
    let word = |(place, term): (usize, &Term)| ClassifiedWord {
        id: term.id,
        class: class_of(term, place == 0, original, folded),
        is_character: text[term.span.start..].starts_with(is_unspaced),
        follows_pause: text[..term.span.start].trim_end().ends_with([',', ':', ';']),
    };
    (number, terms.iter().enumerate().map(word).collect())
}

fn is_single_word(term: &Term, text: &str) -> bool {
    let spelling = &text[term.span.clone()];
    let is_pair = spelling.starts_with(is_unspaced) && spelling.chars().count() > 1;
    term.kind != TermKind::Joint && !is_pair
}

/// "12. ", "(12) " or "12、", but not "12.5".
fn starts_with_list_number(text: &str) -> bool {
    let number = text.trim_start_matches([' ', '(', '[', '#']);
    let mark = number.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = mark.strip_prefix(['.', ')', ']', '、']);
    mark.len() < number.len() && rest.is_some_and(|rest| !rest.starts_with(char::is_numeric))
}

fn class_of(term: &Term, is_first: bool, original: &str, folded: &Folded) -> WordClass {
    static EACH_ASIDE: LazyLock<Vec<&str>> = LazyLock::new(|| ASIDES.split(' ').collect());
    let text = folded.as_str();
    let span = &term.span;
    let spelling = &text[span.clone()];
    let is_character = spelling.starts_with(is_unspaced);
    let is_part_of = |word: &str| match is_character {
        true if word.is_ascii() => false,
        true => word.match_indices(spelling).any(|(offset, _)| {
            text[..span.start].ends_with(&word[..offset])
                && text[span.start..].starts_with(&word[offset..])
        }),
        false => word == spelling,
    };
    let initial = original[folded.origin(span)].chars().next().unwrap_or(' ');
    let is_adverb = initial.is_lowercase() && spelling.ends_with("ly") && spelling != "family";

    if initial.is_numeric() || (initial.is_uppercase() && !is_first && spelling != "i") {
        WordClass::Name
    } else if is_adverb || EACH_ASIDE.iter().copied().any(is_part_of) {
        WordClass::Aside
    } else if ARTICLES.contains(&spelling) {
        WordClass::Article
    } else if LINKS.contains(&spelling) {
        WordClass::Link
    } else if FUNCTION_CHARACTERS.contains(&spelling)
        || (term.kind == TermKind::Stop && !is_character)
    {
        WordClass::Function
    } else {
        WordClass::Content
    }
}
