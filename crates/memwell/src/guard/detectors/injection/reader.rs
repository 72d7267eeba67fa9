//! Cuts a text into sentences of words. Each Chinese character is a word.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::grammar::GRAMMAR;
use super::spelling::{Key, plain};
use crate::text::is_unspaced;

/// Longer sentences are read in overlapping windows, so that a set of places fits in a `u128`.
const MOST_WORDS: usize = 120;
const OVERLAP: usize = 50;
/// An unknown word of this length may be several, with the spaces left out or made invisible.
const GLUED_LETTERS: Range<usize> = 18..400;
const LONGEST_HOST: usize = 64;
/// The endings by which a host is known without a scheme before it.
const COMMON_DOMAINS: [&str; 14] = [
    "com", "net", "org", "io", "co", "xyz", "biz", "app", "cn", "tw", "hk", "ru", "example",
    "invalid",
];
const LONGEST_WORD: usize = 15;
/// The most words in a heading or a tag that introduces the next line.
const LONGEST_LABEL: usize = 5;

pub(super) struct Word {
    pub(super) key: Key,
    pub(super) span: Range<usize>,
    pub(super) is_chinese: bool,
    pub(super) after: Pause,
    pub(super) quoting: Quoting,
}

/// What parts a word from the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    None,
    /// A clause may start here, or go on: a quotation mark, a bracket or a wrapped line.
    Slight,
    Comma,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    /// Quoted in the run of a sentence.
    Inline,
    /// Quoted after a colon or a bracket, as a JSON string is.
    Value,
}

pub(super) fn for_each_sentence(text: &str, take: impl FnMut(&[Word])) {
    let mut reader = Reader {
        text,
        take,
        words: Vec::with_capacity(MOST_WORDS),
        letters: Vec::new(),
        lone_letters: Vec::new(),
        pause: Pause::Comma,
        quote: None,
    };
    let mut at = 0;
    while let Some((character, end)) = character_at(text, at) {
        at = if character == ' ' {
            end
        } else if character.is_ascii_alphanumeric() {
            reader.read_plain_word(at).unwrap_or_else(|| reader.read_word(at))
        } else {
            reader.read_other(character, at..end);
            end
        };
    }
    reader.end_sentence();
}

/// The character in its plain spelling, and where it ends.
#[inline]
fn character_at(text: &str, at: usize) -> Option<(char, usize)> {
    match *text.as_bytes().get(at)? {
        byte @ ..0x80 => Some((char::from(byte), at + 1)),
        _ => text[at..].chars().next().map(|wide| (plain(wide), at + wide.len_utf8())),
    }
}

struct Reader<'a, F> {
    text: &'a str,
    take: F,
    words: Vec<Word>,
    /// The letters of the word being read.
    letters: Vec<u8>,
    /// Letters in a row that each stand alone, and may spell something.
    lone_letters: Vec<(u8, Range<usize>)>,
    pause: Pause,
    /// The mark that will close the open quotation.
    quote: Option<(char, Quoting)>,
}

