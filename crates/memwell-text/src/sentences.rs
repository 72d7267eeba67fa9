//! Paragraphs and sentences.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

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

pub fn sentences_in(paragraph: &str) -> impl Iterator<Item = &str> {
    // Unicode ends a sentence at every line break.
    let paragraph = paragraph.trim();
    let unwrapped = paragraph.replace('\n', " ");
    let spans: Vec<_> =
        unwrapped.split_sentence_bound_indices().map(|(at, s)| at..at + s.len()).collect();
    // Unicode also leaves an opening bracket with the sentence before it.
    let end_of = move |span: Range<usize>| {
        paragraph[..span.end].trim_end_matches(['「', '『', '（', '《']).len()
    };
    cut_at(paragraph, spans.into_iter().map(end_of)).filter(|sentence| !sentence.is_empty())
}

/// The pieces up to each of the ascending `ends`, and the rest.
pub fn cut_at(text: &str, ends: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}
