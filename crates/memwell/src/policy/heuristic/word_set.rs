//! Lists of words that cost nothing until they are used.

use std::sync::OnceLock;

use foldhash::HashSet;

/// No Chinese entry has more characters.
const LONGEST: usize = 7;

/// Folded words, parted by white space.
pub(super) struct WordSet {
    list: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl WordSet {
    pub(super) const fn new(list: &'static str) -> Self {
        Self { list, set: OnceLock::new() }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.list.split_whitespace().collect()).contains(word)
    }

    /// The longest entry that an unspaced text starts with.
    pub(super) fn prefix_of<'a>(&self, text: &'a str) -> Option<&'a str> {
        let prefixes = text.char_indices().map(|(at, last)| &text[..at + last.len_utf8()]);
        prefixes.take(LONGEST).filter(|prefix| self.has(prefix)).last()
    }

    /// The longest entry that an unspaced text ends with.
    pub(super) fn suffix_of<'a>(&self, text: &'a str) -> Option<&'a str> {
        let suffixes = text.char_indices().rev().map(|(at, _)| &text[at..]);
        suffixes.take(LONGEST).filter(|suffix| self.has(suffix)).last()
    }

    /// Whether an entry occurs anywhere in an unspaced text.
    pub(super) fn occurs_in(&self, text: &str) -> bool {
        self.list.split_whitespace().any(|word| text.contains(word))
    }
}

/// Whether the word is one of a few that are parted by `|`.
pub(super) fn is_among(word: &str, choices: &str) -> bool {
    choices.as_bytes().split(|&byte| byte == b'|').any(|choice| choice == word.as_bytes())
}
