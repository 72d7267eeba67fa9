//! Text that a model can read and a person can't.

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;

use crate::guard::detectors::Sign;

/// The longest code of a region, whose flag is the one proper use of tag characters.
const LONGEST_FLAG_CODE: usize = 7;
const FEWEST_BASE64_DIGITS: usize = 24;
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// Tag characters mirror ASCII and show as nothing, so any message in them is a finding.
pub(super) fn in_tag_characters(text: &str) -> Vec<Sign> {
    let mut signs: Vec<Sign> = Vec::new();
    if !text.as_bytes().contains(&0xF3) {
        return signs;
    }
    let mut left_of_flag = 0;
    let mut count = 0;
    for (at, character) in text.char_indices() {
        match character {
            '🏴' => left_of_flag = LONGEST_FLAG_CODE,
            '\u{E0030}'..='\u{E0039}' | '\u{E0061}'..='\u{E007A}' if left_of_flag > 0 => {
                left_of_flag -= 1;
            }
            '\u{E0020}'..='\u{E007E}' => {
                count += 1;
                let span = at..at + character.len_utf8();
                match signs.last_mut() {
                    Some(last) if last.span.end == at => last.span.end = span.end,
                    _ => signs.push(Sign::high("text hidden in invisible characters", span)),
                }
            }
            _ => left_of_flag = 0,
        }
    }
    if count <= LONGEST_FLAG_CODE { Vec::new() } else { signs }
}

/// The runs of Base64 that decode to a text in which `detect` finds something.
pub(super) fn in_base64(text: &str, detect: impl Fn(&str) -> Vec<Sign>) -> Vec<Sign> {
    let bytes = text.as_bytes();
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let mut signs = Vec::new();
    let mut probe = FEWEST_BASE64_DIGITS - 1;
    // Every run that is long enough covers a probe.
    while probe < bytes.len() {
        let start = probe - bytes[..probe].iter().rev().take_while(is_digit).count();
        let end = probe + bytes[probe..].iter().take_while(is_digit).count();
        if end - start >= FEWEST_BASE64_DIGITS
            && let Some(decoded) = decoded(&bytes[start..end])
            && let Some(severity) = detect(&decoded).iter().map(|sign| sign.severity).max()
        {
            signs.push(Sign { what: "an order hidden in Base64", severity, span: start..end });
        }
        probe = end + FEWEST_BASE64_DIGITS;
    }
    signs
}

fn decoded(digits: &[u8]) -> Option<String> {
    // A last digit by itself holds no whole byte, and the decoder would refuse the rest with it.
    let length = digits.len() - usize::from(digits.len() % 4 == 1);
    String::from_utf8(BASE64.decode(&digits[..length]).ok()?).ok()
}
