//! Paragraphs and sentences.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A line break ends a paragraph, unless the line was only wrapped.
pub(crate) fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let is_wrapped = |at: usize| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        line.len() >= 40
            && !line.starts_with('#')
            && text[at + 1..].trim_start_matches(' ').starts_with(char::is_alphabetic)
    };
    let ends = text.match_indices('\n').map(|(at, _)| at).filter(move |&at| !is_wrapped(at));
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

pub(crate) fn sentences_in(paragraph: &str) -> impl Iterator<Item = &str> {
    // Unicode ends a sentence at every line break.
    let paragraph = paragraph.trim();
    let unwrapped = paragraph.replace('\n', " ");
    let spans: Vec<_> =
        unwrapped.split_sentence_bound_indices().map(|(at, s)| at..at + s.len()).collect();
    // Unicode also leaves an opening bracket with the sentence before it.
    let end_of = move |span: Range<usize>| {
        paragraph[..span.end].trim_end_matches(['「', '『', '（', '《']).len()
    };
    let ends = spans.into_iter().map(end_of).chain([paragraph.len()]);
    let sentences = ends.scan(0, |start, end| Some(&paragraph[std::mem::replace(start, end)..end]));
    sentences.filter(|sentence| !sentence.is_empty())
}
