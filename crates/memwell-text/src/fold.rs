//! One spelling for what people take to be the same: width, case, Latin accents, and
//! Traditional and Simplified characters.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use hanconv::RawDictionary;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::script::is_latin;

/// Taiwan's forms that the general table leaves alone.
const VARIANTS: [(char, char); 4] = [('著', '着'), ('妳', '你'), ('牠', '它'), ('裡', '里')];

static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let pair = |(from, to): (&str, &str)| from.chars().next().zip(to.chars().next());
    RawDictionary::TSCharacters.iter().filter_map(pair).chain(VARIANTS).collect()
});

/// A folded text, and the way back to the original's bytes.
pub struct Folded {
    text: String,
    /// For each byte, the grapheme that it came from. Empty where nothing has moved.
    origins: Vec<Range<usize>>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        if original.is_ascii() {
            return Self { text: original.to_ascii_lowercase(), origins: Vec::new() };
        }
        let mut text = String::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len());
        for (start, grapheme) in original.grapheme_indices(true) {
            push_folded(grapheme, &mut text);
            origins.resize(text.len(), start..start + grapheme.len());
        }
        Self { text, origins }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The bytes of the original that a span, which isn't empty, came from.
    #[inline]
    pub fn origin(&self, span: &Range<usize>) -> Range<usize> {
        if self.origins.is_empty() {
            return span.clone();
        }
        self.origins[span.start].start..self.origins[span.end - 1].end
    }
}

fn push_folded(grapheme: &str, text: &mut String) {
    if grapheme.is_ascii() {
        text.extend(grapheme.chars().map(|character| character.to_ascii_lowercase()));
    } else if grapheme.nfkd().next().is_some_and(is_latin) {
        let letters = grapheme.nfkd().filter(|&character| !is_combining_mark(character));
        letters.for_each(|letter| push_character(letter, text));
    } else {
        grapheme.nfkc().for_each(|character| push_character(character, text));
    }
}

fn push_character(character: char, text: &mut String) {
    match character {
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' => {}
        '‘' | '’' => text.push('\''),
        'ß' => text.push_str("ss"),
        'ς' => text.push('σ'),
        '\u{3400}'.. if let Some(&simplified) = SIMPLIFIED.get(&character) => text.push(simplified),
        _ => text.extend(character.to_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_word_fold_alike() {
        for (original, folded) in [
            ("ＯＲＤ－４８", "ord-48"),
            ("Café Cafe\u{301} Straße", "cafe cafe strasse"),
            ("臺灣的貓對花生過敏", "台湾的猫对花生过敏"),
            ("ｶﾞｲﾄﾞ", "ガイド"),
            ("\u{1112}\u{1161}\u{11AB}", "한"),
            ("zero\u{200B}width It’s", "zerowidth it's"),
        ] {
            assert_eq!(Folded::new(original).as_str(), folded);
        }
    }

    #[test]
    fn a_span_leads_back_to_the_original() {
        let original = "Ｃａｆé 貓";
        let folded = Folded::new(original);
        assert_eq!(&original[folded.origin(&(0..4))], "Ｃａｆé");
        assert_eq!(&original[folded.origin(&(5..8))], "貓");
    }
}
