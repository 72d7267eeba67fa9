//! The phrases by which a text is recognised when it is copied or quoted.
//!
//! A phrase must be unlikely to come up by chance. So everyday sentences give none, and a line of
//! code or an item of a list counts only together with its neighbours.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::xxh3_64;

use super::{FIRST_PERSON, Folded, is_unspaced, persons_by_sentence, rarity};

/// The length of a full phrase, in units: a word has two, and a character of an unspaced script one.
const FULL: usize = 16;
/// The length of the shortest sentence that is a phrase by itself.
const SHORTEST: usize = 5;
/// Up to this rarity, a sentence is an everyday one.
const DISTINCTIVE: f32 = 11.0;
/// The rarity of a password or a code.
const RANDOM: f32 = 25.0;
/// Added to the rarity of what people say about themselves, which is often short and plain.
const PERSONAL: f32 = 5.0;

/// Who made a text, which decides how little of it is enough to know it by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Voice {
    Person,
    /// A model, or a document's author.
    Other,
    /// A tool's arguments or output, where short lines recur.
    Tool,
}

/// A text as its words, whatever their case, width and punctuation. A path, an address or a
/// hyphenated code is one word. Stored fingerprints depend on the words' ids.
pub(crate) struct Words<'a> {
    text: &'a str,
    words: Vec<Word>,
}

struct Word {
    id: u64,
    units: usize,
    bytes: Range<usize>,
}

impl<'a> Words<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let folded = Folded::new(text);
        let mut words = Vec::new();
        let mut end = 0;
        while let Some(gap) = folded.as_str()[end..].find(char::is_alphanumeric) {
            let start = end + gap;
            let word = first_word(&folded.as_str()[start..]);
            end = start + word.len();
            words.push(Word {
                id: xxh3_64(word.as_bytes()),
                units: if word.starts_with(is_unspaced) { 1 } else { 2 },
                bytes: folded.origin(&(start..end)),
            });
        }
        Self { text, words }
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn ids(&self, range: Range<usize>) -> impl Iterator<Item = u64> {
        self.words[range].iter().map(|word| word.id)
    }

    /// Whether it is no more than an acknowledgement such as "ok, thanks".
    pub(crate) fn is_brief(&self) -> bool {
        self.units(0..self.len()) < SHORTEST
    }

    /// Whether the whole text is unlikely to be said again by chance.
    pub(crate) fn is_distinctive(&self, voice: Voice) -> bool {
        self.stands_out(0..self.len(), voice)
    }

    /// The phrases, as ranges of words.
    pub(crate) fn phrases(&self, voice: Voice) -> Vec<Range<usize>> {
        let all = 0..self.len();
        let is_short = self.units(all.clone()) < FULL;
        let mut phrases = Vec::new();
        if is_short && voice != Voice::Tool && self.is_distinctive(voice) {
            let is_enough = !self.is_brief() || rarity(self.text_of(all.clone())) >= RANDOM;
            phrases.extend(is_enough.then_some(all.clone()));
        }
        for (sentence, words) in self.sentences() {
            if !self.stands_out(words.clone(), voice) {
                continue;
            }
            let units = self.units(words.clone());
            if units >= FULL {
                let mut start = words.start;
                while start < words.end {
                    let phrase = self.full_phrase(start, words.clone());
                    start = phrase.end;
                    phrases.push(phrase);
                }
            } else if units >= SHORTEST && is_statement(sentence, voice) {
                phrases.push(words);
            } else if !is_short {
                phrases.push(self.full_phrase(words.start, all.clone()));
            }
        }
        if voice == Voice::Person {
            // A summary that says "their code is …" for "my code is …" still quotes the code.
            let codes = (2..self.len()).filter(|&at| is_code(self.text_of(at..at + 1)));
            phrases.extend(codes.map(|at| at - 2..at + 1));
        }
        phrases
    }

    /// Where the longest phrase that starts at this word could end.
    pub(crate) fn longest_from(&self, start: usize) -> usize {
        let mut units = 0;
        let fits = |word: &&Word| {
            units += word.units;
            units <= FULL + 1
        };
        start + self.words[start..].iter().take_while(fits).count()
    }

    /// The text with `mark` in the place of these phrases, or `None` if no word is left.
    pub(crate) fn without(&self, phrases: &[Range<usize>], mark: &str) -> Option<String> {
        let mut is_cut = vec![false; self.len()];
        for phrase in phrases {
            is_cut[self.with_loose_ends(phrase.clone())].fill(true);
        }
        if is_cut.iter().all(|is_cut| *is_cut) {
            return None;
        }
        let mut kept = String::new();
        let mut copied = 0;
        for (at, word) in self.words.iter().enumerate().filter(|(at, _)| is_cut[*at]) {
            if at == 0 || !is_cut[at - 1] {
                kept.push_str(&self.text[copied..word.bytes.start.max(copied)]);
                kept.push_str(mark);
            }
            copied = word.bytes.end;
        }
        Some(kept + &self.text[copied..])
    }

    /// A quotation may start or end in the middle of the neighbouring phrase. So the words beside a
    /// full phrase go with it, as far as the next punctuation.
    fn with_loose_ends(&self, phrase: Range<usize>) -> Range<usize> {
        if self.units(phrase.clone()) < FULL {
            return phrase;
        }
        let runs_on = |next: usize| {
            let gap = self.text.get(self.words[next - 1].bytes.end..self.words[next].bytes.start);
            gap.is_none_or(|gap| gap.bytes().all(|byte| byte == b' '))
        };
        let mut start = phrase.start;
        while start > 0 && runs_on(start) && self.units(start..phrase.start) < FULL {
            start -= 1;
        }
        let mut end = phrase.end;
        while end < self.len() && runs_on(end) && self.units(phrase.end..end) < FULL {
            end += 1;
        }
        start..end
    }

    /// It starts at `start`, or as much earlier as it must to end within the bounds.
    fn full_phrase(&self, mut start: usize, bounds: Range<usize>) -> Range<usize> {
        let mut end = start;
        while end < bounds.end && self.units(start..end) < FULL {
            end += 1;
        }
        while start > bounds.start && self.units(start..end) < FULL {
            start -= 1;
        }
        start..end
    }

    /// Each sentence or line, with the range of its words.
    fn sentences(&self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        // Unicode sees no end of a sentence before a lower-case letter.
        let sentences = self.text.split_sentence_bounds().flat_map(|s| s.split_inclusive(". "));
        let mut read = 0;
        let mut next = 0;
        sentences.map(move |sentence| {
            read += sentence.len();
            let start = next;
            next += self.words[start..].iter().take_while(|word| word.bytes.start < read).count();
            (sentence, start..next)
        })
    }

    fn stands_out(&self, range: Range<usize>, voice: Voice) -> bool {
        if range.is_empty() {
            return false;
        }
        // No everyday sentence is this long, and the rarity of a long text takes a while.
        if self.units(range.clone()) >= 2 * FULL {
            return true;
        }
        let text = self.text_of(range);
        let personal = if is_personal(text, voice) { PERSONAL } else { 0.0 };
        rarity(text) + personal > DISTINCTIVE
    }

    fn units(&self, range: Range<usize>) -> usize {
        self.words[range].iter().map(|word| word.units).sum()
    }

    fn text_of(&self, range: Range<usize>) -> &'a str {
        &self.text[self.words[range.start].bytes.start..self.words[range.end - 1].bytes.end]
    }
}

