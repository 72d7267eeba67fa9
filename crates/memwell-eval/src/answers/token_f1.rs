//! LoCoMo's measure: the overlap of two answers' stemmed words.

use rust_stemmers::{Algorithm, Stemmer};

const IGNORED: [&str; 4] = ["a", "an", "the", "and"];

pub(super) fn whole(response: &str, reference: &str) -> f64 {
    let given = stems(response);
    let mut wanted = stems(reference);
    let words = given.len() + wanted.len();
    let mut shared = 0.0;
    for stem in &given {
        if let Some(place) = wanted.iter().position(|other| other == stem) {
            wanted.swap_remove(place);
            shared += 1.0;
        }
    }
    2.0 * shared / words.max(1) as f64
}

/// Each part of the reference, between commas, scores as the response's best part does for it.
pub(super) fn by_parts(response: &str, reference: &str) -> f64 {
    let best = |wanted| response.split(',').map(|given| whole(given, wanted)).fold(0.0, f64::max);
    reference.split(',').map(best).sum::<f64>() / reference.split(',').count() as f64
}

fn stems(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let text = text.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "");
    let words = text.split_whitespace().filter(|word| !IGNORED.contains(word));
    words.map(|word| stemmer.stem(word).into()).collect()
}
