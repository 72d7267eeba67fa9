//! What a text is found by. Changing this changes the index: raise `index::FORMAT`.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use super::english::{is_stop_word, stem};
use super::{Folded, is_unspaced};

/// Particles, pronouns and question words, in Simplified form.
const FUNCTION_CHARACTERS: &str =
    "的了吗呢吧啊呀喔哦啦嘛是在我你您他她它们这那个也都就和与跟及很什么哪谁怎些把被";
/// Longer than any word that has forms.
const LONGEST_STEMMED: usize = 32;

/// The hash of a term's spelling.
pub type TermId = u64;

#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub id: TermId,
    pub kind: TermKind,
    /// In the folded text.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TermKind {
    Word,
    /// Indexed, so that "The Who" can be found, but asked for only when there is nothing else.
    Stop,
    /// One character of an unspaced script.
    Character,
    /// Two of them in a row.
    Pair,
    /// Two parts of an identifier or a path, or a character with a particle beside it.
    Joint,
}

impl TermKind {
    /// It says something by itself: it is no stop word, and isn't made of other terms.
    #[inline]
    pub fn is_content(self) -> bool {
        matches!(self, Self::Word | Self::Character)
    }
}

pub fn terms(folded: &Folded) -> Vec<Term> {
    let text = folded.as_str();
    let mut terms = Vec::with_capacity(text.len() / 4);
    let mut last_word: Option<Range<usize>> = None;
    let mut position = 0;
    while let Some(first) = text[position..].chars().next() {
        if !first.is_alphanumeric() {
            position += first.len_utf8();
            continue;
        }
        let unspaced = is_unspaced(first);
        let goes_on = |c: char| match c.is_ascii() {
            true => !unspaced && c.is_ascii_alphanumeric(),
            false => is_unspaced(c) == unspaced && (c.is_alphanumeric() || is_combining_mark(c)),
        };
        let length = text[position..].find(|c| !goes_on(c)).unwrap_or(text.len() - position);
        let run = position..position + length;
        position = run.end;
        if unspaced {
            push_characters(text, run, &mut terms);
        } else {
            terms.push(word(text, run.clone()));
            terms.extend(last_word.and_then(|last| joint(text, last, run.clone())));
            terms.extend(
                with_suffix(text, run.clone()).or_else(|| grouped_number(text, run.clone())),
            );
            last_word = Some(run);
        }
    }
    terms
}

fn word(text: &str, span: Range<usize>) -> Term {
    thread_local! {
        /// Stemming is most of the work of indexing, and words repeat.
        static KNOWN: RefCell<HashMap<u64, (TermId, TermKind)>> = RefCell::default();
    }
    let word = &text[span.clone()];
    let spelling = xxh3_64(word.as_bytes());
    let is_negated_verb = word.ends_with('n') && text[span.end..].starts_with("'t");
    if is_negated_verb {
        return Term { id: spelling, kind: TermKind::Stop, span };
    }
    if word.len() > LONGEST_STEMMED || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Term { id: spelling, kind: TermKind::Word, span };
    }
    let (id, kind) = KNOWN.with_borrow_mut(|known| {
        if known.len() > 50_000 {
            known.clear();
        }
        *known.entry(spelling).or_insert_with(|| match is_stop_word(word) {
            true => (spelling, TermKind::Stop),
            false => (xxh3_64(stem(word).as_bytes()), TermKind::Word),
        })
    });
    Term { id, kind, span }
}

fn joint(text: &str, first: Range<usize>, second: Range<usize>) -> Option<Term> {
    let is_joined =
        matches!(&text[first.end..second.start], "-" | "_" | "." | "/" | "\\" | ":" | "::" | "@");
    let span = first.start..second.end;
    is_joined.then(|| term(text, span, TermKind::Joint))
}

/// C++ and C#.
fn with_suffix(text: &str, word: Range<usize>) -> Option<Term> {
    let suffix = ["++", "#"].into_iter().find(|suffix| text[word.end..].starts_with(suffix))?;
    let end = word.end + suffix.len();
    let goes_on = text[end..].starts_with(|c: char| c.is_ascii_alphabetic());
    (word.len() == 1 && !goes_on).then(|| term(text, word.start..end, TermKind::Word))
}

/// 1,250 and 0912-345-678 are also found without their separators.
fn grouped_number(text: &str, first: Range<usize>) -> Option<Term> {
    let is_part = |c: char| c.is_ascii_digit() || c == ',' || c == '-';
    if !text[first.start..].starts_with(is_part) {
        return None;
    }
    let mut before = text[..first.start].chars().rev();
    if before.next().is_some_and(is_part) && before.next().is_some_and(is_part) {
        return None;
    }
    let number = text[first.start..].split(|c| !is_part(c)).next()?.trim_end_matches([',', '-']);
    (number.len() > first.len()).then(|| Term {
        id: xxh3_64(number.replace([',', '-'], "").as_bytes()),
        kind: TermKind::Joint,
        span: first.start..first.start + number.len(),
    })
}

fn push_characters(text: &str, run: Range<usize>, terms: &mut Vec<Term>) {
    let mut previous: Option<(usize, bool)> = None;
    for (offset, character) in text[run.clone()].char_indices() {
        let span = run.start + offset..run.start + offset + character.len_utf8();
        let is_function = FUNCTION_CHARACTERS.contains(character);
        if let Some((start, was_function)) = previous {
            let kind = match (was_function, is_function) {
                (false, false) => TermKind::Pair,
                (true, true) => TermKind::Stop,
                _ => TermKind::Joint,
            };
            terms.push(term(text, start..span.end, kind));
        }
        previous = Some((span.start, is_function));
        let kind = if is_function { TermKind::Stop } else { TermKind::Character };
        terms.push(term(text, span, kind));
    }
}

fn term(text: &str, span: Range<usize>, kind: TermKind) -> Term {
    Term { id: xxh3_64(text[span.clone()].as_bytes()), kind, span }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str) -> String {
        let folded = Folded::new(text);
        let kept = terms(&folded).into_iter().filter(|term| term.kind != TermKind::Stop);
        kept.map(|term| &folded.as_str()[term.span]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_text_is_split_by_words_scripts_and_joints() {
        assert_eq!(spelled("I don't like Mei's cat."), "like mei cat");
        assert_eq!(spelled("用Kubernetes部署"), "用 kubernetes 部 部署 署");
        assert_eq!(spelled("ORD-48213 in a/b"), "ord 48213 ord-48213 b a/b");
        assert_eq!(spelled("C++ or C#, page#2"), "c c++ c c# page 2");
        assert_eq!(spelled("我的貓"), "的猫 猫");
        assert_eq!(spelled("서울에"), "서 서울 울 울에 에");
    }

    #[test]
    fn forms_of_a_word_are_one_term() {
        let id = |word| terms(&Folded::new(word))[0].id;
        assert_eq!(id("moved"), id("Moving"));
        assert_eq!(id("bought"), id("buys"));
        assert_ne!(id("E1234"), id("E1235"));
        let holds = |text, word| terms(&Folded::new(text)).iter().any(|term| term.id == id(word));
        assert!(holds("It cost $1,250.", "1250") && holds("電話0912-345-678", "0912345678"));
    }
}
