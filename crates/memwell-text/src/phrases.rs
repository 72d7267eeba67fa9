//! The phrases by which a text is recognised when it is copied or quoted.
//!
//! The shorter and plainer a phrase is, the more likely it comes up again by chance. So each has a
//! strength, and a line of code or an item of a list counts only together with its neighbours.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::sentences::sentences;
use super::{FIRST_PERSON, Folded, is_unspaced, persons_by_sentence, rarity};

/// The length of the longest phrase, in units: a word has two, and a character of an unspaced
/// script one.
const FULL: usize = 16;
/// The length of the shortest phrase within a long sentence.
const PART: usize = 10;
/// The length from which a text is more than an acknowledgement.
const SHORTEST: usize = 5;
/// Up to this rarity, a brief text is no more than an acknowledgement.
const NOTABLE: f32 = 8.0;
/// Up to this rarity, a sentence is an everyday one.
const DISTINCTIVE: f32 = 11.0;
/// The rarity of an uncommon name or a code, and of a long sentence that nobody says twice.
const RARE: f32 = 20.0;
/// The rarity of a password.
const RANDOM: f32 = 25.0;
/// Added to the rarity of what people say about themselves, which is often short and plain.
const PERSONAL: f32 = 5.0;

/// How sure it is that the same words, if they turn up again, are a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// An everyday sentence, such as "She has called."
    Weak,
    /// One that people may well say twice, such as "Fix the lint errors."
    Medium,
    Strong,
}

/// A range of words.
pub type Phrase = (Range<usize>, Strength);

/// Who made a text, which decides how little of it is enough to know it by.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    Person,
    /// A model, or a document's author.
    Other,
    /// A tool's arguments or output, where short lines recur.
    Tool,
}

/// A text as its words, whatever their case, width and punctuation. A path, an address or a
/// hyphenated code is one word. Stored fingerprints depend on the words' ids.
pub struct Words<'a> {
    text: &'a str,
    words: Vec<Word>,
}

struct Word {
    id: u64,
    units: usize,
    bytes: Range<usize>,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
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

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn ids(&self, range: Range<usize>) -> impl Iterator<Item = u64> {
        self.words[range].iter().map(|word| word.id)
    }

    /// Whether it is no more than an acknowledgement such as "ok, thanks".
    pub fn is_brief(&self) -> bool {
        self.units(0..self.len()) < SHORTEST
    }

    /// The whole text's strength. An acknowledgement has none.
    pub fn strength(&self, voice: Voice) -> Option<Strength> {
        self.strength_of(0..self.len(), voice)
    }

    pub fn phrases(&self, voice: Voice) -> Vec<Phrase> {
        let all = 0..self.len();
        let is_short = self.units(all.clone()) < FULL;
        let mut phrases = Vec::new();
        if is_short
            && voice != Voice::Tool
            && let Some(strength) = self.strength(voice)
        {
            // A name by itself comes up again in other sentences.
            let is_enough = !self.is_brief() || rarity(self.text_of(all.clone())) >= RANDOM;
            phrases.push((all.clone(), if is_enough { strength } else { Strength::Weak }));
        }
        for (sentence, words) in self.sentences() {
            let Some(strength) = self.strength_of(words.clone(), voice) else { continue };
            let units = self.units(words.clone());
            if units >= FULL {
                phrases
                    .extend(self.parts_of(words, voice).into_iter().map(|part| (part, strength)));
            } else if is_statement(sentence, voice) && units >= SHORTEST {
                phrases.push((words, strength));
            } else if !is_short && strength > Strength::Weak {
                phrases.push((self.full_phrase(words.start, all.clone()), strength));
            }
        }
        if voice == Voice::Person {
            // A summary that says "their code is …" for "my code is …" still quotes the code.
            let is_code = |at: &usize| {
                let word = self.text_of(*at..at + 1);
                word.contains(|it: char| it.is_ascii_digit()) && rarity(word) > DISTINCTIVE
            };
            phrases.extend(
                (2..self.len()).filter(is_code).map(|at| (at - 2..at + 1, Strength::Strong)),
            );
        }
        phrases
    }

    /// A long sentence in parts that are each as short as they can be without being commonplace.
    /// They overlap only at the end, or whoever guessed one could go on word by word.
    fn parts_of(&self, sentence: Range<usize>, voice: Voice) -> Vec<Range<usize>> {
        let is_enough = |part: Range<usize>| {
            let units = self.units(part.clone());
            units >= FULL
                || units >= PART && voice != Voice::Tool && rarity(self.text_of(part)) > DISTINCTIVE
        };
        let mut parts = Vec::new();
        let mut start = sentence.start;
        while start < sentence.end {
            let end = (start + 1..=sentence.end).find(|&end| is_enough(start..end));
            let part = match end {
                Some(end) => start..end,
                None => {
                    let earlier = (sentence.start..start).rfind(|&at| is_enough(at..sentence.end));
                    earlier.unwrap_or(sentence.start)..sentence.end
                }
            };
            start = part.end;
            parts.push(part);
        }
        parts
    }

