//! Turns a file's bytes into text.

mod stream;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use self::stream::Decoding;
use crate::Error;

/// Guessing is slow, and gains nothing from more.
const SAMPLE_BYTES: usize = 256 << 10;
const FEW_LETTERS: usize = 20;

pub(crate) struct Decoded {
    /// Without a byte order mark or a NUL, and with LF for every line ending.
    pub(crate) text: String,
    pub(crate) warnings: Vec<String>,
}

/// `declared` is the encoding that the file names for itself. A byte order mark overrules it.
pub(crate) fn decode(bytes: &[u8], declared: Option<&'static Encoding>) -> Result<Decoded, Error> {
    let mut warnings = Vec::new();
    let encoding = known_encoding(bytes, declared).unwrap_or_else(|| {
        let guess = unmarked_utf16(bytes).unwrap_or_else(|| legacy_encoding(bytes));
        warnings.push(format!(
            "the file isn't UTF-8, and was read as {} by a guess; \
             if its text looks wrong, save it as UTF-8",
            guess.name()
        ));
        guess
    });
    let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
    if is_binary(&text) {
        let hint = "check its extension, or export it as text, Markdown, HTML or PDF";
        return Err(Error::new("the file holds binary data, not text", hint));
    }
    if is_damaged {
        warnings.push(damage(encoding));
    }
    if text.contains('\0') {
        warnings.push("NUL characters were left out".into());
    }
    let text = text.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n");
    Ok(Decoded { text, warnings })
}

/// By any of its usual names, such as big5, gbk or cp1252.
pub fn encoding_named(name: &str) -> Result<&'static Encoding, Error> {
    let label = match name.to_ascii_lowercase().as_str() {
        "cp950" => "big5",
        "cp936" => "gbk",
        _ => name,
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new("there is no such encoding", "try utf-8, utf-16le, big5, gbk or windows-1252")
    })
}

fn damage(encoding: &'static Encoding) -> String {
    format!("bytes that aren't valid {} were replaced with \u{FFFD}", encoding.name())
}

fn known_encoding(bytes: &[u8], declared: Option<&'static Encoding>) -> Option<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return Some(marked);
    }
    if unmarked_utf16(bytes).is_some() {
        return None;
    }
    let is_utf8 = str::from_utf8(bytes).is_ok();
    // A page that is saved again as UTF-8 keeps its old declaration.
    let is_outdated = |declared: &'static Encoding| {
        is_utf8 && (declared.is_single_byte() || declared.decode_without_bom_handling(bytes).1)
    };
    match declared {
        Some(declared) if declared != UTF_8 && !is_outdated(declared) => Some(declared),
        _ => (is_utf8 || is_damaged_utf8(bytes)).then_some(UTF_8),
    }
}

/// One stray byte mustn't garble a whole file. Legacy text is seldom valid UTF-8 by chance.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let mut sound = 0;
    let mut broken = 0;
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    sound >= 4 * broken
}

/// The high byte of every Latin letter, space and line ending is zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = bytes[..bytes.len().min(SAMPLE_BYTES)].as_chunks::<2>();
    let little = pairs.iter().filter(|pair| matches!(pair, [1..=255, 0])).count();
    let big = pairs.iter().filter(|pair| matches!(pair, [0, 1..=255])).count();
    let prevails = |one, other| one >= 2 && one > pairs.len() / 8 && one > 4 * other;
    match prevails(little, big) {
        true => Some(UTF_16LE),
        false => prevails(big, little).then_some(UTF_16BE),
    }
}

fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    // A little of the ASCII before the first other byte, as the detector weighs pairs.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE_BYTES)], rest.len() <= SAMPLE_BYTES);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A few accents can't tell the Latin encodings apart, and this one is by far the commonest.
    let letters = || rest.iter().take(SAMPLE_BYTES).filter(|byte| !byte.is_ascii()).count();
    let is_latin = || guess.decode_without_bom_handling(b"\xE9").0 == "é";
    if guess.is_single_byte() && is_latin() && letters() < FEW_LETTERS {
        WINDOWS_1252
    } else {
        guess
    }
}

/// Logs hold bells, backspaces and escapes, but hardly any other control character.
fn is_binary(text: &str) -> bool {
    let controls = text.bytes().filter(|byte| matches!(byte, 1..=6 | 14..=25 | 28..=31)).count();
    controls > 2 && controls > text.len() / 50
}
