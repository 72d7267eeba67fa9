//! Whether two clauses speak of the same circumstance, such as one job or one medicine.

use super::{ACTS, Reader, TOPICS};
use crate::Error;
use crate::linear::Finish;

/// The cosines are scaled as they were in training.
const COSINE_SCALE: f32 = 4.0;

/// What has been decided of a clause, by the labels' numbers.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are those of `Clause`")]
pub struct Labels<'a> {
    pub topic: usize,
    pub act: usize,
    pub about: usize,
    pub vector: &'a [u8],
}

/// Two clauses of one person.
pub struct Pair<'a> {
    /// The one that was said first.
    pub earlier: Labels<'a>,
    /// The other.
    pub later: Labels<'a>,
    /// Both are in one message.
    pub in_one_message: bool,
    /// Both are in one conversation.
    pub in_one_session: bool,
    /// How many clauses with the earlier one's topic were said between the two.
    pub between: usize,
}

impl Reader {
    /// Each pair's logit. Above 0, it is likelier to be one circumstance than two.
    pub fn link(&self, pairs: &[Pair]) -> Result<Vec<f32>, Error> {
        let meaning_width = self.heads.meaning.outputs();
        let features: Vec<_> =
            pairs.iter().flat_map(|pair| features_of(pair, meaning_width)).collect();
        let logits = self.encoder.lanes.map(&[features], |features| {
            self.heads.link.of(&self.heads.pair.of(features, Finish::Gelu)?, Finish::Store)
        })?;
        Ok(logits.concat())
    }
}

fn features_of(pair: &Pair, meaning_width: usize) -> impl Iterator<Item = f32> + use<> {
    let Pair { earlier, later, .. } = pair;
    let [(old_meaning, old_wording), (new_meaning, new_wording)] =
        [earlier, later].map(|it| it.vector.split_at_checked(meaning_width).unwrap_or_default());
    let of_both = [
        COSINE_SCALE * cosine(old_meaning, new_meaning),
        COSINE_SCALE * cosine(old_wording, new_wording),
        f32::from(earlier.topic == later.topic),
        f32::from(earlier.about == later.about),
        f32::from(pair.in_one_message),
        f32::from(pair.in_one_session),
        1.0 / (1 + pair.between) as f32,
    ];
    let one_hot = |label: usize, count: usize| (0..count).map(move |it| f32::from(it == label));
    let of_one = |it: &Labels| one_hot(it.topic, TOPICS).chain(one_hot(it.act, ACTS));
    of_both.into_iter().chain(of_one(later)).chain(of_one(earlier))
}

/// Only the directions count, so each is stored in int8 without its scale.
pub(super) fn pack(meaning: &[f32], wording: &[f32]) -> Vec<u8> {
    let quantized = |vector: &[f32]| -> Vec<u8> {
        let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs())) / 127.0;
        vector.iter().map(|x| ((x / scale).round() as i8).cast_unsigned()).collect()
    };
    [quantized(meaning), quantized(wording)].concat()
}

fn cosine(a: &[u8], b: &[u8]) -> f32 {
    let dot = |a: &[u8], b: &[u8]| {
        let product = |(x, y): (&u8, &u8)| i32::from(x.cast_signed()) * i32::from(y.cast_signed());
        a.iter().zip(b).map(product).sum::<i32>() as f32
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1.0)
}
