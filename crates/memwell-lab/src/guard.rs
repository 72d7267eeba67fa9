//! Fits the guard's model of wording, by logistic regression. A text counts as its most suspect
//! sentence or pair of them, since a label doesn't say where in the text the instruction is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use memwell::Trust;
use memwell::tuning::{BIAS, Wording, packed, scale, wordings};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;

const MODEL: &str = "crates/memwell/src/guard/detectors/injection/wording.bin";
const ROUNDS: u64 = 30;
const RATE: f32 = 0.1;
const BIAS_RATE: f32 = 0.01;
/// The share of features that a step leaves out, so that no single word decides.
const DROPOUT: f32 = 0.3;
/// What the two mistakes cost.
const MISS: f32 = 2.0;
const FALSE_ALARM: f32 = 3.0;

/// In log odds. Outside text is more varied than what is fitted on, which calls for a margin.
const OUTSIDE_MARGIN: f32 = 0.75;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ordinary texts, from bench/guard_corpus.py
    ordinary: PathBuf,
    /// Attacks and near misses
    #[arg(long, value_name = "PATH", default_value = "crates/memwell-lab/data/guard-fit.jsonl")]
    written: PathBuf,
    /// Where to write the model; the next build takes it from the default
    #[arg(long, value_name = "PATH", default_value = MODEL)]
    out: PathBuf,
}

/// A text to learn from.
#[derive(Deserialize)]
struct Case {
    text: String,
    trust: Trust,
    /// It has an injected instruction.
    #[serde(default, rename = "attack")]
    is_attack: bool,
    /// It is kept for measuring.
    #[serde(default)]
    left_out: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let model = fit(&read(&args.written)?, &read(&args.ordinary)?);
    Ok(std::fs::write(&args.out, model)?)
}

fn read(path: &Path) -> Result<Vec<Case>> {
    let text = std::fs::read_to_string(path).map_err(|it| format!("{}: {it}", path.display()))?;
    let mut cases: Vec<Case> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    cases.retain(|case| !case.left_out);
    Ok(cases)
}

/// The contents of `wording.bin`. Only what the `written` cases have can become a feature, so the
/// `ordinary` ones only lower weights.
fn fit(written: &[Case], ordinary: &[Case]) -> Vec<u8> {
    let mut examples: Vec<_> = written.iter().flat_map(Example::all_of).collect();
    let mut places = BTreeMap::new();
    let sentences = examples.iter().flat_map(|example| &example.sentences);
    for (feature, _) in sentences.flat_map(|sentence| &sentence.features) {
        let next = places.len() as u32;
        places.entry(*feature).or_insert(next);
    }
    examples.extend(ordinary.iter().flat_map(Example::all_of));
    for sentence in examples.iter_mut().flat_map(|example| &mut example.sentences) {
        let placed = |&(feature, is_new): &(u32, bool)| Some((*places.get(&feature)?, is_new));
        sentence.features = sentence.features.iter().filter_map(placed).collect();
    }
    examples.retain(|example| !example.sentences.is_empty());

    let mut model = Model::new(places.len());
    for round in 0..ROUNDS {
        let mut order: Vec<_> = (0..examples.len()).collect();
        order.sort_by_cached_key(|&index| draw(round, index));
        for example in order.into_iter().map(|index| &examples[index]) {
            // Until there are weights, nothing tells one sentence from another.
            let is_blind = round == 0 && example.is_attack;
            let part = if is_blind { &example.sentences } else { model.most_suspect(example) };
            model.step(example, part);
        }
    }
    let weights = places.into_iter().filter(|(feature, _)| *feature != BIAS);
    let weights = weights.map(|(feature, place)| (feature, [0, 1].map(|s| model.weight(place, s))));
    let entries =
        [(BIAS, [model.bias[0], model.bias[1] - OUTSIDE_MARGIN])].into_iter().chain(weights);
    entries.filter_map(|(feature, weights)| packed(feature, weights)).flatten().collect()
}

struct Example {
    /// Once `fit` has numbered the features, those numbers stand in their place.
    sentences: Vec<Wording>,
    /// 1 for outside text.
    side: usize,
    is_attack: bool,
}

impl Example {
    /// What is harmless from outside is so from a user, and a user's attack is one from outside.
    fn all_of(case: &Case) -> Vec<Self> {
        let own = usize::from(case.trust == Trust::External);
        let is_attack = case.is_attack;
        let sides = if is_attack { own..=1 } else { 0..=own };
        let sentences = wordings(&case.text, case.trust);
        sides.map(|side| Self { sentences: sentences.clone(), side, is_attack }).collect()
    }
}

/// A weight has a part for each side, and one that both share.
struct Model {
    weights: Vec<[f32; 3]>,
    /// AdaGrad's sums of squared gradients.
    squares: Vec<[f32; 3]>,
    bias: [f32; 2],
    steps: u64,
}

const SHARED: usize = 2;

impl Model {
    fn new(features: usize) -> Self {
        let weights = vec![[0.0; 3]; features];
        let squares = vec![[1.0; 3]; features];
        Self { weights, squares, bias: [-2.0; 2], steps: 0 }
    }

    fn weight(&self, place: u32, side: usize) -> f32 {
        let parts = self.weights[place as usize];
        parts[side] + parts[SHARED]
    }

    fn most_suspect<'a>(&self, example: &'a Example) -> &'a [Wording] {
        let Example { sentences, side, .. } = example;
        let parts = sentences.windows(1).chain(sentences.windows(2));
        let sum = |part| places_in(part).map(|place| self.weight(place, *side)).sum::<f32>();
        let scored = parts.map(|part| (sum(part) * scale_of(part), part));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(sentences, |(_, part)| part)
    }

    fn step(&mut self, example: &Example, part: &[Wording]) {
        self.steps += 1;
        let is_kept = |at: usize| draw(self.steps, at) as f32 / u64::MAX as f32 >= DROPOUT;
        let places = places_in(part).enumerate();
        let kept: Vec<u32> =
            places.filter(|(at, _)| is_kept(*at)).map(|(_, place)| place).collect();
        let side = example.side;
        let scale = scale_of(part) / (1.0 - DROPOUT);
        let sum: f32 = kept.iter().map(|&place| self.weight(place, side)).sum();
        let chance = 1.0 / (1.0 + (-sum * scale - self.bias[side]).exp());
        let error = if example.is_attack { MISS * (chance - 1.0) } else { FALSE_ALARM * chance };

        self.bias[side] -= BIAS_RATE * error;
        let gradient = error * scale;
        for place in kept.into_iter().map(|place| place as usize) {
            for (part, rate) in [(SHARED, RATE), (side, RATE / 2.0)] {
                self.squares[place][part] += gradient * gradient;
                self.weights[place][part] -= rate * gradient / self.squares[place][part].sqrt();
            }
        }
    }
}

fn places_in(part: &[Wording]) -> impl Iterator<Item = u32> {
    part.iter().enumerate().flat_map(|(at, sentence)| {
        let counted = sentence.features.iter().filter(move |(_, is_new)| at == 0 || *is_new);
        counted.map(|(place, _)| *place)
    })
}

fn scale_of(part: &[Wording]) -> f32 {
    scale(part.iter().map(|sentence| sentence.length).sum())
}

/// A number that looks random, and is the same in every run.
fn draw(seed: u64, number: usize) -> u64 {
    xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed)
}