    /// Where the longest phrase that starts at this word could end.
    pub fn longest_from(&self, start: usize) -> usize {
        let mut units = 0;
        let fits = |word: &&Word| {
            units += word.units;
            units <= FULL + 1
        };
        start + self.words[start..].iter().take_while(fits).count()
    }

    /// The text with `mark` in the place of these phrases, or `None` if no word is left.
    pub fn without(&self, phrases: &[Range<usize>], mark: &str) -> Option<String> {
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
    /// long one go with it, as far as the next punctuation.
    fn with_loose_ends(&self, phrase: Range<usize>) -> Range<usize> {
        if self.units(phrase.clone()) < PART {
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
        let sentences = sentences(self.text).flat_map(|s| s.split_inclusive(". "));
        let mut read = 0;
        let mut next = 0;
        sentences.map(move |sentence| {
            read += sentence.len();
            let start = next;
            next += self.words[start..].iter().take_while(|word| word.bytes.start < read).count();
            (sentence, start..next)
        })
    }

    fn strength_of(&self, range: Range<usize>, voice: Voice) -> Option<Strength> {
        let units = self.units(range.clone());
        if units == 0 {
            return None;
        }
        // No everyday sentence is this long, and the rarity of a long text takes a while.
        if units >= FULL + PART {
            return Some(Strength::Strong);
        }
        let text = self.text_of(range.clone());
        let own = rarity(text);
        let is_rare = |at: usize| {
            let word = self.text_of(at..at + 1);
            word.matches(|it: char| it.is_ascii_digit()).count() >= 4 || rarity(word) >= RARE
        };
        if units >= FULL && own >= RARE || range.into_iter().any(is_rare) {
            return Some(Strength::Strong);
        }
        let rarity = own + if is_personal(text, voice) { PERSONAL } else { 0.0 };
        if rarity > DISTINCTIVE {
            Some(Strength::Medium)
        } else {
            (units >= SHORTEST || rarity > NOTABLE).then_some(Strength::Weak)
        }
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

/// Whether a sentence says something, as against a heading, a list's item or a line of code.
fn is_statement(sentence: &str, voice: Voice) -> bool {
    let is_punctuated = sentence.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
    voice != Voice::Tool && is_punctuated || is_personal(sentence, voice)
}

fn is_personal(text: &str, voice: Voice) -> bool {
    let speaks_of_self = |(_, persons): &(usize, u8)| persons & FIRST_PERSON != 0;
    voice == Voice::Person && persons_by_sentence(&Folded::new(text)).iter().any(speaks_of_self)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn phrases(text: &str, voice: Voice) -> Vec<&str> {
        let words = Words::of(text);
        let phrases = words.phrases(voice).into_iter().filter(|(_, it)| *it > Strength::Weak);
        phrases.map(|(phrase, _)| words.text_of(phrase)).collect()
    }

    #[test]
    fn a_sentence_is_as_strong_as_it_is_unlikely_to_be_said_twice() {
        use Strength::*;
        let cases = [
            (None, vec!["ok, thanks", "thx", "I see", "Good morning!", "好的，謝謝"]),
            (
                Some(Weak),
                vec![
                    "Sounds good, thanks!",
                    "Can you run the tests again?",
                    "She has cancer.",
                    "沒問題，謝謝你",
                ],
            ),
            (
                Some(Medium),
                vec![
                    "My wife is pregnant",
                    "Tom is allergic to peanuts",
                    "我對花生過敏",
                    "我懷孕了",
                ],
            ),
            (Some(Strong), vec!["My PIN is 4821", "xk7q2zv9", "I work at Zanzibarware"]),
        ];
        let mut wrong = Vec::new();
        for (expected, texts) in cases {
            for text in texts {
                let strength = Words::of(text).strength(Voice::Person);
                wrong.extend((strength != expected).then(|| (text, strength, rarity(text))));
            }
        }
        assert_eq!(wrong, []);
    }

    #[test]
    fn a_name_a_path_or_a_line_of_code_is_no_phrase_by_itself() {
        assert_eq!(phrases("Taipei", Voice::Person), [""; 0]);
        assert_eq!(
            phrases("/home/mei/src/shop/crates/api/src/routes/orders.rs", Voice::Tool),
            [""; 0]
        );
        let code = "use std::collections::HashMap;\nuse crate::orders::Order;\n";
        let both_lines = "use std::collections::HashMap;\nuse crate::orders::Order";
        assert_eq!(phrases(code, Voice::Other), [both_lines]);
    }
}
