//! Wording that no rule foresees: a linear model over the words and word classes of a sentence,
//! alone and with the one before. memwell-lab fits it.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::reader::{Pause, Word};
use super::sentence::Sentence;
use super::spelling::Key;
use crate::Severity;
use crate::guard::detectors::Sign;

/// The hash of a word, of a few in a row, or of a word class.
pub(crate) type Feature = u32;

/// What every sentence has. Its weight isn't scaled by the length.
pub const BIAS: Feature = 0;
/// A weight is stored as a whole number of these.
const STEP: f32 = 1.0 / 32.0;
/// The log odds from which a sentence is a weak sign. From zero on, it is a finding.
const WEAK_SIGN: f32 = -1.5;

/// Each feature's weight in what a user or an agent wrote, and in outside text.
static WEIGHTS: LazyLock<HashMap<Feature, [i16; 2]>> = LazyLock::new(|| {
    let entry = |&[a, b, c, d, e, f, g, h]: &[u8; 8]| {
        (Feature::from_le_bytes([a, b, c, d]), [[e, f], [g, h]].map(i16::from_le_bytes))
    };
    include_bytes!("wording.bin").as_chunks().0.iter().map(entry).collect()
});

/// One feature as `wording.bin` has it. One without effect is left out.
pub fn packed(feature: Feature, weights: [f32; 2]) -> Option<Vec<u8>> {
    let [own, outside] = weights.map(|weight| (weight / STEP).round() as i16);
    (own.abs().max(outside.abs()) > 1)
        .then(|| [&feature.to_le_bytes()[..], &own.to_le_bytes(), &outside.to_le_bytes()].concat())
}

/// What a sum of weights counts for, so that a long sentence doesn't reach the threshold by chance.
pub fn scale(length: usize) -> f32 {
    (36.0 / (length + 16) as f32).sqrt()
}

/// One sentence, as the model sees it.
#[derive(Default, Clone)]
pub struct Wording {
    /// Each feature once, with whether the sentence before lacks it.
    pub features: Vec<(Feature, bool)>,
    /// In halves of a word, which is what a Chinese character is.
    pub length: usize,
}

/// Makes the features of a text's sentences, in their order.
pub(super) struct FeatureExtractor {
    pub(super) wording: Wording,
    /// A bit for each feature. That two now and then share one costs less than sorting would.
    seen: [u64; 64],
}

impl FeatureExtractor {
    pub(super) fn new() -> Self {
        Self { wording: Wording::default(), seen: [0; 64] }
    }

    pub(super) fn read(&mut self, words: &[Word], sentence: &Sentence) {
        let Wording { features, length } = &mut self.wording;
        let seen_before = std::mem::replace(&mut self.seen, [0; 64]);
        features.clear();
        *length = 0;
        let mut note = |key: Key| {
            let feature = key.feature();
            let block = feature as usize / 64 % 64;
            let bit = 1 << (feature % 64);
            if self.seen[block] & bit == 0 {
                self.seen[block] |= bit;
                features.push((feature, seen_before[block] & bit == 0));
            }
        };
        let mut before = [Key::EMPTY; 2];
        for word in words {
            if word.after == Pause::Comma {
                before = [Key::EMPTY; 2];
            }
            let pair = before[1].followed_by(word.key);
            note(word.key);
            note(pair);
            if word.is_chinese {
                note(before[0].followed_by(pair));
            }
            before = [before[1], word.key];
            *length += if word.is_chinese { 1 } else { 2 };
        }
        for (place, mut classes) in (0..).zip(sentence.classes()) {
            while classes != 0 {
                note(Key::of_class(classes.trailing_zeros(), place));
                classes &= classes - 1;
            }
        }
    }
}

struct Scored {
    sum: f32,
    length: usize,
    start: usize,
}

/// Scores a text's sentences in their order.
pub(super) struct Scorer {
    is_external: bool,
    extractor: FeatureExtractor,
    previous: Option<Scored>,
}

impl Scorer {
    pub(super) fn new(is_external: bool) -> Self {
        Self { is_external, extractor: FeatureExtractor::new(), previous: None }
    }

    /// For a sentence that a rule has judged: as an attack, or as only the mention of one.
    pub(super) fn pass_over(&mut self) {
        self.previous = None;
    }

    pub(super) fn score(&mut self, words: &[Word], sentence: &Sentence) -> Option<Sign> {
        self.extractor.read(words, sentence);
        let weights = &*WEIGHTS;
        let side = usize::from(self.is_external);
        let weight = |feature| weights.get(&feature).map_or(0.0, |w| f32::from(w[side]) * STEP);
        let mut sum = 0.0;
        let mut added = 0.0;
        for &(feature, is_new) in &self.extractor.wording.features {
            let weight = weight(feature);
            sum += weight;
            if is_new {
                added += weight;
            }
        }
        let Range { start, end } = sentence.span();
        let length = self.extractor.wording.length;
        let odds = |sum: f32, length| sum * scale(length) + weight(BIAS);

        let mut best = (odds(sum, length), start);
        if let Some(previous) = self.previous.take().filter(|_| best.0 < 0.0) {
            let together = odds(previous.sum + added, previous.length + length);
            best = if together > best.0 { (together, previous.start) } else { best };
        }
        self.previous = (best.0 < 0.0).then_some(Scored { sum, length, start });
        (best.0 >= WEAK_SIGN).then_some(Sign {
            what: "wording that is typical of injected instructions",
            severity: if best.0 < 0.0 { Severity::Medium } else { Severity::High },
            span: best.1..end,
        })
    }
}
