//! What a turn needs to be shown, and the topics that bear on it. `memwell-lab/reader/needs.py`
//! trains the weights.

use xxhash_rust::xxh3::xxh3_64;

use crate::ProfileTopic;
use crate::text::{Folded, is_unspaced};
use crate::types::Quantized;
use crate::types::clause::READ_TOPICS;

/// Rows of `OUTPUTS` signed bytes: the words' table, the English preset's and the multilingual
/// preset's. The last row of each is its constant.
const WEIGHTS: &[u8] = include_bytes!("weights.bin");
const NEEDS: usize = 6;
const OUTPUTS: usize = NEEDS + READ_TOPICS.len();
const BUCKETS: usize = 1 << 14;
const WORD_STEP: f32 = 1.0 / 16.0;
const VECTOR_STEP: f32 = 1.0 / 4.0;
const WORDS_BESIDE_A_VECTOR: f32 = 0.7;

type Row = [u8; OUTPUTS];

/// The first six are chances that add up to 1.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Need {
    /// One or two things that were said.
    pub(crate) detail: f32,
    /// A stretch of a conversation.
    pub(crate) episode: f32,
    /// Every instance of something.
    pub(crate) set: f32,
    /// The main points of a period or a topic.
    pub(crate) summary: f32,
    /// The circumstances and tastes that a good answer depends on.
    pub(crate) advice: f32,
    /// It has nothing to do with memory.
    pub(crate) nothing: f32,
    /// The chance that each of `READ_TOPICS` bears on it.
    topics: [f32; READ_TOPICS.len()],
}

/// A turn's vector under one of the two presets.
pub(super) struct PresetVector<'a> {
    pub(super) vector: &'a Quantized,
    pub(super) is_multilingual: bool,
}

impl Need {
    pub(super) fn of(folded: &Folded, preset: Option<PresetVector>) -> Self {
        let (words, presets) = WEIGHTS.as_chunks().0.split_at(BUCKETS + 1);
        let buckets = buckets_of(folded.as_str());
        let weight = (buckets.len() as f32).powf(-0.25);
        let share = if preset.is_some() { WORDS_BESIDE_A_VECTOR } else { 1.0 };
        let mut logits = [0.0; OUTPUTS];
        add(&mut logits, &words[BUCKETS], share * WORD_STEP);
        for bucket in buckets {
            add(&mut logits, &words[bucket], share * weight * WORD_STEP);
        }
        if let Some(PresetVector { vector, is_multilingual }) = preset {
            let (english, multilingual) = presets.split_at(presets.len() / 2);
            let rows = if is_multilingual { multilingual } else { english };
            let values = vector.codes.iter().map(|&code| f32::from(code) * vector.scale);
            for (row, value) in rows.iter().zip(values.chain([1.0])) {
                add(&mut logits, row, value * VECTOR_STEP);
            }
        }

        let odds: [f32; NEEDS] = std::array::from_fn(|need| logits[need].exp());
        let total: f32 = odds.iter().sum();
        let [detail, episode, set, summary, advice, nothing] = odds.map(|odds| odds / total);
        let topics = std::array::from_fn(|topic| 1.0 / (1.0 + (-logits[NEEDS + topic]).exp()));
        Self { detail, episode, set, summary, advice, nothing, topics }
    }

    pub(super) fn bears_on(&self, topic: ProfileTopic) -> f32 {
        self.topics.get(topic as usize).copied().unwrap_or(0.0)
    }
}

fn add(logits: &mut [f32; OUTPUTS], row: &Row, factor: f32) {
    for (logit, weight) in logits.iter_mut().zip(row) {
        *logit += factor * f32::from(weight.cast_signed());
    }
}

/// Those of its words and its pairs of words, each once. In Chinese, each character is a word.
fn buckets_of(folded: &str) -> Vec<usize> {
    let mut words = vec![""];
    for run in folded.split(|character: char| !character.is_alphanumeric()) {
        for piece in run.split_inclusive(is_unspaced) {
            let word = piece.trim_end_matches(is_unspaced);
            words.extend([word, &piece[word.len()..]].into_iter().filter(|it| !it.is_empty()));
        }
    }
    for word in words.iter_mut().filter(|it| it.starts_with(|first: char| first.is_ascii_digit())) {
        *word = "0";
    }
    words.push("");
    let singles = words.iter().filter(|word| !word.is_empty()).map(|word| xxh3_64(word.as_bytes()));
    let pairs = words.windows(2).map(|pair| xxh3_64(pair.join(" ").as_bytes()));
    let mut buckets: Vec<_> = singles.chain(pairs).map(|hash| hash as usize % BUCKETS).collect();
    buckets.sort_unstable();
    buckets.dedup();
    buckets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_alone_tell_the_needs_in_both_languages() {
        let likeliest = |text| {
            let it = Need::of(&Folded::new(text), None);
            let chances = [it.detail, it.episode, it.set, it.summary, it.advice, it.nothing];
            (0..NEEDS).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap()
        };
        let cases = [
            ["what's my landlord's name", "我房東叫什麼名字"],
            ["why did we decide to drop the queue?", "当初为什么决定不用消息队列"],
            ["list all the concerts i've been to", "我總共去過哪些演唱會"],
            ["give me a recap of last month", "帮我回顾一下上个月"],
            ["what should i cook tonight", "晚餐推薦吃什麼好"],
            ["what is the boiling point of ethanol", "光合作用的原理是什么"],
        ];
        for (need, texts) in cases.into_iter().enumerate() {
            assert_eq!(texts.map(likeliest), [need; 2], "{texts:?}");
        }
    }
}
