//! English words, and runs of them that rules eat their way through.

use std::ops::Range;

use crate::policy::heuristic::prose::Quotation;
use crate::policy::heuristic::word_set::{WordSet, is_among};
use crate::text::Folded;

/// The text of a word that stands for a whole quotation.
pub(super) const QUOTED: &str = "\"";

pub(super) struct Word<'a> {
    /// Folded, and with contractions spelt out.
    pub(super) text: &'a str,
    /// As it was written.
    pub(super) raw: &'a str,
    span: Range<usize>,
}

impl Word<'_> {
    pub(super) fn is(&self, choices: &str) -> bool {
        is_among(self.text, choices)
    }

    pub(super) fn is_mark(&self) -> bool {
        !self.text.contains(char::is_alphanumeric) && !self.is("&|\"")
    }

    /// Written as names are: "Tokyo", "eBay", "台北".
    pub(super) fn is_capitalised(&self) -> bool {
        !self.is("i|\"|'s")
            && self.raw.contains(|it: char| it.is_alphabetic() && !it.is_lowercase())
    }
}

pub(super) fn words<'a>(sentence: &'a str, folded: &'a Folded) -> Vec<Word<'a>> {
    let text = folded.as_str();
    let mut words = Vec::new();
    let mut push = |word: &'a str, span: Range<usize>| {
        let span = folded.origin(&span);
        words.push(Word { text: word, raw: &sentence[span.clone()], span });
    };
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let quoted =
            if text[..start].ends_with(char::is_alphanumeric) { 0 } else { quoted_length(rest) };
        let length = if quoted > 0 { quoted } else { word_length(rest).max(first.len_utf8()) };
        let (word, end) = (&rest[..length], start + length);
        if quoted > 0 {
            push(QUOTED, start..end);
        } else if let Some((stem, ending, cut)) = contraction(word) {
            push(stem, start..start + cut);
            push(ending, start + cut..end);
        } else if !first.is_whitespace() {
            push(word, start..end);
        }
        start = end;
    }
    words
}

fn quoted_length(text: &str) -> usize {
    let mut quotation = Quotation::default();
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        if !quotation.covers(character, characters.peek().map(|&(_, next)| next)) {
            return at;
        }
    }
    text.len()
}

/// Marks between letters belong to the word: "sci-fi", "Node.js", "AT&T". So do those of "C++".
fn word_length(text: &str) -> usize {
    let belongs = |&(at, character): &(usize, char)| {
        let joins = || text[at + 1..].starts_with(char::is_alphanumeric);
        character.is_alphanumeric()
            || at > 0 && ("+#".contains(character) || "-'.&/_@:".contains(character) && joins())
    };
    let length = text.char_indices().find(|it| !belongs(it)).map_or(text.len(), |(at, _)| at);
    let (word, rest) = text.split_at(length);
    let is_title = rest.starts_with(". ") && is_among(word, "dr|mr|mrs|ms|prof|st|mt|ft");
    let is_possessive = word.ends_with('s') && rest.starts_with("' ");
    length + usize::from(is_title || is_possessive)
}

/// The two words of a contraction, and where the second starts.
fn contraction(word: &str) -> Option<(&str, &'static str, usize)> {
    match word {
        "im" => return Some(("i", "am", 1)),
        "ive" => return Some(("i", "have", 1)),
        "dont" | "doesnt" => return Some(("do", "not", 2)),
        "can't" | "cant" | "cannot" => return Some(("can", "not", 3)),
        "won't" => return Some(("will", "not", 2)),
        _ => {}
    }
    let endings = [
        ("n't", "not"),
        ("'m", "am"),
        ("'ve", "have"),
        ("'re", "are"),
        ("'d", "would"),
        ("'ll", "will"),
        ("'s", "'s"),
    ];
    endings.into_iter().find_map(|(short, long)| {
        let stem = word.strip_suffix(short).filter(|stem| !stem.is_empty())?;
        let is_verb = long == "'s" && is_among(stem, "he|she|it|that|who|there|here|what");
        Some((stem, if is_verb { "is" } else { long }, stem.len()))
    })
}

