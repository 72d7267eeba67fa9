//! A run of a Chinese sentence that rules eat their way through.

use crate::policy::heuristic::word_set::WordSet;
use crate::text::Folded;

/// Rules match its folded, Simplified text, and facts take what was written.
#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    sentence: &'a str,
    folded: &'a Folded,
    start: usize,
    end: usize,
}

impl<'a> Phrase<'a> {
    pub(super) fn new(sentence: &'a str, folded: &'a Folded) -> Self {
        Self { sentence, folded, start: 0, end: folded.as_str().len() }
    }

    pub(super) fn text(self) -> &'a str {
        &self.folded.as_str()[self.start..self.end]
    }

    /// As it was written.
    pub(super) fn raw(self) -> &'a str {
        if self.is_empty() {
            ""
        } else {
            &self.sentence[self.folded.origin(&(self.start..self.end))]
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub(super) fn characters(self) -> usize {
        self.text().chars().count()
    }

    /// Its first bytes.
    pub(super) fn head(self, bytes: usize) -> Self {
        Self { end: self.start + bytes, ..self }
    }

    pub(super) fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + bytes, ..self }
    }

    pub(super) fn take(&mut self, bytes: usize) -> Self {
        let taken = self.head(bytes);
        self.start += bytes;
        taken
    }

    pub(super) fn take_while(&mut self, test: impl Fn(char) -> bool) -> Self {
        self.take(self.text().find(|it| !test(it)).unwrap_or(self.text().len()))
    }

    /// From its start to where `rest` starts.
    pub(super) fn before(self, rest: Self) -> Self {
        Self { end: rest.start, ..self }
    }

    /// From its start to where `last` ends.
    pub(super) fn through(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// What follows the first that it starts with of some choices, which are parted by `|`.
    pub(super) fn after(self, choices: &str) -> Option<Self> {
        let choice = choices.split('|').find(|choice| self.text().starts_with(choice))?;
        Some(self.skip(choice.len()).trimmed())
    }

    pub(super) fn starts(self, choices: &str) -> bool {
        self.after(choices).is_some()
    }

    pub(super) fn eat(&mut self, choices: &str) -> bool {
        self.after(choices).map(|rest| *self = rest).is_some()
    }

    /// Takes the longest word of the set that it starts with.
    pub(super) fn take_word(&mut self, set: &WordSet) -> Option<Self> {
        set.prefix_of(self.text()).map(|word| self.take(word.len()))
    }

    /// What precedes the first of the choices that it ends with.
    pub(super) fn without_ending(self, choices: &str) -> Option<Self> {
        let choice = choices.split('|').find(|choice| self.text().ends_with(choice))?;
        Some(self.head(self.text().len() - choice.len()).trimmed())
    }

    pub(super) fn ends(self, choices: &str) -> bool {
        self.without_ending(choices).is_some()
    }

    pub(super) fn contains(self, choices: &str) -> bool {
        choices.split('|').any(|choice| self.text().contains(choice))
    }

    /// What stands before and after the earliest of the choices.
    pub(super) fn around(self, choices: &str) -> Option<(Self, Self)> {
        let found = choices.split('|').filter_map(|it| Some((self.text().find(it)?, it.len())));
        let (at, length) = found.min_by_key(|&(at, _)| at)?;
        Some((self.head(at).trimmed(), self.skip(at + length).trimmed()))
    }

    pub(super) fn trimmed(self) -> Self {
        let rest = self.skip(self.text().len() - self.text().trim_start().len());
        rest.head(rest.text().trim_end().len())
    }

    /// Without the particles that end a clause.
    pub(super) fn bare(mut self) -> Self {
        while !self.ends("酒吧|网吧|哈啦|沙啦")
            && let Some(rest) = self.without_ending("了|啦|啊|呀|喔|哦|唷|哟|耶|嘛|呢|啰|咯|哈|~")
        {
            self = rest;
        }
        self
    }

    /// Whether it is written in letters, as foreign names are.
    pub(super) fn is_latin(self) -> bool {
        self.text().starts_with(|it: char| it.is_ascii_alphabetic()) && self.text().is_ascii()
    }
}
