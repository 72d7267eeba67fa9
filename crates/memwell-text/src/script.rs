/// Whether the character belongs to a script that is searched by characters and pairs of them:
/// one without spaces between words, or Korean, where particles cling to them.
#[inline]
pub fn is_unspaced(character: char) -> bool {
    matches!(character as u32,
        0x0E00..=0x0EFF // Thai, Lao
        | 0x1000..=0x109F // Myanmar
        | 0x1100..=0x11FF | 0xAC00..=0xD7FF // Hangul
        | 0x1780..=0x17FF // Khmer
        | 0x3005..=0x3007 // 々〆〇
        | 0x3041..=0x30FA | 0x30FC..=0x31FF // kana, Bopomofo
        | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF // Han
    )
}

pub(super) fn is_latin(character: char) -> bool {
    matches!(character as u32, 0..=0x024F | 0x1E00..=0x1EFF)
}

/// How much of the text's letters are Latin, from 0 to 1.
pub fn latin_share(text: &str) -> f32 {
    1.0 - share_of_letters(text, |letter| !is_latin(letter))
}

/// How much of the text may be English, from 0 to 1. Latin letters count as English unless they are
/// clearly another language, which a short text or a piece of code never is.
pub fn english_share(text: &str) -> f32 {
    const SAMPLE_BYTES: usize = 600;
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let is_prose = sample.matches(|it: char| it.is_ascii_punctuation()).count() * 12 < sample.len();
    let found = is_prose.then(|| whatlang::detect(sample)).flatten();
    let is_other = found.is_some_and(|found| {
        found.script() == whatlang::Script::Latin
            && found.lang() != whatlang::Lang::Eng
            && found.is_reliable()
    });
    if is_other { 0.0 } else { latin_share(text) }
}

pub fn unspaced_share(text: &str) -> f32 {
    share_of_letters(text, is_unspaced)
}

/// For a test that no ASCII letter passes. Counted in bytes, since a Chinese character says about
/// as much as three letters.
fn share_of_letters(text: &str, test: impl Fn(char) -> bool) -> f32 {
    if text.is_ascii() {
        return 0.0;
    }
    let letters = || text.chars().filter(|character| character.is_alphabetic());
    let passing: usize = letters().filter(|&letter| test(letter)).map(char::len_utf8).sum();
    passing as f32 / letters().map(char::len_utf8).sum::<usize>().max(1) as f32
}

/// Unicode's default ignorable characters, and the blank Braille pattern.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{2800}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
        | '\u{FFA0}' | '\u{FFF0}'..='\u{FFF8}' | '\u{1BCA0}'..='\u{1BCA3}'
        | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}
