//! Chinese words that say little, in Simplified form.

use std::ops::Range;

use super::Folded;

/// What frames a question, whatever it is about. They still help to find the same question asked
/// before, so they aren't stop words.
const FRAMING: &str = "还记得 记得 之前 以前 上次 当时 后来 曾经 说过 讲过 提过 提到 告诉 请问 知道 来着 \
    为什么 什么时候 怎么样 怎么办 怎么 怎样 如何 多少 多久 哪一 几个 有没有 是不是 \
    可以 应该 帮我 给我 一下 一个 一些";

/// "Now", "before" and "where", which no answer repeats. English has stop words for these.
const GRAMMAR: &str = "现在 目前 如今 以前 从前 哪里 哪儿";

/// Where the folded text has words that only frame a question.
pub fn framing_words(folded: &Folded) -> Vec<Range<usize>> {
    spans_of(FRAMING, folded)
}

/// Where the folded text has words for "now", "before" and "where".
pub fn grammar_words(folded: &Folded) -> Vec<Range<usize>> {
    spans_of(GRAMMAR, folded)
}

fn spans_of(words: &str, folded: &Folded) -> Vec<Range<usize>> {
    let spans =
        |word| folded.as_str().match_indices(word).map(|(at, word): (_, &str)| at..at + word.len());
    words.split_whitespace().flat_map(spans).collect()
}
