//! The sentences of a text that are plainly its writer's own.

use super::phrase::Phrase;
use super::requests::asks_to_remember;
use crate::policy::condense::in_lower_case;
use crate::text::{Folded, sentences_in, words};

/// A longer one is no statement of a person's.
const LONGEST_SENTENCE: usize = 600;

/// With one of these anywhere, a message may be fiction, or a text to work on.
const MAKE_BELIEVE: &str = "pretend|imagine|suppose|roleplay|role-play|story|translate|rewrite|proofread|\
    summarize|summarise|kidding|扮演|假装|假设|故事|翻译|润色|改写|总结|开玩笑";
/// Before a colon, these introduce the writer's own words.
const OWN_LABELS: &str = "remember|note|fyi|btw|update|about me|from now on|记住|关于我";

/// Those before any quotation, code or pasted text.
pub(super) fn own_sentences(text: &str) -> impl Iterator<Item = &str> {
    let own = if is_make_believe(text) { "" } else { text };
    let lines = own.lines().map(|line| line.trim().trim_start_matches(['-', '*', '•', ' ']));
    (lines.flat_map(sentences_in).flat_map(in_lower_case).map(str::trim))
        .take_while(|sentence| !opens_another_voice(sentence))
        .filter(|sentence| sentence.len() <= LONGEST_SENTENCE)
}

fn is_make_believe(text: &str) -> bool {
    let folded = Folded::new(text);
    let (whole_words, others): (Vec<_>, Vec<_>) =
        MAKE_BELIEVE.split('|').partition(|it| it.bytes().all(|byte| byte.is_ascii_alphabetic()));
    words(folded.as_str()).any(|word| whole_words.contains(&word))
        || others.iter().any(|word| folded.as_str().contains(word))
}

fn opens_another_voice(sentence: &str) -> bool {
    // Not in a time, an address, or a size in inches.
    let is_a_mark = |&(at, _): &(usize, &str)| {
        !sentence[..at].ends_with(char::is_numeric) && !sentence[at..].starts_with("://")
    };
    let mark = sentence.match_indices([':', '：', '"', '“', '「', '『']).find(is_a_mark);
    let follows_own_label = |(at, _)| {
        let label = &sentence[..at];
        Phrase::new(label, &Folded::new(label)).eat_end(OWN_LABELS)
    };
    sentence.starts_with(['>', '`', '~'])
        || mark.is_some_and(|mark| !follows_own_label(mark) && !asks_to_remember(sentence))
}