/// A run of a sentence's words.
#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    sentence: &'a str,
    pub(super) words: &'a [Word<'a>],
}

impl<'a> Phrase<'a> {
    pub(super) fn new(sentence: &'a str, words: &'a [Word<'a>]) -> Self {
        Self { sentence, words }
    }

    pub(super) fn len(self) -> usize {
        self.words.len()
    }

    pub(super) fn is_empty(self) -> bool {
        self.words.is_empty()
    }

    /// Empty where there is none.
    pub(super) fn first(self) -> &'a str {
        self.words.first().map_or("", |word| word.text)
    }

    /// Empty where there is none.
    pub(super) fn last(self) -> &'a str {
        self.words.last().map_or("", |word| word.text)
    }

    /// As it was written.
    pub(super) fn raw(self) -> &'a str {
        let ends = self.words.first().zip(self.words.last());
        ends.map_or("", |(first, last)| &self.sentence[first.span.start..last.span.end])
    }

    pub(super) fn head(self, count: usize) -> Self {
        Self { words: &self.words[..count.min(self.len())], ..self }
    }

    pub(super) fn skip(self, count: usize) -> Self {
        Self { words: &self.words[count.min(self.len())..], ..self }
    }

    /// Every phrase that starts at one of its words and runs to its end.
    pub(super) fn tails(self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(move |start| self.skip(start))
    }

    /// What follows a pattern such as `have? been living|working in`, in which `|` parts choices
    /// and `?` marks a word that may be missing.
    pub(super) fn after(mut self, pattern: &str) -> Option<Self> {
        for step in pattern.split(' ') {
            let optional = step.strip_suffix('?');
            if self.words.first().is_some_and(|word| word.is(optional.unwrap_or(step))) {
                self = self.skip(1);
            } else if optional.is_none() {
                return None;
            }
        }
        Some(self)
    }

    pub(super) fn starts(self, pattern: &str) -> bool {
        self.after(pattern).is_some()
    }

    pub(super) fn contains(self, pattern: &str) -> bool {
        self.find(pattern).is_some()
    }

    /// Where a pattern, whose first word isn't optional, first matches.
    pub(super) fn find(self, pattern: &str) -> Option<usize> {
        let opening = pattern.split_once(' ').map_or(pattern, |(opening, _)| opening);
        let places = opening.split('|').filter_map(|choice| {
            (0..self.len())
                .find(|&at| self.words[at].text == choice && self.skip(at).starts(pattern))
        });
        places.min()
    }

    pub(super) fn has_any(self, set: &WordSet) -> bool {
        self.words.iter().any(|word| set.has(word.text))
    }

    pub(super) fn eat(&mut self, pattern: &str) -> bool {
        self.after(pattern).map(|rest| *self = rest).is_some()
    }

    /// Eats the first of the patterns that matches.
    pub(super) fn eat_any(&mut self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| self.eat(pattern))
    }

    pub(super) fn take(&mut self, count: usize) -> Self {
        let taken = self.head(count);
        *self = self.skip(count);
        taken
    }

    pub(super) fn take_while(&mut self, test: impl Fn(&Word<'a>) -> bool) -> Self {
        self.take(self.words.iter().take_while(|word| test(word)).count())
    }

    /// The words before the first punctuation mark.
    pub(super) fn unbroken(mut self) -> Self {
        self.take_while(|word| !word.is_mark())
    }

    pub(super) fn without_last(mut self, test: impl Fn(&Word<'a>) -> bool) -> Self {
        while self.words.last().is_some_and(&test) {
            self = self.head(self.len() - 1);
        }
        self
    }

    pub(super) fn is_in_lower_case_sentence(self) -> bool {
        !self.sentence.contains(char::is_uppercase)
    }

    /// Whether nothing, or a punctuation mark, comes next.
    pub(super) fn is_at_break(self) -> bool {
        self.words.first().is_none_or(Word::is_mark)
    }
}
