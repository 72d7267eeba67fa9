//! Paragraphs and sentences. Stored indexes and tombstones depend on where these cut.

use unicode_segmentation::UnicodeSegmentation;

/// What ends a sentence in folded text, where Unicode's rules fail for want of capitals.
pub(super) const SENTENCE_ENDS: [char; 4] = ['.', '!', '?', '。'];

/// Cuts a text into sentences by Unicode's rules, and at every line break. Nothing is left out.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_sentence_bounds()
}

/// Where each of a text's sentences ends.
pub fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    sentences(text).scan(0, |end, sentence| {
        *end += sentence.len();
        Some(*end)
    })
}

/// A line break ends a paragraph, unless the line was only wrapped.
pub fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let is_wrapped = |at: usize| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        line.len() >= 40
            && !line.starts_with('#')
            && text[at + 1..].trim_start_matches(' ').starts_with(char::is_alphabetic)
    };
    let ends = text.match_indices('\n').map(|(at, _)| at).filter(move |&at| !is_wrapped(at));
    cut_at(text, ends)
}

/// The sentences of one of the [`paragraphs`], which go on over its wrapped lines.
pub fn sentences_in(paragraph: &str) -> impl Iterator<Item = &str> {
    let paragraph = paragraph.trim();
    // Unicode leaves an opening bracket with the sentence before it.
    let before_bracket = |end| paragraph[..end].trim_end_matches(['「', '『', '（', '《']).len();
    let ends: Vec<_> = sentence_ends(&paragraph.replace('\n', " ")).map(before_bracket).collect();
    cut_at(paragraph, ends.into_iter()).filter(|sentence| !sentence.is_empty())
}

/// The pieces up to each of the ascending `ends`, and the rest.
pub fn cut_at(text: &str, ends: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}
