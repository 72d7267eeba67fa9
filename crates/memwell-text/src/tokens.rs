//! Token counts in o200k, the encoding of OpenAI's models since GPT-4o.

use super::{Folded, is_unspaced};

/// The vocabulary is unpacked on first use.
pub fn count_tokens(text: &str) -> usize {
    if text.is_empty() { 0 } else { bpe_openai::o200k_base().count(text) }
}

/// Unpacks the vocabulary beside whatever the caller does next.
pub fn prepare_tokenizer() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(bpe_openai::o200k_base)));
}

/// How unusual a text's words are, in bits beyond what a common word has. Tokens are numbered
/// roughly by frequency, so the vocabulary serves as a table of frequencies.
pub fn rarity(text: &str) -> f32 {
    const COMMON_BITS: f32 = 11.0;
    let tokenizer = bpe_openai::o200k_base();
    let of_word = |word: &str| {
        // The vocabulary is mostly English, so ranks say little of digits and of other scripts.
        if word.contains(is_unspaced) {
            2.0 * tokenizer.count(word) as f32
        } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
            2.0 * word.len() as f32
        } else {
            let ranks = tokenizer.encode(&format!(" {word}"));
            let bits: f32 = ranks.iter().map(|&rank| (rank as f32 + 256.0).log2()).sum();
            0.5 + (bits - COMMON_BITS).max(0.0)
        }
    };
    let folded = Folded::new(text);
    let words = folded.as_str().split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(of_word).sum()
}

/// Whether a lower-case word is in everyday use: a very frequent token, or one that has forms with
/// endings among the tokens. A name in lower case is at most the start of longer words.
pub(super) fn is_ordinary_word(word: &str) -> bool {
    const FREQUENT: u32 = 2000;
    let rank = |word: String| match bpe_openai::o200k_base().encode(&word)[..] {
        [rank] => Some(rank),
        _ => None,
    };
    let Some(own) = rank(format!(" {word}")) else { return false };
    let stem = word.trim_end_matches('e');
    let forms =
        [format!(" {word}s"), format!(" {word}ful"), format!(" {stem}ed"), format!(" {stem}ing")];
    // A far rarer form belongs to some other word, or another language.
    own < FREQUENT || forms.into_iter().filter_map(rank).any(|form| form < 10 * own)
}
