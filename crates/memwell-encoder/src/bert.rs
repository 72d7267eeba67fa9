//! The forward pass. Sequences lie end to end in one matrix, without padding.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::Error;
use crate::attention::Attention;
use crate::checkpoint::{Checkpoint, Tensor};
use crate::lanes::Lanes;
use crate::linear::{Finish, Linear, Precision, Scratch};
use crate::reader_weights::ReaderWeights;

pub(crate) struct Bert {
    pub(crate) checkpoint: Checkpoint,
    /// Most of the file, and a text needs few of its rows, so it is never copied.
    words: Tensor,
    /// Each position's embedding, plus that of the first token type.
    positions: Vec<f32>,
    /// What is added to that for the second text of a pair.
    second_type: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
}

/// The tokens of one text, or of a pair.
pub(crate) struct Input<'a> {
    pub(crate) ids: &'a [u32],
    /// Where the second text starts, or the length.
    pub(crate) second: usize,
}

struct Layer {
    projections: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    expand: Linear,
    contract: Linear,
    output_norm: LayerNorm,
}

struct LayerNorm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub(crate) fn load(
        checkpoint: Checkpoint,
        updates: Option<&ReaderWeights>,
        precision: Precision,
        lanes: &Lanes,
    ) -> Result<Self, Error> {
        let config = &checkpoint.config;
        let width = config.hidden_size;
        let table = |name: &str| format!("embeddings.{name}_embeddings.weight");
        let words = checkpoint.tensor(&table("word"), &[config.vocab_size, width])?;
        let types = checkpoint.floats(&table("token_type"), &[config.type_vocab_size, width])?;
        let mut positions =
            checkpoint.floats(&table("position"), &[config.max_position_embeddings, width])?;
        positions.chunks_exact_mut(width).for_each(|position| add(position, &types));
        let second_type = types[width..].iter().zip(&types[..width]).map(|(b, a)| b - a).collect();
        let input_norm = LayerNorm::load(&checkpoint, "embeddings.LayerNorm")?;
        // Looked up first, so that a wrong count in the configuration allocates nothing.
        let last = config.num_hidden_layers.saturating_sub(1);
        checkpoint.tensor(&format!("encoder.layer.{last}.output.dense.bias"), &[width])?;
        let numbers: Vec<usize> = (0..config.num_hidden_layers).collect();
        let layers =
            lanes.map(&numbers, |&number| Layer::load(&checkpoint, updates, number, precision))?;
        Ok(Self { checkpoint, words, positions, second_type, input_norm, layers })
    }

    pub(crate) fn width(&self) -> usize {
        self.checkpoint.config.hidden_size
    }

    pub(crate) fn max_positions(&self) -> usize {
        self.checkpoint.config.max_position_embeddings
    }

    /// A token's own embedding, whatever stands around it.
    pub(crate) fn word(&self, id: u32) -> Result<Vec<f32>, Error> {
        let mut word = Vec::new();
        self.checkpoint.append_row(&self.words, id as usize, &mut word).map(|()| word)
    }

    /// The last layer's output for every token of every sequence, one after another.
    pub(crate) fn forward(&self, sequences: &[Input]) -> Result<Vec<f32>, Error> {
        let width = self.width();
        let config = &self.checkpoint.config;
        let mut states = self.embed(sequences)?;
        let mut projections = vec![0.0; 3 * states.len()];
        let mut attended = vec![0.0; states.len()];
        let mut expanded = vec![0.0; states.len() / width * config.intermediate_size];
        let scratch = &mut Scratch::default();
        for layer in &self.layers {
            layer.projections.apply(&states, &mut projections, Finish::Store, scratch)?;
            let mut start = 0;
            for sequence in sequences.iter().filter(|sequence| !sequence.ids.is_empty()) {
                let end = start + sequence.ids.len() * width;
                let projections = &projections[3 * start..3 * end];
                let output = &mut attended[start..end];
                let heads = config.num_attention_heads;
                Attention { projections, output, width, heads }.dispatch();
                start = end;
            }
            layer.attention_output.apply(&attended, &mut states, Finish::Residual, scratch)?;
            layer.attention_norm.apply(&mut states);
            layer.expand.apply(&states, &mut expanded, Finish::Gelu, scratch)?;
            layer.contract.apply(&expanded, &mut states, Finish::Residual, scratch)?;
            layer.output_norm.apply(&mut states);
        }
        Ok(states)
    }

    /// One sequence's states as a single vector of unit length.
    pub(crate) fn pool(&self, states: &[f32]) -> Vec<f32> {
        let tokens = if self.checkpoint.pools_first_token { 1 } else { usize::MAX };
        let mut sum = vec![0.0; self.width()];
        states.chunks_exact(self.width()).take(tokens).for_each(|state| add(&mut sum, state));
        let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        sum.iter().map(|x| x / length).collect()
    }

    fn embed(&self, sequences: &[Input]) -> Result<Vec<f32>, Error> {
        let mut states = Vec::new();
        for sequence in sequences {
            let start = states.len();
            for &id in sequence.ids {
                self.checkpoint.append_row(&self.words, id as usize, &mut states)?;
            }
            add(&mut states[start..], &self.positions);
            let second = states[start..].chunks_exact_mut(self.width()).skip(sequence.second);
            second.for_each(|state| add(state, &self.second_type));
        }
        self.input_norm.apply(&mut states);
        Ok(states)
    }
}

