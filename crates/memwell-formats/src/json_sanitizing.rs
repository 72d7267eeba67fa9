//! JSON as other programs send it: with half an emoji, which JavaScript writes as `\ud83d` when it
//! has cut a string inside a character, or with the byte order mark that RFC 8259 lets a parser ignore.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// The JSON without a byte order mark, and with `\ufffd` in the place of each escaped surrogate that
/// lacks its other half. The escapes are of one length, so a parser's error names the right byte.
pub fn sanitize_json(json: &[u8]) -> Cow<'_, [u8]> {
    // Not decoded, since the limits on a request are checked on its bytes as UTF-8.
    let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match escaped_unit(json, at) {
            Some(0xD800..=0xDBFF)
                if matches!(escaped_unit(json, at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) =>
            {
                2 * ESCAPE_BYTES
            }
            Some(0xD800..=0xDFFF) => {
                mended.to_mut()[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            // The escaped character may itself be a backslash.
            _ => 2,
        };
    }
    mended
}

/// The UTF-16 code unit of a `\uXXXX` that starts at this byte.
fn escaped_unit(json: &[u8], at: usize) -> Option<u32> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_half_without_its_other_half_is_replaced() {
        for (json, expected) in [
            (r#""cut \ud83d""#, r#""cut \ufffd""#),
            (r#""\uDE00 rest""#, r#""\ufffd rest""#),
            (r#""\ud83d\ude00""#, r#""\ud83d\ude00""#),
            (r#""\ud83d\ud83d\ude00\ude00""#, r#""\ufffd\ud83d\ude00\ufffd""#),
            (r#""\ud83d\u0041""#, r#""\ufffd\u0041""#),
            (r#""\\ud83d \\\ud83d""#, r#""\\ud83d \\\ufffd""#),
            (r#""\ud8"#, r#""\ud8"#),
            (r"\", r"\"),
            ("\u{FEFF}{}", "{}"),
        ] {
            assert_eq!(sanitize_json(json.as_bytes()), expected.as_bytes(), "{json}");
        }
    }
}
