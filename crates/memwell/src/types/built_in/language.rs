//! The language and script that a fact is worded in.

use std::sync::LazyLock;

use foldhash::HashSet;
use hanconv::RawDictionary;

use crate::text::Folded;

/// The characters that Traditional text never has.
static ONLY_SIMPLIFIED: LazyLock<HashSet<char>> = LazyLock::new(|| {
    let entries = RawDictionary::STCharacters.var_iter();
    let changing = entries.filter(|(simplified, traditional)| !traditional.contains(simplified));
    changing.filter_map(|(simplified, _)| simplified.chars().next()).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Traditional,
    Simplified,
}

impl Language {
    /// Chinese that reads the same in both scripts counts as Traditional.
    pub(crate) fn of(text: &str) -> Self {
        if !text.contains(is_han) {
            return Self::English;
        }
        let han: String = text.chars().filter(|&character| is_han(character)).collect();
        let simplified = han.chars().filter(|it| ONLY_SIMPLIFIED.contains(it)).count();
        let folded = Folded::new(&han);
        let traditional = han.chars().zip(folded.as_str().chars()).filter(|(a, b)| a != b).count();
        if simplified > traditional { Self::Simplified } else { Self::Traditional }
    }

    /// What a sentence calls a speaker without a name.
    pub(crate) fn user(self) -> &'static str {
        match self {
            Self::English => "The user",
            Self::Traditional => "使用者",
            Self::Simplified => "用户",
        }
    }

    /// Words that are written in Traditional characters, in this script.
    pub(crate) fn spell(self, words: &str) -> String {
        match self {
            Self::Simplified => Folded::new(words).as_str().into(),
            _ => words.into(),
        }
    }
}

pub(crate) fn is_han(character: char) -> bool {
    matches!(character as u32, 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}
