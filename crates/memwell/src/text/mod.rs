//! Terms, passages, dates, token counts and the shape of a text, in English and Chinese. All pure functions.

mod borrowing;
mod chinese;
mod dates;
mod english;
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

pub(crate) use borrowing::{Original, Originals, vocabulary};
pub(crate) use chinese::{framing_words, grammar_words};
pub(crate) use dates::{Day, Period, day_of, mentions};
pub(crate) use fold::Folded;
pub(crate) use json::JsonSize;
pub(crate) use names::Name;
pub(crate) use passages::{parts, passages};
pub(crate) use phrases::{Phrase, Strength, Voice, Words};
pub(crate) use quotation::{letters, quotation};
pub(crate) use script::{is_invisible, is_unspaced, latin_share, unspaced_share};
pub(crate) use sentences::{cut_at, paragraphs, sentences_in};
pub(crate) use shape::{
    Asks, FIRST_PERSON, SECOND_PERSON, Shape, count_names, persons_by_sentence, words,
};
pub(crate) use terms::{Term, TermId, TermKind, terms};
pub(crate) use tokens::{count_tokens, prepare_tokenizer, rarity};

pub(crate) fn overlap(a: &std::ops::Range<usize>, b: &std::ops::Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
