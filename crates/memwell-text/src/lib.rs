//! Decoding, terms, passages, dates, token counts and the shape of a text, in English and Chinese.
//!
//! This crate is a part of `memwell`, and its API may change with any release.

#![allow(missing_docs, reason = "only Memwell's own crates use it")]

mod borrowing;
mod chinese;
mod dates;
mod decoding;
mod english;
mod escape;
mod fold;
mod json;
mod names;
mod passages;
mod phrases;
mod quotation;
mod script;
mod sentences;
mod shape;
mod terms;
mod tokens;

pub use encoding_rs::{Encoding, UTF_8};

pub use self::borrowing::{Original, Originals, vocabulary};
pub use self::chinese::{framing_words, grammar_words};
pub use self::dates::{
    Day, Period, When, day_of, mentions, mentions_in_query, month_named, relative_times,
};
pub use self::decoding::{Decoded, decode};
pub use self::escape::{Escaper, quote, without_contexts, without_elements};
pub use self::fold::Folded;
pub use self::json::JsonSize;
pub use self::names::Name;
pub use self::passages::{parts, passages, windows};
pub use self::phrases::{Phrase, Strength, Voice, Words};
pub use self::quotation::{letters, quotation};
pub use self::script::{english_share, is_invisible, is_unspaced, latin_share, unspaced_share};
pub use self::sentences::{cut_at, paragraphs, sentence_ends, sentences_in};
pub use self::shape::{
    Asks, FIRST_PERSON, SECOND_PERSON, Shape, count_names, persons_by_sentence, says_also, words,
};
pub use self::terms::{Term, TermId, TermKind, terms};
pub use self::tokens::{count_tokens, prepare_tokenizer, rarity};

#[inline]
pub fn overlap(a: &std::ops::Range<usize>, b: &std::ops::Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Where `part` first stands in `text`.
pub fn span_of(part: &str, text: &str) -> Option<std::ops::Range<usize>> {
    text.find(part).map(|start| start..start + part.len())
}
