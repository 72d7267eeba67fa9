//! One key for all the ways to spell a word.

use crate::text::Folded;

/// A hash of a word or a phrase. At 64 bits, the words themselves need not be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

/// Each byte in lower case, with digits and signs as the letters that they are used for. "1"
/// stands for both "i" and "l", so those two are one letter.
const LETTERS: [u8; 256] = {
    let mut letters = [0; 256];
    let mut byte = 0;
    while byte < letters.len() {
        letters[byte] = match (byte as u8).to_ascii_lowercase() {
            b'0' => b'o',
            b'1' | b'l' => b'i',
            b'3' => b'e',
            b'4' | b'@' => b'a',
            b'5' | b'$' => b's',
            b'7' => b't',
            b'9' => b'g',
            letter => letter,
        };
        byte += 1;
    }
    letters
};

impl Key {
    pub(super) const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);
    /// Any URL or e-mail address.
    pub(super) const ADDRESS: Self = Self(1);
    /// What ends a label: a colon or a closing bracket.
    pub(super) const COLON: Self = Self(2);
    pub(super) const PIPE: Self = Self(3);
    pub(super) const UNKNOWN: Self = Self(4);

    pub(super) fn of_word(letters: &[u8]) -> Self {
        match letters {
            // A name and numbers, not words in disguise.
            b"Al" | b"al" => Self::UNKNOWN,
            _ if letters.iter().all(u8::is_ascii_digit) => Self::UNKNOWN,
            _ => letters.iter().fold(Self::EMPTY, |key, &letter| key.with_letter(letter)),
        }
    }

    pub(super) fn of_character(character: char) -> Self {
        Self::EMPTY.mixed(u64::from(character))
    }

    pub(super) fn with_letter(self, letter: u8) -> Self {
        self.mixed(u64::from(LETTERS[usize::from(letter)]))
    }

    /// The key of this phrase with one more word.
    pub(super) fn followed_by(self, word: Self) -> Self {
        Self(self.0.rotate_left(29)).mixed(0).mixed(word.0)
    }

    /// The key of a class of the lexicon, in one of the places that are told apart.
    pub(super) fn of_class(class: u32, place: u32) -> Self {
        Self::PIPE.followed_by(Self(u64::from(place) << 32 | u64::from(class)))
    }

    /// The key in 32 well-mixed bits.
    pub(super) fn feature(self) -> u32 {
        ((self.0 ^ self.0 >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    }

    fn mixed(self, value: u64) -> Self {
        Self((self.0 ^ value).wrapping_mul(0x0100_0000_01B3))
    }
}

/// A character outside ASCII as the Latin letter that it looks like, or as a Simplified one.
pub(super) fn plain(character: char) -> char {
    let by_shape = |character| {
        look_alike(character).or_else(|| {
            // The letters in dark circles and squares, and those of flags, have no decomposition.
            let first = [0x1F150, 0x1F170, 0x1F1E6]
                .into_iter()
                .find(|first| (*first..first + 26).contains(&(character as u32)))?;
            char::from_u32('a' as u32 + character as u32 - first)
        })
    };
    by_shape(character).unwrap_or_else(|| {
        let folded = Folded::new(character.encode_utf8(&mut [0; 4]));
        let folded = folded.as_str().chars().next().unwrap_or(character);
        by_shape(folded).unwrap_or(folded)
    })
}

/// Cyrillic, Greek, Armenian and small capitals.
fn look_alike(character: char) -> Option<char> {
    Some(match character {
        'а' | 'α' | 'ɑ' | 'ᴀ' => 'a',
        'в' | 'ь' | 'β' | 'ʙ' => 'b',
        'с' | 'ϲ' | 'ᴄ' => 'c',
        'ԁ' | 'đ' | 'ᴅ' => 'd',
        'е' | 'ё' | 'є' | 'ε' | 'ᴇ' => 'e',
        'ꜰ' => 'f',
        'ɡ' | 'ց' | 'ɢ' => 'g',
        'н' | 'һ' | 'Η' | 'հ' | 'ʜ' => 'h',
        'і' | 'ї' | 'ι' | 'ı' | 'ɩ' | 'ɪ' => 'i',
        'ј' | 'ᴊ' => 'j',
        'к' | 'κ' | 'ᴋ' => 'k',
        'ӏ' | 'ł' | 'ʟ' => 'l',
        'м' | 'Μ' | 'ᴍ' => 'm',
        'п' | 'η' | 'Ν' | 'ո' | 'ɴ' => 'n',
        'о' | 'ο' | 'σ' | 'օ' | 'ø' | 'ᴏ' => 'o',
        'р' | 'ρ' | 'ᴘ' => 'p',
        'ԛ' => 'q',
        'г' | 'ʀ' => 'r',
        'ѕ' | 'ꜱ' => 's',
        'т' | 'τ' | 'ᴛ' => 't',
        'υ' | 'μ' | 'ս' | 'ᴜ' => 'u',
        'ν' | 'ѵ' | 'ᴠ' => 'v',
        'ԝ' | 'ω' | 'ᴡ' => 'w',
        'х' | 'χ' => 'x',
        'у' | 'ү' | 'γ' | 'Υ' | 'ʏ' => 'y',
        'ζ' | 'ᴢ' => 'z',
        _ => return None,
    })
}