/// `text` starts with a letter or a digit.
fn first_word(text: &str) -> &str {
    let is_spaced = |character: char| character.is_alphanumeric() && !is_unspaced(character);
    let ends_here = |&(at, character): &(usize, char)| {
        let is_joiner = "/\\.-_'@".contains(character) && text[at + 1..].starts_with(is_spaced);
        at > 0 && (text.starts_with(is_unspaced) || !is_spaced(character) && !is_joiner)
    };
    text.char_indices().find(ends_here).map_or(text, |(end, _)| &text[..end])
}

/// As against a heading, a list's item or a line of code.
fn is_statement(sentence: &str, voice: Voice) -> bool {
    let is_punctuated = sentence.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
    voice != Voice::Tool && is_punctuated || is_personal(sentence, voice)
}

fn is_personal(text: &str, voice: Voice) -> bool {
    let speaks_of_self = |(_, persons): &(usize, u8)| persons & FIRST_PERSON != 0;
    voice == Voice::Person && persons_by_sentence(&Folded::new(text)).iter().any(speaks_of_self)
}

fn is_code(word: &str) -> bool {
    word.contains(|character: char| character.is_ascii_digit()) && rarity(word) >= RANDOM / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn phrases(text: &str, voice: Voice) -> Vec<&str> {
        let words = Words::of(text);
        words.phrases(voice).into_iter().map(|phrase| words.text_of(phrase)).collect()
    }

    #[test]
    fn everyday_sentences_give_no_phrase() {
        let wrong = [
            "ok, thanks",
            "thx",
            "Sounds good, thanks!",
            "Yes, go ahead.",
            "Thank you very much.",
            "Can you run the tests again?",
            "I see",
            "I think so too.",
            "Good morning!",
            "Let me know if you need anything else.",
            "That works for me.",
            "好的，謝謝",
            "沒問題，謝謝你",
            "我知道了",
            "好，繼續",
        ]
        .into_iter()
        .filter(|text| {
            let voice = if text.starts_with("Let") { Voice::Other } else { Voice::Person };
            Words::of(text).is_distinctive(voice)
        });
        assert_eq!(wrong.map(|text| (text, rarity(text))).collect::<Vec<_>>(), []);
    }

    #[test]
    fn a_short_sentence_that_says_something_is_a_phrase() {
        let wrong = [
            "I have HIV",
            "My PIN is 4821",
            "My wife is pregnant",
            "I live in Taipei",
            "Tom is allergic to peanuts",
            "xk7q2zv9",
            "我對花生過敏",
            "我住在台北",
            "阿明下個月要離婚",
        ]
        .into_iter()
        .filter(|text| !phrases(text, Voice::Person).contains(text));
        assert_eq!(wrong.map(|text| (text, rarity(text))).collect::<Vec<_>>(), []);
    }

    #[test]
    fn a_name_a_path_or_a_line_of_code_is_no_phrase_by_itself() {
        assert_eq!(phrases("Taipei", Voice::Person), [""; 0]);
        assert_eq!(
            phrases("/home/mei/src/shop/crates/api/src/routes/orders.rs", Voice::Tool),
            [""; 0]
        );
        let code = "use std::collections::HashMap;\nuse crate::orders::Order;\n";
        let all = "use std::collections::HashMap;\nuse crate::orders::Order";
        assert_eq!(phrases(code, Voice::Other), [all]);
    }
}
