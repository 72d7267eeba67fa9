//! The real model, against BERT written out plainly.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::{Duration, Instant};

use memwell_encoder::{CrossEncoder, Encoder, Precision, Preset, fingerprint};
use memwell_testkit::{cross_encoder_folder, model_folder};
use safetensors::SafeTensors;

const TEXTS: [&str; 4] = [
    "Hi",
    "I moved to Tokyo last week, and there are still boxes everywhere.",
    "Error E0499: can't borrow `x` twice at src/main.rs:12:5 🙂 我們用Kubernetes部署",
    "Which neighbourhood do you live in?",
];

type Rows = Vec<Vec<f32>>;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// A MiniLM of six layers in f32, sharing no code with the encoder.
struct Plain<'a>(SafeTensors<'a>);

impl Plain<'_> {
    fn tensor(&self, name: &str) -> Vec<f32> {
        let tensor =
            self.0.tensor(name).or_else(|_| self.0.tensor(&format!("bert.{name}"))).unwrap();
        tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    fn weight_and_bias(&self, name: &str) -> [Vec<f32>; 2] {
        ["weight", "bias"].map(|part| self.tensor(&format!("{name}.{part}")))
    }

    fn linear(&self, name: &str, rows: &Rows) -> Rows {
        let [weight, bias] = self.weight_and_bias(name);
        let apply =
            |x: &Vec<f32>| weight.chunks(x.len()).zip(&bias).map(|(w, b)| dot(w, x) + b).collect();
        rows.iter().map(apply).collect()
    }

    fn norm_of_sum(&self, name: &str, a: &Rows, b: &Rows) -> Rows {
        let [scale, shift] = self.weight_and_bias(&format!("{name}.LayerNorm"));
        let norm = |(a, b): (&Vec<f32>, &Vec<f32>)| {
            let mean = a.iter().chain(b).sum::<f32>() / 384.0;
            let x: Vec<f32> = (0..384).map(|i| a[i] + b[i] - mean).collect();
            let deviation = (dot(&x, &x) / 384.0 + 1e-12).sqrt();
            (0..384).map(|i| x[i] / deviation * scale[i] + shift[i]).collect()
        };
        a.iter().zip(b).map(norm).collect()
    }

    fn attend(&self, layer: &str, rows: &Rows) -> Rows {
        let [queries, keys, values] = ["query", "key", "value"]
            .map(|part| self.linear(&format!("{layer}.attention.self.{part}"), rows));
        let head = |query: &[f32], start: usize| {
            let part = start..start + 32;
            let weight = |key: &Vec<f32>| {
                (dot(&query[part.clone()], &key[part.clone()]) / 32_f32.sqrt()).exp()
            };
            let weights: Vec<f32> = keys.iter().map(weight).collect();
            let mix = |i| {
                values
                    .iter()
                    .zip(&weights)
                    .map(|(value, w): (&Vec<f32>, _)| value[i] * w)
                    .sum::<f32>()
            };
            part.clone().map(|i: usize| mix(i) / weights.iter().sum::<f32>()).collect::<Vec<_>>()
        };
        queries
            .iter()
            .map(|query| (0..384).step_by(32).flat_map(|start| head(query, start)).collect())
            .collect()
    }

    fn forward(&self, encoded: &tokenizers::Encoding) -> Rows {
        let [words, places, types] = ["word", "position", "token_type"]
            .map(|table| self.tensor(&format!("embeddings.{table}_embeddings.weight")));
        let word = |&id: &u32| words[id as usize * 384..][..384].to_vec();
        let words = encoded.get_ids().iter().map(word).collect();
        let places = places.chunks(384).zip(encoded.get_type_ids()).map(|(row, &text)| {
            row.iter().zip(&types[text as usize * 384..]).map(|(a, b)| a + b).collect()
        });
        let mut rows = self.norm_of_sum("embeddings", &words, &places.collect());
        for layer in (0..6).map(|n| format!("encoder.layer.{n}")) {
            let attended = self
                .linear(&format!("{layer}.attention.output.dense"), &self.attend(&layer, &rows));
            rows = self.norm_of_sum(&format!("{layer}.attention.output"), &rows, &attended);
            let mut wide = self.linear(&format!("{layer}.intermediate.dense"), &rows);
            // GELU by its tanh form, which is within 0.001 of the exact one.
            let gelu =
                |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
            wide.iter_mut().flatten().for_each(|x| *x = gelu(*x));
            let narrow = self.linear(&format!("{layer}.output.dense"), &wide);
            rows = self.norm_of_sum(&format!("{layer}.output"), &rows, &narrow);
        }
        rows
    }
}