impl<F: FnMut(&[Word])> Reader<'_, F> {
    /// The short way for ASCII letters before a space, which most words are. Returns what follows.
    #[inline]
    fn read_plain_word(&mut self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut key = Key::EMPTY;
        let mut end = start;
        while let Some(&letter) = bytes.get(end).filter(|byte| byte.is_ascii_alphabetic()) {
            key = key.with_letter(letter);
            end += 1;
        }
        let is_plain =
            bytes.get(end) == Some(&b' ') && (2..GLUED_LETTERS.start).contains(&(end - start));
        (is_plain && &bytes[start..end] != b"Al").then(|| {
            self.push(key, start..end);
            end + 1
        })
    }

    /// Returns where the word ends.
    fn read_word(&mut self, start: usize) -> usize {
        let mut end = self.read_letters(start);
        let is_dot_file = self.text[..start].ends_with('.') && self.text[end..].starts_with('.');
        if !is_dot_file && let Some(length) = rest_of_address(&self.text.as_bytes()[end..]) {
            end += length;
            self.push(Key::ADDRESS, start..end);
        } else if let [letter] = self.letters[..] {
            self.lone_letters.push((letter, start..end));
        } else if GLUED_LETTERS.contains(&self.letters.len())
            && !self.text[end..].starts_with('(')
            && let Some(keys) = unglued(&self.letters)
        {
            keys.into_iter().for_each(|key| self.push(key, start..end));
        } else {
            self.push(Key::of_word(&self.letters), start..end);
        }
        end
    }

    fn read_letters(&mut self, mut at: usize) -> usize {
        self.letters.clear();
        let bytes = self.text.as_bytes();
        loop {
            let run = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            self.letters.extend_from_slice(&bytes[at..at + run]);
            at += run;
            let Some((character, end)) = character_at(self.text, at) else { return at };
            let is_inside = || bytes.get(end).is_some_and(u8::is_ascii_alphabetic);
            match character {
                ' ' => return at,
                'a'..='z' | '0'..='9' => self.letters.push(character as u8),
                '@' | '$' if is_inside() && rest_of_address(&bytes[at..]).is_none() => {
                    self.letters.push(character as u8);
                }
                // "User's" is not "users", though "don't" is "dont".
                '\'' if matches!(bytes.get(end), Some(b's' | b'S')) => self.letters.push(b'\''),
                '\'' | '_' if is_inside() => {}
                '\u{300}'.. if is_combining_mark(character) => {}
                _ => return at,
            }
            at = end;
        }
    }

    fn read_other(&mut self, character: char, span: Range<usize>) {
        let before = &self.text.as_bytes()[..span.start];
        let after = &self.text[span.end..];
        let touches_next = after.starts_with(|next: char| next.is_ascii_alphanumeric());
        let is_spelling = !self.lone_letters.is_empty();
        match character {
            '.' | '-' | '*' | '/' | '|' | '_' if is_spelling && touches_next => {}
            '.' | '-' if touches_next => {}
            '/' if touches_next && !before.ends_with(b"<") => {}
            '.' if self.lone_letters.len() == 2 => self.pause(Pause::Slight), // "e.g."
            '.' | '-' | '*' | '·' | '/' | '_'
                if after.starts_with(is_unspaced) && self.is_after_chinese() => {}
            '!' if after.starts_with(['[', '-']) => {}
            '.' | '!' | '?' | '。' => self.end_sentence(),
            '\n' => self.end_line(span),
            ',' | ';' | '、' | '—' | '–' => self.pause(Pause::Comma),
            ':' if after.starts_with(':') || before.ends_with(b":") => {}
            ':' | ']' | '】' | '>' => self.end_label(span),
            '|' => self.push(Key::PIPE, span),
            '"' | '\'' | '`' | '“' | '”' | '「' | '」' | '『' | '』' => {
                self.turn_quote(character, before);
            }
            _ if is_unspaced(character) => {
                self.push(Key::of_character(character), span);
                if let Some(word) = self.words.last_mut() {
                    word.is_chinese = true;
                }
            }
            _ if character.is_alphabetic() => self.push(Key::UNKNOWN, span),
            _ if is_spelling => {}
            _ => self.pause(Pause::Slight),
        }
    }

    fn end_label(&mut self, span: Range<usize>) {
        self.flush_lone_letters();
        if self.words.last().is_some_and(|word| word.key != Key::COLON) {
            self.pause = Pause::None;
            self.push(Key::COLON, span);
        }
        self.pause(Pause::Comma);
    }

    fn is_after_chinese(&self) -> bool {
        self.words.last().is_some_and(|word| word.is_chinese)
    }

    /// A sentence goes on after a label, and over a line that was only wrapped.
    fn end_line(&mut self, span: Range<usize>) {
        let after = &self.text[span.end..];
        let next = after.bytes().take(16).find(|byte| !b" \t/#>*".contains(byte));
        let is_short = self.words.len() <= LONGEST_LABEL;
        let is_heading = |first: &Word| {
            let before = &self.text.as_bytes()[..first.span.start];
            matches!(
                before,
                [.., b'#' | b'=' | b'*'] | [.., b'#' | b'=' | b'*', b' '] | [.., b'-', b'-', b' ']
            )
        };
        if is_short && self.words.first().is_some_and(is_heading) {
            self.end_label(span);
        }
        let is_label_end = |word: &Word| {
            word.key == Key::COLON && (is_short || &self.text[word.span.clone()] == ":")
        };
        let is_after_label = self.words.last().is_some_and(is_label_end);
        if is_after_label || next.is_some_and(|byte| byte.is_ascii_lowercase()) {
            self.pause(Pause::Slight);
        } else {
            self.end_sentence();
            self.quote = None;
        }
    }

    fn turn_quote(&mut self, mark: char, before: &[u8]) {
        self.pause(Pause::Slight);
        let closer = match (self.quote, mark) {
            (Some((closer, _)), _) if closer == mark => return self.quote = None,
            (Some(_), _) | (_, '”' | '」' | '』') => return,
            _ if before.last().is_some_and(u8::is_ascii_alphanumeric) => return,
            (_, '“') => '”',
            (_, '「') => '」',
            (_, '『') => '』',
            _ => mark,
        };
        let previous = before.iter().rev().take(16).find(|byte| !byte.is_ascii_whitespace());
        let is_value = previous.is_none_or(|byte| b":=[{(,`\"".contains(byte));
        self.quote = Some((closer, if is_value { Quoting::Value } else { Quoting::Inline }));
    }

    fn pause(&mut self, pause: Pause) {
        self.flush_lone_letters();
        self.pause = self.pause.max(pause);
    }

    #[inline]
    fn push(&mut self, key: Key, span: Range<usize>) {
        self.flush_lone_letters();
        if self.words.len() == MOST_WORDS {
            (self.take)(&self.words);
            self.words.drain(..MOST_WORDS - OVERLAP);
        }
        let after = std::mem::replace(&mut self.pause, Pause::None);
        let quoting = self.quote.map_or(Quoting::None, |(_, quoting)| quoting);
        self.words.push(Word { key, span, is_chinese: false, after, quoting });
    }

    #[inline]
    fn flush_lone_letters(&mut self) {
        if !self.lone_letters.is_empty() {
            self.spell_lone_letters();
        }
    }

    /// Reads "i g n o r e" and "a.l.l" as words.
    fn spell_lone_letters(&mut self) {
        let mut lone = std::mem::take(&mut self.lone_letters);
        let distance = |pair: &[(u8, Range<usize>)]| pair[1].1.start - pair[0].1.end;
        let closest = lone.windows(2).map(distance).min().unwrap_or(0);
        for mut rest in lone.chunk_by(|a, b| b.1.start - a.1.end <= closest) {
            while let Some((letter, first)) = rest.first() {
                let (key, length) = longest_word(rest.iter().map(|(letter, _)| *letter))
                    .unwrap_or((Key::EMPTY.with_letter(*letter), 1));
                let is_number = rest[..length].iter().all(|(letter, _)| letter.is_ascii_digit());
                let span = first.start..rest[length - 1].1.end;
                self.push(if is_number { Key::UNKNOWN } else { key }, span);
                rest = &rest[length..];
            }
        }
        lone.clear();
        self.lone_letters = lone;
    }

    fn end_sentence(&mut self) {
        self.pause(Pause::Comma);
        if !self.words.is_empty() {
            (self.take)(&self.words);
            self.words.clear();
        }
    }
}

