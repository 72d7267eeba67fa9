/// Whether the character belongs to a script that is searched by characters and pairs of them:
/// one without spaces between words, or Korean, where particles cling to them.
pub(crate) fn is_unspaced(character: char) -> bool {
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

/// How much of the text's letters are Latin, from 0 to 1. Counted in bytes, since a Chinese
/// character says about as much as three letters.
pub(crate) fn latin_share(text: &str) -> f32 {
    if text.is_ascii() {
        return 1.0;
    }
    let (mut latin, mut all) = (0, 0);
    for letter in text.chars().filter(|character| character.is_alphabetic()) {
        all += letter.len_utf8();
        latin += if is_latin(letter) { letter.len_utf8() } else { 0 };
    }
    if all == 0 { 1.0 } else { latin as f32 / all as f32 }
}