#[test]
fn both_precisions_agree_with_the_plain_forward_pass() {
    let folder = model_folder();
    let bytes = std::fs::read(folder.join("model.safetensors")).unwrap();
    let plain = Plain(SafeTensors::deserialize(&bytes).unwrap());
    let mut tokenizer = tokenizers::Tokenizer::from_file(folder.join("tokenizer.json")).unwrap();
    tokenizer.with_padding(None);
    let expected = TEXTS.map(|text| plain.forward(&tokenizer.encode(text, true).unwrap()));

    for (precision, least) in [(Precision::F32, 0.9999), (Precision::Int8, 0.99)] {
        let encodings = Encoder::load(&folder, precision).unwrap().encode(&TEXTS, 128).unwrap();
        for (encoding, rows) in encodings.iter().zip(&expected) {
            let pooled: Vec<f32> = (0..384).map(|i| rows.iter().map(|row| row[i]).sum()).collect();
            let cosines =
                [cosine(&encoding.vector, &pooled), cosine(&encoding.tokens[0].vector, &rows[1])];
            assert!(cosines.iter().all(|&cosine| cosine > least), "{cosines:?}");
            assert!((dot(&encoding.vector, &encoding.vector) - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_cross_encoder_agrees_with_the_plain_forward_pass_and_keeps_its_deadline() {
    let folder = cross_encoder_folder();
    let query = "Where did I move?";
    let bytes = std::fs::read(folder.join("model.safetensors")).unwrap();
    let plain = Plain(SafeTensors::deserialize(&bytes).unwrap());
    let tokenizer = tokenizers::Tokenizer::from_file(folder.join("tokenizer.json")).unwrap();
    let expected = TEXTS.map(|text| {
        let rows = plain.forward(&tokenizer.encode((query, text), true).unwrap());
        let mut pooled = plain.linear("pooler.dense", &rows[..1].to_vec());
        pooled[0].iter_mut().for_each(|x| *x = x.tanh());
        plain.linear("classifier", &pooled)[0][0]
    });
    let later = Instant::now() + Duration::from_secs(3600);
    for (precision, most) in [(Precision::F32, 0.03), (Precision::Int8, 0.5)] {
        let model = CrossEncoder::load(&folder, precision).unwrap();
        let scores = model.score(query, &TEXTS, later).unwrap();
        let agrees = (0..TEXTS.len()).all(|n| (scores[n] - expected[n]).abs() < most);
        assert!(agrees, "{scores:?} {expected:?}");
        assert_eq!(model.score(query, &TEXTS, Instant::now()).unwrap(), [0.0; 0]);
        let long = "word ".repeat(5000);
        assert_eq!(model.score(&long, &[&long, ""], later).unwrap().len(), 2);
    }
}

#[test]
fn a_texts_vectors_dont_depend_on_its_batch() {
    let encoder = Encoder::load(&model_folder(), Precision::Int8).unwrap();
    let long = "word ".repeat(5000);
    let batch = [&TEXTS[..], &[&long, ""]].concat().repeat(5);
    for (text, in_batch) in batch.iter().zip(encoder.encode(&batch, 128).unwrap()) {
        assert!(encoder.encode(&[text], 128).unwrap() == [in_batch], "{text:.20}");
    }
}

#[test]
fn a_presets_fingerprint_is_its_folders() {
    assert_eq!(fingerprint(&model_folder()).unwrap(), Preset::ENGLISH.fingerprint);
}

#[test]
fn a_broken_folder_is_refused_by_the_files_name() {
    let folder = tempfile::tempdir().unwrap();
    let copy = memwell_testkit::other_model(folder.path());
    for name in ["tokenizer.json", "model.safetensors", "config.json"] {
        std::fs::File::options().write(true).open(copy.join(name)).unwrap().set_len(100).unwrap();
        let error = Encoder::load(&copy, Precision::Int8).err().unwrap().to_string();
        assert!(error.contains(name), "{error}");
    }
}