impl Layer {
    fn load(
        checkpoint: &Checkpoint,
        updates: Option<&ReaderWeights>,
        number: usize,
        precision: Precision,
    ) -> Result<Self, Error> {
        let narrow = checkpoint.config.hidden_size;
        let wide = checkpoint.config.intermediate_size;
        let prefix = format!("encoder.layer.{number}");
        let linear = |names: &[&str], outputs: usize, inputs: usize| {
            let mut weights = Vec::new();
            let mut bias = Vec::new();
            for name in names {
                let matrix =
                    checkpoint.tensor(&format!("{prefix}.{name}.weight"), &[outputs, inputs])?;
                let start = weights.len();
                weights.reserve(outputs * inputs);
                (0..outputs)
                    .try_for_each(|row| checkpoint.append_row(&matrix, row, &mut weights))?;
                if let Some(updates) = updates {
                    updates.update(&format!("{prefix}.{name}"), &mut weights[start..], inputs)?;
                }
                bias.extend(checkpoint.floats(&format!("{prefix}.{name}.bias"), &[outputs])?);
            }
            Ok::<_, Error>(Linear::new(&weights, bias, precision))
        };
        let norm = |name: &str| LayerNorm::load(checkpoint, &format!("{prefix}.{name}.LayerNorm"));
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        let layer = Self {
            projections: linear(&projections, narrow, narrow)?,
            attention_output: linear(&["attention.output.dense"], narrow, narrow)?,
            attention_norm: norm("attention.output")?,
            expand: linear(&["intermediate.dense"], wide, narrow)?,
            contract: linear(&["output.dense"], narrow, wide)?,
            output_norm: norm("output")?,
        };
        checkpoint.release();
        Ok(layer)
    }
}

impl LayerNorm {
    fn load(checkpoint: &Checkpoint, name: &str) -> Result<Self, Error> {
        let shape = [checkpoint.config.hidden_size];
        Ok(Self {
            gain: checkpoint.floats(&format!("{name}.weight"), &shape)?,
            bias: checkpoint.floats(&format!("{name}.bias"), &shape)?,
            epsilon: checkpoint.config.layer_norm_eps,
        })
    }

    fn apply(&self, states: &mut [f32]) {
        let width = self.gain.len();
        for state in states.chunks_exact_mut(width) {
            let mean = Sum::new(state).dispatch() / width as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.gain),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}

fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
