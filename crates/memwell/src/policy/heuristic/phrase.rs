//! A stretch of a sentence, which is matched in folded form and quoted as it was written.

use crate::text::Folded;

#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    original: &'a str,
    folded: &'a Folded,
    start: usize,
    end: usize,
}

impl<'a> Phrase<'a> {
    pub(super) fn new(original: &'a str, folded: &'a Folded) -> Self {
        let whole = Self { original, folded, start: 0, end: folded.as_str().len() };
        whole.part(0, whole.text().trim_end().trim_end_matches(['.', '!', '。', '~']).len())
    }

    pub(super) fn text(self) -> &'a str {
        &self.folded.as_str()[self.start..self.end]
    }

    pub(super) fn spelling(self) -> &'a str {
        if self.is_empty() {
            ""
        } else {
            &self.original[self.folded.origin(&(self.start..self.end))]
        }
    }

    /// The rest of the sentence before it, and after it.
    pub(super) fn surroundings(self) -> (&'a str, &'a str) {
        (self.folded.as_str()[..self.start].trim_end(), &self.folded.as_str()[self.end..])
    }

    pub(super) fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// By the bytes of `text`, without the spaces around it.
    pub(super) fn part(self, start: usize, end: usize) -> Self {
        let text = self.text()[start..end].trim_start();
        let start = self.start + end - text.len();
        Self { start, end: start + text.trim_end().len(), ..self }
    }

    pub(super) fn from(self, start: usize) -> Self {
        self.part(start, self.text().len())
    }

    /// Whether a cut there would part an English word.
    fn is_inside_a_word(self, at: usize) -> bool {
        let is_letter = |character: char| character.is_ascii_alphanumeric();
        self.text()[..at].ends_with(is_letter) && self.text()[at..].starts_with(is_letter)
    }

    /// Takes off the first of `choices`, parted by `|`, that it starts with.
    pub(super) fn eat(&mut self, choices: &str) -> bool {
        let starts = |it: &&str| self.text().starts_with(it) && !self.is_inside_a_word(it.len());
        let found = choices.split('|').find(starts);
        found.inspect(|choice| *self = self.from(choice.len())).is_some()
    }

    /// The same at its end.
    pub(super) fn eat_end(&mut self, choices: &str) -> bool {
        let mut rests = choices.split('|').filter_map(|choice| self.text().strip_suffix(choice));
        let found = rests.find(|rest| !self.is_inside_a_word(rest.len()));
        found.inspect(|rest| *self = self.part(0, rest.len())).is_some()
    }

    pub(super) fn eat_all(&mut self, choices: &str) {
        while self.eat(choices) {}
    }

    /// What stands before the first of `separators`, and what after.
    pub(super) fn split_once(self, separators: &str) -> Option<(Self, Self)> {
        let place = |separator: &str| self.text().find(separator).map(|at| (at, separator.len()));
        let (at, length) = separators.split('|').filter_map(place).min()?;
        Some((self.part(0, at), self.from(at + length)))
    }

    pub(super) fn split(mut self, separators: &str) -> Vec<Self> {
        let mut parts = Vec::new();
        while let Some((part, rest)) = self.split_once(separators) {
            parts.push(part);
            self = rest;
        }
        parts.push(self);
        parts.retain(|part| !part.is_empty());
        parts
    }
}
