//! The encoding that a page declares.

use encoding_rs::Encoding;
use html5gum::{Token, Tokenizer};

use super::elements::attribute;

/// The standard says 1,024, but saved pages often have scripts and comments first.
const SEARCHED_BYTES: usize = 64 << 10;

pub(in crate::documents) fn charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(SEARCHED_BYTES)];
    let in_prolog = || {
        let prolog = start.strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
        named_after("encoding", &String::from_utf8_lossy(prolog))
    };
    let in_meta = |token| match token {
        Token::StartTag(tag) if tag.name.as_slice() == b"meta" => {
            match attribute(&tag, "charset") {
                Some(label) => Encoding::for_label_no_replacement(label.as_bytes()),
                None => attribute(&tag, "http-equiv")
                    .and_then(|_| named_after("charset", &attribute(&tag, "content")?)),
            }
        }
        _ => None,
    };
    let declared = in_prolog().or_else(|| Tokenizer::new(start).flatten().find_map(in_meta))?;
    // A declaration of UTF-16 that can be read as ASCII is wrong, and stands for UTF-8.
    Some(declared.output_encoding())
}

fn named_after(key: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let mut words = text.split_once(key)?.1.split(['=', ' ', '"', '\'', ';', '?']);
    Encoding::for_label_no_replacement(words.find(|word| !word.is_empty())?.as_bytes())
}
