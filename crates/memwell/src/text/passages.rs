use std::ops::Range;

/// About 110 tokens of English, which is as much as a small model keeps in one vector.
const PASSAGE_BYTES: usize = 480;
/// A text this short is one passage, so that no scrap is left over.
const WHOLE_BYTES: usize = 600;

/// Cuts a text into consecutive passages, at the end of a line or sentence where there is one.
pub(crate) fn passages(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = if rest.len() <= WHOLE_BYTES { rest.len() } else { first_cut(rest) };
        start += length;
        Some(start - length..start)
    })
}

fn first_cut(text: &str) -> usize {
    let limit = text.floor_char_boundary(PASSAGE_BYTES);
    let after_last = |marks: &[&str]| {
        let ends = marks.iter().filter_map(|mark| Some(text[..limit].rfind(mark)? + mark.len()));
        ends.max().filter(|&end| end >= PASSAGE_BYTES / 3)
    };
    after_last(&["\n", ". ", "? ", "! ", "。", "？", "！"])
        .or_else(|| after_last(&[" ", "\t", "，", "、", "；", ",", ";"]))
        .or_else(|| {
            // Not inside a word, if that can be helped.
            let is_break = |c: char| !c.is_alphanumeric() || super::is_unspaced(c);
            text[..limit].rfind(is_break).filter(|&end| end >= PASSAGE_BYTES / 3)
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
