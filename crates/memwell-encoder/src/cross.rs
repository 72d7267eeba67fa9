//! A cross-encoder, which reads a query and a text together and says how well they fit.

use std::path::Path;
use std::time::Instant;

use tokenizers::Tokenizer;

use crate::bert::{Bert, Input};
use crate::lanes::Lanes;
use crate::linear::{Finish, Linear, Scratch};
use crate::{Error, Precision};

const MAX_QUERY_TOKENS: usize = 64;
const MAX_TEXT_TOKENS: usize = 160;
/// Few, since a pass that has begun is finished, whatever the deadline.
const PAIRS_PER_PASS: usize = 3;

/// A loaded `BertForSequenceClassification` with one label. Any number of threads may use it at once.
pub struct CrossEncoder {
    tokenizer: Tokenizer,
    bert: Bert,
    pooler: Linear,
    classifier: (Vec<f32>, f32),
    lanes: Lanes,
}

impl CrossEncoder {
    /// Loads `config.json`, `tokenizer.json` and `model.safetensors` from a folder.
    pub fn load(folder: &Path, precision: Precision) -> Result<Self, Error> {
        let lanes = Lanes::default();
        let (tokenizer, bert) = crate::load(folder, precision, &lanes)?;
        let width = bert.width();
        let floats = |name, shape: &[usize]| bert.checkpoint.floats(name, shape);
        let weights = floats("pooler.dense.weight", &[width, width])?;
        let pooler = Linear::new(&weights, floats("pooler.dense.bias", &[width])?, Precision::F32);
        let classifier =
            (floats("classifier.weight", &[1, width])?, floats("classifier.bias", &[1])?[0]);
        Ok(Self { tokenizer, bert, pooler, classifier, lanes })
    }

    /// The logits of the first texts: of as many as were begun before the deadline.
    pub fn score(&self, query: &str, texts: &[&str], deadline: Instant) -> Result<Vec<f32>, Error> {
        let query = self.marked(query, MAX_QUERY_TOKENS)?;
        let passes: Vec<_> = texts.chunks(PAIRS_PER_PASS).collect();
        let scores = self.lanes.map(&passes, |pass| {
            (Instant::now() < deadline).then(|| self.run_pass(&query, pass)).transpose()
        })?;
        Ok(scores.into_iter().map_while(|pass| pass).flatten().collect())
    }

    /// With the opening and the closing marker.
    fn marked(&self, text: &str, most: usize) -> Result<Vec<u32>, Error> {
        let mut ids =
            self.tokenizer.encode_fast(text, true).map_err(Error::inference)?.get_ids().to_vec();
        let most = most.min(self.bert.max_positions() / 2).max(1);
        if ids.len() > most {
            ids.drain(most - 1..ids.len() - 1);
        }
        Ok(ids)
    }

    fn run_pass(&self, query: &[u32], texts: &[&str]) -> Result<Vec<f32>, Error> {
        let pair = |text: &&str| {
            let text = self.marked(text, MAX_TEXT_TOKENS)?;
            Ok(query.iter().chain(text.iter().skip(1)).copied().collect())
        };
        let pairs = texts.iter().map(pair).collect::<Result<Vec<Vec<u32>>, Error>>()?;
        let inputs: Vec<_> = pairs.iter().map(|ids| Input { ids, second: query.len() }).collect();
        let states = self.bert.forward(&inputs)?;
        let width = self.bert.width();
        let mut start = 0;
        let logit = |ids: &Vec<u32>| {
            let mut pooled = vec![0.0; width];
            let (weights, bias) = &self.classifier;
            let first = states.get(start..start + width);
            let first = first.ok_or_else(|| Error::inference("the tokenizer sets no markers"))?;
            self.pooler.apply(first, &mut pooled, Finish::Store, &mut Scratch::default())?;
            start += ids.len() * width;
            Ok(pooled.iter().zip(weights).map(|(x, weight)| x.tanh() * weight).sum::<f32>() + bias)
        };
        pairs.iter().map(logit).collect()
    }
}
