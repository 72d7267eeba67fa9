use std::ops::Range;

/// About 110 tokens of English, which is as much as a small model keeps in one vector.
const PASSAGE_BYTES: usize = 480;
/// A text this short is one passage, so that no scrap is left over.
const WHOLE_BYTES: usize = 600;

/// A document's part is a few paragraphs: enough to stand by itself as a hit.
const PART_BYTES: usize = 1500;

/// About 300 tokens of English or of Chinese, which the reader takes in at once.
const WINDOW_BYTES: usize = 1200;

/// As [`passages`], in longer pieces.
pub fn windows(text: &str) -> impl Iterator<Item = Range<usize>> {
    cuts(
        text,
        |rest| if rest.len() <= WINDOW_BYTES { rest.len() } else { first_cut(rest, WINDOW_BYTES) },
    )
}

/// Cuts a text into consecutive passages, at the end of a line or sentence where there is one.
pub fn passages(text: &str) -> impl Iterator<Item = Range<usize>> {
    cuts(
        text,
        |rest| if rest.len() <= WHOLE_BYTES { rest.len() } else { first_cut(rest, PASSAGE_BYTES) },
    )
}

/// Cuts a document's section into parts, between paragraphs where it can, without the blank lines
/// around them.
pub fn parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let length = |rest: &str| {
        if rest.len() <= PART_BYTES {
            return rest.len();
        }
        let paragraphs = rest[..rest.floor_char_boundary(PART_BYTES)].rfind("\n\n");
        paragraphs
            .filter(|&end| end >= PART_BYTES / 6)
            .unwrap_or_else(|| first_cut(rest, PART_BYTES))
    };
    cuts(text, length).filter_map(|span| {
        let part = text[span.clone()].trim_end();
        let first_word = part.find(|character: char| !character.is_whitespace())?;
        let first_line = part[..first_word].rfind('\n').map_or(0, |end| end + 1);
        Some(span.start + first_line..span.start + part.len())
    })
}

fn cuts(text: &str, length: impl Fn(&str) -> usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let length = length(text.get(start..).filter(|rest| !rest.is_empty())?);
        start += length;
        Some(start - length..start)
    })
}

fn first_cut(text: &str, most: usize) -> usize {
    let limit = text.floor_char_boundary(most);
    let after_last = |marks: &[&str]| {
        let ends = marks.iter().filter_map(|mark| Some(text[..limit].rfind(mark)? + mark.len()));
        ends.max().filter(|&end| end >= most / 3)
    };
    after_last(&["\n", ". ", "? ", "! ", "。", "？", "！"])
        .or_else(|| after_last(&[" ", "\t", "，", "、", "；", ",", ";"]))
        .or_else(|| {
            // Not inside a word, if that can be helped.
            let is_break = |c: char| !c.is_alphanumeric() || super::is_unspaced(c);
            text[..limit].rfind(is_break).filter(|&end| end >= most / 3)
        })
        .unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_cover_the_text_and_end_with_sentences() {
        for (sentence, end) in
            [("The cat sat down. ", ". "), ("貓坐在墊子上。", "。"), ("字", "字")]
        {
            let text = sentence.repeat(400);
            let parts: Vec<_> = passages(&text).map(|span| &text[span]).collect();
            assert!(parts.len() > 1);
            assert_eq!(parts.concat(), text);
            assert!(parts.iter().all(|part| part.len() <= WHOLE_BYTES && part.ends_with(end)));
        }
    }
}