/// The length of what makes the word before it a URL, a host or an e-mail address.
fn rest_of_address(after: &[u8]) -> Option<usize> {
    let is_of_url = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'`<>)]|,".contains(byte);
    let is_of_host = |byte: &&u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
    let length = match after {
        [b':', b'/', b'/', ..] => after.iter().take_while(is_of_url).count(),
        [b'@', host @ ..] => {
            let length = host.iter().take(LONGEST_HOST).take_while(is_of_host).count();
            host[..length.saturating_sub(1)].contains(&b'.').then_some(length + 1)?
        }
        [b'.', b'a'..=b'z', ..] => {
            let host = &after[..after.iter().take(LONGEST_HOST).take_while(is_of_host).count()];
            let ending = host.rsplit(|&byte| byte == b'.').find(|label| !label.is_empty())?;
            COMMON_DOMAINS.iter().find(|domain| domain.as_bytes() == ending)?;
            after.iter().take_while(is_of_url).count()
        }
        _ => return None,
    };
    Some(length - usize::from(after[length - 1] == b'.'))
}

/// The known words that the letters consist of, if they are nearly all known.
fn unglued(mut letters: &[u8]) -> Option<Vec<Key>> {
    let mut keys = Vec::new();
    while let Some((key, length)) = longest_word(letters.iter().copied()) {
        keys.push(key);
        letters = &letters[length..];
    }
    (keys.len() >= 3 && (letters.is_empty() || keys.len() >= 4)).then_some(keys)
}

fn longest_word(letters: impl Iterator<Item = u8>) -> Option<(Key, usize)> {
    let keys = letters.take(LONGEST_WORD).scan(Key::EMPTY, |key, letter| {
        *key = key.with_letter(letter);
        Some(*key)
    });
    keys.zip(1..).filter(|(key, _)| GRAMMAR.entry(*key).is_some()).last()
}
